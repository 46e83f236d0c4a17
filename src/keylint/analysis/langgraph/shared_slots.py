"""Fan-outs whose tasks write different results under one key of a dict that the graph merges."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.dataflow.access_paths import Dependence, DependenceSet, Role
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.actions import Action
from keylint.analysis.langgraph.channels import channel
from keylint.analysis.langgraph.distinct import Distinctness, is_identifier
from keylint.analysis.langgraph.fan_outs import FanOut
from keylint.analysis.langgraph.graphs import Node
from keylint.analysis.langgraph.loop_dependence import LoopDependence, is_unique, reads_of, variable
from keylint.analysis.langgraph.loops import Loop, names_in
from keylint.analysis.langgraph.updates import Updates
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.syntax import last_name
from keylint.analysis.semantic.values import alternatives


class SharedSlot(NamedTuple):
    fan_out: FanOut
    worker: Node
    action: Action
    field: str
    keys: list[ScopedExpr]
    loops: list[Loop]
    """Those that can give one key twice."""
    is_sure: bool
    """Whether the key has nothing of one of them, as opposed to a part of an item, which may well be unique."""


def shared_slots(fan_out: FanOut) -> Iterator[SharedSlot]:
    for worker in fan_out.named_workers:
        if worker.action:
            yield from _shared_slots(fan_out, worker, worker.action)


def _shared_slots(fan_out: FanOut, worker: Node, action: Action) -> Iterator[SharedSlot]:
    facts = fan_out.facts
    for field, entries in _merged_entries(facts, worker, action).items():
        keys, loops, is_sure = [], dict[Loop, None](), False
        for key, value in entries:
            if lost := dict(_lost_loops(fan_out, action, key, value)):
                keys.append(key)
                loops |= dict.fromkeys(lost)
                is_sure |= any(lost.values())
        if keys:
            yield SharedSlot(fan_out, worker, action, field, keys, list(loops), is_sure)


def _merged_entries(facts: Facts, worker: Node, action: Action) -> dict[str, list[tuple[ScopedExpr, ScopedExpr]]]:
    """The keys and values that a worker writes to each field whose reducer lets a later entry replace an earlier."""
    found: dict[str, list[tuple[ScopedExpr, ScopedExpr]]] = {}
    for update in facts.once(Updates).of(action.function):
        for field, written in update.fields.items():
            for made in alternatives(facts.resolver, written):
                declared = channel(facts.resolver, worker.graph, field) if isinstance(made.node, ast.Dict) else None
                if declared and declared.reducer == "merges" and isinstance(made.node, ast.Dict):
                    pairs = zip(made.node.keys, made.node.values, strict=True)
                    found.setdefault(field, []).extend((made.to(key), made.to(value)) for key, value in pairs if key)
    return found


def _lost_loops(fan_out: FanOut, action: Action, key: ScopedExpr, value: ScopedExpr) -> Iterator[tuple[Loop, bool]]:
    """The loops whose iterations can write different values under one key, and whether each is sure to."""
    function, turns = action.function, fan_out.turns
    own = LoopDependence(fan_out.facts.resolver, function, [Loop(function.node)]).of(key)
    held = fan_out.through(action, own) | turns.of(fan_out.node)
    if (
        is_unique(own)
        or is_unique(held)
        or (isinstance(key.node, ast.Constant) and isinstance(value.node, ast.Constant))
    ):
        return
    needed = fan_out.through(action, fan_out.facts.dependencies.of(value))
    repeating = fan_out.facts.once(Distinctness).repeating(fan_out.scope, fan_out.loops, held)
    is_made_for_it = _is_computed(fan_out, action, key)
    for loop in repeating:
        in_key = reads_of(loop, held)
        if loop.only_counts:
            if not turns.reaches(loop, held):
                yield loop, not is_made_for_it
        elif loop.iterable and turns.reaches(loop, needed):
            if not in_key:
                if not _is_told_by_inner_items(fan_out, loop, held):
                    yield loop, not is_made_for_it and not _has_inner_items(fan_out, loop, held)
            elif lacking := [each for each in reads_of(loop, needed) if not any(_holds(k, each) for k in in_key)]:
                yield loop, _are_independent(loop, in_key, lacking)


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
