"""Adds fields to an expression that makes a dict. This imports libcst: import it only to build a fix."""

from collections.abc import Mapping

import libcst as cst

from keylint.fixes.concrete import appended, code, rewritten

_LOOSE = (cst.IfExp, cst.BooleanOperation, cst.NamedExpr)
_NO_SPACE = cst.SimpleWhitespace("")


def with_fields(text: str, fields: Mapping[str, str]) -> str:
    def add(node: cst.BaseExpression) -> cst.BaseExpression:
        for name, value in fields.items():
            node = _with_field(node, name, cst.parse_expression(value))
        return node

    return rewritten(text, add)


def _with_field(node: cst.BaseExpression, name: str, value: cst.BaseExpression) -> cst.BaseExpression:
    match node:
        case cst.Dict():
            keys = (code(element.key) for element in node.elements if isinstance(element, cst.DictElement))
            quote = next((key[0] for key in keys if key[0] in "'\""), '"')
            new: cst.BaseDictElement = cst.DictElement(cst.SimpleString(f"{quote}{name}{quote}"), value)
            elements, space = appended(node.elements, new, node.lbrace.whitespace_after, node.rbrace.whitespace_before)
            return node.with_changes(elements=elements, rbrace=node.rbrace.with_changes(whitespace_before=space))
        case cst.Call(func=cst.Name(value="dict")) if not any(type(arg.value) is cst.GeneratorExp for arg in node.args):
            return _with_keyword(node, cst.Arg(value, cst.Name(name), cst.AssignEqual(_NO_SPACE, _NO_SPACE)))
    if isinstance(node, _LOOSE) and not node.lpar:
        node = node.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
    return _with_field(cst.Dict([cst.StarredDictElement(node)]), name, value)


def _with_keyword(call: cst.Call, new: cst.Arg) -> cst.Call:
    """In a call, the space before the closing bracket belongs to the last argument."""
    if not call.args:
        return call.with_changes(args=[new])
    *earlier, last = call.args
    closing = last.comma.whitespace_after if isinstance(last.comma, cst.Comma) else last.whitespace_after_arg
    given = [*earlier, last.with_changes(whitespace_after_arg=_NO_SPACE)]
    (*args, added), closing = appended(given, new, call.whitespace_before_args, closing)
    return call.with_changes(args=[*args, added.with_changes(whitespace_after_arg=closing)])
