"""Functions whose decorators put them in one store, under keys that do not say whose entry is whose."""

import ast
from collections.abc import Iterator

from keylint.analysis.facts import Facts
from keylint.analysis.semantic.syntax import argument, string
from keylint.analysis.sites.site import Site


def functions_sharing_a_store(facts: Facts) -> Iterator[tuple[Site, Site]]:
    """Each such function but the first, with an earlier one that takes as many arguments."""
    first: dict[tuple[object, ...], Site] = {}
    for site in facts.sites:
        if store := _namespace(site):
            function = site.function
            group = (function.parent if function.receiver else None, *store, len(function.parameters))
            if (earlier := first.setdefault(group, site)).function is not function:
                yield site, earlier


def _namespace(site: Site) -> tuple[object, ...]:
    """What two functions must have in common for equal arguments to find one entry; empty if the function counts."""
    decoration, call, name = site.decoration, site.node, site.function.name
    if not decoration or decoration.option or not isinstance(call, ast.Call):
        return ()
    row = decoration.row
    if row.store and name not in (site.place.name, site.place.attribute):
        # `key=partial(hashkey, "user")` is the documented way to share a store.
        given = (argument(call, option.position, option.name) for option in row.options)
        return *site.place.identity, *(ast.dump(node) for node in given if node)
    if row.namespace and row.namespace.name == "name":
        chosen = string(argument(call, row.namespace.position, "name"))
        cache = call.func.value if isinstance(call.func, ast.Attribute) and row.names == ("memoize",) else None
        cache = cache or argument(call, 0, "cache")
        return (ast.dump(cache), chosen) if chosen and cache else ()
    return ()
