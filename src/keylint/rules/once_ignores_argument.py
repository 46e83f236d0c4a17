"""KEY501: a flag or a single slot guards work that depends on each call's arguments."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.fixes.stale.freshness import follow_arguments
from keylint.rules.omitted import Gap, gaps
from keylint.rules.report import Report


def check(facts: Facts) -> Iterator[Report]:
    for gap in gaps(facts, "KEY501"):
        yield gap.report(*_words(gap), partial(follow_arguments, facts, gap.omissions, gap.listed))


def _words(gap: Gap) -> tuple[str, str, str]:
    """The message, the collision and the remedy."""
    store, second = f"`{gap.site.lookup.store.text}`", f"A second call of {gap.function} with another {gap.either}"
    if gap.site.shape == "slot":
        return (
            f"{store} is filled once, but its value depends on {gap.listed}",
            f"{second} gets the value that was made for the first.",
            f"Keep one value for each {gap.listed}, or make it again when that differs from last time.",
        )
    if gap.site.shape == "flag":
        return (
            f"{store} lets this run once, but it depends on {gap.listed}",
            f"{second} skips the work, which was only done for the first.",
            f"Remember the {gap.listed} that the work was done for, and do it again when that differs.",
        )
    return (
        f"The stamp in {store} leaves out {gap.listed}, on which the guarded work depends",
        f"{second} finds an equal stamp and skips the work.",
        f"Add {gap.listed} to the stamp.",
    )
