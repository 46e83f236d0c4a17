"""Findings that a team has accepted for now, so that only new ones are reported."""

import os
import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from keylint.reporting.baseline_file import BaselineError, Entry, read_entries, write_entries
from keylint.reporting.findings import Finding, SiteId
from keylint.source.paths import relative_path
from keylint.source.text import Source

__all__ = ["Baseline", "BaselineError", "real_path", "write_baseline"]

_STRING_OR_COMMENT = re.compile(
    r"""(?:\b[rbuft]{1,2})?(?P<string>(?P<quote>'{3}|"{3}|'|")(?:\\.|[^\\])*?(?:(?P=quote)|\\?\Z))|\#[^\r\n]*""",
    re.IGNORECASE | re.DOTALL,
)
# What formatters add and remove: spacing, brackets, commas, quotes, and the zeros of `0.5` and `1.0`.
_LAYOUT = re.compile(r"""[\s(),;'"\\]|(?<![\w.])0(?=\.\d)|(?<=\d\.)0(?!\d)""")


class _Omission(NamedTuple):
    """One input of an entry, without layout. An entry that names no input has one with an empty name."""

    code: str
    scope: str
    store: str
    source: str
    name: str
    owner: int
    """The number of its entry or finding."""
    spelling: str


_Identity = Callable[[_Omission], Hashable]

# The closest likeness first, so that where two findings are alike, the unchanged one keeps its entry.
_IDENTITIES: tuple[_Identity, ...] = (
    lambda each: (each.code, each.scope, each.store, each.name, each.source),
    lambda each: (each.code, each.scope, each.store, each.name),
)
# Version 1 has no stores, and its findings may have got another code since.
_IDENTITIES_OF_VERSION_1: tuple[_Identity, ...] = (
    lambda each: (each.code, each.scope, each.name, each.source),
    lambda each: (each.name or each.code, each.scope, each.source),
    lambda each: (each.code, each.scope, each.name),
)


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
        """The findings with an input that the baseline lacks. If it has the others, the remedy says which is new."""
        if not (entries := self._entries.get(_name(source.path, self._folder))):
            return list(findings)
        new: dict[int, set[str]] = {}
        for each in _unmatched(entries, findings, source)[1]:
            new.setdefault(each.owner, set()).add(each.spelling)
        return [_pointing_out(new[index], finding) for index, finding in enumerate(findings) if index in new]

    def stale(self, findings: Sequence[Finding], source: Source) -> list[Entry]:
        """The file's entries that hide none of the findings, or those of their inputs that hide none."""
        entries = self._entries.get(_name(source.path, self._folder), [])
        unused: dict[int, list[str]] = {}
        for each in _unmatched(entries, findings, source)[0] if entries else ():
            unused.setdefault(each.owner, []).append(each.spelling)
        return [entries[index]._replace(missing=tuple(filter(None, names))) for index, names in unused.items()]

    def files(self) -> dict[Path, list[Entry]]:
        """By the file's path, through no link to a folder."""
        return {Path(os.path.normpath(self._folder / name)): entries for name, entries in self._entries.items()}


def write_baseline(path: Path, checked: Iterable[tuple[Source, Sequence[Finding]]]) -> None:
    """Replaces the file. Raises `BaselineError`."""
    folder, entries = _real_folder(path), list[Entry]()
    for source, findings in checked:
        name = _name(source.path, folder)
        entries += (entry for finding in findings for entry in _entries_of(finding, source, name))
    write_entries(path, entries)


def real_path(path: Path) -> Path:
    """As `Baseline.files` spells it."""
    return _real_folder(path) / path.name


def _entries_of(finding: Finding, source: Source, path: str = "") -> Iterator[Entry]:
    marked = _STRING_OR_COMMENT.sub(lambda match: match[0] if match["string"] else "", source.text_at(finding.span))
    sites: dict[SiteId, set[str]] = {}
    for site, name in finding.inputs:
        sites.setdefault(site, set()).add(name)
    stores = [(_without_arguments(site.store), names) for site, names in sites.items()] or [("", set(finding.missing))]
    for store, names in stores:
        yield Entry(path, finding.code, finding.scope, store, " ".join(marked.split()), tuple(sorted(names)))


