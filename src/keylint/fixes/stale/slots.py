"""Everywhere that a module spells a site's slot or flag."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.semantic.bindings import bindings
from keylint.analysis.semantic.mentions import above, parents_in, scopes_saying
from keylint.analysis.semantic.scopes import Class, Function, Scope
from keylint.analysis.semantic.syntax import dotted, last_name, string
from keylint.analysis.sites.site import Site
from keylint.fixes.plan import NoFix


class SlotUse(NamedTuple):
    scope: Scope
    node: ast.Name | ast.Attribute | ast.Constant
    """A string where `__slots__`, `getattr` and the like name the slot."""
    parent: ast.AST
    statement: ast.stmt

    @property
    def is_write(self) -> bool:
        return isinstance(getattr(self.node, "ctx", None), ast.Store)

    @property
    def value(self) -> ast.expr | None:
        """What a plain assignment gives the slot."""
        own = (binding for binding in bindings(self.statement) if binding.target is self.node and not binding.steps)
        is_plain = isinstance(self.statement, ast.Assign | ast.AnnAssign)
        return next((binding.value for binding in own), None) if is_plain else None


def slot_of(site: Site) -> ast.Name | ast.Attribute:
    """Only a variable, or a direct attribute of the instance, its class or a function, can get a neighbour."""
    node, place = site.lookup.store.node, site.place
    is_plain = all(isinstance(write.expr.node, ast.Name | ast.Attribute | ast.Call) for write in site.writes)
    if not is_plain or site.lookup.expr.call_stack or not isinstance(node, ast.Name | ast.Attribute):
        raise NoFix
    is_own = place.lifetime in ("instance", "class") or place.name == site.function.name
    if isinstance(node, ast.Attribute) and not (is_own and len(place.path) == 1):
        raise NoFix
    return node


def uses_of(facts: Facts, site: Site) -> Iterator[SlotUse]:
    slot = slot_of(site)
    name = last_name(slot)
    for scope in scopes_saying(facts.module, name):
        parents = parents_in(scope)
        for node, parent in parents.items():
            if isinstance(node, ast.Name | ast.Attribute | ast.Constant) and name == (string(node) or last_name(node)):
                *_, statement = above(parents, node)
                if isinstance(statement, ast.stmt) and _is_the_slot(facts, site, scope, node):
                    yield SlotUse(scope, node, parent, statement)


def is_only_compared(facts: Facts, site: Site) -> bool:
    """Whether a stamp is nothing else, so that no code minds its new shape."""
    reads = (use for use in uses_of(facts, site) if not use.is_write and not isinstance(use.node, ast.Constant))
    return all(use.scope is site.function and (use.node is slot_of(site) or _is_equality(use.parent)) for use in reads)


def _is_equality(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq | ast.NotEq | ast.Is | ast.IsNot)


def _is_the_slot(facts: Facts, site: Site, scope: Scope, node: ast.expr) -> bool:
    slot, cls = site.lookup.store.node, site.function.owner_class
    if isinstance(slot, ast.Name):
        return isinstance(node, ast.Name) and scope.owner_of(node.id) is site.function.owner_of(node.id)
    if site.place.lifetime not in ("instance", "class") or not cls:
        return dotted(node) == dotted(slot)
    around = scope.owner_class if isinstance(scope, Function) else scope if isinstance(scope, Class) else None
    if isinstance(node, ast.Attribute):
        named = facts.local_resolver.resolve(scope, node.value)
        around = named if isinstance(named, Class) else facts.local_resolver.class_of(scope, node.value) or around
        if not around:
            return node.attr.startswith("_")
    elif isinstance(node, ast.Name) and not isinstance(scope, Class):
        return False
    return bool(around and (cls in facts.local_resolver.mro(around) or around in facts.local_resolver.mro(cls)))
