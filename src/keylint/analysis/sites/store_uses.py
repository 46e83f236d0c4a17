"""All that a project's code does with one store."""

import ast
import re
from collections import OrderedDict
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import Literal, NamedTuple, TypeVar

from keylint.analysis.models.vocabulary import KEY, ends_in
from keylint.analysis.semantic.bindings import bindings
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.mentions import Parents, above, modules_saying
from keylint.analysis.semantic.project import Project
from keylint.analysis.semantic.resolver import Resolver, Variable
from keylint.analysis.semantic.scopes import Class, Function, Module, Scope, Script, imported_name
from keylint.analysis.semantic.syntax import (
    argument,
    arguments,
    dotted,
    is_empty,
    is_logging,
    is_none,
    last_name,
    start,
    string,
    targets,
    words,
)
from keylint.analysis.semantic.types import bare_type
from keylint.analysis.sites.store_locations import store_location
from keylint.analysis.sites.store_mentions import mentions_in

UseKind = Literal[
    "test", "read", "write", "remove",
    "keys", "values", "size", "clear", "assign", "alias", "bulk", "method", "escape", "string", "other",
]  # fmt: skip
"""The first four name one entry. `keys` and `values` walk the store, and `size` asks whether or how far it is filled.

An `alias` is followed. `bulk` puts in entries with their own keys, `method` takes a bound method to call later, and an
`escape` hands on the store or a copy. A `string` spells its name, as for `getattr`. `other` is not recognised.
"""

T = TypeVar("T")

