"""KEY206: the key holds a lossy view of what the value uses whole."""

from collections.abc import Iterator

from keylint.analysis.facts import Facts
from keylint.rules.omitted import gaps
from keylint.rules.report import Report


def check(facts: Facts) -> Iterator[Report]:
    for gap in gaps(facts, "KEY206"):
        yield gap.report(
            f"The key holds only a view of {gap.listed}, but the cached value depends on more",
            f"Two calls of {gap.function} whose {gap.either} looks alike in the key share one entry, so the second gets the first one's result.",
            f"Key on all of {gap.listed}.",
            lambda: None,
        )
