"""A notebook as the editor holds it: one buffer for each cell, checked together as one module."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from lsprotocol import types

from keylint.documents.cells import Cells
from keylint.server.documents import Buffer, Changes
from keylint.source.positions import Edit, Span
from keylint.source.text import Source, SourceError

# Not the old side of a diff, nor an interactive window, whose cells are a history.
_NOTEBOOKS = {"scheme": "file"}, {"scheme": "untitled", "notebookType": "jupyter-notebook"}
SYNC_OPTIONS = {"notebookSelector": [{"notebook": notebook} for notebook in _NOTEBOOKS], "save": True}
"""Cells of every kind: on saving, VS Code asks the first for the notebook's fixes, even if it is Markdown."""


class NotebookBuffer:
    """One version of an open notebook. It answers what a `Buffer` answers, in terms of its cells."""

    def __init__(self, uri: str, version: int, path: Path, position_encoding: str) -> None:
        self.uri = uri
        self.version = version
        self.path = path
        self._position_encoding = position_encoding
        self._order: list[str] = []
        """Every cell that the editor has named, of any kind. Its changes count positions in this list."""
        self._python: dict[str, Buffer] = {}

    def opened(self, params: types.DidOpenNotebookDocumentParams) -> "NotebookBuffer":
        order = [cell.document for cell in params.notebook_document.cells]
        return self._next(self.version, order, self._buffers(params.cell_text_documents))

    def changed(self, params: types.DidChangeNotebookDocumentParams) -> "NotebookBuffer":
        order, python, change = list(self._order), dict(self._python), params.change.cells
        if change and (structure := change.structure):
            array = structure.array
            order[array.start : array.start + array.delete_count] = [cell.document for cell in array.cells or ()]
            for closed in structure.did_close or ():
                python.pop(closed.uri, None)
            python |= self._buffers(structure.did_open or ())
        for content in (change.text_content if change else None) or ():
            if (uri := content.document.uri) in python:
                for each in content.changes:
                    python[uri] = python[uri].changed(content.document.version, each)
        return self._next(params.notebook_document.version, order, python)

    def holds(self, uri: str) -> bool:
        return uri in self._order

    @cached_property
    def parts(self) -> list[Buffer]:
        return [self._python[uri] for uri in self._order if uri in self._python]

    @property
    def source(self) -> Source:
        return self._cells.source

    @property
    def refused(self) -> Mapping[Buffer, SourceError]:
        return {self.parts[number - 1]: error for number, error in self._cells.refused.items()}

    def locate(self, span: Span) -> tuple[Buffer, types.Range]:
        span, number = self._cells.place(span)
        cell = self.parts[(number or 1) - 1]
        return cell, cell.range(span)

    def span(self, part: Buffer, where: types.Range) -> Span | None:
        number = self.parts.index(part) + 1
        start, end = (self._cells.position(number, part.position(each)) for each in (where.start, where.end))
        return Span(self.path, start, end) if start and end else None

    def changes(self, edits: Iterable[Edit]) -> Changes:
        return self.changes_to(self.source.edited(edits))

    def changes_to(self, changed: Source) -> Changes:
        """Raises `SourceError` if the change does not fit the cells."""
        changes: Changes = {}
        for number, text in self._cells.texts_with(changed).items():
            changes |= self.parts[number - 1].changes_to(Source(self.path, text))
        return changes

    @cached_property
    def _cells(self) -> Cells:
        try:
            return Cells(self.path, [cell.source.text for cell in self.parts])
        except SourceError as error:
            nothing = Cells(self.path, [])
            nothing.refused[1] = error
            return nothing

    def _buffers(self, items: Sequence[types.TextDocumentItem]) -> dict[str, Buffer]:
        return {
            item.uri: Buffer(item.uri, item.version, self.path, item.text, self._position_encoding)
            for item in items
            if item.language_id == "python"
        }

    def _next(self, version: int, order: list[str], python: dict[str, Buffer]) -> "NotebookBuffer":
        notebook = NotebookBuffer(self.uri, version, self.path, self._position_encoding)
        notebook._order, notebook._python = order, python
        return notebook


OpenDocument = Buffer | NotebookBuffer
