"""A fix that has been decided on but not yet written out."""

import ast
from collections.abc import Callable, Sequence
from typing import NamedTuple

from keylint.analysis.semantic.scopes import Scope
from keylint.reporting.findings import Applicability
from keylint.source.positions import Span
from keylint.source.text import Source

Node = ast.expr | ast.stmt | ast.arg | ast.keyword


class NoFix(Exception):
    """No edit would be right. Raised anywhere in planning; the engine puts the reason and the place in the finding."""

    def __init__(
        self, reason: str = "no edit is known for this code", scope: Scope | None = None, node: Node | None = None
    ) -> None:
        """The reason is a clause that can follow "No fix: ". The node, in that scope, is the code in the way."""
        super().__init__(reason)
        self.reason = reason
        self.span = scope.module.source.span(node) if scope and node else None


class Unsuitable(NoFix):
    """One of several strategies does not apply. Another's refusal says more."""


class Safety(NamedTuple):
    """What must be shown of a fix before it counts as safe. There are no defaults: what was not shown does not hold."""

    cannot_raise: bool
    """The new code raises nothing that the old code did not."""
    all_uses_in_view: bool
    """Every use of the key and of the store was found, and is of a kind that the edit is known to suit."""
    only_removes_hits: bool
    """Each call gives what it gave before, or what it would give with no cache; nothing new is logged or written."""


def weakest(parts: Sequence[Safety]) -> Safety:
    """What holds of a fix that is made of these parts."""
    return Safety(*(bool(parts) and all(part[index] for part in parts) for index in range(len(Safety._fields))))


def applicability(safety: Safety | None) -> Applicability:
    return "safe" if safety and all(safety) else "unsafe"


class PlannedEdit(NamedTuple):
    source: Source
    span: Span
    new: str | Callable[[str], str]
    """The new text, or a function of the old text. Either way, lines end in LF here."""


class Plan(NamedTuple):
    message: str
    applicability: Applicability
    changes: Sequence[PlannedEdit]


def first_plan(*strategies: Callable[[], Plan]) -> Plan:
    """The plan of the first strategy that has one. Otherwise raises the refusal of the last that applied."""
    refusals: list[NoFix] = []
    for strategy in strategies:
        try:
            return strategy()
        except NoFix as refusal:
            refusals.append(refusal)
    raise max(reversed(refusals), key=lambda refusal: not isinstance(refusal, Unsuitable))


def decline(reason: str, scope: Scope, node: Node) -> Plan:
    """The planning of a finding that never has a fix."""
    raise NoFix(reason, scope, node)
