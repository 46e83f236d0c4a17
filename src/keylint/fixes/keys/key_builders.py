"""The other callers of a function that builds a site's key."""

import ast
from collections.abc import Collection, Iterator

from keylint.analysis.models.vocabulary import DROPPING, says
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.scopes import Function, Scope
from keylint.analysis.semantic.syntax import last_name
from keylint.fixes.keys.extension import Extension
from keylint.fixes.keys.key_holders import KeyHolders
from keylint.fixes.plan import NoFix

_REMOVING = DROPPING | {"delete", "adelete", "pop", "remove", "evict", "unlink"}


def check_builders(holders: KeyHolders, extension: Extension, edited: Collection[Scope]) -> None:
    """A builder changes only if all of its callers want the wider key, and must change if some that stay do."""
    known = {*edited, *holders.keyed, *extension.builders}
    for builder in extension.changed_builders:
        for scope, node, _ in _other_uses(holders, builder, known):
            if holders.is_in_memory or not _reaches_store(holders, scope):
                raise NoFix(f"`{builder.name}` also serves other code, whose keys would change", scope, node)
    made = holders.key.resolved()
    call = holders.facts.resolver.call(made.scope, made.node) if isinstance(made.node, ast.Call) else None
    if call and not extension.changed_builders and not holders.is_in_memory:
        for scope, node, parent in _other_uses(holders, call.callee, known):
            is_apart = _has_another_tag(made.node, parent) or _has_other_parts(call.callee, made.node, parent)
            if _reaches_store(holders, scope) and not is_apart:
                raise NoFix("other code builds the same key, and would go on using the old one", scope, node)


def _other_uses(
    holders: KeyHolders, builder: Function, known: Collection[Scope]
) -> Iterator[tuple[Scope, ast.expr, ast.AST]]:
    return (each for each in holders.facts.call_graph.references(builder) if each[0] not in known)


def _reaches_store(holders: KeyHolders, scope: Scope) -> bool:
    """A store outside the process goes by many names, so any code that drops something may mean it."""
    cache_class = holders.key.call_stack[0].callee.owner_class if holders.key.call_stack else None
    if isinstance(scope, Function) and cache_class and scope.owner_class is cache_class:
        return True
    calls = (node.func for node in parents_in(scope) if isinstance(node, ast.Call))
    methods = (func for func in calls if isinstance(func, ast.Attribute))
    return any(last_name(each.value) == holders.store.name or says(each.attr, _REMOVING) for each in methods)


def _has_another_tag(own: ast.expr, other: ast.AST) -> bool:
    """Whether two calls of one builder pass different constants in the same place."""
    if not isinstance(own, ast.Call) or not isinstance(other, ast.Call):
        return False
    named = {each.arg: each.value for each in other.keywords if each.arg}
    by_name = ((each.value, named.get(each.arg or "")) for each in own.keywords)
    pairs = [*zip(own.args, other.args, strict=False), *by_name]
    return any(isinstance(a, ast.Constant) and isinstance(b, ast.Constant) and a.value != b.value for a, b in pairs)


def _has_other_parts(builder: Function, own: ast.expr, other: ast.AST) -> bool:
    """Whether two calls of a builder that takes any keywords name different ones."""
    if not builder.node.args.kwarg or not isinstance(own, ast.Call) or not isinstance(other, ast.Call):
        return False
    first, second = ({each.arg for each in call.keywords} - set(builder.parameters) for call in (own, other))
    return None not in first | second and first != second
