"""Adds a field to a payload's class or to a state's schema."""

import ast

from keylint.analysis.semantic.scopes import Class
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.editing.statements import line_after
from keylint.fixes.plan import NoFix


def declare_field(builder: FixBuilder, cls: Class, declaration: str) -> None:
    """After the last field and its docstring."""
    places = [number for number, statement in enumerate(cls.body) if isinstance(statement, ast.AnnAssign)]
    if not places:
        raise NoFix(f"`{cls.name}` declares no field of its own to add one to", cls, cls.node)
    last, *rest = cls.body[places[-1] :]
    has_docstring = rest and isinstance(rest[0], ast.Expr) and isinstance(rest[0].value, ast.Constant)
    line_after(builder, cls, rest[0] if has_docstring else last, declaration)
