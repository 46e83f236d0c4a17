"""Puts a function's name in its cachetools key, to keep it apart from others in the same store."""

from keylint.analysis.facts import Facts
from keylint.analysis.sites.site import Site
from keylint.fixes.editing.builder import FixBuilder, quoted
from keylint.fixes.keys.decorations import check_store_is_private, decorator_call
from keylint.fixes.keys.passing import append_items
from keylint.fixes.plan import Plan


def tag_with_name(facts: Facts, site: Site) -> Plan:
    function, builder, call = site.function, FixBuilder(facts), decorator_call(site)
    scope, name = function.parent or function, quoted(facts.module.source, function.name)
    check_store_is_private(builder, site)
    hashkey = builder.need_import(scope, "cachetools.keys.hashkey", is_member=True)
    skipped = f"{function.receiver}, " if site.decoration and site.decoration.row.drops_receiver else ""
    append_items(builder, scope, call, [f"key=lambda {skipped}*args, **kwargs: {hashkey}({name}, *args, **kwargs)"])
    return builder.plan(f"Put the name of `{function.name}` in its key")
