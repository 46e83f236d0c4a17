"""The entries that a worker's results become in a dict, where a later one replaces an earlier under the same key."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.channels import channel, field_name
from keylint.analysis.langgraph.graphs import Graph, Graphs
from keylint.analysis.langgraph.pairings import modules_of
from keylint.analysis.langgraph.records import written_out
from keylint.analysis.langgraph.updates import Updates, assigned_items
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function, Module
from keylint.analysis.semantic.syntax import dotted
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
            if (assigned := list(assigned_items(written))) and _merges(facts, graph, field):
                yield from (Entry(field, key, value) for key, value in assigned)
            for made in alternatives(resolver, written):
                declared = channel(resolver, graph, field) if isinstance(made.node, ast.Dict | ast.List) else None
                match made.node, declared and declared.reducer:
                    case ast.Dict(keys=keys, values=values), "merges":
                        pairs = zip(keys, values, strict=True)
                        yield from (Entry(field, made.to(key), made.to(value)) for key, value in pairs if key)
                    case ast.List(elts=[element]), "concatenates":
                        record = made.to(element).resolved()
                        for gathering in facts.once(_Gatherings).of(graph, field):
                            if key := _part(resolver, record, gathering):
                                yield Entry(field, key, record, gathering)


def _merges(facts: Facts, graph: Graph, field: str) -> bool:
    declared = channel(facts.resolver, graph, field)
    return bool(declared and declared.reducer == "merges")


def _part(resolver: Resolver, record: ScopedExpr, gathering: Gathering) -> ScopedExpr | None:
    """The field of a record under which it is gathered."""
    match record.node, gathering.key:
        case ast.Tuple(elts=parts), _:
            return dict[Step, ScopedExpr](enumerate(map(record.to, parts))).get(gathering.step)
        case ast.Name() | ast.Attribute() | ast.Subscript(), ast.Attribute(attr=name):
            return record.to(ast.copy_location(ast.Attribute(record.node, name, ast.Load()), record.node))
    return written_out(resolver, record).get(str(gathering.step))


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
