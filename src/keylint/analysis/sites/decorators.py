"""Reuse sites that a memoizing decorator makes of a function."""

import ast
import re
from collections.abc import Iterator

from keylint.analysis.models import cache_libraries
from keylint.analysis.models.cache_libraries import Decorator, Library, Option
from keylint.analysis.models.vocabulary import CACHE, NOT_CACHING, says
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function, Module
from keylint.analysis.semantic.syntax import argument, is_none, last_name, string
from keylint.analysis.sites.applied_decorators import AppliedDecorator, decorators_above, decorators_from_outside
from keylint.analysis.sites.own_decorators import own_decorator
from keylint.analysis.sites.site import Access, Decoration, DecoratorSite, Site
from keylint.analysis.sites.store_locations import StoreLocation, store_location

_PLACEHOLDER = re.compile(r"\{(\w+)((?:\.\w+)*)")
_NEVER_A_MEMO = frozenset({"property", "classmethod", "staticmethod", "setter", "overload", "abstractmethod", "wraps"})


def decorated_sites(resolver: Resolver, function: Function) -> Iterator[Site]:
    for applied in decorators_above(function):
        if site := _site(resolver, function, applied):
            yield site


def wrapped_sites(resolver: Resolver, module: Module) -> Iterator[Site]:
    """The sites of decorators that do not stand above their function, as in `get = lru_cache(64)(_get)`."""
    for applied, function in decorators_from_outside(resolver, module):
        if site := _site(resolver, function, applied, of_library=True):
            yield site


def _row(resolver: Resolver, function: Function, applied: AppliedDecorator) -> tuple[Decorator | None, Library | None]:
    func, scope = applied.call.func, applied.scope
    name = last_name(func)
    # A cached property takes no arguments, so it does not matter whose it is.
    if name.endswith("property") and says(name, CACHE):
        return None if says(name, NOT_CACHING) else cache_libraries.HOME_MADE, None
    if isinstance(func, ast.Name):
        name = scope.qualify(func).rpartition(".")[2] or name
    rows = cache_libraries.table(resolver.project.conventions)
    is_listed = any(name in decorator.names for row in rows for decorator in row.decorators)
    library = cache_libraries.library_of(resolver, scope, func) if is_listed else None
    is_coroutine = isinstance(function.node, ast.AsyncFunctionDef)
    for row in library.decorators if library else ():
        if name in row.names and row.coroutines in (None, is_coroutine):
            return row, library
    if says(name, CACHE) and not says(name, NOT_CACHING):
        return own_decorator(resolver, ScopedExpr(applied.node, scope)), None
    return None, None


def _site(
    resolver: Resolver, function: Function, applied: AppliedDecorator, *, of_library: bool = False
) -> Site | None:
    if last_name(applied.node) in _NEVER_A_MEMO or not function.results:
        return None
    row, library = _row(resolver, function, applied)
    if not row or (of_library and not library):
        return None
    if applied.node not in function.node.decorator_list:
        # Another line among the function's decorators would not stand between this one and the function.
        row = row._replace(widened_by=())
    call, expr = applied.call, ScopedExpr(applied.node, applied.scope)
    given = ((option, argument(call, option.position, option.name)) for option in row.options)
    option, value = next(((option, value) for option, value in given if value and not is_none(value)), (None, None))
    if row.needs_option and not option:
        return None
    declared = _declared(function, call, row)
    key_function, key = None, _default_key(function, row, declared)
    if option and value:
        if (own := _own_key(resolver, function, row, option, expr.to(value))) is not None:
            key_function, key = own
        else:
            # Of a key that is built out of sight, nothing is known to be missing.
            if not (row.drops_receiver and "methodkey" in ast.unparse(value)) and not string(value):
                key = _parameters(function, [name for name in function.parameters if name not in declared])
            key += map(expr.to, value.args[1:] if isinstance(value, ast.Call) else ())
            option = value = None
    elif "query_string" in row.widened_by and len(function.node.decorator_list) == 1 and not function.receiver:
        # With no route on it, this is no view, and no URL holds its arguments.
        key = []
    namespace = argument(call, row.namespace.position, row.namespace.name) if row.namespace else None
    named = [keyword.value for keyword in call.keywords if keyword.arg in ("name", "namespace")]
    key += map(expr.to, [namespace] if namespace else named)
    lookup = Access(_place(resolver, function, applied, row, library), expr, expr, tuple(key))
    results, choices = (
        [ScopedExpr(part, function) for part in parts] for parts in (function.results, function.choices)
    )
    decoration = Decoration(row, option, value, key_function, declared)
    return DecoratorSite(function, lookup, (), results, choices, library=library, applied=decoration)


def _default_key(function: Function, row: Decorator, declared: frozenset[str]) -> list[ScopedExpr]:
    names = [name for name in function.parameters if name not in declared]
    if row.skips_underscored:
        names = [name for name in names if not name.startswith("_")]
    if row.drops_receiver:
        names = [name for name in names if name != function.receiver]
    return _parameters(function, names)


