"""Sorts a module's fan-outs by what is wrong with them, so that each gets one finding."""

from typing import NamedTuple

from keylint.analysis.dataflow.access_paths import DependenceSet, Role, is_taint_source
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.distinct import Distinctness
from keylint.analysis.langgraph.fan_outs import FanOut, fan_outs
from keylint.analysis.langgraph.graphs import Graphs, Node
from keylint.analysis.langgraph.items import LateBinding, LostItem, late_bindings, lost_item
from keylint.analysis.langgraph.loops import Loop
from keylint.analysis.langgraph.payloads import entries
from keylint.analysis.langgraph.policies import KeyFunction, key_functions
from keylint.analysis.langgraph.sharing import Sharing, shared_objects


class Repeat(NamedTuple):
    """Two of the tasks can have the same key."""

    fan_out: FanOut
    loops: list[Loop]
    cached: list[Node]
    keys: list[KeyFunction]
    payloads_differ: bool = False
    """They do, but only in fields that the key function skips."""


class Faults(NamedTuple):
    shared: list[tuple[FanOut, list[Sharing]]]
    late: list[tuple[FanOut, list[LateBinding]]]
    lost: list[tuple[FanOut, LostItem]]
    repeats: list[Repeat]


def faults(facts: Facts) -> Faults:
    found = Faults([], [], [], [])
    for fan_out in fan_outs(facts):
        if shared := shared_objects(fan_out):
            found.shared.append((fan_out, shared))
        elif late := late_bindings(fan_out):
            found.late.append((fan_out, late))
        elif lost := lost_item(fan_out):
            found.lost.append((fan_out, lost))
        elif repeat := _repeat(facts, fan_out):
            found.repeats.append(repeat)
    return found


def _repeat(facts: Facts, fan_out: FanOut) -> Repeat | None:
    if _is_routing(fan_out):
        return None
    graphs = facts.once(Graphs)
    distinctness = Distinctness(facts.resolver, graphs.schema(fan_out.scope))
    loops = distinctness.repeating(fan_out.scope, fan_out.loops, fan_out.carried)
    if not loops and "cache_policy" not in facts.module.source.text:
        return None
    cached = [worker for worker in fan_out.workers if graphs.policy(worker) and graphs.has_cache(worker)]
    if not fan_out.node_names and len(cached) < len(fan_out.workers):
        cached = []
    keys = [key for worker in cached if (policy := graphs.policy(worker)) for key in key_functions(facts, policy)]
    if loops:
        return Repeat(fan_out, loops, cached, keys)
    for key in keys:
        keyed = _keyed(fan_out, key)
        if keyed is not None and (loops := distinctness.repeating(fan_out.scope, fan_out.loops, keyed)):
            return Repeat(fan_out, loops, cached, keys, payloads_differ=True)
    return None


def _is_routing(fan_out: FanOut) -> bool:
    """A loop over the names of nodes starts each of them once."""
    reads = fan_out.turns.of(fan_out.node)
    return any(is_taint_source(read.input) and not read.input.path and read.role < Role.TEST for read in reads)


def _keyed(fan_out: FanOut, key: KeyFunction) -> DependenceSet | None:
    """What the fields that a key function picks are made of, if the payload spells them all out."""
    given = entries(fan_out)
    if key.picks is None or not key.fields <= given.keys():
        return None
    return fan_out.turns.of_all(given[field] for field in key.fields)
