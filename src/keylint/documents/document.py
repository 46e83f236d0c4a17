"""A file as the command line sees it: its bytes, the Python in them, and the way back from one to the other."""

from typing import NamedTuple

from keylint.source.positions import Span
from keylint.source.text import Source


class Place(NamedTuple):
    """Where a person finds a span. In a notebook, rows count within the cell."""

    span: Span
    cell: int | None = None


class Document:
    def __init__(self, data: bytes, source: Source) -> None:
        self.data = data
        self.source = source

    @property
    def problems(self) -> list[str]:
        """The parts that `source` leaves out because they cannot be checked, each with the cause."""
        return []

    def place(self, span: Span) -> Place:
        return Place(span)

    def line(self, row: int) -> str:
        """A row of the source as its author wrote it, in the columns of `source` and without its end."""
        lines = self.source.lines
        return lines[row - 1].rstrip("\r\n") if row <= len(lines) else ""

    def data_with(self, edited: Source) -> bytes:
        """The file's bytes after an edit of its source. Raises `SourceError`."""
        return edited.to_bytes()
