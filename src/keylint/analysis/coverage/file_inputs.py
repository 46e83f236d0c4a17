"""The files that skipped work would have read and written, also where it only leaves its results on disk."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.dataflow.access_paths import Reads
from keylint.analysis.dataflow.dependence import Dependencies
from keylint.analysis.models import file_io
from keylint.analysis.semantic.expressions import Call, Term
from keylint.analysis.semantic.resolver import Names
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import expressions, flatten
from keylint.analysis.sites.site import Site

_DEPTH = 3
_LARGEST_CALLEE = 80


class Stretch(NamedTuple):
    function: Function
    statements: list[ast.stmt]
    via: tuple[Call, ...] = ()

    def calls(self) -> list[ast.Call]:
        inside = set(self.statements)
        return [call for statement, call in self.function.outline.calls if statement in inside]


def skipped_work(names: Names, site: Site) -> list[Stretch]:
    """The way from the lookup to the last write, and the functions that are called on it."""
    last_row = max((write.node.end_lineno or 0 for write in site.writes), default=0)
    own = [statement for statement in flatten(site.miss) if statement.lineno <= last_row]
    found = [Stretch(site.function, site.function.statements if site.decoration else own)]
    seen = {site.function}
    for stretch in found:
        for node in stretch.calls() if len(stretch.via) < _DEPTH else ():
            call = names.call(stretch.function, node)
            if call and call.callee not in seen and len(call.callee.statements) <= _LARGEST_CALLEE:
                seen.add(call.callee)
                found.append(Stretch(call.callee, call.callee.statements, (call, *stretch.via)))
    return found


def files_read(dependencies: Dependencies, site: Site) -> Reads:
    found: Reads = {}
    for function, statements, via in skipped_work(dependencies.names, site) if not site.inner else ():
        for node in (node for statement in statements for node in expressions(statement)):
            for read, term in dependencies.of(Term(node, function, via)).items():
                if read.input.kind == "file":
                    found.setdefault(read, term)
    return found


def files_written(names: Names, site: Site) -> Iterator[Term]:
    for stretch in skipped_work(names, site):
        for call in stretch.calls():
            if path := file_io.written_path(stretch.function, call) or file_io.saved_path(stretch.function, call):
                yield Term(path, stretch.function, stretch.via)


def reader_of(path: Term) -> ast.Call | None:
    """The call that reads a path."""
    nodes = ast.walk(path.scope.layout.statement_of(path.node))
    return next((n for n in nodes if isinstance(n, ast.Call) and file_io.read_path(path.scope, n) is path.node), None)
