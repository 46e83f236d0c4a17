"""Finds the key that a cache class builds inside, from the parts that its methods are handed."""

import ast
from dataclasses import replace

from keylint.analysis.facts import Facts
from keylint.analysis.models.vocabulary import KEY, says
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.syntax import last_name
from keylint.analysis.sites.site import Access, Site


def with_inner_key(facts: Facts, site: Site) -> Site:
    """The site with the key as its store's methods spell it, where they take it in several parts and are in view."""
    if len(site.key) < 2 or site.library:
        return site
    if site.inner_view:
        return site.inner_view
    lookup, *writes = found = [_inside(facts, access) for access in (site.lookup, *site.writes)]
    return replace(site, lookup=lookup, writes=list(filter(None, writes))) if lookup and all(found) else site


def _inside(facts: Facts, access: Access) -> Access | None:
    """The access by the one call of a key builder, or the one variable named as a key, in its method."""
    expr = access.expr
    call = facts.resolver.call(expr.scope, expr.node) if isinstance(expr.node, ast.Call) else None
    if not call:
        return None
    method = call.callee
    calls = [node for node in parents_in(method) if isinstance(node, ast.Call) and facts.resolver.call(method, node)]
    named = [each.value for name, found in method.bindings.items() if says(name, KEY) for each in found if each.value]
    keys: list[ast.expr] = named or [node for node in calls if says(last_name(node), KEY)]
    if len(keys) != 1:
        return None
    key = ScopedExpr(keys[0], method, (call, *expr.call_stack))
    return access._replace(expr=key, key=(key,), medium="function")
