"""Which fields of a node's input a `CachePolicy` puts in the key."""

import ast
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.dataflow.access_paths import LOSSLESS_PROJECTIONS, AccessPath, Dependence, Role
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.actions import Action, action_of
from keylint.analysis.langgraph.graphs import Graphs
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.syntax import argument, last_name, string
from keylint.analysis.semantic.values import alternatives

_WHOLE_INPUT = frozenset({"str", "repr", "dumps", "default_cache_key"})


class KeyFunction(NamedTuple):
    expr: ScopedExpr | None
    """Nothing for LangGraph's default, or for a policy that is out of sight."""
    action: Action | None
    picks: list[Dependence] | None
    """The parts of the input that it reads, if it is seen to read only parts."""
    sees_all: bool

    @property
    def identity(self) -> object:
        return self.action or (self.expr and self.expr.node)

    @property
    def fields(self) -> set[str]:
        return {fields_of(read.input)[0] for read in self.picks or ()}


def fields_of(found: AccessPath) -> tuple[str, ...]:
    """A state's field is the same whether it is read as an item or as an attribute."""
    return tuple(step if step == ELEMENT else step.strip(".[]'\"") for step in found.path)


def key_functions(facts: Facts, policy: ScopedExpr) -> list[KeyFunction]:
    return list(_key_functions(facts, policy))


def key_function_users(facts: Facts) -> Counter[object]:
    """How many of the nodes in view use each key function."""
    policies = [node.policy for node in facts.once(Graphs).nodes if node.policy]
    return Counter(key.identity for policy in policies for key in _key_functions(facts, policy))


def _key_functions(facts: Facts, policy: ScopedExpr) -> Iterator[KeyFunction]:
    for each in alternatives(facts.resolver, policy):
        node = each.node
        if isinstance(node, ast.Constant):
            continue
        is_policy = isinstance(node, ast.Call) and each.scope.qualify(node.func).endswith("CachePolicy")
        given = argument(node, None, "key_func") if is_policy and isinstance(node, ast.Call) else None
        if given:
            yield from (_key_function(facts, found) for found in alternatives(facts.resolver, each.to(given)))
        else:
            yield KeyFunction(None, None, None, True)


def _key_function(facts: Facts, expr: ScopedExpr) -> KeyFunction:
    match expr.node:
        case ast.Call(func=getter, args=[name]) if last_name(getter) in ("itemgetter", "attrgetter") and string(name):
            path = tuple(f".{step}" for step in string(name).split("."))
            return KeyFunction(expr, None, [Dependence(AccessPath("parameter", "", None, path))], False)
    action = action_of(facts.resolver, expr)
    if not action or not action.state:
        return KeyFunction(expr, None, None, last_name(expr.node) in _WHOLE_INPUT)
    state = AccessPath("parameter", action.state, action.function)
    summary = facts.dependencies.summary(action.function)
    reads = [read for read in summary if read.input.root == state and read.input.path[:1] != (".__class__",)]
    whole = [read for read in reads if not read.input.path and read.projection not in ("none", "truth")]
    if whole or any(read.input.path[:1] == (ELEMENT,) for read in reads):
        sees_all = any(
            read.projection in LOSSLESS_PROJECTIONS and read.role is not Role.NOT_IN_RESULT for read in whole
        )
        return KeyFunction(expr, action, None, sees_all)
    return KeyFunction(expr, action, [read for read in reads if read.input.path], False)
