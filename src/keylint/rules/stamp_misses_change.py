"""KEY502: a saved stamp or a lazily filled attribute survives a change to what it stands for."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from keylint.analysis.coverage.external_mutations import ExternalWrite
from keylint.analysis.coverage.invalidation import invalidations, learned, store_name
from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.mutations import Mutation
from keylint.analysis.facts import Facts
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.sites.site import Site
from keylint.analysis.verdict.evidence import judge
from keylint.analysis.verdict.records import JudgedInput, MissingCounter, Teardown, reported
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.editing.statements import planned
from keylint.fixes.plan import NoFix, Plan, decline, weakest
from keylint.fixes.stale.freshness import follow_counters
from keylint.fixes.stale.resetting import add_resets
from keylint.rules.omitted import MissingInputGroup, by_site, groups_of, key_node
from keylint.rules.report import Note, Report, listed


class MissingInvalidation(NamedTuple):
    """A change that leaves a stored value in place."""

    group: MissingInputGroup
    omission: MissingInput
    change: Mutation


def check(facts: Facts) -> Iterator[Report]:
    yield from (_lacks_counters(facts, found) for found in by_site(reported(facts, "KEY502", MissingCounter)))
    yield from (_survives_undoing(each, cause.change) for each, cause in reported(facts, "KEY502", Teardown))
    yield from map(_open_to_outsiders, by_site(reported(facts, "KEY502", ExternalWrite)))
    forgetters: dict[tuple[Function, str], list[MissingInvalidation]] = {}
    for group in groups_of(facts, "KEY502"):
        first, lapses = group.omissions[0], _lapses(group)
        if any(map(learned, group.omissions)):
            yield _caches_weights(group)
        elif invalidations(first).examples and not invalidations(first).is_mostly_ignored:
            for lapse in lapses:
                forgetters.setdefault((lapse.change.method, judge(group.evidence)), []).append(lapse)
        else:
            yield _never_reset(facts, group, lapses)
    yield from (_forgets(facts, lapses) for lapses in forgetters.values())


def _lapses(group: MissingInputGroup) -> list[MissingInvalidation]:
    """For each input, the changes that callers can bring about, or else all of its changes."""
    found: list[MissingInvalidation] = []
    for each in group.omissions:
        changes = invalidations(each).unanswered(each)
        public = [change for change in changes if not invalidations(each).is_internal(each, change)]
        found += (MissingInvalidation(group, each, change) for change in public or changes)
    return found


def _lacks_counters(facts: Facts, found: Sequence[tuple[JudgedInput, MissingCounter]]) -> Report:
    site, evidence = found[0][0].site, found[0][0].evidence
    pairs = {each.name: cause.increment for each, cause in found}.items()
    names = [name for name, _ in pairs]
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
        [each for each, _ in found],
    )


def _survives_undoing(judged: JudgedInput, change: Mutation) -> Report:
    coverage = judged.coverage
    site, method, builder = coverage.site, change.method, FixBuilder(coverage.facts)
    name, flag = judged.name, site.lookup.store.text
    state = coverage.state or coverage.facts.global_state
    edit = partial(add_resets, builder, site, state, [(method, change.statement)])
    return Report(
        "KEY502",
        f"`{flag}` still says that the work is done after `{method.name}` has cleared `{name}`",
        site.node,
        judged.evidence,
        [name],
        [Note(f"`{name}` is cleared here", method.module, change.statement)],
        f"A call of `{site.function.name}` after `{method.name}` skips the work that would set `{name}` again.",
        f"Reset `{flag}` in `{method.name}`.",
        partial(planned, builder, f"Reset `{flag}` in `{method.name}`", edit),
        [judged],
    )


def _open_to_outsiders(judged: Sequence[tuple[JudgedInput, ExternalWrite]]) -> Report:
    site, found = judged[0][0].site, [write for _, write in judged]
    names = list(dict.fromkeys(each.name for each, _ in judged))
    either = listed(names, "or")
    return Report(
        "KEY502",
        f"The stored value is kept when other code assigns to {either}",
        site.node,
        judged[0][0].evidence,
        names,
        [Note(f"`{each.attribute}` is assigned here", each.function.module, each.statement) for each in found],
        f"A call of `{site.function.name}` after an assignment to {either} gets the value that an earlier call stored.",
        f"Give {listed(names)} a property whose setter resets `{store_name(site)}`.",
        partial(decline, "the attribute is assigned from outside its class", found[0].function, found[0].statement),
        [each for each, _ in judged],
    )


def _caches_weights(group: MissingInputGroup) -> Report:
    return group.report(
        f"The cached value is kept when the weights of {group.listed} change",
        f"A call of {group.function} after training, or after weights were loaded, gets the result of the old weights.",
        "Do not cache what is computed from learned weights; cache only the parts that do not read them.",
        partial(decline, "weights change in place, where no reset can follow", group.site.function, group.site.node),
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
    names = list(dict.fromkeys(lapse.omission.name for lapse in lapses))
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
        list(
            dict.fromkeys(each for lapse in lapses for each in lapse.group.inputs if each.name == lapse.omission.name)
        ),
    )


def _plan(facts: Facts, lapses: Sequence[MissingInvalidation]) -> Plan:
    builder = FixBuilder(facts)
    lapses_at: dict[Site, list[MissingInvalidation]] = {}
    for lapse in lapses:
        lapses_at.setdefault(lapse.group.site, []).append(lapse)

    shown = []
    for own in lapses_at.values():
        group, omission, _ = own[0]
        kept = invalidations(omission)
        for lapse in own:
            if not kept.may_drop(lapse.omission, lapse.change):
                reason = "the stored value may not be one that can be dropped and made again at this point"
                raise NoFix(reason, lapse.change.method, lapse.change.statement)
        places = [(lapse.change.method, lapse.change.statement) for lapse in own]
        shown.append(add_resets(builder, group.site, kept.state_of(omission), places, next(iter(kept.examples), None)))
    stores = listed([store_name(own[0].group.site) for own in lapses_at.values()])
    return builder.plan(f"Reset {stores} after the change", weakest(shown))
