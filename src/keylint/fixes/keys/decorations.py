"""Widens the key of a memoizing decorator, by whichever means its library offers."""

import ast
import re
from collections.abc import Sequence
from functools import partial

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import argument, arguments, dotted, is_none, last_name, string
from keylint.analysis.sites.site import Decoration, Site
from keylint.fixes.editing.builder import FixBuilder, formatted, text_of
from keylint.fixes.keys.component import KeyComponent, variables_of
from keylint.fixes.keys.digesting import concealed
from keylint.fixes.keys.extension import EditDepth, Extension
from keylint.fixes.keys.hashability import described
from keylint.fixes.keys.key_encoding import place_in
from keylint.fixes.keys.key_forms import separator
from keylint.fixes.keys.key_functions import widen_key_function
from keylint.fixes.keys.key_holders import store_index
from keylint.fixes.keys.key_walks import comes_from
from keylint.fixes.keys.passing import append_items
from keylint.fixes.keys.templates import check_spelled_nowhere_else
from keylint.fixes.keys.text_keys import suffixed
from keylint.fixes.plan import NoFix


def takes_no_key(site: Site, omissions: Sequence[MissingInput]) -> bool:
    """Whether the decorator's key is the arguments and nothing else, and what it lacks is no argument of its own."""
    decoration = site.decoration
    if not decoration or decoration.option or decoration.key_function or decoration.row.store:
        return False
    is_ours = all(
        each.kind == "ambient" or (each.input.owner is site.function and each.input.path) for each in omissions
    )
    has_hook = decoration.row.namespace and decoration.row.namespace.name == "make_name"
    return is_ours and not decoration.row.caches_responses and not has_hook


def widen_decoration(builder: FixBuilder, site: Site, additions: Sequence[KeyComponent], reach: EditDepth) -> None:
    decoration, function = site.decoration, site.function
    assert decoration
    for addition in additions:
        if addition.is_one_shot:
            raise addition.refusal("may be an iterator, which building a key would use up")
    package = site.library.package if site.library else ""
    variables = set(variables_of(additions))
    is_captured = bool(variables) and all(
        function.owner_of(name) not in (function, function.module) for name in variables
    )
    form = decoration.option.form if decoration.option else ""
    namespace = decoration.row.namespace
    check_store_is_private(builder, site)
    if decoration.key_function:
        widen_key_function(builder, site, decoration, additions, reach)
    elif namespace and namespace.name == "make_name":
        _make_name(builder, site, additions)
    elif is_captured and namespace and not form:
        _set_namespace(builder, site, namespace.name, namespace.position, additions)
    elif form == "template":
        _fill_template(builder, site, decoration, additions)
    elif package == "flask_caching" and "cached" in decoration.row.names:
        _key_on_arguments(builder, site, decoration, additions)
    elif form == "constant":
        _build_key(builder, site, decoration, additions)
    elif package in ("cachetools", "asyncache") and decoration.row.store:
        _give_key_function(builder, site, decoration, additions)
    else:
        raise NoFix("the decorator has no way to take more into its key", function, site.node)


def check_store_is_private(builder: FixBuilder, site: Site) -> None:
    """Raises if other code picks entries out of a decorator's store, by keys that it works out on its own."""
    decoration, resolver = site.decoration, builder.facts.resolver
    option = decoration.row.store if decoration else None
    given = argument(site.node, option.position, option.name) if option and isinstance(site.node, ast.Call) else None
    if not decoration or not given:
        return
    store = site.lookup.expr.to(given)
    if isinstance(getter := resolver.resolve(store.scope, given), Function) and getter.results:
        store = ScopedExpr(getter.results[0], site.function)
    uses = store_index(builder.facts, store).of_kind("test", "read", "write", "remove") if dotted(store.node) else []
    for use in uses:
        made = use.key.resolved().node if use.key else None
        maker = resolver.resolve(use.scope, made.func) if isinstance(made, ast.Call) else None
        is_shared = maker is decoration.key_function is not None or (made and last_name(made) == "cache_key")
        if use.key and not is_shared and not comes_from(use.key, {last_name(store.node)}):
            raise NoFix("other code reaches the same entries by the old keys", use.scope, use.key.node)


def decorator_call(site: Site) -> ast.Call:
    if not isinstance(site.node, ast.Call) or any(not keyword.arg for keyword in site.node.keywords):
        raise NoFix("the decorator's arguments are not written out here", site.function, site.node)
    return site.node


