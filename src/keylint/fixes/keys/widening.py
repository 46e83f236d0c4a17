"""Puts more into a site's key, by the strategy that suits the kind of site."""

import ast
from collections.abc import Callable, Sequence
from functools import partial

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.facts import Facts
from keylint.analysis.models.vocabulary import KEY, ends_in
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.syntax import last_name
from keylint.analysis.sites.site import BatchSite, FileSite, SeenSetSite, Site, SlotSite, StampSite, TableSite
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.editing.statements import planned
from keylint.fixes.keys.cache_classes import with_inner_key
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.decorations import takes_no_key, widen_decoration
from keylint.fixes.keys.digesting import concealed
from keylint.fixes.keys.extension import EditDepth, Extension
from keylint.fixes.keys.file_names import rename_file
from keylint.fixes.keys.hoisting import hoist
from keylint.fixes.keys.key_holders import KeyHolders
from keylint.fixes.keys.missing import additions_for
from keylint.fixes.keys.narrow_keys import check_may_grow
from keylint.fixes.keys.nesting import partition
from keylint.fixes.keys.rewrite_uses import respell
from keylint.fixes.keys.table_keys import widen_table
from keylint.fixes.keys.web_views import vary_by_request
from keylint.fixes.plan import NoFix, Plan, first_plan
from keylint.fixes.stale.stamping import add_stamp

_NO_STRATEGY = {
    "batch": "the keys of a batch are also used to match the results with their items",
    "ledger": "the ledger's rows would need a new column, and the rows that are there have none",
    "bound": "the stored values have no key, and the code that extends them would have to start over",
}


def add_missing(omissions: Sequence[MissingInput]) -> Plan:
    """Adds what one site's key was found to leave out."""
    facts, site = omissions[0].coverage.facts, omissions[0].site
    decoration, package = site.decoration, site.library.package if site.library else ""
    is_view = decoration and decoration.row.caches_responses and not decoration.key_function
    if is_view and (package == "django" or (package == "flask_caching" and any(each.ambient for each in omissions))):
        return vary_by_request(facts, omissions)
    if site.decoration and takes_no_key(site, omissions):
        return hoist(facts, omissions)
    return widen(facts, site, additions_for(omissions))


def widen(facts: Facts, site: Site, additions: Sequence[KeyComponent]) -> Plan:
    names = [f"`{addition.name}`" for addition in additions]
    listed = " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
    is_view = all(addition.replaces_view for addition in additions)
    message = f"Key on all of {listed}" if is_view else f"Add {listed} to the key"
    check_may_grow(facts, site, additions)

    def attempt(edit: Callable[..., None], *rest: object) -> Plan:
        builder = FixBuilder(facts)
        return planned(builder, message, lambda: edit(builder, site, additions, *rest))

    if site.decoration:
        return first_plan(*(partial(attempt, widen_decoration, reach) for reach in reversed(EditDepth)))
    if isinstance(site, FileSite):
        if all(key.scope is site.function and ends_in(key.text, KEY) for key in KeyHolders(facts, site).own):
            # Helpers name the file after a key, and know nothing of what is in it.
            return widen_table(facts, site, additions, message)
        return attempt(rename_file)
    if isinstance(site, BatchSite):
        return attempt(partition)
    if isinstance(site, StampSite):
        return attempt(_widen_stamp)
    if isinstance(site, SlotSite):
        return attempt(_stamp_slot)
    if isinstance(site, TableSite | SeenSetSite) and site.key:
        return widen_table(facts, with_inner_key(facts, site), additions, message)
    raise no_strategy(site)


def no_strategy(site: Site) -> NoFix:
    return NoFix(_NO_STRATEGY.get(site.kind, "the store has no key that could grow"), site.function, site.node)


def _widen_stamp(builder: FixBuilder, site: Site, additions: Sequence[KeyComponent]) -> None:
    """What is compared and what is saved grow alike."""
    same = builder.facts.effects.value_numbers.of
    saved = [expr for write in site.writes for expr in write.value]
    if not saved or any(expr.call_stack or same(expr) != same(site.key[0]) for expr in saved):
        raise NoFix("the stamp that is saved is not spelled like the one that is compared", site.function, site.node)
    compared = parents_in(site.function).get(site.key[0].node)
    if isinstance(compared, ast.Compare) and isinstance(compared.ops[0], ast.Is | ast.IsNot):
        raise NoFix("the stamp is compared by identity, which a tuple of parts never has", site.function, compared)
    name = last_name(site.lookup.store.node)
    if name == site.key[0].text and name in site.function.parameters and not name.startswith("_"):
        raise NoFix(f"other code may read `{name}` from the object, and would get a tuple", site.function, site.node)
    extend = partial(Extension(builder, EditDepth.OUTSIDE).extend, additions=additions, medium="hashable")
    respell(builder, [*site.key, *saved], additions, extend, "stamp")


def _stamp_slot(builder: FixBuilder, site: Site, additions: Sequence[KeyComponent]) -> None:
    def parts(other: Site, _: object) -> list[str]:
        if other is not site:
            raise NoFix("another function fills the same slot", other.function, other.node)
        return [each.hashable for each in concealed(builder, site.function, additions)]

    add_stamp(builder, site, parts)
