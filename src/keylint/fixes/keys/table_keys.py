"""Widens the key of a table, and carries along the other code that uses the same entries."""

import ast
from collections.abc import Sequence
from functools import partial
from itertools import product

from keylint.analysis.facts import Facts
from keylint.analysis.models.vocabulary import KEY, ends_in
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import above, parents_in
from keylint.analysis.semantic.scopes import Function, Scope
from keylint.analysis.semantic.syntax import arguments, dotted, is_logging, unwrap, within
from keylint.analysis.sites.lifting import key_parameter
from keylint.analysis.sites.site import Site
from keylint.analysis.sites.store_uses import StoreUse
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.extension import EditDepth, Extension, KeyEncoding
from keylint.fixes.keys.key_builders import check_builders
from keylint.fixes.keys.key_encoding import is_used_as_mapping, medium_of, place_of
from keylint.fixes.keys.key_forms import built, is_text
from keylint.fixes.keys.key_holders import KeyHolders
from keylint.fixes.keys.key_table import Keyed
from keylint.fixes.keys.key_walks import Exposure, walks
from keylint.fixes.keys.nesting import nest
from keylint.fixes.keys.passing import check_gains, is_local, pass_on
from keylint.fixes.keys.rewrite_uses import read_iterators_once, respell
from keylint.fixes.keys.safety import Widening, widening_safety
from keylint.fixes.keys.steps import Step
from keylint.fixes.keys.store_types import widen_key_type
from keylint.fixes.keys.templates import check_spelled_nowhere_else
from keylint.fixes.plan import NoFix, Plan, Unsuitable, first_plan


def widen_table(facts: Facts, site: Site, additions: Sequence[KeyComponent], message: str) -> Plan:
    holders = KeyHolders(facts, site)
    medium = medium_of(holders)
    _check_entries_are_ours(holders, additions)
    nested = [partial(_nest, holders, additions, message)]
    flat = [partial(_Widener(holders, additions, medium, reach).plan, message) for reach in reversed(EditDepth)]
    if holders.stores and holders.store.is_weak:
        return first_plan(*nested)
    # Whoever drops an entry means it for every instance and every setting, not only for the present one.
    is_implicit = any(
        not any(is_local(site.function, name) and name != site.function.receiver for name in each.variables)
        for each in additions
    )
    others = (each.use for scope, keys in holders.keyed.items() if scope not in holders.ways for each in keys)
    if is_implicit and any(use and use.kind == "remove" for use in others):
        return first_plan(*nested, *flat)
    return first_plan(*flat, *nested)


def _check_entries_are_ours(holders: KeyHolders, additions: Sequence[KeyComponent]) -> None:
    site, store = holders.site, holders.store
    if parameter := key_parameter(site):
        callers = {call.caller for call in holders.facts.call_graph.callers(site.function)}
        if not holders.is_in_memory or len(callers) > 1:
            reason = f"the callers of `{site.function.name}` decide on `{parameter}`, so it has to grow there"
            raise NoFix(reason, site.function, site.function.parameters[parameter])
    if not holders.stores:
        return
    if store.is_seeded:
        raise NoFix("the store starts with entries under the old keys", store.made[0].scope, store.made[0].node)
    if store.is_inherited:
        reason = "the store belongs to a base class that is not in view, whose code expects the old keys"
        raise NoFix(reason, holders.site.function, holders.site.node)
    for use in holders.of_kind("bulk"):
        raise _refusal("other code fills the store under the old keys", use)
    for use in holders.of_kind("method"):
        raise _refusal("a method of the store is handed on, and will be called with the old keys", use)
    for addition in additions:
        if any(other.name in addition.variables for other in holders.stores):
            raise addition.refusal("is read from the store itself")


def _refusal(reason: str, use: StoreUse) -> NoFix:
    return NoFix(reason, use.scope, use.store.node)


def _nest(holders: KeyHolders, additions: Sequence[KeyComponent], message: str) -> Plan:
    builder, site = FixBuilder(holders.facts), holders.site
    if len(holders.stores) != 1 or site.lookup.expr.call_stack:
        raise Unsuitable("the entries are reached through a helper or a second table", site.function, site.node)
    nest(builder, site.function, holders.store, holders.key, additions)
    done = Widening((), [site.function], walks(holders.facts, holders.stores, None))
    return builder.plan(message, widening_safety(builder, holders, additions, done))


