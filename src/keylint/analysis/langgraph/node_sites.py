"""A cached LangGraph node or task as a reuse site: what its key holds, and what its stored result depends on."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from keylint.analysis.coverage.key_coverage import KeyCoverage
from keylint.analysis.dataflow.access_paths import AccessPath, Dependence, DependenceSet
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.actions import Action
from keylint.analysis.langgraph.captures import captured, keyed_captures
from keylint.analysis.langgraph.channels import declared_fields
from keylint.analysis.langgraph.graphs import Graphs, Node
from keylint.analysis.langgraph.loops import own_calls
from keylint.analysis.langgraph.node_inputs import node_inputs
from keylint.analysis.langgraph.policies import KeyFunction, fields_of, key_functions
from keylint.analysis.langgraph.tasks import keyed_arguments, task_policy, wrapped_task
from keylint.analysis.langgraph.updates import Updates
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import arguments
from keylint.analysis.sites.site import Access, Site
from keylint.analysis.sites.store_locations import StoreLocation

Origin = Literal["state", "route", "setting", "captured", "argument"]
"""`route`: a field that a router reads, whose choice is stored with the node's result. `argument`: of a task."""


class NodeRead(NamedTuple):
    origin: Origin
    read: Dependence
    """As the code that makes it has it."""


@dataclass(frozen=True, eq=False)
class NodeSite(Site):
    """A node or a task with a cache policy. It stands where the policy is given.

    The lookup is in LangGraph, so `function` is a stand-in whose parameters are all that the work gets.
    """

    kind = "node"

    cached: Node | None = field(kw_only=True)
    """Nothing for a task."""
    action: Action = field(kw_only=True)
    policy: ScopedExpr = field(kw_only=True)
    keys: list[KeyFunction] = field(kw_only=True)
    held: DependenceSet = field(kw_only=True)
    """What the key takes from the parameters of `function`."""
    needed: DependenceSet = field(kw_only=True)
    """What the stored result takes from them."""
    reads: dict[Dependence, NodeRead] = field(kw_only=True)
    """Where each of `needed` comes from."""


class NodeCoverage(KeyCoverage):
    site: NodeSite

    @lazy
    def key(self) -> DependenceSet:
        return self.site.held

    @lazy
    def value(self) -> DependenceSet:
        return self.site.needed


Reads = dict[NodeRead, ScopedExpr]


def node_sites(facts: Facts) -> Iterator[NodeSite]:
    if "cache_policy" not in facts.module.source.text:
        return
    for node in [node for node in facts.once(Graphs).nodes if node.call.scope.module is facts.module]:
        if node.policy and node.action:
            yield _node_site(facts, node, node.action, node.policy)
    for function in facts.module.functions:
        if policy := task_policy(facts.resolver, function):
            yield _task_site(facts, function, policy)
    for call, scope, _ in facts.once(own_calls):
        if wrapped := wrapped_task(facts.resolver, ScopedExpr(call, scope)):
            yield _task_site(facts, *wrapped)


def _node_site(facts: Facts, node: Node, action: Action, policy: ScopedExpr) -> NodeSite:
    keys, inputs = key_functions(facts, policy), node_inputs(facts.resolver, action)
    state = AccessPath("parameter", action.state, action.function)
    own = inputs.fields | ({Dependence(state): inputs.whole} if inputs.whole else {})
    reads = _from("state", own) | _from("setting", inputs.settings) | _routed(facts, node, action)
    reads |= _from("captured", captured(facts, node, action, inputs.others))
    if keys and all(key.picks is not None for key in keys):
        picks = [pick._replace(input=state._replace(path=pick.input.path)) for key in keys for pick in key.picks or ()]
    elif fields := _narrow_input(facts, node):
        picks = [*(Dependence(state._replace(path=(f".{name}",))) for name in fields), *inputs.fields]
        reads = {read: expr for read, expr in reads.items() if read.read.input != state}
    else:
        picks = [Dependence(state)]
    return _site(node, action, policy, keys, [*picks, *keyed_captures(facts, node, keys)], reads)


