"""Stamps made of counters, such as `(self.generation, self.traces)`."""

from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.omissions import Balance
from keylint.analysis.state import Change


class MissingCounter(NamedTuple):
    change: Change
    """Where the counter that the stamp lacks goes up."""
    restart: Change
    """Where one of the two counters starts again, in the method that raises the other."""


def stamp_counters(balance: Balance) -> list[str]:
    state = balance.state
    if balance.site.shape != "stamp" or not state:
        return []
    attributes = [read.input.path[0][1:] for read in balance.key if read.input.is_receiver and read.input.path]
    return [name for name in attributes if any(change.kind == "count" for change in state.changes.get(name, ()))]


def missing_counters(balance: Balance) -> Iterator[MissingCounter]:
    """A counter that restarts whenever another goes up forms one clock with it; half of a clock repeats or stands."""
    held, state = stamp_counters(balance), balance.state
    if not held or not state:
        return
    counts = {name: [c for c in changes if c.kind == "count"] for name, changes in state.changes.items()}
    counts = {name: found for name, found in counts.items() if found}
    for minor in counts:
        for restart in (change for change in state.later_changes(minor) if change.kind == "reset"):
            for major in (name for name in counts if name != minor):
                raised = next((change for change in counts[major] if change.method is restart.method), None)
                if raised and minor in held and major not in held:
                    if not state.resets(restart.method, balance.site.place.attribute):
                        yield MissingCounter(raised, restart)
                elif raised and major in held and minor not in held:
                    if not any(
                        state.resets(c.method, balance.site.place.attribute)
                        for c in counts[minor]
                        if c.method is not balance.site.function
                    ):
                        yield MissingCounter(counts[minor][0], restart)
