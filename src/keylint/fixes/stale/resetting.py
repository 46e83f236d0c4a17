"""Drops a stored value where something that it was made from changes."""

import ast
import re
from collections.abc import Sequence

from keylint.analysis.coverage.invalidation import Invalidation, store_name
from keylint.analysis.dataflow.mutations import MutationIndex
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import blocks, flatten, is_empty, is_none, last_name, start, string
from keylint.analysis.sites.site import FlagSite, Site, StampSite, TableSite
from keylint.fixes.construction import runs_methods_before
from keylint.fixes.editing.builder import FixBuilder, quoted, text_of
from keylint.fixes.editing.statements import declare, indent_of, line_after
from keylint.fixes.plan import NoFix, Safety, weakest
from keylint.fixes.stale.reset_safety import reset_safety, statements_of_reset

_LARGEST_HELPER = 8
_DEEPEST_CALL = 3


def add_resets(
    builder: FixBuilder,
    site: Site,
    state: MutationIndex,
    places: Sequence[tuple[Function, ast.stmt]],
    example: Invalidation | None = None,
) -> Safety:
    """After each of the statements, in the way that a sibling does it if that suits any method."""
    statements = {statement for _, statement in places}
    shown = []
    for method, statement in places:
        if site.place.lifetime == "instance" and (not method.receiver or method.receives_class):
            raise NoFix("the change is made without an instance whose store could be reset", method, statement)
        copied = _as_in(example, method) if example else []
        lines = copied or [_own_reset(builder, site, state, method)]
        if _reads(lines, store_name(site)) and _runs_before_store(site, state, method):
            copied, lines = [], [_fresh_store(site, state, method, statement)]
        shown.append(reset_safety(builder.facts, site, method, example if len(copied) == 1 else None))
        if (name := lines[-1].strip().partition(" ")[0]).isidentifier() and name != "del":
            declare(builder, method, name, "global")
        _, block, number = method.statement_tree.positions.get(statement) or (None, [], 0)
        text = f"\n{indent_of(method, statement)}".join(lines) if lines[1:] else lines[0]
        if isinstance(statement, ast.Return) or blocks(statement):
            builder.insert_before(method, statement, text)
        elif statements.isdisjoint(block[number + 1 : number + 2]):
            line_after(builder, method, statement, text)
    return weakest(shown)


def _reads(lines: Sequence[str], name: str) -> bool:
    """Whether a reset needs the store to be there, as all but a plain assignment do."""
    return len(lines) > 1 or not re.match(rf"(\w+\.)?{name} = |.*__dict__|.*cache_clear", lines[0])


def _runs_before_store(site: Site, state: MutationIndex, method: Function) -> bool:
    """Whether a constructor may reach the method before it has made the store."""
    first = state.first_value(store_name(site))
    if not first or not first.method.is_constructor or not runs_methods_before(first.method, first.statement):
        return False
    earlier = [node for node in parents_in(first.method) if isinstance(node, ast.Attribute)]
    reached = {node.attr for node in earlier if start(node) < start(first.statement)}
    for _ in range(_DEEPEST_CALL):
        bodies = (each for name in list(reached) for each in state.methods.get(name, ()))
        reached.update(node.attr for each in bodies for node in parents_in(each) if isinstance(node, ast.Attribute))
    return method.name in reached


def _fresh_store(site: Site, state: MutationIndex, method: Function, statement: ast.stmt) -> str:
    first = state.first_value(store_name(site))
    initial = getattr(first.statement, "value", None) if first else None
    if not first or not initial or not is_empty(initial):
        raise NoFix("the constructor makes this change before the store is there", method, statement)
    return f"{method.receiver}.{store_name(site)} = {text_of(first.method, initial)}"


