"""KEY207: the value reads state from outside the call, which can change."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.fixes.keys.widening import add_missing
from keylint.rules.omitted import gaps
from keylint.rules.remedies import add_to_key
from keylint.rules.report import Report


def check(facts: Facts) -> Iterator[Report]:
    for gap in gaps(facts, "KEY207"):
        kinds = {omission.ambient.description for omission in gap.omissions if omission.ambient}
        subject = f"The {kinds.pop()}{gap.verb('', 's')} {gap.listed}" if len(kinds) == 1 else gap.listed
        yield gap.report(
            f"{subject} {gap.verb('changes', 'change')} the cached value but {gap.verb('is', 'are')} not in the key",
            f"A call of {gap.function} after {gap.either} has changed gets the result from before the change.",
            add_to_key(gap),
            partial(add_missing, gap.omissions),
        )
