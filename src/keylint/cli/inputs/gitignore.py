"""The ignore files that are in force in a folder."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Ignores(NamedTuple):
    layers: tuple[tuple[str, "GitIgnoreSpec"], ...] = ()
    """A folder, with its closing separator, and its patterns. The innermost comes first, and wins."""

    @classmethod
    def above(cls, folder: Path) -> "Ignores":
        """Those from the repository's root down. None if they ignore the folder: it was asked for by name."""
        root = next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), Path.cwd())
        ignores = cls()
        for parent in reversed(folder.parents):
            if parent.is_relative_to(root):
                ignores = ignores.entering(str(parent), {".git", ".gitignore"} if parent == root else {".gitignore"})
        return cls() if ignores.ignore(str(folder), is_folder=True) else ignores

    def entering(self, folder: str, names: set[str]) -> "Ignores":
        """Those in force inside a folder that holds these names. A repository of its own starts afresh."""
        ignores = Ignores()._with(folder, ".git/info/exclude") if ".git" in names else self
        return ignores._with(folder, ".gitignore") if ".gitignore" in names else ignores

    def ignore(self, path: str, is_folder: bool) -> bool:
        for folder, spec in self.layers:
            verdict = spec.check_file(path[len(folder) :] + ("/" if is_folder else "")).include
            if verdict is not None:
                return verdict
        return False

    def _with(self, folder: str, name: str) -> "Ignores":
        try:
            text = Path(folder, name).read_text(encoding="utf-8-sig", errors="surrogateescape")
        except OSError:
            return self
        lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")]
        if not lines:
            return self
        from pathspec import GitIgnoreSpec

        patterns: list[Any] = []
        for line in lines:
            # git skips a malformed pattern too.
            with suppress(ValueError, re.error):
                patterns += GitIgnoreSpec.from_lines([line]).patterns
        return Ignores(((os.path.join(folder, ""), GitIgnoreSpec(patterns)), *self.layers))