class _Widener:
    """One attempt to put the additions into every spelling of the key, at one depth."""

    def __init__(
        self, holders: KeyHolders, additions: Sequence[KeyComponent], medium: KeyEncoding, reach: EditDepth
    ) -> None:
        self._holders, self._additions, self._medium, self._reach = holders, additions, medium, reach
        self._builder = FixBuilder(holders.facts)
        self._done: list[tuple[Extension, ScopedExpr]] = []
        self._edited: list[Scope] = list(holders.ways)

    def plan(self, message: str) -> Plan:
        builder, holders = self._builder, self._holders
        own = read_iterators_once(builder, holders.site.function, self._additions)
        for scope, call_stack in holders.ways.items():
            inner = own
            for call in reversed(call_stack):
                inner = pass_on(builder, call, inner)
            self._respell(holders.keyed.get(scope, []), inner)
        if not self._done:
            raise NoFix("the key is not spelled in code that is in view", holders.site.function, holders.site.node)
        first = self._done[0][0]
        self._carry_other_keys(first)
        self._carry_other_callers()
        for extension, key in self._done:
            if extension.steps != first.steps:
                raise NoFix("the same key is spelled in another way, which cannot be edited alike", key.scope, key.node)
        is_wrapped = any(step.kind in ("into", "print") for step in first.steps)
        outermost = first.steps[-1] if first.steps and not is_wrapped else None
        walked = walks(holders.facts, holders.stores, outermost)
        if walked.worst and walked.exposure is Exposure.CERTAIN:
            raise _refusal("other code reads the store's keys, and expects them as they are", walked.worst)
        check_gains(builder)
        check_builders(holders, first, self._edited)
        if not holders.is_in_memory:
            _check_key_stays_here(holders)
            if not first.changed_builders:
                _check_not_offered(holders.key)
            key = built(builder.facts.resolver, holders.key)
            check_spelled_nowhere_else(builder, key, [*self._edited, key.scope, *holders.keyed])
        if outermost:
            self._check_stays_apart(outermost)
            for store in holders.stores:
                widen_key_type(builder, store, own, outermost)
        done = Widening(first.steps, self._edited, walked)
        return builder.plan(message, widening_safety(builder, holders, self._additions, done))

    def _respell(self, keys: Sequence[Keyed], additions: Sequence[KeyComponent]) -> None:
        """One function may use several entries, as a recursive one does."""
        builder, holders = self._builder, self._holders
        groups: dict[int, list[ScopedExpr]] = {}
        for each in keys:
            groups.setdefault(builder.facts.effects.value_numbers.of(each.key), []).append(each.key)

        for key, other in product(keys, repeat=2):
            if _decides_on(other.key, key.key):
                raise NoFix("a lookup in the store decides which key is used", other.key.scope, other.key.node)

        def extend(expr: ScopedExpr) -> None:
            model = self._done[0][0] if self._done else None
            place = place_of(holders)
            extension = Extension(builder, self._reach, place=place, model=model)
            extension.default_mark = "-" if holders.site.lifetime == "disk" and place == "restricted" else ":"
            self._done.append((extension, expr))
            extension.extend(expr, additions, self._medium)

        for group in groups.values():
            # Text that stays text does no harm in a message, and the fix is unsafe in any case.
            is_shown = self._medium == "text" and is_text(builder.facts.resolver, group[0])
            messages = _in_messages(group[0]) if is_shown else []
            respell(builder, group, additions, extend, "key", "cache_key", "full_key", followers=messages)

    def _carry_other_keys(self, first: Extension) -> None:
        holders = self._holders
        for scope, keys in holders.keyed.items():
            if scope in holders.ways or _follows(holders, scope, keys, first):
                continue
            if isinstance(scope, Function) and holders.can_add(scope, self._additions):
                self._respell(keys, read_iterators_once(self._builder, scope, self._additions))
                self._edited.append(scope)
            elif not _fills_its_own(holders, scope):
                names = ", ".join(f"`{each.name}`" for each in self._additions)
                raise NoFix(f"other code uses the same entries, and does not have {names}", scope, keys[0].key.node)

    def _carry_other_callers(self) -> None:
        """A helper that now takes more may serve another function too, such as the site's asynchronous twin."""
        builder, facts = self._builder, self._holders.facts
        helpers = [stack[-1].callee for stack in self._holders.ways.values() if stack]
        for helper in [each for each in helpers if each in builder.gained]:
            for scope, _, node in facts.call_graph.references(helper):
                if not isinstance(node, ast.Call) or node in builder.gained[helper] or not isinstance(scope, Function):
                    continue
                call = facts.resolver.call(scope, node)
                if call and call.callee is helper and self._holders.can_add(scope, self._additions):
                    pass_on(builder, call, read_iterators_once(builder, scope, self._additions))
                    self._edited.append(scope)

    def _check_stays_apart(self, step: Step) -> None:
        """A tuple that grows may take the shape of another function's keys in the same store."""
        holders = self._holders
        if step.kind in ("items", "pair") and step.keeps_old_parts:
            kept = holders.pattern if step.kind == "items" and isinstance(holders.pattern, tuple) else (...,)
            for other in holders.table.matching((*kept, *(... for _ in self._additions))):
                if isinstance(other.pattern, tuple) and other.key.scope not in holders.keyed:
                    raise NoFix("the wider key could equal another key of this store", other.key.scope, other.key.node)


