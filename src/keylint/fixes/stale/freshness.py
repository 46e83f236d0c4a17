"""Picks the edit that makes a site notice more: a fuller key, a stamp, a table or a digest on disk."""

import ast
from collections.abc import Callable, Sequence

from keylint.analysis.coverage.file_writers import file_writers
from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.facts import Facts
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import last_name
from keylint.analysis.semantic.types import TypeKind
from keylint.analysis.sites.site import FileSite, FlagSite, Site, SlotSite, StampSite, TableSite
from keylint.analysis.sites.version_fields import version_fields
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.editing.helpers import is_annotated
from keylint.fixes.editing.statements import planned
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.widening import no_strategy, widen
from keylint.fixes.plan import NoFix, Plan, first_plan
from keylint.fixes.stale.delegation import Argument, delegate
from keylint.fixes.stale.digest_file import add_digest_file
from keylint.fixes.stale.digests import digest_call
from keylint.fixes.stale.resetting import add_resets
from keylint.fixes.stale.slot_to_dict import make_table
from keylint.fixes.stale.slots import check_only_compared
from keylint.fixes.stale.snapshots import snapshot, varying
from keylint.fixes.stale.stamping import add_stamp


def follow_arguments(facts: Facts, omissions: Sequence[MissingInput], names: str) -> Plan:
    site = omissions[0].site
    if not isinstance(site, SlotSite | FlagSite | StampSite):
        raise no_strategy(site)
    parts = varying(omissions)
    stamping, tabling = FixBuilder(facts), FixBuilder(facts)

    def texts(other: Site, _: ast.stmt) -> list[str]:
        if any(part.text.partition(".")[0] not in other.function.parameters for part in parts) and other is not site:
            raise NoFix(
                "another function fills the same slot, and does not have these arguments", other.function, other.node
            )
        return [snapshot(stamping, other, part) for part in parts]

    if stamp := _stamp_of(facts, site):
        return _widened(stamping, stamp, f"Add {names} to the stamp", lambda at: texts(site, at))
    return first_plan(
        lambda: planned(tabling, f"Keep one value for each {names}", lambda: make_table(tabling, site, parts)),
        lambda: planned(stamping, f"Stamp it with {names}", lambda: add_stamp(stamping, site, texts)),
    )


def follow_content(facts: Facts, omissions: Sequence[MissingInput], names: str) -> Plan:
    site, builder = omissions[0].site, FixBuilder(facts)
    function = site.function

    def digest(other: Site, at: ast.stmt) -> list[str]:
        return [digest_call(builder, omissions, other.function, at)]

    if isinstance(site, FileSite):
        return planned(builder, f"Keep a digest of {names} beside it", lambda: add_digest_file(builder, omissions))
    message = f"Add a digest of {names} to the key"
    if site.decoration and function.is_property:
        return _reset_after_writes(builder, omissions)
    if site.decoration:
        name, declared = builder.fresh_name(function, "digest"), "str" * is_annotated(function.module)
        delegate(builder, site, [Argument(name, declared, *digest(site, function.body[0]))])
        return builder.plan(message)
    if keyed := site if isinstance(site, TableSite) else _stamp_of(facts, site):
        return _widened(builder, keyed, message, lambda at: digest(site, at))
    if not isinstance(site, SlotSite | FlagSite):
        raise no_strategy(site)
    return planned(builder, f"Stamp it with a digest of {names}", lambda: add_stamp(builder, site, digest))


def follow_counters(facts: Facts, site: Site, counters: Sequence[str], names: str) -> Plan:
    keyed = site if isinstance(site, TableSite) else _stamp_of(facts, site)
    if not keyed:
        raise no_strategy(site)
    return _widened(FixBuilder(facts), keyed, f"Add {names} to the stamp", lambda _: list(counters))


def _stamp_of(facts: Facts, site: Site) -> Site | None:
    """The site itself if it is a stamp, or the stamp that it already has."""
    names = {version.name for version in version_fields(site)}
    others = (other for other in facts.sites_in[site.function] if last_name(other.lookup.store.node) in names)
    return next((each for each in (site, *others) if isinstance(each, StampSite)), None)


def _widened(builder: FixBuilder, site: Site, message: str, texts: Callable[[ast.stmt], list[str]]) -> Plan:
    """The builder holds the helper function that the new parts call, if they need one."""
    if isinstance(site, StampSite):
        check_only_compared(builder.facts, site)
    parts = texts(site.function.statement_tree.statement_of(site.node))
    sort: TypeKind = "text" if isinstance(site, TableSite) else "object"
    components = [KeyComponent(text, sort, is_hashable=True, may_raise=True, marks="") for text in parts]
    for change in widen(builder.facts, site, components).changes:
        builder.add(change)
    return builder.plan(message)


def _reset_after_writes(builder: FixBuilder, omissions: Sequence[MissingInput]) -> Plan:
    """A cached property has no key."""
    site, state = omissions[0].site, omissions[0].coverage.state
    writes = [write for omission in omissions for write in file_writers(omission)]
    places = [(w.scope, w.scope.statement_tree.statement_of(w.node)) for w in writes if isinstance(w.scope, Function)]
    if not state or any(method not in state.methods.get(method.name, ()) for method, _ in places):
        raise NoFix(
            "the file is written outside the class, where the property cannot be dropped", site.function, site.node
        )
    message = f"Drop `{site.function.name}` where the file is written"
    return planned(builder, message, lambda: add_resets(builder, site, state, places))
