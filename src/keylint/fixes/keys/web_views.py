"""Makes a cached web view's key hold the parts of the request that its page depends on."""

import ast
from collections.abc import Sequence

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.coverage.request_parts import RequestPart
from keylint.analysis.facts import Facts
from keylint.analysis.models import web_frameworks as web
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.scopes import Class, Function
from keylint.analysis.semantic.syntax import argument, string, within
from keylint.analysis.sites.site import Site
from keylint.fixes.editing.builder import FixBuilder, formatted, quoted, text_of
from keylint.fixes.keys.ambient_inputs import read_of_request
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.decorations import check_unique, decorator_call
from keylint.fixes.keys.digesting import concealed
from keylint.fixes.keys.input_types import refusal
from keylint.fixes.keys.missing import additions_for
from keylint.fixes.keys.passing import append_items
from keylint.fixes.plan import NoFix, Plan
from keylint.source.positions import Position, Span

_VARY = "django.views.decorators.vary"


def vary_by_request(facts: Facts, omissions: Sequence[MissingInput]) -> Plan:
    """For Django's `cache_page` and Flask-Caching's `cached`."""
    site, builder = omissions[0].site, FixBuilder(facts)
    parts: dict[RequestPart, MissingInput] = {}
    for omission in omissions:
        if not (found := read_of_request(omission)) or not found.parts:
            raise refusal(omission, "is no part of the request, so the view's cache cannot vary by it")
        parts |= dict.fromkeys(found.parts, omission)
    is_django = site.library and site.library.package == "django"
    return builder.plan(_vary(builder, site, parts) if is_django else _flask(builder, site, parts))


def _flask(builder: FixBuilder, site: Site, parts: dict[RequestPart, MissingInput]) -> str:
    call, scope = decorator_call(site), site.lookup.expr.scope
    for part, omission in parts.items():
        if part.part == "body":
            raise refusal(omission, "can come from the request's body, which the cache's key never holds")
    if all(part.part == "query" for part in parts):
        if not (given := argument(call, None, "query_string")):
            append_items(builder, scope, call, ["query_string=True"])
        elif getattr(given, "value", None) is False:
            builder.replace(scope, given, "True")
        else:
            raise NoFix("`query_string` is set by other code", scope, given)
        return "Add `query_string=True`"
    replaced = _option_to_replace(builder, site, call)
    has_query = any(part.part == "query" for part in parts) or bool(replaced and replaced.arg == "query_string")
    for module in builder.facts.project.mentioning("view/", "delete"):
        if "'view/" in module.source.text or '"view/' in module.source.text:
            raise NoFix("other code drops views by their default keys", site.function, site.node)
    others = list({omission.name: omission for part, omission in parts.items() if part.part != "query"}.values())
    additions = additions_for(others)
    for each in additions:
        if any(scope.owner_of(name) is not site.function.owner_of(name) for name in each.variables):
            raise each.refusal("is not in scope in a key function")
    request = builder.need_import(scope, "flask.request", is_member=True)
    path = KeyComponent(f"{request}.{'full_path' if has_query else 'path'}", "text")
    fields = ":".join(f"{{{each.field()}}}" for each in concealed(builder, scope, [path, *additions], "restricted"))
    key = formatted(scope.module.source, f"{site.function.name}:{fields}")
    option = f"make_cache_key=lambda *args, **kwargs: {key}"
    if replaced:
        builder.replace(scope, replaced, option)
    else:
        append_items(builder, scope, call, [option])
    return f"Add {' and '.join(f'`{each.name}`' for each in others)} to the key"


def _option_to_replace(builder: FixBuilder, site: Site, call: ast.Call) -> ast.keyword | None:
    """The one that says how the key is made, which a key function overrides."""
    scope = site.lookup.expr.scope
    given = [each for each in call.keywords if each.arg in ("key_prefix", "query_string")]
    computed = (each.value for each in given if not isinstance(each.value, ast.Constant))
    others = [*call.args[1:], *(each.value for each in given[1:]), *computed]
    if others:
        raise NoFix("a key function would take the place of this option", scope, others[0])
    if given and string(given[0].value):
        check_unique(builder, site, ScopedExpr(given[0].value, scope))
    return given[0] if given else None


def _vary(builder: FixBuilder, site: Site, parts: dict[RequestPart, MissingInput]) -> str:
    scope, source = site.lookup.expr.scope, site.function.module.source
    headers: dict[str, None] = {}
    for part, omission in parts.items():
        if part.part == "headers" and part.fields:
            headers[web.header_name(part.fields[0]).title()] = None
        elif part.part in ("user", "session", "cookies"):
            # REST framework also takes a user from a token, and only newer Django varies by that on its own.
            is_by_token = part.part == "user" and (
                "rest_framework" in source.text or "uthorization" in omission.name.lower()
            )
            headers |= dict.fromkeys(["Authorization"] * is_by_token + ["Cookie"])
        else:
            raise refusal(omission, "comes from no header that the page could vary by")
    name = "vary_on_cookie" if list(headers) == ["Cookie"] else "vary_on_headers"
    decorator = builder.need_import(scope, f"{_VARY}.{name}", is_member=True)
    if name == "vary_on_headers":
        decorator += f"({', '.join(quoted(source, header) for header in headers)})"
    _apply_below(builder, site, decorator)
    return f"Put `{name}` below the cache's decorator"


def _apply_below(builder: FixBuilder, site: Site, decorator: str) -> None:
    """It only counts between the cache and the view, so one that stands above moves."""
    source, holder = site.function.module.source, site.function.module.scope_at(site.node)
    applied = holder.node.decorator_list if isinstance(holder, Function | Class) else []
    own = next((node for node in applied if within(site.node, node)), None)
    if not own:
        call = parents_in(holder).get(site.node)
        if not isinstance(call, ast.Call) or call.func is not site.node or not call.args:
            raise NoFix("the cache is applied in a way that has no place for another decorator", holder, site.node)
        builder.replace(holder, call.args[0], lambda view: f"{decorator}({view})")
        return
    if isinstance(own, ast.Call) and own is not site.node:
        listed = argument(own, 0, "decorator")
        if isinstance(listed, ast.List | ast.Tuple):
            append_items(builder, holder, listed, [decorator])
            return
        given: list[ast.expr | ast.keyword] = [
            *own.args[1:],
            *(each for each in own.keywords if each.value is not listed),
        ]
        rest = (text_of(holder, each) for each in given)
        decorator = f"{text_of(holder, own.func)}({', '.join([decorator, *rest])})"
    for node in applied:
        if node.lineno < own.lineno and text_of(holder, node) == decorator:
            builder.replace_span(source, Span(source.path, Position(node.lineno, 1), Position(node.lineno + 1, 1)), "")
    indent = source.lines[own.lineno - 1].partition("@")[0]
    builder.insert(source, Position((own.end_lineno or 0) + 1, 1), f"{indent}@{decorator}\n")
