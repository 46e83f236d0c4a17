"""The calls by which some work can come out differently each time, and the caches that stand in their way."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.graphs import Graph, Graphs, Node
from keylint.analysis.langgraph.loops import calls_of
from keylint.analysis.langgraph.model_caches import CachedModel, ModelCaches
from keylint.analysis.langgraph.tasks import task_policy, wrapped_task
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import arguments, last_name
from keylint.analysis.semantic.values import alternatives

BATCHING = frozenset({"batch", "abatch"})

_INVOKING = frozenset({"invoke", "ainvoke", *BATCHING})
_DRAWING = frozenset({"next", "create", "generate", "completion", "acompletion", "stream", "astream", "uuid4"})
_DEEPEST = 2


class CachedTask(NamedTuple):
    function: Function
    policy: ScopedExpr


Cache = CachedTask | CachedModel | Node


class Draw(NamedTuple):
    call: ScopedExpr
    cache: Cache | None

    @property
    def arguments(self) -> list[ScopedExpr]:
        """With the receiver, which may be bound to a seed."""
        node = self.call.node
        return [self.call.to(each) for each in (node.func, *arguments(node))] if isinstance(node, ast.Call) else []

    @property
    def setting(self) -> ScopedExpr:
        """Where the cache is turned on."""
        found = self.cache.cache if isinstance(self.cache, CachedModel) else self.cache and self.cache.policy
        return found or self.call


def draws_in(facts: Facts, function: Function, stack: tuple[Call, ...] = ()) -> Iterator[Draw]:
    for statement in function.statements:
        for call in calls_of(facts.resolver, function, statement):
            yield from draws_of(facts, ScopedExpr(call.node, function, stack))


def draws_of(facts: Facts, call: ScopedExpr) -> Iterator[Draw]:
    node = call.node
    assert isinstance(node, ast.Call)
    if wrapped := wrapped_task(facts.resolver, alternatives(facts.resolver, call.to(node.func))[0]):
        yield Draw(call, CachedTask(*wrapped))
    elif made := facts.resolver.call(call.scope, node):
        if policy := task_policy(facts.resolver, made.callee):
            yield Draw(call, CachedTask(made.callee, policy))
        elif len(call.call_stack) < _DEEPEST:
            yield from draws_in(facts, made.callee, (made, *call.call_stack))
    elif isinstance(node.func, ast.Attribute) and node.func.attr in _INVOKING:
        receiver = call.to(node.func.value)
        if graph := facts.once(Graphs).compiled(receiver):
            yield from graph_draws(facts, graph, call)
        else:
            yield Draw(call, facts.once(ModelCaches).of(receiver))
    elif last_name(node.func) in _DRAWING or call.scope.qualify(node.func).startswith(("random.", "numpy.random.")):
        yield Draw(call, None)


def graph_draws(facts: Facts, graph: Graph, call: ScopedExpr) -> Iterator[Draw]:
    """Those of a subgraph, all put down to the call that runs it. It does not inherit its parent's cache."""
    for node in graph.nodes:
        if node.is_cached:
            yield Draw(call, node)
        elif not node.action or len(call.call_stack) >= _DEEPEST:
            yield Draw(call, None)
        else:
            entered = Call(call.node, call.scope, node.action.function)
            found = draws_in(facts, node.action.function, (entered, *call.call_stack))
            yield from (Draw(call, None) for _ in found)