_MOST_HEIRS = 8
_REFLECTION = re.compile(r"\b(?:__dict__|vars\(|asdict\(|__getstate__|__reduce)")
_REMOVING = frozenset({"pop", "delete", "remove", "discard", "del", "hdel", "adelete", "unlink", "evict", "invalidate"})
_WRITING = frozenset({"set", "put", "add", "append", "setex", "hset", "aset", "store", "save"})
_WALKERS = frozenset({"list", "sorted", "iter", "min", "max", "tuple", "set", "reversed", "enumerate"})
_STANDARD_STORES = frozenset(
    {"dict", "set", "collections.OrderedDict", "weakref.WeakKeyDictionary", "weakref.WeakValueDictionary"}
)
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

    @property
    def statement(self) -> ast.stmt:
        *_, statement = above(self.parents, self.store.node)
        assert isinstance(statement, ast.stmt)
        return statement

    @property
    def parent(self) -> ast.AST:
        return self.parents[self.store.node]

    @property
    def is_assignment(self) -> bool:
        """Whether the variable or attribute itself is assigned to."""
        return isinstance(getattr(self.store.node, "ctx", None), ast.Store)

    @property
    def value(self) -> ast.expr | None:
        """What a plain assignment gives it."""
        own = (each for each in bindings(self.statement) if each.target is self.store.node and not each.steps)
        is_plain = isinstance(self.statement, ast.Assign | ast.AnnAssign)
        return next((binding.value for binding in own), None) if is_plain else None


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
        self._aliases: set[Variable] = set()
        self._families: dict[Module, dict[Class, None]] = {}

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for two indexes that would find the same uses."""
        picked = (string(key.node) for key in self.place.keys)
        return (
            self.place.identity,
            self.place.lifetime,
            self._class or self._home,
            self._position,
            self._script,
            *picked,
        )

    @property
    def _script(self) -> Script | None:
        """The top-level code as a function, where the store is used from there."""
        scope = self.expr.outermost.scope
        return scope if isinstance(scope, Script) else None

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
            if isinstance(parent := use.operation, ast.Assign | ast.AnnAssign) and parent.value and use.kind == "assign"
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

    @lazy
    def is_weak(self) -> bool:
        return any("weakkey" in maker for maker in self._makers)

    @lazy
    def is_in_memory(self) -> bool:
        return bool(self._makers) and all(maker.endswith(_IN_MEMORY) for maker in self._makers)

    @lazy
    def is_standard(self) -> bool:
        """Whether it is a dict, a set or a cachetools cache, and no subclass that may have its own idea of a key."""
        assigned = [use.store.to(use.value) for use in self.of_kind("assign") if use.value and not is_none(use.value)]
        return bool(self.made) and all(map(_is_standard, (*self.made, *assigned)))

    @lazy
    def is_plain_dict(self) -> bool:
        return bool(self._makers) and all(maker == "dict" or "weakkey" in maker for maker in self._makers)

    @property
    def is_private(self) -> bool:
        is_local = self.place.lifetime == "closure"
        return bool(self.made) and (is_local or (self.name.startswith("_") and self.place.lifetime != "argument"))

    @lazy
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
        return [use for module in self._modules for use in self.uses_in_module(module)] if self.name else []

    @lazy
    def by_scope(self) -> dict[Scope, list[StoreUse]]:
        return _grouped(self.uses, lambda use: use.scope)

    def of_kind(self, *kinds: UseKind) -> list[StoreUse]:
        return [use for kind in kinds for use in self._by_kind.get(kind, ())]

    @lazy
    def _by_kind(self) -> dict[UseKind, list[StoreUse]]:
        return _grouped(self.uses, lambda use: use.kind)

    @lazy
    def keys(self) -> set[ast.expr]:
        """The expressions that pick an entry."""
        return {use.key.node for use in self.uses if use.key}

    @lazy
    def _modules(self) -> list[Module]:
        """Those that spell the store's name, and also that of its class, a subclass or its module."""
        home, project = self._home, self._resolver.project
        is_ours = bool(self._class) or (not isinstance(home, Function | Class) and self.place.lifetime == "module")
        bound = home.bindings.get(self.name)
        if not is_ours or (bound and imported_name(bound[0])):
            return [project.module]
        found = dict.fromkeys(modules_saying(project, home, self.name))
        if isinstance(home, Class):
            heirs = [cls.name for cls in mentions_in(self._resolver, home.module).heirs(self._resolver, home)]
            stem = home.module.source.path.stem
            for word in (*heirs[:_MOST_HEIRS], f"{stem} import", f"import {stem}"):
                found |= dict.fromkeys(_few_mentioning(project, f".{self.name}", word) or ())
        return list(found)

    @lazy
    def has_unseen_uses(self) -> bool:
        """Whether other code may reach it too: by reflection, or through an object of unknown class. Ask last."""
        home, project = self._home, self._resolver.project
        if isinstance(home, Function):
            return False
        family = {cls for module in self._modules for cls in self._family(module)}
        texts = [cls.module.source.text_at(cls.module.source.span(cls.node)) for cls in family]
        if any(map(_REFLECTION.search, texts)) or (not self._class and "globals()" in home.module.source.text):
            return True
        for word in (f".{self.name}", f'"{self.name}"', f"'{self.name}'", f"import {self.name}"):
            others = _few_mentioning(project, word)
            if others is None or any(self.uses_in_module(each) for each in others if each not in self._modules):
                return True
        return False

    def uses_in_module(self, module: Module) -> list[StoreUse]:
        """Under its own name, and under those that an import or an assignment at the top level gives it."""
        mentions = mentions_in(self._resolver, module)
        names = [self.name, *mentions.import_aliases.get(self.name, ())]
        found: dict[ast.expr, StoreUse] = {}
        for name in names:
            by_class = mentions.scopes_by_class(name)
            is_own_attribute = bool(self._class) and len(self.place.path) == 1
            holders = (None, *self._family(module)) if is_own_attribute else by_class
            for scope in sorted((each for cls in holders for each in by_class.get(cls, ())), key=_first_row):
                is_script = self._script and scope is self._script.module
                for use in self.uses_in(self._script if self._script and is_script else scope, name=name):
                    if use.store.node not in found and use.kind == "alias" and scope is module:
                        aliases = [dotted(target) for target in targets(use.statement)]
                        self._aliases.update(Variable(module, alias) for alias in aliases)
                        names += aliases
                    found.setdefault(use.store.node, use)
        return list(found.values())

    def uses_in(self, scope: Scope, call_stack: tuple[Call, ...] = (), name: str = "") -> Iterator[StoreUse]:
        """Under that name or its own, and under a function's variables that stand for it."""
        parents, by_name = mentions_in(self._resolver, scope.module).of(scope)
        names = {name or self.name}
        if isinstance(scope, Function):
            names.update(scope.statement_index.assigned, scope.parameters if call_stack else ())
            names.update(by_name if self.place.keys else ())
        names.update(("get", "setdefault") if self.place.keys else ())
        for node in sorted((node for each in names for node in by_name.get(each, ())), key=start):
            expr, parent = ScopedExpr(node, scope, call_stack), parents[node]
            if isinstance(node, ast.Constant):
                if node.value == self.name and self._is_named(scope, parent):
                    yield StoreUse("string", expr, None, parent, parents)
            elif self._is_meant(expr):
                kind, key, operation = _classified(node, parent, parents, self._position)
                if kind == "alias" and isinstance(scope, Class):
                    kind = "escape"
                yield StoreUse(kind, expr, expr.to(key) if key else None, operation, parents)

    def _is_named(self, scope: Scope, parent: ast.AST) -> bool:
        """Whether a string with the store's name may stand for it."""
        if not self._class:
            return self.name.startswith("_") or last_name(parent).endswith("attr")
        around = scope.owner_class if isinstance(scope, Function) else scope if isinstance(scope, Class) else None
        return self._is_related(around) if around else self.name.startswith("_")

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
        meaning = self._resolver.resolve(expr.scope, expr.node) if is_named else None
        return meaning == Variable(self._home, self.name) or meaning in self._aliases

    def _is_related(self, cls: Scope | None) -> bool:
        return not isinstance(cls, Class) or self._home in self._resolver.mro(cls) or cls in self._family(cls.module)

    def _family(self, module: Module) -> dict[Class, None]:
        """The classes whose instances may have the store: its own, their heirs, and the bases and mixins of those."""
        home, resolver = self._home, self._resolver
        if isinstance(home, Class) and module not in self._families:
            heirs = (cls for each in (home.module, module) for cls in mentions_in(resolver, each).heirs(resolver, home))
            self._families[module] = dict.fromkeys(base for cls in (home, *heirs) for base in resolver.mro(cls))
        return self._families.get(module, {})


