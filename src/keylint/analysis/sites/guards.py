"""Reuse sites that are spelled out: a branch on a lookup, and a write of the same store on the way of a miss."""

import ast
from collections.abc import Iterator, Sequence

from keylint.analysis.models import cache_libraries
from keylint.analysis.models.vocabulary import READING, is_cache_name, says
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import (
    among,
    flatten,
    is_empty,
    last_name,
    start,
    terminates,
    unwrap,
    within,
    work,
)
from keylint.analysis.sites.accesses import Accesses
from keylint.analysis.sites.candidates import Candidates
from keylint.analysis.sites.lookups import LookupPattern
from keylint.analysis.sites.site import Access, FileSite, FlagSite, SeenSetSite, Site, SlotSite, StampSite, TableSite
from keylint.analysis.sites.store_locations import store_location

_FILLS = frozenset({"setdefault", "get_or_set", "aget_or_set", "get_or_create"})


class Guards:
    def __init__(self, accesses: Accesses, near: Resolver) -> None:
        self._candidates = Candidates(accesses.own_methods)
        self._accesses = accesses
        self._local = near

    def sites(self, function: Function) -> list[Site]:
        statement_index = function.statement_index
        found: list[Site] = []
        claimed: set[ast.expr] = set()
        for guard, probe in self._candidates.of(function):
            if site := self._site(function, guard, probe):
                # A second check under a lock guards the same write.
                nodes = {write.node for write in site.writes} or {site.value[0].node}
                is_repeat = not site.writes and any(other.place.identity == site.place.identity for other in found)
                if not nodes <= claimed and not is_repeat:
                    claimed |= nodes
                    found.append(site)
        for statement, call in statement_index.calls:
            is_fill = type(call.func) is ast.Attribute and call.func.attr in _FILLS
            if is_fill and call not in claimed and not isinstance(statement, ast.Expr):
                found += self._filled_at_once(function, statement, call)
        return found

    def _site(self, function: Function, guard: ast.stmt, outer: LookupPattern) -> Site | None:
        for probe, lookup in self._accesses.lookups(function, outer):
            ways = (probe.hit_when, not probe.hit_when) if probe.kind == "slot" else (probe.hit_when,)
            for hit_when in ways:
                hit, miss, shared = _ways(function, guard, hit_when)
                if site := self._paired(function, guard, probe, lookup, hit, miss, shared):
                    is_lowered = isinstance(site, FlagSite) and not any(map(_is_true, site.writes))
                    if is_lowered == (hit_when != probe.hit_when):
                        return site
        return None

    def _paired(
        self,
        function: Function,
        guard: ast.stmt,
        probe: LookupPattern,
        lookup: Access,
        hit: list[ast.stmt],
        miss: list[ast.stmt],
        shared: list[ast.stmt],
    ) -> Site | None:
        if not miss or (hit and isinstance(hit[-1], ast.Raise)):
            return None
        writes = self._writes_to(function, miss, probe, lookup)
        if not writes and probe.kind == "table":
            writes = [write for write in self._writes_to(function, shared, probe, lookup) if _made_in(write, miss)]
        if writes:
            lookup, writes = self._agree_on_key(lookup, writes)
            site_type = _site_type(probe, writes)
            if site_type in (TableSite, SlotSite):
                value = [expr for write in writes for expr in write.value if not is_empty(expr.node)]
                value = value or _filled_later(function, writes, miss)
            elif site_type is FileSite:
                value = [expr for write in writes for expr in write.value]
            if site_type not in (TableSite, SlotSite, FileSite) or (
                site_type is FileSite and not _reads_back(function, lookup, hit)
            ):
                value = [ScopedExpr(node, function) for node in _work(miss, writes, site_type)]
        elif probe.kind == "table" and _is_filled_elsewhere(lookup) and terminates(hit):
            site_type, value = TableSite, [ScopedExpr(node, function) for node in function.results if among(node, miss)]
        else:
            return None
        if not value:
            return None
        statements = [function.statement_tree.statement_of(write.node) for write in writes]
        tests = function.statement_tree.tests_around(statements) if len(writes) > 1 else []
        choices = [
            ScopedExpr(test, function) for test in tests if among(test, miss) and not within(lookup.expr.node, test)
        ]
        library = None
        if isinstance(lookup.expr.node, ast.Call) and probe.kind == "table":
            library = cache_libraries.library_of(self._local, lookup.store.scope, lookup.store.node)
        return site_type(function, lookup, writes, value, choices, guard, hit + shared, miss, library, shared=shared)

    def _writes_to(
        self, function: Function, block: list[ast.stmt], probe: LookupPattern, lookup: Access
    ) -> list[Access]:
        found = [
            write
            for write in self._accesses.writes(function, block)
            if write.place.identity == lookup.place.identity and bool(write.key) == (probe.kind in ("table", "file"))
        ]
        if probe.kind == "file" and not lookup.expr.call_stack:
            return found or list(self._accesses.handed_file(function, block, lookup))
        if probe.kind == "table" and any(isinstance(expr.node, ast.Constant) for expr in lookup.key[:1]):
            same = self._accesses.value_numbers.of
            return [write for write in found if same(write.key[0]) == same(lookup.key[0])]
        return found

    def _agree_on_key(self, lookup: Access, writes: list[Access]) -> tuple[Access, list[Access]]:
        """Where a method's signature is unknown, the arguments that the read and the write share are the key."""
        same = self._accesses.value_numbers.of
        looked_up = {same(expr) for expr in lookup.key} | {expr.text for expr in lookup.key}
        agreed = []
        for write in writes:
            if isinstance(write.expr.node, ast.Call) and len(lookup.key) > len(write.key):
                more = [expr for expr in write.value if same(expr) in looked_up or expr.text in looked_up]
                write = write._replace(key=(*write.key, *more), value=tuple(t for t in write.value if t not in more))
            agreed.append(write)
        matching = [
            write for write in agreed if all(same(expr) in looked_up or expr.text in looked_up for expr in write.key)
        ]
        return lookup, matching or agreed

    def _filled_at_once(self, function: Function, statement: ast.stmt, call: ast.Call) -> Iterator[Site]:
        if not isinstance(call.func, ast.Attribute):
            return
        expr = ScopedExpr(call, function)
        library = (
            None
            if call.func.attr == "setdefault"
            else cache_libraries.library_of(self._local, function, call.func.value)
        )
        if call.func.attr == "setdefault" and call.args:
            key, value = call.args[:1], call.args[1:] if isinstance(unwrap(call.args[-1]), ast.Call) else []
        elif known := self._accesses.signature(function, call, "fills"):
            if call.func.attr == "get_or_create" and not library:
                return
            key, value = known.given(call, "key"), known.given(call, "value")
        else:
            return
        if key and value and not is_empty(value[0]):
            store = expr.to(call.func.value)
            access = Access(
                store_location(self._local, store), expr, store, tuple(map(expr.to, key)), tuple(map(expr.to, value))
            )
            hit = function.statement_tree.following(statement) if not isinstance(statement, ast.Return) else []
            yield TableSite(
                function, access, [access], access.value, (), statement, hit, [statement], library, shared=hit
            )


