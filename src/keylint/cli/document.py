"""A file as the command line sees it: its bytes, the Python in them, and the way back from one to the other."""

from pathlib import Path
from typing import NamedTuple

from keylint.findings import Span
from keylint.limits import MAX_BYTES, MAX_NOTEBOOK_BYTES
from keylint.source import Source, read_bytes


class Place(NamedTuple):
    """Where a person finds a span. In a notebook, rows count within the cell."""

    span: Span
    cell: int | None = None


class Document:
    def __init__(self, data: bytes, source: Source) -> None:
        self.data = data
        self.source = source

    def place(self, span: Span) -> Place:
        return Place(span)

    def line(self, row: int) -> str:
        """A row of the source as its author wrote it, without its end."""
        lines = self.source.lines
        return lines[row - 1].rstrip("\r\n") if row <= len(lines) else ""

    def data_with(self, edited: Source) -> bytes:
        """The file's bytes after an edit of its source. Raises `SourceError`."""
        return edited.to_bytes()


def read_data(path: Path) -> bytes:
    return read_bytes(path, MAX_NOTEBOOK_BYTES if _is_notebook(path) else MAX_BYTES)


def open_document(path: Path, data: bytes) -> Document:
    """Raises `SourceError`."""
    if _is_notebook(path):
        from keylint.cli.notebook import Notebook

        return Notebook(path, data)
    return Document(data, Source.from_bytes(path, data))


def _is_notebook(path: Path) -> bool:
    return path.name.lower().endswith(".ipynb")
