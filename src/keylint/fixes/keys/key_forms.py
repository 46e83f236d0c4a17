"""What a key is made of: whether it is text, and whether two keys can be the same."""

import ast
import re

from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.syntax import is_none, last_name
from keylint.analysis.semantic.templates import template
from keylint.analysis.semantic.values import alternatives
from keylint.fixes.keys.hashability import described

_TEXT_MAKERS = frozenset(
    {"str", "repr", "format", "join", "hexdigest", "dumps", "decode", "lower", "upper", "strip", "replace"}
)

Pattern = str | tuple[object, ...] | None
"""A string's template, a tuple's constants in their places, or none for a key that could be anything."""


def built(resolver: Resolver, expr: ScopedExpr) -> ScopedExpr:
    """The expression that makes a key, through variables and calls. Of several, the first that is not `None`."""
    found = alternatives(resolver, expr)
    made = next((each for each in found if not is_none(each.node)), found[0])
    # A variable that is added to later is no single value, but its first value still shows its form.
    definition = made.definition()
    first_values = (origin.value for origin in definition.origins()) if definition else ()
    return made.to(value) if (value := next(filter(None, first_values), None)) else made


def is_text(resolver: Resolver, expr: ScopedExpr) -> bool:
    expr = built(resolver, expr)
    match expr.node:
        case ast.JoinedStr() | ast.Constant(value=str()):
            return True
        case ast.BinOp(left=left, op=ast.Add() | ast.Mod(), right=right):
            return is_text(resolver, expr.to(left)) or (
                isinstance(expr.node.op, ast.Add) and is_text(resolver, expr.to(right))
            )
        case ast.Subscript(value=value, slice=ast.Slice()):
            return is_text(resolver, expr.to(value))
        case ast.Call(func=func):
            return last_name(func) in _TEXT_MAKERS
    return described(resolver, expr).sort == "text"


def separator(node: ast.expr, default: str = ":") -> str:
    """The mark that the string already puts before a part that varies."""
    marks = re.findall(r"(::|[:|/_#@,;-])\{\}", template(node))
    return marks[-1] if marks else default


def pattern(resolver: Resolver, expr: ScopedExpr) -> Pattern:
    node = built(resolver, expr).node
    if isinstance(node, ast.Tuple) and not any(isinstance(item, ast.Starred) for item in node.elts):
        return tuple(item.value if isinstance(item, ast.Constant) else ... for item in node.elts)
    return template(node) if template(node) != "{}" and is_text(resolver, expr) else None


def are_apart(own: Pattern, other: Pattern) -> bool:
    """Whether keys of the other pattern stand for different entries than the site's own."""
    if isinstance(own, tuple) and isinstance(other, tuple):
        return len(own) != len(other) or any(a != b and ... not in (a, b) for a, b in zip(own, other, strict=True))
    if own is None:
        return isinstance(other, tuple) or "{}" in (other or "")
    return other is not None and own != other
