"""Paths and folders, where `os` alone would fail."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path


def relative_path(path: Path | str, folder: Path | str) -> str:
    """With `/`. On Windows no relative path leads to another drive, so that one stays absolute."""
    try:
        name = os.path.relpath(path, folder)
    except ValueError:
        name = os.path.abspath(path)
    return name.replace(os.path.sep, "/")


def walk(top: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """`os.walk` for any depth. Before Python 3.12 it calls itself for each level."""
    stack = [top]
    while stack:
        for folder, subfolders, names in islice(os.walk(stack.pop()), 1):
            yield folder, subfolders, names
            paths = (os.path.join(folder, name) for name in reversed(subfolders))
            stack += (path for path in paths if not os.path.islink(path))
