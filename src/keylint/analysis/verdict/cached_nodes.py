"""The evidence on each input that the key of a cached LangGraph node or task leaves out."""

import ast
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import AccessPath, Role
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.captures import cache_sharing, is_always_alike, twin_argument
from keylint.analysis.langgraph.graphs import Graphs
from keylint.analysis.langgraph.node_sites import NodeCoverage, NodeRead, NodeSite, Origin, node_sites
from keylint.analysis.langgraph.policies import fields_of
from keylint.analysis.models.vocabulary import RUN_SETTINGS, STATE_IDENTIFIERS
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import words
from keylint.analysis.verdict.evidence import Evidence, Weight
from keylint.reporting.findings import SiteId

FEEDS_RESULT = Evidence("feeds-result", Weight.SUPPORTS, "the node's result is made from it, and the key is not")
NO_CACHE = Evidence("no-cache", Weight.CAPS, "the graph is compiled without a cache, so the policy does nothing yet")
MAY_FOLLOW_FROM_KEY = Evidence("may-follow-from-key", Weight.DOUBTS, "something in the key may determine it")
MEANS_NOT_INPUT = Evidence("means-not-input", Weight.DOUBTS, "it tells how the work is done or traced, not what it is")
FIELDS_UNKNOWN = Evidence("fields-unknown", Weight.DOUBTS, "which fields matter is out of sight")
NORMALISED = Evidence("normalised", Weight.DOUBTS, "the key folds its case, which is done on purpose")
ROUTE_IS_STORED = Evidence("route-is-stored", Weight.SUPPORTS, "a hit replays the choice of the node's router")
OWN_CACHE = Evidence("own-cache", Weight.ACCEPTS, "each graph from the factory gets a cache of its own")
CACHE_UNKNOWN = Evidence("cache-unknown", Weight.DOUBTS, "two graphs from the factory are not seen to share a cache")
ALWAYS_ALIKE = Evidence("always-alike", Weight.DOUBTS, "the calls of the factory that are in view all agree on it")

_STATE = ("state", "route")


class NodeOmission(NamedTuple):
    name: str
    missing: MissingInput
    evidence: list[Evidence]


def judged_nodes(facts: Facts) -> Iterator[tuple[SiteId, NodeCoverage, list[NodeOmission]]]:
    seen: Counter[tuple[str, str]] = Counter()
    for site in node_sites(facts):
        coverage = NodeCoverage(facts, site)
        place = facts.module.scope_at(site.node).qualified_name, site.lookup.store.text
        omitted = [NodeOmission(name, each, _evidence(facts, site, each)) for name, each in _by_name(coverage).items()]
        yield SiteId(*place, seen[place]), coverage, omitted
        seen[place] += 1


def first_read(site: NodeSite, missing: MissingInput) -> NodeRead:
    return site.reads[next(iter(missing.reads))]


def _by_name(coverage: NodeCoverage) -> dict[str, MissingInput]:
    """One for each field of the state, and for each other input. The whole state counts only where no field does."""
    site, found = coverage.site, dict[str, MissingInput]()
    for omission in coverage.omissions:
        for read, expr in omission.reads.items():
            origin, spelled = site.reads[read]
            is_whole = omission.kind == "parameter" and origin in ("argument", "captured")
            steps = None if origin == "setting" else 0 if is_whole and not spelled.input.is_receiver else 1
            path = spelled.input._replace(
                path=tuple(takewhile(lambda step: step != ELEMENT, spelled.input.path[:steps]))
            )
            name = fields_of(path)[0] if origin in _STATE and path.path else path.text
            missing = omission._replace(input=read.input._replace(path=read.input.path[: len(path.path)]), reads={})
            found.setdefault(name, missing).reads[read] = expr
    of_state = {name: each for name, each in found.items() if first_read(site, each).origin in _STATE}
    if any(each.input.path for each in of_state.values()):
        return {name: each for name, each in found.items() if each.input.path or name not in of_state}
    return found


def _evidence(facts: Facts, site: NodeSite, missing: MissingInput) -> list[Evidence]:
    origin, read = first_read(site, missing)
    found = [ROUTE_IS_STORED if origin == "route" else FEEDS_RESULT]
    if site.cached and not site.cached.graph.has_cache:
        found.append(NO_CACHE)
    if origin == "state" and not missing.input.path:
        return [*found, FIELDS_UNKNOWN]
    if any(pick.projection == "case" and missing.input.holds(pick.input) for pick in site.held):
        return [*found, NORMALISED]
    is_means = read.role in (Role.RECEIVER, Role.CALLED) and origin != "captured"
    if is_means or not RUN_SETTINGS.isdisjoint(words(read.input.last_name)):
        found.append(MEANS_NOT_INPUT)
    elif origin != "captured" and _may_follow_from_key(facts, site, origin, read.input):
        found.append(MAY_FOLLOW_FROM_KEY)
    return found + _factory_evidence(facts, site, read.input) if origin == "captured" else found


def _factory_evidence(facts: Facts, site: NodeSite, parameter: AccessPath) -> list[Evidence]:
    factory = parameter.owner
    assert isinstance(factory, Function)
    if not site.cached:
        return [] if facts.once(Graphs).running(factory) or "entrypoint" in factory.decorators else [CACHE_UNKNOWN]
    if twin_argument(facts, site.cached, site.action, parameter):
        return []
    sharing = cache_sharing(facts, site.cached.graph, factory)
    if sharing != "shared":
        return [OWN_CACHE if sharing == "private" else CACHE_UNKNOWN]
    return [ALWAYS_ALIKE] if is_always_alike(facts, parameter) else []


def _may_follow_from_key(facts: Facts, site: NodeSite, origin: Origin, path: AccessPath) -> bool:
    """A setting that the state has too, a property of the state, or a part of something whose id is in the key."""
    if origin == "setting":
        fields = (each.input for each in (*site.held, *site.needed) if each.input.name == site.action.state)
        return any(fields_of(each)[:1] == (path.last_name,) for each in fields)
    own = words(path.name if origin == "argument" else fields_of(path)[0])
    for pick in site.held:
        spelled = pick.input.text if origin == "argument" else " ".join(fields_of(pick.input))
        *subject, last = words(spelled) or [""]
        if last in STATE_IDENTIFIERS and list(own[: len(subject)]) == subject:
            return True
    schema = facts.resolver.class_of(site.action.function, ast.Name(site.action.state)) if origin in _STATE else None
    return bool(schema and isinstance(facts.resolver.member(schema, fields_of(path)[0]), Function))
