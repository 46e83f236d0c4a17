"""What annotations and defaults say about the kind of value that a variable holds."""

import ast
from typing import Literal

from keylint.analysis.dataflow.access_paths import AccessPath
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import is_none, last_name

TypeKind = Literal["bool", "text", "scalar", "tuple", "list", "set", "mapping", "object", "unknown"]
"""A `scalar` is any other small hashable value: a number, an enum's member, a path, a class."""

_SORTS: dict[str, TypeKind] = {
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
PLAIN: tuple[TypeKind, ...] = ("bool", "text", "scalar")


def alternatives(annotation: ast.expr) -> list[ast.expr]:
    """The members of a union, `None` among them."""
    match annotation:
        case ast.Constant(value=str(text)):
            try:
                return alternatives(ast.parse(text.strip(), mode="eval").body)
            except (SyntaxError, ValueError):
                return [ast.Name("Any")]
        case ast.BinOp(left=left, right=right):
            return alternatives(left) + alternatives(right)
        case ast.Subscript(value=outer, slice=inner):
            members = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            if last_name(outer) in ("Optional", "Union"):
                found = [option for member in members for option in alternatives(member)]
                return [*found, ast.Constant(None)] if last_name(outer) == "Optional" else found
            if last_name(outer) in ("Annotated", "Final") and members:
                return alternatives(members[0])
    return [annotation]


def annotated_kind(annotation: ast.expr) -> TypeKind:
    sorts = {_SORTS.get(last_name(option), "object") for option in alternatives(annotation) if not is_none(option)}
    if len(sorts) == 1:
        return sorts.pop()
    return "scalar" if sorts and sorts <= set(PLAIN) else "unknown"


def literal_kind(node: ast.expr) -> TypeKind:
    if isinstance(node, ast.UnaryOp):
        node = node.operand
    if isinstance(node, ast.Constant):
        return _SORTS.get(type(node.value).__name__, "unknown")
    return _LITERALS.get(type(node), "unknown")


def is_enum(resolver: Resolver, parameter: AccessPath) -> bool:
    function = parameter.owner
    if not isinstance(function, Function) or parameter.path or parameter.name not in function.parameters:
        return False
    cls = resolver.class_of(function, ast.Name(parameter.name))
    return cls is not None and any(last_name(base).endswith(("Enum", "Flag")) for base in cls.node.bases)


def type_of(parameter: AccessPath) -> TypeKind:
    function = parameter.owner
    if parameter.kind != "parameter" or parameter.path or not isinstance(function, Function):
        return "unknown"
    declared = function.parameters[parameter.name]
    if function.is_variadic(parameter.name):
        return "mapping" if declared is function.node.args.kwarg else "tuple"
    if declared.annotation and (found := annotated_kind(declared.annotation)) != "unknown":
        return found
    default = function.defaults.get(parameter.name)
    return literal_kind(default) if default and not declared.annotation else "unknown"
