"""An expression together with where it stands, and the calls through which it was reached."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.flow import Definition
from keylint.analysis.scopes import Function, Scope
from keylint.analysis.syntax import dotted, spelling, unwrap


class Call:
    """A call whose function is in view, with the arguments that each of its parameters may get."""

    __slots__ = ("arguments", "callee", "caller", "node")

    def __init__(self, node: ast.expr, caller: Scope, callee: Function, receiver: ast.expr | None = None) -> None:
        self.node, self.caller, self.callee = node, caller, callee
        self.arguments: dict[str, list[ast.expr]] = {}
        own = callee.node.args
        waiting = [parameter.arg for parameter in own.posonlyargs + own.args]
        given, keywords = (node.args, node.keywords) if isinstance(node, ast.Call) else ([], [])
        for value in [receiver, *given] if receiver else given:
            rest = [own.vararg.arg] if own.vararg else []
            if isinstance(value, ast.Starred):
                self._give(waiting + rest, value.value)
            else:
                self._give([waiting.pop(0)] if waiting else rest, value)
        for keyword in keywords:
            rest = [own.kwarg.arg] if own.kwarg else []
            if keyword.arg:
                self._give([keyword.arg] if keyword.arg in callee.parameters else rest, keyword.value)
            else:
                named = waiting + [parameter.arg for parameter in own.kwonlyargs]
                self._give([name for name in named if name not in self.arguments] + rest, keyword.value)

    def _give(self, names: list[str], value: ast.expr) -> None:
        for name in names:
            self.arguments.setdefault(name, []).append(value)


class Term(NamedTuple):
    node: ast.expr
    scope: Scope
    via: tuple[Call, ...] = ()
    """The calls that lead here from the function under study, the innermost first."""

    def to(self, node: ast.expr) -> "Term":
        """Another expression in the same place."""
        return Term(node, self.scope, self.via)

    @property
    def text(self) -> str:
        return spelling(self.node)

    @property
    def outermost(self) -> "Term":
        """The expression that stands for this one in the function under study."""
        return Term(self.via[-1].node, self.via[-1].caller) if self.via else self

    def definition(self) -> Definition | None:
        """What a local variable holds here."""
        if isinstance(self.scope, Function) and isinstance(self.node, ast.Name) and self.scope.binds(self.node.id):
            return self.scope.flow.at(self.node.id, self.node)
        return None

    def argument(self) -> "Term | None":
        """For a helper's parameter, the one expression that the caller gave for it."""
        if self.via and self.via[0].callee is self.scope:
            given = self.via[0].arguments.get(dotted(self.node), [])
            if len(given) == 1:
                return Term(given[0], self.via[0].caller, self.via[1:])
        return None

    def trail(self) -> Iterator["Term"]:
        """This term, then what it stands for, as long as that is one assignment or one argument."""
        term: Term | None = self.to(unwrap(self.node))
        seen = set()
        while term and term.node not in seen:
            yield term
            seen.add(term.node)
            definition = term.definition()
            if definition and definition.value:
                term = term.to(unwrap(definition.value))
            else:
                term = term.argument() if definition and definition.kind == "parameter" else None

    def resolved(self) -> "Term":
        *_, last = self.trail()
        return last
