"""Writes a plan out as text edits, and checks that the result parses."""

import ast
from collections.abc import Sequence

from keylint.analysis.facts import Facts
from keylint.analysis.semantic.scopes import Function, Module
from keylint.fixes.layout.line_length import line_length
from keylint.fixes.layout.statements import Layout
from keylint.fixes.plan import Plan
from keylint.reporting.findings import Fix
from keylint.source.positions import Edit, Span
from keylint.source.text import Source, SourceError

_LONGEST_EXCERPT = 100


def build(plan: Plan, facts: Facts) -> Fix:
    """Raises if an edited file would no longer parse."""
    planned: dict[Source, dict[Edit, None]] = {}
    for source, span, new in plan.changes:
        old = source.text_at(span)
        content = new if isinstance(new, str) else new(old.replace("\r\n", "\n").replace("\r", "\n"))
        planned.setdefault(source, {})[Edit(span, content.replace("\n", source.newline))] = None
    edits, layouts = [], facts.once(_layouts)
    for source, own in planned.items():
        if source not in layouts:
            layouts[source] = Layout(source, line_length(facts.project, source))
        laid_out, module = layouts[source].applied_to(list(own)), facts.project.load(str(source.path))
        if not module or not _parses_in_parts(module, laid_out):
            source.edited(laid_out).parse()
        edits += laid_out
    return Fix(plan.message, plan.applicability, tuple(edits))


def _layouts(_: Facts) -> dict[Source, Layout]:
    return {}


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
    """Those of the edit, and of the function or else the statement in which it starts.

    A long function can hold any number of fixes, so only its statement counts there too.
    """
    first, last = edit.span.start.row, edit.span.end.row
    place = ast.Pass(lineno=first, col_offset=edit.span.start.column - 1)
    scope = module.scope_at(place)
    node: ast.stmt | None = scope.node if isinstance(scope, Function) else None
    if not node or (first > scope.body[0].lineno and (node.end_lineno or 0) - node.lineno > _LONGEST_EXCERPT):
        node = scope.statement_tree.statement_of(place)
    top = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    is_inside = top <= first <= (node.end_lineno or 0)
    return (top, max(last, node.end_lineno or 0)) if is_inside else (first, last - (edit.span.end.column == 1))


def _moved_up(span: Span, rows: int) -> Span:
    return Span(span.path, span.start._replace(row=span.start.row - rows), span.end._replace(row=span.end.row - rows))
