"""Which store an expression names, how long it lives and who shares it."""

import ast
from typing import Literal, NamedTuple

from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver, Variable
from keylint.analysis.semantic.scopes import Class, Function, Scope
from keylint.analysis.semantic.syntax import arguments, dotted, is_empty, last_name, string, unwrap

Lifetime = Literal["call", "closure", "argument", "instance", "class", "module", "elsewhere", "disk"]
"""`argument`: the caller owns it. `elsewhere`: some call out of sight returned it."""

_MOST_ALIASES = 8
_LARGEST_ACCESSOR = 20
"""Statements."""


class StoreLocation(NamedTuple):
    lifetime: Lifetime
    owner: Scope | None
    """The function of a parameter, a local or a receiver, or the module of a global."""
    name: str
    path: tuple[str, ...] = ()
    keys: tuple[ScopedExpr, ...] = ()
    """What picks this table out of outer ones."""

    @property
    def identity(self) -> tuple[object, ...]:
        """`self.rows`, `cls.rows` and `Table.rows` are one store."""
        if self.lifetime in ("instance", "class"):
            return ("object", *self.path)
        return (
            (self.name, *self.path) if self.lifetime in ("elsewhere", "disk") else (self.owner, self.name, *self.path)
        )

    @property
    def attribute(self) -> str:
        """For a store on an instance or a class, the attribute that leads to it."""
        return self.path[0][1:] if self.lifetime in ("instance", "class") and self.path else ""

    def inner(self, step: str, *keys: ScopedExpr) -> "StoreLocation":
        # `**kwargs` is new in each call, but what it holds is the caller's.
        is_given = self.lifetime == "call" and isinstance(self.owner, Function) and self.owner.is_variadic(self.name)
        return self._replace(
            lifetime="argument" if is_given else self.lifetime, path=(*self.path, step), keys=(*self.keys, *keys)
        )


def store_location(resolver: Resolver, expr: ScopedExpr, hops: int = _MOST_ALIASES) -> StoreLocation:
    node = unwrap(expr.node)
    match node:
        case ast.Name() if hops:
            return _variable(resolver, expr.to(node), node.id, hops)
        case ast.Attribute(value=holder, attr=name):
            return _attribute(resolver, store_location(resolver, expr.to(holder), hops), name)
        case ast.Subscript(value=holder, slice=key):
            return store_location(resolver, expr.to(holder), hops).inner("[]", expr.to(key))
        case ast.Call(func=ast.Attribute(value=holder, attr="get" | "setdefault"), args=[key, *_]):
            return store_location(resolver, expr.to(holder), hops).inner("[]", expr.to(key))
        case ast.Call(func=ast.Name(id="getattr"), args=[holder, key, *_]):
            outer = store_location(resolver, expr.to(holder), hops)
            return _attribute(resolver, outer, string(key)) if string(key) else outer.inner("[]", expr.to(key))
        case ast.Call(func=ast.Name(id="type" | "vars" as function), args=[holder]):
            outer = store_location(resolver, expr.to(holder), hops)
            return _attribute(resolver, outer, "__class__") if function == "type" else outer
        case ast.BoolOp(values=[first, *_]) | ast.IfExp(body=first):
            return store_location(resolver, expr.to(first), hops)
        case ast.Call() if hops > 2 and (returned := _returned_store(resolver, expr.to(node), node, hops - 2)):
            return returned
        case ast.Call():
            return StoreLocation("elsewhere", None, dotted(node.func), ("()",), tuple(map(expr.to, arguments(node))))
    return StoreLocation("call", expr.scope, f"<{node.lineno}>")


def _returned_store(resolver: Resolver, expr: ScopedExpr, node: ast.Call, hops: int) -> StoreLocation | None:
    """The lasting store that an accessor hands out."""
    call = resolver.call(expr.scope, node)
    if not call or len(call.callee.statements) > _LARGEST_ACCESSOR:
        return None
    results = (ScopedExpr(result, call.callee, (call, *expr.call_stack)) for result in call.callee.results)
    places = (store_location(resolver, result, hops) for result in results)
    return next((place for place in places if place.lifetime in ("instance", "class", "module")), None)


