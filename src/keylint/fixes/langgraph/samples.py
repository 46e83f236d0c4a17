"""Makes equal calls independent samples again: by a number that reaches the cache key, or by going round the cache."""

import ast
from functools import partial
from itertools import chain

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.channels import schemas
from keylint.analysis.langgraph.draws import CachedTask, Draw
from keylint.analysis.langgraph.graphs import Node
from keylint.analysis.langgraph.model_caches import CachedModel
from keylint.analysis.langgraph.payloads import names_and_texts, unused_fields
from keylint.analysis.langgraph.policies import key_functions
from keylint.analysis.langgraph.samples import Samples
from keylint.analysis.langgraph.validation import is_pydantic
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.fixes.editing.builder import FixBuilder, quoted
from keylint.fixes.editing.parameters import add_parameters
from keylint.fixes.langgraph.declarations import declare_field
from keylint.fixes.langgraph.payload_fields import add_field, field_in, with_keyword
from keylint.fixes.langgraph.positions import position
from keylint.fixes.langgraph.senders import check_senders
from keylint.fixes.plan import NoFix, Plan

_NAMES = ("sample", "sample_number", *(f"sample{number}" for number in range(2, 10)))


def draw_afresh(facts: Facts, samples: Samples) -> Plan:
    builder = FixBuilder(facts)
    numbered = [draw for draw in samples.draws if not isinstance(draw.cache, CachedModel)]
    for draw in samples.draws:
        if isinstance(draw.cache, CachedModel):
            _bypass(builder, draw, draw.cache.model)
        elif draw.cache and (policy := draw.cache.policy):
            _check_key(facts, policy, is_task=isinstance(draw.cache, CachedTask))
    if not numbered:
        return builder.plan("Sample from a copy of the model that has no cache")
    name = _number_sends(builder, samples, numbered) if samples.fan_out else _number_calls(builder, samples, numbered)
    return builder.plan(f"Hand each sample's number to the cache key as `{name}`")


def _bypass(builder: FixBuilder, draw: Draw, model: ScopedExpr) -> None:
    """The model's other users keep their cache."""
    if draw.call.call_stack or model.scope is not draw.call.scope:
        raise NoFix("the model is called through code that others may use too", model.scope, model.node)
    source = model.scope.module.source
    builder.insert(source, source.span(model.node).end, f".model_copy(update={{{quoted(source, 'cache')}: False}})")


def _check_key(facts: Facts, policy: ScopedExpr, *, is_task: bool) -> None:
    for key in key_functions(facts, policy):
        if key.expr and (is_task or not key.sees_all):
            raise NoFix("`key_func` would skip the sample's number", key.expr.scope, key.expr.node)


def _number_calls(builder: FixBuilder, samples: Samples, draws: list[Draw]) -> str:
    scope = samples.call.scope
    code = [scope.node if isinstance(scope, Function) else samples.loops[0].extent]
    code += (draw.cache.function.node for draw in draws if isinstance(draw.cache, CachedTask))
    names = (
        name for name in _NAMES if not scope.owner_of(name) and not any(name in names_and_texts(each) for each in code)
    )
    name = next(names)
    value = position(builder, samples.call, samples.loops, chain([name], names))
    for draw in draws:
        _pass_to_task(builder, draw, name, value)
    return name


def _number_sends(builder: FixBuilder, samples: Samples, draws: list[Draw]) -> str:
    fan_out, worker = samples.fan_out, samples.worker
    assert fan_out and worker
    unused = unused_fields(fan_out, *_NAMES[:2])
    field = next(unused)
    add_field(builder, fan_out, field, position(builder, samples.call, samples.loops, chain([field], unused)))
    for draw in draws:
        if worker.action:
            check_senders(builder.facts, worker, [fan_out.payload.node])
            _pass_to_task(builder, draw, field, field_in(fan_out, worker.action, field))
        elif isinstance(draw.cache, Node):
            _declare_in_subgraph(builder, worker, draw.cache, field)
    return field


def _pass_to_task(builder: FixBuilder, draw: Draw, name: str, value: str) -> None:
    """With a default, so that the task's other callers stay as they are."""
    call = draw.call
    if not isinstance(draw.cache, CachedTask) or call.call_stack:
        raise NoFix("the number would have to be passed through this call", call.outermost.scope, call.outermost.node)
    task = draw.cache.function
    if name in task.parameters or name in names_and_texts(task.node):
        raise NoFix(f"the task already uses the name `{name}`", task, task.node)
    is_annotated = any(each.annotation for each in task.parameters.values())
    declared = [f"{name}: {'object' if value[0] == '(' else 'int'} = 0" if is_annotated else f"{name}=0"]
    is_positional = not task.node.args.vararg and not task.node.args.kwonlyargs
    add_parameters(builder, task, *((declared, []) if is_positional else ([], declared)))
    builder.replace(call.scope, call.node, partial(with_keyword, name=name, value=value))


def _declare_in_subgraph(builder: FixBuilder, worker: Node, cached: Node, field: str) -> None:
    """A subgraph drops a field that it does not declare. A parent that declares it raises on parallel writes."""
    resolver, schema, made = builder.facts.resolver, cached.graph.schema, cached.graph.origin
    has_own_input = isinstance(made.node, ast.Call) and any("input" in (each.arg or "") for each in made.node.keywords)
    if not schema or has_own_input or cached.schema is not schema:
        raise NoFix("the cached node does not get the subgraph's whole input", cached.call.scope, cached.call.node)
    if schema in schemas(resolver, worker.graph):
        raise NoFix("the parent graph shares the subgraph's schema, so a new field would clash", schema, schema.node)
    is_dict = not schema.node.decorator_list and not is_pydantic(resolver, schema)
    declare_field(builder, schema, f"{field}: int" if is_dict else f"{field}: int = 0")
