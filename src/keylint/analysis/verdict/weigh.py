"""Puts every signal to an omission."""

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.verdict import (
    arguments,
    changes,
    conditions,
    contents,
    instances,
    naming,
    once,
    stores,
    surroundings,
    views,
)
from keylint.analysis.verdict.evidence import Evidence, Weight

_SIGNALS = sorted(
    (
        signal
        for module in (stores, naming, conditions, arguments, views, instances, once, surroundings, changes, contents)
        for signal in module.signal
    ),
    key=lambda signal: signal.evidence.weight,
)


def evidence(omission: MissingInput) -> list[Evidence]:
    """The strongest doubts come first, and one that accepts ends the search."""
    found = []
    for signal in _SIGNALS:
        if omission.kind in signal.kinds and signal.applies(omission):
            found.append(signal.evidence)
            if signal.evidence.weight is Weight.ACCEPTS:
                break
    return found
