"""How a feature is declared."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from keylint.analysis.coverage.key_coverage import MissingInput, MissingKind

Test = Callable[[MissingInput], bool]
Nature = Literal["site", "input", "word", "witness"]
"""What a feature is about: the site, the input, a word in a name, or code that contradicts the omission."""

ARGUMENTS: tuple[MissingKind, ...] = ("parameter", "field", "lossy")
SUBTRACTIONS: tuple[MissingKind, ...] = (*ARGUMENTS, "instance")
EVERY_KIND: tuple[MissingKind, ...] = (*SUBTRACTIONS, "state", "ambient", "content")
FOR, AGAINST = 1, -1


class Feature(NamedTuple):
    name: str
    sign: int
    """The direction that its reason argues for. A fit may give it no weight, but never the other sign."""
    nature: Nature
    reason: str
    kinds: tuple[MissingKind, ...]
    applies: Test


class Features(list[Feature]):
    """Called as a decorator, it adds a test under the test's own name."""

    def __init__(self, nature: Nature, *kinds: MissingKind) -> None:
        self._nature, self._kinds = nature, kinds

    def __call__(
        self, sign: int, reason: str, *kinds: MissingKind, nature: Nature | None = None
    ) -> Callable[[Test], Test]:
        def add(test: Test) -> Test:
            name = test.__name__.replace("_", "-")
            self.append(Feature(name, sign, nature or self._nature, reason, kinds or self._kinds, test))
            return test

        return add
