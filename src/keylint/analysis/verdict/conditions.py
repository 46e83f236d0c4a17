"""Do the tests around the lookup and the write keep differing calls apart?"""

import ast
from collections.abc import Iterator

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import Role, type_of
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import among, atoms, conjuncts, dotted, is_none
from keylint.analysis.sites.site import FlagSite
from keylint.analysis.verdict.arguments import is_optional
from keylint.analysis.verdict.base import Signals
from keylint.analysis.verdict.evidence import Weight

signal = Signals("parameter", "field", "lossy")


@signal(Weight.ACCEPTS, "a test lets only one value of it reach the store")
def pinned_by_test(omission: MissingInput) -> bool:
    site = omission.site
    written = [write.node for write in site.writes if not isinstance(site, FlagSite)]
    nodes = written or [site.node] * bool(site.guard)
    return bool(nodes) and all(
        any(_pins(omission, *known) for known in _conditions(site.function, node)) for node in nodes
    )


def _conditions(function: Function, node: ast.expr) -> Iterator[tuple[ast.expr, bool]]:
    for test, truth in function.statement_tree.conditions(function.statement_tree.statement_of(node)):
        yield test, truth
        if isinstance(test, ast.Name):
            yield from conjuncts(ScopedExpr(test, function).resolved().node, truth)


def _decides_lookup(omission: MissingInput, *, alone: bool = False) -> bool:
    """Whether the lookup happens, or counts, only for some of its values; `alone`: unlike the write."""
    site = omission.site
    if not site.guard:
        return False
    layout = site.function.statement_tree
    tests = layout.tests_around([site.guard, layout.statement_of(site.node)])
    if alone:
        around_writes = layout.tests_around(layout.statement_of(write.node) for write in site.writes)
        tests = [test for test in tests if test not in around_writes or test is getattr(site.guard, "test", None)]
    parts = (
        part
        for test in tests
        for atom in atoms(test)
        for part in atoms(ScopedExpr(atom, site.function).resolved().node)
    )
    return any(_is_input(omission, part.left if isinstance(part, ast.Compare) else part) for part in parts)


@signal(Weight.ACCEPTS, "it is a switch that turns the lookup off", "parameter")
def switches_lookup(omission: MissingInput) -> bool:
    return type_of(omission.input) == "bool" and _decides_lookup(omission)


def _pins(omission: MissingInput, test: ast.expr, truth: bool) -> bool:
    match test:
        case ast.Compare(left=left, ops=[ast.In()], comparators=[ast.List() | ast.Tuple(elts=[_, *_]) as allowed]):
            if truth and any(map(is_none, allowed.elts)):
                return _is_input(omission, left)
        case ast.Compare(left=left, ops=[ast.Is() | ast.Eq() | ast.IsNot() | ast.NotEq() as op], comparators=[right]):
            if truth == isinstance(op, ast.Is | ast.Eq):
                return _is_input(omission, left) or _is_input(omission, right)
            return (
                is_none(right)
                and _is_input(omission, left)
                and all(read.projection == "none" for read in omission.reads)
            )
    is_switch = type_of(omission.input) == "bool" or all(read.projection == "truth" for read in omission.reads)
    return (not truth or is_switch) and _is_input(omission, test)


def _is_input(omission: MissingInput, node: ast.expr) -> bool:
    expr = ScopedExpr(node, omission.site.function)
    is_plain = dotted(node) and not isinstance(expr.resolved().node, ast.Call | ast.Compare | ast.BinOp)
    reads = omission.coverage.dependencies.of(expr) if is_plain else {}
    return any(read.input == omission.input and read.role is Role.SAME for read in reads)


@signal(Weight.CAPS, "whether the result is stored depends on it, which may keep other values out", "parameter")
def decides_write(omission: MissingInput) -> bool:
    site, layout = omission.site, omission.site.function.statement_tree
    statements = [layout.statement_of(write.node) for write in site.writes]
    tests = [test for test in layout.tests_around(statements) if among(test, site.miss)] if len(statements) == 1 else []
    names = (node for test in tests for node in ast.walk(test) if isinstance(node, ast.Name))
    return any(_is_input(omission, name) for name in names)


@signal(Weight.SUPPORTS, "a call that sets it skips the lookup, yet still stores its result", "parameter")
def skips_only_the_read(omission: MissingInput) -> bool:

    return bool(omission.site.key) and is_optional(omission) and _decides_lookup(omission, alone=True)
