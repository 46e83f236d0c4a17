"""Sites whose lookup and write do not agree on the key."""

from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.keys import parts
from keylint.analysis.site import Access, Site
from keylint.analysis.terms import Term


class Mismatch(NamedTuple):
    site: Site
    write: Access
    only_read: list[Term]
    """The parts of the lookup's key that the write's lacks."""
    only_written: list[Term]


def _is_rebuilt_by_helper(key: Term) -> bool:
    """A helper that overwrites the key that it is given has a fault of its own."""
    definition = key.definition()
    return bool(key.via and definition and definition.binding and definition.name in key.via[0].arguments)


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
        if any(map(_is_rebuilt_by_helper, write.key)):
            continue
        read, written = ({same(part): part for part in parts(key)} for key in (site.key, write.key))
        only_read = [part for identity, part in read.items() if identity not in written]
        only_written = [part for identity, part in written.items() if identity not in read]
        if only_read or only_written or list(read) != list(written):
            yield Mismatch(site, write, only_read, only_written)
