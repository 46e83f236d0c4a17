"""A project's settings, and finding the ones that apply to a file."""

import argparse
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from keylint import patterns
from keylint.analysis.conventions import Conventions
from keylint.rules.catalog import RULES

DEFAULT_EXCLUDE = (
    *(".bzr", ".direnv", ".eggs", ".git", ".hg", ".ipynb_checkpoints", ".keylint_cache", ".mypy_cache", ".nox"),
    *(".pants.d", ".pyenv", ".pytest_cache", ".ruff_cache", ".svn", ".tox", ".venv", "__pycache__", "__pypackages__"),
    *("_build", "buck-out", "dist", "node_modules", "site-packages", "venv"),
)


class SettingsError(Exception):
    """Settings that cannot be used. The message says where they were written and what is wrong."""


class Settings(NamedTuple):
    """Codes are upper-case prefixes. Paths are absolute, and file patterns are `patterns.anchored`."""

    root: Path
    select: tuple[str, ...] = ("KEY",)
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    strict: bool = False
    unsafe_fixes: bool = False
    exclude: tuple[str, ...] = DEFAULT_EXCLUDE
    extend_exclude: tuple[str, ...] = ()
    per_file_ignores: tuple[tuple[str, tuple[str, ...]], ...] = ()
    baseline: Path | None = None
    conventions: Conventions = Conventions()

    def excludes(self, path: Path, below: Path | None = None) -> bool:
        """Whether the file is excluded, or a folder on the way to it from `below`, by default the root."""
        return patterns.matches_below(self.exclude + self.extend_exclude, path, below or self.root)

    def reselected(
        self, select: Sequence[str] | None = None, extend_select: Sequence[str] = (), ignore: Sequence[str] = ()
    ) -> "Settings":
        """With a selection from a command line or an editor, which wins over the project's."""
        if select is not None:
            return self._replace(select=tuple(select), extend_select=tuple(extend_select), ignore=tuple(ignore))
        return self._replace(
            select=_outside(self.select, ignore),
            extend_select=(*_outside(self.extend_select, ignore), *extend_select),
            ignore=(*_outside(self.ignore, extend_select), *ignore),
        )


class SettingsFinder:
    """Finds the nearest `[tool.keylint]` above a file. It remembers: make a new one when settings change."""

    def __init__(self, default_root: Path | None = None) -> None:
        self._default = Settings(default_root or Path.cwd())
        self._by_folder: dict[str, Settings] = {}

    def for_file(self, path: Path) -> Settings:
        """The path is absolute and need not exist. Raises `SettingsError`."""
        return self.for_folder(os.path.dirname(path))

    def for_folder(self, folder: str) -> Settings:
        unknown = []
        while (found := self._by_folder.get(folder) or _settings_in(folder)) is None:
            unknown.append(folder)
            if folder == (folder := os.path.dirname(folder)):
                found = self._default
                break
        self._by_folder.update(dict.fromkeys([*unknown, folder], found))
        return found


def load_settings(pyproject_path: Path) -> Settings:
    """The defaults if the file has no `[tool.keylint]`. Raises `SettingsError`."""
    from keylint.pyproject import read_settings

    path = Path(os.path.abspath(pyproject_path))
    return read_settings(path) or Settings(path.parent)


def parse_codes(texts: Iterable[str]) -> tuple[str, ...]:
    """Rule codes or their prefixes, in any letter case, alone or in lists. Raises `SettingsError`."""
    codes = []
    for word in " ".join(texts).replace(",", " ").split():
        code = "KEY" if word.upper() == "ALL" else word.upper()
        if not (code.startswith("KEY") and any(rule.startswith(code) for rule in RULES)):
            raise SettingsError(f"unknown rule code `{word}`; did you mean `{nearest_code(word)}`?")
        codes.append(code)
    return tuple(codes)


def codes_argument(text: str) -> tuple[str, ...]:
    """`parse_codes` as an argparse type."""
    try:
        return parse_codes([text])
    except SettingsError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def nearest_code(word: str) -> str:
    spellings = {**{code: code for code in RULES}, **{name: code for code, name in RULES.items()}}
    return spellings[nearest(word, spellings)]


def nearest(word: str, valid: Iterable[str]) -> str:
    from difflib import SequenceMatcher

    def likeness(spelling: str) -> tuple[float, int]:
        matcher = SequenceMatcher(None, word.lower(), spelling.lower())
        return matcher.ratio(), matcher.find_longest_match().size

    return max(valid, key=likeness)


def _settings_in(folder: str) -> Settings | None:
    path = os.path.join(folder, "pyproject.toml")
    if not os.path.isfile(path):
        return None
    from keylint.pyproject import read_settings

    return read_settings(Path(path))


def _outside(codes: Sequence[str], prefixes: Sequence[str]) -> tuple[str, ...]:
    return tuple(code for code in codes if not code.startswith(tuple(prefixes)))
