"""A Jupyter notebook, checked as one module made of its code cells."""

import json
from bisect import bisect_right
from pathlib import Path
from typing import Any, NamedTuple

from keylint.documents import json_spans, magics
from keylint.documents.document import Document, Place
from keylint.source.limits import MAX_NOTEBOOK_BYTES
from keylint.source.positions import Position, Span
from keylint.source.text import Source, SourceError, refuse_larger

_BOUNDARY = "# keylint cell boundary\n"


class _Cell(NamedTuple):
    number: int
    """From 1, among cells of every kind."""
    python: str
    first_row: int


class Notebook(Document):
    def __init__(self, path: Path, data: bytes) -> None:
        refuse_larger(len(data), MAX_NOTEBOOK_BYTES)
        self._masks: dict[str, str] = {}
        self._cells: list[_Cell] = []
        row = 1
        for number, text in _code_cells(_load(data)):
            try:
                python = magics.mask(text + "\n", self._masks)
            except SourceError as error:
                raise SourceError(f"cell {number}: {error}") from None
            self._cells.append(_Cell(number, python, row))
            row += len(Source(path, python).lines) + 1
        super().__init__(data, Source(path, _BOUNDARY.join(cell.python for cell in self._cells)))

    def place(self, span: Span) -> Place:
        if span.path != self.source.path:
            return Place(span)
        cell = self._cells[bisect_right(self._cells, span.start.row, key=lambda cell: cell.first_row) - 1]
        start, end = (Position(row - cell.first_row + 1, column) for row, column in (span.start, span.end))
        return Place(Span(span.path, start, end), cell.number)

    def line(self, row: int) -> str:
        return magics.unmask(super().line(row), self._masks)

    def data_with(self, edited: Source) -> bytes:
        parts = edited.text.split(_BOUNDARY)
        if len(parts) != len(self._cells):
            raise SourceError("the edit would cross the boundary of a cell")
        text = self.data.decode()
        spans = list(json_spans.items(text, json_spans.member(text, text.index("{"), "cells").start))
        for cell, python in reversed(list(zip(self._cells, parts, strict=True))):
            if python == cell.python:
                continue
            restored = magics.unmask(python, self._masks)
            if magics.MARK in restored or python.count(magics.MARK) != cell.python.count(magics.MARK):
                raise SourceError(f"the edit would change a magic in cell {cell.number}")
            span = json_spans.member(text, spans[cell.number - 1].start, "source")
            text = text[: span.start] + _respelled(text[span], restored.removesuffix("\n")) + text[span.stop :]
        return text.encode()


def _load(data: bytes) -> Any:
    try:
        return json.loads(data.decode("utf-8-sig"))
    except UnicodeError:
        raise SourceError("not a notebook: it is not saved as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise SourceError(f"not a notebook: invalid JSON: {error}") from None


def _code_cells(notebook: Any) -> list[tuple[int, str]]:
    match notebook:
        case {"metadata": {"kernelspec": {"language": str(language)}}} | {
            "metadata": {"language_info": {"name": str(language)}}
        } if "python" not in language.lower():
            return []
        case {"cells": list(cells)}:
            texts = ((number, _code(number, cell)) for number, cell in enumerate(cells, 1))
            return [(number, text) for number, text in texts if text and magics.holds_python(text)]
    raise SourceError("not a notebook of format 4: it has no list of `cells`")


def _code(number: int, cell: Any) -> str:
    match cell:
        case {"metadata": {"vscode": {"languageId": str(language)}}} if language != "python":
            return ""
        case {"cell_type": "code", "source": str(text)}:
            return text
        case {"cell_type": "code", "source": list(lines)} if all(isinstance(line, str) for line in lines):
            return "".join(lines)
        case {"cell_type": "markdown" | "raw"}:
            return ""
    raise SourceError(f"cell {number}: expected a `cell_type` of code, markdown or raw, and text as its `source`")


def _respelled(old: str, text: str) -> str:
    """JSON for a cell's new text, laid out and escaped as its old text was."""
    escape = old.isascii() and not json.dumps(json.loads(old), ensure_ascii=False).isascii()
    if old.startswith('"'):
        return json.dumps(text, ensure_ascii=escape)
    spans = list(json_spans.items(old, 0))
    spellings = {json.loads(old[span]): old[span] for span in spans}
    opening, closing = old[: spans[0].start], old[spans[-1].stop :]
    separator = old[spans[0].stop : spans[1].start] if len(spans) > 1 else f",{opening[1:]}"
    lines = (spellings.get(line) or json.dumps(line, ensure_ascii=escape) for line in Source(Path(), text).lines)
    return opening + separator.join(lines) + closing
