"""Tells a fan-out's equal payloads apart."""

from itertools import chain

from keylint.analysis.langgraph.faults import Repeat
from keylint.analysis.langgraph.loops import Placed
from keylint.analysis.langgraph.payloads import unused_fields
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.langgraph.payload_fields import add_field
from keylint.fixes.langgraph.positions import position
from keylint.fixes.plan import NoFix, Plan

REMEDY = "Remove repeated items before sending, or put each item's position in its payload and in any `key_func`."


def add_position(repeat: Repeat) -> Plan:
    fan_out = repeat.fan_out
    for key in repeat.keys:
        if key.expr and not key.sees_all:
            raise NoFix("`key_func` would skip a new field", key.expr.scope, key.expr.node)
    builder, unused = FixBuilder(fan_out.facts), unused_fields(fan_out)
    field, call = next(unused), Placed(fan_out.call, fan_out.scope, fan_out.loops)
    add_field(builder, fan_out, field, position(builder, call, repeat.loops, chain([field], unused)))
    return builder.plan(f"Add the item's position to the payload as `{field}`")
