"""What a project's own caching decorator does, as its source shows."""

import ast
from collections.abc import Iterator

from keylint.analysis.models.cache_libraries import HOME_MADE, Decorator, Option
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class, Function
from keylint.analysis.semantic.syntax import arguments, dotted, last_name
from keylint.analysis.sites.site import Site

_HARMLESS = frozenset({"wraps", "update_wrapper", "iscoroutinefunction", "isinstance", "callable", "warn", "cast"})


def decorator_source(resolver: Resolver, site: Site) -> list[Function]:
    """The function or the methods of a site's decorator, and the helpers that those call by name.

    Empty unless the decorator is the project's own and in sight.
    """
    if not site.decoration or site.library:
        return []
    decorator = site.lookup.expr
    node = decorator.node
    symbol = resolver.resolve(decorator.scope, node.func if isinstance(node, ast.Call) else node)
    if isinstance(symbol, Class):
        own = [method for cls in resolver.mro(symbol) for method in cls.methods]
    else:
        own = [symbol] if isinstance(symbol, Function) else []
    called = (resolver.resolve(function, call.func) for function in own for call in _calls(function))
    return list(dict.fromkeys([*own, *(each for each in called if isinstance(each, Function))]))


def own_decorator(resolver: Resolver, decorator: ScopedExpr) -> Decorator | None:
    """The row for a decorator that is called a cache and is no library's; none if its source keeps nothing."""
    node = decorator.node
    symbol = resolver.resolve(decorator.scope, node.func if isinstance(node, ast.Call) else node)
    if not isinstance(symbol, Function):
        return HOME_MADE
    if not _may_store(symbol):
        return None
    options = tuple(option for each in HOME_MADE.options if (option := _as_called(symbol, each.name)))
    options = options or tuple(_as_templates(symbol))
    return HOME_MADE._replace(options=options, ignore=HOME_MADE.ignore * (HOME_MADE.ignore in symbol.parameters))


def _calls(function: Function) -> Iterator[ast.Call]:
    return (node for statement in function.body for node in ast.walk(statement) if isinstance(node, ast.Call))


def _may_store(decorator: Function) -> bool:
    """Whether the function or its result goes anywhere but back to the caller: into a table, an attribute or a call."""
    nodes = [node for statement in decorator.body for node in ast.walk(statement)]
    wrapped = {*decorator.parameters, *(node.arg for node in nodes if isinstance(node, ast.arg))}
    results = [node for node in nodes if isinstance(node, ast.Call) and dotted(node.func) in wrapped]
    assignments = [
        node for node in nodes if isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr) and node.value
    ]
    if any(isinstance(node, ast.Nonlocal | ast.Global | ast.ClassDef) for node in nodes):
        return True
    if any(last_name(each) not in _HARMLESS for node in nodes for each in getattr(node, "decorator_list", ())):
        return True
    if any(dotted(given) in wrapped for call in _calls(decorator) if _is_foreign(call, results) for given in call.args):
        return True

    held: set[str] = set()

    def has_result(node: ast.AST | None) -> bool:
        return node is not None and any(each in results or dotted(each) in held for each in ast.walk(node))

    for statement in assignments:
        if has_result(statement.value):
            written = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            if not all(isinstance(target, ast.Name) for target in written):
                return True
            held.update(map(dotted, written))
    return any(any(map(has_result, arguments(call))) for call in _calls(decorator) if _is_foreign(call, results))


def _is_foreign(call: ast.Call, results: list[ast.Call]) -> bool:
    return call not in results and last_name(call) not in _HARMLESS


def _as_called(decorator: Function, name: str) -> Option | None:
    """An argument is a key function if the decorator calls it with the arguments of the call, and it alone."""
    if name not in decorator.parameters:
        return None
    positional = [each.arg for each in decorator.node.args.args if each.arg != decorator.receiver]
    position = positional.index(name) if name in positional else None
    for call in _calls(decorator):
        starred = [index for index, given in enumerate(call.args) if isinstance(given, ast.Starred)]
        if dotted(call.func) == name and starred:
            # A wrapper that names `self` passes it on first, and that is the call's first argument too.
            leading = sum(dotted(given) not in ("self", "cls") for given in call.args[: starred[0]])
            return Option(name, position, leading=leading)
    return None


def _as_templates(decorator: Function) -> Iterator[Option]:
    """An argument is a template of the key if the decorator fills it in by name, and adds nothing to the text."""
    positional = [each.arg for each in decorator.node.args.args if each.arg != decorator.receiver]
    for statement in (node for each in decorator.body for node in ast.walk(each) if isinstance(node, ast.Assign)):
        match statement.value:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="format"), keywords=[ast.keyword(arg=None)]):
                if name in positional and not statement.value.args:
                    yield Option(name, positional.index(name), form="template")
