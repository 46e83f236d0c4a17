"""Suppression comments, read exactly as flake8 reads them, and the edit that writes one."""

import re
from collections.abc import Iterable
from functools import cached_property

from keylint.reporting.findings import Finding
from keylint.source.lexing import Layout
from keylint.source.positions import Edit
from keylint.source.text import Source

INLINE = re.compile(r"# noqa(?::\s?(?P<codes>(?:[A-Z]+[0-9]+[,\s]*)+))?", re.IGNORECASE)
_WHOLE_FILE = re.compile(r"\s*# flake8[:=]\s*noqa", re.IGNORECASE)


class Noqa:
    """The suppression comments of one file."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.layout = Layout(source)

    def hides(self, finding: Finding) -> bool:
        if not self._mentioned:
            return False
        if self._hides_everything:
            return True
        comment = self.first_comment(self.layout.joined_rows(finding.span.start.row))
        return comment is not None and _covers(comment, finding.code)

    def edits(self, findings: Iterable[Finding]) -> list[Edit]:
        """Edits that hide the findings. One gets none if no comment can follow it, or a string passes for one."""
        codes: dict[range, set[str]] = {}
        for finding in findings:
            if not self.hides(finding):
                codes.setdefault(self.layout.joined_rows(finding.span.start.row), set()).add(finding.code)
        return [edit for rows in codes if (edit := self._edit(rows, ", ".join(sorted(codes[rows]))))]

    def first_comment(self, rows: range) -> re.Match[str] | None:
        """The only one that flake8 reads for these rows. It may lie in a string."""
        return INLINE.search(self._source.text, self.layout.offset(rows[0]), self.layout.offset(rows[-1] + 1))

    def _edit(self, rows: range, codes: str) -> Edit | None:
        row = rows[-1]
        line = self.layout.line(row)
        if comment := self.first_comment(rows):
            if comment.start() < self.layout.comments.get(row, len(self._source.text)):
                return None
            start = end = comment.start() + len(re.sub(r"[,\s]+\Z", "", comment.group())) - self.layout.offset(row)
            content = f", {codes}"
        elif line.endswith("\\") and row not in self.layout.comments:
            return None
        else:
            start, end = len(line.rstrip(" \t")), len(line)
            content = f"  # noqa: {codes}"
        return Edit(self.layout.span(row, start, end), content)

    @cached_property
    def _mentioned(self) -> bool:
        return "noqa" in self._source.text.lower()

    @cached_property
    def _hides_everything(self) -> bool:
        return any(map(_WHOLE_FILE.match, self._source.lines))


def _covers(comment: re.Match[str], code: str) -> bool:
    return comment["codes"] is None or code.startswith(tuple(comment["codes"].replace(",", " ").split()))
