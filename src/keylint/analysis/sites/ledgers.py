"""Sites that resume from a ledger: a file of finished work, read into a table at the start and added to on a miss."""

import ast
from collections.abc import Iterator

from keylint.analysis.dataflow.dependence import DependenceAnalysis
from keylint.analysis.models import file_io
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.statement_tree import LOOPS
from keylint.analysis.semantic.syntax import among, arguments, dotted, flatten, last_name, start
from keylint.analysis.sites.batches import selections
from keylint.analysis.sites.effects import StoreEffects
from keylint.analysis.sites.guards import Paths, paths_from
from keylint.analysis.sites.lookups import LookupPattern, branch_lookups
from keylint.analysis.sites.site import Access, LedgerSite, Site


class Ledgers:
    def __init__(self, effects: StoreEffects, dependencies: DependenceAnalysis) -> None:
        self._effects = effects
        self._dependencies = dependencies

    def sites(self, function: Function) -> Iterator[Site]:
        if not _may_write_files(function):
            return
        for guard, pattern, paths, items in _skips(function):
            table = ScopedExpr(pattern.store, function)
            read = [path for each, path in self._dependencies.of(table).items() if each.input.kind == "file"]
            ledgers = {self._effects.file(path): path for path in read}
            written = self._effects.writes(function, function.body) if ledgers else ()
            writes = [write for write in written if write.place in ledgers and write.medium == "file"]
            if value := [expr for write in writes for expr in _added(function, write, paths.miss)]:
                path = ledgers[writes[0].place]
                key = (*map(table.to, (*pattern.key, *items)), path)
                lookup = Access(writes[0].place, table.to(pattern.node), path, key, (), "file")
                yield LedgerSite(function, lookup, writes, value, (), guard, paths.hit, paths.miss)
                return


def _may_write_files(function: Function) -> bool:
    index, near = function.statement_index, function.module.functions_by_name
    if not index.assigned or not (index.branches or index.filters):
        return False
    called = index.called.keys()
    return not called.isdisjoint(file_io.WRITING_CALLS) or any(map(file_io.is_saving, called & near.keys()))


def _skips(function: Function) -> Iterator[tuple[ast.stmt, LookupPattern, Paths, tuple[ast.expr, ...]]]:
    """The tests by which the function leaves out items that a local table holds; for a comprehension, its items."""
    for guard, pattern in function.once(branch_lookups):
        if _asks_local_table(function, pattern) and any(
            isinstance(s, LOOPS) for s in function.statement_tree.outwards(guard)
        ):
            yield guard, pattern, paths_from(function, guard, pattern.hit_when), ()
    for statement, pattern, items in selections(function):
        if _asks_local_table(function, pattern) and not isinstance(statement, LOOPS):
            yield statement, pattern, Paths([], function.statement_tree.following(statement), []), (items,)


def _asks_local_table(function: Function, pattern: LookupPattern) -> bool:
    is_keyed = pattern.kind == "table" and not isinstance(pattern.key[0], ast.Constant)
    return is_keyed and dotted(pattern.store) in function.statement_index.assigned


def _added(function: Function, write: Access, miss: list[ast.stmt]) -> list[ScopedExpr]:
    """What a miss adds to the ledger: by the write itself, through its open file, or to a table that is saved later."""
    statement = function.statement_tree.statement_of(write.node)
    items = statement.items if isinstance(statement, ast.With | ast.AsyncWith) else []
    handles = {dotted(item.optional_vars) for item in items if item.optional_vars}
    handles.update(dotted(target) for target in getattr(statement, "targets", ()))
    found = [ScopedExpr(node, function) for node in _written_through(function, handles, miss)]
    if found or among(write.node, miss):
        return found or list(write.value)
    saved = {last_name(node) for expr in write.value for node in ast.walk(expr.outermost.node)} - handles
    if not miss or start(write.node) < start(miss[0]):
        return []
    index, inside = function.statement_index, set(flatten(miss))
    stored = [
        s.value for name in saved for s in index.written.get(name, ()) if s in inside and isinstance(s, ast.Assign)
    ]
    return [ScopedExpr(node, function) for node in (*stored, *_written_through(function, saved, miss))]


def _written_through(function: Function, holders: set[str], block: list[ast.stmt]) -> Iterator[ast.expr]:
    """The arguments of the calls in a block that one of those variables receives or is handed to."""
    inside = set(flatten(block))
    for statement, call in function.statement_index.calls:
        if statement in inside and isinstance(statement, ast.Expr):
            named = [*arguments(call), *([call.func.value] if isinstance(call.func, ast.Attribute) else [])]
            if any(dotted(node) in holders - {""} for node in named):
                yield from (node for node in arguments(call) if dotted(node) not in holders - {""})
