"""Reuse sites that are spelled out: a branch on a lookup, and a write of the same store on the way of a miss."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from keylint.analysis.models import cache_libraries
from keylint.analysis.models.vocabulary import READING, is_cache_name, says
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import (
    among,
    calls_in,
    flatten,
    is_empty,
    last_name,
    start,
    terminates,
    within,
    work,
)
from keylint.analysis.sites.candidates import Candidates, second_test
from keylint.analysis.sites.effects import StoreEffects
from keylint.analysis.sites.lookups import LookupPattern, tested_path
from keylint.analysis.sites.pairing import with_agreed_keys, writes_to
from keylint.analysis.sites.site import (
    Access,
    BoundSite,
    FileSite,
    FlagSite,
    SeenSetSite,
    Site,
    SlotSite,
    StampSite,
    TableSite,
)


class Paths(NamedTuple):
    """What runs only after a hit, only after a miss, and after both."""

    hit: list[ast.stmt]
    miss: list[ast.stmt]
    shared: list[ast.stmt]


class Guards:
    def __init__(self, effects: StoreEffects, local_resolver: Resolver) -> None:
        self.candidates = Candidates(effects.direct.declared_methods)
        self._effects = effects
        self._local = local_resolver

    def sites(self, function: Function) -> list[Site]:
        found: list[Site] = []
        claimed: set[ast.expr] = set()
        for guard, pattern in self.candidates.of(function):
            if not _only_refuses(guard) and (site := self._site(function, guard, pattern)):
                # A second check under a lock guards the same write.
                nodes = {write.node for write in site.writes} or {site.value[0].node}
                is_repeat = not site.writes and any(other.place.identity == site.place.identity for other in found)
                if not nodes <= claimed and not is_repeat:
                    claimed |= nodes
                    found.append(site)
        return found

    def _site(self, function: Function, guard: ast.stmt, pattern: LookupPattern) -> Site | None:
        """As read from a helper's source; but a cache class that passes its key on is spoken of by its methods."""
        readings = list(self._readings(function, guard, pattern))
        opened = next((site for site in readings if site.lookup.expr.call_stack), None)
        named = next((site for site in readings if not site.lookup.expr.call_stack), None)
        if not opened or not named:
            return opened or named
        helper = opened.lookup.expr.call_stack[-1].callee
        if helper.module is function.module and opened.lookup.medium != "sql":
            return opened
        return replace(named, inner_view=opened)

    def _readings(self, function: Function, guard: ast.stmt, pattern: LookupPattern) -> Iterator[Site]:
        for effect, usual in self._effects.lookups(function, pattern):
            lookup = self._effects.located(effect)
            for hit_when in (usual, not usual) if lookup.medium == "slot" else (usual,):
                if site := self._paired(function, guard, lookup, paths_from(function, guard, hit_when)):
                    # A flag such as `needs_setup` is true until the work is done.
                    is_lowered = isinstance(site, FlagSite) and not any(map(_is_true, site.writes))
                    if is_lowered == (hit_when != usual):
                        yield site
                        break

    def _paired(self, function: Function, guard: ast.stmt, lookup: Access, paths: Paths) -> Site | None:
        hit, miss, shared = paths
        if not miss or (hit and isinstance(hit[-1], ast.Raise)):
            return None
        writes = writes_to(self._effects, function, miss, lookup)
        if not writes and lookup.key and lookup.medium not in ("stamp", "bound"):
            writes = [write for write in writes_to(self._effects, function, shared, lookup) if _made_in(write, miss)]
        if writes := with_agreed_keys(self._effects, lookup, writes):
            site_type = _site_type(lookup, writes)
            value = self._value(function, site_type, lookup, writes, paths)
        elif _is_filled_elsewhere(lookup):
            site_type, value = TableSite, _replacements(function, paths)
        else:
            return None
        if not value:
            return None
        tree = function.statement_tree
        tests = tree.tests_around(tree.statement_of(write.node) for write in writes) if len(writes) > 1 else []
        choices = [ScopedExpr(test, function) for test in tests if among(test, miss) and not within(lookup.node, test)]
        library = None
        if isinstance(lookup.expr.node, ast.Call) and lookup.medium == "table":
            library = cache_libraries.library_of(self._local, lookup.store.scope, lookup.store.node)
        return site_type(function, lookup, writes, value, choices, guard, hit + shared, miss, library, shared=shared)

    def _value(
        self, function: Function, site_type: type[Site], lookup: Access, writes: Sequence[Access], paths: Paths
    ) -> list[ScopedExpr]:
        """What a hit spares: the stored value, or for a mark the work that it stands for."""
        stored = [expr for write in writes for expr in write.value]
        if site_type in (TableSite, SlotSite):
            made = [expr for expr in stored if not is_empty(expr.node)] or _filled_later(function, writes, paths.miss)
            return made or stored * (site_type is TableSite and _is_answer(writes))
        if site_type is BoundSite:
            slots = (write for write in self._effects.writes(function, paths.miss) if write.medium == "slot")
            others = (expr for write in slots if write.place.identity != lookup.place.identity for expr in write.value)
            return [expr for expr in others if isinstance(expr.resolved().node, ast.Call) and function.results]
        if site_type is not FileSite:
            return [ScopedExpr(node, function) for node in work(paths.miss) if not isinstance(node, ast.Constant)]
        is_read_back = _reads_back(lookup, paths.hit) or _is_loaded_by_helper(lookup)
        if stored and is_read_back and not function.is_constructor:
            return stored
        last = max(write.node.end_lineno or 0 for write in writes)
        before = [ScopedExpr(node, function) for node in work(paths.miss) if node.lineno <= last]
        return before + [expr for expr in stored if not expr.call_stack]


