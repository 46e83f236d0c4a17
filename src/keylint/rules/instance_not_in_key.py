"""KEY203: a store that instances share holds a value made from one instance's state."""

from collections.abc import Iterator

from keylint.analysis.facts import Facts
from keylint.rules.omitted import gaps
from keylint.rules.report import Report


def check(facts: Facts) -> Iterator[Report]:
    for gap in gaps(facts, "KEY203"):
        yield gap.report(
            f"All instances share this cache, but {gap.listed} {gap.verb('is', 'are')} not in its key",
            f"When two instances that differ in {gap.either} call {gap.function} alike, the second gets the first one's result.",
            f"Add {gap.listed} to the key, or give each instance its own store.",
            lambda: None,
        )
