"""Sites whose lookup and write do not agree on the key."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.site import Access, Site
from keylint.analysis.terms import Term


class Mismatch(NamedTuple):
    site: Site
    write: Access
    only_read: list[Term]
    """The parts of the lookup's key that the write's lacks."""
    only_written: list[Term]


def parts(key: tuple[Term, ...]) -> list[Term]:
    """A key's ingredients, with tuples and f-strings taken apart."""
    found = []
    for term in key:
        whole = term.resolved()
        match whole.node:
            case ast.Tuple(elts=items):
                found += parts(tuple(map(whole.to, items)))
            case ast.JoinedStr(values=items):
                found += parts(tuple(whole.to(item.value) for item in items if isinstance(item, ast.FormattedValue)))
            case _:
                found.append(term)
    return found


def mismatches(facts: Facts) -> Iterator[Mismatch]:
    """No write uses the key that is looked up."""
    same = facts.accesses.identities.of
    for site in facts.sites:
        if site.shape != "table" or site.inner or not site.writes:
            continue
        looked_up = list(map(same, site.key))
        if any(set(map(same, write.key)) == set(looked_up) for write in site.writes):
            continue
        write = site.writes[-1]
        if any(term.resolved().via for term in (*site.key, *write.key)):
            continue
        read, written = ({same(part): part for part in parts(key)} for key in (site.key, write.key))
        only_read = [part for identity, part in read.items() if identity not in written]
        only_written = [part for identity, part in written.items() if identity not in read]
        if only_read or only_written or list(read) != list(written):
            yield Mismatch(site, write, only_read, only_written)