def paths_from(function: Function, guard: ast.stmt, hit_when: bool) -> Paths:
    match guard:
        case ast.If(body=body, orelse=orelse):
            hit, miss = (body, orelse) if hit_when else (orelse, body)
        case ast.Try():
            hit, miss = guard.body + guard.orelse, [inner for handler in guard.handlers for inner in handler.body]
        case ast.With() | ast.AsyncWith():
            hit, miss = guard.body, []
        case _:
            hit, miss = [], [guard]
    rest = function.statement_tree.following(guard)
    if not miss and (second := second_test(function, guard, hit)):
        before, after = rest[: rest.index(second)], rest[rest.index(second) + 1 :]
        return Paths([*hit, *before, *second.orelse], second.body, after)
    if terminates(miss):
        return Paths(hit + rest * (not terminates(hit)), miss, [])
    if any(isinstance(statement, ast.Return | ast.Continue) for statement in flatten(hit)):
        return Paths(hit, miss + rest, [])
    return Paths(hit, miss, rest)


def _only_refuses(guard: ast.stmt) -> bool:
    """Whether one way of an `if` just raises, which makes it neither a hit nor a miss that stores something."""
    return type(guard) is ast.If and any(arm and type(arm[0]) is ast.Raise for arm in (guard.body, guard.orelse))


def _is_filled_elsewhere(lookup: Access) -> bool:
    """With no write in view, only a name can say that the table holds this function's results."""
    node = lookup.expr.node
    name = last_name(lookup.store.node) + (last_name(node.func) if isinstance(node, ast.Call) else "")
    is_lasting = lookup.place.lifetime in ("module", "class", "instance")
    return lookup.medium == "table" and is_cache_name(name) and not lookup.expr.call_stack and is_lasting


def _replacements(function: Function, paths: Paths) -> list[ScopedExpr]:
    """What a miss returns where a hit returns the entry."""
    results = function.results if terminates(paths.hit) else []
    return [ScopedExpr(node, function) for node in results if among(node, paths.miss)]


def _site_type(lookup: Access, writes: Sequence[Access]) -> type[Site]:
    is_mark = all(isinstance(expr.node, ast.Constant) for write in writes for expr in write.value)
    match lookup.medium:
        case "slot":
            is_boolean = is_mark and all(type(getattr(write.value[0].node, "value", None)) is bool for write in writes)
            return FlagSite if is_boolean else SlotSite
        case "file":
            return FileSite
        case "stamp":
            return StampSite
        case "bound":
            return BoundSite
    return SeenSetSite if is_mark and not _is_answer(writes) else TableSite


def _is_answer(writes: Sequence[Access]) -> bool:
    """Whether branches store both `True` and `False`, so that their tests are the work."""
    return {expr.text for write in writes for expr in write.value[:1]} == {"True", "False"}


def _is_true(write: Access) -> bool:
    return getattr(write.value[0].node, "value", None) is True


def _made_in(write: Access, miss: list[ast.stmt]) -> bool:
    """For a write that both paths reach: whether it stores a variable that a miss gives new work."""
    given = (expr.resolved() if expr.call_stack else expr for expr in write.value)
    for expr in (expr for expr in given if not expr.call_stack):
        for node in ast.walk(expr.node):
            definition = expr.to(node).definition() if isinstance(node, ast.Name) else None
            origins = (
                [origin.binding for origin in definition.origins() if origin.kind != "outer"] if definition else []
            )
            made = (b for b in origins if b and b.value and not is_empty(b.value) and among(b.statement, miss))
            if all(origins) and any(made):
                return True
    return False


def _is_loaded_by_helper(lookup: Access) -> bool:
    """Whether a helper's result is the file's content, and not just a word on whether it is there."""
    helpers = [call.callee for call in lookup.expr.call_stack]
    answers = (ast.Constant, ast.Compare, ast.BoolOp, ast.UnaryOp)
    results = [result for helper in helpers[-1:] for result in helper.results if not isinstance(result, answers)]
    return any(not isinstance(result, ast.Call) or not tested_path(result) for result in results)


def _filled_later(function: Function, writes: Sequence[Access], miss: list[ast.stmt]) -> list[ScopedExpr]:
    """For `store[key] = rows = []`, what the miss goes on to put into the new container."""
    found: list[ScopedExpr] = []
    for write in writes:
        statement = function.statement_tree.statement_of(write.node)
        names = {last_name(target) for target in getattr(statement, "targets", ())}
        for later, call in function.statement_index.calls:
            is_later = start(later) > start(statement) and among(later, miss) and isinstance(later, ast.Expr)
            if is_later and isinstance(call.func, ast.Attribute) and last_name(call.func.value) in names:
                found += (ScopedExpr(node, function) for node in call.args)
    return found


def _reads_back(lookup: Access, hit: list[ast.stmt]) -> bool:
    """Whether a hit loads the file as the result, as opposed to taking it as a sign that the work was done."""
    name = last_name(lookup.store.node)
    calls = calls_in(hit)
    return not lookup.expr.call_stack and any(
        says(last_name(call.func), READING | {"open", "loads"}) and name in map(last_name, ast.walk(call))
        for call in calls
    )
