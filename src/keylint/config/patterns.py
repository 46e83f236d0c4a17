"""File patterns as ruff reads them: a bare name matches at any depth, one with a slash from a folder down."""

import fnmatch
import functools
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path


def anchored(patterns: Iterable[str], folder: Path) -> tuple[str, ...]:
    """The patterns in a form that no longer depends on the folder in which they were written."""
    prefix = re.sub(r"[*?[]", r"[\g<0>]", str(folder))
    trimmed = (pattern.strip().replace("\\", "/").rstrip("/") for pattern in patterns)
    return tuple(os.path.normpath(os.path.join(prefix, text)) if "/" in text else text for text in trimmed)


def matches_below(patterns: tuple[str, ...], path: Path, folder: Path) -> bool:
    """Whether anchored patterns name the path, or a folder on the way to it from `folder`."""
    matches, shared = matcher(patterns), {folder, *folder.parents}
    return any(matches(step.name, str(step)) for step in (path, *path.parents) if step not in shared)


@functools.cache
def matcher(patterns: tuple[str, ...]) -> Callable[[str, str], bool]:
    """Tells from its name and its path whether anchored patterns name this very file or folder."""
    # `**/` also stands for no folder at all.
    spellings = {*patterns, *(pattern.replace(f"**{os.sep}", "") for pattern in patterns)}
    globs = {pattern for pattern in spellings if any(mark in pattern for mark in "*?[")}
    literals = spellings - globs
    names = re.compile("|".join(fnmatch.translate(glob) for glob in globs if os.sep not in glob) or "(?!)")
    paths = re.compile("|".join(fnmatch.translate(glob) for glob in globs if os.sep in glob) or "(?!)")
    return lambda name, path: name in literals or path in literals or bool(names.match(name) or paths.match(path))
