#!/usr/bin/env python3
"""Real packages' own tests, before and after their code is fixed. This runs code that it downloads."""

import argparse
import ast
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import venv
from pathlib import Path
from typing import Any, NamedTuple

from harness import CACHE, HERE, functions, keylint

MODES = (("--strict", "--fix"), ("--fix", "--unsafe-fixes"))
FAILURE = re.compile(r"^((?:FAILED (?!\()|SUBFAIL|ERROR:? |FAIL: ).*?)(?: - .*)?$", re.MULTILINE)
PASSED = re.compile(r"(\d+) passed|^Ran (\d+) tests", re.MULTILINE)
RECORDER = """
import atexit, pathlib
names = set()
atexit.register(lambda: [(pathlib.Path(__file__).with_name("reached") / name).touch() for name in names])
"""


class Run(NamedTuple):
    count: int
    failures: set[str]


def prepared(name: str, suite: dict[str, Any]) -> Path:
    """A folder with the source release in `source`, and what its tests need in `env`."""
    home = CACHE / "suites" / f"{name}-{suite['version']}"
    pin = f"{name}=={suite['version']}"
    if not (home / "source").exists():
        venv.create(home / "env", clear=True, symlinks=os.name != "nt")
        pip = [sys.executable, "-m", "pip", "--quiet"]
        wanted = [pin, "pytest", *suite.get("requires", ())]
        subprocess.run([*pip, "--python", home / "env", "install", "--no-compile", *wanted], check=True)
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            subprocess.run([*pip, "download", "--no-deps", "--no-binary", name, "-d", scratch, pin], check=True)
            with tarfile.open(next(Path(scratch).glob("*.tar.gz"))) as archive:
                archive.extractall(Path(scratch, "files"), filter="data")
            next(Path(scratch, "files").iterdir()).rename(home / "source")
    return home


def run_tests(home: Path, copy: Path, suite: dict[str, Any]) -> Run:
    command = suite.get("command") or f"-m pytest -q -rfE --tb=no -p no:cacheprovider {suite['tests']}"
    search = os.pathsep.join(map(str, ((copy / suite["source"]).parent, copy.parent)))
    environment = os.environ | {"PYTHONPATH": search, "PYTHONHASHSEED": "0", "COLUMNS": "999"}
    python = home / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    done = subprocess.run([python, *shlex.split(command)], cwd=copy, env=environment, capture_output=True, text=True)
    output = done.stdout + done.stderr
    counts = PASSED.findall(output)
    return Run(int("".join(counts[-1])) if counts else 0, set(FAILURE.findall(output) if counts else [output[-999:]]))


def mark_changed_functions(original: Path, copy: Path) -> int:
    """Makes each function that a fix changed record that it ran. Returns how many there are."""
    count = 0
    for path in copy.rglob("*.py"):
        old, new = (original / path.relative_to(copy)).read_bytes(), path.read_bytes()
        if old != new:
            known, lines = {ast.dump(node) for _, node in functions(ast.parse(old))}, new.splitlines(keepends=True)
            changed = (node for _, node in functions(ast.parse(new)) if ast.dump(node) not in known)
            firsts = [node.body[bool(ast.get_docstring(node))] for node in changed]
            for first in sorted(firsts, key=lambda statement: -statement.lineno):
                count += 1
                row = min(each.lineno for each in (first, *getattr(first, "decorator_list", ()))) - 1
                lines.insert(row, lines[row][: first.col_offset] + b"__import__('recorder').names.add('%d')\n" % count)
            path.write_bytes(b"".join(lines))
    return count


def measure(name: str, suite: dict[str, Any]) -> tuple[int, bool]:
    """How many changed functions the tests ran, and whether no test newly failed."""
    home, before, reached, is_sound = prepared(name, suite), None, 0, True
    for flags in ((), *MODES):
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            copy = shutil.copytree(home / "source", Path(scratch, "source"))
            if before is None:
                before = run_tests(home, copy, suite)
                print(f"{name}: {before.count} tests, and {len(before.failures)} failures before any fix")
                is_sound = before.count > len(before.failures)
                continue
            report = keylint(*flags, "--jobs", "1", "--output-format", "concise", suite["source"], cwd=copy)
            fixed = int(next(iter(re.findall(r"^Fixed (\d+)", report.stdout + report.stderr, re.MULTILINE)), 0))
            changed = mark_changed_functions(home / "source" / suite["source"], copy / suite["source"])
            Path(scratch, "recorder.py").write_text(RECORDER)
            Path(scratch, "reached").mkdir()
            new = run_tests(home, copy, suite).failures - before.failures if fixed else set()
            ran = len(os.listdir(Path(scratch, "reached")))
            label = " ".join(flags)
            print(f"  {label}: {fixed} fixed in {changed} functions, {ran} of them run, {len(new)} new failures")
            print(*(f"    {each}\n" for each in sorted(new)), sep="", end="", flush=True)
            reached, is_sound = reached + ran, is_sound and not new
    return reached, is_sound


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", help="only these")
    parser.add_argument("--at-least", type=int, default=0, help="packages whose tests must run fixed code")
    options = parser.parse_args()
    suites = tomllib.loads((HERE / "suites.toml").read_text())
    results = [measure(name, suites[name]) for name in options.packages or suites]
    tried, broken = sum(bool(reached) for reached, _ in results), sum(not is_sound for _, is_sound in results)
    print(f"{tried} of {len(results)} packages ran fixed code; {broken} have a new failure or could not be tested")
    return 0 if tried >= options.at_least and not broken else 1


if __name__ == "__main__":
    sys.exit(main())
