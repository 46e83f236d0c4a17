"""`Send`s that a loop makes many of."""

import re
from collections.abc import Iterator

from keylint.analysis.dataflow.access_paths import DependenceSet
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.graphs import Graphs, Node
from keylint.analysis.langgraph.library import is_langgraph
from keylint.analysis.langgraph.loop_dependence import LoopDependence
from keylint.analysis.langgraph.loops import Loop, Placed, collecting_loops, own_calls
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import argument, last_name
from keylint.analysis.semantic.values import strings

_SEND = re.compile(r"Send(?:\(| as )")


class FanOut:
    def __init__(
        self, facts: Facts, placed: Placed, loops: tuple[Loop, ...], node: ScopedExpr, payload: ScopedExpr
    ) -> None:
        self.facts = facts
        self.call = placed.node
        """The `Send`, or the call of a helper that returns it."""
        self.scope, self.loops = placed.scope, loops
        self.node, self.payload = node, payload
        self.turns = LoopDependence(facts.resolver, self.scope, loops)

    @lazy
    def carried(self) -> DependenceSet:
        """What tells one task from another: the payload, and the name of the node."""
        return self.turns.of_all([self.payload, self.node])

    @lazy
    def node_names(self) -> frozenset[str]:
        return strings(self.facts.resolver, self.node)

    @lazy
    def workers(self) -> list[Node]:
        return self.facts.once(Graphs).targets(self.scope, self.node_names)


def fan_outs(facts: Facts) -> list[FanOut]:
    text = facts.module.source.text
    if "Send" not in text or not ("langgraph" in text or _SEND.search(text)):
        return []
    return list(_fan_outs(facts, facts.once(own_calls)))


def _fan_outs(facts: Facts, calls: list[Placed]) -> Iterator[FanOut]:
    makers: dict[Function, tuple[ScopedExpr, ScopedExpr]] = {}
    for placed in calls:
        call, scope, _ = placed
        node, payload = argument(call, 0, "node"), argument(call, 1, "arg")
        if not node or not payload or not is_langgraph(facts.resolver, scope, call.func, "Send"):
            continue
        if loops := _loops(placed):
            yield FanOut(facts, placed, loops, ScopedExpr(node, scope), ScopedExpr(payload, scope))
        elif isinstance(scope, Function) and [ScopedExpr(each, scope).resolved().node for each in scope.results] == [
            call
        ]:
            makers[scope] = ScopedExpr(node, scope), ScopedExpr(payload, scope)
    names = {maker.name for maker in makers}
    for placed in calls:
        made = facts.resolver.call(placed.scope, placed.node) if last_name(placed.node.func) in names else None
        if made and made.callee in makers and (loops := _loops(placed)):
            yield FanOut(facts, placed, loops, *(expr._replace(call_stack=(made,)) for expr in makers[made.callee]))


def _loops(placed: Placed) -> tuple[Loop, ...]:
    return (*collecting_loops(placed.scope, placed.node), *placed.loops)
