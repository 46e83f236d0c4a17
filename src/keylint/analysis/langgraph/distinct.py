"""Whether the values that some loops make are sure to differ from one another."""

import ast
from collections.abc import Iterator, Sequence
from functools import lru_cache

from keylint.analysis.dataflow.access_paths import LOSSLESS_PROJECTIONS, Dependence, DependenceSet, Role
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.graphs import Graphs
from keylint.analysis.langgraph.loop_dependence import LoopDependence, is_unique, variable
from keylint.analysis.langgraph.loops import Comprehension, Loop, clauses, collecting_loops, multiplied, names_in
from keylint.analysis.langgraph.origins import Origins
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class, Scope
from keylint.analysis.semantic.syntax import last_name, unwrap
from keylint.analysis.semantic.values import alternatives, declared_type, sources

_DISTINCT_CALLS = frozenset(
    {
        *("range", "arange", "set", "frozenset", "dict", "defaultdict", "OrderedDict", "Counter", "fromkeys", "keys"),
        *("items", "unique", "unique_everseen", "drop_duplicates", "distinct", "union", "intersection", "difference"),
        *("listdir", "scandir", "iterdir", "glob", "iglob", "rglob", "enumerate"),
    }
)
_REORDERING = frozenset({"sorted", "list", "tuple", "reversed", "iter", "tqdm", "islice", "sample", "batched"})
_DISTINCT_TYPES = frozenset(
    {"set", "frozenset", "abstractset", "mutableset", "dict", "mapping", "mutablemapping", "defaultdict", "counter"}
)
_IDENTIFIERS = frozenset({"id", "_id", "uuid", "uid", "pk", "index", "idx", "tool_call_id"})
_DEEPEST = 8


class Distinctness:
    def __init__(self, facts: Facts) -> None:
        self._facts, self._resolver = facts, facts.resolver
        self._depth = 0
        self._known: dict[ScopedExpr, bool] = {}

    def repeating(self, scope: Scope, loops: Sequence[Loop], carried: DependenceSet) -> list[Loop]:
        """The loops that can make the same value on two turns."""
        held = [read for read in carried if is_held(read)]
        if is_unique(carried):
            return []
        found: list[Loop] = []
        for loop in loops:
            own = {name: [read for read in held if read.input.root == variable(loop, name)] for name in loop.names}
            if _skips_repeats(loop.extent) or any(
                map(is_identifier, (read for reads in own.values() for read in reads))
            ):
                # An identifier or a record of what was seen holds across the loops around it, too.
                found.clear()
            elif not (
                loop.target
                and loop.iterable
                and self._separates(loop.target, ScopedExpr(loop.iterable, scope), {name for name in own if own[name]})
            ):
                found.append(loop)
        return found

    def has_copies(self, scope: Scope, loop: Loop) -> bool:
        """Whether some items are equal on purpose: the sequence is multiplied, or spells an item out twice."""
        if not loop.iterable:
            return False
        iterable = ScopedExpr(loop.iterable, scope)
        origins = self._facts.once(Origins).written_earlier(iterable) or [iterable]
        return any(self._has_copies(made) for each in origins for made in alternatives(self._resolver, each))

    def _has_copies(self, made: ScopedExpr) -> bool:
        match made.node:
            case ast.BinOp(op=ast.Mult()):
                return True
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                return self._has_copies(made.to(left)) or self._has_copies(made.to(right))
            case ast.Call(func=ast.Name(id="enumerate" | "list" | "sorted"), args=[inner, *_]):
                return self._has_copies(made.to(inner).resolved())
            case ast.List(elts=elements) | ast.Tuple(elts=elements):
                plain = [ast.dump(each) for each in elements if isinstance(each, ast.Constant | ast.Name)]
                return len(set(plain)) < len(plain)
        return False

    def _separates(self, target: ast.expr, iterable: ScopedExpr, held: set[str]) -> bool:
        """Whether the variables that are held differ between any two turns."""
        found = iterable.resolved()
        match target, found.node:
            case _, ast.Call(func=func, args=[inner, *_]) if last_name(func) in _REORDERING:
                return self._separates(target, found.to(inner), held)
            case ast.Tuple(elts=[index, item]), ast.Call(func=ast.Name(id="enumerate"), args=[inner, *_]):
                return last_name(index) in held or self._separates(item, found.to(inner), held)
            case ast.Tuple(elts=parts), ast.Call(func=func, args=inners) if last_name(func) in ("zip", "product"):
                each = [
                    self._separates(part, found.to(inner), held) for part, inner in zip(parts, inners, strict=False)
                ]
                return any(each) if last_name(func) == "zip" else all(each)
            case ast.Tuple(elts=[key, _]), ast.Call(func=func) if last_name(func) in ("items", "groupby", "iterrows"):
                return held.issuperset(names_in(key))
        return not held.isdisjoint(names_in(target)) and self._is_distinct(iterable)

    def _is_distinct(self, expr: ScopedExpr) -> bool:
        if expr not in self._known:
            self._known[expr] = False
            self._depth += 1
            self._known[expr] = self._depth <= _DEEPEST and self._has_no_repeats(expr.to(unwrap(expr.node)))
            self._depth -= 1
        return self._known[expr]

    def _has_no_repeats(self, expr: ScopedExpr) -> bool:
        declared = declared_type(self._resolver, expr, self._facts.once(Graphs).schema(expr.scope))
        if (declared and last_name(declared.node).lower() in _DISTINCT_TYPES) or last_name(expr.node) == "tool_calls":
            return True
        if not all(self._are_distinct(each, collecting_loops(each.scope, each.node)) for each in _appended(expr)):
            return False
        match expr.node:
            case ast.Set() | ast.SetComp() | ast.Dict() | ast.DictComp():
                return True
            case ast.List(elts=elements) | ast.Tuple(elts=elements):
                is_open = any(isinstance(element, ast.Starred) for element in elements)
                return not is_open and len(set(map(ast.dump, elements))) == len(elements)
            case ast.ListComp() | ast.GeneratorExp():
                return self._are_distinct(expr.to(expr.node.elt), clauses(expr.node))
            case ast.Subscript(value=whole, slice=ast.Slice()):
                return self._is_distinct(expr.to(whole))
            case ast.BinOp(op=ast.BitOr() | ast.BitAnd() | ast.BitXor() | ast.Sub()):
                return True
            case ast.Call(func=func) if last_name(func) in _DISTINCT_CALLS or self._counts(expr.to(func)):
                return True
            case ast.Call(func=func, args=[inner, *_]) if last_name(func) in _REORDERING:
                return self._is_distinct(expr.to(inner))
            case ast.Call(func=ast.Name(id="filter"), args=[_, inner]):
                return self._is_distinct(expr.to(inner))
            case ast.Call(func=ast.Name(id="zip"), args=inners):
                return any(self._is_distinct(expr.to(inner)) for inner in inners)
            case ast.Call(func=ast.Attribute(attr="get"), args=[_, ast.Dict() | ast.Call(func=ast.Name(id="set"))]):
                return True
            case ast.Name() | ast.Attribute() if isinstance(self._resolver.resolve(expr.scope, expr.node), Class):
                # The only classes that can be looped over are enumerations.
                return True
        following = sources(self._resolver, expr) or self._facts.once(Origins).of(expr)
        return bool(following) and all(map(self._is_distinct, following))

    def _counts(self, func: ScopedExpr) -> bool:
        return func.scope.qualify(func.node) == "itertools.count"

    def _are_distinct(self, element: ScopedExpr, loops: Sequence[Loop]) -> bool:
        carried = (
            LoopDependence(self._resolver, element.scope, loops).of(element._replace(call_stack=())) if loops else {}
        )
        return not self.repeating(element.scope, loops, carried)


