"""Takes an assignment out of a function."""

import ast

from keylint.analysis.semantic.bindings import Binding
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import flatten, targets
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.plan import NoFix, PlannedEdit
from keylint.source.positions import Position, Span
from keylint.source.text import Source


def delete_bindings(builder: FixBuilder, function: Function, bindings: list[Binding]) -> None:
    """An `if` that holds nothing else goes too. Refuses to leave any other block empty."""
    source = function.module.source
    whole = [binding.statement for binding in bindings if _is_whole_statement(binding)]
    changes = [_delete_part(function, binding) for binding in bindings if not _is_whole_statement(binding)]
    doomed = dict.fromkeys(_outermost(function, statement, whole) for statement in whole)
    for statement in doomed:
        if all(each in doomed for each in function.statement_tree.positions[statement].block):
            raise NoFix("deleting the assignment would leave its block empty", function, statement)
        changes.append(_delete_statement(source, statement))
    for change in changes:
        builder.replace_span(*change)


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


def _delete_part(function: Function, binding: Binding) -> PlannedEdit:
    source, statement, target = function.module.source, binding.statement, binding.target
    if isinstance(target, ast.NamedExpr):
        path, first, last = source.span(target)
        before, after = source.lines[first.row - 1][: first.column - 1], source.lines[last.row - 1][last.column - 1 :]
        if before.endswith(" (") and after.startswith(")"):
            first, last = Position(first.row, first.column - 1), Position(last.row, last.column + 1)
        return PlannedEdit(source, Span(path, first, last), binding.name)
    if not isinstance(statement, ast.Assign) or not isinstance(target, ast.Name):
        raise NoFix("the statement does more than assign the key", function, statement)
    if target in statement.targets:
        # The other targets were meant to get the key, and should now get the caller's.
        others = [source.text_at(source.span(other)) for other in statement.targets if other is not target]
        return PlannedEdit(source, source.span(statement), " = ".join([*others, binding.name]))
    return PlannedEdit(source, source.span(target), "_")
