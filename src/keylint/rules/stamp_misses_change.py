"""KEY502: a saved stamp or a lazily filled attribute survives a change to what it stands for."""

from collections.abc import Iterator

from keylint.analysis.confidence import Evidence, Weight
from keylint.analysis.counters import missing_counters
from keylint.analysis.facts import Facts
from keylint.analysis.omissions import balances
from keylint.rules.omitted import gaps, key_node
from keylint.rules.report import Note, Report

_HALF_A_CLOCK = Evidence("half-a-clock", Weight.SUPPORTS, "one counter restarts whenever the other goes up")


def check(facts: Facts) -> Iterator[Report]:
    for gap in gaps(facts, "KEY502"):
        yield gap.report(
            f"The stored value is kept when {gap.either} changes",
            f"A call of {gap.function} after that change gets the result from before it.",
            f"Reset the stored value where {gap.either} changes.",
            lambda: None,
        )
    for balance in facts.once(balances):
        for change, _ in missing_counters(balance):
            name = f"{change.method.receiver}.{change.attribute}"
            yield Report(
                "KEY502",
                f"The stamp leaves out `{name}`",
                key_node(balance.site),
                [_HALF_A_CLOCK],
                [name],
                [Note(f"`{name}` goes up here", change.method.module, change.statement)],
                f"A call of `{balance.site.function.name}` after `{name}` went up can find an equal stamp and skip the work.",
                f"Add `{name}` to the stamp.",
                lambda: None,
            )