def _first_row(scope: Scope) -> int:
    return scope.node.lineno if isinstance(scope, Function | Class) else 0


def _grouped(uses: list[StoreUse], by: Callable[[StoreUse], T]) -> dict[T, list[StoreUse]]:
    found: dict[T, list[StoreUse]] = {}
    for use in uses:
        found.setdefault(by(use), []).append(use)
    return found


def _few_mentioning(project: Project, *said: str) -> list[Module] | None:
    """The modules that hold the words, or `None` if they are too many to open."""
    had_skipped, project.has_skipped_modules = project.has_skipped_modules, False
    found = list(takewhile(lambda _: not project.has_skipped_modules, project.mentioning(*said)))
    is_complete, project.has_skipped_modules = not project.has_skipped_modules, had_skipped
    return found if is_complete else None


def _is_standard(made: ScopedExpr) -> bool:
    node = made.node
    if isinstance(node, ast.Call) and (factory := argument(node, None, "default_factory")):
        return made.scope.qualify(factory) in _STANDARD_STORES
    if isinstance(node, ast.Call) and last_name(node) == "setdefault" and len(node.args) == 2:
        return _is_standard(made.to(node.args[1]))
    if isinstance(node, ast.Call):
        name = made.scope.qualify(node.func.value if isinstance(node.func, ast.Subscript) else node.func)
        return (name in _STANDARD_STORES and not arguments(node)) or name.startswith("cachetools.")
    return isinstance(node, ast.Dict) and not node.keys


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
    """The kind of a use, the key that it names, and the node of the whole operation."""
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
            return _method(method, outer, parents, position)
        case ast.For(iter=walked) | ast.comprehension(iter=walked) if walked is node:
            return "keys", None, node
        case ast.Call(func=ast.Name(id=name)) if name in _WALKERS:
            return "keys", None, node
        case ast.Starred() | ast.YieldFrom():
            return "keys", None, node
    return _whole_use(node, parent, parents), None, parent


def _whole_use(node: ast.expr, parent: ast.AST, parents: Parents) -> UseKind:
    match parent:
        case ast.AugAssign(target=target) if target is node:
            return "bulk"
        case _ if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            return "assign"
        case ast.Attribute(attr=name):
            is_sort_key = isinstance(outer := parents.get(parent), ast.keyword) and outer.arg == "key"
            takes_keys = name in dir(OrderedDict) + dir(set) and name not in ("clear", "values", "__len__")
            return "clear" if name == "clear" else "values" if is_sort_key else "method" if takes_keys else "other"
        case ast.Call(func=ast.Name(id="len" | "bool" | "isinstance")) | ast.UnaryOp(op=ast.Not()):
            return "size"
        case ast.Compare(ops=[ast.Is() | ast.IsNot()]):
            return "size"
        case ast.If(test=test) | ast.While(test=test) | ast.IfExp(test=test) | ast.Assert(test=test) if test is node:
            return "size"
        case ast.BoolOp():
            return _whole_use(parent, parents[parent], parents)
        case ast.Assign(targets=named) if all(isinstance(target, ast.Name) for target in named):
            return "alias"
        case ast.Call() if is_logging(parent):
            return "other"
        case ast.Call() | ast.Return() | ast.keyword() | ast.Dict() | ast.Tuple() | ast.List() | ast.Assign():
            return "escape"
        case ast.BinOp():
            return "escape"
    return "other"


def _method(name: str, call: ast.Call, parents: Parents, position: int) -> tuple[UseKind, ast.expr | None, ast.AST]:
    if name == "update":
        return "bulk", None, call
    if name == "values" or (name == "popitem" and isinstance(parents.get(call), ast.Expr)):
        return "values", None, call
    whole: dict[str, UseKind] = {"popitem": "keys", "copy": "escape", "clear": "clear"}
    if name in ("pop", "popleft") and [ast.unparse(each) for each in call.args] in ([], ["0"]):
        # The oldest or the newest in a list of keys.
        return "keys", None, call
    if name in whole:
        return whole[name], None, call
    named = (given for given in call.args if not position and name not in dir(dict) and ends_in(last_name(given), KEY))
    key = next(named, None) or argument(call, position, "key") or argument(call, position, "name")
    if not key:
        return "other", None, call
    said = words(name)
    if not _REMOVING.isdisjoint(said):
        return "remove", key, call
    return "write" if name == "setdefault" or not _WRITING.isdisjoint(said) else "read", key, call
