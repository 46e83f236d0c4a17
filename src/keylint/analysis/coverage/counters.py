"""Stamps made of counters, such as `(self.generation, self.traces)`."""

from collections.abc import Iterator

from keylint.analysis.coverage.key_coverage import KeyCoverage
from keylint.analysis.dataflow.mutations import Mutation, MutationIndex
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.sites.site import StampSite
from keylint.analysis.sites.version_fields import version_fields


def stamp_counters(coverage: KeyCoverage) -> list[str]:
    """The attributes in a site's stamp or key that some method counts up."""
    site = coverage.site
    reads = [*coverage.key, *coverage.dependencies.of_all(version.current for version in version_fields(site))]
    attributes = [read.input.path[0][1:] for read in reads if read.input.is_receiver and read.input.path]
    state = coverage.state if attributes else None
    return [name for name in attributes if state and _counts(state, name)]


def missing_counters(coverage: KeyCoverage) -> list[Mutation]:
    """Where the counters that a stamp lacks go up.

    A minor counter restarts whenever a major one goes up, and the two form a clock. The minor one alone repeats, and
    the major one alone stands still between restarts, which matters to work that depends on each call's arguments.
    """
    site = coverage.site
    held = stamp_counters(coverage) if isinstance(site, StampSite) else []
    if not held or not (state := coverage.state):
        return []
    clocks = list(_clocks(state))
    if any(major.attribute in held and minor.attribute in held for major, minor in clocks):
        return []
    lacking = [major for major, minor in clocks if minor.attribute in held]
    if any(read.input.kind == "parameter" and not read.input.is_receiver for read in coverage.value):
        lacking += (minor for major, minor in clocks if major.attribute in held)
    unanswered = (each for each in lacking if not state.resets(each.method, site.place.attribute, site.function))
    return list({change.attribute: change for change in unanswered}.values())


def _clocks(state: MutationIndex) -> Iterator[tuple[Mutation, Mutation]]:
    """Where each major counter goes up, and where its minor one does."""
    raised_in: dict[Function, list[Mutation]] = {}
    for name in state.changes:
        for change in _counts(state, name):
            raised_in.setdefault(change.method, []).append(change)
    for name in (name for name in state.changes if _counts(state, name)):
        restarts = [change.method for change in state.later_changes(name) if change.kind == "reset"]
        for major in raised_in.get(restarts[0], ()) if restarts else ():
            raisers = {change.method for change in _counts(state, major.attribute)}
            is_steady = all(change.kind != "reset" for change in state.later_changes(major.attribute))
            if is_steady and raisers.issuperset(restarts):
                yield major, _counts(state, name)[0]


def own_counter(state: MutationIndex, changes: list[Mutation]) -> Mutation | None:
    """A counter that goes up with each of these changes, and never starts again."""
    for name in state.changes:
        counts = _counts(state, name)
        is_steady = bool(counts) and all(change.kind == "count" for change in state.later_changes(name))
        if is_steady and {change.method for change in changes} <= {count.method for count in counts}:
            return counts[0]
    return None


def _counts(state: MutationIndex, name: str) -> list[Mutation]:
    return [change for change in state.changes.get(name, ()) if change.kind == "count"]
