"""Equal calls that are made to get independent samples, but pass through a cache and so all give one answer."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from keylint.analysis.dataflow.access_paths import DependenceSet, Role
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.channels import declared_fields, schemas
from keylint.analysis.langgraph.distinct import Distinctness
from keylint.analysis.langgraph.draws import BATCHING, CachedTask, Draw, draws_in, draws_of, graph_draws
from keylint.analysis.langgraph.fan_outs import FanOut
from keylint.analysis.langgraph.graphs import Graph, Graphs, Node
from keylint.analysis.langgraph.loop_dependence import LoopDependence, is_unique
from keylint.analysis.langgraph.loops import Loop, Placed, calls_of, clauses, loops_around, multiplied, own_calls
from keylint.analysis.langgraph.model_caches import CachedModel
from keylint.analysis.langgraph.tasks import lacks_cache
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function, Scope
from keylint.analysis.semantic.syntax import last_name, within

_TAKING = frozenset({"input", "interrupt", "next", "pop", "popleft", "readline", "recv", "receive"})


class Samples(NamedTuple):
    call: Placed
    """What the loops repeat: a `Send`, or a call that draws."""
    loops: list[Loop]
    """Those whose count gets into no cache key."""
    draws: list[Draw]
    fan_out: FanOut | None = None
    worker: Node | None = None


def sent_samples(fan_out: FanOut) -> Samples | None:
    """For workers that are not cached themselves, and in which nothing draws afresh."""
    counting = _deliberate(fan_out.facts, fan_out.scope, fan_out.loops)
    for worker in fan_out.named_workers if counting else ():
        subgraph = fan_out.facts.once(Graphs).compiled(worker.given)
        draws, used = _subgraph_work(fan_out, worker, subgraph) if subgraph else _work(fan_out, worker)
        loops = _unused(fan_out.facts, fan_out.turns, counting, used | fan_out.turns.of(fan_out.node))
        if loops and _are_all_cached(draws, has_task_cache=worker.graph.has_cache):
            return Samples(fan_out.placed, loops, draws, fan_out, worker)
    return None


def called_samples(facts: Facts) -> Iterator[Samples]:
    """Tasks and models that a loop calls itself."""
    text = facts.module.source.text
    if "langgraph" not in text and "langchain" not in text:
        return
    for placed in facts.once(own_calls):
        call, loops = ScopedExpr(placed.node, placed.scope), loops_around(placed)
        if batched := _batched_samples(facts, placed):
            yield batched
            continue
        counting = [loop for loop in _deliberate(facts, placed.scope, loops) if not loop.makes_copies]
        draws = list(draws_of(facts, call)) if counting else []
        if not _are_all_cached(draws, has_task_cache=_may_cache_tasks(facts, call)):
            continue
        turns = LoopDependence(facts.resolver, placed.scope, loops)
        used = turns.of_all(Draw(call, None).arguments)
        unused = [loop for loop in _unused(facts, turns, counting, used) if not _changes_in(call, loop, set())]
        if unused and not _feeds_a_fresh_draw(facts, placed, loops):
            yield Samples(placed._replace(loops=loops), unused, draws)


def _batched_samples(facts: Facts, placed: Placed) -> Samples | None:
    """`model.batch([prompt] * n)`, and the same with a comprehension."""
    call = ScopedExpr(placed.node, placed.scope)
    if last_name(placed.node.func) not in BATCHING or not placed.node.args:
        return None
    inputs = call.to(placed.node.args[0]).resolved().node
    if copies := multiplied(inputs):
        item, loops = copies[0], [Loop(inputs)]
    elif isinstance(inputs, ast.ListComp):
        item, loops = inputs.elt, list(clauses(inputs))
    else:
        return None
    turns, draws = LoopDependence(facts.resolver, placed.scope, loops), list(draws_of(facts, call))
    unused = _unused(facts, turns, _deliberate(facts, placed.scope, loops), turns.of(call.to(item)))
    is_cached = draws and all(isinstance(draw.cache, CachedModel) for draw in draws)
    return Samples(placed, unused, draws) if unused and is_cached else None


def _are_all_cached(draws: list[Draw], *, has_task_cache: bool) -> bool:
    """Whether some of them could come out differently, but a cache answers every one."""
    return not all(map(_is_computed, draws)) and all(
        each.cache and (has_task_cache or not isinstance(each.cache, CachedTask)) for each in draws
    )


def _is_computed(draw: Draw) -> bool:
    """Whether it calls a task that works its result out from its arguments alone, without a call."""
    if not isinstance(draw.cache, CachedTask):
        return False
    task = draw.cache.function
    parts = [node for result in task.results for node in ast.walk(result)]
    names = {node.id for node in parts if isinstance(node, ast.Name)}
    is_plain = not any(isinstance(node, ast.Call | ast.Attribute | ast.Subscript) for node in parts)
    return is_plain and names <= task.parameters.keys() - task.bindings.keys()


def _deliberate(facts: Facts, scope: Scope, loops: Sequence[Loop]) -> list[Loop]:
    """The loops that repeat something on purpose."""
    return [loop for loop in loops if loop.only_counts or facts.once(Distinctness).has_copies(scope, loop)]


def _unused(facts: Facts, turns: LoopDependence, loops: Sequence[Loop], used: DependenceSet) -> list[Loop]:
    """The loops of which two iterations use the same values."""
    distinctness = facts.once(Distinctness)
    copying = [loop for loop in loops if not loop.only_counts and distinctness.has_copies(turns.scope, loop)]
    alike = distinctness.repeating(turns.scope, copying, used)
    return [] if is_unique(used) else [loop for loop in loops if loop in alike or not turns.reaches(loop, used)]


def _work(fan_out: FanOut, worker: Node) -> tuple[list[Draw], DependenceSet]:
    """A worker's draws, and what it works with. A number that only labels the result is not among that."""
    facts, action = fan_out.facts, worker.action
    if not action:
        return [], {}
    draws = list(draws_in(facts, action.function))
    inner = LoopDependence(facts.resolver, action.function, [Loop(action.function.node)])
    reads = inner.of_all(argument for draw in draws for argument in draw.arguments)
    if is_unique(reads):
        return [], {}
    summary = facts.dependencies.summary(action.function)
    reads |= {read: expr for read, expr in summary.items() if Role.PART < read.role < Role.NOT_IN_RESULT}
    return draws, fan_out.through(action, reads)


