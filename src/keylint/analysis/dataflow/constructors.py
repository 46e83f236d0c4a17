"""What a new object takes from its constructor's arguments."""

import ast

from keylint.analysis.dataflow.access_paths import AccessPath, Dependence, DependenceSet, Projection, Role
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import dotted, is_logging


def kept_fields(constructor: Function) -> dict[ast.expr, str]:
    """The reads of a parameter that only put it in an attribute, each with that attribute's name."""
    own = ((name.partition("."), found) for name, found in constructor.bindings.items())
    return {
        binding.value: field
        for (holder, _, field), found in own
        for binding in found
        if holder == constructor.receiver and binding.value and dotted(binding.value) in constructor.parameters
    }


def constructor_summary(constructor: Function) -> DependenceSet:
    """A parameter that is only kept is a part of the object. One that is never read, or only logged, is left out."""
    kept, found = kept_fields(constructor), DependenceSet()
    pending: list[ast.AST] = list(constructor.body)
    for node in pending:
        if isinstance(node, ast.Name):
            is_every = node.id in ("locals", "vars")
            for name in constructor.parameters if is_every else constructor.parameters.keys() & {node.id}:
                projection: Projection = "items" if constructor.parameters[name] is constructor.node.args.kwarg else ""
                read = Dependence(AccessPath("parameter", name, constructor), Role.OPERAND, projection)
                found.setdefault(read._replace(role=Role.PART) if node in kept else read, ScopedExpr(node, constructor))
        elif not (isinstance(node, ast.Expr) and is_logging(node.value)):
            pending += ast.iter_child_nodes(node)
    return {read: expr for read, expr in found.items() if not read.input.is_receiver}
