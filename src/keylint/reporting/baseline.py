"""A file of findings that a team has accepted for now, so that only new ones are reported."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from keylint.reporting.findings import Finding
from keylint.source.text import Source

FORMAT_VERSION = 1

_STRING_OR_COMMENT = re.compile(
    r"""(?:\b[rbuft]{1,2})?(?P<string>(?P<quote>'{3}|"{3}|'|")(?:\\.|[^\\])*?(?:(?P=quote)|\\?\Z))|\#[^\r\n]*""",
    re.IGNORECASE | re.DOTALL,
)
# What formatters add and remove: spacing, brackets, commas, quotes, and the zeros of `0.5` and `1.0`.
_LAYOUT = re.compile(r"""[\s(),;'"\\]|(?<![\w.])0(?=\.\d)|(?<=\d\.)0(?!\d)""")


class BaselineError(Exception):
    """A baseline that cannot be read or written. The message names the file and the cause."""


class _Entry(NamedTuple):
    """A finding without its row and its wording, which change while the fault stays."""

    path: str
    code: str
    scope: str
    source: str
    missing: tuple[str, ...]

    @classmethod
    def of(cls, finding: Finding, source: Source, folder: Path) -> "_Entry":
        path = Path(os.path.relpath(_real_folder(source.path) / source.path.name, folder)).as_posix()
        marked = _STRING_OR_COMMENT.sub(lambda match: match[0] if match["string"] else "", source.text_at(finding.span))
        return cls(path, finding.code, finding.scope, " ".join(marked.split()), tuple(sorted(finding.missing)))

    @property
    def site(self) -> tuple[str, ...]:
        return self.path, self.code.upper(), self.scope, _without_layout(self.source)

    @property
    def inputs(self) -> frozenset[str]:
        return frozenset(map(_without_layout, self.missing))


class Baseline:
    def __init__(self, folder: Path, entries: Iterable[_Entry]) -> None:
        self._folder = folder
        self._accepted: dict[tuple[str, ...], list[frozenset[str]]] = defaultdict(list)
        for entry in entries:
            self._accepted[entry.site].append(entry.inputs)

    @classmethod
    def load(cls, path: Path) -> "Baseline":
        try:
            return cls(_real_folder(path), _entries(json.loads(path.read_bytes())))
        except OSError as error:
            cause = error.strerror
        except json.JSONDecodeError as error:
            cause = f"not JSON on line {error.lineno}, column {error.colno}: {error.msg}"
        except RecursionError:
            cause = "nested too deeply"
        except ValueError as error:
            cause = str(error)
        raise BaselineError(f"{path}: cannot read the baseline: {cause}")

    def new(self, findings: Sequence[Finding], source: Source) -> list[Finding]:
        """Each entry hides one finding, at the same site, that misses nothing more than the entry does."""
        entries = [_Entry.of(finding, source, self._folder) for finding in findings]
        unused = {entry.site: sorted(self._accepted.get(entry.site, ()), key=len) for entry in entries}
        hidden = set()
        # Larger findings choose first, and take the smallest entry that fits, so an unchanged one keeps its own.
        for index, entry in sorted(enumerate(entries), key=lambda item: -len(item[1].inputs)):
            accepted = unused[entry.site]
            match = next((inputs for inputs in accepted if entry.inputs <= inputs), None)
            if match is not None:
                accepted.remove(match)
                hidden.add(index)
        return [finding for index, finding in enumerate(findings) if index not in hidden]


def write_baseline(path: Path, checked: Iterable[tuple[Source, Sequence[Finding]]]) -> None:
    """Replaces the file. One sorted line per finding keeps diffs and merges small."""
    folder = _real_folder(path)
    entries = sorted(_Entry.of(finding, source, folder) for source, findings in checked for finding in findings)
    rows = ",".join(f"\n    {json.dumps(entry._asdict(), ensure_ascii=False)}" for entry in entries)
    text = f'{{\n  "version": {FORMAT_VERSION},\n  "findings": [{rows}\n  ]\n}}\n'
    try:
        # A file name that is not Unicode holds lone surrogates, which JSON can only spell as escapes.
        path.write_bytes(text.encode(errors="backslashreplace"))
    except OSError as error:
        raise BaselineError(f"{path}: cannot write the baseline: {error.strerror}") from None


def _entries(document: object) -> list[_Entry]:
    if not isinstance(document, dict) or type(version := document.get("version")) is not int:
        raise ValueError('it needs a whole number as "version"; `keylint check --write-baseline` writes one')
    if version != FORMAT_VERSION:
        raise ValueError(f"it has format version {version}, and this keylint reads version {FORMAT_VERSION}")
    if not isinstance(findings := document.get("findings"), list):
        raise ValueError('it needs a list as "findings"')
    return [_entry(item, number) for number, item in enumerate(findings, 1)]


def _entry(item: object, number: int) -> _Entry:
    if not isinstance(item, dict):
        raise ValueError(f"finding {number} is not an object")
    for field in ("path", "code", "scope", "source"):
        if not isinstance(item.get(field), str):
            raise ValueError(f'finding {number} needs a string as "{field}"')
    missing = item.get("missing")
    if not isinstance(missing, list) or not all(isinstance(name, str) for name in missing):
        raise ValueError(f'finding {number} needs a list of strings as "missing"')
    return _Entry(item["path"], item["code"], item["scope"], item["source"], tuple(missing))


def _real_folder(path: Path) -> Path:
    """An editor and a shell may reach one project through different links."""
    return Path(os.path.realpath(path.parent))


def _without_layout(code: str) -> str:
    return _LAYOUT.sub("", _STRING_OR_COMMENT.sub(lambda match: match["string"] or "", code)).lower()
