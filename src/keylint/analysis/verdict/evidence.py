"""The one place where evidence becomes a verdict."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Literal, NamedTuple

Verdict = Literal["high", "low", "accepted"]


class Weight(IntEnum):
    ACCEPTS = -100
    """The two calls cannot collide, or are meant to."""
    CAPS = -50
    """Too often harmless to show by default, whatever else is known."""
    DOUBTS = -2
    HINTS = 1
    SUPPORTS = 2
    PROVES = 4


class Evidence(NamedTuple):
    name: str
    weight: int
    """A `Weight`, or a feature's points from the fitted table."""
    reason: str
    """Holds in any codebase, and reads after "because"."""


def judge(evidence: Iterable[Evidence]) -> Verdict:
    weights = [piece.weight for piece in evidence]
    if Weight.ACCEPTS in weights:
        return "accepted"
    return "high" if Weight.CAPS not in weights and sum(weights) >= Weight.SUPPORTS else "low"
