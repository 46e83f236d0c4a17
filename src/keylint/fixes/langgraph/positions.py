"""Gives the loops around a call a variable that holds their position."""

import ast
from collections.abc import Iterator, Sequence

from keylint.analysis.langgraph.loops import Loop, Placed, multiplied, repeated_sequence
from keylint.analysis.semantic.scopes import Scope
from keylint.analysis.semantic.syntax import dotted
from keylint.fixes.editing.builder import FixBuilder, text_of
from keylint.fixes.langgraph.names import need_builtins
from keylint.fixes.plan import NoFix
from keylint.source.positions import Span


def position(builder: FixBuilder, call: Placed, loops: Sequence[Loop], names: Iterator[str]) -> str:
    """An expression that differs between any two iterations of the loops. New variables are taken from `names`."""
    if all(map(can_be_numbered, loops)):
        indexes = [index_of(builder, call, loop, next(names)) for loop in loops]
        return indexes[0] if len(indexes) == 1 else f"({', '.join(indexes)})"
    match call.scope.statement_tree.statement_of(call.node):
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=holder, attr="append"), args=[_])):
            if dotted(holder) and all(isinstance(loop.extent, ast.stmt) for loop in loops):
                need_builtins(call.scope, "len")
                return f"len({dotted(holder)})"
    raise NoFix("the loop has no position to count by", call.scope, loops[-1].extent)


def can_be_numbered(loop: Loop) -> bool:
    has_items = bool(loop.iterable) and not loop.is_async and not isinstance(loop.extent, ast.Call)
    return has_items or loop.makes_copies


def index_of(builder: FixBuilder, call: Placed, loop: Loop, name: str) -> str:
    """The loop's own index or, if it has none, a new one of that name."""
    if loop.makes_copies:
        _unroll(builder, call, loop, name)
    match loop.target, loop.iterable:
        case (ast.Tuple(elts=[ast.Name() as index, _]), ast.Call(func=ast.Name(id="enumerate"))) | (
            ast.Name() as index,
            ast.Call(func=ast.Name(id="range")),
        ):
            if index.id != "_":
                return index.id
            builder.replace(call.scope, index, name)
        case ast.expr() as target, ast.expr() as iterable:
            need_builtins(call.scope, "enumerate", loops=call.loops)
            surround(builder, call.scope, target, f"{name}, ", "")
            surround(builder, call.scope, iterable, "enumerate(", ")")
    return name


def surround(builder: FixBuilder, scope: Scope, node: ast.expr, before: str, after: str) -> None:
    source = scope.module.source
    span = source.span(node)
    if isinstance(node, ast.Tuple) and node.elts and span.start == source.span(node.elts[0]).start:
        before, after = f"{before}(", f"){after}"
    builder.insert(source, span.start, before)
    if after:
        builder.insert(source, span.end, after)


def _unroll(builder: FixBuilder, call: Placed, loop: Loop, name: str) -> None:
    """Turns `[...] * count` into a comprehension that gives the same order."""
    need_builtins(call.scope, "range", loops=call.loops)
    source, single = call.scope.module.source, multiplied(loop.extent)
    parts = single or repeated_sequence(loop.extent)
    assert parts
    kept, count = parts
    clause = f" for {name} in range({text_of(call.scope, count)})"
    if single:
        before, after = "[", f"{clause}]"
    elif isinstance(kept, ast.ListComp) and kept.elt is call.node:
        before = after = ""
        builder.insert(source, source.span(kept.elt).end, clause)
    else:
        each = builder.fresh_name(call.scope, "each")
        before, after = f"[{each}{clause} for {each} in ", "]"
    whole, inner = source.span(loop.extent), source.span(kept)
    for first, last, text in ((whole.start, inner.start, before), (inner.end, whole.end, after)):
        if first != last or text:
            builder.replace_span(source, Span(source.path, first, last), text)
