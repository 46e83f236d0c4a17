#!/usr/bin/env python3
"""What keylint costs, as ratios within one run: under flake8, warm, on two cores, in memory, and as input grows."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness import HERE, KEYLINT, corpus, release

sys.path.append(str(HERE.parent))
import growing

CHECK = [KEYLINT, "check", "--isolated", "--output-format", "concise"]
COLD = [*CHECK, "--no-cache", "--jobs", "1"]

# Separate runs of flake8 differ by more than the plugin costs, so each plugin is timed inside one run.
FLAKE8 = """
import collections, sys, time
from flake8 import checker
from flake8.main import cli

spent, run_check = collections.Counter(), checker.FileChecker.run_check

def timed(self, plugin, **arguments):
    if "tree" not in arguments:
        return run_check(self, plugin, **arguments)
    start = time.process_time()
    made = run_check(self, plugin, **arguments)
    found = list(made.run() if hasattr(made, "run") else made)
    spent[plugin.plugin.package] += time.process_time() - start
    return iter(found)

checker.FileChecker.run_check = timed
cli.main(["--isolated", "--jobs=1", "--quiet", "--quiet", sys.argv[1]])
default = time.process_time() - spent["flake8-bugbear"]
print("share of a default flake8 run:", ", ".join(f"{name} {each / default:.1%}" for name, each in spent.items()))
"""

SIZES = (100, 1000)

# Start-up would hide a steep curve, so it is left out. A machine's speed drifts, so small runs flank the large one.
GROWTH = """
import resource, sys, time
from keylint.cli import main

small, large, *arguments = sys.argv[1:]

def run(folder, times):
    start = time.process_time()
    for _ in range(times):
        assert main([*arguments, folder]) in (0, 1)
    return (time.process_time() - start) / times, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

_, least = run(small, 1)
(before, _), (cpu, most), (after, _) = run(small, 3), run(large, 1), run(small, 3)
print(f"{2 * cpu / (before + after):.1f} times the CPU, {most / least:.1f} the memory")
"""


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def cost(command: list[str | Path], cwd: Path | None = None, runs: int = 3) -> Cost:
    """The least of several runs. Memory is that of the largest process."""
    found = []
    for _ in range(runs):
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=cwd)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1, 2):
            sys.exit(f"{command} failed")
        found.append(Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024))
    return Cost(*map(min, zip(*found, strict=True)))


def flake8(_: Path) -> None:
    subprocess.run([sys.executable, "-c", FLAKE8, release("django==5.2.20")], check=True)


def warm(scratch: Path) -> None:
    shutil.copytree(release("django==5.2.20"), scratch / "project")
    command = [*CHECK, "--jobs", "1", "project"]
    cost(command, scratch, runs=1)
    print(
        f"unchanged second run: {cost(command, scratch).cpu / cost([*COLD, 'project'], scratch).cpu:.2f} of a cold one"
    )


def cores(_: Path) -> None:
    folder = release("transformers==5.27.1")
    one, two = (cost([*CHECK, "--no-cache", "--jobs", jobs, folder], runs=2) for jobs in "12")
    print(f"two cores against one: {one.wall / two.wall:.2f} times as fast")


def memory(_: Path) -> None:
    folders = corpus(HERE / "corpus.txt").values()
    print(f"peak memory per process: {cost([*CHECK, '--no-cache', *folders], runs=1).megabytes:.0f} MB")


def growth(scratch: Path) -> None:
    def measure(name: str, texts_of: Callable[[int], list[str]], *flags: str) -> None:
        folders = [scratch / f"{name}{size}" for size in SIZES]
        for folder, size in zip(folders, SIZES, strict=True):
            folder.mkdir()
            for number, text in enumerate(texts_of(size)):
                (folder / f"module{number}.py").write_text(text)
        command = [sys.executable, "-c", GROWTH, *folders, *COLD[1:], *flags]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        print(f"ten times the {name}: {done.stdout.splitlines()[-1]}")

    measure("files", lambda n: [growing.functions(1)] * n)
    for program in (*growing.ONE_FINDING, *growing.MANY_FINDINGS):
        copies = 4 if program in growing.ONE_FINDING else 1
        measure(program.__name__, lambda n, program=program, copies=copies: [program(n)] * copies)
    measure("sends, fixed", lambda n: [growing.sends(n)], "--diff", "--unsafe-fixes")


def main() -> None:
    measures = {measure.__name__: measure for measure in (flake8, warm, cores, memory, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="|".join(measures))
    for name in parser.parse_args().names or measures:
        with tempfile.TemporaryDirectory() as scratch:
            measures[name](Path(scratch))


if __name__ == "__main__":
    main()
