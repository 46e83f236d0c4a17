"""A text as the editor holds it, and positions in it as the editor counts them."""

from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from keylint.source.positions import Edit, Position, Span
from keylint.source.text import Source, SourceError

_BOM = "\ufeff"
_CODEC_AND_UNIT_SIZE = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}

Changes = dict["Buffer", list[types.TextEdit]]


def path_of(uri: str) -> Path | None:
    """None for a buffer that has no file."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path else None


class Buffer:
    """One version of an open buffer or cell, or a file on disk, which has no version."""

    def __init__(self, uri: str, version: int | None, path: Path, text: str, position_encoding: str) -> None:
        self.uri = uri
        self.version = version
        self.path = path
        self.source = Source(path, text.removeprefix(_BOM))
        self._bom = _BOM if text.startswith(_BOM) else ""
        self._position_encoding = position_encoding
        self._codec, self._unit_size = _CODEC_AND_UNIT_SIZE[position_encoding]
        self._bom_units = self._units(self._bom)

    @property
    def parts(self) -> list["Buffer"]:
        """The texts that the editor shows diagnostics in."""
        return [self]

    @property
    def refused(self) -> Mapping["Buffer", SourceError]:
        """The parts that `source` leaves out."""
        return {}

    def holds(self, uri: str) -> bool:
        return uri == self.uri

    def locate(self, span: Span) -> tuple["Buffer", types.Range]:
        """Where the editor shows a span of `source`."""
        return self, self.range(span)

    def span(self, part: "Buffer", where: types.Range) -> Span | None:
        """Where a range of one part lies in `source`."""
        return Span(self.path, part.position(where.start), part.position(where.end))

    def changed(self, version: int, change: types.TextDocumentContentChangeEvent) -> "Buffer":
        text = change.text
        if where := getattr(change, "range", None):
            before, after = self.source.text[: self._offset(where.start)], self.source.text[self._offset(where.end) :]
            text = self._bom + before + text + after
        return Buffer(self.uri, version, self.path, text, self._position_encoding)

    def range(self, span: Span) -> types.Range:
        return types.Range(start=self._encode(span.start), end=self._encode(span.end))

    def position(self, position: types.Position) -> Position:
        units = max(0, position.character - (self._bom_units if position.line == 0 else 0))
        before = self.line(position.line + 1).encode(self._codec, "replace")[: units * self._unit_size]
        return Position(position.line + 1, len(before.decode(self._codec, "ignore")) + 1)

    def line(self, row: int) -> str:
        return self.source.lines[row - 1].rstrip("\r\n") if row <= len(self.source.lines) else ""

    def changes(self, edits: Iterable[Edit]) -> Changes:
        ordered = sorted(edits, key=lambda edit: edit.span)
        return {self: [types.TextEdit(range=self.range(edit.span), new_text=edit.content) for edit in ordered]}

    def changes_to(self, changed: Source) -> Changes:
        """Only the lines that differ are replaced, so that cursors, marks and folds elsewhere stay."""
        differences = SequenceMatcher(None, self.source.lines, changed.lines).get_opcodes()
        edits = [
            types.TextEdit(
                range=types.Range(start=self._after_lines(start), end=self._after_lines(end)),
                new_text="".join(changed.lines[new_start:new_end]),
            )
            for kind, start, end, new_start, new_end in differences
            if kind != "equal"
        ]
        return {self: edits}

    def _offset(self, position: types.Position) -> int:
        is_past_the_end = position.line >= len(self.source.lines)
        return len(self.source.text) if is_past_the_end else self.source.offset(self.position(position))

    def _after_lines(self, count: int) -> types.Position:
        if count and not self.source.lines[count - 1].endswith(("\n", "\r")):
            return self._encode(Position(count, len(self.line(count)) + 1))
        return self._encode(Position(count + 1, 1))

    def _encode(self, position: Position) -> types.Position:
        units = self._units(self.line(position.row)[: position.column - 1])
        return types.Position(line=position.row - 1, character=units + (self._bom_units if position.row == 1 else 0))

    def _units(self, text: str) -> int:
        # pygls 1.3 miscounts UTF-8.
        return len(text.encode(self._codec, "replace")) // self._unit_size
