"""Functions whose decorators put them in one store, under keys that do not say whose entry is whose."""

from collections.abc import Iterator

from keylint.analysis.facts import Facts
from keylint.analysis.sites.site import Site


def functions_sharing_a_store(facts: Facts) -> Iterator[tuple[Site, Site]]:
    """Each such function but the first, with an earlier one that takes as many arguments."""
    first: dict[tuple[object, ...], Site] = {}
    for site in facts.sites:
        decoration = site.decoration
        if decoration and decoration.row.store and not decoration.option and site.place.name != site.function.name:
            function = site.function
            group = (function.parent if function.receiver else None, *site.place.identity, len(function.parameters))
            if (earlier := first.setdefault(group, site)) is not site and site.place.attribute != function.name:
                yield site, earlier
