"""An expression together with where it stands, and the calls through which it was reached."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.semantic.reaching_definitions import Definition
from keylint.analysis.semantic.scopes import Function, Scope
from keylint.analysis.semantic.syntax import dotted, is_none, last_name, spelling, unwrap


class Call:
    """A call whose function is in view, with the arguments that each of its parameters may get."""

    __slots__ = ("arguments", "callee", "caller", "items", "node")

    def __init__(self, node: ast.expr, caller: Scope, callee: Function, receiver: ast.expr | None = None) -> None:
        self.node, self.caller, self.callee = node, caller, callee
        self.arguments: dict[str, list[ast.expr]] = {}
        self.items: dict[tuple[str, str], ast.expr] = {}
        """What is known to be at a step of `*args` or `**kwargs`."""
        own = callee.node.args
        waiting = [parameter.arg for parameter in own.posonlyargs + own.args]
        given, keywords = (node.args, node.keywords) if isinstance(node, ast.Call) else ([], [])
        for value in [receiver, *given] if receiver else given:
            rest = [own.vararg.arg] if own.vararg else []
            if isinstance(value, ast.Starred):
                self._give(waiting + rest, value.value)
            elif waiting:
                self._give([waiting.pop(0)], value)
            elif rest:
                if not any(isinstance(other, ast.Starred) for other in given):
                    self.items[rest[0], f"[{len(self.arguments.get(rest[0], ()))}]"] = value
                self._give(rest, value)
        for keyword in keywords:
            rest = [own.kwarg.arg] if own.kwarg else []
            if keyword.arg in callee.parameters:
                self._give([keyword.arg], keyword.value)
            elif keyword.arg:
                self.items.update({(name, f"[{keyword.arg!r}]"): keyword.value for name in rest})
                self._give(rest, keyword.value)
            else:
                named = waiting + [parameter.arg for parameter in own.kwonlyargs]
                self._give([name for name in named if name not in self.arguments] + rest, keyword.value)

    def _give(self, names: list[str], value: ast.expr) -> None:
        for name in names:
            self.arguments.setdefault(name, []).append(value)


class ScopedExpr(NamedTuple):
    node: ast.expr
    scope: Scope
    call_stack: tuple[Call, ...] = ()
    """The calls that lead here from the function under study, the innermost first."""

    def to(self, node: ast.expr) -> "ScopedExpr":
        """Another expression in the same place."""
        return ScopedExpr(node, self.scope, self.call_stack)

    @property
    def text(self) -> str:
        return spelling(self.node)

    @property
    def outermost(self) -> "ScopedExpr":
        """The expression that stands for this one in the function under study."""
        return ScopedExpr(self.call_stack[-1].node, self.call_stack[-1].caller) if self.call_stack else self

    def definition(self) -> Definition | None:
        """What a local variable holds here."""
        if isinstance(self.scope, Function) and isinstance(self.node, ast.Name) and self.scope.binds(self.node.id):
            return self.scope.reaching.at(self.node.id, self.node)
        return None

    def argument(self) -> "ScopedExpr | None":
        """For a helper's parameter, the one expression that the caller gave for it."""
        if self.call_stack and self.call_stack[0].callee is self.scope:
            given = self.call_stack[0].arguments.get(dotted(self.node), [])
            if len(given) == 1 and not self.call_stack[0].callee.is_variadic(dotted(self.node)):
                return ScopedExpr(given[0], self.call_stack[0].caller, self.call_stack[1:])
        return None

    def definition_chain(self) -> Iterator["ScopedExpr"]:
        """This term, then what it stands for, as long as that is one assignment or one argument."""
        expr: ScopedExpr | None = self.to(unwrap(self.node))
        seen = set()
        while expr and expr.node not in seen:
            yield expr
            seen.add(expr.node)
            definition = expr.definition()
            if definition and definition.value:
                expr = expr.to(unwrap(definition.value))
            else:
                expr = expr.argument() if definition and definition.kind == "parameter" else None

    def resolved(self) -> "ScopedExpr":
        *_, last = self.definition_chain()
        return last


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
