"""A Python file's text: decoding, parsing, and positions in it."""

import ast
import codecs
import io
import os
import re
import stat
import warnings
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from keylint.source.limits import MAX_BYTES, MAX_DEPTH, is_too_deep
from keylint.source.positions import Edit, Position, Span

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_FIRST_TWO_LINES = re.compile(rb"[^\r\n]*(?:\r\n?|\n)?[^\r\n]*")
_NOT_FOR_TEXT = "cannot decode: the coding line names a codec that is not for text"
_TOO_DEEP = f"nested too deeply: the limit is {MAX_DEPTH:,} levels"


class SourceError(Exception):
    """A file that cannot be checked. The message is the cause, without the file's name."""


def read_bytes(path: Path | str, limit: int = MAX_BYTES) -> bytes:
    try:
        status = os.stat(path)
        # Opening a named pipe would wait for a writer.
        if not stat.S_ISREG(status.st_mode):
            raise SourceError("cannot read: not a regular file")
        refuse_larger(status.st_size, limit)
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except OSError as error:
        raise SourceError(f"cannot read: {error.strerror}") from None


def refuse_larger(size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise SourceError(f"too large: the limit is {limit // 1_000_000} MB")


class Source:
    """Text with its own line ends and without a BOM. `to_bytes` gives the file's bytes."""

    def __init__(self, path: Path, text: str, encoding: str = "utf-8") -> None:
        self.path = path
        self.text = text
        self.encoding = encoding

    @classmethod
    def from_bytes(cls, path: Path, data: bytes) -> "Source":
        refuse_larger(len(data))
        encoding = _declared_encoding(data)
        try:
            return cls(path, data.decode(encoding), encoding)
        except UnicodeDecodeError as error:
            row = len(error.object[: error.start + 1].splitlines())
            cause = f"byte 0x{error.object[error.start]:02x} on line {row} is not valid {encoding.removesuffix('-sig')}"
            raise SourceError(f"cannot decode: {cause}; save the file as UTF-8 or name its encoding") from None
        except (UnicodeError, LookupError):
            raise SourceError(_NOT_FOR_TEXT) from None

    @classmethod
    def read(cls, path: Path) -> "Source":
        return cls.from_bytes(path, read_bytes(path))

    def to_bytes(self) -> bytes:
        try:
            return self.text.encode(self.encoding)
        except UnicodeError:
            raise SourceError(f"the text cannot be saved as {self.encoding}") from None

    def parse(self) -> ast.Module:
        refuse_larger(len(self.text))
        if "\0" in self.text:
            row = len(_LINE.findall(self.text, 0, self.text.index("\0") + 1))
            raise SourceError(f"NUL byte on line {row}: this is a binary file, or was saved as UTF-16")
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(self.text)
        except SyntaxError as error:
            from keylint.source.syntax_errors import describe

            raise SourceError(describe(error, self.lines)) from error
        except RecursionError:
            raise SourceError(_TOO_DEEP) from None
        except MemoryError:
            # This is also how Python's parser says that its own stack is full.
            raise SourceError(f"out of memory, or {_TOO_DEEP}") from None
        except ValueError as error:
            raise SourceError(f"cannot parse: {error}") from None
        self.enforce_limits(tree)
        return tree

    def enforce_limits(self, tree: ast.Module) -> None:
        """For a tree of this text that something else has parsed."""
        refuse_larger(len(self.text))
        if is_too_deep(tree, self.text):
            raise SourceError(_TOO_DEEP)

    @cached_property
    def lines(self) -> list[str]:
        """With their ends. `str.splitlines` would also break at a form feed, which Python does not."""
        return io.StringIO(self.text, newline="").readlines()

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

    def position_at(self, offset: int) -> Position:
        row = bisect_right(self._line_starts, offset)
        return Position(row, offset - self._line_starts[row - 1] + 1)

    def lines_with(self, piece: str) -> Iterator[tuple[int, str]]:
        """The row and the text of each line that holds a piece of text. Most files are never split into lines."""
        text, row, start = self._with_newlines, 1, 0
        while (offset := text.find(piece, start)) >= 0 and (end := text.find("\n", offset)) >= 0:
            row += text.count("\n", start, offset)
            yield row, text[text.rfind("\n", 0, offset) + 1 : end]
            row, start = row + 1, end + 1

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
    def _with_newlines(self) -> str:
        """The text with a plain newline after every line."""
        text = self.text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in self.text else self.text
        return text if text.endswith("\n") else text + "\n"

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate(map(len, self.lines), initial=0))


def _declared_encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise SourceError("cannot decode: Python does not read UTF-16; save the file as UTF-8")
    head = next(_FIRST_TWO_LINES.finditer(data)).group()
    if b"coding" not in head:
        return "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
    from tokenize import detect_encoding

    # It takes a byte that is not UTF-8 for an error, even beside the coding line that explains it.
    bom = codecs.BOM_UTF8 if head.startswith(codecs.BOM_UTF8) else b""
    lines = (bom + head.decode("ascii", "ignore").encode()).splitlines(keepends=True)
    try:
        return detect_encoding(iter(lines).__next__)[0]
    except SyntaxError as error:
        cause = "the byte order mark says UTF-8, the coding line does not" if "problem" in error.msg else error.msg
        raise SourceError(f"cannot decode: {cause}") from None
    except (UnicodeError, LookupError):
        raise SourceError(_NOT_FOR_TEXT) from None
