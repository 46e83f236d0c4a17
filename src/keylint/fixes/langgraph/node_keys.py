"""Adds what a cached node or task reads to its key function."""

import ast
from collections.abc import Sequence
from functools import partial

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import Dependence
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.actions import Action
from keylint.analysis.langgraph.captures import twin_argument
from keylint.analysis.langgraph.channels import declared_fields
from keylint.analysis.langgraph.node_sites import NodeSite
from keylint.analysis.langgraph.policies import KeyFunction, fields_of, key_function_users
from keylint.analysis.langgraph.tasks import key_action, received_by
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import dotted, last_name, string, within
from keylint.analysis.verdict.cached_nodes import first_read
from keylint.fixes.editing.builder import FixBuilder, text_of
from keylint.fixes.langgraph.names import need_builtins
from keylint.fixes.langgraph.payload_fields import with_keyword
from keylint.fixes.plan import NoFix, Plan
from keylint.source.positions import Span


def add_fields(facts: Facts, site: NodeSite, omitted: list[MissingInput]) -> Plan:
    builder, key, action = FixBuilder(facts), _only_key(site), site.action
    if not key.expr or not all(missing.input.path for missing in omitted):
        raise NoFix(
            "the key function does not get, or cannot name, all that is read", site.policy.scope, site.policy.node
        )
    # A key function that other nodes use too may be given an input without these fields.
    is_shared = facts.once(key_function_users)[key.identity] > 1 or key.expr.scope.module is not facts.module
    is_shared |= bool(key.action and key.action.function.module is not facts.module)
    state = key.action.state if key.action and key.action.state.strip("_") else action.state
    values = {}
    for missing in omitted:
        origin, read = first_read(site, missing)
        field, schema = fields_of(read.input)[0], site.cached and site.cached.own_schema
        if origin == "route" and schema and field not in declared_fields(facts.resolver, schema):
            raise NoFix(f"the node's input has no `{field}` for the key function to read", schema, schema.node)
        values[field] = _spelled(state, field, action, read, missing.use, is_shared=is_shared)
    if key.action:
        _extend_results(builder, key.action.function, list(values.values()), {key.action.state: state})
    elif isinstance(getter := key.expr.node, ast.Call):
        need_builtins(key.expr.scope, "repr")
        picked = string(getter.args[0])
        first = f'{state}["{picked}"]' if last_name(getter.func) == "itemgetter" else f"{state}.{picked}"
        builder.replace(key.expr.scope, getter, f"lambda {state}: repr(({', '.join([first, *values.values()])}))")
    return _plan(builder, list(values))


def add_arguments(facts: Facts, site: NodeSite, omitted: list[MissingInput]) -> Plan:
    builder, task, key = FixBuilder(facts), site.action.function, key_action(facts.resolver, site.keys)
    if not key:
        raise NoFix("the key function is out of sight", site.policy.scope, site.policy.node)
    function, values, renamed = key.function, [], {}
    for missing in omitted:
        read = first_read(site, missing).read
        holders = [name for name in function.parameters if read.input.name in received_by(task, function, name)]
        if not holders:
            raise NoFix(f"the key function does not take `{read.input.name}`", function, function.node)
        for name in holders:
            is_plain = name.strip("_") or function.is_variadic(name) or read.input.name in function.parameters
            value = renamed[name] = name if is_plain else read.input.name
            if missing.input.path and not function.is_variadic(name):
                own = Action(task, read.input.name)
                value = _spelled(value, fields_of(read.input)[0], own, read, missing.use, is_shared=False)
            values.append(value)
    _extend_results(builder, function, list(dict.fromkeys(values)), renamed)
    return _plan(builder, values)


def add_captured(facts: Facts, site: NodeSite, omitted: list[MissingInput]) -> Plan:
    """The key function must stand where it sees the same values as the node."""
    builder, key, policy = FixBuilder(facts), _only_key(site), site.policy.resolved()
    function = key.action.function if key.action else None
    values = [_captured(facts, site, missing, ScopedExpr(policy.node, function or policy.scope)) for missing in omitted]
    if function and site.cached:
        _extend_results(builder, function, values, {})
    elif not key.expr and site.cached and last_name(policy.node) == "CachePolicy":
        need_builtins(policy.scope, "repr")
        state = "state" if not any("state" in value for value in values) else "given"
        parts = ", ".join([state, *(f"repr({value})" for value in values)])
        new = f"lambda {state}: {builder.need_import(policy.scope, 'pickle')}.dumps(({parts}))"
        builder.replace(policy.scope, policy.node, partial(with_keyword, name="key_func", value=new))
    else:
        reason = "the policy is not made here" if site.cached else "the task's calls would have to pass the value"
        raise NoFix(reason, policy.scope, policy.node)
    return _plan(builder, values)


def _captured(facts: Facts, site: NodeSite, missing: MissingInput, place: ScopedExpr) -> str:
    path = first_read(site, missing).read.input
    twin = twin_argument(facts, site.cached, site.action, path) if site.cached else None
    if twin and isinstance(twin.node, ast.Constant) and within(place.node, site.node):
        return text_of(twin.scope, twin.node)
    if place.scope.owner_of(path.name) is not path.owner:
        raise NoFix(f"the policy is made where `{path.name}` cannot be seen", place.scope, place.node)
    return path._replace(path=path.path[: len(missing.input.path)]).text


def _only_key(site: NodeSite) -> KeyFunction:
    if len(site.keys) != 1:
        raise NoFix("the node can have several key functions", site.policy.scope, site.policy.node)
    return site.keys[0]


def _plan(builder: FixBuilder, names: Sequence[str]) -> Plan:
    return builder.plan(f"Add {', '.join(f'`{name}`' for name in names)} to the key")


def _extend_results(builder: FixBuilder, function: Function, values: Sequence[str], names: dict[str, str]) -> None:
    """`names` has the parameters that the values read, each with the name that it is to have."""
    source = function.module.source
    need_builtins(function, "repr")
    is_bytes = bool(function.node.returns and dotted(function.node.returns) == "bytes")
    for result in function.results:
        builder.replace(function, result, partial(_with_values, values=values, is_bytes=is_bytes))
    for old, new in names.items():
        if new in function.bindings:
            raise NoFix(f"`key_func` assigns to `{new}`", function, function.bindings[new][0].statement)
        if new != old:
            first = source.span(function.parameters[old]).start
            builder.replace_span(source, Span(source.path, first, first._replace(column=first.column + len(old))), new)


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
