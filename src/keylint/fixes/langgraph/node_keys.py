"""Plans the edit that adds fields of a node's input to its key function."""

import ast
from collections.abc import Mapping, Sequence
from functools import partial

from keylint.analysis.dataflow.access_paths import Dependence
from keylint.analysis.langgraph.graphs import Action
from keylint.analysis.langgraph.policies import KeyFunction
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.syntax import dotted, last_name, string, within
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.langgraph.names import need_builtins
from keylint.fixes.plan import NoFix, Plan
from keylint.source.positions import Span

Fields = Mapping[str, tuple[Dependence, ScopedExpr]]
"""By name, with the node's own read of each."""


def add_fields(builder: FixBuilder, key: KeyFunction, action: Action, fields: Fields, *, is_shared: bool) -> Plan:
    """A key function that other nodes use too may be given an input without these fields."""
    state = key.action.state if key.action and key.action.state.strip("_") else action.state
    values = [_spelled(state, field, action, *fields[field], is_shared=is_shared) for field in fields]
    if key.action:
        _extend_results(builder, key.action, state, values)
    elif key.expr and isinstance(getter := key.expr.node, ast.Call):
        need_builtins(key.expr.scope, "repr")
        picked = string(getter.args[0])
        first = f'{state}["{picked}"]' if last_name(getter.func) == "itemgetter" else f"{state}.{picked}"
        builder.replace(key.expr.scope, getter, f"lambda {state}: repr(({', '.join([first, *values])}))")
    return builder.plan(f"Add {', '.join(f'`{field}`' for field in fields)} to the key")


def _extend_results(builder: FixBuilder, key: Action, state: str, values: Sequence[str]) -> None:
    function, source = key.function, key.function.module.source
    if state in function.bindings:
        raise NoFix(f"`key_func` assigns to `{state}`", function, function.bindings[state][0].statement)
    need_builtins(function, "repr")
    is_bytes = bool(function.node.returns and dotted(function.node.returns) == "bytes")
    for result in function.results:
        builder.replace(function, result, partial(_with_values, values=values, is_bytes=is_bytes))
    if state != key.state:
        first = source.span(function.parameters[key.state]).start
        last = first._replace(column=first.column + len(key.state))
        builder.replace_span(source, Span(source.path, first, last), state)


def _with_values(text: str, values: Sequence[str], is_bytes: bool) -> str:
    from keylint.fixes.langgraph.key_results import with_values

    return with_values(text, values, is_bytes=is_bytes)


def _spelled(state: str, field: str, action: Action, read: Dependence, expr: ScopedExpr, *, is_shared: bool) -> str:
    if read.input.path[0].startswith("."):
        is_optional = is_shared or last_name(expr.node) in ("getattr", "hasattr")
        return f'getattr({state}, "{field}", None)' if is_optional else f"{state}.{field}"
    return f'{state}["{field}"]' if not is_shared and _always_reads(action, field) else f'{state}.get("{field}")'


def _always_reads(action: Action, field: str) -> bool:
    """Whether the node itself would raise without the field."""
    for statement in action.function.body:
        if isinstance(statement, ast.If | ast.Try | ast.For | ast.While | ast.Match):
            break
        nodes = list(ast.walk(statement))
        skippable = [node for node in nodes if isinstance(node, ast.IfExp | ast.BoolOp | ast.Lambda | ast.FunctionDef)]
        for node in nodes:
            match node:
                case ast.Subscript(value=ast.Name(id=action.state), slice=key) if string(key) == field:
                    if not any(within(node, outer) for outer in skippable):
                        return True
    return False
