"""KEY304: the stored result of a cached node or task depends on something that its cache key does not hold."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.node_sites import NodeSite, Origin
from keylint.analysis.verdict.cached_nodes import first_read
from keylint.analysis.verdict.records import JudgedInput, reported
from keylint.fixes.langgraph.node_keys import add_arguments, add_captured, add_fields
from keylint.fixes.langgraph.node_settings import cache_as_task
from keylint.rules.report import Note, Report, listed

_PLANS = {
    "state": add_fields,
    "route": add_fields,
    "argument": add_arguments,
    "captured": add_captured,
    "setting": cache_as_task,
}


def check(facts: Facts) -> Iterator[Report]:
    if "cache_policy" not in facts.module.source.text:
        return
    groups: dict[tuple[NodeSite, Origin, str], dict[JudgedInput, MissingInput]] = {}
    for each, missing in reported(facts, "KEY304", MissingInput):
        if isinstance(each.site, NodeSite):
            groups.setdefault((each.site, first_read(each.site, missing).origin, each.verdict), {})[each] = missing
    for (site, origin, _), omitted in groups.items():
        names = [each.name for each in omitted]
        is_whole = origin == "state" and not all(missing.input.path for missing in omitted.values())
        fault, runs, remedy = _wording(site, origin, names, is_whole=is_whole)
        stored = "route" if origin == "route" else "result"
        yield Report(
            "KEY304",
            fault,
            site.node,
            next(iter(omitted)).evidence,
            names,
            [Note(f"`{each.name}` is read here", own.use.scope.module, own.use.node) for each, own in omitted.items()],
            f"{runs} share a cache key, so the second gets the first one's {stored}.",
            remedy,
            partial(_PLANS[origin], facts, site, list(omitted.values())),
            list(omitted),
        )


def _wording(site: NodeSite, origin: Origin, names: list[str], *, is_whole: bool) -> tuple[str, str, str]:
    """The message, the two calls that collide, and the remedy."""
    subject, inputs, either = _named(site), listed(names), listed(names, "or")
    add = f"Add {inputs} to what `key_func` returns."
    if is_whole:
        return (
            f"{subject} reads its whole input, which its `key_func` leaves out",
            "Two runs whose inputs differ only in a field that the key skips",
            "Remove `key_func`, to key on all of it.",
        )
    if origin == "setting":
        return (
            f"{subject} reads {inputs}, which no cache key can hold",
            f"Two runs with equal input that differ in {either}",
            "A key is made from the input alone: make the value a field of the state, or an argument of a cached task.",
        )
    if origin == "captured":
        return f"{subject} closes over {inputs}, which its key leaves out", f"Two graphs that differ in {either}", add
    runs = f"Two runs whose inputs differ only in {either}"
    if origin == "route":
        message = f"The router after {subject} reads {inputs}, which the node's key leaves out"
        return message, runs, "Put what the router reads in the node's key, or route from a node that is not cached."
    return f"{subject} reads {inputs}, which its `key_func` leaves out", runs, add


def _named(site: NodeSite) -> str:
    if not site.cached:
        return f"cached task `{site.action.function.name}`"
    return f"cached node {listed(sorted(site.cached.names), 'or')}" if site.cached.names else "this cached node"