def _in_messages(key: ScopedExpr) -> list[ast.expr]:
    """Where a key's variable is logged, or named in an error."""
    parents = parents_in(key.scope)
    reads = (node for node in parents if isinstance(node, ast.Name) and node.id == key.text)
    return [node for node in reads if any(is_logging(up) or isinstance(up, ast.Raise) for up in above(parents, node))]


def _decides_on(inner: ScopedExpr, key: ScopedExpr) -> bool:
    made = key.resolved()
    return made.scope is inner.scope and isinstance(made.node, ast.IfExp) and within(inner.node, made.node.test)


def _check_key_stays_here(holders: KeyHolders) -> None:
    key = holders.key
    if isinstance(key.node, ast.Name) and ends_in(key.node.id, KEY) and not is_used_as_mapping(holders):
        keys = {each.key.node for each in holders.keyed.get(key.scope, ())}
        for node, parent in parents_in(key.scope).items():
            is_handed = isinstance(parent, ast.Call | ast.keyword) and not is_logging(parent)
            if is_handed and isinstance(node, ast.Name) and node.id == key.node.id and node not in keys:
                raise NoFix("the key is handed to other code, which may reach the same store with it", key.scope, node)


def _check_not_offered(key: ScopedExpr) -> None:
    """An object that tells its key, by a public attribute or a method without arguments, must go on telling it."""
    for made in key.definition_chain():
        node = unwrap(made.node)
        member = node.func if isinstance(node, ast.Call) and not arguments(node) else node
        holder, _, name = dotted(member).rpartition(".")
        if holder and holder == getattr(made.scope, "receiver", "") and ends_in(name, KEY) and name[0] != "_":
            raise NoFix(f"other code can reach the same entry by `{holder}.{name}`", made.scope, made.node)


def _follows(holders: KeyHolders, scope: Scope, keys: Sequence[Keyed], extension: Extension) -> bool:
    """Whether its keys come from a builder that now uses an argument which this function already gives it."""
    for each in keys:
        node = each.key.resolved().node
        call = holders.facts.resolver.call(scope, node) if isinstance(node, ast.Call) else None
        if not call or call.callee not in extension.builders:
            return False
        if not all(name in call.arguments for name in extension.builders[call.callee]):
            return False
    return True


def _fills_its_own(holders: KeyHolders, scope: Scope) -> bool:
    """Whether it is another memo on the same store, which loses nothing but the sharing."""
    removes = any(each.use and each.use.kind == "remove" for each in holders.keyed[scope])
    sites = holders.facts.sites_in.get(scope, ()) if isinstance(scope, Function) else ()
    return not removes and any(site.writes and site.key for site in sites)
