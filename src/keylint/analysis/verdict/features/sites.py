"""Features of the site: is it surely a cache, and is its key meant to be complete?"""

import ast

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import AccessPath
from keylint.analysis.models import file_io, operations
from keylint.analysis.models.vocabulary import (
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
from keylint.analysis.semantic.syntax import among, calls_in, last_name, terminates
from keylint.analysis.sites.key_components import expansion, is_composite_key
from keylint.analysis.sites.lifting import key_parameter
from keylint.analysis.sites.site import (
    BatchSite,
    BoundSite,
    FileSite,
    LedgerSite,
    Site,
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


@feature(AGAINST, "a hit is not seen to use the entry", *EVERY_KIND)
def entry_not_used(omission: MissingInput) -> bool:
    may_only_skip = isinstance(omission.site, BatchSite | LedgerSite | BoundSite | FileSite)
    return not may_only_skip and not omission.coverage.hit.is_used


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


@feature(FOR, "the store is a cache by its name or its library, so a hit is meant to equal a fresh result")
def named_cache(omission: MissingInput) -> bool:
    site = omission.site
    path = expansion(omission.coverage.facts.local_resolver, site.key) if isinstance(site, FileSite) else site.key
    return is_named_cache(site) or any(is_cache_name(last_name(expr.node)) for expr in path)


@feature(
    AGAINST, "the store belongs to one object, which may only ever serve one job", *ARGUMENTS, "ambient", "content"
)
def store_on_instance(omission: MissingInput) -> bool:
    return omission.site.lifetime == "instance" and not isinstance(omission.site, UnkeyedSite)


@feature(AGAINST, "the caller owns the store, and may keep one for each value", *EVERY_KIND)
def store_passed_in(omission: MissingInput) -> bool:
    site = omission.site
    is_service = any(isinstance(write.expr.node, ast.Call) and not write.expr.call_stack for write in site.writes)
    return site.lifetime == "argument" and not is_service


@feature(AGAINST, "the whole key comes from the caller, who may have put it in", *SUBTRACTIONS, "ambient")
def key_passed_in(omission: MissingInput) -> bool:
    keyed = [each for each in _keyed_arguments(omission) if not each.is_receiver]
    is_key = any(ends_in(each.last_name, KEY) and not is_secret(each.last_name) for each in keyed)
    return bool(key_parameter(omission.site)) or (is_key and len(keyed) == 1)


@feature(AGAINST, "the file is neither read back nor a record of finished work, so it is only left alone", *EVERY_KIND)
def file_left_alone(omission: MissingInput) -> bool:
    site = omission.site
    if not isinstance(site, FileSite):
        return False
    helper = site.lookup.expr.scope.body if site.lookup.expr.call_stack else []
    calls = calls_in([*site.hit, *helper])
    reads = [call for call in calls if starts_with(last_name(call), LOADING) or last_name(call) == "loads"]
    is_read = bool(reads) and not any(among(write.node, site.hit) for write in site.writes)
    return not is_read and not _is_record(site)


def _is_record(site: Site) -> bool:
    """Whether the file is a mere mark, or holds as data a result that ends the work on an item."""
    ends_work = terminates(site.hit[: len(site.hit) - len(site.shared)])
    for write in site.writes:
        nodes = ast.walk(write.expr.scope.statement_tree.statement_of(write.expr.node))
        called = {last_name(node) for node in nodes if isinstance(node, ast.Call)}
        written = (node for expr in write.value for node in getattr(expr.node, "args", None) or [expr.node])
        is_constant = all(isinstance(node, ast.Constant) for node in written)
        if "touch" in called or (ends_work and (is_constant or called & {"dump", "dumps"})):
            return True
    return False


@feature(AGAINST, "the entry is shared state or a new random value, which the first caller is meant to set up")
def first_caller_wins(omission: MissingInput) -> bool:
    made = (expr.resolved().node for expr in omission.site.value)
    names = (last_name(node).lstrip("_") for node in made if isinstance(node, ast.Call))
    if any(name[:1].isupper() and ends_in(name, STATEFUL) for name in names):
        return True
    drawn = (expr.scope.qualify(getattr(expr.node, "func", expr.node)) for expr in _made_by(omission))
    return any(name.startswith(operations.RANDOM_SOURCES) for name in drawn)


@feature(AGAINST, "entries expire, which bounds how long one is stale", "state", "ambient", "content")
def entries_expire(omission: MissingInput) -> bool:
    site = omission.site
    if site.library and site.library.outside_process:
        return site.library.package not in file_io.LASTING_STORES
    tests = [site.guard.test] if isinstance(site.guard, ast.If) else [site.node]
    return any(says(last_name(node), EXPIRY) for test in tests for node in ast.walk(test))


@feature(AGAINST, "the lookup happens only under other conditions", *SUBTRACTIONS)
def conditional_lookup(omission: MissingInput) -> bool:
    site, tree = omission.site, omission.site.function.statement_tree
    _, *around = tree.outwards(tree.statement_of(site.node)) if site.guard else [None]
    return any(isinstance(statement, ast.If) for statement in around)


@feature(AGAINST, "a hit is checked against something before it counts", *SUBTRACTIONS, "state", "ambient")
def entry_is_checked(omission: MissingInput) -> bool:
    return any(read.input.kind != "global" for read in omission.coverage.hit.validated)
