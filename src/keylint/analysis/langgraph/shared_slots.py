"""Fan-outs whose tasks write different results under one key of a dict."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from keylint.analysis.dataflow.access_paths import Dependence, DependenceSet, Role
from keylint.analysis.langgraph.actions import Action
from keylint.analysis.langgraph.distinct import Distinctness, is_identifier
from keylint.analysis.langgraph.fan_outs import FanOut
from keylint.analysis.langgraph.graphs import Graph, Graphs, Node
from keylint.analysis.langgraph.loop_dependence import LoopDependence, is_unique, reads_of, variable
from keylint.analysis.langgraph.loops import Loop, names_in
from keylint.analysis.langgraph.merged_entries import Entry, merged_entries
from keylint.analysis.langgraph.policies import fields_of
from keylint.analysis.langgraph.updates import Updates
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.syntax import last_name


class SharedSlot(NamedTuple):
    fan_out: FanOut
    worker: Node
    action: Action
    field: str
    entries: list[Entry]
    loops: list[Loop]
    """Those that can give one key twice."""
    is_sure: bool
    """Whether the key has nothing of one of them, as opposed to a part of an item, which may well be unique."""


def shared_slots(fan_out: FanOut) -> Iterator[SharedSlot]:
    for worker in fan_out.named_workers:
        if worker.action:
            yield from _shared_slots(fan_out, worker, worker.action)
        elif subgraph := fan_out.facts.once(Graphs).compiled(worker.given):
            kept = _unchanged_fields(fan_out, subgraph)
            for action in (node.action for node in subgraph.nodes if node.action and kept):
                yield from _shared_slots(fan_out, worker, action, kept)


def _unchanged_fields(fan_out: FanOut, subgraph: Graph) -> set[str]:
    """The fields of the payload that every node of a subgraph gets as they were sent."""
    kept = set(fan_out.entries)
    for node in subgraph.nodes:
        updates = fan_out.facts.once(Updates).of(node.action.function) if node.action else []
        if not updates or any(each.is_open for each in updates):
            return set()
        kept.difference_update(*(each.fields for each in updates))
    return kept


def _shared_slots(fan_out: FanOut, worker: Node, action: Action, kept: set[str] | None = None) -> Iterator[SharedSlot]:
    """In a subgraph, only keys that are made of the `kept` fields can be traced to the loops."""
    by_field: dict[str, dict[Entry, dict[Loop, bool]]] = {}
    for entry in merged_entries(fan_out.facts, worker.graph, action.function):
        reads = (read.input for read in fan_out.facts.dependencies.of(entry.key) if read.input.name == action.state)
        if kept is not None and not all(each.path and fields_of(each)[0] in kept for each in reads):
            continue
        if lost := dict(_lost_loops(fan_out, action, entry.key, entry.value)):
            by_field.setdefault(entry.field, {})[entry] = lost
    for field, entries in by_field.items():
        loops = [loop for loop in fan_out.loops if any(loop in lost for lost in entries.values())]
        is_sure = any(True in lost.values() for lost in entries.values())
        yield SharedSlot(fan_out, worker, action, field, list(entries), loops, is_sure)


def _lost_loops(fan_out: FanOut, action: Action, key: ScopedExpr, value: ScopedExpr) -> Iterator[tuple[Loop, bool]]:
    """The loops whose iterations can write different values under one key, and whether each is sure to."""
    function, turns = action.function, fan_out.turns
    own = LoopDependence(fan_out.facts.resolver, function, [Loop(function.node)]).of(key)
    held = fan_out.through(action, own) | turns.of(fan_out.node)
    needed = fan_out.through(action, fan_out.facts.dependencies.of(value))
    is_common = not any(reads_of(loop, needed) for loop in fan_out.loops) and _is_plain(value)
    # A fixed key with a plain value that all tasks share is a note on the run, and no result.
    if is_unique(own) or is_unique(held) or (is_common and isinstance(key.node, ast.Constant)):
        return
    distinctness = fan_out.facts.once(Distinctness)
    repeating = distinctness.repeating(fan_out.scope, fan_out.loops, held)
    is_made_for_it = _is_computed(fan_out, action, key)
    for loop in repeating:
        in_key = reads_of(loop, held)
        if loop.only_counts:
            if not turns.reaches(loop, held) or _wraps_around(loop):
                yield loop, not is_made_for_it
        elif distinctness.has_copies(fan_out.scope, loop):
            yield loop, not is_made_for_it
        elif loop.iterable and turns.reaches(loop, needed):
            if not in_key:
                if not _is_told_by_inner_items(fan_out, loop, held):
                    yield loop, not is_made_for_it and not _has_inner_items(fan_out, loop, held)
            elif lacking := [each for each in reads_of(loop, needed) if not any(_holds(k, each) for k in in_key)]:
                yield loop, _are_independent(loop, in_key, lacking)


@lru_cache(maxsize=4)
def _wraps_around(loop: Loop) -> bool:
    """Whether the only thing worked out from the count is one remainder, as in `judges[n % len(judges)]`."""
    uses = [
        node
        for node in ast.walk(loop.extent)
        if isinstance(node, ast.BinOp | ast.Subscript | ast.Call | ast.Compare)
        and any(isinstance(child, ast.Name) and child.id in loop.names for child in ast.iter_child_nodes(node))
    ]
    match uses:
        case [ast.BinOp(left=ast.Name(), op=ast.Mod())]:
            return True
    return False


def _is_plain(value: ScopedExpr) -> bool:
    return not any(isinstance(node, ast.Call) for node in ast.walk(value.resolved().node))


def _holds(key: Dependence, value: Dependence) -> bool:
    return key.input.holds(value.input) or is_identifier(key) or key.input.last_name.endswith("_id")


def _is_computed(fan_out: FanOut, action: Action, key: ScopedExpr) -> bool:
    """Whether the key comes out of a call, which may make a new one each time."""
    reads = fan_out.facts.dependencies.of(key)
    return any(read.role in (Role.RECEIVER, Role.CALLED) for read in reads)


def _inner_reads(fan_out: FanOut, loop: Loop, held: DependenceSet) -> list[Dependence]:
    """What the key takes from the items that inner loops find in this loop's own. Their positions repeat."""
    found: list[Dependence] = []
    for inner in fan_out.loops[fan_out.loops.index(loop) + 1 :]:
        if inner.iterable and not inner.only_counts:
            is_inside = fan_out.turns.reaches(loop, fan_out.turns.of(ScopedExpr(inner.iterable, fan_out.scope)))
            index = inner.names[:1] if last_name(inner.iterable) == "enumerate" else []
            reads = reads_of(inner, held) if is_inside else []
            found += (read for read in reads if read.input.root not in [variable(inner, name) for name in index])
    return found


def _has_inner_items(fan_out: FanOut, loop: Loop, held: DependenceSet) -> bool:
    return bool(_inner_reads(fan_out, loop, held))


def _is_told_by_inner_items(fan_out: FanOut, loop: Loop, held: DependenceSet) -> bool:
    return any(
        is_identifier(read) or read.input.last_name.endswith("_id") for read in _inner_reads(fan_out, loop, held)
    )


def _are_independent(loop: Loop, in_key: list[Dependence], lacking: list[Dependence]) -> bool:
    """Whether the loop goes through a product, of which the key lacks a whole factor."""
    if not loop.target or not isinstance(loop.iterable, ast.Call) or last_name(loop.iterable.func) != "product":
        return False
    return len(names_in(loop.target)) > 1 and bool(
        {each.input.root for each in lacking} - {k.input.root for k in in_key}
    )
