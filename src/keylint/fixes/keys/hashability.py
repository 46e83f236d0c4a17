"""What the source shows of a value's type, as far as that decides how a key can hold the value."""

import ast
import re
from collections.abc import Iterator, Sequence

from keylint.analysis.models.vocabulary import IDENTIFYING_FIELDS
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver, Variable
from keylint.analysis.semantic.scopes import Class, Function, Scope
from keylint.analysis.semantic.syntax import argument, is_empty, is_none, last_name
from keylint.analysis.semantic.types import PLAIN, TypeKind, annotated_kind, literal_kind, union_members
from keylint.fixes.keys.component import KeyComponent

_MOST_HOPS = 4
CONTAINERS: tuple[TypeKind, ...] = ("list", "set", "mapping")
_ONE_SHOT = ("Iterable", "Iterator", "Generator")
_ARRAYS = ("ndarray", "NDArray")
_BULKY = ("Tensor", "DataFrame", "Series", "Array", "ArrayLike", "IO", "TextIO", "BinaryIO", "QuerySet")
_NUMBERS = frozenset({"bool", "int", "float", "complex", "Decimal"})
_MARKS = {"bool": "", "int": "-", "float": "-+", "Decimal": "-+", "UUID": "-", "date": "-"}
_TEXT_METHODS = frozenset({"strip", "lstrip", "rstrip", "lower", "upper", "casefold", "title", "replace", "format"})
_CONVERSIONS: dict[str, TypeKind] = {"str": "text", "bool": "bool", "int": "scalar", "float": "scalar", "len": "scalar"}
_MADE_BY: dict[str, TypeKind] = {
    **dict.fromkeys(("list", "sorted", "split", "splitlines"), "list"),
    **dict.fromkeys(("dict", "defaultdict", "OrderedDict"), "mapping"),
    **dict.fromkeys(("join", "hexdigest", *_TEXT_METHODS), "text"),
    "Path": "scalar",
    "set": "set",
    "tuple": "tuple",
}
_RECORDS = ("dataclass", "define", "frozen", "mutable", "s", "attrs")

UNKNOWN = KeyComponent("")
BY_REPR = KeyComponent("", "object", freezer="repr({})", annotation="str")
LOOSE_MAPPING = KeyComponent("", "mapping", freezer="repr(sorted({}.items()))", annotation="str")
"""One whose values may be anything."""
_UNFIT = KeyComponent("", "object", printer=None, unfit="neither compares by its content nor prints whole")


def by_field(name: str) -> KeyComponent:
    """An object that a field of its own identifies."""
    return KeyComponent("", "object", marks="-", freezer=f"{{}}.{name}", printer=f"{{}}.{name}")


def described(
    resolver: Resolver, expr: ScopedExpr, hops: int = _MOST_HOPS, *, at: ast.expr | ast.stmt | None = None
) -> KeyComponent:
    """A component without its text. A local variable is taken as it is at that node, by default where it stands."""
    node, scope = expr.node, expr.scope
    if not hops:
        return UNKNOWN
    if isinstance(node, ast.BoolOp | ast.IfExp):
        options = node.values if isinstance(node, ast.BoolOp) else [node.body, node.orelse]
        found = [described(resolver, expr.to(option), hops - 1, at=at) for option in options]
        return narrowed(found[0], found[1:]) if found[0].is_hashable else guessed(found)
    if isinstance(node, ast.Call):
        return _result(resolver, expr, node, hops)
    if not isinstance(node, ast.Name | ast.Attribute):
        return _literal(node)
    owner = scope.owner_of(node.id) if isinstance(node, ast.Name) else None
    values = list(_values(resolver, expr, at or node, hops))
    if isinstance(owner, Function) and owner.is_variadic(last_name(node)):
        return narrowed(_variadic(resolver, owner, last_name(node)), values)
    if annotation := resolver.annotation(scope, node):
        return narrowed(_annotated(resolver, annotation.scope, annotation.node, _MOST_HOPS), values)
    is_parameter = isinstance(owner, Function) and last_name(node) in owner.parameters
    if values and values[0].sort != "unknown" and not is_parameter and values[0].is_hashable:
        return narrowed(values[0], values[1:])
    return values[0] if len(values) == 1 and not is_parameter else guessed(values)


