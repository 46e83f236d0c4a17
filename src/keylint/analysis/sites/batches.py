"""Sites that pick the misses out of many items first, and work through them afterwards."""

import ast
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.models.vocabulary import BATCH_READS, is_cache_name
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.statement_tree import LOOPS
from keylint.analysis.semantic.syntax import flatten, is_empty, last_name, string, unwrap
from keylint.analysis.sites.direct_effects import StoreEffect
from keylint.analysis.sites.effects import StoreEffects
from keylint.analysis.sites.guards import paths_from
from keylint.analysis.sites.key_components import expansion
from keylint.analysis.sites.lookups import LARGEST_HELPER, LookupPattern, branch_lookups, consulted_by, probes
from keylint.analysis.sites.pairing import writes_to
from keylint.analysis.sites.site import Access, BatchSite, Site


class Selection(NamedTuple):
    """A statement that collects the items for which a lookup misses."""

    statement: ast.stmt
    pattern: LookupPattern
    items: ast.expr


def selections(function: Function) -> Iterator[Selection]:
    index = function.statement_index
    for statement, node in index.filters:
        for generator in node.generators:
            for test in generator.ifs:
                found = (pattern for pattern in probes(test, True, index) if not pattern.hit_when)
                yield from (Selection(statement, pattern, generator.iter) for pattern in found if pattern.key)
    if "append" not in index.called:
        return
    appends = [statement.lineno for statement in index.called["append"]]
    for guard, pattern in function.once(branch_lookups):
        is_keyed = type(guard) is ast.If and pattern.key and pattern.kind in ("table", "call", "file")
        if is_keyed and _is_followed(guard, appends) and _may_be_a_store(function, pattern):
            loop = next((s for s in function.statement_tree.outwards(guard) if isinstance(s, LOOPS)), None)
            miss = paths_from(function, guard, pattern.hit_when).miss if loop else []
            calls = (unwrap(statement.value) for statement in flatten(miss) if isinstance(statement, ast.Expr))
            if isinstance(loop, ast.For | ast.AsyncFor) and any(last_name(call) == "append" for call in calls):
                yield Selection(loop, pattern, loop.iter)


def _is_followed(guard: ast.stmt, rows: list[int]) -> bool:
    """Whether one of the sorted rows lies in a branch or just after it."""
    return bisect_right(rows, guard.lineno) < bisect_right(rows, (guard.end_lineno or 0) + 2)


def _may_be_a_store(function: Function, pattern: LookupPattern) -> bool:
    module, name = function.module, last_name(pattern.store)
    if pattern.kind == "table":
        if name not in function.statement_index.assigned:
            return is_cache_name(name) or name in module.writers
        # One of several tables that a store holds.
        made = (binding.value for binding in function.bindings.get(name, ()))
        return is_cache_name(name) or any(last_name(each) == "setdefault" for each in made if each)
    holder = last_name(pattern.store.value) if isinstance(pattern.store, ast.Attribute) else ""
    is_table = name == "get" and holder in module.writers and holder not in function.statement_index.assigned
    return pattern.kind == "file" or is_table or is_cache_name(holder + name) or bool(consulted_by(module, name))


class Batches:
    def __init__(self, effects: StoreEffects, local_resolver: Resolver) -> None:
        self._effects = effects
        self._local = local_resolver

    def sites(self, function: Function) -> Iterator[Site]:
        for statement, effect in self._lookups(function):
            later = function.statement_tree.following(statement)
            later = [statement, *later] if effect.expr.call_stack and isinstance(statement, ast.For) else later
            lookup = self._effects.located(effect)
            if lookup.place.lifetime == "call" or not (writes := self._writes(function, later, lookup)):
                continue
            stored = (expr for write in writes for expr in write.value or write.key)
            if value := [expr for expr in stored if not is_empty(expr.node)]:
                yield BatchSite(function, lookup, writes, value, (), statement, (), later)

    def _lookups(self, function: Function) -> Iterator[tuple[ast.stmt, StoreEffect]]:
        """With the statement after which the misses are known. The key stands for all the items."""
        index, near = function.statement_index, function.module.functions_by_name
        if index.filters or "append" in index.called:
            yield from self._selected(function)
        for statement, call in () if BATCH_READS.isdisjoint(index.called) else index.calls:
            if last_name(call.func) in BATCH_READS:
                pattern = LookupPattern("call", call, call.func, tuple(call.args), True)
                yield from ((statement, each.effect) for each in self._effects.lookups(function, pattern))
        for statement, call in index.iterated:
            helper = self._local.call(function, call) if last_name(call.func) in near else None
            if helper and helper.callee is not function and len(helper.callee.statements) <= LARGEST_HELPER:
                yield from ((statement, effect.applied_at(helper)) for _, effect in self._selected(helper.callee))

    def _selected(self, function: Function) -> Iterator[tuple[ast.stmt, StoreEffect]]:
        for statement, pattern, items in selections(function):
            for effect, _ in self._effects.lookups(function, pattern) if _may_be_a_store(function, pattern) else ():
                yield statement, effect._replace(key=(*effect.key, ScopedExpr(items, function)))

    def _writes(self, function: Function, block: list[ast.stmt], lookup: Access) -> list[Access]:
        if lookup.medium != "file":
            return writes_to(self._effects, function, block, lookup)
        # The lookup and the write name the file by different loop variables, so only the literals can agree.
        files = (write for write in self._effects.writes(function, block) if write.medium == "file")
        literals = self._literals(lookup.store)
        return [write for write in files if literals and self._literals(write.store) == literals]

    def _literals(self, path: ScopedExpr) -> set[str]:
        return {string(expr.node) for expr in expansion(self._local, [path])} - {""}
