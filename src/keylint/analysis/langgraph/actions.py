"""The function that runs when a node, a router or a key function is called."""

import ast
from typing import NamedTuple

from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.resolver import Resolver, Symbol
from keylint.analysis.semantic.scopes import Class, Function, Module
from keylint.analysis.semantic.syntax import last_name, start
from keylint.analysis.semantic.values import alternatives

_WRAPPERS = frozenset({"partial", "RunnableLambda", "RunnableCallable"})


class Action(NamedTuple):
    function: Function
    state: str
    """The parameter that gets the node's input."""


def action_of(resolver: Resolver, expr: ScopedExpr) -> Action | None:
    """The function behind a bound method, a callable object, a `partial` or a factory."""
    found = alternatives(resolver, expr)
    if len(found) > 1:
        return None
    scope, node, bound = found[0].scope, found[0].node, 0
    if isinstance(node, ast.Call) and last_name(node.func) in _WRAPPERS and node.args:
        bound, node = len(node.args) - 1 if last_name(node.func) == "partial" else 0, node.args[0]
    function = defined(resolver, ScopedExpr(node, scope))
    if not isinstance(function, Function | Class) and (cls := resolver.class_of(scope, node)):
        function = resolver.member(cls, "__call__")
    if not isinstance(function, Function):
        return None
    waiting = [name for name in function.parameters if name != function.receiver][bound:]
    return Action(function, waiting[0] if waiting and not function.is_variadic(waiting[0]) else "")


def defined(resolver: Resolver, expr: ScopedExpr) -> Symbol:
    """What a name refers to. Of the definitions that a notebook gives it, the latest so far counts."""
    node = expr.node
    owner = expr.scope.owner_of(node.id) if isinstance(node, ast.Name) else None
    if isinstance(owner, Module) and len(bound := owner.bindings.get(last_name(node), ())) > 1:
        earlier = [each.statement for each in bound if start(each.statement) < start(node)]
        if earlier and earlier[-1] in owner.children:
            return owner.children[earlier[-1]]
    return resolver.resolve(expr.scope, node)


def annotated_input(resolver: Resolver, action: Action) -> Class | None:
    """The class that a node's first parameter is annotated with."""
    function = action.function
    annotation = function.parameters[action.state].annotation if action.state else None
    found = defined(resolver, ScopedExpr(annotation, function.parent or function)) if annotation else None
    return found if isinstance(found, Class) else None


def bound_arguments(resolver: Resolver, expr: ScopedExpr, action: Action) -> dict[tuple[Function, str], ScopedExpr]:
    """What a factory, a `partial` or a bound method has already given to each parameter that the action can read."""
    made = alternatives(resolver, expr)[0]
    node, function = made.node, action.function
    calls = [(call, made.call_stack[depth:]) for depth, call in enumerate(made.call_stack, 1)]
    if isinstance(node, ast.Call) and last_name(node.func) == "partial" and node.args:
        method = node.args[0]
        receiver = method.value if function.receiver and isinstance(method, ast.Attribute) else None
        given = ast.Call(method, node.args[1:], node.keywords)
        calls.append((Call(given, made.scope, function, receiver), made.call_stack))
    elif function.receiver:
        is_method = isinstance(node, ast.Attribute) and node.attr == function.name
        receiver = node.value if is_method and isinstance(node, ast.Attribute) else node
        calls.append((Call(receiver, made.scope, function, receiver), made.call_stack))
    return {
        (call.callee, name): ScopedExpr(values[0], call.caller, stack)
        for call, stack in calls
        for name, values in call.arguments.items()
    }
