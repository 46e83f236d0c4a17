"""The names that a statement binds, and what it binds them to."""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from keylint.analysis.semantic.syntax import Located, dotted

ELEMENT = "[*]"
"""The step from a collection to any one of its items."""
POSITION = "[#]"
"""The step from a collection to an item's index."""


class Binding(NamedTuple):
    name: str
    """A plain name, or a dotted one for an attribute."""
    statement: ast.stmt
    target: Located
    value: ast.expr | None = None
    steps: tuple[str, ...] = ()
    """From the value to what the name gets: `for a, b in pairs` gives `b` the steps `[*]` and `[1]`."""


_BIND_NOTHING = frozenset({ast.If, ast.Expr, ast.Return, ast.Raise, ast.Pass, ast.Continue, ast.Break, ast.Assert})


def bindings(statement: ast.stmt) -> Iterable[Binding]:
    """All but those of a walrus, which only a walk of every expression finds."""
    if type(statement) in _BIND_NOTHING:
        return ()
    if type(statement) is ast.Assign and len(statement.targets) == 1 and type(name := statement.targets[0]) is ast.Name:
        return (Binding(name.id, statement, name, statement.value),)
    if type(statement) is ast.FunctionDef or type(statement) is ast.AsyncFunctionDef or type(statement) is ast.ClassDef:
        return (Binding(statement.name, statement, statement),)
    return _bindings(statement)


def _bindings(statement: ast.stmt) -> Iterator[Binding]:
    match statement:
        case ast.Import() | ast.ImportFrom():
            for alias in statement.names:
                yield Binding(alias.asname or alias.name.partition(".")[0], statement, statement)
        case ast.Assign():
            for target in statement.targets:
                yield from unpack(statement, target, statement.value)
        case ast.AnnAssign() | ast.AugAssign() if statement.value:
            yield from unpack(statement, statement.target, statement.value)
        case ast.For() | ast.AsyncFor():
            yield from iterate(statement, statement.target, statement.iter)
        case ast.With() | ast.AsyncWith():
            for item in statement.items:
                if item.optional_vars:
                    yield from unpack(statement, item.optional_vars, item.context_expr)
        case ast.Try() | ast.TryStar():
            yield from (Binding(handler.name, statement, handler) for handler in statement.handlers if handler.name)
        case ast.Match():
            for case in statement.cases:
                for pattern in ast.walk(case.pattern):
                    if isinstance(pattern, ast.MatchAs | ast.MatchStar) and pattern.name:
                        yield Binding(pattern.name, statement, pattern, statement.subject, (ELEMENT,))


def unpack(statement: ast.stmt, target: ast.expr, value: ast.expr, steps: tuple[str, ...] = ()) -> Iterator[Binding]:
    if isinstance(target, ast.Tuple | ast.List):
        starred = any(isinstance(part, ast.Starred) for part in target.elts)
        if isinstance(value, ast.Tuple) and not steps and not starred and len(value.elts) == len(target.elts):
            for part, element in zip(target.elts, value.elts, strict=True):
                yield from unpack(statement, part, element)
            return
        for index, part in enumerate(target.elts):
            inner = part.value if isinstance(part, ast.Starred) else part
            yield from unpack(statement, inner, value, (*steps, ELEMENT if starred else f"[{index}]"))
    elif name := dotted(target):
        yield Binding(name, statement, target, value, steps)


def iterate(statement: ast.stmt, target: ast.expr, iterable: ast.expr) -> Iterator[Binding]:
    """What a loop's target gets, seen through `enumerate` and `zip`."""
    match target, iterable:
        case ast.Tuple(elts=[index, item]), ast.Call(func=ast.Name(id="enumerate"), args=[inner, *_]):
            yield from unpack(statement, index, inner, (POSITION,))
            yield from iterate(statement, item, inner)
        case ast.Tuple(elts=parts), ast.Call(func=ast.Name(id="zip"), args=inners) if len(parts) == len(inners):
            for part, inner in zip(parts, inners, strict=True):
                yield from iterate(statement, part, inner)
        case _:
            yield from unpack(statement, target, iterable, (ELEMENT,))
