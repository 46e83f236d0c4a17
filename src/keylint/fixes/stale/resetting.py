"""Drops a stored value where something that it was made from changes."""

import ast
from collections.abc import Sequence

from keylint.analysis.coverage.invalidation import Invalidation, store_name
from keylint.analysis.dataflow.mutations import MutationIndex
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import blocks, is_empty, last_name, string
from keylint.analysis.sites.site import FlagSite, Site, StampSite, TableSite
from keylint.fixes.editing.builder import FixBuilder, quoted, text_of
from keylint.fixes.editing.statements import declare, line_after
from keylint.fixes.plan import NoFix

_LARGEST_HELPER = 8


def add_resets(
    builder: FixBuilder,
    site: Site,
    state: MutationIndex,
    places: Sequence[tuple[Function, ast.stmt]],
    example: Invalidation | None = None,
) -> None:
    """After each of the statements, in the way that a sibling does it if that suits any method."""
    statements = {statement for _, statement in places}
    for method, statement in places:
        if site.place.lifetime == "instance" and (not method.receiver or method.receives_class):
            raise NoFix
        line = example and _as_in(example, method)
        builder.is_plain &= bool(line and example and example.reset.method is example.change.method)
        line = line or _own_reset(builder, site, state, method)
        if (name := line.partition(" ")[0]).isidentifier():
            declare(builder, method, name, "global")
        _, block, number = method.statement_tree.positions.get(statement) or (None, [], 0)
        if isinstance(statement, ast.Return) or blocks(statement):
            builder.insert_before(method, statement, line)
        elif statements.isdisjoint(block[number + 1 : number + 2]):
            line_after(builder, method, statement, line)


def _as_in(example: Invalidation, method: Function) -> str:
    change, reset = example
    holder = f"{method.receiver}." if reset.method.receiver else ""
    if reset.method.receiver not in ("", method.receiver):
        return ""
    if reset.method is not change.method:
        is_small = len(reset.method.statements) <= _LARGEST_HELPER and isinstance(reset.method.node, ast.FunctionDef)
        takes_nothing = len(reset.method.parameters) == bool(holder) and not reset.method.decorators
        return f"{holder}{reset.method.name}()" if is_small and takes_nothing else ""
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
            return ""
    source = reset.method.module.source
    return source.text_at(source.span(reset.statement))


def _own_reset(builder: FixBuilder, site: Site, state: MutationIndex, method: Function) -> str:
    name, place = store_name(site), site.place
    is_attribute = bool(site.function.receiver and (site.decoration or place.attribute))
    if (is_attribute and not method.receiver) or len(place.path) > is_attribute + len(place.keys):
        raise NoFix
    store = f"{method.receiver}.{name}" if is_attribute else name
    forget = f"{method.receiver}.__dict__.pop({quoted(method.module.source, name)}, None)"
    if site.decoration:
        return _decorator_reset(site, store, forget)
    first = state.first_value(name)
    initial = getattr(first.statement, "value", None) if first else _declared_value(builder, site, name)
    if isinstance(site, TableSite) and initial and last_name(site.lookup.expr.node) != "getattr" and not site.library:
        return f"{store}.clear()"
    if isinstance(site, FlagSite):
        return f"{store} = {not getattr(site.writes[0].value[0].node, 'value', True)}"
    if isinstance(site, TableSite) or place.lifetime not in ("instance", "module"):
        raise NoFix
    if isinstance(site, StampSite):
        return f"{store} = None"
    if initial and (is_empty(initial) or last_name(initial).isupper()):
        return f"{store} = {text_of(site.function, initial)}"
    is_by_absence = isinstance(site.guard, ast.Try | ast.With) or last_name(site.node) == "hasattr"
    if is_by_absence and (name.startswith("__") or _has_slots(builder, site)):
        raise NoFix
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
    raise NoFix


def _declared_value(builder: FixBuilder, site: Site, name: str) -> ast.expr | None:
    """In the class's body or at the top of the module."""
    cls = site.function.owner_class
    scopes = builder.facts.local_resolver.mro(cls) if cls and site.place.attribute else [site.function.module]
    return next((found[0].value for scope in scopes if (found := scope.bindings.get(name))), None)


def _has_slots(builder: FixBuilder, site: Site) -> bool:
    cls = site.function.owner_class
    return bool(cls and any(above.binds("__slots__") for above in builder.facts.local_resolver.mro(cls)))
