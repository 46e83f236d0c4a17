"""Is the site a memo at all, and did its author mean the key to be complete?"""

import ast

from keylint.analysis.confidence import Weight
from keylint.analysis.lifting import key_parameter
from keylint.analysis.omissions import Omission
from keylint.analysis.signals.base import Signals
from keylint.analysis.syntax import last_name
from keylint.analysis.vocabulary import CACHE, ONCE_PER_LIFE, REGISTERING, says, starts_with

signal = Signals("parameter", "field", "lossy", "instance", "state", "ambient", "content")


@signal(Weight.ACCEPTS, "the project's settings say that it never belongs in a key")
def never_in_key(omission: Omission) -> bool:
    names = {omission.input.name, omission.input.last_name, omission.attribute, omission.name}
    return not names.isdisjoint(omission.balance.facts.project.conventions.never_in_key)


@signal(Weight.ACCEPTS, "the decorator is told to leave it out")
def declared_ignore(omission: Omission) -> bool:
    decoration = omission.site.decoration
    return bool(decoration and omission.input.name in decoration.declared and omission.kind != "instance")


@signal(Weight.ACCEPTS, "a fixed key in a mapping that was passed in fills a default; it saves no work")
def fills_default(omission: Omission) -> bool:
    site = omission.site
    is_fixed = site.shape in ("table", "seen") and all(
        isinstance(term.resolved().node, ast.Constant) for term in site.key
    )
    return is_fixed and not site.place.keys and not _is_named_cache(omission)


@signal(Weight.ACCEPTS, "the slot belongs to an object that the caller passed in or got elsewhere")
def fills_foreign_slot(omission: Omission) -> bool:
    site = omission.site
    is_slot = site.shape in ("slot", "flag", "stamp")
    return is_slot and (site.place.lifetime in ("argument", "elsewhere") or bool(site.place.keys))


@signal(Weight.ACCEPTS, "the new entry is computed from the old one")
def updates_entry(omission: Omission) -> bool:
    return omission.balance.hit.feeds_its_successor


@signal(Weight.ACCEPTS, "the entry collects something on every call")
def accumulates(omission: Omission) -> bool:
    return omission.balance.hit.is_added_to


@signal(Weight.ACCEPTS, "the set only keeps something from being done twice for one key")
def deduplicates(omission: Omission) -> bool:
    return omission.site.shape == "seen"


@signal(Weight.ACCEPTS, "a hit never uses the entry, so this keeps the first registration rather than a result")
def entry_unused(omission: Omission) -> bool:
    site = omission.site
    return site.shape in ("table", "slot") and not omission.balance.hit.is_used and not _is_named_cache(omission)


@signal(Weight.ACCEPTS, "the flag marks a phase of the object's life")
def lifecycle_flag(omission: Omission) -> bool:
    return omission.site.shape == "flag" and says(last_name(omission.site.lookup.store.node), ONCE_PER_LIFE)


@signal(Weight.ACCEPTS, "a constructor runs once for its object")
def runs_once(omission: Omission) -> bool:
    return omission.site.function.is_constructor and omission.site.place.lifetime == "instance"


@signal(
    Weight.ACCEPTS,
    "a hit is compared with it before it counts",
    "parameter",
    "field",
    "lossy",
    "instance",
    "state",
    "ambient",
)
def validated_on_hit(omission: Omission) -> bool:
    missing = omission.input
    return any(read.input.holds(missing) or missing.holds(read.input) for read in omission.balance.hit.validated)


@signal(Weight.CAPS, "the whole key comes from the caller, who may have put it in")
def key_passed_in(omission: Omission) -> bool:
    return bool(key_parameter(omission.site)) and omission.kind != "content"


@signal(Weight.CAPS, "the function's name says that it registers something, where the first one is meant to stay")
def registers(omission: Omission) -> bool:
    return starts_with(omission.site.function.name, REGISTERING) and not _is_named_cache(omission)


@signal(Weight.DOUBTS, "the caller owns the store, and may keep one for each value")
def store_passed_in(omission: Omission) -> bool:
    site = omission.site
    is_service = any(isinstance(write.term.node, ast.Call) and not write.term.via for write in site.writes)
    return site.place.lifetime == "argument" and not is_service


@signal(Weight.DOUBTS, "the store lasts for one call of the enclosing function")
def store_is_scoped(omission: Omission) -> bool:
    site = omission.site
    owner = site.place.owner
    if site.place.lifetime != "closure" or not owner:
        return False
    results = (node for result in getattr(owner, "results", ()) for node in ast.walk(result))
    return not any(
        isinstance(node, ast.Name) and node.id in site.function.qualified_name.split(".") for node in results
    )


@signal(Weight.SUPPORTS, "a hit stands in for the work", "parameter", "field", "instance")
def reuses_result(omission: Omission) -> bool:
    return omission.balance.hit.is_used and omission.site.shape in ("table", "slot", "decorator", "file")


@signal(
    Weight.HINTS,
    "the key is put together from parts, so it is meant to list all that counts",
    "parameter",
    "field",
    "instance",
)
def key_lists_parts(omission: Omission) -> bool:
    parts = {read.input for read in omission.balance.key if read.input.kind == "parameter"}
    spelled = [term.resolved().node for term in omission.site.key]
    return len(parts) > 1 or any(isinstance(node, ast.Tuple | ast.JoinedStr) for node in spelled)


def _is_named_cache(omission: Omission) -> bool:
    site = omission.site
    names = (site.place.name, *site.place.path, last_name(site.lookup.store.node))
    return bool(site.library) or any(says(name, CACHE) for name in names)


@signal(
    Weight.HINTS,
    "the store is called a cache, so a hit is meant to equal a fresh result",
    "parameter",
    "field",
    "instance",
)
def named_cache(omission: Omission) -> bool:
    return _is_named_cache(omission)
