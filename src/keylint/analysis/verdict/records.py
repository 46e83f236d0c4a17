"""The result of the analysis: one record for each site, with a verdict on each input that its key leaves out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeVar

from keylint.analysis.coverage.counters import missing_counters, own_counter, stamp_counters
from keylint.analysis.coverage.external_mutations import ExternalWrite, external_writes, teardowns
from keylint.analysis.coverage.invalidation import invalidations
from keylint.analysis.coverage.key_coverage import KeyCoverage, MissingInput
from keylint.analysis.coverage.mismatches import Mismatch, mismatch_of
from keylint.analysis.coverage.shared_stores import functions_sharing_a_store
from keylint.analysis.dataflow.mutations import Mutation
from keylint.analysis.facts import Facts
from keylint.analysis.semantic.syntax import start
from keylint.analysis.sites.site import FlagSite, Site, SlotSite
from keylint.analysis.verdict.cached_nodes import judged_nodes
from keylint.analysis.verdict.codes import code_of
from keylint.analysis.verdict.disagreement import mismatch_evidence
from keylint.analysis.verdict.evidence import Evidence, Verdict, Weight, judge
from keylint.analysis.verdict.lookalikes import no_memo
from keylint.analysis.verdict.rebound_keys import explaining_code
from keylint.analysis.verdict.weigh import evidence
from keylint.reporting.findings import SiteId

_HALF_A_CLOCK = Evidence("half-a-clock", Weight.SUPPORTS, "one counter restarts whenever the other goes up")
_UNDONE = Evidence("undone", Weight.HINTS, "another method takes down what the flagged work set up")
_RESET_BY_HAND = Evidence(
    "reset-by-hand", Weight.HINTS, "outside code that assigns to it has to reset the store itself"
)
_ONE_STORE = Evidence("one-store", Weight.SUPPORTS, "the library's key holds the arguments, but not the function")


class MissingCounter(NamedTuple):
    """A counter that a stamp lacks."""

    increment: Mutation


class Teardown(NamedTuple):
    """A method that takes down what flagged work set up, and leaves the flag raised."""

    change: Mutation


class SharedStore(NamedTuple):
    """An earlier function whose decorator uses the same store, under keys that do not name the function."""

    earlier: Site


Cause = MissingInput | Mismatch | MissingCounter | Teardown | ExternalWrite | SharedStore
C = TypeVar("C", bound=Cause)


@dataclass(eq=False)
class JudgedInput:
    """Something that a site's value depends on and its key leaves out."""

    coverage: KeyCoverage
    name: str
    """As the source spells it. With the site's id, it identifies the input."""
    code: str
    cause: Cause
    evidence: list[Evidence]

    @property
    def site(self) -> Site:
        return self.coverage.site

    @property
    def verdict(self) -> Verdict:
        return judge(self.evidence)


class JudgedSite(NamedTuple):
    id: SiteId
    coverage: KeyCoverage
    inputs: list[JudgedInput]


def judged_sites(facts: Facts) -> dict[Site, JudgedSite]:
    """In source order, with the cached nodes of LangGraph last."""
    found: dict[Site, JudgedSite] = {}
    seen: Counter[tuple[str, str]] = Counter()
    earlier = dict(functions_sharing_a_store(facts))
    for site in sorted(facts.sites, key=lambda site: start(site.node)):
        coverage = KeyCoverage(facts, site)
        inputs = [*_missing_inputs(coverage), *_mismatched(coverage), *_outside_changes(coverage)]
        if site in earlier:
            inputs.append(JudgedInput(coverage, site.function.name, "KEY205", SharedStore(earlier[site]), [_ONE_STORE]))
        place = site.function.qualified_name, site.lookup.store.text
        found[site] = JudgedSite(SiteId(*place, seen[place]), coverage, inputs)
        seen[place] += 1
    for site_id, node, omitted in judged_nodes(facts):
        inputs = [JudgedInput(node, each.name, "KEY304", each.missing, each.evidence) for each in omitted]
        found[node.site] = JudgedSite(site_id, node, inputs)
    return found


def reported(facts: Facts, code: str, kind: type[C]) -> Iterator[tuple[JudgedInput, C]]:
    """The inputs under one code that are not accepted and have that kind of cause."""
    for record in facts.once(judged_sites).values():
        for each in record.inputs:
            if each.code == code and isinstance(each.cause, kind) and each.verdict != "accepted":
                yield each, each.cause


def _missing_inputs(coverage: KeyCoverage) -> Iterator[JudgedInput]:
    site, lookalike = coverage.site, no_memo(coverage)
    counters = missing_counters(coverage)
    yield from (_counter(coverage, count, [_HALF_A_CLOCK]) for count in counters)
    for missing in coverage.omissions:
        code = code_of(missing)
        if missing.kind == "state" and counters:
            continue
        if code in ("KEY201", "KEY202", "KEY206") and (cause := explaining_code(coverage.facts, site, missing.input)):
            found = [_explained_by(cause)]
        else:
            found = [lookalike] if lookalike else evidence(missing)
        count = _own_counter(missing) if missing.kind == "state" and judge(found) != "accepted" else None
        yield _counter(coverage, count, found) if count else JudgedInput(coverage, missing.name, code, missing, found)


def _explained_by(code: str) -> Evidence:
    return Evidence("rebound-key", Weight.ACCEPTS, f"it is missing because the key is rebound, which {code} reports")


def _own_counter(missing: MissingInput) -> Mutation | None:
    """For a stamp made of counters, the one that goes up with each change to the input."""
    coverage = missing.coverage
    if not coverage.state or not coverage.site.key or not stamp_counters(coverage):
        return None
    return own_counter(coverage.state, invalidations(missing).unanswered(missing))


def _counter(coverage: KeyCoverage, count: Mutation, found: list[Evidence]) -> JudgedInput:
    name = f"{coverage.site.function.receiver or count.method.receiver}.{count.attribute}"
    return JudgedInput(coverage, name, "KEY502", MissingCounter(count), found)


def _mismatched(coverage: KeyCoverage) -> Iterator[JudgedInput]:
    facts, site = coverage.facts, coverage.site
    if mismatch := mismatch_of(facts, site):
        cause = explaining_code(facts, site)
        found = [_explained_by(cause)] if cause else mismatch_evidence(facts, mismatch)
        for name in mismatch.names or [", ".join(key.text for key in site.key)]:
            yield JudgedInput(coverage, name, "KEY204", mismatch, found)


def _outside_changes(coverage: KeyCoverage) -> Iterator[JudgedInput]:
    site = coverage.site
    if not isinstance(site, FlagSite | SlotSite) or no_memo(coverage):
        return
    for change in islice(teardowns(coverage), 1):
        name = f"{site.function.receiver}.{change.attribute}{''.join(change.steps)}"
        yield JudgedInput(coverage, name, "KEY502", Teardown(change), [_UNDONE])
    for write in external_writes(coverage):
        yield JudgedInput(coverage, f"{site.function.receiver}.{write.attribute}", "KEY502", write, [_RESET_BY_HAND])
