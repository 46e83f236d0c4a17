"""Which parts of a key can make way for the value that they were taken from."""

import ast

from keylint.analysis.semantic.syntax import last_name
from keylint.fixes.keys.component import KeyComponent

_FUNCTIONS = frozenset(
    {"len", "id", "tuple", "sorted", "frozenset", "list", "set", "round", "int", "abs", "bool", "basename", "dirname"}
)
_ATTRIBUTES = frozenset({"__name__", "__qualname__", "name", "stem", "suffix"})


def is_view(node: ast.expr, addition: KeyComponent) -> bool:
    """Whether the expression tells apart no two values that the addition does not.

    The class of a value is no such view, since `1` equals `True`.
    """
    while addition.replaces_view and ast.unparse(node) not in (addition.text, addition.name):
        match node:
            case ast.Call(func=func, args=[inner, *rest], keywords=[]) if last_name(func) in _FUNCTIONS and all(
                isinstance(each, ast.Constant) for each in rest
            ):
                node = inner
            case ast.Call(func=ast.Attribute(value=inner, attr="keys" | "lower" | "upper" | "casefold"), args=[]):
                node = inner
            case ast.Subscript(value=inner, slice=ast.Slice() as cut) if _is_constant(cut):
                node = inner
            case ast.BinOp(left=inner, op=ast.FloorDiv() | ast.Mod(), right=ast.Constant()):
                node = inner
            case ast.Attribute(value=inner, attr="__class__"):
                return addition.text == f"type({ast.unparse(inner)})"
            case ast.Attribute(value=inner, attr=name) if name in _ATTRIBUTES:
                node = inner
            case _:
                return False
    return addition.replaces_view


def _is_constant(cut: ast.Slice) -> bool:
    return all(node.id.isupper() for node in ast.walk(cut) if isinstance(node, ast.Name))