def _narrow_input(facts: Facts, node: Node) -> list[str]:
    """The fields of a node's own schema, where edges start it with only those."""
    schema, resolver = node.own_schema, facts.resolver
    is_entered = any(node.names & edge.targets and not edge.router for own in node.graph.edges.values() for edge in own)
    if not schema or schema is node.graph.schema or not is_entered:
        return []
    bases = [(above, base) for above in resolver.mro(schema) for base in above.node.bases]
    is_whole = all(
        resolver.resolve(above, base) or ast.unparse(base).endswith(("TypedDict", "BaseModel")) for above, base in bases
    )
    return sorted(declared_fields(resolver, schema)) if is_whole else []


def _routed(facts: Facts, node: Node, action: Action) -> Reads:
    """What the node's routers read, apart from the fields that the node always writes."""
    updates = facts.once(Updates).of(action.function)
    found: Reads = {}
    for router in (edge.router for edge in node.edges if edge.router):
        inputs = node_inputs(facts.resolver, router)
        found |= _from("setting", inputs.settings)
        for read, expr in inputs.fields.items():
            if not all(fields_of(read.input)[0] in each.fields or each.is_open for each in updates):
                found[NodeRead("route", read._replace(input=read.input._replace(name=action.state)))] = expr
    return found


def _task_site(facts: Facts, function: Function, policy: ScopedExpr) -> NodeSite:
    action, keys = Action(function, ""), key_functions(facts, policy)
    inputs = node_inputs(facts.resolver, action)
    own = {read: expr for read, expr in inputs.others.items() if read.input.owner is function}
    outer = {read: expr for read, expr in inputs.others.items() if read not in own and read.input.text != "config"}
    held = keyed_arguments(facts, function, keys)
    if outer:
        calls = [call for call in facts.call_graph.callers(function) if isinstance(call.node, ast.Call)]
        given = [
            ScopedExpr(each, call.caller)
            for call in calls
            if isinstance(call.node, ast.Call)
            for each in arguments(call.node)
        ]
        held += facts.dependencies.of_all([*given, *(key.expr for key in keys if key.expr)])
    held = [read for read in held if read.input.kind == "parameter"]
    reads = _from("argument", own) | _from("setting", inputs.settings) | _from("captured", outer)
    return _site(None, action, policy, keys, held, reads)


def _from(origin: Origin, reads: DependenceSet) -> Reads:
    return {NodeRead(origin, read): expr for read, expr in reads.items()}


def _site(
    node: Node | None, action: Action, policy: ScopedExpr, keys: list[KeyFunction], held: list[Dependence], reads: Reads
) -> NodeSite:
    place = (node.own_policy or node.call) if node else policy
    function = _stand_in(place, [read.input.name for read in (*held, *(each.read for each in reads))])

    def named(text: str) -> ScopedExpr:
        return ScopedExpr(ast.copy_location(ast.Name(text), place.node), function)

    store = named(" or ".join(sorted(node.names)) if node else action.function.name)
    key = tuple(key.expr or named(action.state or ", ".join(action.function.parameters)) for key in keys)
    origins: dict[Dependence, NodeRead] = {}
    for each in reads:
        origins.setdefault(_moved(each.read, function), each)
    return NodeSite(
        function,
        Access(StoreLocation("elsewhere", None, store.text), place, store, key),
        (),
        [ScopedExpr(result, action.function) for result in action.function.results],
        cached=node,
        action=action,
        policy=policy,
        keys=keys,
        held={_moved(read, function): policy for read in held},
        needed={read: reads[each] for read, each in origins.items()},
        reads=origins,
    )


def _stand_in(place: ScopedExpr, names: list[str]) -> Function:
    parameters = [ast.copy_location(ast.arg(name), place.node) for name in dict.fromkeys(names)]
    signature = ast.arguments([], parameters, None, [], [], None, [])
    return Function.from_lambda(ast.copy_location(ast.Lambda(signature, place.node), place.node), place.scope)


def _moved(read: Dependence, function: Function) -> Dependence:
    """The same read of a parameter of the stand-in, with items and attributes spelled alike."""
    steps = tuple(step if step == ELEMENT else f"[{step!r}]" for step in fields_of(read.input))
    return read._replace(input=AccessPath("parameter", read.input.name, function, steps))