def _ways(function: Function, guard: ast.stmt, hit_when: bool) -> tuple[list[ast.stmt], list[ast.stmt], list[ast.stmt]]:
    """What runs only after a hit, what only after a miss, and what after both."""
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
    if terminates(miss):
        return hit + rest * (not terminates(hit)), miss, []
    if any(isinstance(statement, ast.Return | ast.Continue) for statement in flatten(hit)):
        return hit, miss + rest, []
    return hit, miss, rest


def _is_filled_elsewhere(lookup: Access) -> bool:
    """With no write in view, only a name can say that the table holds this function's results."""
    node = lookup.expr.node
    name = last_name(lookup.store.node) + (last_name(node.func) if isinstance(node, ast.Call) else "")
    return (
        is_cache_name(name) and not lookup.expr.call_stack and lookup.place.lifetime in ("module", "class", "instance")
    )


def _site_type(probe: LookupPattern, writes: Sequence[Access]) -> type[Site]:
    is_mark = all(isinstance(expr.node, ast.Constant) for write in writes for expr in write.value)
    if probe.kind == "table":
        return SeenSetSite if is_mark else TableSite
    if probe.kind == "slot":
        is_boolean = is_mark and all(type(getattr(write.value[0].node, "value", None)) is bool for write in writes)
        return FlagSite if is_boolean else SlotSite
    return FileSite if probe.kind == "file" else StampSite


def _is_true(write: Access) -> bool:
    return getattr(write.value[0].node, "value", None) is True


def _made_in(write: Access, miss: list[ast.stmt]) -> bool:
    """A write that both ways reach, of a variable that holds the entry on one way and new work on the other."""
    definition = write.value[0].definition() if write.value and not write.expr.call_stack else None
    origins = [origin.binding for origin in definition.origins()] if definition else []
    return (
        bool(origins)
        and all(origins)
        and any(b and b.value and not is_empty(b.value) and among(b.statement, miss) for b in origins)
    )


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


def _reads_back(function: Function, lookup: Access, hit: list[ast.stmt]) -> bool:
    """Whether a hit loads the file as the result, as opposed to taking it as a sign that the work was done."""
    name = last_name(lookup.store.node)
    calls = (node for expression in work(hit) for node in ast.walk(expression) if isinstance(node, ast.Call))
    return not lookup.expr.call_stack and any(
        says(last_name(call.func), READING | {"open", "loads"}) and name in map(last_name, ast.walk(call))
        for call in calls
    )


def _work(miss: list[ast.stmt], writes: Sequence[Access], site_type: type[Site]) -> list[ast.expr]:
    """What a mark stands for: the whole way of a miss, or for a file what leads up to the write."""
    found = work(miss)
    if site_type is FileSite:
        last = max(write.node.end_lineno or 0 for write in writes)
        return [node for node in found if node.lineno <= last] + [
            t.node for w in writes for t in w.value if not t.call_stack
        ]
    return [node for node in found if not isinstance(node, ast.Constant)]
