"""How many entries the branch that one `Send` starts adds to a list, and after how many steps."""

import ast
from collections.abc import Iterator
from itertools import product
from typing import Literal, NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.fan_outs import send_arguments
from keylint.analysis.langgraph.graphs import END, Graphs, Node, node_names
from keylint.analysis.langgraph.path_counts import times_run
from keylint.analysis.langgraph.updates import Update, Updates
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import among, dotted, end, last_name, start, unwrap
from keylint.analysis.semantic.values import alternatives, sources, strings

Count = Literal["none", "one", "several", "any", "unknown"]
"""`any`: a list that is seen to have no fixed length. `unknown`: a value from out of sight."""

_LONGEST_BRANCH = 3
_MOST_HOPS = 6
_SPLITTING = frozenset({"split", "rsplit", "splitlines", "findall", "filter", "readlines"})


class Relay(NamedTuple):
    """A `Send` by which a branch goes on."""

    sender: Node
    function: Function
    payload: ScopedExpr


class Ending(NamedTuple):
    """One way for a branch to add to the list, or to end without doing so."""

    node: Node
    update: Update
    amount: Count
    relays: tuple[Relay, ...]


def endings(facts: Facts, node: Node, field: str, relays: tuple[Relay, ...] = ()) -> Iterator[Ending]:
    if not node.action:
        yield from _subgraph_endings(facts, node, field, relays)
        return
    routed = [
        (edge.router.function, ScopedExpr(result, edge.router.function))
        for edge in node.edges
        if edge.router
        for result in edge.router.function.results
    ]
    for update in facts.once(Updates).of(node.action.function):
        ways = [*routed, *([(update.function, update.goto)] if update.goto else [])]
        onward = [list(_relayed(facts, node, field, relays, *way)) for way in _choices(facts.resolver, ways)]
        later = [ending for found in onward for ending in found]
        if field in update.fields:
            counts = set(_counts(facts.resolver, update.fields[field], _MOST_HOPS))
            if counts == {"none"} and onward and all(onward):
                yield from later
            elif any(each.amount != "none" for each in later):
                yield Ending(node, update, "several", relays)
            else:
                yield from (Ending(node, update, count, relays) for count in sorted(counts))
            continue
        yield from later
        if not onward or not all(onward):
            yield Ending(node, update, "unknown" if update.is_open else "none", relays)


def written_fields(facts: Facts, node: Node) -> list[str]:
    """The fields that a node is seen to write or, if it only passes its payload on, those of its whole graph."""
    updates = facts.once(Updates)
    if subgraph := None if node.action else facts.once(Graphs).compiled(node.given):
        return [field for inner in subgraph.nodes if inner.action for field in written_fields(facts, inner)]
    own = updates.of(node.action.function) if node.action else []
    goes_on = any(each.goto for each in own) or any(edge.router for edge in node.edges)
    actions = [each.action for each in (node.graph.nodes if goes_on else [node]) if each.action]
    return list(
        dict.fromkeys(field for each in actions for update in updates.of(each.function) for field in update.fields)
    )


def _subgraph_endings(facts: Facts, worker: Node, field: str, relays: tuple[Relay, ...]) -> Iterator[Ending]:
    """A subgraph writes in one step. Its count is known if one node writes the field, and only the end follows that."""
    subgraph = facts.once(Graphs).compiled(worker.given)
    if not subgraph or not all(node.action for node in subgraph.nodes):
        return
    updates = {node: facts.once(Updates).of(node.action.function) for node in subgraph.nodes if node.action}
    writers = [node for node, own in updates.items() if any(each.is_open or field in each.fields for each in own)]
    if len(writers) != 1:
        return
    (writer,) = writers
    if any(each.goto for each in updates[writer]) or any(edge.targets != {END} for edge in writer.edges):
        return
    yield from (end._replace(node=worker, relays=relays) for end in endings(facts, writer, field))
    others = [edge for name, own in subgraph.edges.items() if name not in writer.names for edge in own]
    for router in (edge.router.function for edge in others if edge.router):
        for result in router.results:
            ways = alternatives(facts.resolver, ScopedExpr(result, router))
            if any(node_names(facts.resolver, way) == {END} for way in ways):
                yield Ending(worker, Update(router, result, {}), "none", relays)


def _choices(resolver: Resolver, ways: list[tuple[Function, ScopedExpr]]) -> Iterator[tuple[Function, ScopedExpr]]:
    for function, way in ways:
        for each in alternatives(resolver, way):
            is_single = isinstance(each.node, ast.List | ast.Tuple) and len(each.node.elts) == 1
            yield (
                function,
                each.to(each.node.elts[0]) if is_single and isinstance(each.node, ast.List | ast.Tuple) else each,
            )


def _relayed(
    facts: Facts, node: Node, field: str, relays: tuple[Relay, ...], function: Function, way: ScopedExpr
) -> Iterator[Ending]:
    if len(relays) < _LONGEST_BRANCH and (given := send_arguments(facts, way)):
        relay = Relay(node, function, way.to(given[1]))
        for following in node.graph.find(strings(facts.resolver, way.to(given[0]))):
            yield from endings(facts, following, field, (*relays, relay))


def _counts(resolver: Resolver, value: ScopedExpr, hops: int) -> Iterator[Count]:
    value = value.to(unwrap(value.node))
    match value.node:
        case ast.List(elts=parts) | ast.Tuple(elts=parts) if not any(isinstance(each, ast.Starred) for each in parts):
            yield "none" if not parts else "one" if len(parts) == 1 else "several"
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            sides = [set(_counts(resolver, value.to(side), hops)) for side in (left, right)]
            yield from (_sum(*pair) for pair in product(*sides))
        case ast.ListComp() | ast.List():
            yield "any"
        case ast.Call(func=func) if last_name(func) in _SPLITTING:
            yield "any"
        case ast.Call(func=ast.Name(id="list" | "sorted"), args=[inner]):
            yield from _counts(resolver, value.to(inner), hops)
        case ast.Name() if grown := _grown(value):
            yield grown
        case _:
            following = sources(resolver, value) if hops else []
            yield from (count for each in following for count in _counts(resolver, each, hops - 1))
            if not following:
                yield "unknown"


def _sum(one: Count, other: Count) -> Count:
    if "none" in (one, other):
        return other if one == "none" else one
    return "any" if "any" in (one, other) else "unknown" if "unknown" in (one, other) else "several"


def _grown(name: ScopedExpr) -> Count | None:
    """For a local list that is appended to."""
    if not isinstance(name.scope, Function) or not name.definition():
        return None
    calls = [
        (statement, call.func.attr)
        for statement, call in name.scope.statement_index.calls
        if isinstance(call.func, ast.Attribute) and dotted(call.func.value) == dotted(name.node)
    ]
    appends = {statement for statement, method in calls if method == "append"}
    if any(method == "extend" for _, method in calls):
        return "any"
    if not appends:
        return None
    body = name.scope.body
    before = [statement for statement in body if end(statement) <= start(name.node)]
    counts = times_run(before, appends) if all(among(each, before) for each in appends) else None
    return "unknown" if counts is None else "one" if counts == {1} else "any"
