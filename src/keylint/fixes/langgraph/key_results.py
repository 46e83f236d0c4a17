"""Adds values to the text that a key function returns. This imports libcst: import it only to build a fix."""

from collections.abc import Sequence

import libcst as cst

from keylint.fixes.editing.concrete import appended, code, rewritten


def with_values(text: str, values: Sequence[str], *, is_bytes: bool) -> str:
    """Each value goes in as its `repr`, so that no two lists of them make the same text."""
    return rewritten(text, lambda node: _extended(node, values) or _wrapped(node, values, is_bytes))


def _extended(node: cst.BaseExpression, values: Sequence[str]) -> cst.BaseExpression | None:
    match node:
        case cst.FormattedString():
            other = "'" if node.end[0] == '"' else '"'
            fields = (cst.parse_expression(value.replace(node.end[0], other)) for value in values)
            texts = [part.value for part in node.parts[1:-1] if isinstance(part, cst.FormattedStringText)]
            separator = cst.FormattedStringText(texts[-1] if texts and len(texts[-1]) == 1 else ":")
            added = (part for field in fields for part in (separator, cst.FormattedStringExpression(field, "r")))
            return node.with_changes(parts=[*node.parts, *added])
        case cst.Call(func=cst.Name(value="repr" | "str"), args=[cst.Arg(value=cst.Tuple() as parts) as only]):
            return node.with_changes(args=[only.with_changes(value=_longer(parts, values))])
        case cst.Call(func=cst.Attribute(value=inner, attr=cst.Name(value="encode")) as method):
            extended = _extended(inner, values)
            return extended and node.with_changes(func=method.with_changes(value=extended))
    return None


def _longer(parts: cst.Tuple, values: Sequence[str]) -> cst.Tuple:
    elements, closing = list(parts.elements), parts.rpar[0].whitespace_before
    for value in values:
        new: cst.BaseElement = cst.Element(cst.parse_expression(value))
        elements, closing = appended(elements, new, parts.lpar[-1].whitespace_after, closing)
    return parts.with_changes(elements=elements, rpar=[cst.RightParen(closing), *parts.rpar[1:]])


def _wrapped(node: cst.BaseExpression, values: Sequence[str], is_bytes: bool) -> cst.BaseExpression:
    return cst.parse_expression(f"repr(({', '.join([code(node), *values])})){'.encode()' * is_bytes}")
