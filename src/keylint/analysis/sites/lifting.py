"""A helper that is handed its whole key cannot be judged alone: each call of it is a site of the caller's."""

import ast
from collections.abc import Iterator

from keylint.analysis.models.vocabulary import KEY, ends_in
from keylint.analysis.semantic.call_graph import CallGraph
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import last_name
from keylint.analysis.sites.site import Access, FileSite, Site, TableSite
from keylint.analysis.sites.store_locations import store_location


def key_parameter(site: Site) -> str:
    """The parameter that is the whole key, if its name says so or it is a file's path."""
    if not isinstance(site, TableSite | FileSite) or len(site.key) != 1 or site.inner:
        return ""
    expr = site.key[0].resolved()
    if (
        isinstance(expr.node, ast.Call)
        and len(expr.node.args) == 1
        and last_name(expr.node) in ("str", "Path", "fspath")
    ):
        expr = expr.to(expr.node.args[0]).resolved()
    definition = expr.definition()
    if definition and definition.kind == "parameter" and expr.scope is site.function:
        return definition.name if isinstance(site, FileSite) or ends_in(definition.name, KEY) else ""
    return ""


def lifted_sites(resolver: Resolver, call_graph: CallGraph, sites: list[Site]) -> Iterator[Site]:
    for site in sites:
        for call in call_graph.callers(site.function) if key_parameter(site) else ():
            if isinstance(call.caller, Function) and call.caller is not site.function:
                yield _lifted(resolver, site, call.caller, call)


def _lifted(resolver: Resolver, site: Site, caller: Function, call: Call) -> Site:
    def lift(expr: ScopedExpr) -> ScopedExpr:
        return ScopedExpr(expr.node, expr.scope, (*expr.call_stack, call))

    def lift_access(access: Access) -> Access:
        store = lift(access.store)
        place = access.place if isinstance(site, FileSite) else store_location(resolver, store)
        return Access(place, lift(access.expr), store, tuple(map(lift, access.key)), tuple(map(lift, access.value)))

    statement = caller.statement_tree.statement_of(call.node)
    hit = [] if isinstance(statement, ast.Return) else caller.statement_tree.following(statement)
    writes = [lift_access(write) for write in site.writes]
    value, choices = list(map(lift, site.value)), list(map(lift, site.choices))
    lookup = lift_access(site.lookup)
    return type(site)(
        caller,
        lookup,
        writes,
        value,
        choices,
        statement,
        hit,
        [statement],
        site.library,
        shared=hit,
        inner=site,
    )
