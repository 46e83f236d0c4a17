"""State outside a function's arguments that can change between two calls."""

import ast
from typing import NamedTuple

from keylint.analysis.dataflow.access_paths import AccessPath, DependenceSet
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver, Variable
from keylint.analysis.semantic.scopes import Function, Module, Scope
from keylint.analysis.semantic.syntax import dotted, is_empty, last_name, string, targets
from keylint.analysis.sites.site import Site


class Setter(NamedTuple):
    function: Function
    statement: ast.stmt


class Ambient(NamedTuple):
    name: str
    description: str
    setters: list[Setter]
    varies: bool = False
    """Whether it is known to differ between calls that share the store: by request, by thread or through a setter."""
    is_identity: bool = False
    """Whether it says who is asking: the user, the session or the tenant."""
    getter: str = ""
    """The full name of the library function that returns it, where one does."""


def ambient(resolver: Resolver, site: Site, key: DependenceSet, read: AccessPath, expr: ScopedExpr) -> Ambient | None:
    """Nothing for a constant, or for a global that is only ever filled on first use."""
    if read.name == site.place.name:
        return None
    modules = list(dict.fromkeys([expr.scope.module, resolver.project.module]))
    if read.kind == "environment":
        return Ambient(read.name, "environment variable", _item_setters(modules, "environ", read.name))
    if not isinstance(read.owner, Module):
        return None
    if read.path[-1:] == (".get()",):
        return _context_variable(resolver, read, modules)
    if read.path and read.path[-1].startswith("['"):
        holder = read.path[-2][1:] if len(read.path) > 1 else read.name
        setters = _item_setters(modules, holder, read.path[-1][2:-2])
        is_foreign = bool(read.owner.qualify(ast.Name(read.name))) and not holder.isupper()
        return Ambient(read.text, "setting", setters) if setters or is_foreign else None
    setters = [
        Setter(function, statement)
        for function in read.owner.writers.get(read.name, ())
        if function.statement_index.declared.get(read.name) == "global"
        for statement in function.statement_index.written[read.name]
        if not _is_first_use(function, statement, read.name)
    ]
    return Ambient(read.name, "global", setters) if any(not _is_reset(setter) for setter in setters) else None


def _context_variable(resolver: Resolver, read: AccessPath, modules: list[Module]) -> Ambient | None:
    spelled = read.name + "".join(read.path[:-1])
    if not read.owner or not all(part.isidentifier() for part in spelled.split(".")):
        return None
    variable = resolver.resolve(read.owner, ast.parse(spelled, mode="eval").body)
    if not isinstance(variable, Variable) or not any(
        last_name(value.node) == "ContextVar" for value in variable.values
    ):
        return None
    setters = [
        Setter(function, function.statement_tree.statement_of(call))
        for module in dict.fromkeys([*modules, variable.owner.module])
        for function, call in module.calls.get("set", ())
        if isinstance(call.func, ast.Attribute) and resolver.resolve(function, call.func.value) == variable
    ]
    return Ambient(spelled, "context variable", setters)


def _item_setters(modules: list[Module], holder: str, item: str) -> list[Setter]:
    return [
        Setter(function, statement)
        for module in modules
        for function in module.writers.get(holder, ())
        for statement in function.statement_index.written[holder]
        for target in targets(statement)
        if isinstance(target, ast.Subscript) and (string(target.slice) or dotted(target.slice)) == item
        if not _is_first_use(function, statement, holder)
    ]


def _is_first_use(scope: Scope, statement: ast.stmt, name: str) -> bool:
    tests = (test for test, _ in scope.statement_tree.conditions(statement))
    return any(last_name(node) == name for test in tests for node in ast.walk(test))


def _is_reset(setter: Setter) -> bool:
    return is_empty(getattr(setter.statement, "value", None)) and not setter.function.parameters