def _values(resolver: Resolver, expr: ScopedExpr, at: ast.expr | ast.stmt, hops: int) -> Iterator[KeyComponent]:
    """What a variable or an attribute is seen to get: its default, and what is assigned to it."""
    name = last_name(expr.node)
    owner = expr.scope.owner_of(name) if isinstance(expr.node, ast.Name) else None
    if not isinstance(owner, Function):
        for value in resolver.values(expr.scope, expr.node):
            is_field = isinstance(value.scope, Class) and last_name(value.node) in ("field", "Field", "ib")
            given = argument(value.node, 0, "default") if is_field and isinstance(value.node, ast.Call) else value.node
            if given:
                yield described(resolver, value.to(given), hops - 1)
        return
    if default := owner.defaults.get(name):
        yield described(resolver, ScopedExpr(default, owner.parent or owner), hops - 1)
    definitions = owner.reaching.at(name, at).origins() if owner is expr.scope else owner.reaching.definitions(name)
    for definition in definitions:
        if definition.binding:
            yield described(resolver, ScopedExpr(definition.value, owner), hops - 1) if definition.value else UNKNOWN


def _literal(node: ast.expr) -> KeyComponent:
    sort = "text" if isinstance(node, ast.JoinedStr) else literal_kind(node)
    if isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp):
        sort = "list" if isinstance(node, ast.ListComp) else "set" if isinstance(node, ast.SetComp) else "mapping"
    constant = node.operand if isinstance(node, ast.UnaryOp) else node
    kind = type(constant.value).__name__ if isinstance(constant, ast.Constant) else ""
    items = getattr(node, "elts", [node])
    is_flat = sort in PLAIN or is_empty(node) or all(isinstance(item, ast.Constant) for item in items)
    found = LOOSE_MAPPING if sort == "mapping" else KeyComponent("", sort, marks=_MARKS.get(kind))
    return found._replace(is_hashable=is_flat, is_optional=is_none(node))


def _result(resolver: Resolver, expr: ScopedExpr, call: ast.Call, hops: int) -> KeyComponent:
    name, meaning = last_name(call.func), resolver.resolve(expr.scope, call.func)
    if isinstance(meaning, Class):
        return _instance(resolver, meaning, hops - 1)
    if isinstance(meaning, Function) and meaning.node.returns and meaning.parent:
        return _annotated(resolver, meaning.parent, meaning.node.returns, hops - 1)
    if expr.scope.qualify(call.func) in _CONVERSIONS:
        return KeyComponent("", _CONVERSIONS[name], True, marks=_MARKS.get("int" if name == "len" else name))
    if name in ("loads", "load", "safe_load", "literal_eval"):
        return BY_REPR
    sort = _MADE_BY.get(name, "unknown")
    if name in _TEXT_METHODS and isinstance(call.func, ast.Attribute):
        text = described(resolver, expr.to(call.func.value), hops - 1)
        return KeyComponent("", sort, text.sort == "text" and text.is_hashable)
    return LOOSE_MAPPING if sort == "mapping" else KeyComponent("", sort, marks="" if name == "hexdigest" else None)


def narrowed(declared: KeyComponent, values: Sequence[KeyComponent]) -> KeyComponent:
    """What is left of a declared type once the values that it is seen to get are taken into account."""
    found = declared._replace(is_optional=declared.is_optional or any(value.is_optional for value in values))
    for value in values:
        is_none_alone = value.is_optional and value.is_hashable and value.sort == "unknown"
        if is_none_alone or found.unfit:
            continue
        is_alike = value.sort == found.sort or {value.sort, found.sort} in ({"list", "tuple"}, {"bool", "scalar"})
        if not is_alike and (found.sort in CONTAINERS or value.sort in CONTAINERS or value.freezer == "repr({})"):
            found = BY_REPR._replace(printer=None if found.printer is None else "")
        elif value.sort == "list" and found.sort == "tuple":
            found = found._replace(sort="list", is_hashable=False)
        elif not (is_alike and value.is_hashable):
            found = found._replace(is_hashable=False, marks=None if value.sort == "text" else found.marks)
    if found.is_optional and not declared.is_optional and found.annotation != "str":
        return found._replace(annotation="object")
    return found


def guessed(options: Sequence[KeyComponent]) -> KeyComponent:
    """From the values that something is seen to get. It may get others, so nothing is certain."""
    known = [option for option in options if option.sort != "unknown"]
    sorts = {option.sort for option in known}
    if len(sorts) > 1 and any(option.sort in CONTAINERS or option.freezer for option in known):
        return BY_REPR
    found = known[0] if known else UNKNOWN
    if found.sort == "mapping":
        found = LOOSE_MAPPING
    marks = None if any(option.marks is None for option in known) else found.marks
    is_optional = any(option.is_optional for option in options)
    return found._replace(is_optional=is_optional, is_hashable=False, annotation="object", marks=marks)


def _variadic(resolver: Resolver, function: Function, name: str) -> KeyComponent:
    declared = function.parameters[name]
    item = _annotated(resolver, function, declared.annotation, _MOST_HOPS) if declared.annotation else UNKNOWN
    if declared is function.node.args.kwarg:
        return _container("mapping", [KeyComponent("", "text", True, annotation="str"), item])
    return _container("tuple", [item])


