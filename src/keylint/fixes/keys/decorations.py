"""Widens the key of a memoizing decorator, by whichever means its library offers."""

import ast
import re
from collections.abc import Sequence
from functools import partial

from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.syntax import argument, string
from keylint.analysis.sites.site import Decoration, Site
from keylint.fixes.editing.builder import FixBuilder, formatted, text_of
from keylint.fixes.keys.component import KeyComponent, variables_of
from keylint.fixes.keys.extension import EditDepth, Extension, suffixed
from keylint.fixes.keys.key_forms import separator
from keylint.fixes.keys.key_functions import widen_key_function
from keylint.fixes.keys.passing import append_items
from keylint.fixes.keys.templates import check_spelled_nowhere_else
from keylint.fixes.plan import NoFix

_NAMESPACES = {"diskcache": ("name", 0), "dogpile": ("namespace", 0), "aiocache": ("namespace", 2)}
"""The argument by which a function says whose entries are its own."""


def widen_decoration(builder: FixBuilder, site: Site, additions: Sequence[KeyComponent], reach: EditDepth) -> None:
    # Other code may work out the same keys, to look into the cache or to drop an entry.
    builder.is_plain = False
    decoration, function = site.decoration, site.function
    if not decoration or any(addition.is_one_shot for addition in additions):
        raise NoFix
    package = site.library.package if site.library else ""
    variables = set(variables_of(additions))
    is_captured = bool(variables) and all(
        function.owner_of(name) not in (function, function.module) for name in variables
    )
    form = decoration.option.form if decoration.option else ""
    if decoration.key_function:
        widen_key_function(builder, site, decoration, additions, reach)
    elif is_captured and package in _NAMESPACES and not form:
        _set_namespace(builder, site, *_NAMESPACES[package], additions)
    elif form == "template":
        _fill_template(builder, site, decoration, additions)
    elif package == "flask_caching" and "cached" in decoration.row.names:
        _key_on_arguments(builder, site, decoration)
    elif form == "constant":
        _build_key(builder, site, decoration, additions)
    elif package == "cachetools" and decoration.row.store:
        _give_key_function(builder, site, decoration, additions)
    else:
        raise NoFix


def decorator_call(site: Site) -> ast.Call:
    if not isinstance(site.node, ast.Call) or any(not keyword.arg for keyword in site.node.keywords):
        raise NoFix
    return site.node


def _given(site: Site, decoration: Decoration) -> ScopedExpr:
    if not decoration.argument:
        raise NoFix
    return site.lookup.expr.to(decoration.argument)


def _set_namespace(
    builder: FixBuilder, site: Site, keyword: str, position: int, additions: Sequence[KeyComponent]
) -> None:
    call, scope = decorator_call(site), site.lookup.expr.scope
    if given := argument(call, position, keyword):
        if any(name in ast.unparse(given) for each in additions for name in each.variables):
            raise NoFix
        Extension(builder, EditDepth.OUTSIDE).extend(ScopedExpr(given, scope), additions, "text")
        return
    # A `name` takes the place of the function's own, where a namespace goes beside it.
    parts = [f"{{__name__}}.{site.function.qualified_name}"] * (keyword == "name")
    parts += (f"{{{addition.field}}}" for addition in additions)
    append_items(builder, scope, call, [f"{keyword}={formatted(site.function.module.source, ':'.join(parts))}"])


def _fill_template(builder: FixBuilder, site: Site, decoration: Decoration, additions: Sequence[KeyComponent]) -> None:
    given = _given(site, decoration)
    for each in additions:
        if not re.fullmatch(r"[\w.]+", each.text) or each.variables[0] not in site.function.parameters:
            raise NoFix
    _check_unique(builder, site, given)
    suffix = "".join(f":{{{addition.text}}}" for addition in additions)
    builder.replace(given.scope, given.node, partial(suffixed, suffix=suffix, before="", is_formatted=False))


def _key_on_arguments(builder: FixBuilder, site: Site, decoration: Decoration) -> None:
    """A view's arguments are in its path; a plain function's call for the library's other decorator."""
    call, scope = decorator_call(site), site.lookup.expr.scope
    is_view = any(name in ("route", "get", "post") for name in site.function.decorators)
    if decoration.argument and is_view:
        _check_unique(builder, site, _given(site, decoration))
        builder.replace(scope, decoration.argument, partial(suffixed, suffix="/%s", before="", is_formatted=False))
        return
    if decoration.argument:
        _check_unique(builder, site, _given(site, decoration))
    kept: list[ast.expr | ast.keyword] = [
        *call.args[:1],
        *(keyword for keyword in call.keywords if keyword.arg != "key_prefix"),
    ]
    is_understood = all(keyword.arg in ("timeout", "unless", "key_prefix") for keyword in call.keywords)
    if is_view or not is_understood or len(call.args) > 2 or not isinstance(call.func, ast.Attribute):
        raise NoFix
    given = ", ".join(text_of(scope, each) for each in kept)
    builder.replace(scope, call, f"{text_of(scope, call.func.value)}.memoize({given})")


def _check_unique(builder: FixBuilder, site: Site, given: ScopedExpr) -> None:
    check_spelled_nowhere_else(builder, given, [site.function, given.scope])
    text = site.function.module.source.text
    if sum(text.count(f"{quote}{string(given.node)}{quote}") for quote in "'\"") > 1:
        raise NoFix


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
        raise NoFix
    _check_unique(builder, site, given)
    mark = separator(given.node)
    body = text + "".join(f"{mark}{{{each.field}}}" for each in additions if each.text not in fields)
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
        raise NoFix
    for module in (module for addition in additions for module in addition.imports):
        builder.need_import(scope, module)
    hashkey = builder.need_import(scope, "cachetools.keys.hashkey", is_member=True)
    receiver = [function.receiver] if function.receiver else []
    parts = [*receiver * (not decoration.row.drops_receiver), *(addition.hashable for addition in additions)]
    maker = f"lambda {', '.join([*receiver, '*args, **kwargs'])}: {hashkey}({', '.join(parts)}, *args, **kwargs)"
    append_items(builder, scope, call, [f"key={maker}"])
