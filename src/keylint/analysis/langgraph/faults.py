"""Sorts a module's fan-outs by what is wrong with them, so that each fault gets one finding."""

from typing import NamedTuple

from keylint.analysis.dataflow.access_paths import DependenceSet, Role, is_taint_source
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.distinct import Distinctness
from keylint.analysis.langgraph.fan_outs import FanOut, fan_outs
from keylint.analysis.langgraph.graphs import Node
from keylint.analysis.langgraph.items import LateBinding, LostItem, late_bindings, lost_item
from keylint.analysis.langgraph.loops import Loop
from keylint.analysis.langgraph.misalignment import Misalignment, misalignments
from keylint.analysis.langgraph.policies import KeyFunction, key_functions
from keylint.analysis.langgraph.samples import Samples, called_samples, sent_samples
from keylint.analysis.langgraph.shared_slots import SharedSlot, shared_slots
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
    samples: list[Samples]
    misaligned: list[Misalignment]
    slots: list[SharedSlot]


def faults(facts: Facts) -> Faults:
    """Equal payloads to a node that is not cached count only where no harm of theirs is seen."""
    found = Faults([], [], [], [], list(called_samples(facts)), facts.once(misalignments), [])
    misaligned = {fan_out for each in found.misaligned for fan_out in each.fan_outs}
    for fan_out in facts.once(fan_outs):
        if shared := shared_objects(fan_out):
            found.shared.append((fan_out, shared))
        elif late := late_bindings(fan_out):
            found.late.append((fan_out, late))
        elif lost := lost_item(fan_out):
            found.lost.append((fan_out, lost))
        else:
            slots, repeat = list(shared_slots(fan_out)), _repeat(facts, fan_out)
            found.slots.extend(slots)
            if repeat and repeat.cached:
                found.repeats.append(repeat)
            elif samples := sent_samples(fan_out):
                found.samples.append(samples)
            elif repeat and not slots and fan_out not in misaligned:
                found.repeats.append(repeat)
    return found


def _repeat(facts: Facts, fan_out: FanOut) -> Repeat | None:
    if _is_routing(fan_out):
        return None
    distinctness = facts.once(Distinctness)
    loops = distinctness.repeating(fan_out.scope, fan_out.loops, fan_out.carried)
    cached = [worker for worker in fan_out.workers if worker.is_cached]
    if not fan_out.node_names and len(cached) < len(fan_out.workers):
        cached = []
    keys = [key for worker in cached if worker.policy for key in key_functions(facts, worker.policy)]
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
    if key.picks is None or not key.fields <= fan_out.entries.keys():
        return None
    return fan_out.turns.of_all(fan_out.entries[field] for field in key.fields)