def _given(site: Site, decoration: Decoration) -> ScopedExpr:
    if not decoration.argument:
        raise NoFix("the decorator is given no key", site.function, site.node)
    return site.lookup.expr.to(decoration.argument)


def _set_namespace(
    builder: FixBuilder, site: Site, keyword: str, position: int | None, additions: Sequence[KeyComponent]
) -> None:
    call, scope = decorator_call(site), site.lookup.expr.scope
    if alias := argument(call, None, "alias"):
        raise NoFix("a cache that is named by its alias takes no namespace", scope, alias)
    place = place_in(site.library)
    if given := argument(call, position, keyword):
        if is_none(given) or any(name in ast.unparse(given) for each in additions for name in each.variables):
            raise NoFix(f"`{keyword}` is given in a form that cannot be added to", scope, given)
        extension = Extension(builder, EditDepth.OUTSIDE, place=place)
        extension.extend(ScopedExpr(given, scope), additions, "text")
        return
    # A `name` takes the place of the function's own, where a namespace goes beside it.
    parts = [f"{{__name__}}.{site.function.qualified_name}"] * (keyword == "name")
    fitted = concealed(builder, scope, additions, place)
    parts += (f"{{{each.field(is_quoted=len(fitted) > 1)}}}" for each in fitted)
    append_items(builder, scope, call, [f"{keyword}={formatted(site.function.module.source, ':'.join(parts))}"])


def _make_name(builder: FixBuilder, site: Site, additions: Sequence[KeyComponent]) -> None:
    """Flask-Caching calls this hook for every key, and hashes what it returns."""
    call, scope, function = decorator_call(site), site.lookup.expr.scope, site.function
    if given := argument(call, 1, "make_name"):
        raise NoFix("the decorator has a `make_name` already", scope, given)
    for each in additions:
        if any(name == "name" or function.owner_of(name) is function for name in each.variables):
            raise each.refusal("is not in scope in the decorator's `make_name`")
    for other, node, parent in builder.facts.call_graph.references(function):
        if isinstance(parent, ast.Call) and parent.func is not node and len(arguments(parent)) > 1:
            raise NoFix("other code drops one entry, and would miss the others that take its place", other, parent)
    fields = "".join(
        f":{{{each.field(is_quoted=len(additions) > 1)}}}" for each in concealed(builder, scope, additions)
    )
    append_items(builder, scope, call, [f"make_name=lambda name: {formatted(scope.module.source, '{name}' + fields)}"])


def _fill_template(builder: FixBuilder, site: Site, decoration: Decoration, additions: Sequence[KeyComponent]) -> None:
    """In the terms of cashews, which joins a field's text to the rest as it is."""
    given, function = _given(site, decoration), site.function
    if not string(given.node):
        raise NoFix("the key's template is not written out here", given.scope, given.node)
    check_unique(builder, site, given)
    old = (ScopedExpr(ast.Name(name), function) for name in re.findall(r"\{(\w+)\}", string(given.node)))
    free = sum(described(builder.facts.resolver, each, at=function.body[0]).marks is None for each in old)
    may_run_together = free + sum(each.marks is None for each in additions) > 1
    own = function.node.args
    stars = {star.arg: name for star, name in ((own.vararg, "__args__"), (own.kwarg, "__kwargs__")) if star}
    suffix = ""
    for each in additions:
        field = each.printable if each.printer and re.fullmatch(r"\{\}\.\w+", each.printer) else each.text
        root = field.partition(".")[0]
        if not re.fullmatch(r"[\w.]+", field) or root not in function.parameters or each.printer is None:
            raise each.refusal("cannot be named in the key's template")
        is_hashed = each.may_hold_secret or (may_run_together and each.marks is None)
        suffix += f":{{{stars.get(field, field)}{':hash(sha256)' * is_hashed}}}"
    builder.replace(given.scope, given.node, partial(suffixed, suffix=suffix, before="", is_formatted=False))


