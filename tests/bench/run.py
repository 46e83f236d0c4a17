#!/usr/bin/env python3
"""Every measurement against its target. The first run downloads about 400 releases; see docs/measurements.md."""

import subprocess
import sys

from harness import HERE

MEASUREMENTS: list[list[object]] = [
    ["cases.py", "--at-least", 0.95],
    ["model.py", "--features", "--curve"],
    ["noise.py", "--at-least", 0.5, "--strict-at-most", 160],
    ["bugs.py", "--at-least", 0.45, "--at-least-strict", 0.8],
    ["cuts.py", "--at-least", 0.7, "--at-least-strict", 0.85],
    ["applications.py", "--at-least", 0.85],
    ["graphs.py"],
    ["fixes.py"],
    ["suites.py", "--at-least", 8],
    ["speed.py", "--at-most", 2.5],
    ["editor.py"],
    ["sends.py"],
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
