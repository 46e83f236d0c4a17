"""The tasks and entry points of LangGraph's functional API."""

import ast

from keylint.analysis.dataflow.access_paths import AccessPath, Dependence
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.actions import Action, action_of
from keylint.analysis.langgraph.library import is_langgraph
from keylint.analysis.langgraph.policies import KeyFunction, fields_of
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import argument, is_none
from keylint.analysis.semantic.values import alternatives


def task_policy(resolver: Resolver, function: Function) -> ScopedExpr | None:
    """The cache policy of a `@task`."""
    return _option(resolver, function, "task", "cache_policy")


def wrapped_task(resolver: Resolver, expr: ScopedExpr) -> tuple[Function, ScopedExpr] | None:
    """The function and the policy in `task(function, cache_policy=...)` or `task(cache_policy=...)(function)`."""
    if not isinstance(expr.node, ast.Call) or not expr.node.args:
        return None
    call = expr.node.func if isinstance(expr.node.func, ast.Call) else expr.node
    policy = argument(call, None, "cache_policy")
    if not policy or is_none(policy) or not is_langgraph(resolver, expr.scope, call.func, "task"):
        return None
    function = resolver.resolve(expr.scope, expr.node.args[0])
    return (function, expr.to(policy)) if isinstance(function, Function) else None


def lacks_cache(resolver: Resolver, function: Function) -> bool:
    """Whether a function is an `@entrypoint` without a cache, so that its tasks' policies do nothing."""
    is_entry = _decorator(resolver, function, "entrypoint")
    return bool(is_entry) and not _option(resolver, function, "entrypoint", "cache")


def keyed_arguments(facts: Facts, task: Function, keys: list[KeyFunction]) -> list[Dependence]:
    """What the key takes from a task's parameters. A key function is called with the task's own arguments."""
    whole = {name: Dependence(AccessPath("parameter", name, task)) for name in task.parameters}
    action = key_action(facts.resolver, keys)
    if not action:
        return list(whole.values())
    found: list[Dependence] = []
    for read in facts.dependencies.summary(action.function):
        names = received_by(task, action.function, read.input.name) if read.input.owner is action.function else []
        path = read.input.path
        if path and action.function.is_variadic(read.input.name) and path[0] != ELEMENT:
            first = fields_of(read.input)[0]
            names, path = names[int(first) :][:1] if first.isdigit() else [first] * (first in names), path[1:]
        elif action.function.is_variadic(read.input.name):
            read, path = Dependence(read.input), ()
        found += (read._replace(input=whole[name].input._replace(path=path)) for name in names)
    return found


def key_action(resolver: Resolver, keys: list[KeyFunction]) -> Action | None:
    return action_of(resolver, keys[0].expr) if len(keys) == 1 and keys[0].expr else None


def received_by(task: Function, key: Function, name: str) -> list[str]:
    """The parameters of a task whose arguments one parameter of its key function may get."""
    own, theirs = ([each.arg for each in (*f.node.args.posonlyargs, *f.node.args.args)] for f in (key, task))
    own = own[bool(key.receiver) :]
    if name in own:
        return theirs[own.index(name) :][:1] or [name] * (name in task.parameters)
    if not key.is_variadic(name):
        return [name] * (name in task.parameters)
    return [each for each in task.parameters if each not in theirs[: len(own)] and each not in own]


def _decorator(resolver: Resolver, function: Function, name: str) -> ast.Call | None:
    scope = function.parent or function
    calls = (node for node in function.node.decorator_list if isinstance(node, ast.Call))
    return next((call for call in calls if is_langgraph(resolver, scope, call.func, name)), None)


def _option(resolver: Resolver, function: Function, decorator: str, name: str) -> ScopedExpr | None:
    call = _decorator(resolver, function, decorator)
    given = argument(call, None, name) if call else None
    found = ScopedExpr(given, function.parent or function) if given else None
    return found if found and not all(is_none(each.node) for each in alternatives(resolver, found)) else None
