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
from keylint.analysis.verdict.lookalikes import no_memo

_SIGNALS = sorted(
    (
        signal
        for module in (stores, naming, conditions, arguments, views, instances, once, surroundings, changes, contents)
        for signal in module.signal
    ),
    key=lambda signal: signal.evidence.weight,
)


def evidence(omission: MissingInput, *, in_full: bool = False) -> list[Evidence]:
    """The strongest doubts come first, and one that settles the verdict ends the search."""
    last = Weight.ACCEPTS if in_full else Weight.CAPS
    if reason := no_memo(omission.coverage):
        return [reason]
    found = []
    for signal in _SIGNALS:
        if omission.kind in signal.kinds and signal.applies(omission):
            found.append(signal.evidence)
            if signal.evidence.weight <= last:
                break
    return found
