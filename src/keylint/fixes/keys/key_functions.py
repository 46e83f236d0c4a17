"""Makes a decorator's key function take, and use, what it ignores."""

import ast
from collections.abc import Sequence

from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import dotted, is_none, within
from keylint.analysis.semantic.types import literal_kind
from keylint.analysis.sites.site import Decoration, Site
from keylint.fixes.editing.builder import FixBuilder, quoted, text_of
from keylint.fixes.editing.parameters import add_parameters
from keylint.fixes.keys.component import KeyComponent, variables_of
from keylint.fixes.keys.extension import EditDepth, Extension, KeyEncoding, origin
from keylint.fixes.keys.key_encoding import place_in
from keylint.fixes.keys.key_forms import is_text
from keylint.fixes.keys.passing import check_gains
from keylint.fixes.plan import NoFix


def widen_key_function(
    builder: FixBuilder, site: Site, decoration: Decoration, additions: Sequence[KeyComponent], reach: EditDepth
) -> None:
    call = site.key[0].call_stack[0]
    function, maker = site.function, call.callee
    names: dict[str, str] = {}
    lacking = []
    for variable in variables_of(additions):
        if function.owner_of(variable) is not function:
            if maker.owner_of(variable) is not function.owner_of(variable):
                raise NoFix(f"`{variable}` is not in scope in the key function", maker, maker.node)
        elif decoration.option and decoration.option.form == "by name":
            names[variable] = f"{list(maker.parameters)[-1]}[{quoted(maker.module.source, variable)}]"
        elif taker := _taker(call, variable):
            names[variable] = taker
        else:
            lacking.append(variable)
    _check_other_users(builder, site, maker, list(names.values()), is_extended=bool(lacking))
    if lacking:
        names |= _take(builder, site, call, lacking)
    inner = [addition.renamed(names) for addition in additions]
    for result in maker.results:
        expr = ScopedExpr(result, maker)
        is_string = is_text(builder.facts.resolver, expr) or bool(site.library and site.library.outside_process)
        medium: KeyEncoding = "text" if is_string else "hashable"
        if not is_none(result):
            extension = Extension(builder, reach, place=place_in(site.library))
            extension.extend(origin(expr, inner, [result]), inner, medium)
    check_gains(builder)


def _check_other_users(
    builder: FixBuilder, site: Site, maker: Function, used: Sequence[str], *, is_extended: bool
) -> None:
    """Code that calls a key function gets the wider key from it. Another cached function must want that key too."""
    for scope, node, parent in builder.facts.call_graph.references(maker) if maker.name != "<lambda>" else ():
        if scope.module is site.function.module and within(node, site.node):
            continue
        is_call = isinstance(parent, ast.Call) and parent.func is node
        other = scope.module.scope_at(node)
        is_twin = isinstance(other, Function) and bool(used) and set(used) <= set(map(dotted, parents_in(other)))
        if is_extended or not (is_call or is_twin):
            raise NoFix(f"`{maker.name}` also serves other code, whose keys would change", scope, node)


def _taker(call: Call, variable: str) -> str:
    given = (name for name, nodes in call.arguments.items() if [getattr(n, "id", "") for n in nodes] == [variable])
    return next((name for name in given if not call.callee.is_variadic(name)), "")


def _take(builder: FixBuilder, site: Site, call: Call, lacking: list[str]) -> dict[str, str]:
    """Gives the key function the decorated function's parameters, as far as the last one that it needs."""
    function, maker = site.function, call.callee
    own, theirs = function.node.args, maker.node.args
    stars = [star.arg for star in (theirs.vararg, theirs.kwarg) if star]
    if any(isinstance(node, ast.Name) and node.id in stars for part in maker.body for node in ast.walk(part)):
        return _from_stars(function, maker, lacking)
    positional = [parameter.arg for parameter in own.posonlyargs + own.args]
    untaken = [name for name in positional if not _taker(call, name)]
    needed = [name for name in lacking if name in untaken]
    new = (
        untaken
        if own.vararg and own.vararg.arg in lacking
        else untaken[: max(map(untaken.index, needed), default=-1) + 1]
    )
    named = [parameter.arg for parameter in own.kwonlyargs if parameter.arg in lacking]
    if theirs.posonlyargs or any(name in maker.parameters for name in (*new, *named)):
        raise NoFix("the key function has a parameter of that name for something else", maker, maker.node)
    vararg = theirs.vararg.arg if theirs.vararg else own.vararg.arg if own.vararg and own.vararg.arg in lacking else ""
    kwarg = theirs.kwarg.arg if theirs.kwarg else own.kwarg.arg if own.kwarg and own.kwarg.arg in lacking else ""
    if theirs.defaults and any(name not in function.defaults for name in new):
        raise NoFix("the new parameter has no default, and would follow one that has", maker, maker.node)
    first = [_declared(function, maker, name) for name in new]
    later = [_declared(function, maker, name) for name in named]
    add_parameters(builder, maker, first, later, vararg=vararg * (not theirs.vararg), kwarg=kwarg * (not theirs.kwarg))
    return {star.arg: name for star, name in ((own.vararg, vararg), (own.kwarg, kwarg)) if star and name}


def _from_stars(function: Function, maker: Function, lacking: list[str]) -> dict[str, str]:
    """A key function that picks from `*args` or `**kwargs` must go on getting them as they are."""
    theirs, own = maker.node.args, function.node.args
    found = {}
    for name in lacking:
        if own.kwarg and name == own.kwarg.arg and theirs.kwarg:
            found[name] = theirs.kwarg.arg
        elif own.vararg and name == own.vararg.arg and theirs.vararg:
            found[name] = theirs.vararg.arg
        elif theirs.kwarg and (function.parameters[name] in own.kwonlyargs or not theirs.vararg):
            default = [_default(function, maker, name)] if name in function.defaults else []
            found[name] = f"{theirs.kwarg.arg}.get({', '.join([quoted(maker.module.source, name), *default])})"
        else:
            raise NoFix(f"the key function cannot tell where `{name}` is among its arguments", maker, maker.node)
    return found


def _declared(function: Function, maker: Function, name: str) -> str:
    declared = function.parameters[name].annotation
    is_typed = maker.node.returns and isinstance(declared, ast.Name) and not function.owner_of(declared.id)
    text = f"{name}: {text_of(function, declared)}" if declared and is_typed else name
    return f"{text}{' = ' if is_typed else '='}{_default(function, maker, name)}" if name in function.defaults else text


def _default(function: Function, maker: Function, name: str) -> str:
    """The key function gets the arguments as they were passed, so it needs the same default."""
    default = function.defaults[name]
    is_literal = is_none(default) or literal_kind(default) != "unknown"
    if not (is_literal or (maker.name == "<lambda>" and maker.parent is function.parent)):
        raise NoFix(f"the default of `{name}` is not in scope in the key function", function, default)
    return text_of(function, default)
