"""KEY202: the key takes some fields of an argument, and the value reads another."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.fixes.keys.widening import add_missing
from keylint.rules.omitted import gaps
from keylint.rules.remedies import add_to_key
from keylint.rules.report import Report, listed


def check(facts: Facts) -> Iterator[Report]:
    for gap in gaps(facts, "KEY202"):
        holders = listed(list(dict.fromkeys(omission.input.name for omission in gap.omissions)))
        keyed = [read.input.text for omission in gap.omissions for read in omission.in_key]
        yield gap.report(
            f"{gap.listed} {gap.verb('changes', 'change')} the cached value, "
            f"but the key takes only other parts of {holders}",
            f"Two calls of {gap.function} that agree in {listed(list(dict.fromkeys(keyed)))} but differ in "
            f"{gap.either} share one entry, so the second gets the first one's result.",
            add_to_key(gap),
            partial(add_missing, gap.omissions),
        )
