"""KEY304: a cached node reads something that its cache key does not hold."""

from collections.abc import Callable, Iterator
from functools import partial

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.node_sites import NodeSite
from keylint.analysis.langgraph.policies import key_function_users
from keylint.analysis.verdict.records import JudgedInput, reported
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.langgraph.node_keys import add_fields
from keylint.fixes.plan import Plan
from keylint.rules.report import Note, Report, listed

Omitted = dict[JudgedInput, MissingInput]


def check(facts: Facts) -> Iterator[Report]:
    if "cache_policy" not in facts.module.source.text:
        return
    groups: dict[tuple[NodeSite, bool], Omitted] = {}
    for each, missing in reported(facts, "KEY304", MissingInput):
        if isinstance(each.site, NodeSite):
            groups.setdefault((each.site, each.site.is_state(missing.input)), {})[each] = missing
    for (site, is_state), omitted in groups.items():
        yield _skipped_fields(facts, site, omitted) if is_state else _unkeyed_settings(site, omitted)


def _skipped_fields(facts: Facts, site: NodeSite, omitted: Omitted) -> Report:
    names = [each.name for each in omitted]
    are_known = all(missing.input.path for missing in omitted.values())
    return _report(
        site,
        omitted,
        f"reads {listed(names) if are_known else 'its whole input'}, which its `key_func` leaves out",
        f"Two runs whose inputs differ only in {listed(names, 'or') if are_known else 'a field that the key skips'}",
        f"Add {listed(names)} to what `key_func` returns." if are_known else "Remove `key_func`, to key on all of it.",
        partial(_plan, facts, site, omitted) if are_known and len(site.keys) == 1 else lambda: None,
    )


def _unkeyed_settings(site: NodeSite, omitted: Omitted) -> Report:
    names = [each.name for each in omitted]
    return _report(
        site,
        omitted,
        f"reads {listed(names)}, which no cache key can hold",
        f"Two runs with equal input that differ in {listed(names, 'or')}",
        "A key is made from the node's input alone: copy the value into the state first, or do not cache this node.",
        lambda: None,
    )


def _report(
    site: NodeSite, omitted: Omitted, fault: str, runs: str, remedy: str, plan: Callable[[], Plan | None]
) -> Report:
    names = site.cached.names
    uses = {each.name: missing.use for each, missing in omitted.items()}
    return Report(
        "KEY304",
        f"cached node {listed(sorted(names), 'or')} {fault}" if names else f"this cached node {fault}",
        site.node,
        min((each.evidence for each in omitted), key=len),
        list(uses),
        [Note(f"`{name}` is read here", use.scope.module, use.node) for name, use in uses.items()],
        f"{runs} share a cache key, so the second gets the first one's result.",
        remedy,
        plan,
        list(omitted),
    )


def _plan(facts: Facts, site: NodeSite, omitted: Omitted) -> Plan | None:
    key = site.keys[0]
    fields = {each.name: (site.spelled[next(iter(missing.reads))], missing.use) for each, missing in omitted.items()}
    users = facts.once(key_function_users)[key.identity]
    is_elsewhere = bool(key.action and key.action.function.module is not facts.module)
    return add_fields(FixBuilder(facts), key, site.action, fields, is_shared=users > 1 or is_elsewhere)
