"""Reads and writes the JSON of a baseline, in both its versions."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from keylint.source.text import SourceError, read_bytes

FORMAT_VERSION = 2
_MAX_BYTES = 200_000_000


class BaselineError(Exception):
    """A baseline that cannot be read or written. The message names the file and the cause."""


class Entry(NamedTuple):
    """What one finding reports at one site, without its row and its wording, which change while the fault stays."""

    path: str
    code: str
    scope: str
    store: str | None
    """Empty for a finding about no site, and nothing in version 1, which did not record it."""
    source: str
    missing: tuple[str, ...]


def read_entries(path: Path) -> list[Entry]:
    try:
        return _entries(json.loads(read_bytes(path, _MAX_BYTES)))
    except SourceError as error:
        cause = str(error).removeprefix("cannot read: ")
    except json.JSONDecodeError as error:
        cause = f"not JSON on line {error.lineno}, column {error.colno}: {error.msg}"
    except RecursionError:
        cause = "nested too deeply"
    except ValueError as error:
        cause = str(error)
    raise BaselineError(f"{path}: cannot read the baseline: {cause}")


def write_entries(path: Path, entries: Iterable[Entry]) -> None:
    """Replaces the file. One sorted line per entry keeps diffs and merges small."""
    rows = ",".join(f"\n    {json.dumps(entry._asdict(), ensure_ascii=False)}" for entry in sorted(entries))
    text = f'{{\n  "version": {FORMAT_VERSION},\n  "findings": [{rows}\n  ]\n}}\n'
    try:
        # A file name that is not Unicode holds lone surrogates, which JSON can only spell as escapes.
        path.write_bytes(text.encode(errors="backslashreplace"))
    except OSError as error:
        raise BaselineError(f"{path}: cannot write the baseline: {error.strerror}") from None


def _entries(document: object) -> list[Entry]:
    if not isinstance(document, dict) or type(version := document.get("version")) is not int:
        raise ValueError('it needs a whole number as "version"; `keylint check --write-baseline` writes one')
    if not 1 <= version <= FORMAT_VERSION:
        raise ValueError(f"it has format version {version}, and this keylint reads versions 1 to {FORMAT_VERSION}")
    if not isinstance(findings := document.get("findings"), list):
        raise ValueError('it needs a list as "findings"')
    return [_entry(item, number, version) for number, item in enumerate(findings, 1)]


def _entry(item: object, number: int, version: int) -> Entry:
    if not isinstance(item, dict):
        raise ValueError(f"finding {number} is not an object")
    for field in ("path", "code", "scope", "source", *(["store"] if version > 1 else [])):
        if not isinstance(item.get(field), str):
            raise ValueError(f'finding {number} needs a string as "{field}"')
    missing = item.get("missing")
    if not isinstance(missing, list) or not all(isinstance(name, str) for name in missing):
        raise ValueError(f'finding {number} needs a list of strings as "missing"')
    store = item["store"] if version > 1 else None
    return Entry(item["path"], item["code"].upper(), item["scope"], store, item["source"], tuple(missing))
