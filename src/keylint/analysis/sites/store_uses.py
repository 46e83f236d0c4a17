"""All that a project's code does with one store."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from keylint.analysis.models.vocabulary import KEY, ends_in
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.mentions import Parents, modules_saying, parents_in, scopes_saying
from keylint.analysis.semantic.resolver import Resolver, Variable
from keylint.analysis.semantic.scopes import Class, Function, Scope, imported_name
from keylint.analysis.semantic.syntax import argument, is_empty, is_logging, is_none, last_name, string, words
from keylint.analysis.semantic.types import bare_type
from keylint.analysis.sites.store_locations import store_location

UseKind = Literal["test", "read", "write", "remove", "keys", "values", "size", "bulk", "escape", "other"]
"""The first four name one entry. `bulk` puts in entries with their own keys; an `escape` hands the store on."""

_REMOVING = frozenset({"pop", "delete", "remove", "discard", "del", "hdel", "adelete", "unlink", "evict", "invalidate"})
_WRITING = frozenset({"set", "put", "add", "append", "setex", "hset", "aset", "store", "save"})
_WALKERS = frozenset({"list", "sorted", "iter", "min", "max", "tuple", "set", "reversed", "enumerate"})
_IN_MEMORY = ("dict", "dictionary", "set", "lrucache", "ttlcache", "lfucache", "fifocache", "tlrucache", "deque")


class StoreUse(NamedTuple):
    kind: UseKind
    store: ScopedExpr
    key: ScopedExpr | None
    operation: ast.AST
    parents: Parents

    @property
    def scope(self) -> Scope:
        return self.store.scope


class StoreIndex:
    """Every use of one store that is in view, and what its declaration says about it."""

    def __init__(self, resolver: Resolver, expr: ScopedExpr, position: int = 0) -> None:
        """The key is the argument in that position of the store's methods."""
        self._resolver = resolver
        self._position = position
        self.expr = expr
        self.place = store_location(resolver, expr)
        named = [step[1:] for step in self.place.path if step.startswith(".")]
        self.name = named[-1] if named else self.place.name.rpartition(".")[2]

    @lazy
    def _spelled(self) -> ScopedExpr:
        """The store under its own name, not an alias's."""
        return next((expr for expr in self.expr.definition_chain() if last_name(expr.node) == self.name), self.expr)

    @lazy
    def made(self) -> list[ScopedExpr]:
        """What is assigned to it."""
        expr = self._spelled
        owner = self.place.owner
        if isinstance(owner, Function) and not self.place.path and self.name in owner.defaults:
            return [ScopedExpr(owner.defaults[self.name], owner)]
        found = self._resolver.values(expr.scope, expr.node) if isinstance(expr.node, ast.Name | ast.Attribute) else []
        found = found or [
            ScopedExpr(parent.value, use.scope)
            for use in self.uses
            if isinstance(parent := use.operation, ast.Assign | ast.AnnAssign) and parent.value and use.kind == "other"
        ]
        return [each for each in found if not is_none(each.node) and last_name(each.node) not in (self.name, "get")]

    @lazy
    def annotation(self) -> ScopedExpr | None:
        expr = self._spelled
        return None if self.place.keys else self._resolver.annotation(expr.scope, expr.node)

    @lazy
    def _makers(self) -> list[str]:
        made = [_maker(expr.node) for expr in self.made]
        return made or [_maker(bare_type(self.annotation.node))] if self.annotation else made

    @property
    def is_weak(self) -> bool:
        return any("weakkey" in maker for maker in self._makers)

    @property
    def is_in_memory(self) -> bool:
        return bool(self._makers) and all(maker.endswith(_IN_MEMORY) for maker in self._makers)

    @property
    def is_plain_dict(self) -> bool:
        return bool(self._makers) and all(maker == "dict" or "weakkey" in maker for maker in self._makers)

    @property
    def is_private(self) -> bool:
        is_local = self.place.lifetime == "closure"
        return bool(self.made) and (is_local or (self.name.startswith("_") and self.place.lifetime != "argument"))

    @property
    def is_seeded(self) -> bool:
        """Made with entries in it, whose keys would no longer be looked up."""
        return not self.place.keys and any(
            isinstance(expr.node, ast.Dict | ast.DictComp) and not is_empty(expr.node) for expr in self.made
        )

    @property
    def is_inherited(self) -> bool:
        """It belongs to a base class out of sight, whose code expects the keys that it has now."""
        cls = self._class
        return bool(cls and cls.node.bases and len(self.place.path) == 1 and not self.made and not self.annotation)

    @lazy
    def _class(self) -> Class | None:
        owner = self.place.owner
        if self.place.lifetime not in ("instance", "class") or not owner:
            return None
        if isinstance(owner, Function) and self.place.name == owner.receiver:
            return owner.owner_class
        meaning = self._resolver.resolve(owner, ast.Name(self.place.name))
        return meaning if isinstance(meaning, Class) else None

    @lazy
    def _home(self) -> Scope:
        """Where it is declared."""
        resolver, place = self._resolver, self.place
        if self._class:
            first = place.path[0][1:] if place.path else ""
            having = [
                cls
                for cls in resolver.mro(self._class)
                if cls.binds(first) or any(method.binds(f"{method.receiver}.{first}") for method in cls.methods)
            ]
            return having[-1] if having else self._class
        meaning = resolver.resolve(self._spelled.scope, self._spelled.node)
        return meaning.owner if isinstance(meaning, Variable) else place.owner or self._resolver.project.module

    @lazy
    def uses(self) -> list[StoreUse]:
        if not self.place.path and self.place.lifetime in ("instance", "class", "elsewhere"):
            # Only methods or functions stand for the store, and nothing says which of their arguments are keys.
            return []
        home = self._home
        is_ours = bool(self._class) or (not isinstance(home, Function | Class) and self.place.lifetime == "module")
        bound = home.bindings.get(self.name)
        is_foreign = bool(bound and imported_name(bound[0]))
        modules = (
            modules_saying(self._resolver.project, home, self.name)
            if is_ours and not is_foreign
            else [self._resolver.project.module]
        )
        scopes = (scope for module in modules for scope in scopes_saying(module, self.name)) if self.name else ()
        return [use for scope in scopes for use in self.uses_in(scope)]

    def uses_in(self, scope: Scope, call_stack: tuple[Call, ...] = ()) -> Iterator[StoreUse]:
        parents = parents_in(scope)
        names = {self.name, *scope.statement_index.assigned, *(getattr(scope, "parameters", ()) if call_stack else ())}
        for node, parent in parents.items():
            is_candidate = isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call)
            if is_candidate and isinstance(node, ast.expr) and (self.place.keys or last_name(node) in names):
                expr = ScopedExpr(node, scope, call_stack)
                if self._is_meant(expr):
                    kind, key, operation = _classified(node, parent, parents, self._position)
                    yield StoreUse(kind, expr, expr.to(key) if key else None, operation, parents)

    def _is_meant(self, expr: ScopedExpr) -> bool:
        own, other = self.place, store_location(self._resolver, expr)
        picked = zip(own.keys, other.keys, strict=False)
        if any(string(a.node) and string(b.node) and string(a.node) != string(b.node) for a, b in picked):
            return False
        if self._class:
            if own.path and other.path[-len(own.path) :] != own.path:
                is_declaration = isinstance(expr.scope, Class) and own.path == (f".{other.name}",) and not other.path
                return is_declaration and self._is_related(expr.scope)
            holder = expr.node.value if isinstance(expr.node, ast.Attribute) and len(own.path) == 1 else None
            cls = self._resolver.class_of(expr.scope, holder) if holder else None
            if not cls and other.lifetime in ("instance", "class") and isinstance(other.owner, Function):
                cls = other.owner.owner_class if other.path == own.path else None
            return self._is_related(cls)
        if other.identity == own.identity:
            return True
        if own.lifetime == "argument" and own.path[:1] not in ((), ("[]",)):
            return other.path[-len(own.path) :] == own.path
        is_named = isinstance(expr.node, ast.Name | ast.Attribute) and own.lifetime == "module" and not own.path
        return is_named and self._resolver.resolve(expr.scope, expr.node) == Variable(self._home, self.name)

    def _is_related(self, cls: Scope | None) -> bool:
        return not isinstance(cls, Class) or self._home in self._resolver.mro(cls)


