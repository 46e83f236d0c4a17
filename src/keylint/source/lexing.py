"""Finds comments, strings and logical lines by regular expression. `tokenize` takes five times as long as parsing."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from keylint.source.positions import Position, Span
from keylint.source.text import Source

STRING = r'''(?sx:
    """(?:[^"\\]++|\\.|"(?!""))*+"""
  | \'\'\'(?:[^'\\]++|\\.|'(?!''))*+\'\'\'
  | "(?:[^"\\\r\n]++|\\\r\n|\\.)*+"
  | '(?:[^'\\\r\n]++|\\\r\n|\\.)*+'
)'''
COMMENT = r"\#[^\r\n]*+"
LINE_END = r"(?:\r\n?|\n)"


class Layout:
    """Where a file's comments are, and which of its rows belong together."""

    def __init__(self, source: Source) -> None:
        self.source = source

    @property
    def comments(self) -> dict[int, int]:
        """By row, the offset in the text at which its comment starts."""
        return self._comments_and_joins[0]

    def joined_rows(self, row: int) -> range:
        """The rows that a backslash or a string joins to this one: a comment can only follow the last."""
        return self._comments_and_joins[1].get(row) or range(row, row + 1)

    def logical_start(self, row: int) -> int:
        """The first row of the logical line, whose rows brackets join too."""
        return self._logical_starts[bisect_right(self._logical_starts, row) - 1]

    def line(self, row: int) -> str:
        """Without its end."""
        return self.source.lines[row - 1].rstrip("\r\n") if row <= len(self.source.lines) else ""

    def offset(self, row: int) -> int:
        """Where the row starts, or the end of the text."""
        return self._starts[min(row, len(self._starts)) - 1]

    def span(self, row: int, start: int, end: int) -> Span:
        """Of a slice of the row."""
        return Span(self.source.path, Position(row, start + 1), Position(row, end + 1))

    @cached_property
    def _comments_and_joins(self) -> tuple[dict[int, int], dict[int, range]]:
        groups: list[range] = []
        comments = {}
        for token in re.finditer(rf"{COMMENT}|{STRING}|\\{LINE_END}", self.source.text):
            text = token.group()
            if text[0] == "#":
                comments[bisect_right(self._starts, token.start())] = token.start()
            elif "\n" in text or "\r" in text:
                first = bisect_right(self._starts, token.start())
                last = min(bisect_right(self._starts, token.end()), len(self.source.lines))
                groups.append(range(groups.pop()[0] if groups and first in groups[-1] else first, last + 1))
        return comments, {row: group for group in groups for row in group}

    @cached_property
    def _logical_starts(self) -> list[int]:
        starts, depth = [1], 0
        for token in re.finditer(rf"{COMMENT}|{STRING}|\\?{LINE_END}|[][(){{}}]", self.source.text):
            sign = self.source.text[token.start()]
            depth = max(0, depth + (sign in "([{") - (sign in ")]}"))
            if sign in "\r\n" and not depth:
                starts.append(bisect_right(self._starts, token.end()))
        return starts

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.source.lines))]
