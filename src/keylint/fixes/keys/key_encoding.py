"""What a store's keys must be, and whether they are the site's to change at all."""

import ast
import re

from keylint.analysis.models.cache_libraries import Library
from keylint.analysis.models.file_io import SHELVES
from keylint.analysis.models.vocabulary import CACHE, KEY, says
from keylint.analysis.semantic.mentions import parents_in, scopes_saying
from keylint.analysis.semantic.syntax import dotted, is_empty, last_name, string
from keylint.analysis.semantic.templates import template
from keylint.analysis.sites.site import SeenSetSite
from keylint.fixes.keys.digesting import KeyPlace
from keylint.fixes.keys.extension import KeyEncoding
from keylint.fixes.keys.hashability import described
from keylint.fixes.keys.key_forms import built, is_text
from keylint.fixes.keys.key_holders import KeyHolders
from keylint.fixes.plan import NoFix

_ANY_TEXT = ("redis", "diskcache", "cashews")
"""Libraries whose keys can be any text. The others have memcached or a folder among their back ends."""


def medium_of(holders: KeyHolders) -> KeyEncoding:
    names, store, site = holders.facts.resolver, holders.store, holders.site
    if site.lookup.medium == "sql":
        _check_table(holders)
    if site.lookup.medium in ("sql", "file"):
        return "text"
    _check_ours(holders)
    if isinstance(built(names, holders.key).node, ast.Tuple):
        return "printed" if site.library and site.library.outside_process else "hashable"
    is_saved = any("dump" in last_name(use.operation) for use in holders.of_kind("escape"))
    makers = {store.name, *(last_name(expr.node) for expr in store.made)}
    is_saved |= not makers.isdisjoint(("load", "loads", "open"))
    if (
        holders.is_text_for_helper
        or is_saved
        or _is_shelf(holders)
        or site.lifetime == "disk"
        or (site.library and site.library.outside_process)
    ):
        return "text"
    if holders.is_in_memory:
        return "hashable"
    if holders.wrapped_key:
        return "text" if holders.wrapped_key.annotation and is_text(names, holders.key) else "hashable"
    if is_text(names, holders.key):
        return "text"
    if is_used_as_mapping(holders):
        return "hashable"
    is_plain = described(names, holders.key).sort in ("scalar", "unknown")
    is_key = last_name(site.lookup.expr.node) == "get" or says(last_name(holders.key.node), KEY)
    if says(store.name, CACHE) and is_plain and is_key:
        return "text"
    raise NoFix("the store is an object of unknown kind, which may care what its keys are", site.function, site.node)


def place_in(library: Library | None) -> KeyPlace:
    if not library or not library.outside_process:
        return "process"
    return "outside" if library.package in _ANY_TEXT else "restricted"


def place_of(holders: KeyHolders) -> KeyPlace:
    """A store of unknown kind may use a key as a file's name, or hand it to memcached."""
    if (place := place_in(holders.site.library)) != "process" or holders.is_in_memory or holders.wrapped_key:
        return place
    is_loaded = any(last_name(each.node) in ("load", "loads") for each in holders.store.made)
    is_sql = "sql" in (each.lookup.medium for each in (holders.site, holders.site.inner_view) if each)
    if is_sql or _is_shelf(holders) or is_loaded or "redis" in holders.store.name.lower():
        return "outside"
    return "restricted" if medium_of(holders) == "text" else "process"


def _is_shelf(holders: KeyHolders) -> bool:
    store = holders.store.expr.resolved()
    bound = store.scope.bindings.get(dotted(store.node), ())
    made = (store.node, *(each.value for each in bound))
    return any(isinstance(node, ast.Call) and store.scope.qualify(node.func) in SHELVES for node in made)


def is_used_as_mapping(holders: KeyHolders) -> bool:
    site = holders.site
    written = (write.expr.node for write in site.writes)
    return isinstance(site, SeenSetSite) or any(
        isinstance(n, ast.Subscript) or last_name(n) == "setdefault" for n in written
    )


def _check_table(holders: KeyHolders) -> None:
    """A column that holds a key made for the purpose can hold a wider one, if no other statement picks rows by it."""
    site, resolver = holders.site, holders.facts.resolver
    is_made = template(built(resolver, holders.key).node) != "{}" or "digest" in ast.unparse(
        built(resolver, holders.key).node
    )
    if not is_made:
        raise NoFix("the table would need a new column", holders.key.scope, holders.key.node)
    own = (string(node) for node in ast.walk(site.lookup.expr.node))
    column = next((match[1] for text in own if (match := re.search(r"\sWHERE\s+(\w+)", text, re.I))), r"\w+")
    table, module = site.place.name.rpartition(" ")[2], site.lookup.expr.scope.module
    picking = re.compile(rf"\b{re.escape(table)}\b.*\sWHERE\s.*\b{column}\b", re.I | re.S)
    spellers = {access.expr.scope for access in (site.lookup, *site.writes)} | set(holders.ways)
    for scope in scopes_saying(module, table):
        for node in parents_in(scope) if scope not in spellers else ():
            if isinstance(node, ast.Constant) and picking.search(string(node)):
                raise NoFix("another statement picks rows of the table by the old key", scope, node)


def _check_ours(holders: KeyHolders) -> None:
    site, store, lookup = holders.site, holders.store, holders.site.lookup.expr.node
    key = built(holders.facts.resolver, holders.key).node
    is_list = isinstance(lookup, ast.Subscript) and not isinstance(site.guard, ast.Try | ast.With)
    if not site.writes:
        raise NoFix("the store is filled by code that is not in view", site.function, site.node)
    if is_list and not holders.is_in_memory:
        raise NoFix("the store may be a list, whose index cannot grow", site.function, site.node)
    is_named_key = says(last_name(holders.key.node), KEY) or template(key) != "{}"
    if not is_named_key and last_name(lookup) in ("getattr", "hasattr"):
        raise NoFix("the key is an attribute's name", site.function, site.node)
    if not is_named_key and len(site.key) > 1 and not site.library:
        raise NoFix("the store takes its key in several parts, and has no place for another", site.function, site.node)
    is_theirs = store.place.lifetime in ("argument", "elsewhere") and is_used_as_mapping(holders)
    is_theirs &= not _is_shelf(holders) and not _is_made_on_the_spot(holders)
    said = (store.name, last_name(store.expr.node), last_name(holders.key.node))
    if (
        is_theirs
        and not site.library
        and not isinstance(key, ast.Tuple)
        and not any(says(name, CACHE) for name in said)
    ):
        raise NoFix("the mapping belongs to other code, which reads it by the old keys", site.function, site.node)


def _is_made_on_the_spot(holders: KeyHolders) -> bool:
    """As in `table = vars(self).setdefault(name, {})`, where nothing but the site's own code knows the name."""
    made = holders.store.expr.resolved().node
    is_table = isinstance(made, ast.Call) and last_name(made) == "setdefault" and len(made.args) == 2
    return is_table and isinstance(made, ast.Call) and is_empty(made.args[1]) and not string(made.args[0])
