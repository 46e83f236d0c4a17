"""Reuse sites that a memoizing decorator makes of a function."""

import ast
import re
from collections.abc import Iterator

from keylint.analysis.models import cache_libraries
from keylint.analysis.models.cache_libraries import Decorator, Library, Option
from keylint.analysis.models.vocabulary import CACHE, says
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function, Module
from keylint.analysis.semantic.syntax import argument, last_name, string
from keylint.analysis.sites.site import Access, Decoration, DecoratorSite, Site
from keylint.analysis.sites.store_locations import StoreLocation, store_location

_PLACEHOLDER = re.compile(r"\{(\w+)((?:\.\w+)*)")
_NEVER_A_MEMO = frozenset({"property", "classmethod", "staticmethod", "setter", "overload", "abstractmethod", "wraps"})
_NOT_A_MEMO = frozenset(
    {"never", "no", "non", "control", "clear", "invalidate", "invalidates", "disable", "reset", "if"}
)


def decorated_sites(resolver: Resolver, function: Function) -> Iterator[Site]:
    rows = cache_libraries.table(resolver.project.conventions)
    for node in function.node.decorator_list:
        if last_name(node) in _NEVER_A_MEMO:
            continue
        call = node if isinstance(node, ast.Call) else ast.Call(node, [], [])
        scope = function.parent or function
        name = last_name(call.func)
        library: Library | None = None
        # A cached property takes no arguments, so it does not matter whose it is.
        if not (name.endswith("property") and says(name, CACHE)):
            if isinstance(call.func, ast.Name):
                name = scope.qualify(call.func).rpartition(".")[2] or name
            if any(name in decorator.names for row in rows for decorator in row.decorators):
                library = cache_libraries.library_of(resolver, scope, call.func)
        row = (
            next((decorator for decorator in library.decorators if name in decorator.names), None) if library else None
        )
        if not row and says(name, CACHE) and not says(name, _NOT_A_MEMO):
            row, library = cache_libraries.HOME_MADE, None
        if row and function.results and (site := _site(resolver, function, node, call, row, library)):
            yield site


def wrapped_sites(resolver: Resolver, module: Module) -> Iterator[Site]:
    """The sites of decorators that are applied by a call, as in `get = lru_cache(64)(_get)`."""
    if "cache" not in module.source.text:
        return
    for statement in module.statements:
        match statement:
            case ast.Assign(value=ast.Call(func=ast.Call() as call, args=[wrapped])):
                library = cache_libraries.library_of(resolver, module, call.func)
                rows = [row for row in library.decorators if last_name(call) in row.names] if library else []
                function = resolver.resolve(module, wrapped) if rows else None
                is_own = isinstance(function, Function) and function.parent is module
                if (
                    is_own
                    and isinstance(function, Function)
                    and (site := _site(resolver, function, call, call, rows[0], library))
                ):
                    yield site


def _site(
    resolver: Resolver, function: Function, node: ast.expr, call: ast.Call, row: Decorator, library: Library | None
) -> Site | None:
    scope = function.parent or function
    given = ((option, argument(call, option.position, option.name)) for option in row.options)
    option, value = next(((option, value) for option, value in given if value), (None, None))
    if row.options and row.options[0].form == "by name" and not option:
        return None
    declared = _declared(function, call, row)
    place = _place(resolver, function, call, row, library)
    key_function = None
    key = _parameters(function, [name for name in function.parameters if name not in declared])
    if function.receiver and row.drops_receiver:
        key = key[1:]
    if option and value:
        meaning = resolver.resolve(scope, value)
        if option.form in ("function", "by name") and isinstance(meaning, Function) and meaning.results:
            key_function, key = meaning, _key_function(function, meaning, option, value)
        elif option.form == "template" and string(value):
            key = _template(function, value)
        elif option.form == "constant" and string(value) and not (row.ignores_request and "%s" in string(value)):
            key = []
        else:
            option = value = None
    elif row.widened_by == ("query_string",) and len(function.node.decorator_list) == 1 and not function.receiver:
        # With no route on it, this is no view, and no URL holds its arguments.
        key = []
    key += (ScopedExpr(keyword.value, scope) for keyword in call.keywords if keyword.arg in ("name", "namespace"))
    expr = ScopedExpr(node, scope)
    lookup = Access(place, expr, expr, tuple(key))
    results, choices = (
        [ScopedExpr(part, function) for part in parts] for parts in (function.results, function.choices)
    )
    decoration = Decoration(
        row,
        option,
        value,
        key_function,
        declared,
        () if _is_widened(function, node, call, row) else row.ignores_request,
    )
    return DecoratorSite(function, lookup, (), results, choices, library=library, applied=decoration)


