"""State outside a function's arguments that can change between two calls."""

import ast
from typing import NamedTuple

from keylint.analysis.dataflow.access_paths import AccessPath, DependenceSet
from keylint.analysis.models import web_frameworks as web
from keylint.analysis.models.vocabulary import is_cache_name
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver, Variable
from keylint.analysis.semantic.scopes import Class, Function, Module, Scope
from keylint.analysis.semantic.syntax import dotted, is_empty, last_name, string, targets
from keylint.analysis.sites.site import Site


class Setter(NamedTuple):
    function: Function
    statement: ast.stmt


class Ambient(NamedTuple):
    """An input that is no argument, or a part of the request."""

    name: str
    description: str
    setters: list[Setter]
    varies: bool = False
    """Whether it is known to differ between calls that share the store: by request, by thread or through a setter."""
    is_identity: bool = False
    """Whether it says who is asking: the user, the session or the tenant."""
    getter: str = ""
    """The full name of the library function that returns it, where one does."""
    per_request: bool = False
    """Whether each request, thread or task has its own value, so that clearing the store on a change does not help."""


class _Origin(NamedTuple):
    """A module's variable, however it was imported, with the steps that a read takes from it."""

    variable: Variable
    steps: tuple[str, ...]
    spelled: str
    is_copy: bool
    """Whether `from ... import` bound its value, so that assignments in its own module do not show here."""


def ambient(resolver: Resolver, site: Site, key: DependenceSet, read: AccessPath, expr: ScopedExpr) -> Ambient | None:
    """Nothing for a constant, for a global that is only filled on first use, or if the key has it by another name."""
    if read.name == site.place.name:
        return None
    modules = [expr.scope.module, resolver.project.module]
    if read.kind == "environment":
        found: Ambient | None = Ambient(read.name, "environment variable", _item_setters(modules, "environ", read.name))
    else:
        origin = _origin(resolver, read)
        found = _of_variable(resolver, origin, [*modules, origin.variable.owner.module]) if origin else None
        found = found or _setting(read, [*modules, *([origin.variable.owner.module] if origin else [])])
        if found and origin and _is_in_key(resolver, origin, found, key):
            return None
    if not found:
        return None
    if found.per_request:
        # Work that sets the variable for itself, such as a depth or a guard against recursion, does not inherit it.
        is_inherited = all(setter.function not in (expr.scope, site.function) for setter in found.setters)
        varies = is_inherited and outlives_requests(resolver, site, key)
    else:
        varies = any(is_switch(setter) for setter in found.setters if setter.function is not expr.scope)
    is_identity = any(web.part_named(name) in web.IDENTITIES for name in (read.name, *read.path))
    return found._replace(varies=varies, is_identity=is_identity)


def is_switch(setter: Setter) -> bool:
    """Whether the assignment can give more than one value: its function's argument, a count, or a chosen constant."""
    statement = setter.statement
    value = getattr(statement, "value", None)
    names = (node.id for node in ast.walk(statement) if isinstance(node, ast.Name))
    return (
        any(name in setter.function.parameters for name in names)
        or (isinstance(value, ast.Constant) and value.value is not None)
        or isinstance(statement, ast.AugAssign)
    )


def outlives_requests(resolver: Resolver, site: Site, key: DependenceSet) -> bool:
    """Whether an entry is known to serve more than the request that made it. An instance may last for only one."""
    lifetime = site.lifetime
    is_remote = bool(site.library and site.library.outside_process)
    if is_remote:
        return True
    if lifetime == "instance" or any(read.input.is_receiver and not read.input.path for read in key):
        return site.function.receives_class or _is_made_at_import(site.function.owner_class)
    if lifetime == "module" and isinstance(owner := site.place.owner, Module):
        store = _origin(resolver, AccessPath("global", site.place.name, owner))
        return not (store and _is_thread_local(resolver, store.variable))
    if lifetime == "elsewhere":
        # What a call returns may be made for this request.
        return bool(site.backing or site.decoration) or is_cache_name(site.place.name + site.lookup.store.text)
    return lifetime in ("module", "class", "disk")


def _is_made_at_import(cls: Class | None) -> bool:
    values = (each.value for found in cls.module.bindings.values() for each in found) if cls else ()
    return any(isinstance(value, ast.Call) and cls and dotted(value.func) == cls.name for value in values)


def _origin(resolver: Resolver, read: AccessPath) -> _Origin | None:
    module = read.owner
    if read.kind != "global" or not isinstance(module, Module) or not read.name.isidentifier():
        return None
    node: ast.expr = ast.Name(read.name)
    symbol, steps = resolver.resolve(module, node), read.path
    while isinstance(symbol, Module) and steps and steps[0][1:].isidentifier():
        node, steps = ast.Attribute(node, steps[0][1:]), steps[1:]
        symbol = resolver.resolve(module, node)
    if not isinstance(symbol, Variable) or not isinstance(symbol.owner, Module):
        return None
    return _Origin(symbol, steps, dotted(node), isinstance(node, ast.Name) and symbol.owner is not module)


