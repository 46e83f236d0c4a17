"""A cached LangGraph node as a reuse site: what its key holds, and what its stored result depends on."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from keylint.analysis.coverage.key_coverage import KeyCoverage
from keylint.analysis.dataflow.access_paths import AccessPath, Dependence, DependenceSet
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.graphs import Action, Graphs, Node
from keylint.analysis.langgraph.node_inputs import node_inputs
from keylint.analysis.langgraph.policies import KeyFunction, fields_of, key_functions
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.sites.site import Access, Site
from keylint.analysis.sites.store_locations import StoreLocation


@dataclass(frozen=True, eq=False)
class NodeSite(Site):
    """A node with a cache policy. It stands where the policy is given.

    The lookup is in LangGraph, so `function` is a stand-in whose parameters are all that the node gets.
    """

    kind = "node"

    cached: Node = field(kw_only=True)
    action: Action = field(kw_only=True)
    keys: list[KeyFunction] = field(kw_only=True)
    held: DependenceSet = field(kw_only=True)
    """What the key takes from the parameters of `function`."""
    needed: DependenceSet = field(kw_only=True)
    """What the stored result takes from them."""
    spelled: dict[Dependence, Dependence] = field(kw_only=True)
    """Each of `needed` as the node's own code has it."""

    def is_state(self, path: AccessPath) -> bool:
        return path.name == self.action.state


class NodeCoverage(KeyCoverage):
    site: NodeSite

    @lazy
    def key(self) -> DependenceSet:
        return self.site.held

    @lazy
    def value(self) -> DependenceSet:
        return self.site.needed


def node_sites(facts: Facts) -> Iterator[NodeSite]:
    if "cache_policy" not in facts.module.source.text:
        return
    graphs = facts.once(Graphs)
    for node in [node for node in graphs.nodes if node.call.scope.module is facts.module]:
        if (policy := graphs.policy(node)) and node.action:
            yield _site(facts, node, node.action, policy)


def _site(facts: Facts, node: Node, action: Action, policy: ScopedExpr) -> NodeSite:
    place, keys = node.own_policy or node.call, key_functions(facts, policy)
    inputs = node_inputs(facts.resolver, action)
    reads = inputs.fields | inputs.settings
    state = Dependence(AccessPath("parameter", action.state, action.function))
    if inputs.whole:
        reads[state] = inputs.whole
    function = _stand_in(place, [action.state, *(read.input.name for read in reads)])
    is_picked = keys and all(key.picks is not None for key in keys)
    picks = [pick for key in keys for pick in key.picks or ()] if is_picked else [state]
    held = {_moved(pick, action.state, function): policy for pick in picks}
    spelled = {_moved(read, read.input.name, function): read for read in reversed(reads)}
    needed = {_moved(read, read.input.name, function): reads[read] for read in reads}
    store = ScopedExpr(ast.copy_location(ast.Name(" or ".join(sorted(node.names))), place.node), function)
    key = tuple(key.expr or store.to(ast.copy_location(ast.Name(action.state), place.node)) for key in keys)
    lookup = Access(StoreLocation("elsewhere", None, store.text), place, store, key)
    value = [ScopedExpr(result, action.function) for result in action.function.results]
    return NodeSite(
        function, lookup, (), value, cached=node, action=action, keys=keys, held=held, needed=needed, spelled=spelled
    )


def _stand_in(place: ScopedExpr, names: list[str]) -> Function:
    parameters = [ast.copy_location(ast.arg(name), place.node) for name in dict.fromkeys(names)]
    signature = ast.arguments([], parameters, None, [], [], None, [])
    return Function.from_lambda(ast.copy_location(ast.Lambda(signature, place.node), place.node), place.scope)


def _moved(read: Dependence, name: str, function: Function) -> Dependence:
    """The same read of a parameter of the stand-in, with items and attributes spelled alike."""
    steps = tuple(step if step == ELEMENT else f"[{step!r}]" for step in fields_of(read.input))
    return read._replace(input=AccessPath("parameter", name, function, steps))