def _is_widened(function: Function, node: ast.expr, call: ast.Call, row: Decorator) -> bool:
    """A decorator that sets `Vary` counts only below the cache, which must see the header."""
    decorators = function.node.decorator_list
    below = map(last_name, decorators[decorators.index(node) + 1 :] if node in decorators else decorators)
    keywords = (keyword.arg for keyword in call.keywords if getattr(keyword.value, "value", True))
    return not {*row.widened_by, "make_cache_key"}.isdisjoint((*below, *keywords))


def _place(
    resolver: Resolver, function: Function, call: ast.Call, row: Decorator, library: Library | None
) -> StoreLocation:
    scope = function.parent or function
    store = argument(call, row.store.position, row.store.name) if row.store else None
    getter = resolver.resolve(scope, store) if isinstance(store, ast.Lambda) else None
    if isinstance(getter, Function) and getter.parameters and function.receiver:
        # `lambda self: self.cache`, read as if it stood in the method.
        match getter.results[0]:
            case ast.Attribute(value=ast.Name(id=holder), attr=name) if holder in getter.parameters:
                own = ast.copy_location(ast.Attribute(_name(function, function.receiver), name), store or call)
                return store_location(resolver, ScopedExpr(own, function))
        return store_location(resolver, ScopedExpr(getter.results[0], scope))
    if store and not isinstance(store, ast.Call | ast.Dict):
        return store_location(resolver, ScopedExpr(store, scope))
    if function.is_property or (row.store and row.drops_receiver):
        return StoreLocation("instance", function, function.receiver, (f".{function.name}",))
    if isinstance(scope, Function) and not row.by_name:
        return StoreLocation("closure", scope, function.name)
    return StoreLocation(
        "elsewhere" if library and library.outside_process else "module", function.module, function.name
    )


def _declared(function: Function, call: ast.Call, row: Decorator) -> frozenset[str]:
    own = list(function.parameters)
    found = {name for name in own if name.startswith("_")} if row.skips_underscored else set()
    listed = argument(call, None, row.ignore) if row.ignore else None
    if isinstance(listed, ast.List | ast.Tuple | ast.Set) and row.ignore != "key":
        for item in listed.elts:
            index = item.value if isinstance(item, ast.Constant) and isinstance(item.value, int) else len(own)
            found.update(own[index : index + 1] or [string(item)])
    elif listed:
        found.update(own)
    if argument(call, None, "noself"):
        found.update(own[:1])
    return frozenset(found)


def _name(function: Function, name: str) -> ast.Name:
    """A read of a parameter as it comes in."""
    return ast.copy_location(ast.Name(name, ast.Load()), function.parameters[name])


def _parameters(function: Function, names: list[str]) -> list[ScopedExpr]:
    return [ScopedExpr(_name(function, name), function) for name in names]


def _template(function: Function, template: ast.expr) -> list[ScopedExpr]:
    found = []
    for name, attributes in _PLACEHOLDER.findall(string(template)):
        if name in function.parameters:
            node: ast.expr = _name(function, name)
            for attribute in attributes.split(".")[1:]:
                node = ast.copy_location(ast.Attribute(node, attribute), template)
            found.append(ScopedExpr(node, function))
    return found


def _key_function(function: Function, key_function: Function, option: Option, spelled: ast.expr) -> list[ScopedExpr]:
    """Its results, as if the decorated function called it with its own parameters."""
    call = Call(spelled, function, key_function)
    own, theirs = function.node.args, key_function.node.args
    rest = {name: _name(function, name) for name in function.parameters}
    by_name = [theirs.kwarg.arg] if theirs.kwarg else []
    if option.form == "by name":
        by_name = list(key_function.parameters)[-1:]
    else:
        takers = [parameter.arg for parameter in theirs.posonlyargs + theirs.args][option.leading :]
        givers = [parameter.arg for parameter in own.posonlyargs + own.args]
        pairs = {name: name for name in (*takers, *(parameter.arg for parameter in theirs.kwonlyargs)) if name in rest}
        pairs |= {taker: giver for taker, giver in zip(takers, givers, strict=False) if giver not in pairs.values()}
        call.arguments.update({taker: [rest.pop(giver)] for taker, giver in pairs.items()})
        if theirs.vararg:
            call.arguments[theirs.vararg.arg] = list(rest.values())
            call.items.update({(theirs.vararg.arg, f"[{index}]"): node for index, node in enumerate(rest.values())})
    for name in by_name:
        call.arguments[name] = list(rest.values())
        call.items.update({(name, f"[{giver!r}]"): node for giver, node in rest.items()})
    return [ScopedExpr(node, key_function, (call,)) for node in (*key_function.results, *key_function.choices)]