def _as_in(example: Invalidation, method: Function) -> list[str]:
    """The lines by which a sibling resets the store, with their guard and whatever releases the old value."""
    change, reset = example
    holder = f"{method.receiver}." if reset.method.receiver else ""
    if reset.method.receiver not in ("", method.receiver):
        return []
    if reset.method is not change.method:
        is_small = len(reset.method.statements) <= _LARGEST_HELPER and isinstance(reset.method.node, ast.FunctionDef)
        takes_nothing = len(reset.method.parameters) == bool(holder) and not reset.method.decorators
        return [f"{holder}{reset.method.name}()"] if is_small and takes_nothing else []
    match reset.statement:
        case ast.Assign(targets=[ast.Attribute() | ast.Name()], value=value) if is_empty(value):
            pass
        case ast.AugAssign() if reset.kind == "count":
            pass
        case ast.Expr(value=ast.Call(args=[], keywords=[])) if reset.kind == "reset":
            pass
        case ast.Expr(value=ast.Call(args=[name, ast.Constant()])) if string(name):
            pass
        case _:
            return []
    sibling, source = reset.method, reset.method.module.source
    run = statements_of_reset(sibling, reset.statement, reset.attribute)
    if run == [reset.statement] and reset.statement.lineno == reset.statement.end_lineno:
        return [source.text_at(source.span(reset.statement))]
    names = (node for each in run for node in ast.walk(each) if isinstance(node, ast.Name))
    if foreign := next((node for node in names if sibling.binds(node.id) and node.id != sibling.receiver), None):
        raise NoFix(f"`{sibling.name}` resets the store in a way that needs its own variables", sibling, foreign)
    if leaving := next((each for each in flatten(run) if isinstance(each, ast.Return)), None):
        raise NoFix(f"`{sibling.name}` returns in the middle of its reset", sibling, leaving)
    indent = indent_of(sibling, run[0])
    rows = (row for each in run for row in source.lines[each.lineno - 1 : each.end_lineno])
    return [row.rstrip("\r\n").removeprefix(indent) for row in rows if row.strip()]


def _own_reset(builder: FixBuilder, site: Site, state: MutationIndex, method: Function) -> str:
    name, place = store_name(site), site.place
    is_attribute = bool(site.function.receiver and (site.decoration or place.attribute))
    if (is_attribute and not method.receiver) or len(place.path) > is_attribute + len(place.keys):
        raise NoFix("the store is out of reach where the change is made", method, method.node)
    store = f"{method.receiver}.{name}" if is_attribute else name
    forget = f"{method.receiver}.__dict__.pop({quoted(method.module.source, name)}, None)"
    if site.decoration:
        return _decorator_reset(site, store, forget)
    accessors = state.methods.get(name, ()) if is_attribute else ()
    if setter := next((each for each in accessors if "setter" in each.decorators), None):
        raise NoFix("the store is a property, whose setter may not take an empty value", setter, setter.node)
    first = state.first_value(name)
    initial = getattr(first.statement, "value", None) if first else _declared_value(builder, site, name)
    if isinstance(site, TableSite) and initial and last_name(site.lookup.expr.node) != "getattr" and not site.library:
        return f"{store} = None" if is_none(initial) else f"{store}.clear()"
    if isinstance(site, FlagSite):
        return f"{store} = {not getattr(site.writes[0].value[0].node, 'value', True)}"
    if isinstance(site, TableSite) or place.lifetime not in ("instance", "module"):
        raise NoFix("no way to empty this store is known", site.function, site.node)
    if isinstance(site, StampSite):
        return f"{store} = None"
    if initial and (is_empty(initial) or last_name(initial).isupper()):
        return f"{store} = {text_of(site.function, initial)}"
    is_by_absence = isinstance(site.guard, ast.Try | ast.With) or last_name(site.node) == "hasattr"
    if is_by_absence and (name.startswith("__") or _has_slots(builder, site)):
        raise NoFix("the attribute cannot be dropped by its name", site.function, site.node)
    return forget if is_by_absence else f"{store} = None"


def _decorator_reset(site: Site, store: str, forget: str) -> str:
    """Only for decorators whose way of keeping a value is known."""
    decorator = last_name(site.node)
    if decorator == "cached_property":
        return forget
    if (
        site.library
        and decorator in ("cache", "lru_cache", "alru_cache", "ttl_cache")
        and not site.function.is_property
    ):
        if not site.library.outside_process:
            return f"{store}.cache_clear()"
    elif decorator == "cachedmethod" and site.place.attribute not in ("", site.function.name):
        return f"{store}.clear()"
    raise NoFix("how this decorator keeps its values is not known", site.function, site.node)


def _declared_value(builder: FixBuilder, site: Site, name: str) -> ast.expr | None:
    """In the class's body or at the top of the module."""
    cls = site.function.owner_class
    scopes = builder.facts.local_resolver.mro(cls) if cls and site.place.attribute else [site.function.module]
    return next((found[0].value for scope in scopes if (found := scope.bindings.get(name))), None)


def _has_slots(builder: FixBuilder, site: Site) -> bool:
    cls = site.function.owner_class
    return bool(cls and any(above.binds("__slots__") for above in builder.facts.local_resolver.mro(cls)))
