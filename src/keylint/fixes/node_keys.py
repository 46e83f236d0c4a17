"""Plans the edit that adds fields of a node's input to its key function."""

import ast
from collections.abc import Mapping, Sequence
from functools import partial

from keylint.analysis.dataflow.access_paths import Dependence
from keylint.analysis.langgraph.graphs import Action
from keylint.analysis.langgraph.policies import KeyFunction
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.syntax import dotted, last_name, string, within
from keylint.fixes.plan import Plan, PlannedEdit
from keylint.source.positions import Span

Fields = Mapping[str, tuple[Dependence, ScopedExpr]]
"""By name, with the node's own read of each."""


def add_fields(key: KeyFunction, action: Action, fields: Fields, *, is_shared: bool) -> Plan | None:
    """A key function that other nodes use too may be given an input without these fields."""
    state = key.action.state if key.action and key.action.state.strip("_") else action.state
    values = [_spelled(state, field, action, *fields[field], is_shared=is_shared) for field in fields]
    if key.action:
        changes = _extend_results(key.action, state, values)
    elif key.expr and isinstance(getter := key.expr.node, ast.Call):
        source, picked = key.expr.scope.module.source, string(getter.args[0])
        first = f'{state}["{picked}"]' if last_name(getter.func) == "itemgetter" else f"{state}.{picked}"
        changes = [PlannedEdit(source, source.span(getter), f"lambda {state}: repr(({', '.join([first, *values])}))")]
    else:
        return None
    return Plan(f"Add {', '.join(f'`{field}`' for field in fields)} to the key", "unsafe", changes) if changes else None


def _extend_results(key: Action, state: str, values: Sequence[str]) -> list[PlannedEdit]:
    function, source = key.function, key.function.module.source
    if not function.results or state in function.bindings:
        return []
    is_bytes = bool(function.node.returns and dotted(function.node.returns) == "bytes")
    rewrite = partial(_with_values, values=values, is_bytes=is_bytes)
    changes = [PlannedEdit(source, source.span(result), rewrite) for result in function.results]
    if state != key.state:
        first = source.span(function.parameters[key.state]).start
        last = first._replace(column=first.column + len(key.state))
        changes.append(PlannedEdit(source, Span(source.path, first, last), state))
    return changes


def _with_values(text: str, values: Sequence[str], is_bytes: bool) -> str:
    from keylint.fixes.editing.key_results import with_values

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
