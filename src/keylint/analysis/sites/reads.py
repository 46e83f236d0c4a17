"""Reads of a shared cache whose entries other code fills, such as a scheduled job."""

import ast
from collections.abc import Iterator, Sequence

from keylint.analysis.models import cache_libraries
from keylint.analysis.models.vocabulary import is_cache_name
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Module
from keylint.analysis.semantic.syntax import last_name
from keylint.analysis.sites.effects import StoreEffects
from keylint.analysis.sites.lookups import LookupPattern
from keylint.analysis.sites.site import ReadSite, Site

_READS = ("get", "aget", "get_many", "aget_many")


def read_sites(effects: StoreEffects, resolver: Resolver, module: Module, others: Sequence[Site]) -> Iterator[Site]:
    """Those that belong to none of the other sites."""
    if not any(f"ache.{name}(" in module.source.text for name in _READS):
        return
    taken = {site.lookup.expr.node for site in others}
    taken.update(call.node for site in others for call in site.lookup.expr.call_stack)
    for function, call in (each for name in _READS for each in module.calls.get(name, ())):
        if call in taken or not isinstance(call.func, ast.Attribute) or not is_cache_name(last_name(call.func.value)):
            continue
        library = cache_libraries.library_of(resolver, function, call.func.value)
        pattern = LookupPattern("call", call, call.func, tuple(call.args), True)
        if library and library.outside_process and (effect := effects.direct.lookup(function, pattern)):
            yield ReadSite(function, effects.located(effect), (), (), library=library)
