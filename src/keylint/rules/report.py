"""What a rule says about a fault, in terms of syntax. The engine turns it into a finding."""

import ast
from collections.abc import Callable, Sequence
from typing import NamedTuple

from keylint.analysis.semantic.scopes import Module
from keylint.analysis.verdict.evidence import Evidence
from keylint.analysis.verdict.records import JudgedInput
from keylint.fixes.plan import Plan

Node = ast.expr | ast.stmt | ast.arg | ast.keyword


class Note(NamedTuple):
    message: str
    module: Module
    node: Node


class Report(NamedTuple):
    code: str
    message: str
    node: Node
    """In the checked module."""
    evidence: Sequence[Evidence]
    missing: Sequence[str]
    notes: Sequence[Note]
    collision: str
    remedy: str
    plan: Callable[[], Plan | None]
    """Called apart from the check, so that a fault in planning does not lose the finding. Raises `NoFix`."""
    inputs: Sequence[JudgedInput] = ()
    """The records that this renders, if it is about a site."""


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    quoted = [f"`{name}`" for name in names]
    return f"{', '.join(quoted[:-1])} {conjunction} {quoted[-1]}" if len(quoted) > 1 else "".join(quoted)
