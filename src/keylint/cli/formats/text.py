"""Findings for people: one line each, or with the source marked."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from keylint.cli.execution.checker import FileReport
from keylint.cli.terminal import BLUE, BOLD, RED, YELLOW, painted, shown_path
from keylint.documents.document import Document, Place
from keylint.documents.opening import open_document, read_data
from keylint.reporting.findings import Finding
from keylint.reporting.selection import can_fix
from keylint.source.positions import Span
from keylint.source.printable import printable
from keylint.source.text import SourceError

_LONGEST_LINE = 160
_MOST_OPEN_FILES = 32
_MOST_ROWS_OF_A_MARK = 4
_MOST_ROWS_BETWEEN_MARKS = 2


class _Mark(NamedTuple):
    span: Span
    sign: str
    label: str = ""


def render_concise(reports: Sequence[FileReport]) -> str:
    return "\n".join(_headline(finding, report) for report in reports for finding in report.shown)


def render_full(reports: Sequence[FileReport]) -> str:
    opened = lru_cache(_MOST_OPEN_FILES)(lambda path: open_document(path, read_data(path)))
    blocks = (_in_full(finding, report, opened) for report in reports for finding in report.shown)
    return "".join("\n".join(block) + "\n\n" for block in blocks)


def address(place: Place) -> str:
    cell = "" if place.cell is None else f":cell {place.cell}"
    return f"{shown_path(place.span.path)}{cell}:{place.span.start.row}:{place.span.start.column}"


def _headline(finding: Finding, report: FileReport) -> str:
    where = painted(address(report.document.place(finding.span)), BOLD)
    code = painted(finding.code, RED if finding.confidence == "high" else YELLOW)
    star = " [*]" if can_fix(finding, report.task.settings) else ""
    doubt = " (low confidence)" if finding.confidence == "low" else ""
    return f"{where}: {code}{star} {printable(finding.message)}{doubt}"


def _in_full(finding: Finding, report: FileReport, opened: Callable[[Path], Document]) -> Iterator[str]:
    marks = [_Mark(finding.span, "^"), *(_Mark(each.span, "-", each.message) for each in finding.related)]
    width = max(len(str(report.document.place(mark.span).span.end.row)) for mark in marks)
    margin = " " * width
    blocks: dict[tuple[Path, int | None], list[_Mark]] = {}
    for mark in marks:
        blocks.setdefault((mark.span.path, report.document.place(mark.span).cell), []).append(mark)

    yield _headline(finding, report)
    for (path, _), block in blocks.items():
        if block[0] is not marks[0]:
            yield f"{margin}{painted('-->', BLUE)} {address(report.document.place(block[0].span))}"
        yield _gutter(margin)
        try:
            document = report.document if path == report.task.path else opened(path)
        except SourceError:
            yield from (f"{_gutter(margin)} {printable(mark.label)}" for mark in block)
        else:
            yield from _excerpt(document, block, width)
        yield _gutter(margin)
    notes = {"why": finding.collision, "help": finding.remedy, "fix": _fix_note(finding, report)}
    for label, note in notes.items():
        if note:
            yield f"{margin} {painted('=', BLUE)} {painted(label, BOLD)}: {printable(note)}"


def _fix_note(finding: Finding, report: FileReport) -> str:
    if finding.fixable is None:
        return f"none, because {finding.declined}" if finding.declined else "none is automatic"
    flags = "--fix" if can_fix(finding, report.task.settings) else "--fix --unsafe-fixes"
    return f"{finding.fixable}, applied by {flags}"


def _excerpt(document: Document, marks: Sequence[_Mark], width: int) -> Iterator[str]:
    marked = sorted({row for mark in marks for row in _rows(mark.span)})
    first = marks[0].span
    rows_above_cell = first.start.row - document.place(first).span.start.row
    previous = marked[0] - 1
    for row in marked:
        if row - previous - 1 > _MOST_ROWS_BETWEEN_MARKS:
            yield painted("...", BLUE)
            previous = row - 1
        for each in range(previous + 1, row + 1):
            here = [mark for mark in marks if each in _rows(mark.span)]
            yield from _marked_line(document.line(each), each, here, f"{each - rows_above_cell:>{width}}")
        previous = row


def _marked_line(line: str, row: int, marks: Sequence[_Mark], number: str) -> Iterator[str]:
    stretches = [
        (
            start.column - 1 if start.row == row else len(line) - len(line.lstrip()),
            end.column - 1 if end.row == row else len(line),
        )
        for (_, start, end), _, _ in marks
    ]
    # Of a very long line, only the part around the first mark.
    left = max(0, min(min(stretches, default=(0, 0))[0] - _LONGEST_LINE // 4, len(line) - _LONGEST_LINE))
    right = left + _LONGEST_LINE
    lead = "..." if left else ""
    yield f"{_gutter(number)} {lead}{_visible(line[left:right])}{'...' if len(line) > right else ''}".rstrip()
    for mark, (start, end) in zip(marks, stretches, strict=True):
        indent = " " * (len(lead) + _columns(line[left : min(start, right)]))
        label = f" {printable(mark.label)}" if mark.label and row == _rows(mark.span)[-1] else ""
        underline = mark.sign * max(1, _columns(line[start : min(end, right)])) + label
        yield f"{_gutter(' ' * len(number))} {indent}{painted(underline, RED if mark.sign == '^' else BLUE)}"


def _rows(span: Span) -> range:
    last = span.end.row - (span.end.column == 1 and span.end.row > span.start.row)
    return range(span.start.row, min(last + 1, span.start.row + _MOST_ROWS_OF_A_MARK))


def _gutter(number: str) -> str:
    return painted(f"{number} |", BLUE)


def _visible(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _columns(text: str) -> int:
    visible = _visible(text)
    if visible.isascii():
        return len(visible)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(each) else 2 if east_asian_width(each) in "WF" else 1 for each in visible)
