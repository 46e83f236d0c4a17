"""The loop variables on which an expression depends."""

import ast
from collections.abc import Iterator, Sequence

from keylint.analysis.dataflow.access_paths import (
    AccessPath,
    Dependence,
    DependenceSet,
    Role,
    merge,
    taint_source,
    with_role,
)
from keylint.analysis.dataflow.dependence import DependenceAnalysis, Locals
from keylint.analysis.langgraph.loops import Loop, multiplied, names_in
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.reaching_definitions import Definition
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function, Scope
from keylint.analysis.semantic.syntax import dotted, flatten, last_name, unwrap, within

UNIQUE = taint_source("unique")
"""A value that is new on every turn: a counter, a clock or a random draw."""

_FRESH_CALLS = frozenset({"next", "uuid1", "uuid4", "uuid7", "token_hex", "token_urlsafe", "urandom"})
_FRESH_MODULES = ("random.", "time.", "secrets.", "numpy.random.")
_ADVANCING = frozenset({"append", "add", "extend", "pop", "popleft"})


def variable(loop: Loop, name: str) -> AccessPath:
    """The input that stands for one of a loop's variables."""
    return taint_source(f"{name}@{id(loop.target)}")


def reads_of(loop: Loop, reads: DependenceSet) -> list[Dependence]:
    """Those that are of the loop's own variables."""
    own = {variable(loop, name) for name in loop.names}
    return [read for read in reads if read.input.root in own]


def is_unique(reads: DependenceSet) -> bool:
    return any(read.input.root == UNIQUE and read.role < Role.TEST and not read.conditional for read in reads)


class LoopDependence(DependenceAnalysis):
    def __init__(self, resolver: Resolver, scope: Scope, loops: Sequence[Loop]) -> None:
        super().__init__(resolver)
        self.scope, self._loops = scope, loops
        self._advancing = {name for loop in loops[:1] for each in loop.statements for name in _advanced(each)}
        self._advancing -= {name for loop in loops for name in loop.names}

    @lazy
    def assigned(self) -> set[str]:
        """The names that the loops' own statements bind."""
        statements = flatten(loop.extent for loop in self._loops[:1] if isinstance(loop.extent, ast.stmt))
        return {binding.name for statement in statements for binding in self.scope.bound_by(statement)}

    def reaches(self, loop: Loop, reads: DependenceSet) -> bool:
        """Whether the reads depend on a loop, directly or by the items of a loop inside it."""
        found = dict(reads)
        for inner in reversed(self._loops[self._loops.index(loop) + 1 :]):
            if inner.iterable and reads_of(inner, found):
                merge(found, self.of(ScopedExpr(inner.iterable, self.scope)))
        return bool(reads_of(loop, found))

    def _of_variable(self, loop: Loop, name: str, here: ScopedExpr) -> DependenceSet:
        copies = multiplied(loop.iterable) if loop.iterable else None
        return self.of(ScopedExpr(copies[0], self.scope)) if copies else {Dependence(variable(loop, name)): here}

    def _name(self, node: ast.Name, scope: Scope) -> DependenceSet:
        for loop in reversed(self._loops if scope is self.scope else ()):
            if isinstance(loop.extent, ast.stmt) or not within(node, loop.extent):
                continue
            if node.id in loop.names and not (loop.iterable and within(node, loop.iterable)):
                return self._of_variable(loop, node.id, ScopedExpr(node, scope))
            for walrus in (inner for test in loop.tests for inner in ast.walk(test)):
                if isinstance(walrus, ast.NamedExpr) and walrus.target.id == node.id and not within(node, walrus):
                    return self._reads(walrus.value, scope, {})
        return super()._name(node, scope)

    def _definition(self, definition: Definition, function: Function, here: ScopedExpr) -> DependenceSet:
        for loop in self._loops:
            if definition.binding and loop.target and definition.binding.statement is loop.extent:
                return self._of_variable(loop, definition.name, here)
            is_head = definition.kind == "merge" and any(_is_header(test, loop) for test in definition.operands[:1])
            if is_head and definition.name in self._advancing:
                return merge({Dependence(UNIQUE): here}, super()._definition(definition, function, here))
        return super()._definition(definition, function, here)

    def _reads(self, node: ast.AST, scope: Scope, local: Locals) -> DependenceSet:
        reads = super()._reads(node, scope, local)
        match node:
            case ast.BinOp(left=left, op=ast.Mod() | ast.FloorDiv()) if not isinstance(left, ast.Constant):
                return with_role(reads, Role.TEST)
        return reads

    def _item(self, node: ast.expr, holder: ast.expr, index: ast.expr, scope: Scope, local: Locals) -> DependenceSet:
        """An index only chooses: `items[i]` can be the same for two values of `i`."""
        reads = super()._item(node, holder, index, scope, local)
        chooser = {read.input for read in self._reads(index, scope, local)}
        chooser -= {read.input for read in self._reads(holder, scope, local)}
        return {read._replace(role=Role.TEST) if read.input in chooser else read: at for read, at in reads.items()}

    def _call(self, node: ast.Call, scope: Scope, local: Locals) -> DependenceSet:
        reads = super()._call(node, scope, local)
        is_fresh = last_name(node.func) in _FRESH_CALLS or scope.qualify(node.func).startswith(_FRESH_MODULES)
        match node.func:
            case ast.Attribute(value=ast.Subscript(slice=ast.Slice()), attr="count"):
                is_fresh = True
        is_in_loop = scope is self.scope and within(node, self._loops[-1].extent)
        # In `[item] * count`, the item is made once.
        is_in_loop &= not self._loops[-1].makes_copies
        return merge({Dependence(UNIQUE): ScopedExpr(node, scope)}, reads) if is_fresh and is_in_loop else reads


def _is_header(test: ast.expr, loop: Loop) -> bool:
    return test is (loop.extent.test if isinstance(loop.extent, ast.While) else loop.iterable)


def _advanced(statement: ast.stmt) -> Iterator[str]:
    """The variable that a statement counts up or lets grow."""
    match statement:
        case ast.AugAssign(target=target, op=ast.Add() | ast.Sub()):
            yield _root(target)
        case ast.Assign(targets=[target], value=ast.BinOp(op=ast.Add()) as value) if _root(target) in names_in(value):
            yield _root(target)
        case ast.Expr(value=value) if isinstance(call := unwrap(value), ast.Call):
            if isinstance(call.func, ast.Attribute) and call.func.attr in _ADVANCING:
                yield _root(call.func.value)


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Subscript):
        node = node.value
    return dotted(node)
