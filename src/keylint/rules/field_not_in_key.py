"""KEY202: the key takes some fields of an argument, and the value reads another."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.fixes.keys.widening import add_missing
from keylint.rules.omitted import groups_of
from keylint.rules.remedies import add_to_key
from keylint.rules.report import Report, listed


def check(facts: Facts) -> Iterator[Report]:
    for group in groups_of(facts, "KEY202"):
        holders = listed(list(dict.fromkeys(omission.input.name for omission in group.omissions)))
        keyed = [read.input.text for omission in group.omissions for read in omission.in_key]
        yield group.report(
            f"{group.listed} {group.verb('changes', 'change')} the cached value, "
            f"but the key takes only other parts of {holders}",
            f"Two calls of {group.function} that agree in {listed(list(dict.fromkeys(keyed)))} but differ in "
            f"{group.either} share one entry, so the second gets the first one's result.",
            add_to_key(group),
            partial(add_missing, group.omissions),
        )
