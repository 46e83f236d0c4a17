"""KEY501: a flag or a single slot guards work that depends on each call's arguments."""

from collections.abc import Iterator

from keylint.analysis.facts import Facts
from keylint.rules.omitted import gaps
from keylint.rules.report import Report


def check(facts: Facts) -> Iterator[Report]:
    for gap in gaps(facts, "KEY501"):
        yield gap.report(
            f"This is done once, but it depends on {gap.listed}",
            f"A second call of {gap.function} with another {gap.either} gets what the first call left.",
            f"Key or stamp it by {gap.listed}.",
            lambda: None,
        )
