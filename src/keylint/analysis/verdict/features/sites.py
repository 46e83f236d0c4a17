"""Features of the site: is it surely a cache, and is its key meant to be complete?"""

import ast

from keylint.analysis.coverage.invalidation import store_name
from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import AccessPath
from keylint.analysis.dataflow.mutations import fills_lazily
from keylint.analysis.models import file_io, operations
from keylint.analysis.models.vocabulary import (
    DOWNLOADING,
    EXPIRY,
    KEY,
    LOADING,
    STATEFUL,
    ends_in,
    is_cache_name,
    is_secret,
    says,
    starts_with,
)
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function, Script
from keylint.analysis.semantic.syntax import atoms, is_empty, last_name, work
from keylint.analysis.sites.key_components import expansion, is_composite_key
from keylint.analysis.sites.lifting import key_parameter
from keylint.analysis.sites.site import (
    BatchSite,
    BoundSite,
    FileSite,
    FlagSite,
    LedgerSite,
    SlotSite,
    StampSite,
    UnkeyedSite,
)
from keylint.analysis.verdict.features.base import AGAINST, ARGUMENTS, EVERY_KIND, FOR, SUBTRACTIONS, Features
from keylint.analysis.verdict.purposes import is_named_cache

feature = Features("site", *SUBTRACTIONS)


def _keyed_arguments(omission: MissingInput) -> set[AccessPath]:
    return {read.input for read in omission.coverage.key if read.input.kind in ("parameter", "option")}


def _made_by(omission: MissingInput) -> list[ScopedExpr]:
    """The calls that go into the stored value."""
    found = expansion(omission.coverage.facts.resolver, omission.site.value)
    return [expr for expr in found if isinstance(expr.node, ast.Call)]


@feature(FOR, "a hit is the function's result", *SUBTRACTIONS, "ambient", "content")
def returns_entry(omission: MissingInput) -> bool:
    return omission.coverage.hit.is_returned


@feature(AGAINST, "a hit is not seen to use the entry", *EVERY_KIND)
def entry_not_used(omission: MissingInput) -> bool:
    return not isinstance(omission.site, BatchSite | LedgerSite | BoundSite) and not omission.coverage.hit.is_used


@feature(FOR, "the key is put together for the purpose, so it is meant to list all that counts")
def built_key(omission: MissingInput) -> bool:
    site = omission.site
    if site.decoration:
        return bool(site.decoration.option)
    key = site.given_key or site.key
    if isinstance(site, FileSite) and not site.given_key:
        names = (last_name(expr.node) for expr in expansion(omission.coverage.facts.resolver, key))
        return any(says(name, KEY) or name in operations.DIGESTS for name in names)
    return len(key) > 1 or is_composite_key(key) or any(isinstance(expr.resolved().node, ast.BinOp) for expr in key)


@feature(FOR, "the key holds several of the call's inputs")
def several_in_key(omission: MissingInput) -> bool:
    own = {each for each in _keyed_arguments(omission) if not each.is_receiver or omission.kind == "instance"}
    return len(own) > 1


@feature(FOR, "the store is a cache by its name or its library, so a hit is meant to equal a fresh result")
def named_cache(omission: MissingInput) -> bool:
    site = omission.site
    path = expansion(omission.coverage.facts.local_resolver, site.key) if isinstance(site, FileSite) else site.key
    return is_named_cache(site) or any(is_cache_name(last_name(expr.node)) for expr in path)


@feature(
    AGAINST, "the store belongs to one object, which may only ever serve one job", *ARGUMENTS, "ambient", "content"
)
def store_on_instance(omission: MissingInput) -> bool:
    return omission.site.lifetime == "instance"


@feature(AGAINST, "the caller owns the store, and may keep one for each value", *EVERY_KIND)
def store_passed_in(omission: MissingInput) -> bool:
    site = omission.site
    is_service = any(isinstance(write.expr.node, ast.Call) and not write.expr.call_stack for write in site.writes)
    return site.lifetime == "argument" and not is_service


@feature(AGAINST, "the store lasts for one call of the enclosing function", *EVERY_KIND)
def store_is_scoped(omission: MissingInput) -> bool:
    site = omission.site
    owner = site.place.owner
    if site.lifetime != "closure" or not isinstance(owner, Function):
        return False
    nested = site.function.qualified_name.split(".")
    called = {node.func for result in owner.results for node in ast.walk(result) if isinstance(node, ast.Call)}
    named = (node for result in owner.results for node in ast.walk(result) if node not in called)
    return not any(isinstance(node, ast.Name) and node.id in nested for node in named)


@feature(FOR, "entries outlast the program", *SUBTRACTIONS, "content")
def outlasts_the_run(omission: MissingInput) -> bool:
    site = omission.site
    return site.lifetime == "disk" or bool(site.library and site.library.package in file_io.LASTING_STORES)


