"""The entries that a worker's results become in a dict, where a later one replaces an earlier under the same key."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.channels import channel, field_name
from keylint.analysis.langgraph.graphs import Graph, Graphs
from keylint.analysis.langgraph.pairings import modules_of
from keylint.analysis.langgraph.updates import Updates
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.scopes import Function, Module
from keylint.analysis.semantic.syntax import dotted, string
from keylint.analysis.semantic.values import alternatives

Step = str | int


class Gathering(NamedTuple):
    """Code that makes a dict of a list of records, under one field of each."""

    made: ScopedExpr
    """The comprehension, the call of `dict`, or the variable that a loop fills."""
    step: Step
    key: ast.expr | None
    """Where it reads that field."""


class Entry(NamedTuple):
    field: str
    key: ScopedExpr
    value: ScopedExpr
    """With a gathering, the whole record."""
    gathering: Gathering | None = None


def merged_entries(facts: Facts, graph: Graph, worker: Function) -> Iterator[Entry]:
    """The field's reducer merges them, or a later node gathers them from a list."""
    resolver = facts.resolver
    for update in facts.once(Updates).of(worker):
        for field, written in update.fields.items():
            for made in alternatives(resolver, written):
                declared = channel(resolver, graph, field) if isinstance(made.node, ast.Dict | ast.List) else None
                match made.node, declared and declared.reducer:
                    case ast.Dict(keys=keys, values=values), "merges":
                        pairs = zip(keys, values, strict=True)
                        yield from (Entry(field, made.to(key), made.to(value)) for key, value in pairs if key)
                    case ast.List(elts=[element]), "concatenates":
                        record = made.to(element).resolved()
                        for gathering in facts.once(_Gatherings).of(graph, field):
                            if key := _part(record.node, gathering.step):
                                yield Entry(field, record.to(key), record, gathering)


def _part(record: ast.expr, step: Step) -> ast.expr | None:
    match record:
        case ast.Tuple(elts=parts):
            return dict[Step, ast.expr](enumerate(parts)).get(step)
        case ast.Dict(keys=keys, values=values):
            return next((value for key, value in zip(keys, values, strict=True) if string(key) == step), None)
        case ast.Call(keywords=keywords):
            return next((keyword.value for keyword in keywords if keyword.arg == step), None)
    return None


class _Gatherings:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._by_field: dict[Module, dict[str, list[Gathering]]] = {}

    def of(self, graph: Graph, field: str) -> list[Gathering]:
        graphs = self._facts.once(Graphs)
        found = [each for module in modules_of(self._facts, graph) for each in self._in(module).get(field, ())]
        return [each for each in found if graph in (graphs.running(each.made.scope) or [graph])]

    def _in(self, module: Module) -> dict[str, list[Gathering]]:
        if module not in self._by_field:
            found = self._by_field[module] = dict[str, list[Gathering]]()
            for scope in (module, *module.functions):
                for records, made, step, key in filter(None, map(_gathering, parents_in(scope))):
                    field = field_name(self._facts.resolver, ScopedExpr(records, scope))
                    found.setdefault(field, []).append(Gathering(ScopedExpr(made, scope), step, key))
        return self._by_field[module]


def _gathering(node: ast.AST) -> tuple[ast.expr, ast.expr, Step, ast.expr | None] | None:
    """A loop that reads the dict as it fills it, or picks among the records, is taken to deal with equal keys."""
    match node:
        case ast.Call(func=ast.Name(id="dict"), args=[records], keywords=[]):
            return records, node, 0, None
        case ast.DictComp(key=key, value=value, generators=[ast.comprehension(target, records, [])]):
            made: ast.expr = node
        case ast.For(target, records, [ast.Assign([ast.Subscript(ast.Name() as made, key)], value)]):
            pass
        case _:
            return None
    step = _step(target, key)
    reads_all = {dotted(made), ast.dump(records)} - {""}
    is_plain = not any(dotted(each) in reads_all or ast.dump(each) in reads_all for each in ast.walk(value))
    return (records, made, step, key) if step is not None and is_plain else None


def _step(target: ast.expr, key: ast.expr) -> Step | None:
    match target, key:
        case ast.Tuple(elts=names), ast.Name(id=name) if name in map(dotted, names):
            return list(map(dotted, names)).index(name)
        case ast.Name(id=record), ast.Subscript(ast.Name(id=name), ast.Constant(str() | int() as step)):
            return step if name == record else None
        case ast.Name(id=record), ast.Attribute(ast.Name(id=name), attribute):
            return attribute if name == record else None
    return None