def _attribute(resolver: Resolver, holder: StoreLocation, name: str) -> StoreLocation:
    if name == "__dict__":
        return holder
    if holder.lifetime == "instance" and not holder.path:
        if name == "__class__":
            return holder._replace(lifetime="class")
        cls = holder.owner.owner_class if isinstance(holder.owner, Function) else None
        if cls and _is_class_attribute(resolver, cls, name):
            return holder._replace(lifetime="class", path=(f".{name}",))
    return holder.inner(f".{name}")


def _is_class_attribute(resolver: Resolver, cls: Class, name: str) -> bool:
    """A table made in the class's body, which no method replaces with one of the instance's own."""
    member = resolver.member(cls, name)
    if not isinstance(member, Variable) or not isinstance(member.owner, Class):
        return False
    made = [value.node for value in member.values]
    if (
        not made
        or not isinstance(made[0], ast.Dict | ast.Call)
        or _declares_a_field(resolver, member.owner, name, made[0])
    ):
        return False
    methods = (method for above in resolver.mro(cls) for method in above.module.assigning(name))
    return all(method.receives_class for method in methods)


def _declares_a_field(resolver: Resolver, cls: Class, name: str, value: ast.expr) -> bool:
    """Dataclasses, attrs, pydantic and descriptors give each instance its own value."""
    if isinstance(value, ast.Call):
        made = last_name(value)
        return made in ("Dict", "Set") or not made.lower().endswith(("dict", "dictionary", "cache", "set"))
    bases = (base for above in resolver.mro(cls) for base in above.node.bases)
    is_model = any(last_name(base) in ("BaseModel", "BaseSettings", "RootModel", "SQLModel") for base in bases)
    return is_model and last_name(cls.annotations.get(name, value)) != "ClassVar"


def _variable(resolver: Resolver, expr: ScopedExpr, name: str, hops: int) -> StoreLocation:
    scope = expr.scope
    owner = scope.owner_of(name)
    if not isinstance(owner, Function):
        is_class = owner and any(isinstance(b.statement, ast.ClassDef) for b in owner.bindings.get(name, ()))
        return StoreLocation("class", scope, name) if is_class else StoreLocation("module", owner or scope.module, name)
    if name == owner.receiver or (name in owner.parameters and name not in owner.statement_index.assigned):
        return _parameter(resolver, expr, owner, name, hops)
    definition = expr.definition()
    # A variable that is assigned over and over names no one store, and following it would take quadratic time.
    is_restless = len(owner.bindings.get(name, ())) > _MOST_ALIASES * 4
    origins = [] if is_restless else definition.origins() if definition else owner.reaching.definitions(name)
    if name in owner.parameters and any(origin.kind == "parameter" for origin in origins):
        return _parameter(resolver, expr, owner, name, hops)
    for origin in origins:
        binding = origin.binding
        if not binding or not binding.value:
            continue
        if binding.steps:
            outer = store_location(resolver, ScopedExpr(binding.value, owner, expr.call_stack), hops - 1)
            return outer.inner("[]", expr)
        shared = binding.statement.targets if isinstance(binding.statement, ast.Assign) else []
        value = next((target for target in shared if isinstance(target, ast.Attribute | ast.Subscript)), binding.value)
        if not is_new_container(value):
            return store_location(
                resolver, ScopedExpr(value, owner, expr.call_stack if owner is scope else ()), hops - 1
            )
    is_outer = owner is not (expr.call_stack[-1].caller if expr.call_stack else scope) and owner is not scope
    return StoreLocation("closure" if is_outer else "call", owner, name)


def is_new_container(value: ast.expr) -> bool:
    if isinstance(value, ast.Call):
        name = last_name(value)
        return name.lstrip("_")[:1].isupper() or name in ("dict", "set", "list", "defaultdict", "copy", "deepcopy")
    return isinstance(value, ast.Dict | ast.DictComp | ast.Set | ast.List) or is_empty(value)


def _parameter(resolver: Resolver, expr: ScopedExpr, owner: Function, name: str, hops: int) -> StoreLocation:
    if given := expr.argument():
        return store_location(resolver, given, hops - 1)
    if name == owner.receiver:
        return StoreLocation("class" if owner.receives_class else "instance", owner, name)
    default = owner.defaults.get(name)
    if isinstance(default, ast.Name) or (isinstance(default, ast.Dict | ast.Call) and is_new_container(default)):
        return StoreLocation("module", owner, name)
    if owner.is_variadic(name):
        return StoreLocation("call", owner, name)
    return StoreLocation("argument", owner, name)
