"""The ways in which a decorator gets to a function: above it, through `method_decorator`, or by a call."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class, Function, Module, Scope
from keylint.analysis.semantic.syntax import argument, dotted, last_name, string, targets

_HANDLERS = ("get", "list", "retrieve")
"""The methods of a Django or REST framework view to which `dispatch` hands a GET request."""
_HOOKS = ("get_context_data", "get_queryset", "get_object")
"""The methods that the frameworks' own handlers call."""
_ADAPTERS = ("method_decorator", "decorate_view")
"""Django's and Django Ninja's ways to put a view's decorator on another kind of function."""
_ROUTES = ("path", "re_path", "url")


class AppliedDecorator(NamedTuple):
    node: ast.expr
    """As written, such as `cache` or `cache_page(60)`."""
    scope: Scope
    instance_of: Function | None = None
    """The method that applies it to one of its own instance's methods, as `self.f = cache(self._f)` does."""
    alias: str = ""
    """The name that the decorated function is assigned to, if it is not its own."""

    @property
    def call(self) -> ast.Call:
        return self.node if isinstance(self.node, ast.Call) else ast.Call(self.node, [], [])


def decorators_above(function: Function) -> Iterator[AppliedDecorator]:
    """Outermost first."""
    for node in function.node.decorator_list:
        yield from _unwrapped(node, function.parent or function)


def decorators_below(function: Function, decorator: ScopedExpr) -> list[AppliedDecorator]:
    """Those that run between one decorator and the function."""
    cls, node = function.parent, decorator.node
    on_class = [each for each, method in _on_class(cls) if method is function] if isinstance(cls, Class) else []
    chain = [*on_class, *decorators_above(function)]
    nodes = [each.node for each in chain]
    if node in nodes:
        return chain[nodes.index(node) + 1 :]
    # In `cache_page(60)(vary_on_cookie(view))`, the calls inside come first.
    scope = decorator.scope.module.scope_at(node)
    around = (each for each in ast.walk(scope.statement_tree.statement_of(node)) if isinstance(each, ast.Call))
    inner = [each.args[0] for each in around if each.func is node and each.args]
    calls = (each for argument in inner for each in ast.walk(argument) if isinstance(each, ast.Call))
    return [*(AppliedDecorator(call, scope) for call in calls), *chain]


def decorators_from_outside(resolver: Resolver, module: Module) -> Iterator[tuple[AppliedDecorator, Function]]:
    """Those that a class's decorators or a call apply to the module's functions."""
    text = module.source.text
    if "method_decorator" in text:
        yield from (found for cls in module.classes for found in _on_class(cls))
    if "cache" not in text and "memoize" not in text:
        return
    for scope in (module, *module.classes, *module.functions):
        for statement, call in scope.statement_index.calls:
            if call.args and type(statement) in (ast.Assign, ast.AnnAssign) and not _is_plain_call(call):
                alias = last_name(targets(statement)[0])
                yield from (
                    (each._replace(alias=alias), function) for each, function in _by_call(resolver, scope, call)
                )
    if "cache_page" in text:
        for statement in module.statements:
            listed = getattr(getattr(statement, "value", None), "elts", ())
            for route in (node for node in listed if isinstance(node, ast.Call) and last_name(node) in _ROUTES):
                if isinstance(view := argument(route, 1, "view"), ast.Call) and view.args:
                    yield from _by_call(resolver, module, view)


def _is_plain_call(call: ast.Call) -> bool:
    name = last_name(call)
    return "cache" not in name and "memoize" not in name


def _by_call(resolver: Resolver, scope: Scope, call: ast.Call) -> Iterator[tuple[AppliedDecorator, Function]]:
    wrapped, is_view = call.args[0], last_name(call) == "cache_page"
    while is_view and isinstance(wrapped, ast.Call):
        wrapped = wrapped.args[0] if wrapped.args else getattr(wrapped.func, "value", wrapped.func)
    is_local = isinstance(wrapped, ast.Lambda) or (dotted(wrapped) and not scope.qualify(wrapped))
    # Views are cached in the table of URLs. Any other imported function is left alone: its key is complete.
    symbol = resolver.resolve(scope, wrapped) if is_local or is_view else None
    functions = _called_by_framework(symbol, "dispatch") if isinstance(symbol, Class) and is_view else [symbol]
    is_bound = isinstance(scope, Function) and dotted(wrapped).partition(".")[0] == scope.receiver != ""
    # `memory.cache(f, ignore=[...])` takes its options beside the function.
    node = call if call.keywords and not isinstance(call.func, ast.Call) else call.func
    for function in functions:
        if isinstance(function, Function) and (is_view or function.module is scope.module):
            yield AppliedDecorator(node, scope, scope if isinstance(scope, Function) and is_bound else None), function


def _on_class(cls: Class) -> Iterator[tuple[AppliedDecorator, Function]]:
    """A cache on one method of a view also stores what the methods make that the framework calls from there."""
    own = {method.name: method for method in cls.methods}
    for node in cls.node.decorator_list:
        if isinstance(node, ast.Call) and last_name(node) == "method_decorator":
            name = string(argument(node, 1, "name"))
            methods = [own[name]] if name in own else []
            methods += _called_by_framework(cls, name, own.get(name))
            yield from ((each, method) for each in _unwrapped(node, cls.parent or cls) for method in methods)
    for name, method in own.items():
        if "method_decorator" in method.decorators:
            below = _called_by_framework(cls, name, method)
            yield from ((each, other) for each in decorators_above(method) for other in below)


def _called_by_framework(cls: Class, name: str, override: Function | None = None) -> list[Function]:
    """The view's own methods that the inherited `dispatch` or handler calls. An override may not call that at all."""
    nodes = ast.walk(override.node) if override else ()
    if name not in ("dispatch", *_HANDLERS) or (override and "super" not in map(dotted, nodes)):
        return []
    return [
        method for method in cls.methods if method.name in _HOOKS or (name == "dispatch" and method.name in _HANDLERS)
    ]


def _unwrapped(node: ast.expr, scope: Scope) -> list[AppliedDecorator]:
    given = argument(node, 0, "decorator") if isinstance(node, ast.Call) and last_name(node) in _ADAPTERS else None
    if not given:
        return [AppliedDecorator(node, scope)]
    bound = (scope.owner_of(given.id) or scope).bindings.get(given.id, ()) if isinstance(given, ast.Name) else ()
    if len(bound) == 1 and isinstance(bound[0].value, ast.List | ast.Tuple):
        given = bound[0].value
    return [AppliedDecorator(each, scope) for each in getattr(given, "elts", [given])]
