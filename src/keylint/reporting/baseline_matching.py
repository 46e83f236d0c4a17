"""Pairs a file's findings with its baseline entries, input by input."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from keylint.reporting.baseline_file import Entry
from keylint.reporting.findings import Finding, SiteId
from keylint.source.text import Source

_STRING_OR_COMMENT = re.compile(
    r"""(?:\b[rbuft]{1,2})?(?P<string>(?P<quote>'{3}|"{3}|'|")(?:\\.|[^\\])*?(?:(?P=quote)|\\?\Z))|\#[^\r\n]*""",
    re.IGNORECASE | re.DOTALL,
)
# What formatters add and remove: spacing, brackets, commas, quotes, and the zeros of `0.5` and `1.0`.
_LAYOUT = re.compile(r"""[\s(),;'"\\]|(?<![\w.])0(?=\.\d)|(?<=\d\.)0(?!\d)""")


class Comparison(NamedTuple):
    new: dict[int, list[str]]
    """By the index of a finding that is not hidden, the inputs that no entry has."""
    stale: list[Entry]
    """Each with only those of its inputs that hide nothing."""
    unnamed: dict[int, list[str]]
    """By the index of a finding, the inputs that an entry of version 1 hides without naming them."""


class _Omission(NamedTuple):
    """One input of an entry, without layout. An entry that names no input has one with an empty name."""

    code: str
    scope: str
    store: str
    source: str
    name: str
    owner: int
    """The index of its entry or finding."""
    spelling: str


_Identity = Callable[[_Omission], Hashable]

# The closest likeness first, so that where two findings are alike, the unchanged one keeps its entry.
_IDENTITIES: tuple[_Identity, ...] = (
    lambda each: (each.code, each.scope, each.store, each.name, each.source),
    lambda each: (each.code, each.scope, each.store, each.name),
)
# Version 1 has no stores. Since it was written, a finding may have got another code, and one of KEY502 may have moved
# between the method that reuses a value and a method of the same class that changes its input.
_IDENTITIES_OF_VERSION_1: tuple[_Identity, ...] = (
    lambda each: (each.code, each.scope, each.name, each.source),
    lambda each: (each.name or each.code, each.scope, each.source),
    lambda each: (each.code, each.scope, each.name),
    lambda each: (each.code, each.scope.rpartition(".")[0] if each.code == "KEY502" else each.scope, each.name),
)
_TRACED_FURTHER = ("KEY203", "KEY207", "KEY401", "KEY402", "KEY502")
"""The rules about inputs that are no argument. The release that wrote version 1 saw only some of a site's."""


def compare(entries: Sequence[Entry], findings: Sequence[Finding], source: Source) -> Comparison:
    """An entry's input hides one input of one finding."""
    if not entries:
        return Comparison({index: list(finding.missing) for index, finding in enumerate(findings)}, [], {})
    recorded = [each for index, entry in enumerate(entries) for each in _omissions(entry, index)]
    is_version_1 = entries[0].store is None
    found: list[_Omission] = []
    for index, finding in enumerate(findings):
        current = list(entries_of(finding, source))
        # There, one entry stood for a whole finding, however many sites it was about.
        for entry in [current[0]._replace(missing=finding.missing)] if is_version_1 else current:
            found += _omissions(entry, index)
    unused, new, unnamed = recorded, found, set[_Omission]()
    for identity in _IDENTITIES_OF_VERSION_1 if is_version_1 else _IDENTITIES:
        unused, new = _unpaired(unused, new, identity)
    if is_version_1:
        unused, new = _without_respelled(unused, new)
        places = {(each.scope, each.source) for each in recorded}
        known = {each.owner for each in set(found).difference(new) if (each.scope, each.source) in places}
        unnamed = {each for each in new if each.owner in known and each.code in _TRACED_FURTHER}
    return Comparison(
        _by_owner(each for each in new if each not in unnamed),
        [entries[index]._replace(missing=tuple(filter(None, names))) for index, names in _by_owner(unused).items()],
        _by_owner(each for each in new if each in unnamed),
    )


def entries_of(finding: Finding, source: Source, path: str = "") -> Iterator[Entry]:
    marked = _STRING_OR_COMMENT.sub(lambda match: match[0] if match["string"] else "", source.text_at(finding.span))
    sites: dict[SiteId, set[str]] = {}
    for site, name in finding.inputs:
        sites.setdefault(site, set()).add(name)
    stores = [(_without_arguments(site.store), names) for site, names in sites.items()] or [("", set(finding.missing))]
    for store, names in stores:
        yield Entry(path, finding.code, finding.scope, store, " ".join(marked.split()), tuple(sorted(names)))


def _by_owner(omissions: Iterable[_Omission]) -> dict[int, list[str]]:
    names: dict[int, list[str]] = {}
    for each in omissions:
        names.setdefault(each.owner, []).append(each.spelling)
    return names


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
