"""Reads types from annotations and literals."""

import ast
from typing import Literal

from keylint.analysis.semantic.syntax import is_none, last_name

TypeKind = Literal["bool", "text", "scalar", "tuple", "list", "set", "mapping", "object", "unknown"]
"""A `scalar` is any other small hashable value: a number, an enum's member, a path, a class."""

_KINDS: dict[str, TypeKind] = {
    "bool": "bool",
    "str": "text",
    **dict.fromkeys(("int", "float", "complex", "bytes", "Literal", "Decimal", "UUID", "Hashable"), "scalar"),
    **dict.fromkeys(("Path", "PurePath", "date", "datetime", "timedelta", "type", "Type", "dtype", "device"), "scalar"),
    **dict.fromkeys(("tuple", "Tuple", "frozenset", "FrozenSet"), "tuple"),
    **dict.fromkeys(("list", "List", "Sequence", "MutableSequence", "Collection", "Iterable"), "list"),
    **dict.fromkeys(("set", "Set", "AbstractSet", "MutableSet"), "set"),
    **dict.fromkeys(("dict", "Dict", "Mapping", "MutableMapping", "OrderedDict", "defaultdict"), "mapping"),
    **dict.fromkeys(("Any", "object", ""), "unknown"),
}
_LITERALS: dict[type, TypeKind] = {ast.Tuple: "tuple", ast.List: "list", ast.Set: "set", ast.Dict: "mapping"}
_QUALIFIERS = frozenset({"Annotated", "Final", "ClassVar", "Required", "NotRequired", "ReadOnly"})
PLAIN: tuple[TypeKind, ...] = ("bool", "text", "scalar")


def union_members(annotation: ast.expr) -> list[ast.expr]:
    """The members of a union, `None` among them."""
    match annotation:
        case ast.Constant(value=str(text)):
            try:
                return union_members(ast.parse(text.strip(), mode="eval").body)
            except (SyntaxError, ValueError):
                return [ast.Name("Any")]
        case ast.BinOp(left=left, right=right):
            return union_members(left) + union_members(right)
        case ast.Subscript(value=outer, slice=inner):
            members = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            if last_name(outer) in ("Optional", "Union"):
                found = [option for member in members for option in union_members(member)]
                return [*found, ast.Constant(None)] if last_name(outer) == "Optional" else found
            if last_name(outer) in _QUALIFIERS and members:
                return union_members(members[0])
    return [annotation]


def bare_type(annotation: ast.expr) -> ast.expr:
    """The one type that is left without quotes, qualifiers and `None`; a union of several stays as it is."""
    members = [member for member in union_members(annotation) if not is_none(member)]
    return members[0] if len(members) == 1 else annotation


def annotated_kind(annotation: ast.expr) -> TypeKind:
    kinds = {_KINDS.get(last_name(option), "object") for option in union_members(annotation) if not is_none(option)}
    if len(kinds) == 1:
        return kinds.pop()
    return "scalar" if kinds and kinds <= set(PLAIN) else "unknown"


def literal_kind(node: ast.expr) -> TypeKind:
    if isinstance(node, ast.UnaryOp):
        node = node.operand
    if isinstance(node, ast.Constant):
        return _KINDS.get(type(node.value).__name__, "unknown")
    return _LITERALS.get(type(node), "unknown")
