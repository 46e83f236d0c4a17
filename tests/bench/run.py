#!/usr/bin/env python3
"""Every measurement against its target. The first run downloads about 180 releases; see docs/measurements.md."""

import subprocess
import sys

from harness import HERE, release

EDITED = ("transformers==5.27.1", "transformers/trainer.py")

MEASUREMENTS: list[list[object]] = [
    ["cases.py"],
    ["noise.py", "--at-least", 0.7, "--strict-at-most", 700],
    ["noise.py", "--at-least", 0.5, "--pins", HERE / "untuned.txt"],
    ["noise.py", "--pins", HERE / "further.txt"],
    ["bugs.py", "--at-least", 0.35, "--at-least-strict", 0.65],
    ["mutants.py", "--at-least", 0.6],
    ["fixes.py", "--at-least", 0.7],
    ["suites.py", "--at-least", 8],
    ["speed.py", "--at-most", 1.5],
    ["editor.py", "--at-most", 3, release(EDITED[0]) / EDITED[1]],
    ["costs.py"],
]


def main() -> int:
    missed = []
    for script, *arguments in MEASUREMENTS:
        title = " ".join(map(str, [script, *arguments]))
        print(f"== {title}", flush=True)
        if subprocess.run([sys.executable, HERE / str(script), *map(str, arguments)]).returncode:
            missed.append(title)
    print("targets missed:", *missed or ["none"], sep="\n  ")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
