"""Where a module spells each name, indexed once for all the stores that are looked for in it."""

import ast
from typing import NamedTuple
from weakref import WeakKeyDictionary

from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.mentions import Parents, parents_in, scopes_saying
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class, Function, Module, Scope
from keylint.analysis.semantic.syntax import dotted, last_name, string


class ScopeMentions(NamedTuple):
    parents: Parents
    by_name: dict[str, list[ast.expr]]
    """Variables, attributes, items and calls by the name that they go by, and strings by their text."""


class ModuleMentions:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._scopes: dict[Scope, ScopeMentions] = {}
        self._by_class: dict[str, dict[Class | None, list[Scope]]] = {}
        self._heirs: dict[Class, list[Class]] | None = None

    def of(self, scope: Scope) -> ScopeMentions:
        if scope not in self._scopes:
            found = self._scopes[scope] = ScopeMentions(parents_in(scope), {})
            for node in found.parents:
                if isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.Constant):
                    found.by_name.setdefault(_name_of(node), []).append(node)
        return self._scopes[scope]

    def scopes_by_class(self, name: str) -> dict[Class | None, list[Scope]]:
        """The scopes that spell a name: under their class if only as its own attribute, and otherwise under `None`."""
        if name not in self._by_class:
            found = self._by_class[name] = {}
            for scope in scopes_saying(self._module, name):
                found.setdefault(self._own_class(scope, name), []).append(scope)
        return self._by_class[name]

    def heirs(self, resolver: Resolver, base: Class) -> list[Class]:
        """The module's classes that derive from a class."""
        if self._heirs is None:
            self._heirs = {}
            for cls in self._module.classes:
                for above in resolver.mro(cls)[1:] if cls.node.bases else ():
                    self._heirs.setdefault(above, []).append(cls)
        return self._heirs.get(base, [])

    @lazy
    def import_aliases(self) -> dict[str, list[str]]:
        """The names under which `from ... import ... as` binds each name."""
        found: dict[str, list[str]] = {}
        for statement in self._module.statements:
            for alias in statement.names if isinstance(statement, ast.ImportFrom) else ():
                found.setdefault(alias.name, []).extend(filter(None, [alias.asname]))
        return found

    def _own_class(self, scope: Scope, name: str) -> Class | None:
        nodes = self.of(scope).by_name.get(name, ())
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        if isinstance(scope, Function) and scope.receiver and attributes:
            return scope.owner_class if all(dotted(each.value) == scope.receiver for each in attributes) else None
        return scope if isinstance(scope, Class) and not attributes else None


def _name_of(node: ast.expr) -> str:
    is_getattr = isinstance(node, ast.Call) and dotted(node.func) == "getattr" and len(node.args) > 1
    return string(node.args[1]) if isinstance(node, ast.Call) and is_getattr else string(node) or last_name(node)


_indexes: WeakKeyDictionary[Resolver, dict[Module, ModuleMentions]] = WeakKeyDictionary()


def mentions_in(resolver: Resolver, module: Module) -> ModuleMentions:
    """The index lasts as long as the resolver, which is for one check."""
    known = _indexes.setdefault(resolver, {})
    if module not in known:
        known[module] = ModuleMentions(module)
    return known[module]
