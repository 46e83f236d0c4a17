"""Fan-outs whose results are paired with their items by position, although the two can get out of step."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.branches import Ending, endings, written_fields
from keylint.analysis.langgraph.channels import Channel, channel, sequence_name
from keylint.analysis.langgraph.fan_outs import FanOut, fan_outs
from keylint.analysis.langgraph.graphs import Graph
from keylint.analysis.langgraph.loops import Loop
from keylint.analysis.langgraph.origins import Origins
from keylint.analysis.langgraph.pairings import Pairing, Pairings
from keylint.analysis.langgraph.path_counts import times_run
from keylint.analysis.langgraph.updates import Updates
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function, Scope
from keylint.analysis.semantic.statement_tree import LOOPS
from keylint.analysis.semantic.syntax import dotted

Slip = Literal["skipped", "resent", "reordered", "none", "several", "any", "later", "unknown"]
"""The first three happen in the loop: an item gets no `Send`, gets many, or changes place. The rest, in a branch."""

_REORDERING = frozenset({"sorted", "set", "reversed", "dict.fromkeys"})


class Cause(NamedTuple):
    slip: Slip
    scope: Scope
    node: ast.expr | ast.stmt


class Misalignment(NamedTuple):
    fan_outs: list[FanOut]
    """The `Send`s of one loop whose branches write the results."""
    graph: Graph
    items: str
    results: str
    declared: Channel | None
    pairings: list[Pairing]
    endings: list[Ending]
    causes: list[Cause]
    """The surest first."""


def misalignments(facts: Facts) -> list[Misalignment]:
    by_loop: dict[ast.AST, list[FanOut]] = {}
    for fan_out in facts.once(fan_outs):
        by_loop.setdefault(fan_out.loops[0].extent, []).append(fan_out)
    return [found for group in by_loop.values() for found in _misalignments(facts, group)]


def _misalignments(facts: Facts, group: list[FanOut]) -> Iterator[Misalignment]:
    loop, scope = group[0].loops[0], group[0].scope
    items, reordering = _items(facts, ScopedExpr(loop.iterable, scope)) if loop.iterable else ("", None)
    workers = [worker for each in group for worker in each.named_workers] if items else []
    for graph, results in dict.fromkeys(
        (node.graph, field) for node in workers for field in written_fields(facts, node)
    ):
        pairings = facts.once(Pairings).of(graph, items, results) if results != items else []
        declared = channel(facts.resolver, graph, results) if pairings else None
        if not pairings or (declared and declared.reducer != "concatenates"):
            continue
        ends = {each: _endings(facts, each, graph, results) for each in group}
        senders = [each for each in group if any(end.amount != "none" for end in ends[each])]
        found = [end for each in senders for end in ends[each]]
        causes = [*_loop_causes(loop, senders, reordering), *_branch_causes(found)] if senders else []
        if causes:
            yield Misalignment(senders, graph, items, results, declared, pairings, found, causes)


def _endings(facts: Facts, fan_out: FanOut, graph: Graph, results: str) -> list[Ending]:
    return [end for node in fan_out.named_workers if node.graph is graph for end in endings(facts, node, results)]


def _items(facts: Facts, iterable: ScopedExpr) -> tuple[str, ScopedExpr | None]:
    """The field that a loop goes through, and what drops or moves some of its items on the way."""
    if field := _written_to(facts, iterable) or sequence_name(facts.resolver, iterable):
        return field, None
    found = iterable.resolved()
    match found.node:
        case (
            ast.Call(func=ast.Name(id="enumerate" | "list"), args=[inner, *_])
            | ast.Call(func=ast.Name(id="range"), args=[ast.Call(func=ast.Name(id="len"), args=[inner])])
            | ast.Subscript(value=inner, slice=ast.Slice(lower=None, step=None))
            | ast.ListComp(generators=[ast.comprehension(iter=inner, ifs=[])])
        ):
            return _items(facts, found.to(inner))
        case ast.ListComp(generators=[ast.comprehension(iter=inner)]) | ast.Call(ast.Name("filter"), [_, inner]):
            return _items(facts, found.to(inner))[0], found
        case ast.Call(func=func, args=[inner]) if dotted(func) in _REORDERING:
            return _items(facts, found.to(inner))[0], found
    given = facts.once(Origins).given(found)
    return sequence_name(facts.resolver, given[0]) if len(given) == 1 else "", None


def _written_to(facts: Facts, iterable: ScopedExpr) -> str:
    """The field in which a node leaves the items that it also sends."""
    definition = iterable.definition()
    if not definition or not isinstance(iterable.scope, Function):
        return ""
    updates = (each for each in facts.once(Updates).of(iterable.scope) if each.goto)
    return next(
        (name for each in updates for name, value in each.fields.items() if value.definition() is definition), ""
    )


def _loop_causes(loop: Loop, senders: list[FanOut], reordering: ScopedExpr | None) -> Iterator[Cause]:
    scope = senders[0].scope
    if reordering:
        yield Cause("reordered", reordering.scope, reordering.node)
    for inner in (each.loops[1] for each in senders if len(each.loops) > 1):
        yield Cause("resent", scope, inner.iterable or inner.extent)
    yield from (Cause("skipped", scope, test) for test in loop.tests)
    if isinstance(loop.extent, LOOPS):
        counts = times_run(loop.extent.body, {scope.statement_tree.statement_of(each.call) for each in senders})
        if counts - {1}:
            yield Cause("skipped" if 0 in counts else "resent", scope, loop.target or loop.extent)


def _branch_causes(found: list[Ending]) -> Iterator[Cause]:
    for end in found:
        if end.amount not in ("one", "unknown"):
            yield Cause(end.amount, end.update.function, end.update.place)
    shortest = min(len(end.relays) for end in found)
    for relay in (end.relays[shortest] for end in found if len(end.relays) > shortest):
        yield Cause("later", relay.payload.scope, relay.payload.node)
    for end in found:
        if end.amount == "unknown" and not end.update.is_open:
            yield Cause("unknown", end.update.function, end.update.place)
