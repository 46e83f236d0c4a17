"""Whether the values that some loops make are sure to differ from one another."""

import ast
from collections.abc import Iterator, Sequence
from functools import lru_cache

from keylint.analysis.dataflow.access_paths import WHOLE_VIEWS, Read, Reads, Role
from keylint.analysis.langgraph.loop_dependence import UNIQUE, Turns, variable
from keylint.analysis.langgraph.loops import Comprehension, Loop, clauses, collecting_loops, names_in
from keylint.analysis.semantic.expressions import Term
from keylint.analysis.semantic.resolver import Names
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
    """`schema` is the class of a router's state, for a parameter that has no annotation."""

    def __init__(self, names: Names, schema: Class | None) -> None:
        self._names, self._schema = names, schema
        self._depth = 0
        self._known: dict[Term, bool] = {}

    def repeating(self, scope: Scope, loops: Sequence[Loop], carried: Reads) -> list[Loop]:
        """The loops that can make the same value on two turns."""
        held = [read for read in carried if read.role < Role.TEST and read.view in WHOLE_VIEWS]
        if any(read.input.root == UNIQUE and read.role < Role.TEST for read in carried):
            return []
        found: list[Loop] = []
        for loop in loops:
            own = {name: [read for read in held if read.input.root == variable(loop, name)] for name in loop.names}
            if _skips_repeats(loop.extent) or any(
                map(_is_identifier, (read for reads in own.values() for read in reads))
            ):
                # An identifier or a record of what was seen holds across the loops around it, too.
                found.clear()
            elif not (
                loop.target
                and loop.iterable
                and self._separates(loop.target, Term(loop.iterable, scope), {name for name in own if own[name]})
            ):
                found.append(loop)
        return found

    def _separates(self, target: ast.expr, iterable: Term, held: set[str]) -> bool:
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

    def _is_distinct(self, term: Term) -> bool:
        if term not in self._known:
            self._known[term] = False
            self._depth += 1
            self._known[term] = self._depth <= _DEEPEST and self._has_no_repeats(term.to(unwrap(term.node)))
            self._depth -= 1
        return self._known[term]

    def _has_no_repeats(self, term: Term) -> bool:
        declared = declared_type(self._names, term, self._schema)
        if (declared and last_name(declared.node).lower() in _DISTINCT_TYPES) or last_name(term.node) == "tool_calls":
            return True
        if not all(self._are_distinct(each, collecting_loops(each.scope, each.node)) for each in _appended(term)):
            return False
        match term.node:
            case ast.Set() | ast.SetComp() | ast.Dict() | ast.DictComp():
                return True
            case ast.List(elts=elements) | ast.Tuple(elts=elements):
                is_open = any(isinstance(element, ast.Starred) for element in elements)
                return not is_open and len(set(map(ast.dump, elements))) == len(elements)
            case ast.ListComp() | ast.GeneratorExp():
                return self._are_distinct(term.to(term.node.elt), clauses(term.node))
            case ast.Subscript(value=whole, slice=ast.Slice()):
                return self._is_distinct(term.to(whole))
            case ast.BinOp(op=ast.BitOr() | ast.BitAnd() | ast.BitXor() | ast.Sub()):
                return True
            case ast.Call(func=func) if last_name(func) in _DISTINCT_CALLS or self._counts(term.to(func)):
                return True
            case ast.Call(func=func, args=[inner, *_]) if last_name(func) in _REORDERING:
                return self._is_distinct(term.to(inner))
            case ast.Call(func=ast.Name(id="filter"), args=[_, inner]):
                return self._is_distinct(term.to(inner))
            case ast.Call(func=ast.Name(id="zip"), args=inners):
                return any(self._is_distinct(term.to(inner)) for inner in inners)
            case ast.Call(func=ast.Attribute(attr="get"), args=[_, ast.Dict() | ast.Call(func=ast.Name(id="set"))]):
                return True
            case ast.Name() | ast.Attribute() if isinstance(self._names.meaning(term.scope, term.node), Class):
                # The only classes that can be looped over are enumerations.
                return True
        following = sources(self._names, term)
        return bool(following) and all(map(self._is_distinct, following))

    def _counts(self, func: Term) -> bool:
        return func.scope.qualify(func.node) == "itertools.count"

    def _are_distinct(self, element: Term, loops: Sequence[Loop]) -> bool:
        carried = Turns(self._names, element.scope, loops).of(element._replace(via=())) if loops else {}
        return not self.repeating(element.scope, loops, carried)


def elements(names: Names, iterable: Term) -> list[Term]:
    """The expressions that make a collection's items, where those are in view."""
    found = list(_appended(iterable))
    for each in alternatives(names, iterable):
        if isinstance(each.node, Comprehension) and not isinstance(each.node, ast.DictComp):
            found.append(each.to(each.node.elt))
        elif isinstance(each.node, ast.List | ast.Tuple):
            found += map(each.to, each.node.elts)
    return found


def _appended(term: Term) -> Iterator[Term]:
    """What the function puts into a list of its own. An `extend` counts as an item, which is all that is seen of it."""
    if not term.definition():
        return
    for _, call in term.scope.outline.calls:
        match call:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="append" | "extend"), args=[item]):
                if name == last_name(term.node):
                    yield term.to(item)


def _is_identifier(read: Read) -> bool:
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
