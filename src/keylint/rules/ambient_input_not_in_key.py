"""KEY207: the value reads state from outside the call, which can change."""

from collections.abc import Iterator

from keylint.analysis.facts import Facts
from keylint.rules.omitted import gaps
from keylint.rules.report import Report


def check(facts: Facts) -> Iterator[Report]:
    for gap in gaps(facts, "KEY207"):
        yield gap.report(
            f"{gap.listed} {gap.verb('changes', 'change')} the cached value but {gap.verb('is', 'are')} not in the key",
            f"A call of {gap.function} after {gap.either} has changed gets the result from before the change.",
            f"Add {gap.listed} to the key.",
            lambda: None,
        )
