"""Calls that look up, compute and store at once. A helper that is handed its key or its work is judged at each."""

import ast
from dataclasses import replace

from keylint.analysis.dataflow.access_paths import Role
from keylint.analysis.dataflow.dependence import DependenceAnalysis
from keylint.analysis.models.cache_libraries import Library
from keylint.analysis.models.vocabulary import KEY, ends_in
from keylint.analysis.semantic.expressions import Call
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


def work_parameter(dependencies: DependenceAnalysis, site: Site) -> str:
    """The parameter that a keyed site calls, or has a library call, to get its value, unless the key holds it."""
    if not isinstance(site, TableSite | FileSite):
        return ""
    is_handed_on = site.lookup in site.writes and last_name(site.node) != "setdefault"
    if not is_handed_on and not site.inner and not _calls_a_parameter(site.function):
        return ""
    for read in dependencies.of_all(site.value):
        given = read.input
        is_own = given.kind == "parameter" and given.owner is site.function and not given.path and not given.is_receiver
        if is_own and (read.role is Role.CALLED or (is_handed_on and read.role is Role.SAME)):
            return "" if any(held.input == given for held in dependencies.of_all(site.key)) else given.name
    return ""


def _calls_a_parameter(function: Function) -> bool:
    lines = function.module.source.lines[function.body[0].lineno - 1 : function.node.end_lineno]
    return any(f"{name}(" in line for name in function.parameters for line in lines)


def memoizing_site(function: Function, access: Access, library: Library | None) -> Site:
    """For one call, such as `cache.get_or_set(key, compute)`."""
    statement, rest = _around(function, access.node)
    return TableSite(function, access, [access], access.value, (), statement, rest, [statement], library, shared=rest)


def lifted_site(resolver: Resolver, site: Site, caller: Function, call: Call) -> Site:
    """A helper's site as one of its caller's."""

    def lift(access: Access) -> Access:
        store = access.store.called_from(call)
        is_by_name = access.medium in ("file", "sql", "function")
        return Access(
            access.place if is_by_name else store_location(resolver, store),
            access.expr.called_from(call),
            store,
            tuple(expr.called_from(call) for expr in access.key),
            tuple(expr.called_from(call) for expr in access.value),
            access.medium,
        )

    statement, rest = _around(caller, call.node)
    return replace(
        site,
        function=caller,
        lookup=lift(site.lookup),
        writes=list(map(lift, site.writes)),
        value=[expr.called_from(call) for expr in site.value],
        choices=[expr.called_from(call) for expr in site.choices],
        guard=statement,
        hit=rest,
        miss=[statement],
        shared=rest,
        inner=site,
        inner_view=None,
    )


def _around(function: Function, call: ast.expr) -> tuple[ast.stmt, list[ast.stmt]]:
    """The statement of a call, and what runs after it."""
    statement = function.statement_tree.statement_of(call)
    return statement, [] if isinstance(statement, ast.Return) else function.statement_tree.following(statement)
