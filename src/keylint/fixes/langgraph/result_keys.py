"""Puts what tells a fan-out's tasks apart into the key under which each returns its result."""

import ast
from itertools import chain

from keylint.analysis.langgraph.channels import field_name
from keylint.analysis.langgraph.fan_outs import FanOut
from keylint.analysis.langgraph.loops import Loop
from keylint.analysis.langgraph.pairings import modules_of
from keylint.analysis.langgraph.payloads import unused_fields
from keylint.analysis.langgraph.shared_slots import SharedSlot
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import parents_in, scopes_saying
from keylint.analysis.semantic.syntax import dotted, last_name
from keylint.fixes.editing.builder import FixBuilder, formatted, text_of
from keylint.fixes.langgraph.payload_fields import add_field, field_in
from keylint.fixes.langgraph.positions import position
from keylint.fixes.langgraph.senders import check_senders
from keylint.fixes.plan import NoFix, Plan


def widen_result_key(slot: SharedSlot) -> Plan:
    """The key becomes text, which every checkpointer can store."""
    fan_out = slot.fan_out
    builder = FixBuilder(fan_out.facts)
    check_senders(fan_out.facts, slot.worker, [fan_out.payload.node])
    _check_no_lookups(slot)
    fields = [_index_field(fan_out, loop) for loop in slot.loops]
    if not all(fields):
        unused = unused_fields(fan_out, "slot", "position")
        fields = [next(unused)]
        add_field(builder, fan_out, fields[0], position(builder, fan_out.placed, slot.loops, chain(fields, unused)))
    added = "".join(f":{{{field_in(fan_out, slot.action, field)}}}" for field in fields)
    for key in slot.keys:
        if key.scope is not slot.action.function:
            raise NoFix("the key is made in a helper that does not get the payload", key.scope, key.node)
        builder.replace(key.scope, key.node, formatted(key.scope.module.source, _as_template(key) + added))
    return builder.plan(f"Add {' and '.join(f'`{field}`' for field in fields)} to the result's key")


def _index_field(fan_out: FanOut, loop: Loop) -> str:
    """The field of the payload that already holds a loop's position."""
    is_numbered = loop.only_counts or (loop.iterable and last_name(loop.iterable) == "enumerate")
    index = loop.names[:1] if is_numbered and not fan_out.payload.call_stack else []
    return next((field for field, entry in fan_out.entries.items() if [dotted(entry.node)] == index), "")


def _as_template(key: ScopedExpr) -> str:
    """The key as the inside of an f-string."""
    parts = key.node.values if isinstance(key.node, ast.JoinedStr) else [key.node]
    found = ""
    for part in parts:
        if isinstance(part, ast.Constant):
            found += str(part.value).replace("{", "{{").replace("}", "}}")
        elif isinstance(part, ast.FormattedValue) and part.conversion < 0 and not part.format_spec:
            found += f"{{{ast.unparse(part.value)}}}"
        elif isinstance(part, ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.Tuple):
            found += f"{{{ast.unparse(part)}}}"
        else:
            raise NoFix("the key cannot be written as an f-string", key.scope, key.node)
    if any(mark in text_of(key.scope, key.node) for mark in "\\\n"):
        raise NoFix("the key cannot be written as an f-string", key.scope, key.node)
    return found


def _check_no_lookups(slot: SharedSlot) -> None:
    facts = slot.fan_out.facts
    for scope in (
        each for module in modules_of(facts, slot.worker.graph) for each in scopes_saying(module, slot.field)
    ):
        for node in parents_in(scope):
            match node:
                case (
                    ast.Subscript(value=holder)
                    | ast.Call(func=ast.Attribute(value=holder, attr="get" | "pop"))
                    | ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[holder])
                ):
                    if field_name(facts.resolver, ScopedExpr(holder, scope)) == slot.field:
                        raise NoFix(f"`{slot.field}` is looked up by the keys that it has now", scope, node)
