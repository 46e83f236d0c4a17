"""What an expression may stand for: through variables, choices and the functions that return it."""

import ast

from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class, Function, Module
from keylint.analysis.semantic.syntax import dotted, end, start, string, unwrap
from keylint.analysis.semantic.types import bare_type

_MOST_STEPS = 200
_DEEPEST_CALL = 3


def alternatives(resolver: Resolver, expr: ScopedExpr) -> list[ScopedExpr]:
    """Never empty. What cannot be followed any further stands for itself."""
    found, seen, pending = [], set(), [expr]
    while pending:
        current = pending.pop()
        current = current.to(unwrap(current.node))
        place = (current.node, *(call.node for call in current.call_stack))
        if place not in seen:
            seen.add(place)
            following = sources(resolver, current) if len(seen) < _MOST_STEPS else []
            pending += reversed(following)
            found += [] if following else [current]
    return found or [expr]


def sources(resolver: Resolver, expr: ScopedExpr) -> list[ScopedExpr]:
    """One step of `alternatives`."""
    match expr.node:
        case ast.IfExp(body=one, orelse=other):
            return [expr.to(one), expr.to(other)]
        case ast.BoolOp(values=values):
            return [expr.to(value) for value in values]
        case ast.Call() as node if len(expr.call_stack) < _DEEPEST_CALL and (call := resolver.call(expr.scope, node)):
            returns = [statement for statement in call.callee.statements if isinstance(statement, ast.Return)]
            return [ScopedExpr(each.value, call.callee, (call, *expr.call_stack)) for each in returns if each.value]
        case ast.Name() | ast.Attribute():
            return _assigned(resolver, expr)
    return []


def strings(resolver: Resolver, expr: ScopedExpr) -> frozenset[str]:
    """The texts that an expression can be, or none if any of them is out of sight."""
    found = [_text(resolver, each) for each in alternatives(resolver, expr)]
    return frozenset(found) if all(found) else frozenset()


def declared_type(resolver: Resolver, expr: ScopedExpr, schema: Class | None = None) -> ScopedExpr | None:
    """Also for a field of a typed dict. An argument without an annotation is taken to have the given schema."""
    holder, field = expr.node, ""
    match expr.node:
        case ast.Subscript(value=holder, slice=key) | ast.Call(func=ast.Attribute(holder, "get"), args=[key, *_]):
            field = string(key)
        case ast.Attribute(value=holder, attr=field):
            pass
    found = resolver.annotation(expr.scope, expr.node)
    if field and not found:
        definition = expr.to(holder).definition()
        is_argument = definition and definition.kind == "parameter"
        cls = resolver.class_of(expr.scope, holder) or (schema if is_argument else None)
        declaring = (above for above in (resolver.mro(cls) if cls else []) if field in above.annotations)
        found = next((ScopedExpr(above.annotations[field], above) for above in declaring), None)
    return found and found.to(bare_type(found.node))


def _assigned(resolver: Resolver, expr: ScopedExpr) -> list[ScopedExpr]:
    if definition := expr.definition():
        found = []
        for origin in definition.origins():
            if origin.value:
                found.append(expr.to(origin.value))
            elif origin.kind == "parameter" and (given := expr.argument() or _default(expr)):
                found.append(given)
            elif origin.kind != "outer":
                return []
        return found
    values = resolver.values(expr.scope, expr.node)
    if isinstance(expr.scope, Module):
        # A script or a notebook reuses its names from one graph to the next.
        earlier = [value for value in values if value.scope is expr.scope and end(value.node) <= start(expr.node)]
        if earlier and expr.scope.statement_tree.statement_of(earlier[-1].node) in expr.scope.body:
            return earlier[-1:]
    return values


def _default(expr: ScopedExpr) -> ScopedExpr | None:
    function, name = expr.scope, dotted(expr.node)
    if (
        isinstance(function, Function)
        and expr.call_stack
        and name not in expr.call_stack[0].arguments
        and name in function.defaults
    ):
        return ScopedExpr(function.defaults[name], function.parent or function)
    return None


def _text(resolver: Resolver, expr: ScopedExpr) -> str:
    match expr.node:
        case ast.Attribute(value=member, attr="value"):
            return resolver.constant(expr.scope, member)
        case ast.Attribute(value=named, attr="__name__"):
            meaning = resolver.resolve(expr.scope, named)
            return meaning.name if isinstance(meaning, Function | Class) else ""
    return string(expr.node)
