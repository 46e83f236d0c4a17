"""Checks that a worker can rely on a field that only some `Send`s are given."""

import ast
from collections.abc import Collection

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.fan_outs import send_arguments
from keylint.analysis.langgraph.graphs import Graph, Graphs, Node
from keylint.analysis.langgraph.loops import calls_in
from keylint.analysis.langgraph.pairings import modules_of
from keylint.analysis.langgraph.updates import Updates
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.values import alternatives, strings
from keylint.fixes.plan import NoFix

_REASON = "the node is also started without the new field"


def check_senders(facts: Facts, worker: Node, payloads: Collection[ast.expr]) -> None:
    """Nothing but `Send`s with these payloads may start the worker's function."""
    graph = worker.graph
    if any(worker.names & edge.targets and not edge.is_conditional for own in graph.edges.values() for edge in own):
        raise NoFix(_REASON, worker.call.scope, worker.call.node)
    for other in graph.nodes:
        if other.action == worker.action and other.names != worker.names:
            raise NoFix(_REASON, other.call.scope, other.call.node)
    for name in worker.names:
        for start in facts.once(_Starts).of(graph).get(name, ()):
            if start.node not in payloads:
                raise NoFix(_REASON, start.scope, start.node)


class _Starts:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._known: dict[Graph, dict[str, list[ScopedExpr]]] = {}

    def of(self, graph: Graph) -> dict[str, list[ScopedExpr]]:
        """By node: the payloads that are sent to it, and the places that go to it by name."""
        if graph in self._known:
            return self._known[graph]
        facts, found = self._facts, self._known.setdefault(graph, {})
        ways = [(way, way) for each in self._ways(graph) for way in alternatives(facts.resolver, each)]
        for module in modules_of(facts, graph):
            for call, scope, _ in calls_in(facts.resolver, module):
                given = send_arguments(facts, ScopedExpr(call, scope))
                if given and graph in (facts.once(Graphs).running(scope) or [graph]):
                    ways.append((ScopedExpr(given[0], scope), ScopedExpr(given[1], scope)))
        for target, start in ways:
            for name in strings(facts.resolver, target):
                found.setdefault(name, []).append(start)
        return found

    def _ways(self, graph: Graph) -> list[ScopedExpr]:
        routers = [edge.router.function for own in graph.edges.values() for edge in own if edge.router]
        updates = [self._facts.once(Updates).of(node.action.function) for node in graph.nodes if node.action]
        returned = [ScopedExpr(result, router) for router in routers for result in router.results]
        return returned + [each.goto for own in updates for each in own if each.goto]
