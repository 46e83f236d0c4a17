"""Makes equal calls independent samples again: by a number that reaches the cache key, or by going round the cache."""

import ast
from functools import partial
from itertools import chain

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.channels import schemas
from keylint.analysis.langgraph.draws import CachedTask, Draw
from keylint.analysis.langgraph.graphs import Node
from keylint.analysis.langgraph.model_caches import CachedModel
from keylint.analysis.langgraph.origins import Origins
from keylint.analysis.langgraph.payloads import names_and_texts, unused_fields
from keylint.analysis.langgraph.policies import key_functions
from keylint.analysis.langgraph.records import is_pydantic
from keylint.analysis.langgraph.samples import Samples
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import mentions, modules_saying
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import argument, dotted, last_name, within
from keylint.analysis.semantic.values import sources
from keylint.fixes.editing.builder import FixBuilder, quoted
from keylint.fixes.editing.parameters import add_parameters
from keylint.fixes.langgraph.declarations import declare_field
from keylint.fixes.langgraph.payload_fields import add_field, field_in, with_fields, with_keyword
from keylint.fixes.langgraph.positions import position
from keylint.fixes.langgraph.senders import check_senders
from keylint.fixes.plan import NoFix, Plan

_NAMES = ("sample", "sample_number", *(f"sample{number}" for number in range(2, 10)))


def draw_afresh(facts: Facts, samples: Samples) -> Plan:
    builder = FixBuilder(facts)
    numbered = [draw for draw in samples.draws if not isinstance(draw.cache, CachedModel)]
    for draw in samples.draws:
        if isinstance(draw.cache, CachedModel):
            _bypass(builder, draw, draw.cache)
        elif draw.cache and (policy := draw.cache.policy):
            _check_key(facts, policy, is_task=isinstance(draw.cache, CachedTask))
    if not numbered:
        return builder.plan("Sample from a model that has no cache")
    name = _number_sends(builder, samples, numbered) if samples.fan_out else _number_calls(builder, samples, numbered)
    return builder.plan(f"Hand each sample's number to the cache key as `{name}`")


def _bypass(builder: FixBuilder, draw: Draw, cached: CachedModel) -> None:
    """The model's other users keep their cache."""
    model, made, facts = cached.model, cached.made, builder.facts
    func = draw.arguments[0].node
    assert isinstance(func, ast.Attribute) and isinstance(made.node, ast.Call)
    for call in draw.call.call_stack:
        for scope, reference, parent in facts.call_graph.references(call.callee):
            if parent is not call.node:
                raise NoFix("other code uses the helper that calls the model", scope, reference)
    is_own_chain = model.scope is draw.call.scope or _is_only_use(facts, draw.call.to(func.value))
    if not is_own_chain or model.call_stack != draw.call.call_stack[: len(model.call_stack)]:
        raise NoFix("other code uses the chain that calls the model", model.scope, model.node)
    if not _is_made_for(facts, model, made):
        source = model.scope.module.source
        copy = f".model_copy(update={{{quoted(source, 'cache')}: False}})"
        builder.insert(source, source.span(model.node).end, copy)
    elif own := argument(made.node, None, "cache"):
        builder.replace(made.scope, own, "False")
    else:
        builder.replace(made.scope, made.node, partial(with_keyword, name="cache", value="False"))


def _is_made_for(facts: Facts, model: ScopedExpr, made: ScopedExpr) -> bool:
    """Whether the model gets here through variables and parameters that nothing else reads."""
    seen = set()
    while model.node is not made.node:
        if model in seen or not _is_only_use(facts, model):
            return False
        seen.add(model)
        earlier = sources(facts.resolver, model) or facts.once(Origins).given(model)
        if len(earlier) != 1:
            return False
        (model,) = earlier
    return True


def _is_only_use(facts: Facts, variable: ScopedExpr) -> bool:
    """An attribute is taken by its name alone."""
    name = last_name(variable.node) if dotted(variable.node) else ""
    owner = variable.scope.owner_of(name) if isinstance(variable.node, ast.Name) else variable.scope.module
    if not name or not owner or not all(binding.value for binding in owner.bindings.get(name, ())):
        return False
    uses = (node for module in modules_saying(facts.project, owner, name) for _, node, _ in mentions(module, name))
    reads = [node for node in uses if isinstance(getattr(node, "ctx", None), ast.Load)]
    return [node for node in reads if not isinstance(owner, Function) or within(node, owner.node)] == [variable.node]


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
        _pass_on(builder, draw, name, value, None)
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
            _pass_on(builder, draw, field, field_in(fan_out, worker.action, field), worker)
        elif isinstance(draw.cache, Node):
            _declare_in_subgraph(builder, worker, draw.cache, field)
    return field


def _pass_on(builder: FixBuilder, draw: Draw, name: str, value: str, worker: Node | None) -> None:
    call = draw.call
    if call.call_stack:
        raise NoFix("the number would have to be passed through this call", call.outermost.scope, call.outermost.node)
    if isinstance(draw.cache, CachedTask):
        _pass_to_task(builder, call, draw.cache.function, name, value)
    elif isinstance(draw.cache, Node):
        _declare_in_subgraph(builder, worker, draw.cache, name)
        match call.node:
            case ast.Call(args=[ast.Dict() as given, *_]):
                builder.replace(call.scope, given, partial(with_fields, fields={name: value}))
            case ast.Call(args=[ast.Name(id=given_name), *_]) if (
                worker and worker.action and given_name == worker.action.state
            ):
                pass
            case _:
                raise NoFix("the subgraph's input is not written out here", call.scope, call.node)


def _pass_to_task(builder: FixBuilder, call: ScopedExpr, task: Function, name: str, value: str) -> None:
    """With a default, so that the task's other callers stay as they are."""
    if name in task.parameters or name in names_and_texts(task.node):
        raise NoFix(f"the task already uses the name `{name}`", task, task.node)
    is_annotated = any(each.annotation for each in task.parameters.values())
    declared = [f"{name}: {'object' if value[0] == '(' else 'int'} = 0" if is_annotated else f"{name}=0"]
    is_positional = not task.node.args.vararg and not task.node.args.kwonlyargs
    add_parameters(builder, task, *((declared, []) if is_positional else ([], declared)))
    builder.replace(call.scope, call.node, partial(with_keyword, name=name, value=value))


def _declare_in_subgraph(builder: FixBuilder, worker: Node | None, cached: Node, field: str) -> None:
    """A subgraph drops a field that it does not declare. A parent that declares it raises on parallel writes."""
    resolver, schema, made = builder.facts.resolver, cached.graph.schema, cached.graph.origin
    has_own_input = isinstance(made.node, ast.Call) and any("input" in (each.arg or "") for each in made.node.keywords)
    if not schema or has_own_input or cached.schema is not schema:
        raise NoFix("the cached node does not get the subgraph's whole input", cached.call.scope, cached.call.node)
    if worker and schema in schemas(resolver, worker.graph):
        raise NoFix("the parent graph shares the subgraph's schema, so a new field would clash", schema, schema.node)
    is_dict = not schema.node.decorator_list and not is_pydantic(resolver, schema)
    declare_field(builder, schema, f"{field}: int" if is_dict else f"{field}: int = 0")
