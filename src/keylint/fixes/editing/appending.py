"""Adds items to displays and calls, and text to strings. This imports libcst: import it only to build a fix."""

from collections.abc import Mapping, Sequence

import libcst as cst

from keylint.fixes.editing.concrete import Space, appended, code, rewritten

_NOTHING = cst.SimpleWhitespace("")


def with_items(text: str, items: Sequence[str], replaced: Mapping[int, str]) -> str:
    """A tuple, list, dict or call, with some of its items replaced and more at its end."""
    wrapped = cst.parse_expression(f"({text})")
    if isinstance(wrapped, cst.Tuple) and len(wrapped.lpar) == 1:
        return code(_display(wrapped, items, replaced))[1:-1]
    return rewritten(
        text,
        lambda node: (
            with_arguments(node, items, replaced) if isinstance(node, cst.Call) else _display(node, items, replaced)
        ),
    )


def _display(node: cst.BaseExpression, items: Sequence[str], replaced: Mapping[int, str]) -> cst.BaseExpression:
    if isinstance(node, cst.Dict):
        entries, closing = list(node.elements), node.rbrace.whitespace_before
        for entry in cst.ensure_type(cst.parse_expression(f"{{{', '.join(items)}}}"), cst.Dict).elements:
            new = entry.with_changes(comma=cst.MaybeSentinel.DEFAULT)
            entries, closing = appended(entries, new, node.lbrace.whitespace_after, closing)
        return node.with_changes(elements=entries, rbrace=node.rbrace.with_changes(whitespace_before=closing))
    if not isinstance(node, cst.Tuple | cst.List):
        raise TypeError(f"cannot add items to {type(node).__name__}")
    left, right = (node.lbracket, node.rbracket) if isinstance(node, cst.List) else (node.lpar[-1], node.rpar[0])
    closing = right.whitespace_before
    elements = [
        element.with_changes(value=cst.parse_expression(replaced[index])) if index in replaced else element
        for index, element in enumerate(node.elements)
    ]
    if items and len(elements) == 1 and isinstance(closing, cst.SimpleWhitespace):
        elements = [elements[0].with_changes(comma=cst.MaybeSentinel.DEFAULT)]
    for item in items:
        elements, closing = appended(elements, cst.Element(cst.parse_expression(item)), left.whitespace_after, closing)
    right = right.with_changes(whitespace_before=closing)
    if isinstance(node, cst.List):
        return node.with_changes(elements=elements, rbracket=right)
    return node.with_changes(elements=elements, rpar=[right, *node.rpar[1:]])


def with_arguments(node: cst.Call, items: Sequence[str], replaced: Mapping[int, str]) -> cst.Call:
    """Positional items go before the keywords."""
    given = [
        argument.with_changes(value=cst.parse_expression(replaced[index])) if index in replaced else argument
        for index, argument in enumerate(node.args)
    ]
    closing: Space = _NOTHING
    if given:
        # In a call, the last argument owns the space before the closing bracket.
        last = given[-1]
        if isinstance(last.comma, cst.Comma):
            closing, given[-1] = last.comma.whitespace_after, last.with_changes(comma=cst.Comma())
        else:
            closing, given[-1] = last.whitespace_after_arg, last.with_changes(whitespace_after_arg=_NOTHING)
    for new in cst.ensure_type(cst.parse_expression(f"f({', '.join(items)})"), cst.Call).args:
        new = new.with_changes(comma=cst.MaybeSentinel.DEFAULT)
        named = [index for index, argument in enumerate(given) if argument.keyword or argument.star == "**"]
        if named and not new.keyword:
            before = given[named[0] - 1].comma if named[0] else cst.MaybeSentinel.DEFAULT
            group = before.whitespace_after if isinstance(before, cst.Comma) else node.whitespace_before_args
            if isinstance(group, cst.ParenthesizedWhitespace):
                group = group.with_changes(first_line=cst.TrailingWhitespace(), empty_lines=())
            given.insert(
                named[0],
                new.with_changes(
                    comma=cst.Comma(whitespace_after=group if not group.empty else cst.SimpleWhitespace(" "))
                ),
            )
        else:
            given, closing = appended(given, new, node.whitespace_before_args, closing)
    if isinstance(given[-1].comma, cst.Comma):
        given[-1] = given[-1].with_changes(comma=cst.Comma(whitespace_after=closing))
    else:
        given[-1] = given[-1].with_changes(whitespace_after_arg=closing)
    return node.with_changes(args=given)


def with_suffix(text: str, suffix: str, before: str, *, is_formatted: bool) -> str:
    """A string with more text at its end, or just before an ending that it has. The suffix may hold fields."""
    return rewritten(text, lambda node: _suffixed(node, suffix, before, is_formatted))


def _suffixed(node: cst.BaseExpression, suffix: str, before: str, is_formatted: bool) -> cst.BaseExpression:
    if isinstance(node, cst.ConcatenatedString):
        return node.with_changes(right=_suffixed(node.right, suffix, before, is_formatted))
    if not isinstance(node, cst.SimpleString | cst.FormattedString):
        raise TypeError(f"cannot add text to {type(node).__name__}")
    prefix, quote = node.prefix, node.quote
    body = code(node)[len(prefix) + len(quote) : -len(quote)]
    if is_formatted and isinstance(node, cst.SimpleString):
        prefix, body = f"f{prefix.replace('u', '')}", body.replace("{", "{{").replace("}", "}}")
    before = before if body.endswith(before) else ""
    inner = suffix.replace(quote[0], "'" if quote[0] == '"' else '"')
    return cst.parse_expression(f"{prefix}{quote}{body.removesuffix(before)}{inner}{before}{quote}")


def with_format_fields(text: str, holes: str, values: Sequence[str], before: str) -> str:
    """A call of `str.format`, with more fields in its template and their values among its arguments."""

    def change(node: cst.BaseExpression) -> cst.Call:
        call = cst.ensure_type(node, cst.Call)
        method = cst.ensure_type(call.func, cst.Attribute)
        method = method.with_changes(value=_suffixed(method.value, holes, before, False))
        return with_arguments(call.with_changes(func=method), values, {})

    return rewritten(text, change)
