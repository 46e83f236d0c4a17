"""Local variables that hold a `Send` until a loop or a multiplication repeats it."""

import ast
from typing import NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.loops import Loop, Placed, loops_around_name
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.scopes import Function


class Holder(NamedTuple):
    use: ast.Name
    """Where the variable is repeated."""
    loops: tuple[Loop, ...]
    is_only_use: bool


class Holders:
    def __init__(self, facts: Facts) -> None:
        self._resolver = facts.resolver
        self._uses: dict[Function, dict[ast.expr | None, list[ast.Name]]] = {}

    def of(self, call: Placed, loops: tuple[Loop, ...]) -> Holder | None:
        """Only where more loops are around the variable's use than the `loops` around the call."""
        scope = call.scope
        if not isinstance(scope, Function) or not isinstance(
            scope.statement_tree.statement_of(call.node), ast.Assign | ast.AnnAssign
        ):
            return None
        uses = self._uses_in(scope).get(call.node, [])
        found = (Holder(use, loops_around_name(self._resolver, scope, use), len(uses) == 1) for use in uses)
        return next((each for each in found if len(each.loops) > len(loops)), None)

    def _uses_in(self, function: Function) -> dict[ast.expr | None, list[ast.Name]]:
        """The reads of local variables, by the expression that they stand for."""
        if function not in self._uses:
            found = self._uses[function] = dict[ast.expr | None, list[ast.Name]]()
            for node in parents_in(function):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                    definition = ScopedExpr(node, function).definition()
                    for origin in definition.origins() if definition else ():
                        found.setdefault(origin.value, []).append(node)
        return self._uses[function]
