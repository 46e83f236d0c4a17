"""What a node's result depends on: fields of its input, and the settings of the run."""

import ast
from typing import NamedTuple

from keylint.analysis.dataflow.access_paths import (
    LOSSLESS_PROJECTIONS,
    AccessPath,
    Dependence,
    DependenceSet,
    Role,
    select_field,
    taint_source,
)
from keylint.analysis.dataflow.dependence import DependenceAnalysis, Locals
from keylint.analysis.langgraph.actions import Action
from keylint.analysis.langgraph.library import is_langgraph
from keylint.analysis.langgraph.policies import fields_of
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Scope
from keylint.analysis.semantic.syntax import dotted, last_name, string, targets

_CONFIG, _RUNTIME = taint_source("get_config()"), taint_source("get_runtime()")
_SETTINGS = {"config": ("configurable", "metadata"), "runtime": ("context",)}


class NodeInputs(NamedTuple):
    fields: DependenceSet
    whole: ScopedExpr | None
    """A place where all of the input feeds the result."""
    settings: DependenceSet
    """From `config` and the runtime context. Handing `config` on to a model or a tool is not among them."""
    others: DependenceSet
    """Its other parameters, and those of the functions around it."""


def node_inputs(resolver: Resolver, action: Action) -> NodeInputs:
    fields: DependenceSet = {}
    settings: DependenceSet = {}
    others: DependenceSet = {}
    whole = None
    written = _written_first(action)
    for read, expr in _RunDependencies(resolver).summary(action.function).items():
        found, path = read.input, fields_of(read.input)
        is_parameter = found.kind == "parameter" and found.owner is action.function
        if read.role is Role.NOT_IN_RESULT:
            continue
        if is_parameter and found.name == action.state:
            if path and path[0] not in (ELEMENT, "__class__", *written):
                fields[read] = expr
            elif not path and read.projection in LOSSLESS_PROJECTIONS:
                whole = whole or expr
        elif (is_parameter and found.name in _SETTINGS and action.state) or found.root in (_CONFIG, _RUNTIME):
            if is_setting(found):
                settings[read] = expr
        elif found.kind == "parameter":
            others[read] = expr
    return NodeInputs(fields, whole, settings, others)


def is_setting(found: AccessPath) -> bool:
    """Whether a read of `config` or of the runtime is of the part that callers fill."""
    carriers = _SETTINGS.get(found.name.removeprefix("get_").removesuffix("()"), ())
    return bool(found.path) and fields_of(found)[0] in carriers


class _RunDependencies(DependenceAnalysis):
    def _call(self, node: ast.Call, scope: Scope, local: Locals) -> DependenceSet:
        name, here = last_name(node.func), ScopedExpr(node, scope)
        if name in ("get_config", "get_runtime") and is_langgraph(self.resolver, scope, node.func, name):
            return {Dependence(taint_source(f"{name}()")): here}
        if name == "ensure_config" and node.args:
            return self._reads(node.args[0], scope, local)
        if name == "from_runnable_config" and node.args:
            # LangGraph's templates give this name to the method that makes an object of `config["configurable"]`.
            return select_field(self._reads(node.args[0], scope, local), "['configurable']", here)
        return super()._call(node, scope, local)

    def _item(self, node: ast.expr, holder: ast.expr, index: ast.expr, scope: Scope, local: Locals) -> DependenceSet:
        field = self.resolver.constant(scope, index) if isinstance(index, ast.Name | ast.Attribute) else ""
        return super()._item(node, holder, ast.Constant(field) if field else index, scope, local)


def _written_first(action: Action) -> set[str]:
    """Fields that the node sets before it reads them, so that their incoming values do not matter."""
    written: set[str] = set()
    mentioned: set[str] = set()
    for statement in action.function.body:
        own = {_field(target, action.state) for target in targets(statement)}
        if isinstance(statement, ast.Assign):
            mentioned.update(_field(node, action.state) for node in ast.walk(statement.value))
            written |= own - mentioned
        mentioned.update(_field(node, action.state) for node in ast.walk(statement))
    return written


def _field(node: ast.AST, state: str) -> str:
    match node:
        case ast.Subscript(value=holder, slice=key) | ast.Call(func=ast.Attribute(holder, "get"), args=[key, *_]):
            return string(key) if dotted(holder) == state else ""
        case ast.Attribute(value=holder, attr=field):
            return field if dotted(holder) == state else ""
    return ""
