"""An expression together with where it stands, and the calls through which it was reached."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.semantic.reaching_definitions import Definition
from keylint.analysis.semantic.scopes import Function, Scope
from keylint.analysis.semantic.syntax import dotted, spelling, unwrap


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

    def called_from(self, call: Call) -> "ScopedExpr":
        """An expression of the callee's, as the caller sees it."""
        return ScopedExpr(self.node, self.scope, (*self.call_stack, call))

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
