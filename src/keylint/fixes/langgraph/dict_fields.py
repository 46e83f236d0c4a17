"""Adds fields to an expression that makes a dict. This imports libcst: import it only to build a fix."""

from collections.abc import Mapping

import libcst as cst

from keylint.fixes.editing.appending import with_arguments
from keylint.fixes.editing.concrete import appended, code, rewritten

_LOOSE = (cst.IfExp, cst.BooleanOperation, cst.NamedExpr)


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
            return with_arguments(node, [f"{name}={code(value)}"], {})
    if isinstance(node, _LOOSE) and not node.lpar:
        node = node.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
    return _with_field(cst.Dict([cst.StarredDictElement(node)]), name, value)
