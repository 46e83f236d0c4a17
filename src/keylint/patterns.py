"""File patterns as ruff reads them: a bare name matches at any depth, one with a slash from a folder down."""

import fnmatch
import functools
import os
import re
from collections.abc import Iterable
from pathlib import Path


def anchored(patterns: Iterable[str], folder: Path) -> tuple[str, ...]:
    """The patterns in a form that no longer depends on the folder in which they were written."""
    prefix = re.sub(r"[*?[]", r"[\g<0>]", str(folder))
    trimmed = (pattern.strip().replace("\\", "/").rstrip("/") for pattern in patterns)
    return tuple(os.path.normpath(os.path.join(prefix, text)) if "/" in text else text for text in trimmed)


def matches(patterns: tuple[str, ...], path: str) -> bool:
    """Whether anchored patterns name this very file or folder."""
    names, paths = _compiled(patterns)
    return bool(names.match(os.path.basename(path)) or paths.match(path))


def matches_below(patterns: tuple[str, ...], path: Path, folder: Path) -> bool:
    """Whether they name the path, or a folder on the way to it from `folder`."""
    steps = [step for step in (path, *path.parents) if not folder.is_relative_to(step)]
    return any(matches(patterns, str(step)) for step in steps)


@functools.cache
def _compiled(patterns: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    # `**/` also stands for no folder at all.
    spellings = {*patterns, *(pattern.replace(f"**{os.sep}", "") for pattern in patterns)}
    names = "|".join(fnmatch.translate(pattern) for pattern in spellings if os.sep not in pattern)
    paths = "|".join(fnmatch.translate(pattern) for pattern in spellings if os.sep in pattern)
    return re.compile(names or "(?!)"), re.compile(paths or "(?!)")
