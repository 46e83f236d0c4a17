"""What a check reports, as plain data. Front ends only translate it."""

from typing import Literal, NamedTuple

from keylint.source.positions import Edit, Span

Confidence = Literal["high", "low"]
Applicability = Literal["safe", "unsafe"]


class Related(NamedTuple):
    message: str
    span: Span


class Fix(NamedTuple):
    """Edits that do not overlap and may lie in several files. They are applied together or not at all."""

    message: str
    applicability: Applicability
    edits: tuple[Edit, ...]


class Finding(NamedTuple):
    code: str
    message: str
    span: Span
    confidence: Confidence
    scope: str
    """The dotted name of the function around the finding, or nothing at module level."""
    missing: tuple[str, ...]
    related: tuple[Related, ...]
    collision: str
    """Which two calls collide, as a sentence."""
    remedy: str
    fixable: Applicability | None = None
    """Known once the fix is planned, which takes no libcst."""
    fix: Fix | None = None
    """Built only on request."""


class SiteVerdict(NamedTuple):
    """One reuse site as `keylint sites` shows it."""

    span: Span
    scope: str
    store: str
    key: str
    covered: tuple[str, ...]
    omitted: tuple["OmissionVerdict", ...]


class OmissionVerdict(NamedTuple):
    name: str
    code: str
    verdict: Confidence | Literal["accepted"]
    reasons: tuple[str, ...]
