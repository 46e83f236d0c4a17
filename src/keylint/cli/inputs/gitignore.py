"""The ignore files that are in force in a folder."""

import os
from pathlib import Path
from typing import NamedTuple

from keylint.cli.inputs.ignore_patterns import IgnorePatterns
from keylint.source.text import SourceError, read_bytes


class Ignores(NamedTuple):
    layers: tuple[tuple[str, IgnorePatterns], ...] = ()
    """A folder, with its closing separator, and its patterns. The innermost comes first, and wins."""

    @classmethod
    def above(cls, folder: Path) -> "Ignores":
        """Those from the repository's root down. None if they ignore the folder: it was asked for by name."""
        return _in_force(folder, is_folder=True) or cls()

    def entering(self, folder: str, names: set[str]) -> "Ignores":
        """Those in force inside a folder that holds these names. A repository of its own starts afresh."""
        ignores = Ignores()._with(folder, ".git/info/exclude") if ".git" in names else self
        # git does not follow a link of this name.
        is_read = ".gitignore" in names and not os.path.islink(os.path.join(folder, ".gitignore"))
        return ignores._with(folder, ".gitignore") if is_read else ignores

    def ignore(self, path: str, is_folder: bool) -> bool:
        """Whether they ignore this very path. A folder that is ignored must not be entered."""
        for folder, patterns in self.layers:
            if (verdict := patterns.verdict(path[len(folder) :], is_folder)) is not None:
                return verdict
        return False

    def _with(self, folder: str, name: str) -> "Ignores":
        try:
            patterns = IgnorePatterns(read_bytes(os.path.join(folder, name)))
        except SourceError:
            return self
        return Ignores(((os.path.join(folder, ""), patterns), *self.layers))


def is_ignored(file: Path) -> bool:
    """Whether the ignore files name the file, or a folder on the way to it."""
    return _in_force(file, is_folder=False) is None


def _in_force(path: Path, is_folder: bool) -> Ignores | None:
    """In the path's parent. Nothing if they ignore the path, or a folder on the way to it."""
    root = next((each for each in (path, *path.parents) if os.path.exists(each / ".git")), Path.cwd())
    ignores = Ignores()
    for parent in reversed(path.parents):
        if parent.is_relative_to(root):
            if ignores.ignore(str(parent), is_folder=True):
                return None
            ignores = ignores.entering(str(parent), {".git", ".gitignore"} if parent == root else {".gitignore"})
    return None if ignores.ignore(str(path), is_folder) else ignores