def _maker(node: ast.expr) -> str:
    """The class of a store in lower case, from what makes it or from its annotation."""
    match node:
        case ast.Dict() | ast.DictComp():
            return "dict"
        case ast.List() | ast.Set():
            return "set"
        case ast.Call(keywords=keywords) if factory := next(
            (k.value for k in keywords if k.arg in ("default_factory", "factory")), None
        ):
            return _maker(factory)
        case ast.Call(func=ast.Attribute(attr="setdefault"), args=[_, inner]):
            return _maker(inner)
        case ast.BinOp(left=inner) | ast.BoolOp(values=[*_, inner]):
            return _maker(inner)
    return last_name(node).lower()


def _classified(
    node: ast.expr, parent: ast.AST, parents: Parents, position: int
) -> tuple[UseKind, ast.expr | None, ast.AST]:
    outer = parents.get(parent)
    match parent:
        case ast.Subscript(value=value, slice=key, ctx=context) if value is node:
            kinds: dict[type, UseKind] = {ast.Store: "write", ast.Del: "remove"}
            return kinds.get(type(context), "read"), key, parent
        case ast.Compare(left=key, ops=[ast.In() | ast.NotIn()]) if key is not node:
            return "test", key, parent
        case ast.Attribute(attr="keys" | "items" as method) if isinstance(outer, ast.Call):
            found = _classified(outer, parents[outer], parents, position)
            return found if method == "keys" and found[0] == "test" else ("keys", None, outer)
        case ast.Attribute(attr=method) if isinstance(outer, ast.Call) and outer.func is parent:
            return _method(method, outer, position)
        case ast.For(iter=walked) | ast.comprehension(iter=walked) if walked is node:
            return "keys", None, node
        case ast.Call(func=ast.Name(id=name)) if name in _WALKERS:
            return "keys", None, node
        case ast.Call(func=ast.Name(id="len")):
            return "size", None, parent
        case ast.Call() if not is_logging(parent) and last_name(parent) not in ("isinstance", "bool"):
            return "escape", None, parent
        case ast.Return() | ast.keyword() | ast.Dict() | ast.Tuple() | ast.List():
            return "escape", None, parent
        case ast.Assign(targets=[ast.Attribute() | ast.Subscript()], value=value) if value is node:
            return "escape", None, parent
    return "other", None, parent


def _method(name: str, call: ast.Call, position: int) -> tuple[UseKind, ast.expr | None, ast.AST]:
    if name == "update":
        return "bulk", None, call
    if name in ("values", "popitem", "copy"):
        return "values", None, call
    named = (given for given in call.args if not position and name not in dir(dict) and ends_in(last_name(given), KEY))
    key = next(named, None) or argument(call, position, "key") or argument(call, position, "name")
    if not key:
        return "other", None, call
    said = words(name)
    if not _REMOVING.isdisjoint(said):
        return "remove", key, call
    return "write" if name == "setdefault" or not _WRITING.isdisjoint(said) else "read", key, call
