"""Widens the key of a table, and carries along the other code that uses the same entries."""

import ast
from collections.abc import Callable, Sequence
from functools import partial

from keylint.analysis.facts import Facts
from keylint.analysis.models.vocabulary import KEY, ends_in
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.scopes import Function, Scope
from keylint.analysis.semantic.syntax import is_logging
from keylint.analysis.sites.site import Site
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.extension import EditDepth, Extension, KeyEncoding
from keylint.fixes.keys.key_encoding import is_used_as_mapping, medium_of, without_secrets
from keylint.fixes.keys.key_forms import built
from keylint.fixes.keys.key_holders import Keyed, KeyHolders
from keylint.fixes.keys.key_walks import Exposure, exposure
from keylint.fixes.keys.nesting import nest
from keylint.fixes.keys.passing import check_gains, is_local, pass_on
from keylint.fixes.keys.rewrite_uses import read_iterators_once, respell
from keylint.fixes.keys.store_types import widen_key_type
from keylint.fixes.keys.templates import check_spelled_nowhere_else
from keylint.fixes.plan import NoFix


def ways_to_widen(facts: Facts, site: Site, additions: Sequence[KeyComponent]) -> list[Callable[[FixBuilder], None]]:
    """The best first."""
    holders = KeyHolders(facts, site)
    store = holders.store
    try:
        medium = medium_of(holders)
        additions = without_secrets(holders, additions) if medium == "text" else additions
    except NoFix:
        return []
    if store.is_seeded or store.is_inherited or any(use.kind == "bulk" for use in holders.uses):
        return []
    if any(other.name in addition.variables for other in holders.stores for addition in additions):
        return []
    nested: list[Callable[[FixBuilder], None]] = [partial(_nest, holders=holders, additions=additions)]
    flat = [
        partial(_widen, holders=holders, additions=additions, medium=medium, reach=reach)
        for reach in reversed(EditDepth)
    ]
    if store.is_weak:
        return nested
    # Whoever drops an entry means it for every instance and every setting, not only for the present one.
    is_implicit = any(
        not any(is_local(site.function, name) and name != site.function.receiver for name in each.variables)
        for each in additions
    )
    others = (each.use for scope, keys in holders.keyed.items() if scope not in holders.ways for each in keys)
    return [*nested, *flat] if is_implicit and any(use and use.kind == "remove" for use in others) else [*flat, *nested]


def _is_all_in_view(holders: KeyHolders) -> bool:
    is_contained = not any(use.kind == "escape" for use in holders.uses)
    return is_contained and all(store.is_private and store.is_in_memory for store in holders.stores)


def _nest(builder: FixBuilder, holders: KeyHolders, additions: Sequence[KeyComponent]) -> None:
    if len(holders.stores) > 1 or holders.site.lookup.expr.call_stack:
        raise NoFix
    builder.is_plain &= _is_all_in_view(holders)
    nest(builder, holders.site.function, holders.store, holders.key, additions)


def _widen(
    builder: FixBuilder, holders: KeyHolders, additions: Sequence[KeyComponent], medium: KeyEncoding, reach: EditDepth
) -> None:
    builder.is_plain &= _is_all_in_view(holders)
    site = holders.site
    own = read_iterators_once(builder, site.function, additions)
    done: list[Extension] = []
    for scope, call_stack in holders.ways.items():
        inner = own
        for call in reversed(call_stack):
            inner = pass_on(builder, call, inner)
        done += _respell(builder, holders.keyed.get(scope, []), inner, medium, reach)
    edited = list(holders.ways)
    for scope, keys in holders.keyed.items():
        if scope in holders.ways or _follows(holders, scope, keys, done[0]):
            continue
        builder.is_plain = False
        if isinstance(scope, Function) and holders.can_add(scope, additions):
            done += _respell(builder, keys, read_iterators_once(builder, scope, additions), medium, reach)
            edited.append(scope)
        elif not _fills_its_own(holders, scope):
            raise NoFix
    _carry_other_callers(builder, holders, additions)
    steps = done[0].steps
    if any(extension.steps != steps for extension in done):
        raise NoFix
    is_wrapped = any(step.kind == "into" for step in steps)
    outermost = steps[-1] if steps and not is_wrapped else None
    picking = {use.key.node for use in holders.uses if use.key}
    if any(exposure(use, picking, outermost) is Exposure.CERTAIN for use in holders.uses if use.kind == "keys"):
        raise NoFix
    check_gains(builder)
    if not holders.is_in_memory:
        _check_key_stays_here(holders)
        key = built(builder.facts.resolver, holders.key)
        check_spelled_nowhere_else(builder, key, [*edited, key.scope, *holders.keyed])
    if outermost:
        for store in holders.stores:
            widen_key_type(builder, store, own, outermost)


def _carry_other_callers(builder: FixBuilder, holders: KeyHolders, additions: Sequence[KeyComponent]) -> None:
    """A helper that now takes more may serve another function too, such as the site's asynchronous twin."""
    for helper in [
        call_stack[-1].callee
        for call_stack in holders.ways.values()
        if call_stack and call_stack[-1].callee in builder.gained
    ]:
        for scope, _, node in builder.facts.call_graph.references(helper):
            is_open = isinstance(node, ast.Call) and node not in builder.gained[helper]
            call = builder.facts.resolver.call(scope, node) if isinstance(node, ast.Call) and is_open else None
            if call and call.callee is helper and isinstance(scope, Function) and holders.can_add(scope, additions):
                builder.is_plain = False
                pass_on(builder, call, read_iterators_once(builder, scope, additions))


def _check_key_stays_here(holders: KeyHolders) -> None:
    """Another call that gets the old key may well reach the same store with it."""
    key = holders.key
    if isinstance(key.node, ast.Name) and ends_in(key.node.id, KEY) and not is_used_as_mapping(holders):
        keys = {each.key.node for each in holders.keyed.get(key.scope, ())}
        for node, parent in parents_in(key.scope).items():
            is_handed = isinstance(parent, ast.Call | ast.keyword) and not is_logging(parent)
            if is_handed and isinstance(node, ast.Name) and node.id == key.node.id and node not in keys:
                raise NoFix


def _respell(
    builder: FixBuilder, keys: Sequence[Keyed], additions: Sequence[KeyComponent], medium: KeyEncoding, reach: EditDepth
) -> list[Extension]:
    """One function may use several entries, as a recursive one does."""
    groups: dict[int, list[ScopedExpr]] = {}
    for key, _ in keys:
        groups.setdefault(builder.facts.accesses.value_numbers.of(key), []).append(key)
    done: list[Extension] = []

    def extend(expr: ScopedExpr) -> None:
        done.append(Extension(builder, reach))
        done[-1].extend(expr, additions, medium)

    for group in groups.values():
        respell(builder, group, additions, extend, "key", "cache_key", "full_key")
    return done


def _follows(holders: KeyHolders, scope: Scope, keys: Sequence[Keyed], extension: Extension) -> bool:
    """Its keys come from a builder that now uses an argument which this function already gives it."""
    for key, _ in keys:
        node = key.resolved().node
        call = holders.facts.resolver.call(scope, node) if isinstance(node, ast.Call) else None
        if not call or call.callee not in extension.builders:
            return False
        if not all(name in call.arguments for name in extension.builders[call.callee]):
            return False
    return True


def _fills_its_own(holders: KeyHolders, scope: Scope) -> bool:
    """Another memo on the same store loses nothing but the sharing."""
    removes = any(use and use.kind == "remove" for _, use in holders.keyed[scope])
    return not removes and any(site.function is scope and site.writes for site in holders.facts.sites if site.key)
