"""The values that a cached node closes over, and whether graphs that differ in them share a cache."""

import ast
from collections.abc import Iterator
from typing import Literal

from keylint.analysis.dataflow.access_paths import AccessPath, DependenceSet, merge, select_field, with_role
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.actions import Action, bound_arguments
from keylint.analysis.langgraph.graphs import Graph, Graphs, Node
from keylint.analysis.langgraph.policies import KeyFunction, key_functions
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.scopes import Function, Module
from keylint.analysis.semantic.statement_tree import LOOPS
from keylint.analysis.semantic.syntax import argument, is_none, last_name, start
from keylint.analysis.semantic.values import alternatives

Sharing = Literal["private", "shared", "unknown"]


def captured(facts: Facts, node: Node, action: Action, reads: DependenceSet) -> DependenceSet:
    """Those of a node's reads that are fixed when its graph is built, in terms of the factory's parameters."""
    bound = bound_arguments(facts.resolver, node.given, action)
    found: DependenceSet = {}
    for read, expr in reads.items():
        owner = read.input.owner
        given = bound.get((owner, read.input.name)) if isinstance(owner, Function) else None
        if given:
            outer = _parameters(facts.dependencies.of(given))
            for step in read.input.path:
                outer = select_field(outer, step)
            merge(found, dict.fromkeys(with_role(outer, read.role), expr))
            if not outer and twin_argument(facts, node, action, read.input):
                found[read] = expr
        elif owner is not action.function and _encloses(owner, node):
            found[read] = expr
    return found


def keyed_captures(facts: Facts, node: Node, keys: list[KeyFunction]) -> DependenceSet:
    """The factory's parameters that get into the key function, the node's name or the choice of a cache."""
    call = node.call.node
    name = argument(call, 0, "node") if isinstance(call, ast.Call) and argument(call, 1, "action") else None
    parts = [*(key.expr for key in keys), *node.graph.caches, name and node.call.to(name)]
    found = facts.dependencies.of_all(part for part in parts if part)
    for function in (key.action.function for key in keys if key.action):
        summary = facts.dependencies.summary(function)
        found |= {read: expr for read, expr in summary.items() if read.input.owner is not function}
    return _parameters(found)


def twin_argument(facts: Facts, node: Node, action: Action, parameter: AccessPath) -> ScopedExpr | None:
    """What this node binds to a parameter, if an earlier one with the same keys and cache binds something else."""
    assert isinstance(parameter.owner, Function)
    place = parameter.owner, parameter.name
    own = bound_arguments(facts.resolver, node.given, action).get(place)
    for other in facts.once(Graphs).called(node.names) if own else ():
        is_earlier = other.call.scope.module is not facts.module or start(other.call.node) < start(node.call.node)
        if not is_earlier or other.action != action or _key_texts(facts, other) != _key_texts(facts, node):
            continue
        theirs = bound_arguments(facts.resolver, other.given, action).get(place)
        stores = [{each.node for each in _caches(facts, one.graph)} for one in (node, other)]
        if own and theirs and own.text != theirs.text and stores[0] & stores[1]:
            return own
    return None


def cache_sharing(facts: Facts, graph: Graph, factory: Function) -> Sharing:
    """Whether two calls of a factory give their graphs one cache."""
    found = {_sharing(facts, cache, factory) for cache in _caches(facts, graph)}
    return "shared" if "shared" in found else "private" if found == {"private"} else "unknown"


def is_always_alike(facts: Facts, parameter: AccessPath) -> bool:
    """Whether the calls in view build one graph only, or give the parameter one constant."""
    factory = parameter.owner
    assert isinstance(factory, Function)
    if parameter.is_receiver:
        constructor = facts.resolver.member(factory.owner_class, "__init__") if factory.owner_class else None
        calls = facts.call_graph.callers(constructor, in_project=True) if isinstance(constructor, Function) else []
        return len(calls) == 1 and _runs_once(calls[0])
    calls = facts.call_graph.callers(factory, in_project=True)
    values = [
        next(iter(call.arguments.get(parameter.name, ())), factory.defaults.get(parameter.name)) for call in calls
    ]
    if len(calls) == 1 and _runs_once(calls[0]):
        return True
    return all(isinstance(each, ast.Constant) for each in values) and len({ast.dump(v) for v in values if v}) == 1


def _runs_once(call: Call) -> bool:
    statement = call.caller.statement_tree.statement_of(call.node)
    repeats = any(isinstance(each, LOOPS) for each in call.caller.statement_tree.outwards(statement))
    in_comprehension = any(isinstance(node, ast.comprehension) for node in ast.walk(statement))
    return isinstance(call.caller, Module) and not repeats and not in_comprehension


def _sharing(facts: Facts, cache: ScopedExpr, factory: Function) -> Sharing:
    if isinstance(cache.node, ast.Call):
        if last_name(cache.node) != "InMemoryCache":
            return "shared" if last_name(cache.node).endswith("Cache") else "unknown"
        is_fresh = isinstance(cache.scope, Function) and not any("cache" in name for name in cache.scope.decorators)
        return "private" if is_fresh and isinstance(cache.outermost.scope, Function) else "shared"
    if cache.scope is not factory or not cache.definition():
        return "unknown"
    given = [
        cache._replace(call_stack=(call,)).argument() for call in facts.call_graph.callers(factory, in_project=True)
    ]
    made = [each.node for one in given if one for each in alternatives(facts.resolver, one) if not is_none(each.node)]
    return "shared" if len(set(made)) < len(made) else "unknown"


def _caches(facts: Facts, graph: Graph) -> Iterator[ScopedExpr]:
    for given in filter(None, graph.caches):
        yield from (each for each in alternatives(facts.resolver, given) if not is_none(each.node))


def _key_texts(facts: Facts, node: Node) -> list[str]:
    return [key.expr.text if key.expr else "" for key in key_functions(facts, node.policy)] if node.policy else []


def _parameters(reads: DependenceSet) -> DependenceSet:
    return {read: expr for read, expr in reads.items() if read.input.kind == "parameter"}


def _encloses(owner: object, node: Node) -> bool:
    scope = node.call.scope
    while scope.parent and scope is not owner:
        scope = scope.parent
    return scope is owner
