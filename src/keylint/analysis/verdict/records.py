"""The result of the analysis: one record for each site, with a verdict on each input that its key leaves out."""

from collections import Counter
from collections.abc import Iterable, Iterator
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
from keylint.analysis.langgraph.node_sites import NodeSite
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.syntax import start
from keylint.analysis.sites.site import FlagSite, Site, SlotSite
from keylint.analysis.verdict.cached_nodes import judged_nodes
from keylint.analysis.verdict.codes import code_of
from keylint.analysis.verdict.confirmations import confirmation
from keylint.analysis.verdict.disagreement import mismatch_evidence
from keylint.analysis.verdict.doubts import doubt
from keylint.analysis.verdict.evidence import Evidence, Verdict, Weight, judge
from keylint.analysis.verdict.model import features_of, weighed
from keylint.analysis.verdict.purposes import CACHE, Purpose, purpose_of
from keylint.analysis.verdict.rebound_keys import explaining_code
from keylint.analysis.verdict.refutations import refutation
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
    features: tuple[str, ...] = ()
    """Those that apply to it, where no proof decides."""

    @property
    def site(self) -> Site:
        return self.coverage.site

    @property
    def verdict(self) -> Verdict:
        return judge(self.evidence)


class JudgedSite:
    """A site with its purpose and the verdicts on its inputs, each worked out when it is first asked for."""

    def __init__(self, site_id: SiteId, coverage: KeyCoverage, known: Iterable[JudgedInput] = ()) -> None:
        self.id, self.coverage = site_id, coverage
        self._known = list(known)

    @lazy
    def purpose(self) -> Purpose:
        return CACHE if isinstance(self.coverage.site, NodeSite) else purpose_of(self.coverage)

    @lazy
    def candidates(self) -> list[JudgedInput]:
        """The inputs that may be reported. What is no cache needs no look at its value for this."""
        coverage = self.coverage
        if isinstance(coverage.site, NodeSite):
            return self._known
        found = [_counter(coverage, count, [_HALF_A_CLOCK]) for count in missing_counters(coverage)]
        if self.purpose is CACHE:
            found += _missing_inputs(coverage, is_state_explained=bool(found))
        found += _mismatched(coverage)
        return [*found, *(_outside_changes(coverage) if self.purpose is CACHE else ()), *self._known]

    @lazy
    def inputs(self) -> list[JudgedInput]:
        """All that the key leaves out."""
        if self.purpose is CACHE:
            return self.candidates
        proof = [Evidence(self.purpose.name, Weight.ACCEPTS, self.purpose.reason)]
        omissions = self.coverage.omissions
        return [
            *(JudgedInput(self.coverage, each.name, code_of(each), each, proof) for each in omissions),
            *self.candidates,
        ]


def judged_sites(facts: Facts) -> dict[Site, JudgedSite]:
    """In source order, with the cached nodes of LangGraph last."""
    found: dict[Site, JudgedSite] = {}
    seen: Counter[tuple[str, str]] = Counter()
    earlier = dict(functions_sharing_a_store(facts))
    for site in sorted(facts.sites, key=lambda site: start(site.node)):
        coverage, known = KeyCoverage(facts, site), []
        if site in earlier:
            known.append(JudgedInput(coverage, site.function.name, "KEY205", SharedStore(earlier[site]), [_ONE_STORE]))
        scope = site.function if site.function.module is site.module else site.lookup.expr.scope
        place = scope.qualified_name, site.lookup.store.text
        found[site] = JudgedSite(SiteId(*place, seen[place]), coverage, known)
        seen[place] += 1
    for site_id, node, omitted in judged_nodes(facts):
        known = [JudgedInput(node, each.name, "KEY304", each.missing, each.evidence) for each in omitted]
        found[node.site] = JudgedSite(site_id, node, known)
    return found


def codes_at_sites(facts: Facts) -> set[str]:
    """Those under which some input is not accepted."""
    records = facts.once(judged_sites).values()
    return {each.code for record in records for each in record.candidates if each.verdict != "accepted"}


def reported(facts: Facts, code: str, kind: type[C]) -> Iterator[tuple[JudgedInput, C]]:
    """The inputs under one code that are not accepted and have that kind of cause."""
    for record in facts.once(judged_sites).values():
        for each in record.candidates:
            if each.code == code and isinstance(each.cause, kind) and each.verdict != "accepted":
                yield each, each.cause


def _missing_inputs(coverage: KeyCoverage, *, is_state_explained: bool) -> Iterator[JudgedInput]:
    for missing in coverage.omissions:
        if missing.kind == "state" and is_state_explained:
            continue
        code = code_of(missing)
        proof = _proof(missing, code)
        features = () if proof else features_of(missing)
        found = [proof] if proof else weighed(code, features)
        if missing.kind == "state" and judge(found) != "accepted" and (count := _own_counter(missing)):
            yield _counter(coverage, count, found)
        else:
            yield JudgedInput(coverage, missing.name, code, missing, found, features)


def _proof(missing: MissingInput, code: str) -> Evidence | None:
    facts = missing.coverage.facts
    if code in ("KEY201", "KEY202", "KEY206") and (cause := explaining_code(facts, missing.site, missing.input)):
        return _explained_by(cause)
    return refutation(missing) or doubt(missing) or confirmation(missing)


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
    if not isinstance(site, FlagSite | SlotSite):
        return
    for change in islice(teardowns(coverage), 1):
        name = f"{site.function.receiver}.{change.attribute}{''.join(change.steps)}"
        yield JudgedInput(coverage, name, "KEY502", Teardown(change), [_UNDONE])
    for write in external_writes(coverage):
        yield JudgedInput(coverage, f"{site.function.receiver}.{write.attribute}", "KEY502", write, [_RESET_BY_HAND])
