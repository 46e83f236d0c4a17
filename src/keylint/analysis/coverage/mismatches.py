"""Sites whose lookup and write do not agree on the key."""

import ast
from typing import NamedTuple

from keylint.analysis.coverage.takeovers import Takeover, lookup_keys, loses_key, takeover_of
from keylint.analysis.facts import Facts
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import among, spelling, start
from keylint.analysis.sites.key_components import parts
from keylint.analysis.sites.site import Access, Site, StampSite, TableSite


class Mismatch(NamedTuple):
    site: Site
    write: Access
    only_read: list[ScopedExpr]
    """The parts of the lookup's key that the write's lacks."""
    only_written: list[ScopedExpr]
    takeover: Takeover | None = None
    is_extra: bool = False
    """Whether the entry is also stored under the lookup's key, or the write's key is also looked up."""

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(_texts(self.only_read + self.only_written)))


def _is_rebuilt_by_helper(key: ScopedExpr) -> bool:
    """A helper that overwrites the key that it is given has a fault of its own."""
    definition = key.definition()
    return bool(key.call_stack and definition and definition.binding and definition.name in key.call_stack[0].arguments)


def mismatch_of(facts: Facts, site: Site) -> Mismatch | None:
    if not isinstance(site, TableSite | StampSite) or site.inner or site.place.lifetime == "call":
        return None
    writes = site.writes if isinstance(site, TableSite) else _stamp_writes(site)
    found = [_compare(facts, site, write) for write in writes]
    # Beside a write that agrees, another key is another entry, unless it is spelled just like the lookup's.
    odd = [m for m in found if m and (all(found) or _texts(m.only_read) == _texts(m.only_written) != [])]
    if not odd:
        return None
    mismatch, function = odd[-1], site.function
    takeover = takeover_of(site, mismatch.write) if isinstance(site, TableSite) else None
    if takeover and not loses_key(site, takeover, facts.effects.value_numbers):
        return None
    agreeing = [write for write, other in zip(writes, found, strict=True) if not other]
    is_extra = any(_share_a_path(function, write.node, mismatch.write.node) for write in agreeing)
    return mismatch._replace(takeover=takeover, is_extra=is_extra or _is_looked_up(facts, site, mismatch.write))


def _share_a_path(function: Function, *nodes: ast.expr) -> bool:
    tree = function.statement_tree
    first, second = sorted(nodes, key=start)
    return among(second, [tree.statement_of(first), *tree.following(tree.statement_of(first))])


def _is_looked_up(facts: Facts, site: Site, write: Access) -> bool:
    """As after a quick look under the key as it was given, before the one under its canonical form."""
    same = facts.effects.value_numbers.of
    others = [other.key for other in facts.sites_in[site.function] if other.place.identity == site.place.identity]
    others += ((ScopedExpr(key, site.function),) for key in lookup_keys(site, write.node))
    return any(list(map(same, key)) == list(map(same, write.key)) for key in others)


def _stamp_writes(site: Site) -> list[Access]:
    """Those that save the stamp which the guard compares, with that stamp as their key."""
    node = site.node
    sides = {spelling(side) for side in (node.left, *node.comparators)} if isinstance(node, ast.Compare) else set()
    is_key = all(isinstance(expr.resolved().node, ast.Tuple) for expr in site.key)
    return [write._replace(key=write.value) for write in site.writes if is_key and write.expr.text in sides]


def _compare(facts: Facts, site: Site, write: Access) -> Mismatch | None:
    same = facts.effects.value_numbers.of
    if set(map(same, write.key)) == set(map(same, site.key)) or any(map(_is_rebuilt_by_helper, write.key)):
        return None
    read, written = ({same(part): part for part in parts(key)} for key in (site.key, write.key))
    only_read = [part for identity, part in read.items() if identity not in written]
    only_written = [part for identity, part in written.items() if identity not in read]
    return Mismatch(site, write, only_read, only_written) if list(read) != list(written) else None


def _texts(exprs: list[ScopedExpr]) -> list[str]:
    return [expr.text for expr in exprs]