def _is_in_key(resolver: Resolver, origin: _Origin, found: Ambient, key: DependenceSet) -> bool:
    depth = int(found.description in ("thread-local", "setting"))
    others = filter(None, (_origin(resolver, read.input) for read in key))
    return any(other.variable == origin.variable and other.steps[:depth] in ((), origin.steps[:1]) for other in others)


def _of_variable(resolver: Resolver, origin: _Origin, modules: list[Module]) -> Ambient | None:
    variable, modules = origin.variable, list(dict.fromkeys(modules))
    if any(last_name(value.node) == "ContextVar" for value in variable.values):
        setters = [
            Setter(function, function.statement_tree.statement_of(call))
            for module in modules
            for function, call in module.calls.get("set", ())
            if isinstance(call.func, ast.Attribute) and resolver.resolve(function, call.func.value) == variable
        ]
        return Ambient(origin.spelled, "context variable", setters, per_request=True)
    if not origin.is_copy and _changes(setters := _rebinders(resolver, variable, modules)):
        return Ambient(origin.spelled, "global", setters)
    field = origin.steps[0][1:] if origin.steps else ""
    if field.isidentifier() and _changes(setters := _field_setters(resolver, variable, field, modules)):
        is_local = _is_thread_local(resolver, variable)
        description = "thread-local" if is_local else "setting"
        return Ambient(f"{origin.spelled}.{field}", description, setters, per_request=is_local)
    return None


def _setting(read: AccessPath, modules: list[Module]) -> Ambient | None:
    """An item of a global mapping."""
    if not isinstance(read.owner, Module) or not read.path or not read.path[-1].startswith("['"):
        return None
    holder = read.path[-2][1:] if len(read.path) > 1 else read.name
    setters = _item_setters(modules, holder, read.path[-1][2:-2])
    is_foreign = bool(read.owner.qualify(ast.Name(read.name))) and not holder.isupper()
    return Ambient(read.text, "setting", setters) if setters or is_foreign else None


def _is_thread_local(resolver: Resolver, variable: Variable) -> bool:
    for value in variable.values:
        if isinstance(value.node, ast.Call):
            made = resolver.resolve(value.scope, value.node.func)
            bases = [made.module.qualify(base) for base in made.node.bases] if isinstance(made, Class) else []
            if not web.THREAD_LOCALS.isdisjoint((value.scope.qualify(value.node.func), *bases)):
                return True
    return False


def _rebinders(resolver: Resolver, variable: Variable, modules: list[Module]) -> list[Setter]:
    """By a `global` statement in its own module, or as `conf.LANGUAGE = ...` in another."""
    name = variable.name
    return [
        Setter(function, statement)
        for module in modules
        for function in module.writers.get(name, ())
        for statement in function.statement_index.written[name]
        if (module is variable.owner and function.statement_index.declared.get(name) == "global")
        or any(dotted(each) != name and resolver.resolve(function, each) == variable for each in targets(statement))
        if not _is_first_use(function, statement, name)
    ]


def _field_setters(resolver: Resolver, variable: Variable, field: str, modules: list[Module]) -> list[Setter]:
    def holders(statement: ast.stmt) -> list[ast.expr]:
        assigned = [target.value for target in targets(statement) if isinstance(target, ast.Attribute)]
        return assigned or getattr(getattr(statement, "value", None), "args", [])[:1]  # The object of `setattr`.

    return [
        Setter(function, statement)
        for module in modules
        for function in module.writers.get(field, ())
        for statement in function.statement_index.written[field]
        if any(resolver.resolve(function, holder) == variable for holder in holders(statement))
        if not _is_first_use(function, statement, field)
    ]


def _item_setters(modules: list[Module], holder: str, item: str) -> list[Setter]:
    return [
        Setter(function, statement)
        for module in dict.fromkeys(modules)
        for function in module.writers.get(holder, ())
        for statement in function.statement_index.written[holder]
        for target in targets(statement)
        if isinstance(target, ast.Subscript) and (string(target.slice) or dotted(target.slice)) == item
        if not _is_first_use(function, statement, holder)
    ]


def _is_first_use(scope: Scope, statement: ast.stmt, name: str) -> bool:
    """Whether a test of the old value comes first, other than one that compares it with the new value."""
    new = dotted(getattr(statement, "value", None) or statement)
    for test, _ in scope.statement_tree.conditions(statement):
        if new and isinstance(test, ast.Compare) and new in map(dotted, (test.left, *test.comparators)):
            continue
        tested = ScopedExpr(test.left if isinstance(test, ast.Compare) else test, scope).resolved().node
        if any(name in (last_name(node), string(node)) for each in (test, tested) for node in ast.walk(each)):
            return True
    return False


def _changes(setters: list[Setter]) -> bool:
    """Whether any of them does more than reset."""
    return any(
        not is_empty(getattr(setter.statement, "value", None)) or setter.function.parameters for setter in setters
    )
