"""KEY305: a fan-out's results are paired with its items by position, and the two can get out of step."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.faults import faults
from keylint.analysis.langgraph.misalignment import Misalignment, Slip
from keylint.analysis.langgraph.pairings import checks_lengths
from keylint.analysis.verdict.evidence import Evidence, Weight
from keylint.fixes.langgraph.result_positions import pair_by_position
from keylint.rules.report import Note, Report

OUT_OF_STEP = Evidence("out-of-step", Weight.SUPPORTS, "only one result for each item, in one step, keeps their order")
COUNT_UNKNOWN = Evidence("count-unknown", Weight.DOUBTS, "the list from out of sight may always have one entry")
REDUCER_UNKNOWN = Evidence("reducer-unknown", Weight.DOUBTS, "the reducer is out of sight, and may restore the order")
LENGTHS_CHECKED = Evidence("lengths-checked", Weight.DOUBTS, "too few or too many results are noticed")

_SLIPS: dict[Slip, str] = {
    "skipped": "an item can get no `Send`",
    "resent": "an item can get several `Send`s",
    "reordered": "the items are filtered or reordered before they are sent",
    "none": "a branch can give no result",
    "several": "a branch can give several results",
    "any": "a branch can give any number of results",
    "later": "a branch can take a further step",
    "unknown": "a branch may not give exactly one result",
}


def check(facts: Facts) -> Iterator[Report]:
    for found in facts.once(faults).misaligned:
        cause = found.causes[0]
        notes = [Note("paired here", each.scope.module, each.node) for each in found.pairings]
        yield Report(
            "KEY305",
            f"`{found.results}` is paired with `{found.items}` by position, but {_SLIPS[cause.slip]}",
            found.fan_outs[0].place,
            _evidence(found),
            [],
            [Note(_SLIPS[cause.slip], cause.scope.module, cause.node), *notes],
            "Once one item's result is missing, doubled or late, the results after it land on the wrong items.",
            "Send each item's position, return it with the result, and pair by that.",
            partial(pair_by_position, facts, found),
        )


def _evidence(found: Misalignment) -> list[Evidence]:
    slips = {cause.slip for cause in found.causes}
    if slips == {"unknown"}:
        return [OUT_OF_STEP, COUNT_UNKNOWN]
    if not found.declared:
        return [OUT_OF_STEP, REDUCER_UNKNOWN]
    is_noticed = slips.isdisjoint({"later", "reordered"}) and all(map(checks_lengths, found.pairings))
    return [OUT_OF_STEP, LENGTHS_CHECKED] if is_noticed else [OUT_OF_STEP]
