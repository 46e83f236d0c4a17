"""How far a store is shared, beyond what its name shows: through a base class, a file, a database or a server."""

import ast
from dataclasses import replace

from keylint.analysis.dataflow.access_paths import LOSSLESS_PROJECTIONS
from keylint.analysis.dataflow.dependence import DependenceAnalysis
from keylint.analysis.models import cache_libraries, file_io, sql
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class, Function
from keylint.analysis.semantic.syntax import arguments, last_name, string
from keylint.analysis.semantic.values import alternatives
from keylint.analysis.sites.site import Backing, BatchSite, Site, TableSite
from keylint.analysis.sites.store_locations import store_location


def with_sharing(dependencies: DependenceAnalysis, site: Site) -> Site:
    """The site with all that is known of where its entries really are."""
    if site.inner_view and not _passes_key_on(dependencies, site, site.inner_view):
        site = replace(site.inner_view, given_key=site.key)
    if site.inner_view:
        inner = with_sharing(dependencies, site.inner_view)
        location = inner.backing.location if inner.backing else (inner.lookup.store,) * (inner.lifetime == "disk")
        lifetime = site.lifetime if inner.lifetime in ("call", "argument") else inner.lifetime
        return replace(site, backing=Backing(lifetime, location, (*inner.key, *inner.place.keys)))
    if site.lookup.medium == "sql":
        return replace(site, backing=_database(dependencies.resolver, site))
    if not isinstance(site, TableSite | BatchSite) or site.lookup.medium != "table":
        return site
    site = _with_inherited_store(dependencies.resolver, site)
    is_private = site.place.lifetime in ("instance", "call", "closure")
    return replace(site, backing=_outside(dependencies, site)) if is_private else site


def _passes_key_on(dependencies: DependenceAnalysis, site: Site, inner: Site) -> bool:
    """Whether the key that a cache object builds holds the whole of what it is given."""
    held = dependencies.of_all((*inner.key, *inner.place.keys))
    return all(
        any(own.input.holds(read.input) and own.projection in (read.projection, *LOSSLESS_PROJECTIONS) for own in held)
        for read in dependencies.of_all(site.key)
        if read.input.kind == "parameter" and not read.input.is_receiver
    )


def _with_inherited_store(resolver: Resolver, site: Site) -> Site:
    """A table that the class never assigns may be an attribute of a base class in another module."""
    place, cls = site.place, site.function.owner_class
    if place.lifetime != "instance" or not place.path or not cls or not cls.node.bases:
        return site
    if cls.module.assigning(place.attribute):
        return site
    if store_location(resolver, site.lookup.store).lifetime != "class":
        return site
    return replace(site, lookup=site.lookup._replace(place=place._replace(lifetime="class")))


def _origins(resolver: Resolver, store: ScopedExpr) -> list[ScopedExpr]:
    """The calls that may have made a store or a connection. A cursor stands for its connection."""
    found = []
    for expr in alternatives(resolver, store):
        match expr.node:
            case ast.Call(func=ast.Attribute(value=connection, attr="cursor")):
                found += _origins(resolver, expr.to(connection))
            case ast.Call():
                found.append(expr)
    return found


def _database(resolver: Resolver, site: Site) -> Backing:
    """A database is shared, unless it may be one in memory."""
    made = _origins(resolver, site.lookup.store)
    location = tuple(each.to(node) for each in made if isinstance(each.node, ast.Call) for node in each.node.args[:1])
    names = (expr for path in location for expr in (*alternatives(resolver, path), *_default(path)))
    return Backing("instance" if any(string(expr.node) == sql.IN_MEMORY for expr in names) else "disk", location)


def _default(expr: ScopedExpr) -> list[ScopedExpr]:
    default = getattr(expr.scope, "defaults", {}).get(last_name(expr.node))
    return [expr.to(default)] if default else []


def _outside(dependencies: DependenceAnalysis, site: Site) -> Backing | None:
    """For a client of a server or of a store on disk, and for an attribute that is loaded from a file."""
    resolver, store = dependencies.resolver, site.lookup.store
    made = _origins(resolver, store)
    location = tuple(each.to(node) for each in made if isinstance(each.node, ast.Call) for node in arguments(each.node))
    if any(each.scope.qualify(getattr(each.node, "func", each.node)) in file_io.SHELVES for each in made):
        return Backing("disk", location[:1])
    for expr in (*made, store) if isinstance(site.lookup.expr.node, ast.Call) or made else ():
        library = site.library or cache_libraries.library_of(resolver, expr.scope, expr.node)
        if library and library.outside_process and library.reads:
            return Backing("disk" if library.package in file_io.LASTING_STORES else "elsewhere", location[:1])
    loaded = (path for each in made for read, path in dependencies.of(each).items() if read.input.kind == "file")
    paths = tuple(loaded) if _is_saved(store) else ()
    return Backing("disk", paths) if paths else None


def _is_saved(table: ScopedExpr) -> bool:
    """Whether it is an attribute that some method of its class dumps whole."""
    cls = table.scope.owner_class if isinstance(table.scope, Function) else None
    return cls is not None and isinstance(table.node, ast.Attribute) and table.node.attr in cls.once(_dumped)


def _dumped(cls: Class) -> set[str]:
    calls = (call for method in cls.methods for _, call in method.statement_index.calls)
    nested = (node for call in calls for node in (call, *call.args) if isinstance(node, ast.Call))
    dumped = (call.args[0] for call in nested if last_name(call.func) in ("dump", "dumps") and call.args)
    return set(map(last_name, dumped))
