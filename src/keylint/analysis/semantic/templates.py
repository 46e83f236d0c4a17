"""Takes apart an expression that puts a string together, however it is spelled."""

import ast
import re

from keylint.analysis.semantic.syntax import unwrap

_PERCENT_FIELD = re.compile(r"%(?:\(\w+\))?[-#0 +.\d]*[a-z]")
_BRACE_FIELD = re.compile(r"\{[^{}]*\}")
_AUTOMATIC_FIELD = re.compile(r"%[^(].*|\{(?:[!:].*)?\}")


def text_parts(node: ast.expr) -> list[str | ast.expr]:
    """The fixed texts and the expressions between them. Where a part is not known, the whole stands for it."""
    match node := unwrap(node):
        case ast.Constant(value=str(text)):
            return [text]
        case ast.JoinedStr(values=values):
            return [part for value in values for part in text_parts(value)]
        case ast.FormattedValue(value=value):
            return text_parts(value)
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return text_parts(left) + text_parts(right)
        case ast.BinOp(left=ast.Constant(value=str(text)), op=ast.Mod(), right=right):
            return _filled(text, _PERCENT_FIELD, right.elts if isinstance(right, ast.Tuple) else [right], node)
        case ast.Call(func=ast.Attribute(value=ast.Constant(value=str(text)), attr="format"), args=given):
            return _filled(text, _BRACE_FIELD, given, node)
        case ast.Call(func=ast.Attribute(value=ast.Constant(value=str(glue)), attr="join"), args=[items]):
            if not isinstance(items, ast.List | ast.Tuple):
                return [node, glue, node]
            return [part for item in items.elts for part in (glue, *text_parts(item))][1:]
    return [node]


def template(node: ast.expr) -> str:
    """A string's fixed text, with `{}` for each part that varies."""
    return "".join(part if isinstance(part, str) else "{}" for part in text_parts(node))


def _filled(text: str, field: re.Pattern[str], given: list[ast.expr], whole: ast.expr) -> list[str | ast.expr]:
    first, *rest = field.split(text)
    is_in_order = len(given) == len(rest) and all(map(_AUTOMATIC_FIELD.fullmatch, field.findall(text)))
    values = given if is_in_order else [whole] * len(rest)
    found: list[str | ast.expr] = [first]
    for value, fixed in zip(values, rest, strict=True):
        found += value, fixed
    return found
