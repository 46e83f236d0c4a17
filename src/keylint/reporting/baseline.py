"""Findings that a team has accepted for now, so that only new ones are reported."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from keylint.reporting.baseline_file import BaselineError, Entry, read_entries, write_entries
from keylint.reporting.baseline_matching import Comparison, compare, entries_of
from keylint.reporting.findings import Finding
from keylint.source.paths import relative_path
from keylint.source.text import Source

__all__ = ["Baseline", "BaselineError", "real_path", "write_baseline"]


class Baseline:
    def __init__(self, path: Path, entries: Iterable[Entry]) -> None:
        self.path = path
        self._folder = _real_folder(path)
        self._entries: dict[str, list[Entry]] = {}
        for entry in entries:
            self._entries.setdefault(entry.path, []).append(entry)

    @classmethod
    def load(cls, path: Path) -> "Baseline":
        """Raises `BaselineError`."""
        return cls(path, read_entries(path))

    def new(self, findings: Sequence[Finding], source: Source) -> list[Finding]:
        """The findings with an input that the baseline lacks. If it has the others, the remedy says which."""
        new = self.compare(findings, source).new
        return [_pointing_out(new[index], finding) for index, finding in enumerate(findings) if index in new]

    def compare(self, findings: Sequence[Finding], source: Source) -> Comparison:
        return compare(self._entries.get(_name(source.path, self._folder), []), findings, source)

    def files(self) -> dict[Path, list[Entry]]:
        """By the file's path, through no link to a folder."""
        return {Path(os.path.normpath(self._folder / name)): entries for name, entries in self._entries.items()}


def write_baseline(path: Path, checked: Iterable[tuple[Source, Sequence[Finding]]]) -> None:
    """Replaces the file. Raises `BaselineError`."""
    folder, entries = _real_folder(path), list[Entry]()
    for source, findings in checked:
        name = _name(source.path, folder)
        entries += (entry for finding in findings for entry in entries_of(finding, source, name))
    write_entries(path, entries)


def real_path(path: Path) -> Path:
    """As `Baseline.files` spells it."""
    return _real_folder(path) / path.name


def _pointing_out(new: Sequence[str], finding: Finding) -> Finding:
    if not (old := [f"`{name}`" for name in finding.missing if name not in new]):
        return finding
    return finding._replace(remedy=f"{finding.remedy} The baseline has only {', '.join(old)}.")


def _name(path: Path, folder: Path) -> str:
    return relative_path(real_path(path), folder)


def _real_folder(path: Path) -> Path:
    """An editor and a shell may reach one project through different links."""
    return Path(os.path.realpath(path.parent))
