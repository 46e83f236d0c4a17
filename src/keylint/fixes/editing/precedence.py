"""Keeps new text from being read together with the operators around its place."""

import ast

_SUMS = (ast.Add, ast.Sub)


def in_place_of(node: ast.expr, parent: ast.AST | None, text: str) -> str:
    """The text, in brackets if it binds less tightly than both the node that it replaces and that node's place."""
    try:
        new = ast.parse(text, mode="eval").body
    except SyntaxError:
        return text
    is_bracketed = (new.lineno, new.col_offset) != (1, 0)
    return f"({text})" if not is_bracketed and _tightness(new) < min(_tightness(node), _needed(node, parent)) else text


def _tightness(node: ast.expr) -> int:
    if isinstance(node, ast.IfExp | ast.BoolOp | ast.Compare | ast.Lambda):
        return 0
    if isinstance(node, ast.BinOp):
        return 1 if isinstance(node.op, _SUMS) else 2
    return 3


def _needed(node: ast.expr, parent: ast.AST | None) -> int:
    match parent:
        case ast.Attribute() | ast.Await():
            return 3
        case ast.Subscript(value=operand) | ast.Call(func=operand):
            return 3 if operand is node else 0
        case ast.BinOp(op=operator):
            return 1 if isinstance(operator, ast.Add) else 3
        case ast.Compare() | ast.BoolOp() | ast.UnaryOp() | ast.IfExp() | ast.Starred():
            return 1
    return 0
