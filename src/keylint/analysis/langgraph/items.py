"""Loop items that do not get into a fan-out's payloads."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.langgraph.fan_outs import FanOut
from keylint.analysis.langgraph.loop_dependence import UNIQUE, reads_of
from keylint.analysis.langgraph.loops import Loop, names_in
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import atoms, is_logging, last_name, string, unwrap, within, work
from keylint.analysis.semantic.values import alternatives


class LostItem(NamedTuple):
    loop: Loop
    names: list[str]
    is_used_otherwise: bool
    """Whether the loop does some other work with it, by which it may get to the node."""


class LateBinding(NamedTuple):
    function: ast.Lambda
    names: list[str]


def lost_item(fan_out: FanOut) -> LostItem | None:
    """A loop that only counts, with `range` or `_`, sends equal payloads on purpose."""
    reached = dict(fan_out.carried)
    for loop in reversed(fan_out.loops):
        names = _item_names(loop)
        if loop.iterable and (not names or reads_of(loop, reached) or _is_dispatch(fan_out, loop)):
            reached |= fan_out.turns.of(ScopedExpr(loop.iterable, fan_out.scope))
        elif loop.iterable and not any(read.input.root == UNIQUE for read in reached):
            return LostItem(loop, names, _is_used_otherwise(loop, names))
    return None


def late_bindings(fan_out: FanOut) -> list[LateBinding]:
    """Lambdas in the payload that look a loop's variable up only when they are called, after the loop has ended."""
    loops = [loop for loop in fan_out.loops if not isinstance(loop.extent, ast.Call)]
    changing = {name for loop in loops for name in loop.names}
    found = []
    for function in _lambdas(fan_out, fan_out.payload):
        inner = [node for node in ast.walk(function) if isinstance(node, ast.arg | ast.comprehension)]
        own = {name for node in inner for name in ([node.arg] if isinstance(node, ast.arg) else names_in(node.target))}
        if names := [name for name in dict.fromkeys(names_in(function.body)) if name in changing - own]:
            found.append(LateBinding(function, names))
    return found


def _lambdas(fan_out: FanOut, payload: ScopedExpr) -> Iterator[ast.Lambda]:
    """Only those that are the payload's own values: one that is handed to a function has run by now."""
    for made in alternatives(fan_out.facts.resolver, payload):
        values: list[ast.expr] = []
        match made.node:
            case ast.Dict(values=values):
                pass
            case ast.Call(func=ast.Name(id="dict"), keywords=keywords):
                values = [keyword.value for keyword in keywords]
        for value in (made.to(value).resolved() for value in values):
            is_here = value.scope is fan_out.scope and within(value.node, fan_out.loops[0].extent)
            if is_here and isinstance(value.node, ast.Lambda):
                yield value.node


def _item_names(loop: Loop) -> list[str]:
    match loop.target, loop.iterable:
        case _ if loop.only_counts:
            return []
        case _, ast.Call(func=func) if last_name(func) in ("range", "count", "repeat"):
            return []
        case ast.Tuple(elts=[_, item]), ast.Call(func=ast.Name(id="enumerate")):
            names = names_in(item)
        case _:
            names = loop.names
    return [name for name in names if not name.startswith("_")]


def _is_dispatch(fan_out: FanOut, loop: Loop) -> bool:
    """Whether the item decides if this `Send` is the one to make, as in `if agent == "search"`."""
    tests = [test for each in fan_out.loops for test in each.tests]
    if isinstance(fan_out.scope, Function):
        layout = fan_out.scope.statement_tree
        around = layout.tests_around([layout.statement_of(fan_out.call)])
        tests += (test for test in around if within(test, loop.extent))
        if any(isinstance(each, ast.Match) and each.subject in tests for each in loop.statements):
            return True
    comparing = [atom for test in tests for atom in atoms(test) if _selects(atom)]
    return bool(reads_of(loop, fan_out.turns.of_all(ScopedExpr(atom, fan_out.scope) for atom in comparing)))


def _selects(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ops=[ast.Eq() | ast.In() | ast.Is()], comparators=[other]):
            return bool(string(other)) or not isinstance(other, ast.Constant)
        case ast.Call(func=func):
            return last_name(func) in ("isinstance", "startswith", "endswith")
    return False


def _is_used_otherwise(loop: Loop, names: list[str]) -> bool:
    effects = [each for each in loop.statements if isinstance(each, ast.Expr) and not is_logging(unwrap(each.value))]
    return any(not set(names).isdisjoint(names_in(expression)) for expression in work(effects))
