"""KEY203: a store that instances share holds a value made from one instance's state."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.fixes.keys.widening import add_missing
from keylint.rules.omitted import gaps
from keylint.rules.report import Report


def check(facts: Facts) -> Iterator[Report]:
    for gap in gaps(facts, "KEY203"):
        cls = gap.site.function.owner_class
        instances = f"`{cls.name}` objects" if cls else "objects"
        is_fixed_key = gap.site.decoration and not gap.site.decoration.row.options
        yield gap.report(
            f"All instances share this cache, but {gap.listed} {gap.verb('is', 'are')} not in its key",
            f"When two {instances} that differ in {gap.either} call {gap.function} with the same arguments, "
            "the second gets the first one's result.",
            f"Move the work to a cached function that takes {gap.listed} among its arguments."
            if is_fixed_key
            else f"Add {gap.listed} to the key, or give each instance a store of its own.",
            partial(add_missing, gap.omissions),
        )