def _unmatched(
    entries: Sequence[Entry], findings: Sequence[Finding], source: Source
) -> tuple[list[_Omission], list[_Omission]]:
    """What the entries have and the findings lack, and the reverse. An entry's input hides one input of one finding."""
    recorded = [each for index, entry in enumerate(entries) for each in _omissions(entry, index)]
    is_version_1 = entries[0].store is None
    found: list[_Omission] = []
    for index, finding in enumerate(findings):
        current = list(_entries_of(finding, source))
        # There, one entry stood for a whole finding, however many sites it was about.
        for entry in [current[0]._replace(missing=finding.missing)] if is_version_1 else current:
            found += _omissions(entry, index)
    for identity in _IDENTITIES_OF_VERSION_1 if is_version_1 else _IDENTITIES:
        recorded, found = _unpaired(recorded, found, identity)
    return _without_respelled(recorded, found) if is_version_1 else (recorded, found)


def _unpaired(
    recorded: list[_Omission], found: list[_Omission], identity: _Identity
) -> tuple[list[_Omission], list[_Omission]]:
    waiting: defaultdict[Hashable, deque[_Omission]] = defaultdict(deque)
    for each in recorded:
        waiting[identity(each)].append(each)
    new = []
    for each in found:
        if alike := waiting.get(identity(each)):
            alike.popleft()
        else:
            new.append(each)
    return sorted((each for alike in waiting.values() for each in alike), key=lambda each: each.owner), new


def _without_respelled(recorded: list[_Omission], found: list[_Omission]) -> tuple[list[_Omission], list[_Omission]]:
    """At unchanged code, the release that wrote version 1 may have named more or less of an input, or none at all."""
    by_place: defaultdict[tuple[str, str], list[_Omission]] = defaultdict(list)
    for old in recorded:
        by_place[old.scope, old.source].append(old)
    pairs = [(old, new) for new in found for old in by_place[new.scope, new.source] if _is_respelled(old, new)]
    used, hidden = {old for old, _ in pairs}, {new for _, new in pairs}
    return [old for old in recorded if old not in used], [new for new in found if new not in hidden]


def _is_respelled(old: _Omission, new: _Omission) -> bool:
    shorter, longer = sorted((old.name, new.name), key=len)
    return longer.startswith((f"{shorter}.", f"{shorter}[")) if shorter else old.code == new.code and bool(longer)


def _omissions(entry: Entry, owner: int) -> Iterator[_Omission]:
    store, source = _without_layout(entry.store or ""), _without_layout(entry.source).lower()
    for name in dict.fromkeys(entry.missing or [""]):
        yield _Omission(entry.code, entry.scope, store, source, _without_layout(name), owner, name)


def _pointing_out(new: set[str], finding: Finding) -> Finding:
    if not (old := [f"`{name}`" for name in finding.missing if name not in new]):
        return finding
    return finding._replace(remedy=f"{finding.remedy} The baseline has only {', '.join(old)}.")


def _name(path: Path, folder: Path) -> str:
    return relative_path(real_path(path), folder)


def _real_folder(path: Path) -> Path:
    """An editor and a shell may reach one project through different links."""
    return Path(os.path.realpath(path.parent))


def _without_arguments(store: str) -> str:
    """A decorator is the same store whatever its `timeout=`, and so is `connect(...).cache`."""
    kept, depth = list[str](), 0
    for sign in _STRING_OR_COMMENT.sub(lambda match: re.sub(r"[()]", "", match["string"] or ""), store):
        # A bracket that opens the text only groups.
        depth += sign == "(" and bool(kept)
        if not depth:
            kept.append(sign)
        depth -= sign == ")" and depth > 0
    return " ".join("".join(kept).split())


def _without_layout(code: str) -> str:
    return _LAYOUT.sub("", _STRING_OR_COMMENT.sub(lambda match: match["string"] or "", code))
