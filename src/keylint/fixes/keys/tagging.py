"""Puts a function's name in its decorator's key, to keep it apart from others in the same store."""

import ast
from functools import partial

from keylint.analysis.facts import Facts
from keylint.analysis.semantic.syntax import argument, string
from keylint.analysis.sites.site import Site
from keylint.fixes.editing.builder import FixBuilder, quoted
from keylint.fixes.keys.decorations import check_store_is_private, decorator_call
from keylint.fixes.keys.passing import append_items
from keylint.fixes.keys.text_keys import suffixed
from keylint.fixes.plan import NoFix, Plan


def tag_with_name(facts: Facts, site: Site) -> Plan:
    function, builder, call = site.function, FixBuilder(facts), decorator_call(site)
    scope, name = function.parent or function, quoted(facts.module.source, function.name)
    assert site.decoration
    row = site.decoration.row
    check_store_is_private(builder, site)
    namespace = argument(call, row.namespace.position, row.namespace.name) if row.namespace else None
    if namespace and string(namespace):
        builder.replace(scope, namespace, partial(suffixed, suffix=f".{function.name}", before="", is_formatted=False))
    elif not site.library or site.library.package not in ("cachetools", "asyncache"):
        raise NoFix("the decorator has no place for the function's name", scope, call)
    elif given := argument(call, 1, "key"):
        if not isinstance(given, ast.Call) or scope.qualify(given.func) != "functools.partial" or row.drops_receiver:
            raise NoFix("the key function has no place for the function's name", scope, given)
        append_items(builder, scope, given, [name])
    else:
        hashkey = builder.need_import(scope, "cachetools.keys.hashkey", is_member=True)
        skipped = f"{function.receiver}, " if row.drops_receiver else ""
        append_items(builder, scope, call, [f"key=lambda {skipped}*args, **kwargs: {hashkey}({name}, *args, **kwargs)"])
    return builder.plan(f"Put the name of `{function.name}` in its key")
