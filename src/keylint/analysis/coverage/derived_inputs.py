"""Local values that a key is made from. The key may take some pieces of one, and the value others."""

import ast

from keylint.analysis.dataflow.access_paths import AccessPath, Role
from keylint.analysis.dataflow.dependence import DependenceAnalysis, Sources
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.reaching_definitions import Definition
from keylint.analysis.sites.site import Site


def watched_locals(site: Site, dependencies: DependenceAnalysis) -> Sources:
    """Those that are picked apart or handed to a function, and are more than another name for an input."""
    found: dict[Definition | ast.expr, AccessPath] = {}
    function, seen = site.function, set()
    pending = [expr.outermost.node for expr in site.key]
    while pending:
        node = pending.pop()
        definition = ScopedExpr(node, function).definition()
        if definition is None:
            for child in ast.iter_child_nodes(node):
                inner = child.value if isinstance(child, ast.keyword) else child
                if isinstance(inner, ast.expr):
                    pending.append(inner)
                    taken = ScopedExpr(inner, function).definition()
                    if taken and _picks_from(node, inner) and _is_computed(ScopedExpr(inner, function), dependencies):
                        found[taken] = AccessPath("local", taken.name, function)
        elif definition not in seen:
            seen.add(definition)
            binding = definition.binding
            if binding and binding.value and binding.steps[-1:] and binding.steps[-1][1:-1].isdigit():
                if len(binding.steps) == 1 and _is_computed(ScopedExpr(binding.value, function), dependencies):
                    found[binding.value] = AccessPath("local", ast.unparse(binding.value), function)
            elif definition.value:
                pending.append(definition.value)
    return found


def _picks_from(node: ast.expr, part: ast.expr) -> bool:
    return isinstance(node, ast.Call) or (isinstance(node, ast.Attribute | ast.Subscript) and node.value is part)


def _is_computed(expr: ScopedExpr, dependencies: DependenceAnalysis) -> bool:
    return any(Role.SAME < read.role < Role.TEST for read in dependencies.of(expr) if read.input.kind == "parameter")
