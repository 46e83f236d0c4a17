"""The fields of a graph's state: where each is declared, how its writes are combined, and what reads it."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from keylint.analysis.langgraph.graphs import Graph
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class, Function
from keylint.analysis.semantic.syntax import is_empty, last_name
from keylint.analysis.semantic.values import alternatives

Reducer = Literal["none", "concatenates", "merges", "other"]

_LIBRARY_REDUCERS: dict[str, Reducer] = {
    **dict.fromkeys(("operator.add", "operator.iadd", "operator.concat", "list.__add__"), "concatenates"),
    **dict.fromkeys(("operator.or_", "operator.ior", "dict.__or__"), "merges"),
}
_HARMLESS_CALLS = frozenset({"list", "dict", "copy", "deepcopy", "isinstance", "items"})
_COMBINING_CALLS: dict[str, Reducer] = {"extend": "concatenates", "update": "merges"}


class Channel(NamedTuple):
    name: str
    owner: Class
    reducer: Reducer


def schemas(resolver: Resolver, graph: Graph) -> list[Class]:
    """The classes that declare the graph's fields. A node's own schema adds to the graph's."""
    found = dict.fromkeys([graph.schema, *(node.own_schema for node in graph.nodes)])
    return list(dict.fromkeys(above for cls in found if cls for above in resolver.mro(cls)))


def declared_fields(resolver: Resolver, cls: Class) -> set[str]:
    return {name for above in resolver.mro(cls) for name in above.annotations}


def channel(resolver: Resolver, graph: Graph, name: str) -> Channel | None:
    owners = (cls for cls in schemas(resolver, graph) if name in cls.annotations)
    found = [Channel(name, cls, _reducer(resolver, ScopedExpr(cls.annotations[name], cls))) for cls in owners]
    return next((each for each in found if each.reducer != "none"), found[0] if found else None)


def field_read(resolver: Resolver, expr: ScopedExpr) -> tuple[ScopedExpr, str] | None:
    """For `state["pages"]` in any spelling, or a local that holds it: the read itself, and the field's name."""
    found = expr.resolved()
    match found.node:
        case ast.Subscript(value=ast.Name(), slice=key) | ast.Call(ast.Attribute(ast.Name(), "get"), [key, *_]):
            name = "" if isinstance(key, ast.Slice) else resolver.constant(found.scope, key)
            return (found, name) if name else None
        case ast.Attribute(value=ast.Name(), attr=name):
            return found, name
        case ast.BoolOp(op=ast.Or(), values=[inner, default]) if is_empty(default):
            return field_read(resolver, found.to(inner))
        case ast.Call(func=ast.Name(id="list" | "tuple"), args=[inner]):
            return field_read(resolver, found.to(inner))
    return None


def field_name(resolver: Resolver, expr: ScopedExpr) -> str:
    read = field_read(resolver, expr)
    return read[1] if read else ""


def source_sequence(expr: ScopedExpr) -> ScopedExpr:
    """The sequence of which an expression has one value for each entry, in the same order."""
    found = expr.resolved()
    match found.node:
        case (
            ast.ListComp(generators=[ast.comprehension(iter=inner, ifs=[])])
            | ast.GeneratorExp(generators=[ast.comprehension(iter=inner, ifs=[])])
            | ast.Call(func=ast.Attribute(value=inner, attr="keys" | "values" | "items"), args=[])
            | ast.Call(func=ast.Name(id="map"), args=[_, inner])
            | ast.Call(func=ast.Name(id="list" | "tuple"), args=[inner])
        ):
            return source_sequence(found.to(inner))
    return expr


def sequence_name(resolver: Resolver, expr: ScopedExpr) -> str:
    """The field that a sequence follows or, failing that, the outer variable."""
    source = source_sequence(expr)
    last = source.resolved()
    is_outer = isinstance(last.node, ast.Name) and not last.definition()
    return field_name(resolver, source) or (last_name(last.node) if is_outer else "")


def _reducer(resolver: Resolver, annotation: ScopedExpr) -> Reducer:
    found = alternatives(resolver, annotation)[0]
    match found.node:
        case ast.Subscript(value=form, slice=inner) if last_name(form) in ("Required", "NotRequired"):
            return _reducer(resolver, found.to(inner))
        case ast.Subscript(value=form, slice=ast.Tuple(elts=[_, *_, given])) if last_name(form) == "Annotated":
            if isinstance(given, ast.Constant) or last_name(given) == "Field":
                return "none"
            function = resolver.resolve(found.scope, given)
            if not isinstance(function, Function):
                return _LIBRARY_REDUCERS.get(found.scope.qualify(given), "other")
            kinds = {kind for statement in function.body for node in ast.walk(statement) for kind in _combining(node)}
            return kinds.pop() if len(kinds) == 1 else "other"
    return "none"


def _combining(node: ast.AST) -> Iterator[Reducer]:
    """What one piece of a reducer does. Anything that could sort, skip or nest entries makes it `other`."""
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op):
            yield "concatenates" if isinstance(op, ast.Add) else "merges" if isinstance(op, ast.BitOr) else "other"
        case ast.List(elts=[ast.Starred(), ast.Starred()]):
            yield "concatenates"
        case ast.Dict(keys=[None, None]) | ast.Call(func=ast.Name(id="dict"), keywords=[ast.keyword(arg=None)]):
            yield "merges"
        case ast.Call(func=func) if last_name(func) not in _HARMLESS_CALLS:
            yield _COMBINING_CALLS.get(last_name(func), "other")
        case ast.For(body=[ast.Assign(targets=[ast.Subscript()], value=ast.Name())]):
            yield "merges"
        case ast.For() | ast.While() | ast.comprehension():
            yield "other"
