#!/usr/bin/env python3
"""Every fix on a copy of real packages: each file still compiles, no name is undefined, and a second run is idle."""

import argparse
import ast
import json
import shutil
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

from harness import CACHE, HERE, corpus, findings, high, keylint, share
from pyflakes.checker import Checker
from pyflakes.messages import UndefinedLocal, UndefinedName


def undefined(path: Path) -> Counter[str]:
    data = path.read_bytes()
    compile(data, path, "exec")
    messages = Checker(ast.parse(data), str(path)).messages
    return Counter(each.message_args[0] for each in messages if isinstance(each, UndefinedName | UndefinedLocal))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pins", type=Path, default=HERE / "corpus.txt")
    parser.add_argument("--at-least", type=float, default=0, help="share of default findings to carry a fix")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    folders = corpus(options.pins).values()
    found = findings(*folders)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        originals, copies = CACHE / "releases", Path(scratch)
        for folder in folders:
            shutil.copytree(folder, copies / folder.name)
        named = sorted({copies / Path(finding["filename"]).relative_to(originals) for finding in found})

        def fix() -> dict[Path, bytes]:
            if errors := keylint("--fix", "--unsafe-fixes", "--strict", *named).stderr.strip():
                print(errors)
            now = ((path.relative_to(copies), path.read_bytes()) for path in copies.rglob("*.py"))
            return {path: data for path, data in now if data != (originals / path).read_bytes()}

        first = fix()
        broken = {str(path): new for path in first if (new := undefined(copies / path) - undefined(originals / path))}
        is_settled = fix() == first
    fixable, total = sum(bool(finding["fix"]) for finding in high(found)), len(high(found))
    print(f"{len(first)} files changed; new undefined names: {json.dumps(broken)}; second run idle: {is_settled}")
    print(f"default findings with a fix: {share(fixable, total)}")
    return 0 if is_settled and not broken and fixable >= options.at_least * total else 1


if __name__ == "__main__":
    sys.exit(main())
