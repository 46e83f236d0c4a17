"""What a key is made of: whether it is text, and whether two keys can be the same."""

import ast
import re

from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.syntax import last_name, string, unwrap
from keylint.fixes.keys.hashability import described

_TEXT_MAKERS = frozenset(
    {"str", "repr", "format", "join", "hexdigest", "dumps", "decode", "lower", "upper", "strip", "replace"}
)
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-#0 +.\d]*[a-z]|\{[^{}]*\}")
_MOST_HOPS = 3

Pattern = str | tuple[object, ...] | None
"""A string's template, a tuple's constants in their places, or none for a key that could be anything."""


def built(resolver: Resolver, expr: ScopedExpr, hops: int = _MOST_HOPS) -> ScopedExpr:
    """The expression that makes a key, through variables and functions that have one result."""
    expr = expr.resolved()
    definition = expr.definition()
    if hops and definition and (first := definition.origins()[0].binding) and first.value and not first.steps:
        return built(resolver, expr.to(first.value), hops - 1)
    call = resolver.call(expr.scope, expr.node) if hops and isinstance(expr.node, ast.Call) else None
    if call and call.callee.results:
        return built(resolver, ScopedExpr(call.callee.results[-1], call.callee, (call, *expr.call_stack)), hops - 1)
    return expr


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


def template(node: ast.expr) -> str:
    """A string's fixed text, with `{}` for each part that varies."""
    match unwrap(node):
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=values):
            return "".join(string(value) or "{}" for value in values)
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return template(left) + template(right)
        case ast.BinOp(left=ast.Constant(value=str(text)), op=ast.Mod()):
            return _PLACEHOLDER.sub("{}", text)
        case ast.Call(func=ast.Attribute(value=ast.Constant(value=str(text)), attr="format")):
            return _PLACEHOLDER.sub("{}", text)
        case ast.Call(func=ast.Attribute(value=ast.Constant(value=str(text)), attr="join"), args=[parts]):
            return (
                text.join(map(template, parts.elts))
                if isinstance(parts, ast.List | ast.Tuple)
                else text.join(["{}"] * 2)
            )
    return "{}"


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
