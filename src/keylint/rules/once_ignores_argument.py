"""KEY501: a flag or a single slot guards work that depends on each call's arguments."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.analysis.sites.site import FlagSite, SlotSite
from keylint.fixes.stale.freshness import follow_arguments
from keylint.rules.omitted import MissingInputGroup, groups_of
from keylint.rules.report import Report


def check(facts: Facts) -> Iterator[Report]:
    for group in groups_of(facts, "KEY501"):
        yield group.report(*_words(group), partial(follow_arguments, facts, group.omissions, group.listed))


def _words(group: MissingInputGroup) -> tuple[str, str, str]:
    """The message, the collision and the remedy."""
    store, second = (
        f"`{group.site.lookup.store.text}`",
        f"A second call of {group.function} with another {group.either}",
    )
    if isinstance(group.site, SlotSite):
        return (
            f"{store} is filled once, but its value depends on {group.listed}",
            f"{second} gets the value that was made for the first.",
            f"Keep one value for each {group.listed}, or make it again when that differs from last time.",
        )
    if isinstance(group.site, FlagSite):
        return (
            f"{store} lets this run once, but it depends on {group.listed}",
            f"{second} skips the work, which was only done for the first.",
            f"Remember the {group.listed} that the work was done for, and do it again when that differs.",
        )
    return (
        f"The stamp in {store} leaves out {group.listed}, on which the guarded work depends",
        f"{second} finds an equal stamp and skips the work.",
        f"Add {group.listed} to the stamp.",
    )
