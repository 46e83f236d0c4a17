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
    """A loop statement, a comprehension, a call of `map`, or a list that is multiplied."""
    target: ast.expr | None = None
    iterable: ast.expr | None = None
    tests: tuple[ast.expr, ...] = ()
    is_async: bool = False

    @property
    def names(self) -> list[str]:
        return names_in(self.target) if self.target else []

    @property
    def only_counts(self) -> bool:
        """Whether it goes through numbers, or through copies of one item."""
        is_range = isinstance(self.iterable, ast.Call) and dotted(self.iterable.func) == "range"
        return is_range or bool(multiplied(self.iterable or self.extent))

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
        yield from _calls(resolver, expression, scope, ())


def loops_around(call: Placed) -> tuple[Loop, ...]:
    """All that make many of a call's value, outermost first."""
    return (*collecting_loops(call.scope, call.node), *call.loops)


def multiplied(node: ast.AST) -> tuple[ast.expr, ast.expr] | None:
    """The item and the count in `[item] * count`."""
    match node:
        case ast.BinOp(ast.List([item]), ast.Mult(), count) | ast.BinOp(count, ast.Mult(), ast.List([item])):
            return item, count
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


def _calls(resolver: Resolver, node: ast.AST, scope: Scope, loops: tuple[Loop, ...]) -> Iterator[Placed]:
    match node:
        case ast.Call(func=ast.Name(id="map"), args=[ast.Lambda(args=ast.arguments(args=[item])) as function, items]):
            target = ast.copy_location(ast.Name(item.arg), item)
            yield from _calls(resolver, function.body, scope, (*loops, Loop(node, target, items)))
            yield from _calls(resolver, items, scope, loops)
            return
        case ast.Lambda() if isinstance(inner := resolver.resolve(scope, node), Function):
            yield from _calls(resolver, node.body, inner, ())
            return
        case ast.BinOp() if parts := multiplied(node):
            yield from _calls(resolver, parts[0], scope, (*loops, Loop(node)))
            yield from _calls(resolver, parts[1], scope, loops)
            return
        case ast.Call():
            yield Placed(node, scope, loops)
    repeated = (*loops, *clauses(node)) if isinstance(node, Comprehension) else loops
    for child in ast.iter_child_nodes(node):
        yield from _calls(resolver, child, scope, loops if isinstance(child, ast.comprehension) else repeated)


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
            for name in (name for part in expressions(statement) for name in names_in(part)):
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
        case ast.AugAssign(target=holder) | ast.Assign(targets=[ast.Subscript(value=holder)]):
            return last_name(holder)
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.BinOp() | ast.List() | ast.Tuple() as value):
            return name if name in names_in(value) else ""
    return ""
