"""Writes a plan out as text edits, and checks that the result parses."""

import ast
from collections.abc import Callable, Sequence
from pathlib import Path

from keylint.analysis.semantic.scopes import Function, Module
from keylint.fixes.plan import Plan
from keylint.reporting.findings import Fix
from keylint.source.positions import Edit, Span
from keylint.source.text import Source, SourceError


def build(plan: Plan, module_at: Callable[[Path], Module | None]) -> Fix:
    """Raises if an edited file would no longer parse."""
    edits: dict[Source, dict[Edit, None]] = {}
    for source, span, new in plan.changes:
        old = source.text_at(span)
        content = new if isinstance(new, str) else new(old.replace("\r\n", "\n").replace("\r", "\n"))
        edits.setdefault(source, {})[Edit(span, content.replace("\n", source.newline))] = None
    for source, own in edits.items():
        module = module_at(source.path)
        if not module or not _parses_in_parts(module, list(own)):
            source.edited(own).parse()
    return Fix(plan.message, plan.applicability, tuple(edit for own in edits.values() for edit in own))


def _parses_in_parts(module: Module, edits: Sequence[Edit]) -> bool:
    """Whether each edited function or statement parses alone. The whole file for each fix would take quadratic time."""
    source = module.source
    parts: list[tuple[int, int, list[Edit]]] = []
    for first, last, edit in sorted(((*_rows_around(module, each), each) for each in edits), key=lambda row: row[0]):
        if parts and first <= parts[-1][1]:
            parts[-1] = (parts[-1][0], max(last, parts[-1][1]), [*parts[-1][2], edit])
        else:
            parts.append((first, last, [edit]))
    for first, last, own in parts:
        excerpt = Source(source.path, "".join(source.lines[first - 1 : last]))
        text = excerpt.edited(Edit(_moved_up(edit.span, first - 1), edit.content) for edit in own).text
        try:
            Source(source.path, f"if 1:\n{text}" if text.lstrip("\r\n")[:1] in " \t" else text).parse()
        except SourceError:
            return False
    return True


def _rows_around(module: Module, edit: Edit) -> tuple[int, int]:
    """Those of the edit, and of the function or else the statement in which it starts."""
    first, last = edit.span.start.row, edit.span.end.row
    place = ast.Pass(lineno=first, col_offset=edit.span.start.column - 1)
    scope = module.scope_at(place)
    node = scope.node if isinstance(scope, Function) else scope.statement_tree.statement_of(place)
    top = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    is_inside = top <= first <= (node.end_lineno or 0)
    return (top, max(last, node.end_lineno or 0)) if is_inside else (first, last - (edit.span.end.column == 1))


def _moved_up(span: Span, rows: int) -> Span:
    return Span(span.path, span.start._replace(row=span.start.row - rows), span.end._replace(row=span.end.row - rows))
