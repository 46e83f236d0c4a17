"""Moves a node's cache policy to a task inside it, whose key can hold the settings of the run."""

import ast
from itertools import takewhile

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import AccessPath
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.graphs import Node
from keylint.analysis.langgraph.node_inputs import node_inputs
from keylint.analysis.langgraph.node_sites import NodeSite
from keylint.analysis.langgraph.policies import fields_of
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.scopes import Scope
from keylint.analysis.semantic.syntax import argument, arguments, dotted, end, last_name, start, within
from keylint.fixes.editing.builder import FixBuilder, quoted, text_of
from keylint.fixes.editing.statements import indent_of, indent_step
from keylint.fixes.langgraph.names import need_builtins
from keylint.fixes.plan import NoFix, Plan
from keylint.source.positions import Position, Span


def cache_as_task(facts: Facts, site: NodeSite, _: list[MissingInput]) -> Plan:
    """A node's key function runs outside the node, where it cannot get at `config`."""
    node, function = site.cached, site.action.function
    if not node or not node.own_policy or node.graph.default_policy:
        reason = "the policy is the graph's default" if node else "the task's calls would have to pass the value"
        raise NoFix(reason, site.policy.scope, site.policy.node)
    call, scope = node.call.node, node.call.scope
    is_plain = dotted(node.given.node) and within(node.given.node, call) and len(node.names) == 1
    own = function.node.args
    if not is_plain or not isinstance(call, ast.Call) or not site.action.state or own.vararg or own.kwarg:
        raise NoFix("the node is not a function that is added by name", node.given.scope, node.given.node)
    builder = FixBuilder(facts)
    name = builder.fresh_name(scope, f"cached_{function.name.strip('_')}")
    statement = scope.statement_tree.statement_of(call)
    _define_before(builder, scope, statement, _wrapper(builder, site, node, name))
    source = scope.module.source
    row, column = source.span(node.given.node).start
    leading = source.lines[row - 1][: column - 1]
    gap = " " if leading.strip() else f"\n{leading}"
    label = "" if argument(call, 1, "action") else f"{quoted(source, min(node.names))},{gap}"
    builder.replace(scope, node.given.node, label + name)
    before = max((each for each in arguments(call) if end(each) < start(node.own_policy.node)), key=end)
    policy = next(each for each in call.keywords if each.arg == "cache_policy")
    builder.replace_span(source, Span(source.path, source.span(before).end, source.span(policy).end), "")
    return builder.plan("Cache the node's work as a task that is given the settings")


def _define_before(builder: FixBuilder, scope: Scope, statement: ast.stmt, lines: list[str]) -> None:
    """With the usual blank lines around it, above any comment on the statement."""
    source, indent, row = scope.module.source, indent_of(scope, statement), statement.lineno
    while source.lines[row - 2].startswith(f"{indent}#"):
        row -= 1
    gap = 1 if indent else 2
    present = len(list(takewhile(lambda line: not line.strip(), reversed(source.lines[row - 1 - gap : row - 1]))))
    text = "".join(f"{indent}{line}\n" if line else "\n" for line in lines)
    builder.insert(source, Position(row, 1), "\n" * (gap - present) + text + "\n" * gap)


def _wrapper(builder: FixBuilder, site: NodeSite, node: Node, name: str) -> list[str]:
    function, state, scope = site.action.function, site.action.state, node.call.scope
    need_builtins(scope, "repr")
    task = builder.need_import(scope, "langgraph.func.task", is_member=True)
    if task in function.parameters:
        raise NoFix(
            f"the new code would call `{task}`, which means something else here", function, function.parameters[task]
        )
    others = [each for each in function.parameters if each not in (function.receiver, state)]
    settings = [_setting(site, read.input) for read in node_inputs(builder.facts.resolver, site.action).settings]
    given = [f"{each}={each}" for each in others]
    work = f"{text_of(scope, node.given.node)}({', '.join([state, *given])})"
    run = f"run({state}, repr([{', '.join(dict.fromkeys(settings))}]))"
    is_async, step = isinstance(function.node, ast.AsyncFunctionDef), indent_step(function)
    opening = "async def" if is_async else "def"
    return [
        f"{opening} {name}{_signature(site, node)}:",
        f"{step}@{task}(cache_policy={_policy(site, state)})",
        f"{step}{opening} run({state}, settings):",
        f"{step * 2}return {'await ' * is_async}{work}",
        "",
        f"{step}return {f'await {run}' if is_async else f'{run}.result()'}",
    ]


def _signature(site: NodeSite, node: Node) -> str:
    """The node's own, from whose annotations LangGraph takes its input schema and what to hand it."""
    function = site.action.function
    parameters = [each for name, each in function.parameters.items() if name != function.receiver]
    if function.module is node.call.scope.module:
        returns = f" -> {text_of(function, function.node.returns)}" if function.node.returns else ""
        return f"({', '.join(map(ast.unparse, parameters))}){returns}"
    if node.schema is not node.graph.schema:
        raise NoFix("the node's schema is not known by name where the graph is built", function, parameters[0])
    return f"({', '.join(each.arg for each in parameters)})"


def _policy(site: NodeSite, state: str) -> str:
    """A key function of the user's own gets the settings too."""
    policy = site.policy
    if not any(key.expr for key in site.keys):
        return text_of(policy.scope, policy.node)
    given = argument(policy.node, None, "key_func") if isinstance(policy.node, ast.Call) else None
    if not given or not isinstance(policy.node, ast.Call) or last_name(policy.node) != "CachePolicy":
        raise NoFix("the policy's key function takes no second argument", policy.scope, policy.node)
    key = f"{text_of(policy.scope, given)}({state})"
    if isinstance(given, ast.Lambda):
        state, key = ast.unparse(given.args), text_of(policy.scope, given.body)
    rest = [text_of(policy.scope, each) for each in policy.node.keywords if each.arg != "key_func"]
    own = f"key_func=lambda {state}, settings: repr(({key}, settings))"
    return f"{text_of(policy.scope, policy.node.func)}({', '.join([own, *rest])})"


def _setting(site: NodeSite, path: AccessPath) -> str:
    """An expression for a setting that raises nothing where the setting is absent."""
    function, source = site.action.function, site.function.module.source
    carrier, *rest = fields_of(path)
    name = quoted(source, rest[0]) if rest and rest[0] != ELEMENT else ""
    getter = path.name.removesuffix("()")
    if getter != path.name and not site.function.qualify(ast.Name(getter)).startswith("langgraph."):
        raise NoFix(f"`{getter}` is not imported where the graph is built", function, function.node)
    if carrier == "context" and (not name or path.path[1].startswith(".")):
        return f"getattr({path.name}.context, {name}, None)" if name else f"{path.name}.context"
    if not name:
        raise NoFix(f"the node reads all of `{carrier}`, which differs on every run", function, function.node)
    holder = f"({path.name}.context or {{}})" if carrier == "context" else f"{path.name}[{quoted(source, carrier)}]"
    return f"{holder}.get({name})"
