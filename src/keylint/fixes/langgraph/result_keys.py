"""Puts what tells a fan-out's tasks apart into the key under which each returns its result."""

import ast
from collections.abc import Iterable
from functools import partial
from itertools import chain

from keylint.analysis.langgraph.channels import field_name
from keylint.analysis.langgraph.fan_outs import FanOut
from keylint.analysis.langgraph.loops import Loop
from keylint.analysis.langgraph.merged_entries import Entry, Gathering
from keylint.analysis.langgraph.pairings import modules_of
from keylint.analysis.langgraph.payloads import unused_fields
from keylint.analysis.langgraph.shared_slots import SharedSlot
from keylint.analysis.langgraph.updates import Updates
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import parents_in, scopes_saying
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import dotted, last_name, string
from keylint.fixes.editing.builder import FixBuilder, formatted, text_of
from keylint.fixes.langgraph.payload_fields import add_field, field_in, with_fields
from keylint.fixes.langgraph.positions import position
from keylint.fixes.langgraph.senders import check_senders
from keylint.fixes.plan import NoFix, Plan


def widen_result_key(slot: SharedSlot) -> Plan:
    """The key becomes text, which every checkpointer can store."""
    fan_out = slot.fan_out
    if not slot.worker.action:
        raise NoFix(
            "the position would have to pass through this subgraph", slot.worker.given.scope, slot.worker.given.node
        )
    builder = FixBuilder(fan_out.facts)
    check_senders(fan_out.facts, slot.worker, [fan_out.payload.node])
    _check_no_lookups(slot)
    fields = [_index_field(fan_out, loop) for loop in slot.loops]
    if not all(fields):
        unused = unused_fields(fan_out, "slot", "position")
        fields = [next(unused)]
        add_field(builder, fan_out, fields[0], position(builder, fan_out.placed, slot.loops, chain(fields, unused)))
    values = {field: field_in(fan_out, slot.action, field) for field in fields}
    for entry in slot.entries:
        if entry.key.scope is not slot.action.function:
            raise NoFix("the key is made in a helper that does not get the payload", entry.key.scope, entry.key.node)
        if entry.gathering and not isinstance(entry.value.node, ast.Tuple):
            _widen_gathered(builder, entry, entry.gathering, values)
        else:
            _widen(builder, entry.key, values.values())
    return builder.plan(f"Add {' and '.join(f'`{field}`' for field in fields)} to the result's key")


def _widen(builder: FixBuilder, key: ScopedExpr, values: Iterable[str]) -> None:
    template = _as_template(key) + "".join(f":{{{value}}}" for value in values)
    builder.replace(key.scope, key.node, formatted(key.scope.module.source, template))


def _widen_gathered(builder: FixBuilder, entry: Entry, gathering: Gathering, values: dict[str, str]) -> None:
    """The record gains the fields, and the code that gathers it reads them."""
    record, key = entry.value, gathering.key
    if not isinstance(record.node, ast.Dict) or not isinstance(key, ast.Subscript):
        raise NoFix("the result is not a dict that can take one more field", record.scope, record.node)
    if new := {field: value for field, value in values.items() if field not in map(string, record.node.keys)}:
        builder.replace(record.scope, record.node, partial(with_fields, fields=new))
    _widen(builder, gathering.made.to(key), [f"{dotted(key.value)}[{field!r}]" for field in values])


def _index_field(fan_out: FanOut, loop: Loop) -> str:
    """The field of the payload that already holds a loop's position."""
    is_numbered = loop.iterable and last_name(loop.iterable) in ("range", "enumerate")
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
    gathered = [each.gathering.made for each in slot.entries if each.gathering]
    fields = {slot.field} if not gathered else set()
    for function in (each.scope for each in gathered if isinstance(each.scope, Function)):
        written = (pair for update in facts.once(Updates).of(function) for pair in update.fields.items())
        fields.update(field for field, value in written if _is_one_of(value, gathered))
    modules = modules_of(facts, slot.worker.graph)
    scopes = [each for module in modules for field in fields for each in scopes_saying(module, field)]
    for scope in dict.fromkeys([*scopes, *(each.scope for each in gathered)]):
        for node in parents_in(scope):
            match node:
                case (
                    ast.Subscript(value=holder, ctx=ast.Load())
                    | ast.Call(func=ast.Attribute(value=holder, attr="get" | "pop"))
                    | ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[holder])
                ):
                    table = ScopedExpr(holder, scope)
                    if field_name(facts.resolver, table) in fields or _is_one_of(table, gathered):
                        raise NoFix("the results are looked up by the keys that they have now", scope, node)


def _is_one_of(value: ScopedExpr, tables: list[ScopedExpr]) -> bool:
    node = value.resolved().node
    return any(
        each.scope is value.scope and (each.node is node or dotted(each.node) == dotted(node) != "") for each in tables
    )
