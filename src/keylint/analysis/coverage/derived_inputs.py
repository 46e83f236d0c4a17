"""Local values that a key is made from. The key may take some pieces of one, and the value others."""

import ast

from keylint.analysis.dataflow.access_paths import Input, Role
from keylint.analysis.dataflow.dependence import Dependencies, Watched
from keylint.analysis.semantic.expressions import Term
from keylint.analysis.sites.site import Site


def watched_locals(site: Site, dependencies: Dependencies) -> Watched:
    """Those that are picked apart or handed to a function, and are more than another name for an input."""
    found: Watched = {}
    function, seen = site.function, set()
    pending = [term.outermost.node for term in site.key]
    while pending:
        node = pending.pop()
        definition = Term(node, function).definition()
        if definition is None:
            for child in ast.iter_child_nodes(node):
                inner = child.value if isinstance(child, ast.keyword) else child
                if isinstance(inner, ast.expr):
                    pending.append(inner)
                    taken = Term(inner, function).definition()
                    if taken and _picks_from(node, inner) and _is_computed(Term(inner, function), dependencies):
                        found[taken] = Input("local", taken.name, function)
        elif definition not in seen:
            seen.add(definition)
            binding = definition.binding
            if binding and binding.value and binding.steps[-1:] and binding.steps[-1][1:-1].isdigit():
                if len(binding.steps) == 1 and _is_computed(Term(binding.value, function), dependencies):
                    found[binding.value] = Input("local", ast.unparse(binding.value), function)
            elif definition.value:
                pending.append(definition.value)
    return found


def _picks_from(node: ast.expr, part: ast.expr) -> bool:
    return isinstance(node, ast.Call) or (isinstance(node, ast.Attribute | ast.Subscript) and node.value is part)


def _is_computed(term: Term, dependencies: Dependencies) -> bool:
    return any(Role.SAME < read.role < Role.TEST for read in dependencies.of(term) if read.input.kind == "parameter")
