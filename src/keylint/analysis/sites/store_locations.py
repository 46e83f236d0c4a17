"""Which store an expression names, how long it lives and who shares it."""

import ast
from typing import Literal, NamedTuple

from keylint.analysis.semantic.expressions import Term
from keylint.analysis.semantic.resolver import Names, Variable
from keylint.analysis.semantic.scopes import Class, Function, Scope
from keylint.analysis.semantic.syntax import arguments, dotted, is_empty, last_name, string, unwrap

Lifetime = Literal["call", "closure", "argument", "instance", "class", "module", "elsewhere", "disk"]
"""`argument`: the caller owns it. `elsewhere`: some call out of sight returned it."""

_MOST_ALIASES = 8


class Place(NamedTuple):
    lifetime: Lifetime
    owner: Scope | None
    """The function of a parameter, a local or a receiver, or the module of a global."""
    name: str
    path: tuple[str, ...] = ()
    keys: tuple[Term, ...] = ()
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

    def inner(self, step: str, *keys: Term) -> "Place":
        return self._replace(path=(*self.path, step), keys=(*self.keys, *keys))


def place_of(names: Names, term: Term, hops: int = _MOST_ALIASES) -> Place:
    node = unwrap(term.node)
    match node:
        case ast.Name() if hops:
            return _variable(names, term.to(node), node.id, hops)
        case ast.Attribute(value=holder, attr=name):
            return _attribute(names, place_of(names, term.to(holder), hops), name)
        case ast.Subscript(value=holder, slice=key):
            return place_of(names, term.to(holder), hops).inner("[]", term.to(key))
        case ast.Call(func=ast.Attribute(value=holder, attr="get" | "setdefault"), args=[key, *_]):
            return place_of(names, term.to(holder), hops).inner("[]", term.to(key))
        case ast.Call(func=ast.Name(id="getattr"), args=[holder, key, *_]):
            outer = place_of(names, term.to(holder), hops)
            return _attribute(names, outer, string(key)) if string(key) else outer.inner("[]", term.to(key))
        case ast.Call(func=ast.Name(id="type" | "vars" as function), args=[holder]):
            outer = place_of(names, term.to(holder), hops)
            return _attribute(names, outer, "__class__") if function == "type" else outer
        case ast.BoolOp(values=[first, *_]) | ast.IfExp(body=first):
            return place_of(names, term.to(first), hops)
        case ast.Call():
            return Place("elsewhere", None, dotted(node.func), ("()",), tuple(map(term.to, arguments(node))))
    return Place("call", term.scope, f"<{node.lineno}>")


def _attribute(names: Names, holder: Place, name: str) -> Place:
    if name == "__dict__":
        return holder
    if holder.lifetime == "instance" and not holder.path:
        if name == "__class__":
            return holder._replace(lifetime="class")
        cls = holder.owner.owner_class if isinstance(holder.owner, Function) else None
        if cls and _is_class_attribute(names, cls, name):
            return holder._replace(lifetime="class", path=(f".{name}",))
    return holder.inner(f".{name}")


def _is_class_attribute(names: Names, cls: Class, name: str) -> bool:
    """A table made in the class's body, which no method replaces with one of the instance's own."""
    member = names.member(cls, name)
    if not isinstance(member, Variable) or not isinstance(member.owner, Class):
        return False
    made = [value.node for value in member.values]
    if not made or not isinstance(made[0], ast.Dict | ast.Call) or _declares_a_field(member.owner, name, made[0]):
        return False
    methods = (method for above in names.lineage(cls) for method in above.module.writers.get(name, ()))
    return not any(method.binds(f"{method.receiver}.{name}") and not method.receives_class for method in methods)


def _declares_a_field(cls: Class, name: str, value: ast.expr) -> bool:
    """Dataclasses, attrs, pydantic and descriptors give each instance its own value."""
    if isinstance(value, ast.Call):
        made = last_name(value)
        return made in ("Dict", "Set") or not made.lower().endswith(("dict", "dictionary", "cache", "set"))
    is_model = any(last_name(base).endswith(("Model", "Settings")) for base in cls.node.bases)
    return is_model and last_name(cls.annotations.get(name, value)) != "ClassVar"


def _variable(names: Names, term: Term, name: str, hops: int) -> Place:
    scope = term.scope
    owner = scope.owner_of(name)
    if not isinstance(owner, Function):
        is_class = owner and any(isinstance(b.statement, ast.ClassDef) for b in owner.bindings.get(name, ()))
        return Place("class", scope, name) if is_class else Place("module", owner or scope.module, name)
    if name == owner.receiver or (name in owner.parameters and name not in owner.outline.assigned):
        return _parameter(names, term, owner, name, hops)
    definition = term.definition()
    # A variable that is assigned over and over names no one store, and following it would take quadratic time.
    is_restless = len(owner.bindings.get(name, ())) > _MOST_ALIASES * 4
    origins = [] if is_restless else definition.origins() if definition else owner.flow.definitions(name)
    if name in owner.parameters and any(origin.kind == "parameter" for origin in origins):
        return _parameter(names, term, owner, name, hops)
    for origin in origins:
        binding = origin.binding
        if not binding or not binding.value:
            continue
        if binding.steps:
            outer = place_of(names, Term(binding.value, owner, term.via), hops - 1)
            return outer.inner("[]", term)
        shared = binding.statement.targets if isinstance(binding.statement, ast.Assign) else []
        value = next((target for target in shared if isinstance(target, ast.Attribute | ast.Subscript)), binding.value)
        if not is_new_container(value):
            return place_of(names, Term(value, owner, term.via if owner is scope else ()), hops - 1)
    is_outer = owner is not (term.via[-1].caller if term.via else scope) and owner is not scope
    return Place("closure" if is_outer else "call", owner, name)


def is_new_container(value: ast.expr) -> bool:
    if isinstance(value, ast.Call):
        name = last_name(value)
        return name.lstrip("_")[:1].isupper() or name in ("dict", "set", "list", "defaultdict", "copy", "deepcopy")
    return isinstance(value, ast.Dict | ast.DictComp | ast.Set | ast.List) or is_empty(value)


def _parameter(names: Names, term: Term, owner: Function, name: str, hops: int) -> Place:
    if given := term.argument():
        return place_of(names, given, hops - 1)
    if name == owner.receiver:
        return Place("class" if owner.receives_class else "instance", owner, name)
    default = owner.defaults.get(name)
    if isinstance(default, ast.Name) or (isinstance(default, ast.Dict | ast.Call) and is_new_container(default)):
        return Place("module", owner, name)
    if owner.is_variadic(name):
        return Place("call", owner, name)
    return Place("argument", owner, name)
