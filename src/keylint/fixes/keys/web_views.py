"""Makes a cached web view's key hold the part of the request that its page depends on."""

from keylint.analysis.facts import Facts
from keylint.analysis.semantic.syntax import argument, last_name
from keylint.analysis.sites.site import Site
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.keys.decorations import decorator_call
from keylint.fixes.keys.passing import append_items
from keylint.fixes.plan import NoFix, Plan
from keylint.source.positions import Position


def vary_by_request(facts: Facts, site: Site) -> Plan | None:
    builder, scope = FixBuilder(facts), site.lookup.expr.scope
    row = site.decoration.row if site.decoration and not site.decoration.key_function else None
    try:
        if row and "query_string" in row.widened_by:
            if given := argument(decorator_call(site), None, "query_string"):
                if getattr(given, "value", None) is not False:
                    return None
                builder.replace(scope, given, "True")
            else:
                append_items(builder, scope, decorator_call(site), ["query_string=True"])
            return builder.plan("Add `query_string=True`")
        if row and "vary_on_cookie" in row.widened_by:
            _vary_on_cookie(builder, site)
            return builder.plan("Put `@vary_on_cookie` below the cache's decorator")
    except NoFix:
        pass
    return None


def _vary_on_cookie(builder: FixBuilder, site: Site) -> None:
    """It only counts below the cache's decorator, so one that stands above moves."""
    scope, source = site.lookup.expr.scope, site.function.module.source
    name = builder.need_import(scope, "django.views.decorators.vary.vary_on_cookie", is_member=True)
    for node in site.function.node.decorator_list:
        if last_name(node) == name:
            if node.lineno > site.node.lineno:
                raise NoFix
            span = source.span(node)._replace(start=Position(node.lineno, 1), end=Position(node.lineno + 1, 1))
            builder.replace_span(source, span, "")
    indent = source.lines[site.node.lineno - 1].partition("@")[0]
    builder.insert(source, Position((site.node.end_lineno or 0) + 1, 1), f"{indent}@{name}\n")
