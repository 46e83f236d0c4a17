"""The files that skipped work would have read and written, also where it only leaves its results on disk."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.dataflow.access_paths import AccessPath, Dependence, DependenceSet, Role
from keylint.analysis.dataflow.dependence import DependenceAnalysis
from keylint.analysis.models import file_io
from keylint.analysis.models.operations import PROCESS_RUNNERS
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import dotted, expressions, flatten, last_name, unwrap
from keylint.analysis.semantic.values import alternatives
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
            first = resolver.call(stretch.function, node)
            for call in (first, *resolver.overriding_calls(first)) if first else ():
                if call.callee not in seen and len(call.callee.statements) <= _LARGEST_CALLEE:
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
            for path in _given_to_process(dependencies.resolver, ScopedExpr(unwrap(node), function, call_stack)):
                found.setdefault(Dependence(AccessPath("file", path.text, function), Role.OPERAND), path)
    return found


def _given_to_process(resolver: Resolver, expr: ScopedExpr) -> Iterator[ScopedExpr]:
    """The paths on a child process's command line, but for those in a folder made here, which take its output."""
    call = expr.node
    if not isinstance(call, ast.Call) or not call.args or expr.scope.qualify(call.func) not in PROCESS_RUNNERS:
        return
    made = (each for _, each in expr.scope.statement_index.calls if last_name(each.func) in ("mkdir", "makedirs"))
    folders = {dotted(each.args[0] if each.args else getattr(each.func, "value", each)) for each in made} - {""}
    for node in getattr(expr.to(call.args[0]).resolved().node, "elts", [])[1:]:
        path = expr.to(node.args[0] if isinstance(node, ast.Call) and last_name(node) == "str" and node.args else node)
        is_output = any(dotted(inner) in folders for inner in ast.walk(path.resolved().node))
        if not is_output and dotted(path.node) not in folders and all(map(_is_path, alternatives(resolver, path))):
            yield path


def _is_path(expr: ScopedExpr) -> bool:
    match expr.node:
        case ast.BinOp(op=ast.Div()):
            return True
        case ast.Call(func=func):
            return expr.scope.qualify(func) in ("pathlib.Path", "os.path.join")
    return False


def files_written(resolver: Resolver, site: Site) -> Iterator[ScopedExpr]:
    for stretch in skipped_work(resolver, site):
        for call in stretch.calls():
            if path := file_io.written_path(stretch.function, call) or file_io.saved_path(stretch.function, call):
                yield ScopedExpr(path, stretch.function, stretch.call_stack)


def reader_of(path: ScopedExpr) -> ast.Call | None:
    """The call that reads a path."""
    nodes = ast.walk(path.scope.statement_tree.statement_of(path.node))
    return next((n for n in nodes if isinstance(n, ast.Call) and file_io.read_path(path.scope, n) is path.node), None)
