"""What code does to stores. A function's effects are summarised in its own terms and applied at each call of it."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from keylint.analysis.dataflow.value_numbers import ValueNumbering
from keylint.analysis.models import sql
from keylint.analysis.models.vocabulary import READING, WRITING, says
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import expressions, flatten, is_logging, last_name, unwrap
from keylint.analysis.sites.direct_effects import DirectEffects, StoreEffect
from keylint.analysis.sites.lookups import LARGEST_HELPER, LookupPattern, helper_lookups
from keylint.analysis.sites.site import Access
from keylint.analysis.sites.store_locations import StoreLocation, store_location

_DEPTH = 3
"""How many helpers deep a summary looks."""

CallFilter = Callable[[Function, ast.Call], bool]


class Lookup(NamedTuple):
    """A lookup that a branch depends on."""

    effect: StoreEffect
    hit_when: bool
    """The outcome of the branch's test on a hit."""


class StoreEffects:
    def __init__(self, resolver: Resolver, local_resolver: Resolver) -> None:
        self._resolver = resolver
        self._local = local_resolver
        self.direct = DirectEffects(resolver, local_resolver)
        self.value_numbers = ValueNumbering()
        self._lookups: dict[tuple[Function, int], list[Lookup]] = {}
        self._changes: dict[tuple[Function, int], list[StoreEffect]] = {}

    def located(self, effect: StoreEffect) -> Access:
        """The effect with the store that it reaches, as seen from the outermost of its callers."""
        if effect.medium == "file":
            place = self.file(effect.store)
        elif effect.medium == "sql":
            place = StoreLocation("elsewhere", None, f"table {effect.compartment}")
        elif effect.medium == "function":
            place = StoreLocation("elsewhere", None, effect.compartment)
        else:
            place = store_location(self._local, effect.store)
            place = place.inner(effect.compartment) if effect.compartment else place
        return Access(place, effect.expr, effect.store, effect.key, effect.value, effect.medium)

    def file(self, path: ScopedExpr) -> StoreLocation:
        return StoreLocation("disk", None, str(self.value_numbers.of(path)))

    def lookups(self, function: Function, pattern: LookupPattern, depth: int = _DEPTH) -> Iterator[Lookup]:
        """What a pattern reads: for a call, first as the source of its function shows, then as its name suggests."""
        if pattern.kind == "call" and isinstance(pattern.node, ast.Call) and depth:
            call = self._helper(function, pattern.node, self._resolver)
            for effect, hit_when in self.lookups_by(call.callee, depth - 1) if call else ():
                if call and self._is_the_callers(applied := effect.applied_at(call)):
                    yield Lookup(applied, hit_when == pattern.hit_when)
        if direct := self.direct.lookup(function, pattern):
            yield Lookup(direct, pattern.hit_when)

    def lookups_by(self, helper: Function, depth: int = _DEPTH - 1) -> list[Lookup]:
        """The keyed lookups that a function does for its caller. One that fills what it misses is a memo instead."""
        if (helper, depth) not in self._lookups:
            found = self._lookups[helper, depth] = []
            for pattern in helper_lookups(helper):
                if pattern.kind in ("table", "file") or (pattern.kind == "call" and _may_look_up(pattern)):
                    found += (each for each in self.lookups(helper, pattern, depth) if not self._fills(helper, each))
        return self._lookups[helper, depth]

    def changes(
        self, function: Function, block: Sequence[ast.stmt], opens: CallFilter, depth: int = _DEPTH
    ) -> Iterator[StoreEffect]:
        """The writes and invalidations in a block. `opens` says for which calls another module may be read."""
        statements = flatten(block)
        for statement in statements:
            yield from self.direct.assignments(function, statement)
        near = function.module.functions_by_name
        for statement in statements:
            for node in _calls(statement):
                if is_logging(node):
                    continue
                is_far = opens(function, node)
                if depth and (is_far or last_name(node.func) in near):
                    call = self._helper(function, node, self._resolver if is_far else self._local)
                    if call:
                        yield from (effect.applied_at(call) for effect in self.changes_by(call.callee, depth - 1))
                yield from self.direct.changes(function, statement, node)

    def changes_by(self, helper: Function, depth: int = _DEPTH - 1) -> list[StoreEffect]:
        """What a function writes and invalidates, in its own terms."""
        if (helper, depth) not in self._changes:
            self._changes[helper, depth] = []
            self._changes[helper, depth] = list(self.changes(helper, helper.body, is_named_as_write, depth))
        return self._changes[helper, depth]

    def writes(
        self, function: Function, block: Sequence[ast.stmt], opens: CallFilter | None = None
    ) -> Iterator[Access]:
        return self._of_kind("write", self.changes(function, block, opens or is_named_as_write))

    def _of_kind(self, kind: Literal["write", "invalidate"], effects: Iterable[StoreEffect]) -> Iterator[Access]:
        return (self.located(effect) for effect in effects if effect.kind == kind)

    def _helper(self, function: Function, node: ast.Call, resolver: Resolver) -> Call | None:
        if self.direct.is_declared(node):
            return None
        call = resolver.call(function, node)
        is_fit = call and call.callee is not function and len(call.callee.statements) <= LARGEST_HELPER
        return call if is_fit else None

    def _is_the_callers(self, effect: StoreEffect) -> bool:
        """As opposed to a look at a field of a record, or into a table that the helper has just made."""
        is_field = effect.medium == "table" and isinstance(effect.key[0].node, ast.Constant)
        place = self.located(effect).place
        return not is_field and (place.lifetime != "call" or place.owner is effect.expr.outermost.scope)

    def _fills(self, helper: Function, lookup: Lookup) -> bool:
        """Whether the helper computes and stores what it misses. Putting an entry back is no such thing."""
        store = self.located(lookup.effect).place.identity
        return any(
            write.place.identity == store and any(map(_is_computed, write.value))
            for write in self._of_kind("write", self.changes_by(helper, 1))
        )


def is_named_as_write(function: Function, call: ast.Call) -> bool:
    """Whether a call is of an imported function or another object's method that says it stores something."""
    name = last_name(call.func)
    return says(name, WRITING) and len(call.args) + len(call.keywords) > 1 and name not in ("add", "insert", "dump")


def _may_look_up(pattern: LookupPattern) -> bool:
    return bool(pattern.key) or last_name(pattern.store) in sql.FETCHING


def _is_computed(value: ScopedExpr) -> bool:
    node = value.resolved().node
    return isinstance(node, ast.Call) and last_name(node) not in ("pop", "get") and not says(last_name(node), READING)


def _calls(statement: ast.stmt) -> Iterator[ast.Call]:
    """The call that a statement makes, and those that are its arguments or its receiver, as in `tuple(load(path))`."""
    pending = [unwrap(node) for node in expressions(statement)] if not isinstance(statement, ast.If | ast.While) else []
    for node in pending:
        if isinstance(node, ast.Call):
            yield node
            pending += map(unwrap, node.args)
            pending += [unwrap(node.func.value)] if isinstance(node.func, ast.Attribute) else []
        elif isinstance(node, ast.BoolOp):
            pending += map(unwrap, node.values[1:])
        elif isinstance(node, ast.IfExp):
            pending += (unwrap(node.body), unwrap(node.orelse))
