"""What a store's keys must be, and whether they are the site's to change at all."""

import ast
from collections.abc import Sequence

from keylint.analysis.models.vocabulary import CACHE, KEY, ends_in, says
from keylint.analysis.semantic.syntax import last_name, words
from keylint.analysis.semantic.templates import template
from keylint.analysis.sites.site import SeenSetSite
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.extension import KeyEncoding
from keylint.fixes.keys.hashability import described
from keylint.fixes.keys.key_forms import built, is_text
from keylint.fixes.keys.key_holders import KeyHolders
from keylint.fixes.plan import NoFix

_SECRETS = frozenset({"password", "secret", "token", "credential", "credentials", "creds", "apikey"})


def medium_of(holders: KeyHolders) -> KeyEncoding:
    names, store, site = holders.facts.resolver, holders.store, holders.site
    _check_ours(holders)
    if isinstance(built(names, holders.key).node, ast.Tuple):
        return "hashable"
    is_saved = any(use.kind == "escape" and "dump" in last_name(use.operation) for use in holders.uses)
    makers = {store.name, *(last_name(expr.node) for expr in store.made)}
    is_saved |= not makers.isdisjoint(("load", "loads", "open"))
    if holders.is_text_for_helper or is_saved or (site.library and site.library.outside_process):
        return "text"
    if holders.is_in_memory:
        return "hashable"
    if is_text(names, holders.key):
        return "text"
    if is_used_as_mapping(holders):
        return "hashable"
    is_plain = described(names, holders.key).sort in ("scalar", "unknown")
    is_key = last_name(site.lookup.expr.node) == "get" or says(last_name(holders.key.node), KEY)
    if says(store.name, CACHE) and is_plain and is_key:
        return "text"
    # The store is some object with methods of its own, which may care what it is given.
    raise NoFix


def is_used_as_mapping(holders: KeyHolders) -> bool:
    site = holders.site
    written = (write.expr.node for write in site.writes)
    return isinstance(site, SeenSetSite) or any(
        isinstance(n, ast.Subscript) or last_name(n) == "setdefault" for n in written
    )


def _check_ours(holders: KeyHolders) -> None:
    site, store, lookup = holders.site, holders.store, holders.site.lookup.expr.node
    key = built(holders.facts.resolver, holders.key).node
    is_list = isinstance(lookup, ast.Subscript) and not isinstance(site.guard, ast.Try | ast.With)
    if not site.writes or (is_list and not holders.is_in_memory):
        raise NoFix
    is_named_key = says(last_name(holders.key.node), KEY) or template(key) != "{}"
    if not is_named_key and last_name(lookup) in ("getattr", "hasattr"):
        raise NoFix
    if not is_named_key and len(site.key) > 1 and not site.library:
        raise NoFix
    # Whoever owns a mapping that is not meant as a cache reads it by the keys that it has now.
    is_theirs = store.place.lifetime in ("argument", "elsewhere") and is_used_as_mapping(holders)
    said = (store.name, last_name(store.expr.node), last_name(holders.key.node))
    if (
        is_theirs
        and not site.library
        and not isinstance(key, ast.Tuple)
        and not any(says(name, CACHE) for name in said)
    ):
        raise NoFix


def without_secrets(holders: KeyHolders, additions: Sequence[KeyComponent]) -> list[KeyComponent]:
    """The keys of a store outside the process can be listed and logged, so a secret goes in as its digest."""
    key = built(holders.facts.resolver, holders.key).node
    if holders.is_in_memory or "digest" in ast.unparse(key):
        return list(additions)
    return [_digest(each) if _is_secret(each.name) else each for each in additions]


def _is_secret(name: str) -> bool:
    return ends_in(name, _SECRETS) or words(name)[-2:] in (("api", "key"), ("secret", "key"))


def _digest(addition: KeyComponent) -> KeyComponent:
    text = f"hashlib.sha256(repr({addition.printable}).encode()).hexdigest()"
    return KeyComponent(text, "text", True, imports=(*addition.imports, "hashlib"), label=addition.name)
