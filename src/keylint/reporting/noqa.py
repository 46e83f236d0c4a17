"""Suppression comments, read exactly as flake8 reads them, and the edit that writes one."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

from keylint.reporting.findings import Finding
from keylint.source.positions import Edit, Position, Span
from keylint.source.text import Source

INLINE = re.compile(r"# noqa(?::\s?(?P<codes>(?:[A-Z]+[0-9]+[,\s]*)+))?", re.IGNORECASE)
_WHOLE_FILE = re.compile(r"\s*# flake8[:=]\s*noqa", re.IGNORECASE)

# All that can join rows or hide a `#`. `tokenize` would take five times as long as parsing the file.
_COMMENT_STRING_OR_CONTINUATION = r'''(?xs)
    \#[^\r\n]*+
  | """(?:[^"\\]++|\\.|"(?!""))*+"""
  | \'\'\'(?:[^'\\]++|\\.|'(?!''))*+\'\'\'
  | "(?:[^"\\\r\n]++|\\\r\n|\\.)*+"
  | '(?:[^'\\\r\n]++|\\\r\n|\\.)*+'
  | \\(?:\r\n?|\n)
'''


class Noqa:
    """The suppression comments of one file."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def hides(self, finding: Finding) -> bool:
        if not self._mentioned:
            return False
        if self._hides_everything:
            return True
        comment = self._first_comment(self._joined_rows(finding.span.start.row))
        return comment is not None and _covers(comment, finding.code)

    def edits(self, findings: Iterable[Finding]) -> list[Edit]:
        """Edits that hide the findings. One gets none if no comment can follow it, or a string passes for one."""
        codes: dict[range, set[str]] = {}
        for finding in findings:
            if not self.hides(finding):
                codes.setdefault(self._joined_rows(finding.span.start.row), set()).add(finding.code)
        return [edit for rows in codes if (edit := self._edit(rows, ", ".join(sorted(codes[rows]))))]

    def _edit(self, rows: range, codes: str) -> Edit | None:
        row = rows[-1]
        line = self._source.lines[row - 1].rstrip("\r\n")
        if comment := self._first_comment(rows):
            if comment.start() < self._layout[1].get(row, len(self._source.text)):
                return None
            start = end = comment.start() + len(re.sub(r"[,\s]+\Z", "", comment.group())) - self._starts[row - 1]
            content = f", {codes}"
        elif line.endswith("\\") and row not in self._layout[1]:
            return None
        else:
            start, end = len(line.rstrip(" \t")), len(line)
            content = f"  # noqa: {codes}"
        return Edit(Span(self._source.path, Position(row, start + 1), Position(row, end + 1)), content)

    def _first_comment(self, rows: range) -> re.Match[str] | None:
        last = len(self._starts) - 1
        return INLINE.search(self._source.text, self._starts[min(rows[0] - 1, last)], self._starts[min(rows[-1], last)])

    def _joined_rows(self, row: int) -> range:
        """The rows that a backslash or a string joins to this one: a comment can only follow the last."""
        return self._layout[0].get(row) or range(row, row + 1)

    @cached_property
    def _layout(self) -> tuple[dict[int, range], dict[int, int]]:
        """By row: the rows joined with it, and the offset of its comment."""
        groups: list[range] = []
        comments = {}
        for token in re.finditer(_COMMENT_STRING_OR_CONTINUATION, self._source.text):
            text = token.group()
            if text[0] == "#":
                comments[bisect_right(self._starts, token.start())] = token.start()
            elif "\n" in text or "\r" in text:
                first = bisect_right(self._starts, token.start())
                last = min(bisect_right(self._starts, token.end()), len(self._source.lines))
                groups.append(range(groups.pop()[0] if groups and first in groups[-1] else first, last + 1))
        return {row: group for group in groups for row in group}, comments

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, self._source.lines))]

    @cached_property
    def _mentioned(self) -> bool:
        return "noqa" in self._source.text.lower()

    @cached_property
    def _hides_everything(self) -> bool:
        return any(map(_WHOLE_FILE.match, self._source.lines))


def _covers(comment: re.Match[str], code: str) -> bool:
    return comment["codes"] is None or code.startswith(tuple(comment["codes"].replace(",", " ").split()))
