"""KEY402: a result in memory is found by path, while the file can change."""

from collections.abc import Iterator

from keylint.analysis.facts import Facts
from keylint.rules.omitted import gaps
from keylint.rules.report import Report


def check(facts: Facts) -> Iterator[Report]:
    for gap in gaps(facts, "KEY402"):
        yield gap.report(
            f"The cached value is reused whatever {gap.listed} now {gap.verb('holds', 'hold')}",
            f"A call of {gap.function} after {gap.either} was written gets what the file held before.",
            "Put the file's stamp or digest in the key.",
            lambda: None,
        )
