"""Reads a file as the kind of document that its name says."""

from pathlib import Path

from keylint.documents.document import Document
from keylint.source.limits import MAX_BYTES, MAX_NOTEBOOK_BYTES
from keylint.source.text import Source, read_bytes


def read_data(path: Path) -> bytes:
    return read_bytes(path, MAX_NOTEBOOK_BYTES if _is_notebook(path) else MAX_BYTES)


def open_document(path: Path, data: bytes) -> Document:
    """Raises `SourceError`."""
    if _is_notebook(path):
        from keylint.documents.notebook import Notebook

        return Notebook(path, data)
    return Document(data, Source.from_bytes(path, data))


def _is_notebook(path: Path) -> bool:
    return path.name.lower().endswith(".ipynb")
