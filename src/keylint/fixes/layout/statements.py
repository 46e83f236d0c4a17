"""Breaks the statements that edits made too long, and joins those that now fit on a line."""

import ast
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from keylint.fixes.layout.tokens import logical_line_ends
from keylint.fixes.layout.wrapping import wrapped
from keylint.source.positions import Edit, Span
from keylint.source.text import Source, SourceError


class Layout:
    """For the edits of one file."""

    def __init__(self, source: Source, width: int) -> None:
        self._source, self._width = source, width
        self._bounds = [0, *logical_line_ends(source.text)]

    def applied_to(self, edits: Sequence[Edit]) -> list[Edit]:
        """The same change. Edits of a statement whose lines have to move become one edit."""
        return [edit for first, last, own in self._by_statement(edits) for edit in self._laid_out(first, last, own)]

    def _by_statement(self, edits: Sequence[Edit]) -> list[tuple[int, int, list[Edit]]]:
        groups: list[tuple[int, int, list[Edit]]] = []
        bounds = self._bounds
        for edit in sorted(edits, key=lambda edit: edit.span[1:]):
            start, end = map(self._source.offset, edit.span[1:])
            first, last = bounds[bisect_right(bounds, start) - 1], bounds[bisect_left(bounds, end)]
            if end == last and end < bounds[-1] and edit.content[-1:] not in "\r\n":
                last = bounds[bisect_right(bounds, end)]
            if groups and first < groups[-1][1]:
                groups[-1] = (groups[-1][0], max(last, groups[-1][1]), [*groups[-1][2], edit])
            else:
                groups.append((first, last, [edit]))
        return groups

    def _laid_out(self, first: int, last: int, edits: list[Edit]) -> list[Edit]:
        source = self._source
        pieces: list[str] = []
        done = first
        for edit in edits:
            pieces += source.text[done : source.offset(edit.span.start)], edit.content
            done = source.offset(edit.span.end)
        old, new = source.text[first:last], "".join(pieces) + source.text[done:last]
        before, after = list(_logical_lines(old)), list(_logical_lines(new))
        # Code that was laid out in another style, or in a way that is not known here, stays as its author has it.
        if any(self._rewrapped(line) != line for line in before if line not in after):
            return edits
        text = "".join(line if line in before else self._rewrapped(line) for line in after)
        if text == new:
            return edits
        head = len(_common_start(old, text).rstrip("\r"))
        tail = len(_common_start(old[head:][::-1], text[head:][::-1]).rstrip("\n"))
        span = Span(source.path, source.position_at(first + head), source.position_at(last - tail))
        return [Edit(span, text[head : len(text) - tail])]

    def _rewrapped(self, line: str) -> str:
        bare = line.rstrip("\r\n")
        if bare.lstrip().startswith(("import ", "from ")) or (
            "\n" not in bare and len(bare.expandtabs(4)) <= self._width
        ):
            return line
        old = bare.replace("\r\n", "\n")
        new = wrapped(old, self._width)
        is_same_code = new is not None and self._meaning(new) == self._meaning(old) != ""
        return new.replace("\n", self._source.newline) + line[len(bare) :] if new and is_same_code else line

    def _meaning(self, line: str) -> str:
        statement = re.sub(r"^(?:@|el(?=if\b))", "", line.strip())
        try:
            return ast.dump(Source(self._source.path, statement + " ..." * statement.endswith(":")).parse())
        except SourceError:
            return ""


def _logical_lines(text: str) -> Iterator[str]:
    return (text[first:last] for first, last in pairwise([0, *logical_line_ends(text)]))


def _common_start(one: str, other: str) -> str:
    return "".join(mine for mine, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))
