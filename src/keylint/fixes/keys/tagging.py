"""Puts a function's name in its cachetools key, to keep it apart from others in the same store."""

import ast

from keylint.analysis.facts import Facts
from keylint.analysis.sites.site import Site
from keylint.fixes.editing.builder import FixBuilder, quoted
from keylint.fixes.plan import NoFix, Plan


def tag_with_name(facts: Facts, site: Site) -> Plan | None:
    function, builder = site.function, FixBuilder(facts)
    scope, name = function.parent or function, quoted(facts.module.source, function.name)
    if not isinstance(site.node, ast.Call):
        return None
    try:
        hashkey = builder.need_import(scope, "cachetools.keys.hashkey", is_member=True)
        skipped = f"{function.receiver}, " if site.decoration and site.decoration.row.drops_receiver else ""
        key = f"key=lambda {skipped}*args, **kwargs: {hashkey}({name}, *args, **kwargs)"
        builder.replace(scope, site.node, lambda text: _with_argument(text, key))
        return builder.plan(f"Put the name of `{function.name}` in its key")
    except NoFix:
        return None


def _with_argument(call: str, argument: str) -> str:
    from keylint.fixes.editing.appending import with_items

    return with_items(call, [argument], {})
