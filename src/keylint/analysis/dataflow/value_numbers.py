"""Value numbering: tells whether two expressions compute the same thing."""

import ast

from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.reaching_definitions import Definition
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import is_none, last_name, unwrap


class ValueNumbering:
    """Numbers that are equal for expressions that compute the same thing, however they spell it."""

    def __init__(self) -> None:
        self._known: dict[tuple[Definition, tuple[Call, ...]], int] = {}

    def of(self, expr: ScopedExpr) -> int:
        node = unwrap(expr.node)
        match node:
            case ast.Name():
                return self._variable(expr.to(node), node.id)
            case ast.Constant():
                return hash(repr(node.value))
            case ast.Attribute():
                return hash((self.of(expr.to(node.value)), node.attr))
            case ast.Call(func=func, args=[inner], keywords=[]) if last_name(func) in ("str", "Path", "fspath"):
                return self.of(expr.to(inner))
        return self._parts(expr, node)

    def _parts(self, expr: ScopedExpr, node: ast.AST) -> int:
        parts = (
            self.of(expr.to(child)) if isinstance(child, ast.expr) else self._parts(expr, child)
            for child in ast.iter_child_nodes(node)
            if not isinstance(child, ast.expr_context)
        )
        return hash((type(node), *list(parts)))

    def _variable(self, expr: ScopedExpr, name: str) -> int:
        definition = expr.definition()
        owner = expr.scope.owner_of(name) if definition is None else None
        if isinstance(owner, Function) and expr.call_stack and expr.call_stack[0].caller is owner:
            # A closure sees the variable as it is where it is called.
            at = ast.copy_location(ast.Name(name), expr.call_stack[0].node)
            return self._variable(ScopedExpr(at, owner, expr.call_stack[1:]), name)
        if definition is None or definition.kind == "outer":
            return hash(name)
        if definition.previous and not definition.binding:
            # A name that is set on some paths only is the same wherever it is set.
            origins = [
                origin for origin in definition.origins() if origin.kind != "outer" and not is_none(origin.value)
            ]
            if len(origins) != 1:
                return hash(frozenset(origins))
            definition = origins[0]
        if (definition, expr.call_stack) not in self._known:
            self._known[definition, expr.call_stack] = id(definition)
            given = expr.argument() if definition.kind == "parameter" else None
            if origin := given or (definition.value and expr.to(definition.value)):
                self._known[definition, expr.call_stack] = self.of(origin)
        return self._known[definition, expr.call_stack]
