"""A Python file's text: decoding, parsing, and positions in it."""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from keylint.findings import Edit, Position, Span

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class SourceError(Exception):
    """A file that cannot be checked. The message is the cause, without the file's name."""


class Source:
    """Text with its own line ends and without a BOM. `text.encode(encoding)` gives the file's bytes."""

    def __init__(self, path: Path, text: str, encoding: str = "utf-8") -> None:
        self.path = path
        self.text = text
        self.encoding = encoding

    @classmethod
    def from_bytes(cls, path: Path, data: bytes) -> "Source":
        try:
            encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
            return cls(path, data.decode(encoding), encoding)
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise SourceError(f"cannot decode: {error}") from None

    @classmethod
    def read(cls, path: Path) -> "Source":
        try:
            return cls.from_bytes(path, path.read_bytes())
        except OSError as error:
            raise SourceError(f"cannot read: {error.strerror}") from None

    def parse(self) -> ast.Module:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self.text)
        except SyntaxError as error:
            raise SourceError(f"syntax error on line {error.lineno}: {error.msg}") from None
        except (ValueError, RecursionError, MemoryError) as error:
            raise SourceError(f"cannot parse: {error}") from None

    @cached_property
    def lines(self) -> list[str]:
        """With their ends. `str.splitlines` would also break at a form feed, which Python does not."""
        return _LINE.findall(self.text)

    @cached_property
    def newline(self) -> str:
        match = re.search(r"\r\n|\r|\n", self.text)
        return match.group() if match else "\n"

    def position(self, row: int, byte_offset: int) -> Position:
        """`ast` counts columns in UTF-8 bytes."""
        line = self.lines[row - 1] if row <= len(self.lines) else ""
        return Position(row, 1 + (byte_offset if line.isascii() else len(line.encode()[:byte_offset].decode())))

    def span(self, node: ast.expr | ast.stmt | ast.arg | ast.keyword) -> Span:
        end = self.position(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return Span(self.path, self.position(node.lineno, node.col_offset), end)

    def offset(self, position: Position) -> int:
        return self._line_starts[position.row - 1] + position.column - 1

    def text_at(self, span: Span) -> str:
        return self.text[self.offset(span.start) : self.offset(span.end)]

    def edited(self, edits: Iterable[Edit]) -> "Source":
        """The text after edits that do not overlap. Insertions at one place keep their order."""
        pieces: list[str] = []
        done = 0
        for edit in sorted(edits, key=lambda edit: edit.span[1:]):
            pieces += self.text[done : self.offset(edit.span.start)], edit.content
            done = self.offset(edit.span.end)
        return Source(self.path, "".join(pieces) + self.text[done:], self.encoding)

    @cached_property
    def _line_starts(self) -> list[int]:
        starts = [0]
        for line in self.lines:
            starts.append(starts[-1] + len(line))
        return starts
