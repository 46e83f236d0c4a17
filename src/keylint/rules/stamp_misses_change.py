"""KEY502: a saved stamp or a lazily filled attribute survives a change to what it stands for."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from keylint.analysis.coverage.counters import missing_counters, own_counter, stamp_counters
from keylint.analysis.coverage.external_mutations import ExternalWrite, external_writes, teardowns
from keylint.analysis.coverage.invalidation import changing_name, invalidations, learned, store_name
from keylint.analysis.coverage.key_coverage import KeyCoverage, MissingInput, coverages
from keylint.analysis.dataflow.mutations import Mutation
from keylint.analysis.facts import Facts
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.sites.site import Site
from keylint.analysis.verdict.evidence import Evidence, Weight, judge
from keylint.analysis.verdict.lookalikes import no_memo
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.editing.statements import planned
from keylint.fixes.plan import NoFix, Plan
from keylint.fixes.stale.freshness import follow_counters
from keylint.fixes.stale.resetting import add_resets
from keylint.rules.omitted import MissingInputGroup, groups_of, key_node
from keylint.rules.report import Note, Report, listed

_HALF_A_CLOCK = Evidence("half-a-clock", Weight.SUPPORTS, "one counter restarts whenever the other goes up")
_UNDONE = Evidence("undone", Weight.HINTS, "another method takes down what the flagged work set up")
_RESET_BY_HAND = Evidence(
    "reset-by-hand", Weight.HINTS, "outside code that assigns to it has to reset the store itself"
)


class MissingInvalidation(NamedTuple):
    """A change that leaves a stored value in place."""

    group: MissingInputGroup
    omission: MissingInput
    change: Mutation


def check(facts: Facts) -> Iterator[Report]:
    clocks = set()
    for coverage in facts.once(coverages):
        if counters := missing_counters(coverage):
            clocks.add(coverage.site.node)
            yield _lacks_counters(facts, coverage.site, counters, [_HALF_A_CLOCK])
        if coverage.site.shape in ("flag", "slot") and not no_memo(coverage):
            yield from (_survives_undoing(coverage, change) for change in islice(teardowns(coverage), 1))
            if found := list(external_writes(coverage)):
                yield _open_to_outsiders(coverage.site, found)
    forgetters: dict[tuple[Function, str], list[MissingInvalidation]] = {}
    for group in (group for group in groups_of(facts, "KEY502") if group.site.node not in clocks):
        first, lapses = group.omissions[0], _lapses(group)
        if any(map(learned, group.omissions)):
            yield _caches_weights(group)
        elif counter := _counter_for(first, lapses):
            yield _lacks_counters(facts, group.site, [counter], group.evidence)
        elif invalidations(first).examples and not invalidations(first).is_mostly_ignored:
            for lapse in lapses:
                forgetters.setdefault((lapse.change.method, judge(group.evidence)), []).append(lapse)
        else:
            yield _never_reset(facts, group, lapses)
    yield from (_forgets(facts, lapses) for lapses in forgetters.values())


def _lapses(group: MissingInputGroup) -> list[MissingInvalidation]:
    """Those that callers can bring about, if there are any."""
    found = [
        MissingInvalidation(group, each, change)
        for each in group.omissions
        for change in invalidations(each).unanswered(each)
    ]
    return [
        lapse for lapse in found if not invalidations(lapse.omission).is_internal(lapse.omission, lapse.change)
    ] or found


def _counter_for(omission: MissingInput, lapses: Sequence[MissingInvalidation]) -> Mutation | None:
    coverage = omission.coverage
    if not coverage.state or not coverage.site.key or not stamp_counters(coverage):
        return None
    return own_counter(coverage.state, [lapse.change for lapse in lapses])


def _spelled(name: str, function: Function, *, is_attribute: bool) -> str:
    return f"{function.receiver}.{name}" if is_attribute and function.receiver else name


def _lacks_counters(facts: Facts, site: Site, counts: Sequence[Mutation], evidence: Sequence[Evidence]) -> Report:
    names = [f"{site.function.receiver or count.method.receiver}.{count.attribute}" for count in counts]
    pairs = zip(names, counts, strict=True)
    return Report(
        "KEY502",
        f"The stamp leaves out {listed(names)}",
        key_node(site),
        evidence,
        names,
        [Note(f"`{name}` goes up here", count.method.module, count.statement) for name, count in pairs],
        f"A call of `{site.function.name}` after {listed(names, 'or')} went up can still skip the work.",
        f"Add {listed(names)} to the stamp.",
        partial(follow_counters, facts, site, names, listed(names)),
    )


def _survives_undoing(coverage: KeyCoverage, change: Mutation) -> Report:
    site, method, builder = coverage.site, change.method, FixBuilder(coverage.facts)
    name, flag = f"{site.function.receiver}.{change.attribute}{''.join(change.steps)}", site.lookup.store.text
    state = coverage.state or coverage.facts.global_state
    edit = partial(add_resets, builder, site, state, [(method, change.statement)])
    return Report(
        "KEY502",
        f"`{flag}` still says that the work is done after `{method.name}` has cleared `{name}`",
        site.node,
        [_UNDONE],
        [name],
        [Note(f"`{name}` is cleared here", method.module, change.statement)],
        f"A call of `{site.function.name}` after `{method.name}` skips the work that would set `{name}` again.",
        f"Reset `{flag}` in `{method.name}`.",
        partial(planned, builder, f"Reset `{flag}` in `{method.name}`", edit),
    )


def _open_to_outsiders(site: Site, found: Sequence[ExternalWrite]) -> Report:
    names = list(dict.fromkeys(f"{site.function.receiver}.{each.attribute}" for each in found))
    either = listed(names, "or")
    return Report(
        "KEY502",
        f"The stored value is kept when other code assigns to {either}",
        site.node,
        [_RESET_BY_HAND],
        names,
        [Note(f"`{each.attribute}` is assigned here", each.function.module, each.statement) for each in found],
        f"A call of `{site.function.name}` after an assignment to {either} gets the value that an earlier call stored.",
        f"Give {listed(names)} a property whose setter resets `{store_name(site)}`.",
        lambda: None,
    )


def _caches_weights(group: MissingInputGroup) -> Report:
    return group.report(
        f"The cached value is kept when the weights of {group.listed} change",
        f"A call of {group.function} after training, or after weights were loaded, gets the result of the old weights.",
        "Do not cache what is computed from learned weights; cache only the parts that do not read them.",
        lambda: None,
    )


def _never_reset(facts: Facts, group: MissingInputGroup, lapses: Sequence[MissingInvalidation]) -> Report:
    changers = listed(list(dict.fromkeys(lapse.change.method.name for lapse in lapses))[:3], "or")
    report = group.report(
        f"The stored value is kept when {group.either} changes",
        f"A call of {group.function} after {changers} gets the value that an earlier call stored.",
        f"Reset `{store_name(group.site)}` wherever {group.either} changes, or stop storing it.",
        partial(_plan, facts, lapses),
    )
    return report._replace(notes=[*report.notes, *map(_changed_here, lapses)])


def _changed_here(lapse: MissingInvalidation) -> Note:
    return Note(f"`{lapse.omission.name}` changes here", lapse.change.method.module, lapse.change.statement)


def _forgets(facts: Facts, lapses: Sequence[MissingInvalidation]) -> Report:
    group, omission, change = lapses[0]
    method, example = change.method, invalidations(omission).examples[0]
    is_attribute = bool(omission.attribute)
    names = list(dict.fromkeys(_spelled(changing_name(x.omission), method, is_attribute=is_attribute) for x in lapses))
    stores = listed(list(dict.fromkeys(store_name(lapse.group.site) for lapse in lapses)))
    sibling = example.change.method
    notes = [
        Note(f"`{store_name(group.site)}` is reused here", facts.module, group.site.node),
        Note(f"`{sibling.name}` resets it here", sibling.module, example.reset.statement),
    ]
    return Report(
        "KEY502",
        f"`{method.name}` changes {listed(names)} but does not reset {stores}",
        change.statement,
        group.evidence,
        names,
        notes,
        f"A call of {group.function} after `{method.name}` gets the value that an earlier call stored.",
        f"Reset {stores} here, as `{sibling.name}` does.",
        partial(_plan, facts, lapses),
    )


def _plan(facts: Facts, lapses: Sequence[MissingInvalidation]) -> Plan | None:
    builder = FixBuilder(facts)
    by_site: dict[int, list[MissingInvalidation]] = {}
    for lapse in lapses:
        by_site.setdefault(id(lapse.group.site), []).append(lapse)

    def edit() -> None:
        for own in by_site.values():
            group, omission, _ = own[0]
            kept = invalidations(omission)
            if not all(kept.may_drop(lapse.omission, lapse.change) for lapse in own):
                raise NoFix
            places = [(lapse.change.method, lapse.change.statement) for lapse in own]
            add_resets(builder, group.site, kept.state_of(omission), places, next(iter(kept.examples), None))

    stores = listed([store_name(own[0].group.site) for own in by_site.values()])
    return planned(builder, f"Reset {stores} after the change", edit, is_safe=True)
