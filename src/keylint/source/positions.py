"""Places in a file, and edits to them."""

from pathlib import Path
from typing import NamedTuple


class Position(NamedTuple):
    """Both start at 1, and the column counts characters. Rows end at LF, CRLF and CR only."""

    row: int
    column: int


class Span(NamedTuple):
    """A stretch of a file; the end is exclusive."""

    path: Path
    start: Position
    end: Position


class Edit(NamedTuple):
    """The content already has the file's own line ends."""

    span: Span
    content: str
