"""KEY201: a parameter feeds the stored value but not the key."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.fixes.keys.widening import add_missing
from keylint.rules.omitted import gaps
from keylint.rules.remedies import add_to_key
from keylint.rules.report import Report


def check(facts: Facts) -> Iterator[Report]:
    for gap in gaps(facts, "KEY201"):
        yield gap.report(
            f"{gap.listed} {gap.verb('changes', 'change')} the cached value but {gap.verb('is', 'are')} not in the key",
            f"Two calls of {gap.function} that differ only in {gap.either} share one entry, "
            "so the second gets the first one's result.",
            add_to_key(gap),
            partial(add_missing, gap.omissions),
        )
