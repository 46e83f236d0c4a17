"""Code that matches the entries of two fields of a state by their position."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.channels import sequence_name
from keylint.analysis.langgraph.graphs import Graph, Graphs
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.scopes import Function, Module, Scope
from keylint.analysis.semantic.syntax import argument, dotted, last_name, string


class Side(NamedTuple):
    field: str
    sequence: ast.expr
    position: ast.expr | None = None
    """Where the sequence is indexed, and not gone through."""


class Pairing(NamedTuple):
    scope: Scope
    node: ast.expr
    """The `zip`, or the indexing."""
    sides: list[Side]
    limit: ast.expr | None = None
    """The end of the index's range, if it is the length of one sequence or the least of several."""

    def side(self, field: str) -> Side | None:
        return next((side for side in self.sides if side.field == field), None)


class Pairings:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._by_field: dict[Module, dict[str, list[Pairing]]] = {}

    def of(self, graph: Graph, items: str, results: str) -> list[Pairing]:
        """In the modules that make the graph, leaving out the functions of other graphs."""
        graphs = self._facts.once(Graphs)
        found = [each for module in modules_of(self._facts, graph) for each in self._in(module).get(items, ())]
        return [each for each in found if each.side(results) and graph in (graphs.running(each.scope) or [graph])]

    def _in(self, module: Module) -> dict[str, list[Pairing]]:
        if module not in self._by_field:
            found = self._by_field[module] = dict[str, list[Pairing]]()
            for scope in (module, *module.functions):
                for pairing in _Reader(self._facts, scope).pairings():
                    for field in {side.field for side in pairing.sides}:
                        found.setdefault(field, []).append(pairing)
        return self._by_field[module]


def modules_of(facts: Facts, graph: Graph) -> list[Module]:
    actions = [*(node.action for node in graph.nodes), *(edge.router for own in graph.edges.values() for edge in own)]
    return list(dict.fromkeys([facts.module, graph.origin.scope.module, *(a.function.module for a in actions if a)]))


def checks_lengths(pairing: Pairing) -> bool:
    """Whether results that are too few or too many are noticed before they are paired."""
    if isinstance(pairing.node, ast.Call) and getattr(argument(pairing.node, None, "strict"), "value", False):
        return True
    conditions = pairing.scope.statement_tree.conditions(pairing.scope.statement_tree.statement_of(pairing.node))
    return any(_compares_lengths(test, truth) for test, truth in conditions)


def _compares_lengths(test: ast.expr, truth: bool) -> bool:
    match test:
        case ast.Compare(ast.Call(ast.Name("len")), [ast.Eq() | ast.NotEq() as op], [ast.Call(ast.Name("len"))]):
            return isinstance(op, ast.Eq) == truth
    return False


class _Reader:
    def __init__(self, facts: Facts, scope: Scope) -> None:
        self._facts, self._scope = facts, scope
        self._parents = parents_in(scope)
        self._inputs = {
            dotted(value): string(key)
            for node in self._parents
            if isinstance(node, ast.Call) and last_name(node.func) in ("invoke", "ainvoke")
            for given in node.args[:1]
            if isinstance(given, ast.Dict)
            for key, value in zip(given.keys, given.values, strict=True)
            if dotted(value)
        }

    def pairings(self) -> Iterator[Pairing]:
        for node, parent in self._parents.items():
            match node:
                case ast.Call(func=func, args=[_, _, *_] as given) if last_name(func) in ("zip", "zip_longest"):
                    yield Pairing(self._scope, node, [Side(self._field(each), each) for each in given])
                case ast.Subscript(value=sequence, slice=index) if ranked := self._ranked(index):
                    sides = [Side(self._field(ranked), ranked), Side(self._field(sequence), sequence, index)]
                    yield Pairing(self._scope, node, sides)
                case ast.For(target=target, iter=iterable):
                    yield from self._indexed(node, target, iterable)
                case ast.comprehension(target=target, iter=iterable):
                    yield from self._indexed(parent, target, iterable)

    def _ranked(self, index: ast.expr) -> ast.expr | None:
        """The sequence in which an index was found, as that of its best entry is."""
        match ScopedExpr(index, self._scope).resolved().node:
            case ast.Call(func=ast.Name(id="int"), args=[inner]):
                return self._ranked(inner)
            case ast.Call(func=ast.Attribute(value=sequence, attr="index"), args=[_]):
                return sequence
            case ast.Call(func=func, args=[sequence]) if last_name(func) in ("argmax", "argmin"):
                return sequence
            case ast.Call(ast.Name("max" | "min"), [ast.Call(ast.Name("range"), [limit])]):
                return next(iter(_measured(limit)), None)
        return None

    def _indexed(self, loop: ast.AST, target: ast.expr, iterable: ast.expr) -> Iterator[Pairing]:
        match target, iterable:
            case ast.Tuple(elts=[ast.Name(id=index), _]), ast.Call(ast.Name("enumerate"), [sequence], []):
                sides, length = [Side(self._field(sequence), sequence)], None
            case ast.Name(id=index), ast.Call(ast.Name("range"), [limit]):
                sides, length = [], limit if _measured(limit) else None
            case _:
                return
        reads = [each for each in ast.walk(loop) if isinstance(each, ast.Subscript) and dotted(each.slice) == index]
        if reads:
            sides += (Side(self._field(each.value), each.value, each.slice) for each in reads)
            yield Pairing(self._scope, reads[-1], sides, length)

    def _field(self, node: ast.expr) -> str:
        """Also for a variable that the graph is invoked with, and for a parameter of a helper."""
        expr = ScopedExpr(node, self._scope)
        definition = expr.definition()
        given = [expr]
        if definition and definition.kind == "parameter" and isinstance(self._scope, Function):
            calls = self._facts.call_graph.callers(self._scope)
            given = [expr._replace(call_stack=(call,)) for call in calls]
        elif (
            isinstance(self._scope, Module)
            and len(values := self._scope.statement_index.assigned.get(dotted(node), ())) == 1
        ):
            given = [expr.to(value) for value in values]
        fields = {sequence_name(self._facts.resolver, each) for each in given}
        field = fields.pop() if len(fields) == 1 else ""
        return self._inputs.get(dotted(node)) or field or sequence_name(self._facts.resolver, expr)


def _measured(limit: ast.expr) -> tuple[ast.expr, ...]:
    match limit:
        case ast.Call(func=ast.Name(id="len"), args=[sequence]):
            return (sequence,)
        case ast.Call(func=ast.Name(id="min"), args=limits) if all(map(_measured, limits)):
            return tuple(sequence for each in limits for sequence in _measured(each))
    return ()
