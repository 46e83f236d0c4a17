"""KEY301: a fan-out to a cached node whose payloads can be equal."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.dataflow.access_paths import is_taint_source
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.faults import Repeat, faults
from keylint.analysis.langgraph.graphs import Graphs
from keylint.analysis.verdict.evidence import Evidence, Weight
from keylint.fixes.langgraph.repeats import REMEDY, add_position
from keylint.rules.report import Note, Report, listed

CACHED = Evidence("node-is-cached", Weight.SUPPORTS, "the node has a cache policy, so equal payloads share a key")
KEYED_ON_PURPOSE = Evidence("keyed-on-purpose", Weight.CAPS, "the payloads differ, and the key function says how much")
HOLDS_AN_ID = Evidence("holds-an-id", Weight.DOUBTS, "the payload holds an identifier that may be the item's own")


def check(facts: Facts) -> Iterator[Report]:
    for repeat in facts.once(faults).repeats:
        if repeat.cached:
            yield _report(facts, repeat)


def _report(facts: Facts, repeat: Repeat) -> Report:
    fan_out = repeat.fan_out
    nodes = listed(sorted({name for node in repeat.cached for name in node.names}), "or")
    policies = [policy for node in repeat.cached if (policy := facts.once(Graphs).policy(node))]
    evidence = [CACHED, KEYED_ON_PURPOSE] if repeat.payloads_differ else [CACHED]
    if any(
        is_taint_source(read.input) and read.input.path and read.input.last_name.endswith("_id")
        for read in fan_out.carried
    ):
        evidence.append(HOLDS_AN_ID)
    return Report(
        "KEY301",
        f"Two of these `Send`s to {f'cached node {nodes}' if nodes else 'a cached node'} can have the same cache key",
        fan_out.call,
        evidence,
        [],
        [Note("the node is cached here", policy.scope.module, policy.node) for policy in policies],
        "Two equal items make two tasks with one cache key. Only one of them gets the cached result, "
        "so the other runs again on every call.",
        REMEDY,
        partial(add_position, repeat),
    )
