"""A project's settings."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from keylint.config import patterns
from keylint.config.catalog import RULES
from keylint.config.conventions import Conventions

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
    ignore_noqa: bool = False
    """Only a flag sets this."""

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


def _outside(codes: Sequence[str], prefixes: Sequence[str]) -> tuple[str, ...]:
    return tuple(code for code in codes if not code.startswith(tuple(prefixes)))