def _own_key(
    resolver: Resolver, function: Function, row: Decorator, option: Option, given: ScopedExpr
) -> tuple[Function | None, list[ScopedExpr]] | None:
    """The key function, if there is one, and the key that an option makes; `None` if its source does not show that."""
    text = string(given.node)
    if option.form == "template":
        return (None, _template(function, given.node)) if text else None
    if option.form == "constant":
        return (None, []) if text and not (row.caches_responses and "%s" in text) else None
    maker = resolver.resolve(given.scope, given.node)
    if not isinstance(maker, Function) or not maker.results:
        return None
    return maker, _key_function(function, maker, option, given.node)


def _place(
    resolver: Resolver, function: Function, applied: AppliedDecorator, row: Decorator, library: Library | None
) -> StoreLocation:
    scope, call = applied.scope, applied.call
    store = argument(call, row.store.position, row.store.name) if row.store else None
    attribute = _attribute_got(resolver, ScopedExpr(store, scope)) if store and function.receiver else ""
    if store and attribute:
        # `lambda self: self.cache`, read as if it stood in the method.
        own = ast.copy_location(ast.Attribute(_name(function, function.receiver), attribute), store)
        return store_location(resolver, ScopedExpr(own, function))
    if isinstance(store, ast.Lambda):
        return store_location(resolver, ScopedExpr(store.body, scope))
    if store and not isinstance(store, ast.Call | ast.Dict):
        return store_location(resolver, ScopedExpr(store, scope))
    name = applied.alias or function.name
    is_own_store = not row.by_name or (row.backends and not any(_is_backend(call, each) for each in row.backends))
    if function.is_property or (row.store and row.drops_receiver) or (applied.instance_of and is_own_store):
        return StoreLocation("instance", function, function.receiver, (f".{name}",))
    if isinstance(scope, Function) and is_own_store:
        return StoreLocation("closure", scope, name)
    is_remote = library and library.outside_process and not (row.backends and is_own_store)
    return StoreLocation("elsewhere" if is_remote else "module", function.module, name)


def _is_backend(call: ast.Call, option: Option) -> bool:
    given = argument(call, option.position, option.name)
    return given is not None and "memory" not in last_name(given).lower()


def _attribute_got(resolver: Resolver, getter: ScopedExpr) -> str:
    """`cache`, for `lambda self: self.cache` and for `attrgetter("cache")`."""
    match getter.node:
        case ast.Lambda(args=ast.arguments(args=[own]), body=ast.Attribute(value=ast.Name(id=holder), attr=name)):
            return name if holder == own.arg else ""
        case ast.Call(func=func, args=[name]) if getter.scope.qualify(func) == "operator.attrgetter":
            return resolver.constant(getter.scope, name)
    return ""


def _declared(function: Function, call: ast.Call, row: Decorator) -> frozenset[str]:
    own = list(function.parameters)
    found = {function.receiver} if row.skips_underscored and function.receiver.startswith("_") else set()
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
    own = function.node.args
    stars = {field: star.arg for field, star in (("__args__", own.vararg), ("__kwargs__", own.kwarg)) if star}
    for field, attributes in _PLACEHOLDER.findall(string(template)):
        name = stars.get(field, field)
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
        by_name = ["kwargs"] if "kwargs" in key_function.parameters else list(key_function.parameters)[-1:]
        rest.pop(function.receiver, None)
        if "request" in key_function.parameters and "args" in key_function.parameters:
            by_name.append("args")
    else:
        takers = [parameter.arg for parameter in theirs.posonlyargs + theirs.args][max(option.leading, 0) :]
        if option.leading < 0:
            rest.pop(function.receiver, None)
        givers = [parameter.arg for parameter in own.posonlyargs + own.args if parameter.arg in rest]
        pairs = {name: name for name in (*takers, *(parameter.arg for parameter in theirs.kwonlyargs)) if name in rest}
        pairs |= {taker: giver for taker, giver in zip(takers, givers, strict=False) if giver not in pairs.values()}
        call.arguments.update({taker: [rest.pop(giver)] for taker, giver in pairs.items()})
        if theirs.vararg:
            call.arguments[theirs.vararg.arg] = list(rest.values())
            call.items.update({(theirs.vararg.arg, f"[{index}]"): node for index, node in enumerate(rest.values())})
    for name in by_name:
        # The empty dict keeps a single argument from being taken for the dict that holds it.
        call.arguments[name] = [*rest.values(), *[ast.Dict([], [])] * (option.form == "by name")]
        call.items.update({(name, f"[{giver!r}]"): node for giver, node in rest.items()})
    return [ScopedExpr(node, key_function, (call,)) for node in (*key_function.results, *key_function.choices)]
