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
        raise NoFix(
            "the slot is reached through a helper or an item, so no stamp can go beside it", site.function, site.node
        )
    is_own = place.lifetime in ("instance", "class") or place.name == site.function.name
    if isinstance(node, ast.Attribute) and not (is_own and len(place.path) == 1):
        raise NoFix("the slot belongs to another object, which may take no new attribute", site.function, site.node)
    return node


def uses_of(facts: Facts, site: Site) -> list[StoreUse]:
    """Where the checked module spells the slot, as a variable, an attribute or a string."""
    name = last_name(slot_of(site))
    uses = StoreIndex(facts.local_resolver, site.lookup.store).uses_in_module(facts.module)
    spelled = (use for use in uses if isinstance(use.store.node, ast.Name | ast.Attribute | ast.Constant))
    return [use for use in spelled if use.kind == "string" or last_name(use.store.node) == name]


def check_only_compared(facts: Facts, site: Site) -> None:
    """Raises if a stamp is more than a stamp, so that some code would mind its new shape."""
    for use in uses_of(facts, site):
        is_compared = use.scope is site.function and (use.store.node is slot_of(site) or _is_equality(use.parent))
        if not (is_compared or use.is_assignment or use.kind == "string"):
            raise NoFix("other code reads the stamp, and expects it as it is", use.scope, use.store.node)


def _is_equality(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq | ast.NotEq | ast.Is | ast.IsNot)
