"""Takes an assignment out of a function."""

import ast

from keylint.analysis.semantic.bindings import Binding
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import flatten, targets
from keylint.fixes.plan import PlannedEdit
from keylint.source.positions import Position, Span
from keylint.source.text import Source


def delete_bindings(function: Function, bindings: list[Binding]) -> list[PlannedEdit] | None:
    """Nothing if that would leave a block empty, unless the block's whole `if` can go."""
    source = function.module.source
    whole = [binding.statement for binding in bindings if _is_whole_statement(binding)]
    changes = [_delete_part(source, binding) for binding in bindings if not _is_whole_statement(binding)]
    for statement in dict.fromkeys(_outermost(function, statement, whole) for statement in whole):
        if len(function.statement_tree.positions[statement].block) == 1:
            return None
        changes.append(_delete_statement(source, statement))
    return [change for change in changes if change] if all(changes) else None


def _is_whole_statement(binding: Binding) -> bool:
    others = (target for target in targets(binding.statement) if target is not binding.target)
    return not isinstance(binding.target, ast.NamedExpr) and all(map(_is_placeholder, others))


def _is_placeholder(target: ast.expr) -> bool:
    inner = target.value if isinstance(target, ast.Starred) else target
    return isinstance(inner, ast.Name) and inner.id == "_"


def _outermost(function: Function, statement: ast.stmt, doomed: list[ast.stmt]) -> ast.stmt:
    for outer in function.statement_tree.outwards(statement):
        if not all(isinstance(inner, ast.If) or inner in doomed for inner in flatten([outer])):
            break
        statement = outer
    return statement


def _delete_statement(source: Source, statement: ast.stmt) -> PlannedEdit:
    """A comment after it stays."""
    path, first, last = source.span(statement)
    before = source.lines[first.row - 1][: first.column - 1]
    after = source.lines[last.row - 1][last.column - 1 :]
    rest = after.lstrip(" \t").removeprefix(";").lstrip(" \t")
    if before.rstrip().endswith(";"):
        first = Position(first.row, len(before.rstrip()))
    elif rest.strip():
        last = Position(last.row, last.column + len(after) - len(rest))
    else:
        first, last = Position(first.row, 1), Position(last.row + 1, 1)
    return PlannedEdit(source, Span(path, first, last), "")


def _delete_part(source: Source, binding: Binding) -> PlannedEdit | None:
    statement, target = binding.statement, binding.target
    if isinstance(target, ast.NamedExpr):
        path, first, last = source.span(target)
        before, after = source.lines[first.row - 1][: first.column - 1], source.lines[last.row - 1][last.column - 1 :]
        if before.endswith(" (") and after.startswith(")"):
            first, last = Position(first.row, first.column - 1), Position(last.row, last.column + 1)
        return PlannedEdit(source, Span(path, first, last), binding.name)
    if not isinstance(statement, ast.Assign) or not isinstance(target, ast.Name):
        return None
    if target in statement.targets:
        # The other targets were meant to get the key, and should now get the caller's.
        others = [source.text_at(source.span(other)) for other in statement.targets if other is not target]
        return PlannedEdit(source, source.span(statement), " = ".join([*others, binding.name]))
    return PlannedEdit(source, source.span(target), "_")