def elements(resolver: Resolver, iterable: ScopedExpr) -> list[ScopedExpr]:
    """The expressions that make a collection's items, where those are in view."""
    found = list(_appended(iterable))
    for each in alternatives(resolver, iterable):
        if isinstance(each.node, Comprehension) and not isinstance(each.node, ast.DictComp):
            found.append(each.to(each.node.elt))
        elif isinstance(each.node, ast.List | ast.Tuple):
            found += map(each.to, each.node.elts)
        elif copies := multiplied(each.node):
            found.append(each.to(copies[0]))
    return found


def _appended(expr: ScopedExpr) -> Iterator[ScopedExpr]:
    """What the function puts into a list of its own. An `extend` counts as an item, which is all that is seen of it."""
    definition = expr.definition()
    if not definition or not definition.previous:
        return
    for _, call in expr.scope.statement_index.calls:
        match call:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="append" | "extend"), args=[item]):
                if name == last_name(expr.node):
                    yield expr.to(item)


def is_held(read: Dependence) -> bool:
    """Whether a value holds the input itself, on every path."""
    return read.role < Role.TEST and read.projection in LOSSLESS_PROJECTIONS and not read.conditional


def is_identifier(read: Dependence) -> bool:
    return bool(read.input.path) and read.input.last_name in _IDENTIFIERS


@lru_cache(maxsize=4)
def _skips_repeats(loop: ast.AST) -> bool:
    """Whether it tests each item against a collection that it also fills."""
    asked, filled = set(), set()
    for node in ast.walk(loop):
        match node:
            case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[seen]):
                asked.add(last_name(seen))
            case ast.Call(func=ast.Attribute(value=seen, attr="add" | "append")):
                filled.add(last_name(seen))
            case ast.Subscript(value=seen, ctx=ast.Store()):
                filled.add(last_name(seen))
    return bool((asked & filled) - {""})