def _subgraph_work(fan_out: FanOut, worker: Node, subgraph: Graph) -> tuple[list[Draw], DependenceSet]:
    """A subgraph drops the fields of the payload that none of its schemas declares."""
    resolver = fan_out.facts.resolver
    draws = list(graph_draws(fan_out.facts, subgraph, worker.given))
    if not subgraph.schema or not fan_out.entries:
        return draws, fan_out.carried
    declared = {field for cls in schemas(resolver, subgraph) for field in declared_fields(resolver, cls)}
    return draws, fan_out.turns.of_all(entry for field, entry in fan_out.entries.items() if field in declared)


def _may_cache_tasks(facts: Facts, call: ScopedExpr) -> bool:
    graphs = facts.once(Graphs).running(call.scope)
    if graphs:
        return any(graph.has_cache for graph in graphs)
    return not isinstance(call.scope, Function) or not lacks_cache(facts.resolver, call.scope)


def _changes_in(expr: ScopedExpr, loop: Loop, seen: set[ast.expr]) -> bool:
    """Whether an expression reads a variable that an earlier iteration may have changed, or takes a new input."""
    function = expr.scope
    if not isinstance(function, Function) or not isinstance(loop.extent, ast.stmt):
        return False
    if any(isinstance(node, ast.Call) and last_name(node.func) in _TAKING for node in ast.walk(expr.node)):
        return True
    for name in (node for node in ast.walk(expr.node) if isinstance(node, ast.Name)):
        definition = expr.to(name).definition()
        if not definition or definition is function.reaching.at(name.id, loop.extent):
            continue
        binding = definition.binding
        if not binding or definition.previous or not binding.value:
            return True
        if binding.value not in seen:
            seen.add(binding.value)
            if _changes_in(expr.to(binding.value), loop, seen):
                return True
    return False


def _feeds_a_fresh_draw(facts: Facts, placed: Placed, loops: Sequence[Loop]) -> bool:
    """Whether the loop does other work that differs each time, for which this call may only fetch a common input."""
    extent, scope = loops[0].extent, placed.scope
    statements = loops[0].statements or [scope.statement_tree.statement_of(extent)]
    turns = LoopDependence(facts.resolver, scope, loops)
    for other in (call for statement in statements for call in calls_of(facts.resolver, scope, statement)):
        call = ScopedExpr(other.node, other.scope)
        draws = list(draws_of(facts, call)) if within(other.node, extent) else []
        varies = draws and not _unused(facts, turns, loops, turns.of_all(Draw(call, None).arguments))
        if varies or not all(draw.cache for draw in draws):
            return True
    return False
