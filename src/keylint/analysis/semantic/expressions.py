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
            if len(given) == 1 and not self.via[0].callee.is_variadic(dotted(self.node)):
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


class Identities:
    """Numbers that are equal for expressions that compute the same thing, however they spell it."""

    def __init__(self) -> None:
        self._known: dict[tuple[Definition, tuple[Call, ...]], int] = {}

    def of(self, term: Term) -> int:
        node = unwrap(term.node)
        match node:
            case ast.Name():
                return self._variable(term.to(node), node.id)
            case ast.Constant():
                return hash(repr(node.value))
            case ast.Attribute():
                return hash((self.of(term.to(node.value)), node.attr))
            case ast.Call(func=func, args=[inner], keywords=[]) if last_name(func) in ("str", "Path", "fspath"):
                return self.of(term.to(inner))
        return self._parts(term, node)

    def _parts(self, term: Term, node: ast.AST) -> int:
        parts = (
            self.of(term.to(child)) if isinstance(child, ast.expr) else self._parts(term, child)
            for child in ast.iter_child_nodes(node)
            if not isinstance(child, ast.expr_context)
        )
        return hash((type(node), *list(parts)))

    def _variable(self, term: Term, name: str) -> int:
        definition = term.definition()
        owner = term.scope.owner_of(name) if definition is None else None
        if isinstance(owner, Function) and term.via and term.via[0].caller is owner:
            # A closure sees the variable as it is where it is called.
            at = ast.copy_location(ast.Name(name), term.via[0].node)
            return self._variable(Term(at, owner, term.via[1:]), name)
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
        if (definition, term.via) not in self._known:
            self._known[definition, term.via] = id(definition)
            given = term.argument() if definition.kind == "parameter" else None
            if origin := given or (definition.value and term.to(definition.value)):
                self._known[definition, term.via] = self.of(origin)
        return self._known[definition, term.via]
