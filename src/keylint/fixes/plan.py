"""A fix that has been decided on but not yet written out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from keylint.reporting.findings import Applicability, Fix
from keylint.source.positions import Edit, Span
from keylint.source.text import Source


class NoFix(Exception):
    """No edit would be right. Raised anywhere in planning, and caught where the plan is handed over."""


class PlannedEdit(NamedTuple):
    source: Source
    span: Span
    new: str | Callable[[str], str]
    """The new text, or a function of the old text. Either way, lines end in LF here."""


class Plan(NamedTuple):
    message: str
    applicability: Applicability
    changes: Sequence[PlannedEdit]


def build(plan: Plan) -> Fix:
    """Raises if an edited file would no longer parse."""
    edits: dict[Source, list[Edit]] = {}
    for source, span, new in plan.changes:
        old = source.text_at(span)
        content = new if isinstance(new, str) else new(old.replace("\r\n", "\n").replace("\r", "\n"))
        edit = Edit(span, content.replace("\n", source.newline))
        if edit not in edits.setdefault(source, []):
            edits[source].append(edit)
    for source, own in edits.items():
        source.edited(own).parse()
    return Fix(plan.message, plan.applicability, tuple(edit for own in edits.values() for edit in own))
