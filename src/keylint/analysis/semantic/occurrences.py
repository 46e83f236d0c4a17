"""Every place where a function, or code nested in it, names one of its variables."""

import ast
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from keylint.analysis.semantic.scopes import Class, Function
from keylint.analysis.semantic.syntax import FunctionNode, Located, dotted, last_name, start, string

OccurrenceKind = Literal["read", "bind", "delete", "declare"]

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_CONSUMERS = frozenset({"tuple", "list", "set", "frozenset", "dict", "sorted", "any", "all", "sum", "min", "max"})


class Occurrence(NamedTuple):
    node: Located
    """A name, or the statement, handler or pattern that spells it."""
    use: OccurrenceKind
    parent: ast.AST
    is_deferred: bool
    """In a closure or a generator, which may run at any later time."""
    text: ast.expr | None
    """The outermost f-string around it."""

    @property
    def anchor(self) -> Located:
        """Before Python 3.12, positions inside an f-string can be wrong."""
        return self.text or self.node


class _Context(NamedTuple):
    function: Function
    is_deferred: bool = False
    text: ast.expr | None = None
    is_hidden: bool = False
    """By a class's variable of the same name, which its methods do not see."""


def occurrences(function: Function, name: str) -> list[Occurrence]:
    """In source order. An augmented assignment both reads and binds."""
    walk = _Walk(name)
    walk.each(function.body, function.node, _Context(function))
    return sorted(walk.found, key=lambda occurrence: start(occurrence.anchor))


def is_read_by_name(function: Function, name: str) -> bool:
    """Whether code may find the variable through a string: `locals()`, `eval`, or `@name` in a data frame's query."""
    for node in ast.walk(function.node):
        if isinstance(node, ast.Call):
            called = last_name(node.func)
            if called in ("_getframe", "currentframe") or dotted(node.func) in ("eval", "exec"):
                return True
            if called in ("locals", "vars", "dir") and not node.args:
                return True
            if called in ("query", "eval") and any(f"@{name}" in string(inner) for inner in ast.walk(node)):
                return True
    return False


class _Walk:
    def __init__(self, name: str) -> None:
        self._name = name
        self.found: list[Occurrence] = []

    def each(self, nodes: Iterable[ast.AST | None], parent: ast.AST, context: _Context) -> None:
        for node in nodes:
            if isinstance(node, ast.Name):
                if node.id == self._name:
                    self._add(node, _uses(node, parent), parent, context)
            elif node:
                self._visit(node, parent, context)

    def _add(self, node: Located, uses: Iterable[OccurrenceKind], parent: ast.AST, context: _Context) -> None:
        if not context.is_hidden:
            self.found += (Occurrence(node, use, parent, context.is_deferred, context.text) for use in uses)

    def _visit(self, node: ast.AST, parent: ast.AST, context: _Context) -> None:
        if isinstance(node, ast.stmt | ast.ExceptHandler | ast.pattern) and self._name in _spelled(node):
            self._add(node, ["declare" if isinstance(node, ast.Nonlocal) else "bind"], parent, context)
        if isinstance(node, FunctionNode | ast.ClassDef):
            self._definition(node, context)
        elif isinstance(node, ast.Lambda):
            self.each([node.args], node, context)
            if not _lambda_binds(node, self._name):
                self.each([node.body], node, context._replace(is_deferred=True, is_hidden=False))
        elif isinstance(node, _COMPREHENSIONS):
            self._comprehension(node, parent, context)
        else:
            if type(node).__name__ in ("JoinedStr", "TemplateStr") and isinstance(node, ast.expr):
                context = context._replace(text=context.text or node)
            self.each(ast.iter_child_nodes(node), node, context)

    def _definition(self, node: FunctionNode | ast.ClassDef, context: _Context) -> None:
        body = set(node.body)
        self.each((child for child in ast.iter_child_nodes(node) if child not in body), node, context)
        inner = _scope_of(context.function, node)
        declared = inner.statement_index.declared.get(self._name)
        is_own = declared == "global" or (declared is None and inner.binds(self._name))
        if isinstance(inner, Class):
            self.each(node.body, node, context._replace(is_deferred=True, is_hidden=is_own))
        elif not is_own:
            self.each(node.body, node, _Context(inner, is_deferred=True))

    def _comprehension(
        self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp, parent: ast.AST, context: _Context
    ) -> None:
        first, *others = node.generators
        self.each([first.iter], first, context)
        targets = (inner for generator in node.generators for inner in ast.walk(generator.target))
        if not any(_is_store(inner, self._name) for inner in targets):
            is_used_up = isinstance(parent, ast.Call) and last_name(parent.func) in _CONSUMERS
            is_lazy = context.is_deferred or (isinstance(node, ast.GeneratorExp) and not is_used_up)
            results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
            parts = [first.target, *first.ifs, *others, *results]
            self.each(parts, node, context._replace(is_deferred=is_lazy, is_hidden=False))


def _scope_of(function: Function, node: ast.AST) -> Function | Class:
    """A definition in a function, or in the classes that it defines."""
    pending: list[Function | Class] = [function]
    while node not in (scope := pending.pop()).children:
        pending += (child for child in scope.children.values() if isinstance(child, Class))
    return scope.children[node]


def _uses(node: ast.Name, parent: ast.AST) -> list[OccurrenceKind]:
    if isinstance(node.ctx, ast.Load):
        return ["read"]
    if isinstance(node.ctx, ast.Del):
        return ["delete"]
    if isinstance(parent, ast.AnnAssign) and not parent.value:
        return ["declare"]
    return ["read", "bind"] if isinstance(parent, ast.AugAssign) else ["bind"]


def _spelled(node: ast.AST) -> Iterator[str | None]:
    """The variables that a node names without an `ast.Name`."""
    if isinstance(node, ast.Nonlocal):
        yield from node.names
    elif isinstance(node, ast.Import | ast.ImportFrom):
        yield from (alias.asname or alias.name.partition(".")[0] for alias in node.names)
    elif isinstance(node, ast.MatchMapping):
        yield node.rest
    elif isinstance(node, FunctionNode | ast.ClassDef | ast.ExceptHandler | ast.MatchAs | ast.MatchStar):
        yield node.name


def _is_store(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store)


def _lambda_binds(node: ast.Lambda, name: str) -> bool:
    own = node.args
    if any(arg and arg.arg == name for arg in (*own.posonlyargs, *own.args, own.vararg, *own.kwonlyargs, own.kwarg)):
        return True
    return any(isinstance(inner, ast.NamedExpr) and inner.target.id == name for inner in ast.walk(node.body))
