"""What a decorator that caches whole responses takes from the request for its key."""

import ast
import re
from collections.abc import Iterator

from keylint.analysis.coverage.request_parts import (
    RequestPart,
    header_part,
    parameter_marker,
    parts_mentioned,
    request_read,
)
from keylint.analysis.dataflow.dependence import DependenceAnalysis
from keylint.analysis.models import web_frameworks as web
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import argument, is_none, last_name, string, targets, words
from keylint.analysis.sites.applied_decorators import decorators_below
from keylint.analysis.sites.site import Site

_ROUTE_FIELD = re.compile(r"[{<](.*?)[}>]")
_IDENTIFYING_PARTS = (*web.IDENTITIES, "cookies", "headers", "state")


class _Everything(Exception):
    """The key may hold any part, or no page is stored at all."""


def parts_in_view_key(resolver: Resolver, site: Site) -> list[RequestPart] | None:
    """`None` if no part can be said to be missing."""
    package = site.library.package if site.library else ""
    try:
        if package == "django":
            return list(_django(resolver, site))
        return list(_flask(resolver, site) if package == "flask_caching" else _fastapi(resolver, site))
    except _Everything:
        return None


def holds_view_argument(resolver: Resolver, view: Function, name: str, held: list[RequestPart]) -> bool:
    """Whether the parts of the request that a view's argument comes from are in the key."""
    parts = {each.part for each in held}
    marker = parameter_marker(resolver, view, name)
    if marker in web.DEPENDENCY_MARKERS:
        # `filters: Filters = Depends()` is made from the query, and a user from the credentials.
        return not parts.isdisjoint(_IDENTIFYING_PARTS if web.part_named(name) else (*_IDENTIFYING_PARTS, "query"))
    if marker:
        return not parts.isdisjoint((web.PARAMETER_SOURCES[marker], web.HEADERS.get(web.header_name(name))))
    routes = [string(node.args[0]) for node in view.node.decorator_list if isinstance(node, ast.Call) and node.args]
    routes = [route for route in routes if route.startswith("/")]
    in_path = any(name in re.findall(r"\w+", field) for route in routes for field in _ROUTE_FIELD.findall(route))
    if "path" in parts and (in_path or not routes):
        return True
    return not in_path and any(each.holds(RequestPart("query", (name,))) for each in held)


def _django(resolver: Resolver, site: Site) -> Iterator[RequestPart]:
    """`cache_page` sees the headers that the view and the decorators below it set, but not those of middleware."""
    yield from map(RequestPart, (*web.URL, "language", "time zone"))
    yield RequestPart("body")  # Only GET and HEAD requests are cached.
    headers = ["Authorization"] if _is_api_view(resolver, site) else []
    for applied in decorators_below(site.function, site.lookup.expr):
        headers += _vary(resolver, ScopedExpr(applied.call, applied.scope))
    headers += _set_in_body(resolver, site.function)
    for part in map(header_part, headers):
        yield part
        if part.part == "cookies":
            yield from map(RequestPart, web.IDENTITIES)


def _is_api_view(resolver: Resolver, site: Site) -> bool:
    """Whether the view is said to take its user from a token. Django adds `Vary: Authorization` by itself."""
    function = site.function
    declared = [node for node in function.node.decorator_list if last_name(node) == "authentication_classes"]
    for cls in resolver.mro(function.owner_class) if function.owner_class else ():
        declared += (each.value for each in cls.bindings.get("authentication_classes", ()) if each.value)
    names = [last_name(node) for each in declared[:1] for node in ast.walk(each)]
    return bool(names) and "SessionAuthentication" not in names


def _set_in_body(resolver: Resolver, view: Function) -> Iterator[str]:
    for _, call in view.statement_index.calls:
        yield from _vary(resolver, ScopedExpr(call, view))
    for statement in view.statements:
        for target in targets(statement):
            header = string(target.slice).lower() if isinstance(target, ast.Subscript) else ""
            value = string(getattr(statement, "value", None))
            if header == "vary":
                yield from _listed(value)
            elif header == "cache-control" and not web.UNCACHEABLE.isdisjoint(_listed(value.replace("-", "_"))):
                raise _Everything


def _vary(resolver: Resolver, expr: ScopedExpr) -> list[str]:
    """The headers that a decorator, or a call in the view, adds to `Vary`."""
    call = expr.node
    assert isinstance(call, ast.Call)
    name = expr.scope.qualify(call.func).rpartition(".")[2] or last_name(call)
    if name in ("never_cache", "add_never_cache_headers"):
        raise _Everything
    if name in ("cache_control", "patch_cache_control"):
        if any(keyword.arg in web.UNCACHEABLE for keyword in call.keywords):
            raise _Everything
    elif name == "vary_on_cookie":
        return ["Cookie"]
    elif name in ("vary_on_headers", "patch_vary_headers"):
        given = call.args if name == "vary_on_headers" else getattr(argument(call, 1, "newheaders"), "elts", [call])
        return [header for node in given for header in _listed(resolver.constant(expr.scope, node))]
    elif "vary" in words(name):
        raise _Everything
    return []


def _listed(header: str) -> list[str]:
    if not header or "*" in header:
        raise _Everything
    return [name.strip() for name in header.split(",")]


def _flask(resolver: Resolver, site: Site) -> Iterator[RequestPart]:
    call, scope = _call(site), site.lookup.expr.scope
    if (unless := argument(call, 2, "unless")) and not is_none(unless):
        bypass = resolver.resolve(scope, unless)
        if not isinstance(bypass, Function):
            raise _Everything
        yield from map(RequestPart, parts_mentioned(bypass))
    if maker := argument(call, None, "make_cache_key"):
        yield from _read_by(resolver, ScopedExpr(maker, scope))
        return
    query_string = argument(call, None, "query_string")
    if query_string and getattr(query_string, "value", True):
        yield RequestPart("query")
    prefix = argument(call, 1, "key_prefix")
    text = "".join(map(string, ast.walk(prefix))) if isinstance(prefix, ast.JoinedStr) else ""
    text = text or (resolver.constant(scope, prefix) if prefix else "%s")
    if "%s" in text:
        yield RequestPart("path")
    elif prefix and not text:
        yield from _read_by(resolver, ScopedExpr(prefix, scope))


def _fastapi(resolver: Resolver, site: Site) -> Iterator[RequestPart]:
    """The default key holds the arguments, but not the request. `FastAPICache.init` can replace it for all views."""
    if builder := argument(_call(site), 2, "key_builder"):
        yield from _read_by(resolver, site.lookup.expr.to(builder))
    elif any(resolver.project.mentioning("FastAPICache.init", "key_builder")):
        raise _Everything


def _call(site: Site) -> ast.Call:
    return site.node if isinstance(site.node, ast.Call) else ast.Call(site.node, [], [])


def _read_by(resolver: Resolver, maker: ScopedExpr) -> Iterator[RequestPart]:
    function = resolver.resolve(maker.scope, maker.node)
    if not isinstance(function, Function) or not function.results:
        raise _Everything
    for read in DependenceAnalysis(resolver).summary(function):
        if found := request_read(resolver, read.input):
            if not found.parts and read.projection not in ("none", "truth"):
                raise _Everything
            yield from found.parts
