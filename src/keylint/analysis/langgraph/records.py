"""Dicts and instances that are made field by field."""

import ast

from keylint.analysis.langgraph.actions import defined
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class
from keylint.analysis.semantic.syntax import argument, last_name, string

_DATACLASSES = frozenset({"dataclass", "define", "frozen"})


def is_pydantic(resolver: Resolver, cls: Class) -> bool:
    return any(last_name(base) == "BaseModel" for above in resolver.mro(cls) for base in above.node.bases)


def is_named_tuple(cls: Class) -> bool:
    return any(last_name(base) == "NamedTuple" for base in cls.node.bases)


def record_class(resolver: Resolver, made: ScopedExpr) -> Class | None:
    """The dataclass, named tuple or pydantic model that a call makes an instance of."""
    cls = defined(resolver, made.to(made.node.func)) if isinstance(made.node, ast.Call) else None
    return cls if isinstance(cls, Class) and is_record(resolver, cls) else None


def is_record(resolver: Resolver, cls: Class) -> bool:
    """Whether a class takes its constructor from the fields that it declares."""
    if any(above.binds("__init__") for above in resolver.mro(cls)):
        return False
    is_dataclass = any(last_name(node) in _DATACLASSES for node in cls.node.decorator_list)
    return is_dataclass or is_named_tuple(cls) or is_pydantic(resolver, cls)


def changed_copy(made: ScopedExpr) -> tuple[ScopedExpr, ScopedExpr] | None:
    """For `model_copy(update={...})` or `dataclasses.replace`: the original, and what lists the changed fields."""
    match made.node:
        case ast.Call(ast.Attribute(original, "model_copy"), []) as call:
            changes = argument(call, None, "update")
            return (made.to(original), made.to(changes)) if isinstance(changes, ast.Dict) else None
        case ast.Call(func=func, args=[original]) if made.scope.qualify(func) == "dataclasses.replace":
            return made.to(original), made
    return None


def written_out(resolver: Resolver, made: ScopedExpr) -> dict[str, ScopedExpr]:
    """The fields that a dict display or a call gives a value, by name."""
    if copy := changed_copy(made):
        made = copy[1]
    match made.node:
        case ast.Dict(keys=keys, values=values):
            return {string(key): made.to(value) for key, value in zip(keys, values, strict=True) if string(key)}
        case ast.Call(args=args, keywords=keywords):
            is_placed = args and not any(isinstance(each, ast.Starred) for each in args)
            cls = record_class(resolver, made) if is_placed else None
            names = [name for above in reversed(resolver.mro(cls)) for name in above.annotations] if cls else []
            given = [*zip(dict.fromkeys(names), args, strict=False), *((each.arg, each.value) for each in keywords)]
            return {name: made.to(value) for name, value in given if name}
    return {}
