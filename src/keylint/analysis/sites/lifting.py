"""A helper that is handed its whole key cannot be judged alone: each call of it is a site of the caller's."""

import ast
from collections.abc import Iterator

from keylint.analysis.models.vocabulary import KEY, ends_in
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function, Module
from keylint.analysis.semantic.syntax import expressions, last_name
from keylint.analysis.sites.site import Access, Site
from keylint.analysis.sites.store_locations import store_location


def key_parameter(site: Site) -> str:
    """The parameter that is the whole key, if its name says so or it is a file's path."""
    if site.shape not in ("table", "file") or len(site.key) != 1 or site.inner:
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
        return definition.name if site.shape == "file" or ends_in(definition.name, KEY) else ""
    return ""


def lifted_sites(resolver: Resolver, sites: list[Site]) -> Iterator[Site]:
    for site in sites:
        if key_parameter(site):
            for caller, call in callers(resolver, site.function.module, site.function):
                if caller is not site.function:
                    yield _lifted(resolver, site, caller, call)


def callers(resolver: Resolver, module: Module, callee: Function) -> Iterator[tuple[Function, Call]]:
    """The calls of a function from the functions of one module."""
    if module.source.text.count(f"{callee.name}(") <= (callee.module is module):
        return
    lines, rows = module.source.lines, module.rows_saying(callee.name)
    statements: dict[ast.stmt, Function] = {}
    for row in rows:
        place = ast.Pass(lineno=row, col_offset=len(lines[row - 1]) - len(lines[row - 1].lstrip()))
        if isinstance(caller := module.scope_at(place), Function):
            statements[caller.statement_tree.statement_of(place)] = caller
    for statement, caller in statements.items():
        for node in (node for each in expressions(statement) for node in ast.walk(each)):
            call = (
                resolver.call(caller, node) if isinstance(node, ast.Call) and last_name(node) == callee.name else None
            )
            if call and call.callee is callee:
                yield caller, call


def _lifted(resolver: Resolver, site: Site, caller: Function, call: Call) -> Site:
    def lift(expr: ScopedExpr) -> ScopedExpr:
        return ScopedExpr(expr.node, expr.scope, (*expr.call_stack, call))

    def lift_access(access: Access) -> Access:
        store = lift(access.store)
        place = access.place if site.shape == "file" else store_location(resolver, store)
        return Access(place, lift(access.expr), store, tuple(map(lift, access.key)), tuple(map(lift, access.value)))

    statement = caller.statement_tree.statement_of(call.node)
    hit = [] if isinstance(statement, ast.Return) else caller.statement_tree.following(statement)
    writes = [lift_access(write) for write in site.writes]
    value, choices = list(map(lift, site.value)), list(map(lift, site.choices))
    lookup = lift_access(site.lookup)
    return Site(
        site.shape,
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
