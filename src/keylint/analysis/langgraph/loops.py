"""The calls in a module, and the loops that make many values out of one expression."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function, Module, Scope
from keylint.analysis.semantic.statement_tree import LOOPS
from keylint.analysis.semantic.syntax import dotted, expressions, flatten, last_name, targets

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp

_COLLECTING = frozenset({"append", "extend", "insert", "add", "appendleft"})


class Loop(NamedTuple):
    extent: ast.expr | ast.stmt
    """A loop statement, a comprehension, a call of `map`, or an expression that makes copies."""
    target: ast.expr | None = None
    iterable: ast.expr | None = None
    tests: tuple[ast.expr, ...] = ()
    is_async: bool = False

    @property
    def names(self) -> list[str]:
        return names_in(self.target) if self.target else []

    @property
    def only_counts(self) -> bool:
        """Whether it goes through numbers or copies of one item, or runs until a list is long enough."""
        match self.iterable or self.extent:
            case ast.Call(func=ast.Name(id="range")):
                return True
            case ast.While(test=ast.Compare(ast.Call(ast.Name("len")), [ast.Lt()])):
                return True
        return self.makes_copies or bool(self.iterable and multiplied(self.iterable))

    @property
    def makes_copies(self) -> bool:
        """Whether it evaluates its content once and repeats that, as `[item] * count` does."""
        return not self.target and isinstance(self.extent, ast.expr)

    @property
    def statements(self) -> list[ast.stmt]:
        return flatten(self.extent.body) if isinstance(self.extent, LOOPS) else []


class Placed(NamedTuple):
    node: ast.Call
    scope: Scope
    loops: tuple[Loop, ...]
    """The comprehensions around the call, outermost first."""


def names_in(node: ast.AST) -> list[str]:
    return [inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)]


def own_calls(facts: Facts) -> list[Placed]:
    return list(calls_in(facts.resolver, facts.module))


def calls_in(resolver: Resolver, module: Module) -> Iterator[Placed]:
    for scope in (module, *module.classes, *module.functions):
        for statement in scope.statements:
            yield from calls_of(resolver, scope, statement)


def calls_of(resolver: Resolver, scope: Scope, statement: ast.stmt) -> Iterator[Placed]:
    for expression in expressions(statement):
        for node, own, loops in _parts(resolver, expression, scope, ()):
            if isinstance(node, ast.Call):
                yield Placed(node, own, loops)


def loops_around_name(resolver: Resolver, scope: Scope, name: ast.Name) -> tuple[Loop, ...]:
    """All that make many of a variable's value where it is read, outermost first."""
    statement = scope.statement_tree.statement_of(name)
    parts = (part for expression in expressions(statement) for part in _parts(resolver, expression, scope, ()))
    inner = next((loops for node, _, loops in parts if node is name), ())
    return (*collecting_loops(scope, name), *inner)


def loops_around(call: Placed) -> tuple[Loop, ...]:
    """All that make many of a call's value, outermost first."""
    return (*collecting_loops(call.scope, call.node), *call.loops)


def multiplied(node: ast.AST) -> tuple[ast.expr, ast.expr] | None:
    """The item and the count in `[item] * count` or `repeat(item, count)`."""
    match node:
        case ast.Call(func=func, args=[item, count]) if dotted(func) in ("repeat", "itertools.repeat"):
            return item, count
    match repeated_sequence(node):
        case ast.List(elts=[item]) | ast.Tuple(elts=[item]), count:
            return item, count
    return None


def repeated_sequence(node: ast.AST) -> tuple[ast.expr, ast.expr] | None:
    """The sequence and the count in `[...] * count`."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        for sequence, count in ((node.left, node.right), (node.right, node.left)):
            if isinstance(sequence, ast.List | ast.Tuple | ast.ListComp):
                return sequence, count
    return None


def clauses(node: Comprehension) -> tuple[Loop, ...]:
    return tuple(Loop(node, each.target, each.iter, tuple(each.ifs), bool(each.is_async)) for each in node.generators)


def collecting_loops(scope: Scope, node: ast.expr) -> tuple[Loop, ...]:
    """The loop statements that gather an expression's value on every turn, outermost first."""
    if not isinstance(scope, Function):
        return ()
    layout = scope.statement_tree
    statement = layout.statement_of(node)
    holders = {dotted(target) for target in targets(statement)}
    found: list[Loop] = []
    for outer in layout.outwards(statement):
        if outer is statement or not isinstance(outer, LOOPS):
            continue
        loop = Loop(outer)
        if not isinstance(outer, ast.While):
            loop = Loop(outer, outer.target, outer.iter, (), isinstance(outer, ast.AsyncFor))
        inner = found[-1].extent if found else statement
        last = [inner, *layout.following(inner)][-1] if isinstance(inner, ast.stmt) else None
        if isinstance(last, ast.Return | ast.Raise):
            break
        if _collects(outer, statement, holders) and not isinstance(last, ast.Break):
            found.append(loop)
    return tuple(reversed(found))


