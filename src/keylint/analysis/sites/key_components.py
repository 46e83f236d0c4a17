"""The ingredients of a key."""

import ast
from collections.abc import Iterable

from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.syntax import arguments, is_none
from keylint.analysis.semantic.values import sources

_LARGEST_EXPANSION = 120


def parts(key: tuple[ScopedExpr, ...]) -> list[ScopedExpr]:
    """With tuples, f-strings and the calls that build keys taken apart."""
    found = []
    for expr in key:
        whole = expr.resolved()
        match whole.node:
            case ast.Tuple(elts=items):
                found += parts(tuple(map(whole.to, items)))
            case ast.JoinedStr(values=items):
                found += parts(tuple(whole.to(item.value) for item in items if isinstance(item, ast.FormattedValue)))
            case ast.Call(func=ast.Attribute() | ast.Name()) as call if len(arguments(call)) > 1:
                found += parts(tuple(map(whole.to, arguments(call))))
            case _ if expr.call_stack:
                found.append([expr, *(step for step in expr.definition_chain() if not step.call_stack)][:2][-1])
            case _:
                found.append(expr)
    return found


def is_composite_key(key: tuple[ScopedExpr, ...]) -> bool:
    """A tuple or an f-string, or a variable that is called a key and assigned here."""
    for expr in key:
        definition_chain = list(expr.definition_chain())
        is_named = any(
            isinstance(step.node, ast.Name) and step.node.id.lower().endswith("key") for step in definition_chain[:-1]
        )
        if is_named or isinstance(definition_chain[-1].node, ast.Tuple | ast.JoinedStr):
            return True
    return False


def expansion(resolver: Resolver, exprs: Iterable[ScopedExpr]) -> list[ScopedExpr]:
    """The expressions that go into these, through variables and the functions that return them, nearest first."""
    found = list(exprs)
    seen = {expr.node for expr in found}
    for expr in found:
        if len(found) > _LARGEST_EXPANSION:
            break
        inner = (child.value if isinstance(child, ast.keyword) else child for child in ast.iter_child_nodes(expr.node))
        followed = sources(resolver, expr) if not isinstance(expr.node, ast.Attribute) else []
        is_opened = bool(followed) and isinstance(expr.node, ast.Call)
        for part in followed if is_opened else (*followed, *(expr.to(n) for n in inner if isinstance(n, ast.expr))):
            if part.node not in seen:
                seen.add(part.node)
                found.append(part)
    return found


def when_given(key: ScopedExpr) -> ScopedExpr:
    """For a key that is `None` where nothing is to be cached, the expression that it has otherwise."""
    whole = key.resolved()
    if isinstance(whole.node, ast.IfExp):
        values: list[ast.expr | None] = [whole.node.body, whole.node.orelse]
    else:
        definition = whole.definition()
        values = [origin.value for origin in definition.origins()] if definition else []
    given = [value for value in values if not is_none(value)]
    is_built = len(values) > 1 and len(given) == 1 and isinstance(given[0], ast.Call | ast.Tuple | ast.JoinedStr)
    return whole.to(given[0]) if is_built and given[0] else key
