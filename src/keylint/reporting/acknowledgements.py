"""`# keylint: ignore[input] reason` comments: reading them, and the edits that write them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from keylint.reporting.findings import Finding
from keylint.source.lexing import STRING, Layout
from keylint.source.positions import Edit, Span
from keylint.source.text import Source

_OPENING = re.compile(r"(?:(?<=\s)|^)#\s*keylint\s*:\s*ignore\b\s*")
_LIST_TOKEN = re.compile(rf"{STRING}|[][(){{}},]")
_NEXT_COMMENT = re.compile(r"\s*(?<=[\s\]])#(?!\d)|\s*$")
_WIDEST_LINE = 88
"""Black's and ruff's default. They would break up a longer line."""


class Acknowledgement(NamedTuple):
    span: Span
    """From its `#` to the end of its reason."""
    names: tuple[str, ...]
    """Empty if the list is missing or never closed."""
    names_span: Span
    reason: str
    code_row: int
    """Its own row, or for a comment that stands alone, the row below."""


class Acknowledgements:
    """The acknowledgements of one file."""

    def __init__(self, source: Source) -> None:
        self.layout = Layout(source)

    @cached_property
    def all(self) -> list[Acknowledgement]:
        if "keylint" not in self.layout.source.text:
            return []
        found: list[Acknowledgement] = []
        code_rows: dict[int, int] = {}
        # From the bottom up, so that several can be stacked above one line.
        for row, offset in reversed(self.layout.comments.items()):
            line, column = self.layout.line(row), offset - self.layout.offset(row)
            for opening in reversed(list(_OPENING.finditer(line[column:]))):
                if not line[:column].strip():
                    code_rows[row] = code_rows.get(row + 1, row + 1)
                start, end = column + opening.start(), column + opening.end()
                found.append(self._parsed(row, start, end, code_rows.get(row, row)))
        return found[::-1]

    def at(self, row: int) -> list[Acknowledgement]:
        """Those on a row of code, or above it."""
        rows = self.layout.joined_rows(row)
        return [each for own in dict.fromkeys((rows[0], rows[-1])) for each in self._by_code_row.get(own, ())]

    def around(self, row: int) -> list[Acknowledgement]:
        """Those anywhere in the logical line. A formatter that breaks a line up may leave them on any row."""
        return self._by_logical_line.get(self.layout.logical_start(row), [])

    def edit(self, rows: range, names: Sequence[str]) -> Edit:
        """Acknowledges the names for rows that are joined."""
        # A reason was given for the names beside it, so only a comment without one takes more.
        if bare := next((each for each in self.at(rows[0]) if each.names and not each.reason), None):
            return Edit(bare.names_span, ", ".join([*bare.names, *names]))
        comment, line = comment_for(names), self.layout.line(rows[0])
        code = line.rstrip(" \t")
        if len(rows) == 1 and rows[0] not in self.layout.comments and len(f"{code}  {comment}") <= _WIDEST_LINE:
            return Edit(self.layout.span(rows[0], len(code), len(line)), f"  {comment}")
        indent = line[: len(line) - len(line.lstrip(" \t"))]
        return Edit(self.layout.span(rows[0], 0, 0), f"{indent}{comment}{self.layout.source.newline}")

    def _parsed(self, row: int, start: int, after_opening: int, code_row: int) -> Acknowledgement:
        line = self.layout.line(row)
        closing = _closing_bracket(line, after_opening)
        first, last = (after_opening + 1, closing) if closing else (after_opening, after_opening)
        end = comment_end(line, closing + 1 if closing else start + 1)
        names, reason = split(line[first:last]), line[last + 1 : end].lstrip(" \t:-")
        return Acknowledgement(
            self.layout.span(row, start, end), names, self.layout.span(row, first, last), reason, code_row
        )

    @cached_property
    def _by_code_row(self) -> dict[int, list[Acknowledgement]]:
        found: dict[int, list[Acknowledgement]] = {}
        for each in self.all:
            found.setdefault(each.code_row, []).append(each)
        return found

    @cached_property
    def _by_logical_line(self) -> dict[int, list[Acknowledgement]]:
        found: dict[int, list[Acknowledgement]] = {}
        for each in self.all:
            found.setdefault(self.layout.logical_start(each.code_row), []).append(each)
        return found


def acknowledging_edits(source: Source, findings: Iterable[Finding]) -> list[Edit]:
    """Edits that acknowledge the findings' inputs. A finding without `input_names` gets none."""
    comments = Acknowledgements(source)
    names: dict[range, dict[str, None]] = {}
    for finding in findings:
        for name in input_names(finding):
            names.setdefault(comments.layout.joined_rows(finding.span.start.row), {})[name] = None
    return [comments.edit(rows, list(own)) for rows, own in names.items()]


def input_names(finding: Finding) -> list[str]:
    """What a comment has to name to accept the finding. Empty where only `# noqa` can, as for a `Send`."""
    names = [each.name for each in finding.inputs] or finding.missing
    return list(dict.fromkeys(part for name in names for part in split(" ".join(name.split()))))


def how_to_accept(finding: Finding) -> str:
    """A sentence with the comment to write."""
    comment = comment_for(names) if (names := input_names(finding)) else f"# noqa: {finding.code}"
    return f"If it is fine as it is, say so on this line: `{comment} reason`."


def comment_for(names: Sequence[str]) -> str:
    return f"# keylint: ignore[{', '.join(names)}]"


def comment_end(line: str, start: int) -> int:
    """Where the comment that runs through `start` ends. A `#` after a space opens another, except in `#12`."""
    return next(_NEXT_COMMENT.finditer(line, start)).start()


def split(text: str) -> tuple[str, ...]:
    """The names in a list. A name is an expression, and may hold commas of its own."""
    commas = [position for position, sign, depth in _signs(text, 0) if sign == "," and not depth]
    parts = (text[start + 1 : end].strip() for start, end in zip([-1, *commas], [*commas, len(text)], strict=True))
    return tuple(filter(None, parts))


def normalized(name: str) -> str:
    """The same for spellings that differ only as a formatter's would, or in a message's backticks."""
    return re.sub(r"[\s`]|,(?=\s*[])}])", "", name).replace("'", '"')


def _closing_bracket(line: str, start: int) -> int | None:
    if not line.startswith("[", start):
        return None
    return next((position for position, sign, depth in _signs(line, start) if sign == "]" and not depth), None)


def _signs(text: str, start: int) -> Iterator[tuple[int, str, int]]:
    """Each bracket and comma outside strings, with the depth of brackets after it."""
    depth = 0
    for token in _LIST_TOKEN.finditer(text, start):
        sign = text[token.start()]
        depth += (sign in "([{") - (sign in ")]}")
        yield token.start(), sign, depth
