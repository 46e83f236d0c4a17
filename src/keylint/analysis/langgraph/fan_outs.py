"""`Send`s that a loop makes many of."""

import ast
import re
from collections.abc import Iterator

from keylint.analysis.dataflow.access_paths import DependenceSet, merge, select_field, with_role
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.actions import Action
from keylint.analysis.langgraph.graphs import Graphs, Node
from keylint.analysis.langgraph.holders import Holder, Holders
from keylint.analysis.langgraph.library import is_langgraph
from keylint.analysis.langgraph.loop_dependence import LoopDependence
from keylint.analysis.langgraph.loops import Loop, Placed, calls_of, loops_around, own_calls
from keylint.analysis.langgraph.origins import Origins
from keylint.analysis.langgraph.policies import fields_of
from keylint.analysis.langgraph.records import written_out
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.scopes import Function, Scope
from keylint.analysis.semantic.syntax import argument
from keylint.analysis.semantic.values import alternatives, strings

_SEND = re.compile(r"Send(?:\(| as )")


class _Analyses(dict[tuple[Scope, tuple[Loop, ...]], LoopDependence]):
    """The `Send`s of one loop share theirs."""

    def __init__(self, facts: Facts) -> None:
        self._resolver = facts.resolver

    def __missing__(self, place: tuple[Scope, tuple[Loop, ...]]) -> LoopDependence:
        return self.setdefault(place, LoopDependence(self._resolver, *place))


class FanOut:
    def __init__(self, facts: Facts, placed: Placed, send: ScopedExpr, node: ast.expr, payload: ast.expr) -> None:
        self.facts = facts
        self.holder: Holder | None = None
        self.placed = placed
        self.call, self.scope, self.loops = placed
        """The `Send`, or the call of a helper that returns it, with all the loops around it."""
        self.place = self.call if self.scope.module is facts.module else send.node
        """Where findings stand: in the checked module, which may hold only the helper."""
        self.node, self.payload = send.to(node), send.to(payload)
        self.turns = facts.once(_Analyses)[self.scope, self.loops]

    @lazy
    def carried(self) -> DependenceSet:
        """What tells one task from another: the payload, and the name of the node."""
        return self.turns.of_all([self.payload, self.node])

    @lazy
    def node_names(self) -> frozenset[str]:
        given = self.facts.once(Origins).given(self.node) or [self.node]
        found = [strings(self.facts.resolver, each) for each in given]
        return frozenset[str]().union(*found) if all(found) else frozenset()

    @lazy
    def workers(self) -> list[Node]:
        return self.facts.once(Graphs).targets(self.scope, self.node_names)

    @lazy
    def named_workers(self) -> list[Node]:
        """Those that it is known to start, as opposed to all that it might."""
        return self.workers if self.node_names else []

    @lazy
    def entries(self) -> dict[str, ScopedExpr]:
        """The fields that are written out where the payload is made."""
        made, *others = alternatives(self.facts.resolver, self.payload)
        return {} if others else written_out(self.facts.resolver, made)

    def through(self, action: Action, reads: DependenceSet) -> DependenceSet:
        """What something in a worker takes from the loops, given what it takes from the payload."""
        definition = self.payload.resolved().definition()
        entries = {} if definition and definition.previous else self.entries
        found: DependenceSet = {}
        for read in reads:
            if read.input.owner is not action.function or read.input.name != action.state:
                continue
            path = read.input.path
            entry = entries.get(fields_of(read.input)[0]) if path else None
            given = self.turns.of(entry or self.payload)
            for step in path[1:] if entry else path:
                given = select_field(given, step)
            merge(found, with_role(given, read.role))
        return found


def fan_outs(facts: Facts) -> list[FanOut]:
    text = facts.module.source.text
    if "Send" not in text or not ("langgraph" in text or _SEND.search(text)):
        return []
    return list(_fan_outs(facts))


def send_arguments(facts: Facts, call: ScopedExpr) -> tuple[ast.expr, ast.expr] | None:
    """The node and the payload, if the expression makes a `Send`."""
    if not isinstance(call.node, ast.Call):
        return None
    node, payload = argument(call.node, 0, "node"), argument(call.node, 1, "arg")
    is_send = node and payload and is_langgraph(facts.resolver, call.scope, call.node.func, "Send")
    return (node, payload) if is_send and node and payload else None


def _fan_outs(facts: Facts) -> Iterator[FanOut]:
    for placed in facts.once(own_calls):
        send = ScopedExpr(placed.node, placed.scope)
        if not (given := send_arguments(facts, send)):
            continue
        loops = loops_around(placed)
        holder = facts.once(Holders).of(placed, loops)
        if holder or loops:
            found = FanOut(facts, placed._replace(loops=holder.loops if holder else loops), send, *given)
            found.holder = holder
            yield found
        elif _is_the_result(send):
            for call, loops in _repeated_calls(facts, placed.scope):
                assert isinstance(call.node, ast.Call)
                yield FanOut(facts, Placed(call.node, call.caller, loops), send._replace(call_stack=(call,)), *given)


def _repeated_calls(facts: Facts, helper: Scope) -> Iterator[tuple[Call, tuple[Loop, ...]]]:
    """The calls of a helper that stand in loops. `map(helper, items)` is read as a loop around `helper(item)`."""
    for call in facts.once(Origins).callers(helper):
        if loops := _loops_around_call(facts, call):
            yield call, loops
    if isinstance(helper, Function) and helper.name.isidentifier() and not facts.once(Graphs).running(helper):
        for scope, reference, parent in facts.call_graph.references(helper):
            match parent:
                case ast.Call(func=ast.Name(id="map"), args=[function, items]) if function is reference:
                    item = ast.copy_location(ast.Name("<item>"), function)
                    implied = ast.copy_location(ast.Call(function, [item], []), function)
                    if made := facts.resolver.call(scope, implied):
                        yield made, (Loop(parent, item, items),)


def _is_the_result(send: ScopedExpr) -> bool:
    results = send.scope.results if isinstance(send.scope, Function) else []
    return len(results) == 1 and send.to(results[0]).resolved().node is send.node


def _loops_around_call(facts: Facts, call: Call) -> tuple[Loop, ...]:
    statement = call.caller.statement_tree.statement_of(call.node)
    placed = (each for each in calls_of(facts.resolver, call.caller, statement) if each.node is call.node)
    return next((loops_around(each) for each in placed if each.scope is call.caller), ())
