"""Stamps beside a store: `if self.rows is None or self.rows_for != query` keys the slot by `query`."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.syntax import atoms, dotted, last_name, start, string
from keylint.analysis.sites.site import Site


class VersionField(NamedTuple):
    name: str
    """The attribute or the outer variable that keeps the stamp."""
    current: ScopedExpr
    """What it is compared with."""
    test: ast.Compare


def tests_before_work(site: Site) -> Iterator[ast.If]:
    """The guard, and the branches that come before the store is filled."""
    ends = [start(node) for node in (site.node, *(write.node for write in site.writes))]
    for branch in site.function.statement_index.branches if site.guard else ():
        if isinstance(branch, ast.If) and start(branch) <= max(ends):
            yield branch


def version_fields(site: Site) -> list[VersionField]:
    function, own = site.function, last_name(site.lookup.store.node)
    found = []
    for branch in tests_before_work(site):
        resolved = (ScopedExpr(atom, function).resolved().node for atom in atoms(branch.test))
        for test in (atom for node in resolved for atom in atoms(node) if isinstance(atom, ast.Compare)):
            for saved, current in ((test.left, test.comparators[0]), (test.comparators[0], test.left)):
                name = _saved_name(ScopedExpr(saved, function).resolved().node)
                if name != own and name in function.statement_index.written and not isinstance(current, ast.Constant):
                    found.append(VersionField(name, ScopedExpr(current, function), test))
    return found


def _saved_name(node: ast.expr) -> str:
    match node:
        case ast.Call(func=ast.Name(id="getattr"), args=[_, name, *_]):
            return string(name)
        case ast.Call(func=ast.Attribute(value=holder, attr="get")) | ast.Subscript(value=holder):
            return last_name(holder)
    return last_name(node) if dotted(node) else ""
