"""Parses a text that is being edited, going over only the statements that changed."""

import ast
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from keylint.source.text import Source, SourceError


class _Boundary(NamedTuple):
    """Where a block can be cut: before the statement at this position, which begins this row."""

    position: int
    row: int


class _Change(NamedTuple):
    """The rows of the old text that were replaced, and how far that moved those below."""

    first_row: int
    last_row: int
    shift: int


class IncrementalParser:
    """Gives what `Source.parse` gives. A tree holds only until the next call, which changes it in place."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._tree = ast.Module([], [])
        self._located: dict[ast.stmt, list[Any]] = {}
        """The nodes of each statement that was moved. Walking it again would cost more than parsing it."""

    def parse(self, source: Source) -> ast.Module:
        """Raises `SourceError`. The next text is then compared with the last one that parsed."""
        if self._lines and (source.lines == self._lines or self._update(source)):
            self._lines = source.lines
            source.enforce_limits(self._tree)
        else:
            self._tree, self._lines, self._located = source.parse(), source.lines, {}
        return self._tree

    def _update(self, source: Source) -> bool:
        """Replaces the changed statements of the module, or of one class in it, if they parse alone."""
        change, body = _change(self._lines, source.lines), self._tree.body
        start, end = self._around(change, body, _Boundary(len(body), len(self._lines) + 1))
        start = start or _Boundary(0, 1)
        match body[start.position : end.position]:
            case [ast.ClassDef() as cls] if self._update_class(source, change, cls, end.row):
                self._move(body[end.position :], change.shift)
                return True
        statements = _parsed_rows(source, start.row, end.row + change.shift)
        if statements is not None:
            self._replace(body, start, end, statements, change.shift)
        return statements is not None

    def _update_class(self, source: Source, change: _Change, cls: ast.ClassDef, next_row: int) -> bool:
        start, end = self._around(change, cls.body, _Boundary(len(cls.body), next_row))
        match start and _parsed_rows(source, start.row, end.row + change.shift, header="class _:"):
            case [ast.ClassDef() as part] if start:
                if end.position == len(cls.body):
                    cls.end_lineno, cls.end_col_offset = part.end_lineno, part.end_col_offset
                else:
                    cls.end_lineno = (cls.end_lineno or 0) + change.shift
                self._replace(cls.body, start, end, part.body, change.shift)
                return True
        return False

    def _around(self, change: _Change, block: list[ast.stmt], end: _Boundary) -> tuple[_Boundary | None, _Boundary]:
        """The nearest boundaries on unchanged rows. These keep their indentation, so the rows between stand alone."""
        start = None
        for boundary in _boundaries(block, self._lines):
            if boundary.row < change.first_row:
                start = boundary
            elif boundary.row > change.last_row:
                return start, boundary
        return start, end

    def _replace(
        self, block: list[ast.stmt], start: _Boundary, end: _Boundary, new: list[ast.stmt], shift: int
    ) -> None:
        for statement in _with_members(block[start.position : end.position]):
            self._located.pop(statement, None)
        self._move(block[end.position :], shift)
        block[start.position : end.position] = new

    def _move(self, statements: list[ast.stmt], rows: int) -> None:
        for statement in _with_members(statements) if rows else ():
            if statement not in self._located:
                self._located[statement] = _located_nodes(statement)
            for node in self._located[statement]:
                node.lineno += rows
                node.end_lineno += rows


def _change(old: list[str], new: list[str]) -> _Change:
    above = _common_length(old, new)
    below = _common_length(old[above:][::-1], new[above:][::-1])
    return _Change(above + 1, len(old) - below, len(new) - len(old))


def _common_length(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((count for count, (line, its) in pairs if line != its), min(len(one), len(other)))


def _boundaries(block: list[ast.stmt], lines: list[str]) -> Iterator[_Boundary]:
    """Leaves out a statement that shares its first row, or that a backslash joins to the row above."""
    for position, statement in enumerate(block):
        if decorators := getattr(statement, "decorator_list", None):
            row = decorators[0].lineno
            begins_row = lines[row - 1].lstrip().startswith("@")
        else:
            row = statement.lineno
            begins_row = not lines[row - 1][: statement.col_offset].strip()
        if begins_row and not _is_continued(lines, row):
            yield _Boundary(position, row)


def _is_continued(lines: list[str], row: int) -> bool:
    return row > 1 and lines[row - 2].rstrip().endswith("\\")


def _parsed_rows(source: Source, first_row: int, next_row: int, header: str = "") -> list[ast.stmt] | None:
    """The header goes on the first line, and empty lines keep the rows' numbers."""
    if _is_continued(source.lines, next_row):
        return None
    text = header + "\n" * (first_row - 1)
    try:
        return Source(source.path, text + "".join(source.lines[first_row - 1 : next_row - 1])).parse().body
    except SourceError:
        return None


def _with_members(statements: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in statements:
        yield statement
        if isinstance(statement, ast.ClassDef):
            yield from _with_members(statement.body)


def _located_nodes(statement: ast.stmt) -> list[Any]:
    """Without the members of a class, which are replaced one by one."""
    members = set(statement.body) if isinstance(statement, ast.ClassDef) else set()
    parts = (child for child in ast.iter_child_nodes(statement) if child not in members)
    return [statement, *(node for part in parts for node in ast.walk(part) if hasattr(node, "lineno"))]
