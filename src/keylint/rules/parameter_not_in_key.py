"""KEY201: a parameter feeds the stored value but not the key."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.fixes.keys.widening import add_missing
from keylint.rules.omitted import groups_of
from keylint.rules.remedies import add_to_key
from keylint.rules.report import Report


def check(facts: Facts) -> Iterator[Report]:
    for group in groups_of(facts, "KEY201"):
        yield group.report(
            f"{group.listed} {group.verb('changes', 'change')} the cached value "
            f"but {group.verb('is', 'are')} not in the key",
            f"Two calls of {group.function} that differ only in {group.either} share one entry, "
            "so the second gets the first one's result.",
            add_to_key(group),
            partial(add_missing, group.omissions),
        )
