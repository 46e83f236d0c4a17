"""How a signal is declared."""

from collections.abc import Callable
from typing import NamedTuple

from keylint.analysis.coverage.key_coverage import MissingInput, MissingKind
from keylint.analysis.verdict.evidence import Evidence, Weight

Test = Callable[[MissingInput], bool]


class Signal(NamedTuple):
    evidence: Evidence
    kinds: tuple[MissingKind, ...]
    applies: Test


class Signals(list[Signal]):
    """Called as a decorator, it adds a test under the test's own name."""

    def __init__(self, *kinds: MissingKind) -> None:
        self._kinds = kinds

    def __call__(self, weight: Weight, reason: str, *kinds: MissingKind) -> Callable[[Test], Test]:
        def add(test: Test) -> Test:
            self.append(Signal(Evidence(test.__name__.replace("_", "-"), weight, reason), kinds or self._kinds, test))
            return test

        return add
