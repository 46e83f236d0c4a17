"""The evidence on each input that the key of a cached LangGraph node leaves out."""

import ast
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import Dependence, Role
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.graphs import Graphs
from keylint.analysis.langgraph.node_sites import NodeCoverage, NodeSite, node_sites
from keylint.analysis.langgraph.policies import fields_of
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import words
from keylint.analysis.verdict.evidence import Evidence, Weight
from keylint.reporting.findings import SiteId

FEEDS_RESULT = Evidence("feeds-result", Weight.SUPPORTS, "the node's result is made from it, and the key is not")
NO_CACHE = Evidence("no-cache", Weight.CAPS, "the graph is compiled without a cache, so the policy does nothing yet")
MAY_FOLLOW_FROM_KEY = Evidence("may-follow-from-key", Weight.DOUBTS, "something in the key may determine it")
MEANS_NOT_INPUT = Evidence("means-not-input", Weight.DOUBTS, "it tells how the work is done or traced, not what it is")
FIELDS_UNKNOWN = Evidence("fields-unknown", Weight.DOUBTS, "which fields matter is out of sight")

_IDENTIFYING = frozenset({"id", "uuid", "hash", "digest", "fingerprint", "sha", "key", "slug"})
_MEANS = frozenset(
    {"trace", "timeout", "retries", "verbose", "debug", "callbacks", "logger", "client", "session", "connection", "db"}
)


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


def _by_name(coverage: NodeCoverage) -> dict[str, MissingInput]:
    """One for each field of the state, and for each setting. The whole state counts only where no field does."""
    site, found = coverage.site, dict[str, MissingInput]()
    for omission in coverage.omissions:
        for read, expr in omission.reads.items():
            is_field = site.is_state(read.input) and read.input.path
            name = fields_of(read.input)[0] if is_field else site.spelled[read].input.text
            path = read.input._replace(path=read.input.path[:1]) if is_field else read.input
            found.setdefault(name, omission._replace(input=path, reads={})).reads[read] = expr
    if any(site.is_state(each.input) and each.input.path for each in found.values()):
        return {name: each for name, each in found.items() if each.input.path or not site.is_state(each.input)}
    return found


def _evidence(facts: Facts, site: NodeSite, missing: MissingInput) -> list[Evidence]:
    found = [FEEDS_RESULT] if facts.once(Graphs).has_cache(site.cached) else [FEEDS_RESULT, NO_CACHE]
    if site.is_state(missing.input) and not missing.input.path:
        return [*found, FIELDS_UNKNOWN]
    read = next(iter(missing.reads))
    if read.role in (Role.RECEIVER, Role.CALLED) or not _MEANS.isdisjoint(words(read.input.last_name)):
        return [*found, MEANS_NOT_INPUT]
    return [*found, MAY_FOLLOW_FROM_KEY] if _may_follow_from_key(facts, site, read) else found


def _may_follow_from_key(facts: Facts, site: NodeSite, read: Dependence) -> bool:
    """A setting that the state has too, a property of the state, or a field of something whose id is in the key."""
    if not site.is_state(read.input):
        fields = (each.input for each in (*site.held, *site.needed) if site.is_state(each.input))
        return any(fields_of(each)[:1] == (read.input.last_name,) for each in fields)
    field = fields_of(read.input)[0]
    for pick in site.held:
        *subject, last = words(" ".join(fields_of(pick.input))) or [""]
        if last in _IDENTIFYING and list(words(field)[: len(subject)]) == subject:
            return True
    schema = facts.resolver.class_of(site.action.function, ast.Name(site.action.state))
    return bool(schema and isinstance(facts.resolver.member(schema, field), Function))
