"""Stamps made of counters, such as `(self.generation, self.traces)`."""

from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.omissions import Balance
from keylint.analysis.stamps import companions
from keylint.analysis.state import Change, State


class MissingCounter(NamedTuple):
    change: Change
    """Where the counter that the stamp lacks goes up."""
    restart: Change
    """Where one of the two counters starts again, in the method that raises the other."""


def stamp_counters(balance: Balance) -> list[str]:
    """The attributes in a site's stamp or key that some method counts up."""
    site = balance.site
    reads = [*balance.key, *balance.dependencies.of_all(companion.current for companion in companions(site))]
    attributes = [read.input.path[0][1:] for read in reads if read.input.is_receiver and read.input.path]
    state = balance.state if attributes else None
    return [name for name in attributes if state and _counts(state, name)]


def missing_counters(balance: Balance) -> Iterator[MissingCounter]:
    """A counter that restarts whenever another goes up forms one clock with it; half of a clock repeats or stands."""
    site = balance.site
    held = stamp_counters(balance) if site.shape == "stamp" else []
    if not held or not (state := balance.state):
        return
    raised_in: dict[object, list[Change]] = {}
    for name in state.changes:
        for change in _counts(state, name):
            raised_in.setdefault(change.method, []).append(change)
    found: dict[str, MissingCounter] = {}
    for minor in (name for name in state.changes if _counts(state, name)):
        for restart in (change for change in state.later_changes(minor) if change.kind == "reset"):
            for major in raised_in.get(restart.method, ()):
                if (minor in held) != (major.attribute in held):
                    lacking = [major] if minor in held else _counts(state, minor)
                    others = (change.method for change in lacking if change.method is not site.function)
                    if not any(state.resets(method, site.place.attribute, site.function) for method in others):
                        found.setdefault(lacking[0].attribute, MissingCounter(lacking[0], restart))
    yield from found.values()


def own_counter(state: State, changes: list[Change]) -> Change | None:
    """A counter that goes up with each of these changes, and never starts again."""
    for name in state.changes:
        counts = _counts(state, name)
        is_steady = bool(counts) and all(change.kind == "count" for change in state.later_changes(name))
        if is_steady and {change.method for change in changes} <= {count.method for count in counts}:
            return counts[0]
    return None


def _counts(state: State, name: str) -> list[Change]:
    return [change for change in state.changes.get(name, ()) if change.kind == "count"]
