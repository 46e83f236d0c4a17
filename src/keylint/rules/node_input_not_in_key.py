"""KEY304: a cached node reads something that its cache key does not hold."""

import ast
from collections.abc import Iterator
from functools import partial

from keylint.analysis.dataflow.access_paths import Dependence, Role
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.graphs import Action, Graphs, Node
from keylint.analysis.langgraph.node_inputs import NodeInputs, is_covered, node_inputs
from keylint.analysis.langgraph.policies import KeyFunction, fields_of, key_function_users, key_functions
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import words
from keylint.analysis.verdict.evidence import Evidence, Weight
from keylint.fixes.node_keys import Fields, add_fields
from keylint.fixes.plan import Plan
from keylint.rules.report import Note, Report, listed

FEEDS_RESULT = Evidence("feeds-result", Weight.SUPPORTS, "the node's result is made from it, and the key is not")
NO_CACHE = Evidence("no-cache", Weight.CAPS, "the graph is compiled without a cache, so the policy does nothing yet")
MAY_FOLLOW_FROM_KEY = Evidence("may-follow-from-key", Weight.DOUBTS, "something in the key may determine it")
MEANS_NOT_INPUT = Evidence("means-not-input", Weight.DOUBTS, "it tells how the work is done or traced, not what it is")
FIELDS_UNKNOWN = Evidence("fields-unknown", Weight.DOUBTS, "which fields matter is out of sight")

_IDENTIFYING = frozenset({"id", "uuid", "hash", "digest", "fingerprint", "sha", "key", "slug"})
_MEANS = frozenset(
    {"trace", "timeout", "retries", "verbose", "debug", "callbacks", "logger", "client", "session", "connection", "db"}
)


def check(facts: Facts) -> Iterator[Report]:
    if "cache_policy" not in facts.module.source.text:
        return
    graphs = facts.once(Graphs)
    own = [node for node in graphs.nodes if node.call.scope.module is facts.module]
    for node in own:
        policy = graphs.policy(node)
        if not policy or not node.action:
            continue
        inputs, keys = node_inputs(facts.resolver, node.action), key_functions(facts, policy)
        place = node.own_policy.node if node.own_policy else node.call.node
        evidence = [FEEDS_RESULT] if graphs.has_cache(node) else [FEEDS_RESULT, NO_CACHE]
        if keys and all(key.picks is not None for key in keys):
            yield from _skipped_fields(facts, node, node.action, inputs, keys, place, evidence)
        if inputs.settings:
            yield _unkeyed_settings(node, inputs, keys, place, evidence)


def _skipped_fields(
    facts: Facts,
    node: Node,
    action: Action,
    inputs: NodeInputs,
    keys: list[KeyFunction],
    place: ast.expr,
    evidence: list[Evidence],
) -> Iterator[Report]:
    picks = [pick for key in keys for pick in key.picks or ()]
    skipped: dict[str, tuple[Dependence, ScopedExpr]] = {}
    for read, expr in inputs.fields.items():
        if not is_covered(read, picks):
            skipped.setdefault(fields_of(read.input)[0], (read, expr))
    if skipped:
        doubts = [_doubts(read, picks) + _property_doubts(facts, action, field) for field, (read, _) in skipped.items()]
        evidence = evidence + min(doubts, key=len)
        used = {field: expr for field, (_, expr) in skipped.items()}
    elif inputs.whole:
        evidence, used = [*evidence, FIELDS_UNKNOWN], {action.state: inputs.whole}
    else:
        return
    missing = list(used)
    yield Report(
        "KEY304",
        f"{_named(node)} reads {listed(missing) if skipped else 'its whole input'}, which its `key_func` leaves out",
        place,
        evidence,
        missing,
        _notes(used),
        f"Two runs whose inputs differ only in {listed(missing, 'or') if skipped else 'a field that the key skips'} "
        "share a cache key, so the second gets the first one's result.",
        f"Add {listed(missing)} to what `key_func` returns." if skipped else "Remove `key_func`, to key on all of it.",
        partial(_plan, facts, keys[0], action, skipped) if skipped and len(keys) == 1 else lambda: None,
    )


def _unkeyed_settings(
    node: Node, inputs: NodeInputs, keys: list[KeyFunction], place: ast.expr, evidence: list[Evidence]
) -> Report:
    used = {read.input.text: expr for read, expr in inputs.settings.items()}
    keyed = {field for key in keys for field in key.fields} | {fields_of(read.input)[0] for read in inputs.fields}
    doubts = [_doubts(read, []) + [MAY_FOLLOW_FROM_KEY] * (read.input.last_name in keyed) for read in inputs.settings]
    return Report(
        "KEY304",
        f"{_named(node)} reads {listed(list(used))}, which no cache key can hold",
        place,
        evidence + min(doubts, key=len),
        list(used),
        _notes(used),
        f"Two runs with equal input that differ in {listed(list(used), 'or')} share a cache key, "
        "so the second gets the first one's result.",
        "A key is made from the node's input alone: copy the value into the state first, or do not cache this node.",
        lambda: None,
    )


def _named(node: Node) -> str:
    return f"cached node {listed(sorted(node.names), 'or')}" if node.names else "this cached node"


def _notes(used: dict[str, ScopedExpr]) -> list[Note]:
    return [Note(f"`{name}` is read here", expr.scope.module, expr.node) for name, expr in used.items()]


def _doubts(read: Dependence, picks: list[Dependence]) -> list[Evidence]:
    if read.role in (Role.RECEIVER, Role.CALLED) or not _MEANS.isdisjoint(words(read.input.last_name)):
        return [MEANS_NOT_INPUT]
    own = words(fields_of(read.input)[0])
    for pick in picks:
        *subject, last = words(" ".join(fields_of(pick.input))) or [""]
        if last in _IDENTIFYING and list(own[: len(subject)]) == subject:
            return [MAY_FOLLOW_FROM_KEY]
    return []


def _property_doubts(facts: Facts, action: Action, field: str) -> list[Evidence]:
    schema = facts.resolver.class_of(action.function, ast.Name(action.state))
    return [MAY_FOLLOW_FROM_KEY] if schema and isinstance(facts.resolver.member(schema, field), Function) else []


def _plan(facts: Facts, key: KeyFunction, action: Action, fields: Fields) -> Plan | None:
    users = facts.once(key_function_users)[key.identity]
    is_elsewhere = bool(key.action and key.action.function.module is not facts.module)
    return add_fields(key, action, fields, is_shared=users > 1 or is_elsewhere)
