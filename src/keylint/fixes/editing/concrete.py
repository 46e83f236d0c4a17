"""Rewrites one expression on a concrete syntax tree. This imports libcst: import it only to build a fix."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import libcst as cst

Item = TypeVar("Item", cst.Arg, cst.BaseElement, cst.BaseDictElement)
Space = cst.BaseParenthesizableWhitespace

_MODULE = cst.Module([])


def code(node: cst.CSTNode) -> str:
    return _MODULE.code_for_node(node)


def rewritten(text: str, change: Callable[[cst.BaseExpression], cst.CSTNode]) -> str:
    """The text may span lines by grace of brackets around it, so it is parsed in brackets of its own."""
    holder = cst.ensure_type(cst.parse_expression(f"[{text}]"), cst.List)
    return code(change(holder.elements[0].value))


def appended(items: Sequence[Item], new: Item, opening: Space, closing: Space) -> tuple[list[Item], Space]:
    """One more item, laid out like the others, and the space that then stands before the closing bracket."""
    if not items:
        return [new], closing
    *earlier, last = items
    group = earlier[-1].comma.whitespace_after if earlier and isinstance(earlier[-1].comma, cst.Comma) else opening
    if isinstance(last.comma, cst.Comma):
        new = new.with_changes(comma=cst.Comma())
    if not isinstance(group, cst.ParenthesizedWhitespace):
        group = cst.SimpleWhitespace(" ")
    elif isinstance(closing, cst.ParenthesizedWhitespace):
        # A comment after the last item stays with it.
        group = group.with_changes(first_line=closing.first_line, empty_lines=())
        closing = closing.with_changes(first_line=cst.TrailingWhitespace())
    else:
        group = group.with_changes(first_line=cst.TrailingWhitespace(), empty_lines=())
    return [*earlier, last.with_changes(comma=cst.Comma(whitespace_after=group)), new], closing
