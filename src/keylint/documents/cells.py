"""A notebook's code cells as one module, with the way back from its places and edits to the cells."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from keylint.documents.document import Document, Place
from keylint.documents.magics import Row, python_of, rows_of
from keylint.source.positions import Position, Span
from keylint.source.text import Source, SourceError, refuse_larger

_BOUNDARY = "# keylint cell boundary\n"


class _Cell(NamedTuple):
    number: int
    rows: list[Row]
    first_row: int


class Cells(Document):
    """`source` is what to check. A cell that does not parse is left out of it, and is in `refused`."""

    def __init__(self, path: Path, texts: Sequence[str], data: bytes = b"") -> None:
        """Cells count from 1; give "" for one that is not Python. Raises `SourceError` if they are too large."""
        refuse_larger(sum(map(len, texts)))
        self.refused: dict[int, SourceError] = {}
        """By cell. The `__cause__` of a syntax error counts rows within the cell."""
        self._cells: list[_Cell] = []
        row = 1
        for number, text in enumerate(texts, 1):
            try:
                rows = rows_of(text + "\n") if text else []
            except SourceError as error:
                self.refused[number] = error
                continue
            if rows:
                self._cells.append(_Cell(number, rows, row))
                row += len(rows) + 1
        super().__init__(data, Source(path, _BOUNDARY.join(python_of(cell.rows) for cell in self._cells)))

    @property
    def problems(self) -> list[str]:
        return [f"cell {number}: {error}" for number, error in self.refused.items()]

    def place(self, span: Span) -> Place:
        if span.path != self.source.path:
            return Place(span)
        cell = self._cell_at(span.start.row)
        start, end = (
            Position(row - cell.first_row + 1, column + len(_row(cell, row).margin))
            for row, column in (span.start, span.end)
        )
        return Place(Span(span.path, start, end), cell.number)

    def position(self, number: int, position: Position) -> Position | None:
        """Where a position in a cell lies in `source`. Nothing if that cell is left out."""
        cell = next((cell for cell in self._cells if cell.number == number), None)
        if cell is None:
            return None
        row = cell.first_row + min(position.row, len(cell.rows)) - 1
        return Position(row, max(1, position.column - len(_row(cell, row).margin)))

    def line(self, row: int) -> str:
        return _row(self._cell_at(row), row).text.rstrip("\r\n")

    def texts_with(self, edited: Source) -> dict[int, str]:
        """By number, the new text of each cell that an edit of `source` changes. Raises `SourceError`."""
        parts = edited.text.split(_BOUNDARY)
        if len(parts) != len(self._cells):
            raise SourceError("the edit would cross the boundary of a cell")
        return {
            cell.number: "".join(_restored(cell, python)).removesuffix("\n")
            for cell, python in zip(self._cells, parts, strict=True)
            if python != python_of(cell.rows)
        }

    def _cell_at(self, row: int) -> _Cell:
        return self._cells[bisect_right(self._cells, row, key=lambda cell: cell.first_row) - 1]


def _row(cell: _Cell, row: int) -> Row:
    index = row - cell.first_row
    return cell.rows[index] if index < len(cell.rows) else Row("", "", "")


def _restored(cell: _Cell, python: str) -> Iterator[str]:
    """The lines of edited Python, with the cell's magics, prompts and indentation put back."""
    if all(row.python == row.margin + row.text for row in cell.rows):
        yield python
        return
    lines = Source(Path(), python).lines
    matcher = SequenceMatcher(None, [row.python for row in cell.rows], lines)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        old = cell.rows[start:end]
        if kind == "equal":
            yield from (row.margin + row.text for row in old)
            continue
        if any(row.python != row.text for row in old):
            raise SourceError(f"the edit would change a magic in cell {cell.number}")
        near = (cell.rows[index] for index in chain(range(start, len(cell.rows)), reversed(range(start))))
        margin = next((row.margin for row in near if row.text.strip()), "")
        yield from (margin + line if line.strip() else line for line in lines[new_start:new_end])
