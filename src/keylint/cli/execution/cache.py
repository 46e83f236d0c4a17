"""Saved results. A result is reused only if all that went into it is unchanged; a faulty cache costs only time.

Each folder of source has one file here: a checksum, then JSON. The checksum also covers the folder, the conventions
and keylint itself, so that a file which is damaged and one which is out of date fail the same test.
"""

import json
import os
import sys
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

import keylint
from keylint.cli.execution.results import Result
from keylint.cli.inputs.discovery import Task
from keylint.config.settings import Settings
from keylint.documents.opening import read_data
from keylint.reporting.findings import Finding, InputId, Related, SiteId
from keylint.source.files import FileQuery, Files
from keylint.source.positions import Position, Span
from keylint.source.text import SourceError, read_bytes

FOLDER_NAME = ".keylint_cache"
_MAX_SHELF_BYTES = 200_000_000


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


class Cache:
    def __init__(self) -> None:
        self._program = _program_stamp()
        self._shelves: dict[str, _Shelf] = {}

    def get(self, task: Task, files: Files) -> Result | None:
        entry = self._shelf(task).entries.get(task.path.name)
        if entry is None:
            return None
        try:
            data = read_data(task.path)
        except SourceError:
            return None
        saved_digest, file_dependencies, findings = entry
        if saved_digest != digest(data):
            return None
        answers = {FileQuery(*query): answer for query, answer in file_dependencies}
        result = Result(list(map(_finding, findings)), [], answers, saved_digest, data if findings else b"")
        return result if result.holds_in(files) else None

    def put(self, task: Task, result: Result) -> None:
        if result.digest:
            shelf = self._shelf(task)
            shelf.entries[task.path.name] = [result.digest, list(result.file_dependencies.items()), result.findings]
            shelf.is_changed = True

    def save(self) -> None:
        for shelf in self._shelves.values():
            if shelf.is_changed:
                with suppress(OSError):
                    shelf.save()

    def _shelf(self, task: Task) -> "_Shelf":
        folder = os.path.dirname(task.path)
        if folder not in self._shelves:
            self._shelves[folder] = _Shelf(folder, task.settings, self._program)
        return self._shelves[folder]


class _Shelf:
    """The results for the files of one folder."""

    def __init__(self, folder: str, settings: Settings, program: str) -> None:
        self._folder = folder
        self._path = settings.root.joinpath(FOLDER_NAME, digest(os.fsencode(folder)))
        # The selection counts because fixes are planned only for the findings that it shows.
        selection = [
            settings.select,
            settings.extend_select,
            settings.ignore,
            settings.strict,
            settings.per_file_ignores,
            settings.ignore_noqa,
        ]
        self._context = json.dumps([program, folder, settings.conventions, selection], default=sorted).encode()
        self.is_changed = False
        self.entries: dict[str, Any] = {}
        with suppress(SourceError):
            checksum, _, body = read_bytes(self._path, _MAX_SHELF_BYTES).partition(b"\n")
            if checksum == self._checksum(body):
                self.entries = json.loads(body)

    def save(self) -> None:
        present = set(os.listdir(self._folder))
        entries = {name: entry for name, entry in self.entries.items() if name in present}
        body = json.dumps(entries, default=str, separators=(",", ":")).encode()
        if not self._path.parent.is_dir():
            self._path.parent.mkdir(exist_ok=True)
            self._path.with_name(".gitignore").write_text("*\n")
            self._path.with_name("CACHEDIR.TAG").write_text("Signature: 8a477f597d28d172789f06886806bc55\n")
        draft = self._path.with_suffix(f".{os.urandom(6).hex()}")
        try:
            draft.write_bytes(self._checksum(body) + b"\n" + body)
            os.replace(draft, self._path)
        finally:
            draft.unlink(missing_ok=True)

    def _checksum(self, body: bytes) -> bytes:
        return digest(self._context + body).encode()


def _program_stamp() -> str:
    """The version alone would miss an edit to a checkout."""
    parts = [sys.version.encode(), keylint.__version__.encode()]
    for folder, subfolders, names in os.walk(os.path.dirname(keylint.__file__)):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        for name in sorted(names):
            if name.endswith(".py"):
                with suppress(OSError), open(os.path.join(folder, name), "rb", buffering=0) as file:
                    parts += name.encode(), file.readall()
    return digest(b"\0".join(parts))


def _finding(values: list[Any]) -> Finding:
    fields = dict(zip(Finding._fields, values, strict=True))
    fields["span"] = _span(*fields["span"])
    fields["missing"] = tuple(fields["missing"])
    fields["related"] = tuple(Related(message, _span(*span)) for message, span in fields["related"])
    fields["inputs"] = tuple(InputId(SiteId(*site), name) for site, name in fields["inputs"])
    return Finding(**fields)


def _span(path: str, start: list[int], end: list[int]) -> Span:
    return Span(Path(path), Position(*start), Position(*end))