@feature(AGAINST, "the whole key comes from the caller, who may have put it in", *SUBTRACTIONS, "ambient")
def key_passed_in(omission: MissingInput) -> bool:
    keyed = [each for each in _keyed_arguments(omission) if not each.is_receiver]
    is_key = any(ends_in(each.last_name, KEY) and not is_secret(each.last_name) for each in keyed)
    return bool(key_parameter(omission.site)) or (is_key and len(keyed) == 1)


@feature(AGAINST, "nothing in view stores the result", *EVERY_KIND)
def no_write_in_view(omission: MissingInput) -> bool:
    return not omission.site.writes and not omission.site.decoration


@feature(AGAINST, "so much is left out of the key that it must be on purpose", *SUBTRACTIONS, "state")
def many_left_out(omission: MissingInput) -> bool:
    kinds = ("state",) if omission.kind == "state" else SUBTRACTIONS
    return sum(other.kind in kinds for other in omission.coverage.omissions) > 3


@feature(FOR, "it is all that the key leaves out", nature="site")
def only_omission(omission: MissingInput) -> bool:
    return sum(other.kind in SUBTRACTIONS for other in omission.coverage.omissions) == 1


@feature(AGAINST, "a file that exists is left alone, and not read as the result", *EVERY_KIND)
def file_not_read_back(omission: MissingInput) -> bool:
    site = omission.site
    if not isinstance(site, FileSite) or site.lookup.expr.call_stack:
        return False
    calls = (node for each in work(site.hit) for node in ast.walk(each) if isinstance(node, ast.Call))
    return not any(starts_with(last_name(call), LOADING) or last_name(call) == "loads" for call in calls)


@feature(AGAINST, "the work downloads, unpacks or copies a file, which is mostly the same each time", *EVERY_KIND)
def fetches_a_file(omission: MissingInput) -> bool:
    site = omission.site
    nodes = (node for each in work(site.miss) for node in ast.walk(each)) if isinstance(site, FileSite) else ()
    return any(isinstance(node, ast.Call) and says(last_name(node), DOWNLOADING) for node in nodes)


@feature(AGAINST, "the entry is shared state or a new random value, which the first caller is meant to set up")
def first_caller_wins(omission: MissingInput) -> bool:
    made = (expr.resolved().node for expr in omission.site.value)
    names = (last_name(node).lstrip("_") for node in made if isinstance(node, ast.Call))
    if any(name[:1].isupper() and ends_in(name, STATEFUL) for name in names):
        return True
    drawn = (expr.scope.qualify(getattr(expr.node, "func", expr.node)) for expr in _made_by(omission))
    return any(name.startswith(operations.RANDOM_SOURCES) for name in drawn)


@feature(AGAINST, "the function returns nothing, so it sets something up and answers no call", *EVERY_KIND)
def returns_nothing(omission: MissingInput) -> bool:
    function = omission.site.function
    return not function.results and not isinstance(function, Script) and omission.site.lifetime != "disk"


@feature(AGAINST, "the guard has other conditions that bring the work back", *EVERY_KIND)
def redone_otherwise(omission: MissingInput) -> bool:
    site = omission.site
    if not isinstance(site, UnkeyedSite) or not isinstance(site.guard, ast.If):
        return False
    index = site.function.statement_index
    names = {*index.written, *(name for name, values in index.assigned.items() if site.node in values)}
    others = (atom for atom in atoms(site.guard.test) if site.node not in ast.walk(atom))
    return any(names.isdisjoint(map(last_name, ast.walk(atom))) and last_name(atom) != "hasattr" for atom in others)


@feature(AGAINST, "other methods put values of their own in the slot, so it is a setting with a default", *EVERY_KIND)
def slot_is_settable(omission: MissingInput) -> bool:
    site = omission.site
    state = omission.coverage.state if site.place.attribute else omission.coverage.facts.global_state
    changes = state.changes.get(store_name(site), []) if state and isinstance(site, SlotSite) else []
    own = {write.expr.scope for write in site.writes}
    return any(c.kind in ("assign", "mutate") and c.method not in own and not fills_lazily(c) for c in changes)


@feature(AGAINST, "a hit goes on to do more than hand out the slot", *ARGUMENTS, "state")
def more_than_a_getter(omission: MissingInput) -> bool:
    site, hit = omission.site, omission.coverage.hit
    if not isinstance(site, SlotSite | FlagSite | StampSite):
        return False
    steps = [node for node in work(site.hit) if not is_empty(node)]
    return not all(map(hit.is_the_entry, steps))


@feature(AGAINST, "entries expire, which bounds how long one is stale", "state", "ambient", "content")
def entries_expire(omission: MissingInput) -> bool:
    site = omission.site
    if site.library and site.library.outside_process:
        return site.library.package not in file_io.LASTING_STORES
    tests = [site.guard.test] if isinstance(site.guard, ast.If) else [site.node]
    return any(says(last_name(node), EXPIRY) for test in tests for node in ast.walk(test))
