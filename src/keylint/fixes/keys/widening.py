"""Puts more into a site's key, in every place that spells it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.facts import Facts
from keylint.analysis.sites.site import FileSite, Site, StampSite
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.decorations import widen_decoration
from keylint.fixes.keys.extension import EditDepth, Extension
from keylint.fixes.keys.file_names import rename_file
from keylint.fixes.keys.missing import additions_for
from keylint.fixes.keys.rewrite_uses import respell
from keylint.fixes.keys.table_keys import ways_to_widen
from keylint.fixes.plan import NoFix, Plan, Safety

__all__ = ["KeyComponent", "add_missing", "widen"]


def add_missing(omissions: Sequence[MissingInput]) -> Plan | None:
    """Adds what one site's key was found to leave out."""
    try:
        additions = additions_for(omissions)
    except NoFix:
        return None
    return widen(omissions[0].coverage.facts, omissions[0].site, additions)


def widen(facts: Facts, site: Site, additions: Sequence[KeyComponent]) -> Plan | None:
    """Nothing where no edit would be right, or where the site has no key."""
    names = [f"`{addition.name}`" for addition in additions]
    listed = " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
    is_view = all(addition.replaces_view for addition in additions)
    for way in _ways(facts, site, additions):
        with suppress(NoFix):
            builder = FixBuilder(facts)
            builder.is_plain = all(addition.is_hashable and not addition.may_raise for addition in additions)
            way(builder)
            safety = Safety(builder.is_plain, builder.is_plain, builder.is_plain)
            return builder.plan(f"Key on all of {listed}" if is_view else f"Add {listed} to the key", safety)
    return None


def _ways(facts: Facts, site: Site, additions: Sequence[KeyComponent]) -> Sequence[Callable[[FixBuilder], None]]:
    if site.decoration:
        return [partial(widen_decoration, site=site, additions=additions, reach=reach) for reach in reversed(EditDepth)]
    if isinstance(site, FileSite):
        return [partial(rename_file, site=site, additions=additions)]
    if isinstance(site, StampSite):
        return [partial(_widen_stamp, site=site, additions=additions)]
    return ways_to_widen(facts, site, additions) if site.key else []


def _widen_stamp(builder: FixBuilder, site: Site, additions: Sequence[KeyComponent]) -> None:
    """What is compared and what is saved grow alike."""
    same = builder.facts.accesses.value_numbers.of
    saved = [expr for write in site.writes for expr in write.value]
    if not saved or any(expr.call_stack or same(expr) != same(site.key[0]) for expr in saved):
        raise NoFix
    builder.is_plain = False
    extend = partial(Extension(builder, EditDepth.OUTSIDE).extend, additions=additions, medium="hashable")
    respell(builder, [*site.key, *saved], additions, extend, "stamp")
