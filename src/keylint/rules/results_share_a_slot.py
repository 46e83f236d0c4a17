"""KEY306: several tasks of a fan-out write different results under one key of a merged dict."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.faults import faults
from keylint.analysis.verdict.evidence import Evidence, Weight
from keylint.fixes.langgraph.result_keys import widen_result_key
from keylint.rules.report import Note, Report

LAST_WRITE_WINS = Evidence("last-write-wins", Weight.SUPPORTS, "a dict keeps one value for each key")
MAY_BE_UNIQUE = Evidence("may-be-unique", Weight.DOUBTS, "what the key takes from an item may tell all items apart")


def check(facts: Facts) -> Iterator[Report]:
    for slot in facts.once(faults).slots:
        module = slot.fan_out.scope.module
        loops = [Note("the key does not tell these apart", module, loop.iterable or loop.extent) for loop in slot.loops]
        keys = [each.key for each in slot.entries]
        gathered = [each.gathering.made for each in slot.entries if each.gathering]
        yield Report(
            "KEY306",
            f"Several of these `Send`s can write to `{slot.field}` under the same key, so only one result survives",
            slot.fan_out.place,
            [LAST_WRITE_WINS] if slot.is_sure else [LAST_WRITE_WINS, MAY_BE_UNIQUE],
            [],
            [
                *(Note("the result is stored under this key", key.scope.module, key.node) for key in keys),
                *(Note("the results become a dict here", made.scope.module, made.node) for made in gathered),
                *loops,
            ],
            "Two tasks return their results under one key, and merging them keeps only the later one.",
            "Put what tells the tasks apart in the payload and in that key, or collect the results in a list.",
            partial(widen_result_key, slot),
        )
