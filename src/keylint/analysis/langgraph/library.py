"""Recognises LangGraph's own names, however they were imported."""

import ast

from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Scope
from keylint.analysis.semantic.syntax import dotted

_MOST_HOPS = 4


def is_langgraph(resolver: Resolver, scope: Scope, node: ast.expr, name: str, hops: int = _MOST_HOPS) -> bool:
    """Also through an alias, a star import, or a module of the project that re-exports the name."""
    qualified = scope.qualify(node)
    if qualified.startswith("langgraph."):
        return qualified.endswith(f".{name}")
    if not hops:
        return False
    if not qualified:
        owner = scope.owner_of(node.id) if isinstance(node, ast.Name) else None
        bound = owner.bindings.get(dotted(node), []) if owner else []
        value = bound[0].value if len(bound) == 1 else None
        return bool(owner and value and is_langgraph(resolver, owner, value, name, hops - 1))
    if qualified == name:
        return any(_imports_all(statement) for statement in scope.module.statements)
    if not qualified.endswith(f".{name}"):
        return False
    module, rest = resolver.project.locate(scope.module, qualified)
    return bool(module and rest == [name] and is_langgraph(resolver, module, ast.Name(name), name, hops - 1))


def _imports_all(statement: ast.stmt) -> bool:
    match statement:
        case ast.ImportFrom(module=str(module), names=[ast.alias(name="*")]):
            return module.startswith("langgraph.")
    return False
