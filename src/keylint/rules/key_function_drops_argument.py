"""KEY205: a decorator's key, or a home-made memoizer's, ignores an argument that the function uses."""

from collections.abc import Iterator

from keylint.analysis.facts import Facts
from keylint.rules.omitted import gaps
from keylint.rules.report import Report


def check(facts: Facts) -> Iterator[Report]:
    for gap in gaps(facts, "KEY205"):
        yield gap.report(
            f"{gap.listed} {gap.verb('changes', 'change')} the cached value but {gap.verb('is', 'are')} not in the key",
            f"Two calls of {gap.function} that differ only in {gap.either} share one entry, so the second gets the first one's result.",
            f"Add {gap.listed} to the key.",
            lambda: None,
        )
