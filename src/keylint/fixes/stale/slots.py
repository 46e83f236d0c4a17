"""Everywhere that a module spells a site's slot or flag."""

import ast

from keylint.analysis.facts import Facts
from keylint.analysis.semantic.syntax import last_name
from keylint.analysis.sites.site import Site
from keylint.analysis.sites.store_uses import StoreIndex, StoreUse
from keylint.fixes.plan import NoFix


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


def uses_of(facts: Facts, site: Site) -> list[StoreUse]:
    """Where the checked module spells the slot, as a variable, an attribute or a string."""
    name = last_name(slot_of(site))
    uses = StoreIndex(facts.local_resolver, site.lookup.store).uses_in_module(facts.module)
    spelled = (use for use in uses if isinstance(use.store.node, ast.Name | ast.Attribute | ast.Constant))
    return [use for use in spelled if use.kind == "string" or last_name(use.store.node) == name]


def is_only_compared(facts: Facts, site: Site) -> bool:
    """Whether a stamp is nothing else, so that no code minds its new shape."""
    reads = (
        use for use in uses_of(facts, site) if not use.is_assignment and not isinstance(use.store.node, ast.Constant)
    )
    return all(
        use.scope is site.function and (use.store.node is slot_of(site) or _is_equality(use.parent)) for use in reads
    )


def _is_equality(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq | ast.NotEq | ast.Is | ast.IsNot)
