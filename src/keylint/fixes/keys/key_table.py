"""The keys that a project uses on one store, grouped so that those of one site are found without a search."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.sites.store_uses import StoreUse
from keylint.fixes.keys.key_forms import Pattern

Places = tuple[int, ...]


class Keyed(NamedTuple):
    """A key, as the function that decides on it spells it."""

    key: ScopedExpr
    use: StoreUse | None
    pattern: Pattern = None


class KeyTable:
    def __init__(self, keys: Iterable[Keyed], evictions: Iterable[Keyed]) -> None:
        self.evictions = {each.key.node for each in evictions}
        """Keys that were taken out of the store itself."""
        self._by_pattern: dict[Pattern, list[Keyed]] = {}
        for each in keys:
            self._by_pattern.setdefault(each.pattern, []).append(each)
        self._tuples: dict[tuple[int, Places], list[tuple[object, ...]]] = {}
        for pattern in self._by_pattern:
            if isinstance(pattern, tuple):
                self._tuples.setdefault((len(pattern), _constants(pattern)), []).append(pattern)
        self._indexes: dict[tuple[int, Places, Places], dict[tuple[object, ...], list[Pattern]]] = {}

    def matching(self, own: Pattern) -> Iterator[Keyed]:
        """Those that may name the same entries as a key of that pattern; the opposite of `are_apart`."""
        patterns: list[Pattern] = [None]
        if isinstance(own, tuple):
            patterns += self._fitting(own)
        else:
            patterns += [own] if own is not None else self._fixed_texts
        return (each for pattern in patterns for each in self._by_pattern.get(pattern, ()))

    @lazy
    def is_tagged(self) -> bool:
        """Whether each pattern starts with a constant of its own, so that they stay apart however they grow."""
        patterns = list(self._by_pattern)
        tags = [each[0] for each in patterns if isinstance(each, tuple) and each and each[0] is not ...]
        starts = sorted(each.partition("{}")[0] for each in patterns if isinstance(each, str))
        is_prefix = any(later.startswith(earlier) for earlier, later in pairwise(starts))
        return len(patterns) <= 1 or (len(set(tags)) + len(starts) == len(patterns) and not is_prefix)

    @lazy
    def _fixed_texts(self) -> list[Pattern]:
        return [each for each in self._by_pattern if isinstance(each, str) and "{}" not in each]

    def _fitting(self, own: tuple[object, ...]) -> Iterator[Pattern]:
        for (length, places), patterns in self._tuples.items():
            if length == len(own):
                shared = tuple(place for place in places if own[place] is not ...)
                index = self._indexes.setdefault((length, places, shared), {})
                for pattern in () if index else patterns:
                    index.setdefault(tuple(pattern[place] for place in shared), []).append(pattern)
                yield from index.get(tuple(own[place] for place in shared), ())


def _constants(pattern: tuple[object, ...]) -> Places:
    return tuple(place for place, item in enumerate(pattern) if item is not ...)
