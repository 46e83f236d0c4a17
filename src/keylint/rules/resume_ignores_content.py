"""KEY401: a result on disk is found by id or path, while the work reads files that can change."""

from collections.abc import Iterator

from keylint.analysis.facts import Facts
from keylint.rules.omitted import gaps
from keylint.rules.report import Report


def check(facts: Facts) -> Iterator[Report]:
    for gap in gaps(facts, "KEY401"):
        yield gap.report(
            f"The saved result is reused whatever {gap.listed} now {gap.verb('holds', 'hold')}",
            f"A run after {gap.either} was edited gets the result of the run before.",
            f"Put a digest of {gap.listed} in the saved result's identity.",
            lambda: None,
        )
