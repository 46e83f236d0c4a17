"""What the source shows of a value's type, as far as that decides how a key can hold the value."""

import ast

from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver, Variable
from keylint.analysis.semantic.scopes import Class, Function, Scope
from keylint.analysis.semantic.syntax import argument, is_none, last_name
from keylint.analysis.semantic.types import PLAIN, TypeKind, annotated_kind, literal_kind, union_members
from keylint.fixes.keys.component import KeyComponent

_MOST_HOPS = 4
_CONTAINERS: tuple[TypeKind, ...] = ("list", "set", "mapping")
_ONE_SHOT = ("Iterable", "Iterator", "Generator")
_ARRAYS = ("ndarray", "NDArray")
_BULKY = ("Tensor", "DataFrame", "Series", "Array", "ArrayLike", "IO", "TextIO", "BinaryIO")
_MADE_BY: dict[str, TypeKind] = {
    **dict.fromkeys(("list", "sorted", "split"), "list"),
    **dict.fromkeys(("dict", "defaultdict", "OrderedDict"), "mapping"),
    **dict.fromkeys(("str", "join", "format", "strip", "rstrip", "lower"), "text"),
    **dict.fromkeys(("int", "float", "len", "Path"), "scalar"),
    "set": "set",
    "tuple": "tuple",
    "bool": "bool",
}
_BY_REPR = KeyComponent("", "object", freezer="repr({})", annotation="str")
UNFIT = KeyComponent("", "object", printer=None, is_unfit=True)


def described(resolver: Resolver, expr: ScopedExpr, hops: int = _MOST_HOPS) -> KeyComponent:
    """An addition without its text."""
    node, scope = expr.node, expr.scope
    if not hops:
        return KeyComponent("")
    if isinstance(node, ast.BoolOp | ast.IfExp):
        options = node.values if isinstance(node, ast.BoolOp) else [node.body, node.orelse]
        return _guessed([described(resolver, expr.to(option), hops - 1) for option in options])
    if not isinstance(node, ast.Name | ast.Attribute):
        sort = _MADE_BY.get(last_name(node), "unknown") if isinstance(node, ast.Call) else literal_kind(node)
        return _guessed([KeyComponent("", sort, is_optional=is_none(node))])
    owner = scope.owner_of(node.id) if isinstance(node, ast.Name) else None
    if isinstance(owner, Function) and owner.is_variadic(last_name(node)):
        return _variadic(resolver, owner, last_name(node))
    default = owner.defaults.get(last_name(node)) if isinstance(owner, Function) else None
    if annotation := resolver.annotation(scope, node):
        found = _annotated(resolver, annotation.scope, annotation.node, _MOST_HOPS)
        return found._replace(is_optional=found.is_optional or is_none(default))
    values = [*([expr.to(default)] if default else []), *resolver.values(scope, node)]
    found_in_values = [described(resolver, value, hops - 1) for value in values]
    is_copy = len(values) == 1 and not default and isinstance(values[0].node, ast.Name)
    return found_in_values[0] if is_copy else _guessed(found_in_values)


def _guessed(options: list[KeyComponent]) -> KeyComponent:
    """From the values that something is seen to get. It may get others, so nothing is certain."""
    known = [option for option in options if option.sort != "unknown"]
    is_optional = any(option.is_optional for option in options)
    if len({option.sort for option in known}) > 1 and any(option.sort in _CONTAINERS for option in known):
        return _BY_REPR
    found = known[0] if known else KeyComponent("")
    if found.sort == "mapping" and not found.is_hashable:
        found = loose_mapping()
    return found._replace(is_optional=is_optional, is_hashable=False, annotation="object")


def loose_mapping() -> KeyComponent:
    """One whose values may be anything."""
    return KeyComponent("", "mapping", freezer="repr(sorted({}.items()))", annotation="str")


def _variadic(resolver: Resolver, function: Function, name: str) -> KeyComponent:
    declared = function.parameters[name]
    item = _annotated(resolver, function, declared.annotation, _MOST_HOPS) if declared.annotation else KeyComponent("")
    if declared is function.node.args.kwarg:
        return _container("mapping", [KeyComponent("", "text", True, annotation="str"), item])
    return _container("tuple", [item])


