"""Gives each task of a fan-out a payload of its own, with its item in it."""

import ast

from keylint.analysis.langgraph.fan_outs import FanOut
from keylint.analysis.langgraph.items import LateBinding, LostItem
from keylint.analysis.langgraph.node_inputs import node_inputs
from keylint.analysis.langgraph.policies import fields_of
from keylint.analysis.langgraph.sharing import Sharing, copied
from keylint.analysis.semantic.syntax import end, within
from keylint.fixes.editing.builder import FixBuilder, text_of
from keylint.fixes.langgraph.names import need_builtins
from keylint.fixes.langgraph.payload_fields import add_entries
from keylint.fixes.plan import NoFix, Plan
from keylint.source.positions import Position


def add_item(fan_out: FanOut, lost: LostItem) -> Plan:
    """Under the name that the node reads and the payload lacks, or else under the loop variable's own."""
    if fan_out.payload.call_stack:
        raise NoFix(
            "the payload is made in a helper that does not get the item", fan_out.payload.scope, fan_out.payload.node
        )
    builder, given = FixBuilder(fan_out.facts), fan_out.entries
    fields = {name: name for name in lost.names}
    wanted = _fields_read(fan_out)
    if len(lost.names) == 1 and lost.names[0] not in wanted and len(lacking := wanted - given.keys()) == 1:
        fields = {lacking.pop(): lost.names[0]}
    wrong = {field: given[field] for field in fields if field in given}
    if wrong and all(expr.scope is fan_out.scope and within(expr.node, lost.loop.extent) for expr in wrong.values()):
        for field, expr in wrong.items():
            builder.replace(expr.scope, expr.node, fields[field])
    else:
        add_entries(builder, fan_out, fields)
    return builder.plan("Put the item in the payload")


def copy_shared(fan_out: FanOut, sharings: list[Sharing]) -> Plan:
    builder, scope = FixBuilder(fan_out.facts), fan_out.scope
    for exposure, mutation, is_deep in sharings:
        function: str = mutation.kind
        if is_deep or mutation.kind == "object":
            function = _copy_function(builder, fan_out, "deepcopy" if is_deep else "copy")
        else:
            need_builtins(scope, function, loops=fan_out.loops)
        is_bare_copy = isinstance(exposure.copy, ast.Call) and copied(exposure.copy) == ([exposure.node], set())
        replaced = exposure.copy if exposure.copy and is_bare_copy else exposure.node
        builder.replace(scope, replaced, f"{function}({text_of(scope, exposure.node)})")
    return builder.plan("Send a copy")


def bind_now(fan_out: FanOut, late: list[LateBinding]) -> Plan:
    builder, source = FixBuilder(fan_out.facts), fan_out.scope.module.source
    for function, names in late:
        own, defaults = function.args, ", ".join(f"{name}={name}" for name in names)
        if own.vararg or own.kwarg or own.posonlyargs:
            raise NoFix("a new parameter would change how the lambda takes its arguments", fan_out.scope, function)
        spelled: list[ast.arg | ast.expr] = [*own.args, *own.defaults, *own.kwonlyargs, *filter(None, own.kw_defaults)]
        row, column = source.span(function).start
        place = source.span(max(spelled, key=end)).end if spelled else Position(row, column + len("lambda"))
        builder.insert(source, place, f"{',' if spelled else ''} {defaults}")
    return builder.plan("Bind the item when the lambda is made")


def _fields_read(fan_out: FanOut) -> set[str]:
    actions = [worker.action for worker in fan_out.workers if worker.action and fan_out.node_names]
    return {fields_of(read.input)[0] for each in actions for read in node_inputs(fan_out.facts.resolver, each).fields}


def _copy_function(builder: FixBuilder, fan_out: FanOut, name: str) -> str:
    """How the fan-out's code can spell `copy.copy` or `copy.deepcopy`, after any import that it takes."""
    scope = fan_out.scope
    if scope.qualify(ast.Name(name)) == f"copy.{name}":
        return name
    if scope.qualify(ast.Name("copy")) == "copy":
        return f"{builder.need_import(scope, 'copy')}.{name}"
    return builder.need_import(scope, "copy.deepcopy", is_member=True)
