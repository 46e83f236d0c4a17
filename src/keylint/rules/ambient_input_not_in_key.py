"""KEY207: the value reads state from outside the call, which can change."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.fixes.keys.widening import add_missing
from keylint.rules.omitted import groups_of
from keylint.rules.remedies import add_to_key
from keylint.rules.report import Report


def check(facts: Facts) -> Iterator[Report]:
    for group in groups_of(facts, "KEY207"):
        kinds = {omission.ambient.description for omission in group.omissions if omission.ambient}
        subject = f"The {kinds.pop()}{group.verb('', 's')} {group.listed}" if len(kinds) == 1 else group.listed
        yield group.report(
            f"{subject} {group.verb('changes', 'change')} the cached value "
            f"but {group.verb('is', 'are')} not in the key",
            f"A call of {group.function} after {group.either} has changed gets the result from before the change.",
            add_to_key(group),
            partial(add_missing, group.omissions),
        )