def _annotated(resolver: Resolver, scope: Scope, annotation: ast.expr, hops: int) -> KeyComponent:
    options = union_members(annotation)
    members = [_member(resolver, scope, option, hops) for option in options if not is_none(option)]
    is_optional = len(members) < len(options) or any(member.is_optional for member in members)
    if len(members) == 1:
        found = members[0]
    elif any(member.is_unfit for member in members):
        return UNFIT
    elif any(member.sort in _CONTAINERS or member.freezer for member in members):
        return _BY_REPR
    else:
        is_plain = all(member.sort in PLAIN for member in members)
        found = KeyComponent("", "scalar" if is_plain else "unknown", all(member.is_hashable for member in members))
    if not isinstance(annotation, ast.Constant) and found.sort in PLAIN:
        return found._replace(is_optional=is_optional, annotation=ast.unparse(annotation))
    return found._replace(is_optional=is_optional, annotation="object" if is_optional else found.annotation)


def _member(resolver: Resolver, scope: Scope, node: ast.expr, hops: int) -> KeyComponent:
    name, sort = last_name(node), annotated_kind(node)
    if sort in PLAIN:
        is_class = name in ("type", "Type", "Hashable")
        return KeyComponent("", sort, True, fits_a_file_name=name in ("int", "bool"), printer=None if is_class else "")
    if name in _ARRAYS:
        return KeyComponent("", "object", freezer="({0}.shape, {0}.dtype.str, {0}.tobytes())", printer=None)
    if name in _BULKY or not hops:
        return UNFIT
    if name in _ONE_SHOT or sort in (*_CONTAINERS, "tuple"):
        inner = node.slice if isinstance(node, ast.Subscript) else None
        given = inner.elts if isinstance(inner, ast.Tuple) else [inner] if inner else []
        items = [
            _annotated(resolver, scope, item, hops - 1) for item in given if getattr(item, "value", None) is not ...
        ]
        if name in _ONE_SHOT:
            return _container("list", items[:1])._replace(is_one_shot=True)
        found = _container(sort, items)
        return found._replace(printer="sorted({})") if name.lower() == "frozenset" else found
    if name == "Callable":
        return KeyComponent("", "object", printer=None)
    meaning = resolver.resolve(scope, node.value if isinstance(node, ast.Subscript) else node)
    if isinstance(meaning, Variable) and len(meaning.values) == 1:
        alias = meaning.values[0]
        return _annotated(resolver, alias.scope, alias.node, hops - 1)._replace(annotation="object")
    return _instance(resolver.mro(meaning)) if isinstance(meaning, Class) else KeyComponent("", sort)


def _container(sort: TypeKind, items: list[KeyComponent]) -> KeyComponent:
    if any(item.is_unfit for item in items):
        return UNFIT
    printer = None if any(item.printer is None for item in items) else ""
    is_flat = bool(items) and all(item.is_hashable and item.sort not in _CONTAINERS for item in items)
    if sort == "mapping":
        if not is_flat:
            return loose_mapping()._replace(printer=printer)
        pair = ", ".join(item.annotation for item in items)
        freezer = "" if items[0].annotation in ("str", "int") else "frozenset({}.items())"
        annotation = "object" if freezer else f"tuple[tuple[{pair}], ...]"
        return KeyComponent("", sort, True, freezer=freezer, printer=printer, annotation=annotation)
    item = items[0].annotation if len(items) == 1 else "object"
    if sort == "set":
        printer = printer if is_flat and not items[0].is_optional else "sorted(map(repr, {}))"
        return KeyComponent("", sort, True, printer=printer, annotation=f"frozenset[{item}]")
    if any(item.sort in (*_CONTAINERS, "unknown") or item.freezer for item in items) and sort == "list":
        return _BY_REPR._replace(printer=printer)
    if any(item.sort in _CONTAINERS for item in items):
        return _BY_REPR._replace(printer=printer)
    return KeyComponent("", sort, is_flat, printer=printer, annotation=f"tuple[{item}, ...]")


def _instance(mro: list[Class]) -> KeyComponent:
    bases = {last_name(base) for cls in mro for base in cls.node.bases}
    if any(base.endswith(("Enum", "Flag")) for base in bases):
        return KeyComponent("", "scalar", True)
    if not bases.isdisjoint(("TypedDict", "dict", "Dict")):
        return loose_mapping()
    methods = {method.name for cls in mro for method in cls.methods}
    records = [node for node in mro[0].node.decorator_list if last_name(node) in ("dataclass", "define")]
    frozen = argument(records[0], None, "frozen") if records and isinstance(records[0], ast.Call) else None
    if getattr(frozen, "value", False) or "NamedTuple" in bases:
        return KeyComponent("", "object")
    if records or "BaseModel" in bases:
        return _BY_REPR
    if "__eq__" in methods and "__hash__" not in methods:
        return _BY_REPR if "__repr__" in methods else UNFIT
    return KeyComponent("", "object", printer="repr({})" if "__repr__" in methods else None)
