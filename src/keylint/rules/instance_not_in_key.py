"""KEY203: a store that instances share holds a value made from one instance's state."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.fixes.keys.widening import add_missing
from keylint.rules.omitted import groups_of
from keylint.rules.report import Report


def check(facts: Facts) -> Iterator[Report]:
    for group in groups_of(facts, "KEY203"):
        cls = group.site.function.owner_class
        instances = f"`{cls.name}` objects" if cls else "objects"
        is_fixed_key = group.site.decoration and not group.site.decoration.row.options
        yield group.report(
            f"All instances share this cache, but {group.listed} {group.verb('is', 'are')} not in its key",
            f"When two {instances} that differ in {group.either} call {group.function} with the same arguments, "
            "the second gets the first one's result.",
            f"Move the work to a cached function that takes {group.listed} among its arguments."
            if is_fixed_key
            else f"Add {group.listed} to the key, or give each instance a store of its own.",
            partial(add_missing, group.omissions),
        )
