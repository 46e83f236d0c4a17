"""KEY303: the tasks of a fan-out all get the same payload, or the same object in it."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.fan_outs import FanOut
from keylint.analysis.langgraph.faults import faults
from keylint.analysis.langgraph.items import LateBinding, LostItem
from keylint.analysis.langgraph.sharing import Sharing
from keylint.analysis.semantic.syntax import spelling
from keylint.analysis.verdict.evidence import Evidence, Weight
from keylint.fixes.langgraph.shared_payloads import add_item, bind_now, copy_shared
from keylint.rules.report import Note, Report, listed

CHANGED_AFTER_SENDING = Evidence(
    "changed-after-sending", Weight.SUPPORTS, "no task starts before the loop ends, so each sees the last change"
)
ONLY_GROWS = Evidence("only-grows", Weight.DOUBTS, "every task may be meant to see the finished collection")
ITEM_LEFT_OUT = Evidence("item-left-out", Weight.SUPPORTS, "a task knows nothing but its payload")
ITEM_USED_OTHERWISE = Evidence("item-used-otherwise", Weight.DOUBTS, "the loop may hand the item on in another way")


def check(facts: Facts) -> Iterator[Report]:
    found = facts.once(faults)
    yield from (_shared(*each) for each in found.shared)
    yield from (_late(*each) for each in found.late)
    yield from (_lost(*each) for each in found.lost)


def _shared(fan_out: FanOut, sharings: list[Sharing]) -> Report:
    names = list(dict.fromkeys(spelling(each.mutation.target) for each in sharings))
    only_grows = all(each.exposure.is_nested and not each.mutation.overwrites for each in sharings)
    return Report(
        "KEY303",
        f"Every `Send` holds the same {listed(names)}, which the loop goes on changing",
        fan_out.place,
        [CHANGED_AFTER_SENDING, ONLY_GROWS] if only_grows else [CHANGED_AFTER_SENDING],
        [],
        [Note("changed here on every turn", fan_out.scope.module, each.mutation.node) for each in sharings],
        "The tasks for the first and the last item get one object, so both see what the last turn left in it.",
        "Send a fresh object on each turn.",
        partial(copy_shared, fan_out, sharings),
    )


def _late(fan_out: FanOut, late: list[LateBinding]) -> Report:
    names = list(dict.fromkeys(name for each in late for name in each.names))
    return Report(
        "KEY303",
        f"A lambda in the payload reads {listed(names)} only after the loop has ended",
        fan_out.place,
        [CHANGED_AFTER_SENDING],
        names,
        [Note("this runs after the loop", fan_out.scope.module, each.function) for each in late],
        "The tasks for the first and the last item both see the last item.",
        f"Put the value itself in the payload, or bind it at once with `{names[0]}={names[0]}`.",
        partial(bind_now, fan_out, late),
    )


def _lost(fan_out: FanOut, lost: LostItem) -> Report:
    return Report(
        "KEY303",
        f"{listed(lost.names)} never {'reach' if len(lost.names) > 1 else 'reaches'} the payload of this `Send`",
        fan_out.place,
        [ITEM_LEFT_OUT, ITEM_USED_OTHERWISE] if lost.is_used_otherwise else [ITEM_LEFT_OUT],
        lost.names,
        [Note("the item comes from here", fan_out.scope.module, lost.loop.target)] if lost.loop.target else [],
        "The tasks for two different items get equal payloads, so they do the same work.",
        "Put the item in the payload. If the loop only counts, name its variable `_`.",
        partial(add_item, fan_out, lost),
    )
