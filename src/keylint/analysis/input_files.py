"""The files that skipped work would have read, also where it only leaves its results on disk."""

import ast
from collections.abc import Sequence

from keylint.analysis.dependencies import Dependencies
from keylint.analysis.inputs import Reads
from keylint.analysis.scopes import Function
from keylint.analysis.site import Site
from keylint.analysis.syntax import flatten, work
from keylint.analysis.terms import Call, Term

_DEPTH = 3
_LARGEST_CALLEE = 80


def files_read(dependencies: Dependencies, site: Site) -> Reads:
    """On the way from a marker's test to its write."""
    found: Reads = {}
    seen = {site.function}

    def visit(function: Function, block: Sequence[ast.stmt], via: tuple[Call, ...], last_row: int) -> None:
        for node in (node for node in work(block) if node.lineno <= last_row):
            for read, term in dependencies.of(Term(node, function, via)).items():
                if read.input.kind == "file":
                    found.setdefault(read, term)
        inside = set(flatten(block)) if len(via) < _DEPTH else set()
        for statement, node in function.outline.calls:
            call = dependencies.names.call(function, node) if statement in inside and node.lineno <= last_row else None
            if call and call.callee not in seen and len(call.callee.statements) <= _LARGEST_CALLEE:
                seen.add(call.callee)
                visit(call.callee, call.callee.body, (call, *via), call.callee.node.end_lineno or 0)

    if site.writes and not site.inner:
        visit(site.function, site.miss, (), max(write.term.outermost.node.end_lineno or 0 for write in site.writes))
    return found
