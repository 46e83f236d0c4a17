"""Adds fields to the payload of a `Send`."""

import ast
from collections.abc import Mapping
from functools import partial

from keylint.analysis.langgraph.fan_outs import FanOut
from keylint.analysis.langgraph.loops import names_in
from keylint.analysis.langgraph.payloads import is_dict, rejects_new_fields
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.syntax import arguments, dotted, last_name, within
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.editing.parameters import add_parameters
from keylint.fixes.plan import NoFix


def add_field(builder: FixBuilder, fan_out: FanOut, field: str, value: str) -> None:
    """`value` is spelled for the place of the loop."""
    for action in (worker.action for worker in fan_out.workers if worker.action):
        if rejects_new_fields(action):
            raise NoFix(
                "the node unpacks its payload, and would raise on one more field", action.function, action.function.node
            )
    if fan_out.payload.call_stack:
        _hand_over(builder, fan_out.payload.call_stack[0], field, value)
        value = field
    add_entries(builder, fan_out, {field: value})


def add_entries(builder: FixBuilder, fan_out: FanOut, fields: Mapping[str, str]) -> None:
    payload = own_payload(fan_out)
    if not is_dict(fan_out):
        raise NoFix("the payload is not seen to be a dict", payload.scope, payload.node)
    builder.replace(payload.scope, payload.node, partial(with_fields, fields=fields))


def with_fields(text: str, fields: Mapping[str, str]) -> str:
    from keylint.fixes.langgraph import dict_fields

    return dict_fields.with_fields(text, fields)


def own_payload(fan_out: FanOut) -> ScopedExpr:
    """The display that a local stands for, if it is made in each iteration for this `Send` alone."""
    payload, innermost = fan_out.payload, fan_out.loops[-1].extent
    definition = payload.definition()
    value = definition.value if definition else None
    if not value or not within(value, innermost) or not (isinstance(value, ast.Dict) or last_name(value) == "dict"):
        return payload
    return payload.to(value) if names_in(innermost).count(dotted(payload.node)) == 2 else payload


def _hand_over(builder: FixBuilder, call: Call, name: str, value: str) -> None:
    """Gives a helper one more parameter, if this is the only place that uses it."""
    helper, node = call.callee, call.node
    own, given = helper.node.args, arguments(node) if isinstance(node, ast.Call) else []
    if not given or not own.args or own.defaults or own.vararg or own.kwonlyargs or own.kwarg:
        raise NoFix("the helper that makes the `Send` cannot take one more argument", helper, helper.node)
    for scope, reference, parent in builder.facts.call_graph.references(helper):
        if parent is not node:
            raise NoFix("other code uses the helper that makes the `Send`", scope, reference)
    annotation = f": {'tuple[int, ...]' if value[0] == '(' else 'int'}" if own.args[-1].annotation else ""
    add_parameters(builder, helper, [name + annotation])
    source, by_name = call.caller.module.source, isinstance(node, ast.Call) and node.keywords
    builder.insert(source, source.span(given[-1]).end, f", {name}={value}" if by_name else f", {value}")