def _annotated(resolver: Resolver, scope: Scope, annotation: ast.expr, hops: int) -> KeyComponent:
    options = union_members(annotation)
    members = [_member(resolver, scope, option, hops) for option in options if not is_none(option)]
    is_optional = len(members) < len(options) or any(member.is_optional for member in members)
    is_hashable = all(member.is_hashable for member in members)
    if len(members) == 1:
        found = members[0]
    elif any(member.unfit for member in members):
        return _UNFIT
    elif any(member.sort in CONTAINERS or member.freezer for member in members):
        return BY_REPR._replace(printer=None if any(member.printer is None for member in members) else "")
    elif len(_NUMBERS.intersection(map(last_name, options))) > 1:
        # `1`, `1.0` and `True` are equal, so a key could not tell them apart.
        is_number = all(member.marks is not None for member in members)
        return BY_REPR._replace(is_hashable=is_hashable, marks="-+" if is_number else None)
    else:
        printer = None if any(member.printer is None for member in members) else ""
        is_plain = all(member.sort in PLAIN for member in members)
        found = KeyComponent("", "scalar" if is_plain else "unknown", is_hashable, printer=printer)
    if not isinstance(annotation, ast.Constant) and found.sort in PLAIN:
        return found._replace(is_optional=is_optional, annotation=ast.unparse(annotation))
    return found._replace(is_optional=is_optional, annotation="object" if is_optional else found.annotation)


def _member(resolver: Resolver, scope: Scope, node: ast.expr, hops: int) -> KeyComponent:
    name, sort = last_name(node), annotated_kind(node)
    if not hops:
        return BY_REPR
    named = node.value if isinstance(node, ast.Subscript) else node
    meaning = resolver.resolve(scope, named)
    if isinstance(meaning, Class) and name not in _BULKY:
        return _instance(resolver, meaning, hops - 1)
    if isinstance(meaning, Variable) and len(meaning.values) == 1:
        alias = meaning.values[0]
        if isinstance(alias.node, ast.Call):
            is_new_type = last_name(alias.node) == "NewType" and len(alias.node.args) == 2
            if not is_new_type:
                return UNKNOWN
            alias = alias.to(alias.node.args[1])
        return _annotated(resolver, alias.scope, alias.node, hops - 1)._replace(annotation="object")
    if sort in PLAIN:
        is_class = name in ("type", "Type", "Hashable")
        return KeyComponent("", sort, True, marks=_marks(node), printer=None if is_class else "")
    if name in _ARRAYS:
        return KeyComponent("", "object", freezer="({0}.shape, {0}.dtype.str, {0}.tobytes())", printer=None)
    if name in _BULKY:
        return _UNFIT
    if name in _ONE_SHOT or sort in (*CONTAINERS, "tuple"):
        given = [item for item in _type_arguments(node) if getattr(item, "value", None) is not ...]
        items = [_annotated(resolver, scope, item, hops - 1) for item in given]
        if name in _ONE_SHOT:
            return _container("list", items[:1])._replace(is_one_shot=True)
        found = _container(sort, items)
        return found._replace(printer="sorted({})") if name.lower() == "frozenset" else found
    if _is_django_model(scope.qualify(named)):
        return by_field("pk")
    # An object of a class out of view may print as its address.
    return KeyComponent("", sort, printer=None if sort == "object" else "")


def _type_arguments(node: ast.expr) -> list[ast.expr]:
    inner = node.slice if isinstance(node, ast.Subscript) else None
    return inner.elts if isinstance(inner, ast.Tuple) else [inner] if inner else []


def _marks(annotation: ast.expr) -> str | None:
    if last_name(annotation) != "Literal":
        return _MARKS.get(last_name(annotation))
    text = "".join(str(getattr(option, "value", " ")) for option in _type_arguments(annotation))
    return "".join(mark for mark in "-_" if mark in text) if re.fullmatch(r"[\w-]+", text, re.ASCII) else None


def _is_django_model(full_name: str) -> bool:
    return bool(re.fullmatch(r"django\.(?:db\.models\.Model|contrib\.\w+\.(?:models|base_user)\.\w+)", full_name))


