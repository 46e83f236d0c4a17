"""KEY302: a fan-out whose payloads can be equal, to a node that is not known to be cached."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.faults import faults
from keylint.analysis.verdict.evidence import Evidence, Weight
from keylint.fixes.langgraph.repeats import REMEDY, number_repeats
from keylint.rules.report import Report

NO_CACHE_IN_VIEW = Evidence("no-cache-in-view", Weight.CAPS, "nothing in view is harmed by equal payloads")


def check(facts: Facts) -> Iterator[Report]:
    for repeat in facts.once(faults).repeats:
        if not repeat.cached:
            yield Report(
                "KEY302",
                "Two of these `Send`s can have equal payloads, which would share a key if their node were cached",
                repeat.fan_out.place,
                [NO_CACHE_IN_VIEW],
                [],
                [],
                "If the node is cached, two equal items make two tasks with one cache key, "
                "and one of them runs again on every call.",
                REMEDY,
                partial(number_repeats, repeat),
            )
