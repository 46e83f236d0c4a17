"""Adds parts to a key that is a string, in the way in which that string is put together."""

import ast
import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import dotted
from keylint.analysis.semantic.templates import template
from keylint.fixes.editing.builder import FixBuilder, formatted, text_of
from keylint.fixes.editing.statements import line_after
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.key_forms import is_text
from keylint.fixes.keys.passing import append_items
from keylint.fixes.plan import NoFix


class Suffix(NamedTuple):
    """How new parts follow a key's text."""

    mark: str
    is_quoted: bool
    """Whether free text goes in by its `repr`, since it could run together with other free text."""


def add_text(
    builder: FixBuilder, expr: ScopedExpr, suffix: Suffix, additions: Sequence[KeyComponent], ending: str = ""
) -> None:
    """Each addition after the mark, at the end of a string or just before its ending."""
    node, scope = expr.node, expr.scope
    mark, printed = suffix.mark, [each.field(is_quoted=suffix.is_quoted) for each in additions]
    fields = "".join(f"{mark}{{{each}}}" for each in printed)
    builder.need_builtins(scope, fields)
    values = [each.printable for each in additions]
    match node:
        case ast.JoinedStr() | ast.Constant(value=str()):
            builder.replace(scope, node, partial(suffixed, suffix=fields, before=ending, is_formatted=True))
            return
        case ast.BinOp(op=ast.Add(), right=ast.JoinedStr() as last):
            add_text(builder, expr.to(last), suffix, additions, ending)
            return
        case ast.BinOp(op=ast.Add(), right=ast.Constant(value=str()) as last) if ending:
            add_text(builder, expr.to(last), suffix, additions, ending)
            return
        case ast.BinOp(left=ast.Constant(value=str(text)) as left, op=ast.Mod(), right=right) if "%(" not in text:
            holes = "".join(f"{mark}%{'r' if each.endswith('!r') else 's'}" for each in printed)
            if isinstance(right, ast.Tuple):
                append_items(builder, scope, right, values)
            elif template(node).count("{}") == 1:
                builder.replace(scope, right, f"({', '.join([text_of(scope, right), *values])})")
            else:
                holes = ""
            if holes:
                builder.replace(scope, left, partial(suffixed, suffix=holes, before=ending, is_formatted=False))
                return
        case ast.Call(func=ast.Attribute(value=ast.Constant(value=str(text)), attr="format"), keywords=[]) if (
            "{}" in text
        ):
            holes = "".join(f"{mark}{{{'!r' * each.endswith('!r')}}}" for each in printed)
            if text.count("{") == len(node.args):
                builder.replace(scope, node, partial(_with_fields, holes=holes, values=values, ending=ending))
                return
    if ending:
        raise NoFix("the name is put together in a way that has no place before its extension", scope, node)
    old = text_of(scope, node)
    is_simple = not re.search(r"""['"\\\n{}:!#]""", old) and not isinstance(node, ast.BinOp)
    if is_simple:
        builder.replace(scope, node, formatted(scope.module.source, f"{{{old}}}{fields}"))
    elif node.lineno != node.end_lineno and (assignment := _assignment_of(expr)):
        name = dotted(assignment.targets[0])
        line_after(builder, scope, assignment, f"{name} = {formatted(scope.module.source, f'{{{name}}}{fields}')}")
    else:
        old = operand(expr) if is_text(builder.facts.resolver, expr) else f"str({old})"
        builder.need_builtins(scope, old[:4])
        builder.replace(scope, node, f"{old} + {formatted(scope.module.source, fields)}")


def _assignment_of(expr: ScopedExpr) -> ast.Assign | None:
    """The statement that puts the expression in one local variable."""
    if isinstance(expr.scope, Function):
        match statement := expr.scope.statement_tree.statement_of(expr.node):
            case ast.Assign(targets=[ast.Name(id=name)], value=expr.node) if name not in expr.scope.parameters:
                return statement
    return None


def operand(expr: ScopedExpr) -> str:
    text = text_of(expr.scope, expr.node)
    return f"({text})" if isinstance(expr.node, ast.IfExp | ast.BoolOp | ast.Lambda | ast.Compare) else text


def suffixed(text: str, suffix: str, before: str, is_formatted: bool) -> str:
    from keylint.fixes.editing.appending import with_suffix

    return with_suffix(text, suffix, before, is_formatted=is_formatted)


def _with_fields(text: str, holes: str, values: Sequence[str], ending: str) -> str:
    from keylint.fixes.editing.appending import with_format_fields

    return with_format_fields(text, holes, values, ending)
