"""Times the real server from an edit to its diagnostics, against `ast.parse` of the same file.

Usage: python tests/bench/editor.py FILE, best a real one of about 5,000 lines inside its package.
"""

import argparse
import ast
import gc
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from keylint.config.finder import SettingsFinder
from keylint.source.text import Source

sys.path.insert(0, str(Path(__file__).parent.parent))
from lsp_client import Client


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--edits", type=int, default=25)
    parser.add_argument("--at-most", type=float, default=3, help="fail above this ratio")
    arguments = parser.parse_args()
    source = Source.read(arguments.file.absolute())
    if SettingsFinder(source.path.parent).for_file(source.path).excludes(source.path):
        parser.error("the project's settings exclude this file, so the server would not check it")

    # Collections in this process would slow `ast.parse` down, and flatter the ratio.
    gc.disable()
    parses, answers = [], []
    with Client(source.path.parent, options={"settings": {"debounceMs": 0, "strict": True}}) as client:
        shown = len(client.open(source.path, source.text))
        for count in range(1, arguments.edits + 1):
            # Every line moves, and no text comes twice, so nothing about this file can be reused.
            text = "#\n" * count + source.text
            parses.append(seconds(ast.parse, text))
            answers.append(seconds(client.change, source.path, text))

    ratio = median(answers) / median(parses)
    print(f"{source.path.name}: {len(source.lines):,} lines, {shown} findings, median of {arguments.edits} edits")
    print(f"ast.parse {median(parses) * 1000:.0f} ms, edit to diagnostics {median(answers) * 1000:.0f} ms")
    print(f"ratio {ratio:.2f}")
    return int(ratio > arguments.at_most)


if __name__ == "__main__":
    sys.exit(main())
