"""A rule's page for its code in a suppression comment."""

import re

from lsprotocol import types

from keylint.config.catalog import RULES, page
from keylint.reporting import noqa
from keylint.server.documents import Buffer
from keylint.source.positions import Position, Span


def hover(document: Buffer, pointer: types.Position) -> types.Hover | None:
    row, column = document.position(pointer)
    line = document.line(row)
    comment = noqa.INLINE.search(line)
    if not comment or not comment["codes"]:
        return None
    for code in re.compile(r"\w+").finditer(line, *comment.span("codes")):
        span = Span(document.source.path, Position(row, code.start() + 1), Position(row, code.end() + 1))
        if span.start.column <= column < span.end.column and code[0] in RULES:
            contents = types.MarkupContent(kind=types.MarkupKind.Markdown, value=page(code[0]))
            return types.Hover(contents=contents, range=document.range(span))
    return None
