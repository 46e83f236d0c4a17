"""Where the items of a fan-out come from, beyond its own function: a caller, or an earlier node."""

import ast
from collections.abc import Iterator

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.channels import channel, field_read
from keylint.analysis.langgraph.graphs import START, Edge, Graph, Graphs, Node, node_names
from keylint.analysis.langgraph.updates import Updates
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.scopes import Function, Scope


class Origins:
    def __init__(self, facts: Facts) -> None:
        self._facts, self._graphs = facts, facts.once(Graphs)
        self._callers: dict[Function, list[Call]] = {}

    def of(self, expr: ScopedExpr) -> list[ScopedExpr]:
        """All the values that an expression can have, or none if they are not all in view."""
        return self.given(expr) or self.written_earlier(expr)

    def callers(self, scope: Scope) -> list[Call]:
        """The calls of a helper. A node or a router is called by LangGraph."""
        if not isinstance(scope, Function) or self._graphs.running(scope) or not scope.name.isidentifier():
            return []
        if scope not in self._callers:
            self._callers[scope] = self._facts.call_graph.callers(scope, in_project=True)
        return self._callers[scope]

    def given(self, expr: ScopedExpr) -> list[ScopedExpr]:
        """What the callers of a helper pass for one of its parameters."""
        last = expr.resolved()
        owner = last.scope.owner_of(last.node.id) if isinstance(last.node, ast.Name) else None
        if isinstance(owner, Function) and owner is not last.scope:
            last = ScopedExpr(last.node, owner)
        definition = last.definition()
        if last.call_stack or not definition or definition.kind != "parameter":
            return []
        found = [last._replace(call_stack=(call,)).argument() for call in self.callers(last.scope)]
        return [each for each in found if each] if all(found) else []

    def written_earlier(self, expr: ScopedExpr) -> list[ScopedExpr]:
        """What the nodes write to a field without a reducer, if the graph's input cannot get past all of them."""
        read = field_read(self._facts.resolver, expr)
        graphs = self._graphs.running(read[0].scope) if read else []
        if not read or len(graphs) != 1:
            return []
        graph, (place, field) = graphs[0], read
        declared = channel(self._facts.resolver, graph, field)
        if (declared and declared.reducer != "none") or place.scope in self._sees_input(graph, field):
            return []
        updates = self._facts.once(Updates)
        functions = (node.action.function for node in graph.nodes if node.action)
        return [each.fields[field] for function in functions for each in updates.of(function) if field in each.fields]

    def _sees_input(self, graph: Graph, field: str) -> set[Scope]:
        """The nodes and routers that can run before the field is written."""
        found: set[Scope] = set()
        seen, pending = set[Node](), list(graph.edges.get(START, ()))
        if not pending:
            pending = [Edge(frozenset(), None, True)]
        while pending:
            edge = pending.pop()
            if edge.router:
                found.add(edge.router.function)
            for node in graph.find(edge.targets) if edge.targets else graph.nodes:
                if node not in seen:
                    seen.add(node)
                    found.update([node.action.function] if node.action else [])
                    pending += self._ways_past(node, field)
        return found

    def _ways_past(self, node: Node, field: str) -> Iterator[Edge]:
        updates = self._facts.once(Updates).of(node.action.function) if node.action else []
        leaving = [each for each in updates if field not in each.fields]
        if leaving or not updates:
            yield from node.edges
            yield from (Edge(node_names(self._facts.resolver, each.goto)) for each in leaving if each.goto)
