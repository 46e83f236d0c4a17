"""Whether the tests around a site keep calls that differ in an input apart."""

import ast
from collections.abc import Iterator

from keylint.analysis.coverage.key_coverage import KeyCoverage, MissingInput
from keylint.analysis.dataflow.access_paths import Role, type_of
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import atoms, conjuncts, dotted, is_none
from keylint.analysis.sites.key_components import when_given
from keylint.analysis.sites.site import FlagSite
from keylint.analysis.sites.version_fields import version_fields


def is_pinned(omission: MissingInput) -> bool:
    """Whether a test lets only one value of the input reach the store."""
    site = omission.site
    written = [write.node for write in site.writes if not isinstance(site, FlagSite)]
    nodes = written or [site.node] * bool(site.guard)
    known = [list(_conditions(site.function, node)) for node in nodes]
    keyed = [condition for key in site.key for condition in _conditions_of_key(key)]
    return bool(nodes) and all(any(_pins(omission, *each) for each in (*own, *keyed)) for own in known)


def _conditions_of_key(key: ScopedExpr) -> Iterator[tuple[ast.expr, bool]]:
    """What is known wherever a key that can be `None` is not."""
    given, whole = when_given(key), key.resolved().node
    if given is key or given.call_stack or not isinstance(given.scope, Function):
        return
    if isinstance(whole, ast.IfExp):
        yield from conjuncts(whole.test, given.node is whole.body)
    yield from _conditions(given.scope, given.node)


def _conditions(function: Function, node: ast.expr) -> Iterator[tuple[ast.expr, bool]]:
    for test, truth in function.statement_tree.conditions(function.statement_tree.statement_of(node)):
        yield test, truth
        if isinstance(test, ast.Name):
            yield from conjuncts(ScopedExpr(test, function).resolved().node, truth)


def decides_lookup(omission: MissingInput) -> bool:
    """Whether the lookup happens, or counts, only for some of its values."""
    site = omission.site
    if not site.guard:
        return False
    tree = site.function.statement_tree
    tests = tree.tests_around([site.guard, tree.statement_of(site.node)])
    parts = (
        part
        for test in tests
        for atom in atoms(test)
        for part in atoms(ScopedExpr(atom, site.function).resolved().node)
    )
    return any(_is_input(omission, part.left if isinstance(part, ast.Compare) else part) for part in parts)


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


def is_validated(omission: MissingInput) -> bool:
    """Whether a hit, or a stamp beside the store, is compared with the input before the entry counts."""
    missing, coverage = omission.input, omission.coverage
    on_hit = (read for read in coverage.hit.validated if read not in coverage.key)
    stamped = coverage.facts.dependencies.of_all(version.current for version in version_fields(omission.site))
    checked = (read for read in (*on_hit, *stamped) if read.projection not in ("none", "truth"))
    return any(read.input.holds(missing) or missing.holds(read.input) for read in checked)


def is_checked_against_a_file(omission: MissingInput) -> bool:
    """Whether the function stops beforehand unless the input agrees with a file, such as a run's manifest."""
    site, dependencies = omission.site, omission.coverage.dependencies
    if site.lifetime != "disk" or not site.guard:
        return False
    for function, call_stack in _run_before(omission.coverage):
        for branch in function.statement_index.branches:
            is_earlier = bool(call_stack) or branch.lineno < site.guard.lineno
            if isinstance(branch, ast.If) and is_earlier and isinstance(branch.body[-1], ast.Raise):
                inputs = [read.input for read in dependencies.of(ScopedExpr(branch.test, function, call_stack))]
                if any(each.kind == "file" for each in inputs) and any(each.holds(omission.input) for each in inputs):
                    return True
    return False


def _run_before(coverage: KeyCoverage) -> Iterator[tuple[Function, tuple[Call, ...]]]:
    """The site's function, and those that it calls for their effect before the lookup."""
    site = coverage.site
    yield site.function, ()
    for statement, node in site.function.statement_index.calls:
        is_earlier = isinstance(statement, ast.Expr) and statement.lineno < site.node.lineno and bool(node.args)
        if is_earlier and (call := coverage.facts.resolver.call(site.function, node)):
            yield call.callee, (call,)