def _key_on_arguments(
    builder: FixBuilder, site: Site, decoration: Decoration, additions: Sequence[KeyComponent]
) -> None:
    """A view's arguments are in its path; a plain function's call for the library's other decorator."""
    call, scope = decorator_call(site), site.lookup.expr.scope
    is_view = any(name in ("route", "get", "post") for name in site.function.decorators)
    for each in additions:
        if each.text.partition(".")[0] not in site.function.parameters:
            raise each.refusal("is no argument, and the decorator's key is made of arguments")
    if decoration.argument and is_view and string(decoration.argument) and "%" not in string(decoration.argument):
        check_unique(builder, site, _given(site, decoration))
        builder.replace(scope, decoration.argument, partial(suffixed, suffix="/%s", before="", is_formatted=False))
        return
    if decoration.argument:
        check_unique(builder, site, _given(site, decoration))
    kept: list[ast.expr | ast.keyword] = [
        *call.args[:1],
        *(keyword for keyword in call.keywords if keyword.arg != "key_prefix"),
    ]
    is_understood = all(keyword.arg in ("timeout", "unless", "key_prefix") for keyword in call.keywords)
    if is_view or not is_understood or len(call.args) > 2 or not isinstance(call.func, ast.Attribute):
        raise NoFix("the decorator has options that `memoize` does not take alike", scope, call)
    given = ", ".join(text_of(scope, each) for each in kept)
    builder.replace(scope, call, f"{text_of(scope, call.func.value)}.memoize({given})")


def check_unique(builder: FixBuilder, site: Site, given: ScopedExpr) -> None:
    """Raises if other code spells the key that a decorator is given."""
    check_spelled_nowhere_else(builder, given, [site.function])
    text = site.function.module.source.text
    if sum(text.count(f"{quote}{string(given.node)}{quote}") for quote in "'\"") > 1:
        raise NoFix("other code spells the same key, and would go on using the old one", given.scope, given.node)


def _build_key(builder: FixBuilder, site: Site, decoration: Decoration, additions: Sequence[KeyComponent]) -> None:
    """One key for all calls gives way to a builder. Braces in it were meant to be filled in."""
    given, function = _given(site, decoration), site.function
    keyword = next((keyword for keyword in decorator_call(site).keywords if keyword.value is given.node), None)
    text = string(given.node)
    fields = re.findall(r"\{(\w+)\}", text)
    if (
        not keyword
        or not re.fullmatch(r"(?:[^{}'\"\\\n]|\{\w+\})*", text)
        or not set(fields) <= set(function.parameters)
    ):
        raise NoFix("the key is not a plain string that is given by keyword", given.scope, given.node)
    check_unique(builder, site, given)
    mark = separator(given.node)
    new = [each for each in additions if each.text not in fields]
    parts = concealed(builder, given.scope, new, place_in(site.library))
    is_quoted = len(fields) + len(parts) > 1
    body = text + "".join(f"{mark}{{{each.field(is_quoted=is_quoted)}}}" for each in parts)
    own = function.node.args
    declared = ast.arguments(
        [], [ast.arg("_"), *map(_bare, own.posonlyargs + own.args)], own.vararg and _bare(own.vararg),
        list(map(_bare, own.kwonlyargs)), own.kw_defaults, own.kwarg and _bare(own.kwarg), own.defaults,
    )  # fmt: skip
    parameters = ast.unparse(declared)
    for default in function.defaults.values():
        parameters = parameters.replace(f"={ast.unparse(default)}", f"={text_of(function, default)}")
    builder.replace(
        given.scope, keyword, f"key_builder=lambda {parameters}: {formatted(site.function.module.source, body)}"
    )


def _bare(parameter: ast.arg) -> ast.arg:
    return ast.arg(parameter.arg)


def _give_key_function(
    builder: FixBuilder, site: Site, decoration: Decoration, additions: Sequence[KeyComponent]
) -> None:
    call, function, scope = decorator_call(site), site.function, site.lookup.expr.scope
    variables = set(variables_of(additions))
    if argument(call, 1, "key") or variables & {"args", "kwargs", *function.parameters} - {function.receiver}:
        raise NoFix("the decorator has a key function that is not in view", scope, call)
    additions = concealed(builder, scope, additions)
    hashkey = builder.need_import(scope, "cachetools.keys.hashkey", is_member=True)
    receiver = [function.receiver] if function.receiver else []
    parts = [*receiver * (not decoration.row.drops_receiver), *(addition.hashable for addition in additions)]
    maker = f"lambda {', '.join([*receiver, '*args, **kwargs'])}: {hashkey}({', '.join(parts)}, *args, **kwargs)"
    append_items(builder, scope, call, [f"key={maker}"])
