"""The files that skipped work would have read and written, also where it only leaves its results on disk."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.dataflow.access_paths import DependenceSet
from keylint.analysis.dataflow.dependence import DependenceAnalysis
from keylint.analysis.models import file_io
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import expressions, flatten
from keylint.analysis.sites.site import Site

_DEPTH = 3
_LARGEST_CALLEE = 80


class SkippedBlock(NamedTuple):
    function: Function
    statements: list[ast.stmt]
    call_stack: tuple[Call, ...] = ()

    def calls(self) -> list[ast.Call]:
        inside = set(self.statements)
        return [call for statement, call in self.function.statement_index.calls if statement in inside]


def skipped_work(resolver: Resolver, site: Site) -> list[SkippedBlock]:
    """The way from the lookup to the last write, and the functions that are called on it."""
    last_row = max((write.node.end_lineno or 0 for write in site.writes), default=0)
    own = [statement for statement in flatten(site.miss) if statement.lineno <= last_row]
    found = [SkippedBlock(site.function, site.function.statements if site.decoration else own)]
    seen = {site.function}
    for stretch in found:
        for node in stretch.calls() if len(stretch.call_stack) < _DEPTH else ():
            call = resolver.call(stretch.function, node)
            if call and call.callee not in seen and len(call.callee.statements) <= _LARGEST_CALLEE:
                seen.add(call.callee)
                found.append(SkippedBlock(call.callee, call.callee.statements, (call, *stretch.call_stack)))
    return found


def files_read(dependencies: DependenceAnalysis, site: Site) -> DependenceSet:
    found: DependenceSet = {}
    for function, statements, call_stack in skipped_work(dependencies.resolver, site) if not site.inner else ():
        for node in (node for statement in statements for node in expressions(statement)):
            for read, expr in dependencies.of(ScopedExpr(node, function, call_stack)).items():
                if read.input.kind == "file":
                    found.setdefault(read, expr)
    return found


def files_written(resolver: Resolver, site: Site) -> Iterator[ScopedExpr]:
    for stretch in skipped_work(resolver, site):
        for call in stretch.calls():
            if path := file_io.written_path(stretch.function, call) or file_io.saved_path(stretch.function, call):
                yield ScopedExpr(path, stretch.function, stretch.call_stack)


def reader_of(path: ScopedExpr) -> ast.Call | None:
    """The call that reads a path."""
    nodes = ast.walk(path.scope.statement_tree.statement_of(path.node))
    return next((n for n in nodes if isinstance(n, ast.Call) and file_io.read_path(path.scope, n) is path.node), None)