def _parts(
    resolver: Resolver, node: ast.AST, scope: Scope, loops: tuple[Loop, ...]
) -> Iterator[tuple[ast.Call | ast.Name, Scope, tuple[Loop, ...]]]:
    """The calls and the names in an expression, each with the loops of that expression around it."""
    inner: list[tuple[ast.AST, tuple[Loop, ...]]]
    match node:
        case ast.Name():
            yield node, scope, loops
            return
        case ast.Call(func=ast.Name(id="map"), args=[ast.Lambda(args=ast.arguments(args=[item])) as function, items]):
            target = ast.copy_location(ast.Name(item.arg), item)
            inner = [(function.body, (*loops, Loop(node, target, items))), (items, loops)]
        case ast.Lambda() if isinstance(own := resolver.resolve(scope, node), Function):
            inner, scope = [(node.body, ())], own
        case ast.BinOp() | ast.Call() if copied := multiplied(node) or repeated_sequence(node):
            inner = [(copied[0], (*loops, Loop(node))), (copied[1], loops)]
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
            every = (*loops, *clauses(node))
            inner = [(child, every) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
            for earlier, clause in enumerate(node.generators, len(loops)):
                inner += [(clause.iter, every[:earlier]), *((test, loops) for test in clause.ifs)]
        case _:
            if isinstance(node, ast.Call):
                yield node, scope, loops
            inner = [(child, loops) for child in ast.iter_child_nodes(node)]
    for child, around in inner:
        yield from _parts(resolver, child, scope, around)


class _Collections(NamedTuple):
    """The statements of a loop that add to something."""

    collectors: dict[ast.stmt, str]
    by_name: dict[str, set[str]]
    """For each name in one of them, what it is added to."""
    reset: set[str]
    """The variables that start anew in each iteration."""


def _collects(loop: ast.For | ast.AsyncFor | ast.While, statement: ast.stmt, holders: set[str]) -> bool:
    """Whether a value ends up in something that outlasts an iteration. Adds each variable that gets it to `holders`."""
    collections = _collections(loop)
    filled = {collections.collectors[statement]} if statement in collections.collectors else set()
    pending = [*holders, *filled]
    while pending:
        name = pending.pop()
        new = collections.by_name.get(name, set()) - filled
        filled |= new
        pending += new
    holders |= filled
    return not filled <= collections.reset


@lru_cache(maxsize=4)
def _collections(loop: ast.For | ast.AsyncFor | ast.While) -> _Collections:
    found = _Collections({}, {}, set())
    for statement in flatten(loop.body):
        if collector := _collector(statement):
            found.collectors[statement] = collector
            keys = [each.slice for each in targets(statement) if isinstance(each, ast.Subscript)]
            for name in (name for part in (*expressions(statement), *keys) for name in names_in(part)):
                found.by_name.setdefault(name, set()).add(collector)
        else:
            found.reset.update(map(dotted, targets(statement)))
    return found


def _collector(statement: ast.stmt) -> str:
    """What a statement adds to."""
    match statement:
        case ast.Expr(value=ast.Yield() | ast.YieldFrom()):
            return "yield"
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=holder, attr=method))) if method in _COLLECTING:
            return last_name(holder)
        case (
            ast.AugAssign(target=ast.Subscript(value=holder) | holder)
            | ast.Assign(targets=[ast.Subscript(value=holder)])
        ):
            return last_name(holder)
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.BinOp() | ast.List() | ast.Tuple() as value):
            return name if name in names_in(value) else ""
    return ""