def _container(sort: TypeKind, items: list[KeyComponent]) -> KeyComponent:
    if any(item.unfit for item in items):
        return _UNFIT
    printer = None if any(item.printer is None or item.freezer.startswith("{}.") for item in items) else ""
    is_flat = bool(items) and all(item.is_hashable and item.sort not in CONTAINERS for item in items)
    is_printed = any(item.freezer == "repr({})" for item in items)
    if sort == "mapping":
        if not is_flat or is_printed:
            return LOOSE_MAPPING._replace(printer=printer, is_hashable=is_flat and items[0].annotation == "str")
        pair = ", ".join(item.annotation for item in items)
        freezer = "" if items[0].annotation in ("str", "int") else "frozenset({}.items())"
        annotation = "object" if freezer else f"tuple[tuple[{pair}], ...]"
        return KeyComponent("", sort, True, freezer=freezer, printer=printer, annotation=annotation)
    item = items[0].annotation if len(items) == 1 else "object"
    if sort == "set":
        printer = printer if printer is None or (is_flat and not items[0].is_optional) else "sorted(map(repr, {}))"
        return KeyComponent("", sort, True, printer=printer, annotation=f"frozenset[{item}]")
    is_unknown = sort == "list" and any(item.sort == "unknown" or item.freezer for item in items)
    if is_printed or (is_unknown and printer is not None) or any(item.sort in CONTAINERS for item in items):
        return BY_REPR._replace(printer=printer, is_hashable=is_flat)
    return KeyComponent("", sort, is_flat, printer=printer, annotation=f"tuple[{item}, ...]")


def _instance(resolver: Resolver, cls: Class, hops: int) -> KeyComponent:
    """An object of a class that is in view."""
    mro = resolver.mro(cls)
    bases = {last_name(base) for above in mro for base in above.node.bases}
    members = {name for above in mro for name in (*above.bindings, *above.annotations)}
    if any(base.endswith(("Enum", "Flag")) for base in bases):
        return KeyComponent("", "scalar", True, marks=None if "StrEnum" in bases or "__str__" in members else "_-")
    if not bases.isdisjoint(("TypedDict", "dict", "Dict", "UserDict", "OrderedDict")):
        return LOOSE_MAPPING
    if not bases.isdisjoint(("list", "List", "UserList", "set")):
        return BY_REPR
    if not bases.isdisjoint(("str", "int")):
        return KeyComponent("", "scalar")
    if any(_is_django_model(above.qualify(base)) for above in mro for base in above.node.bases):
        return by_field("pk")
    attributes = members | {name.partition(".")[2] for above in mro for each in above.methods for name in each.bindings}
    identifier = next((name for name in IDENTIFYING_FIELDS if name in attributes), "")
    if identifier and "__tablename__" in members:
        return by_field(identifier)
    decorator = next((node for node in cls.node.decorator_list if last_name(node) in _RECORDS), None)
    if decorator or not bases.isdisjoint(("NamedTuple", "BaseModel")):
        is_frozen = "NamedTuple" in bases or last_name(decorator or cls.node) == "frozen" or _says(decorator, "frozen")
        found = _record(resolver, mro, hops, is_frozen=is_frozen and "__eq__" not in members)
    elif _is_unhashable(mro):
        found = BY_REPR if "__repr__" in members else _UNFIT
    else:
        found = KeyComponent("", "object", printer="repr({})" if "__repr__" in members else None)
    if identifier and found.unfit:
        return by_field(identifier)
    return found._replace(printer=f"{{}}.{identifier}") if identifier and not found.freezer and not decorator else found


def _record(resolver: Resolver, mro: list[Class], hops: int, *, is_frozen: bool) -> KeyComponent:
    """A dataclass or the like, which compares and prints as its fields do."""
    declared = [(cls, node) for cls in mro for node in cls.annotations.values() if last_name(node) != "ClassVar"]
    fields = [_annotated(resolver, cls, node, hops) for cls, node in declared]
    defaults = [found[0].value for cls in mro for found in cls.bindings.values()]
    options = [*mro[0].node.decorator_list, *defaults]
    is_compared = not any(_says(each, name, False) for each in options for name in ("compare", "eq"))
    is_printed = not any(_says(each, "repr", False) for each in options) and not any(field.unfit for field in fields)
    is_printed &= not any(field.printer is None and field.freezer for field in fields)
    if is_frozen and is_compared and not any(field.sort in CONTAINERS or field.freezer for field in fields):
        is_printed &= all(field.printer is not None for field in fields)
        is_hashable = all(field.is_hashable for field in fields)
        return KeyComponent("", "object", is_hashable, printer="repr({})" if is_printed else None)
    return BY_REPR if is_printed else _UNFIT


def _says(call: ast.expr | None, keyword: str, value: bool = True) -> bool:
    return isinstance(call, ast.Call) and getattr(argument(call, None, keyword), "value", None) is value


def _is_unhashable(mro: list[Class]) -> bool:
    """A class that defines `__eq__` loses the `__hash__` that it would inherit."""
    for cls in mro:
        if cls.binds("__hash__"):
            return is_none(cls.bindings["__hash__"][0].value)
        if cls.binds("__eq__"):
            return True
    return False
