"""Puts every signal to an omission."""

from keylint.analysis.confidence import Evidence, Weight
from keylint.analysis.gaps.omissions import Omission
from keylint.analysis.signals import (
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
from keylint.analysis.signals.lookalikes import no_memo

_SIGNALS = sorted(
    (
        signal
        for module in (stores, naming, conditions, arguments, views, instances, once, surroundings, changes, contents)
        for signal in module.signal
    ),
    key=lambda signal: signal.evidence.weight,
)


def evidence(omission: Omission) -> list[Evidence]:
    """One reason to accept an omission is enough, so those are tried first and end the search."""
    if reason := no_memo(omission.balance):
        return [reason]
    found = []
    for signal in _SIGNALS:
        if omission.kind in signal.kinds and signal.applies(omission):
            found.append(signal.evidence)
            if signal.evidence.weight is Weight.ACCEPTS:
                break
    return found
