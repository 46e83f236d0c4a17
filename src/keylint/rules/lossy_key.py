"""KEY206: the key holds a lossy view of what the value uses whole."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.facts import Facts
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.fixes.keys.widening import add_missing
from keylint.rules.omitted import groups_of
from keylint.rules.report import Report


class _View(NamedTuple):
    noun: str
    alike: str
    """What two values that the key cannot tell apart have in common."""
    instead: str
    """What to key on, if the whole value cannot be a key."""


_DIGEST = "a digest of the content"
_NAME = _View("the name", "have one name", "a name that no other can have")
_KEYS = _View("the keys", "have the same keys and other values", _DIGEST)
_PART = _View("a part", "agree in that part", _DIGEST)
_VIEWS = {
    "id": _View("the `id`", "get the same address, one after the other is gone", "the `id` with the object kept alive"),
    "len": _View("the length", "are equally long", _DIGEST),
    "slice": _View("a slice", "agree in that slice", _DIGEST),
    "subset": _View("some items", "agree in those items", _DIGEST),
    "truth": _View("the truth", "are both true", _DIGEST),
    "none": _View("the presence", "are both given", _DIGEST),
    "case": _View("one case", "differ only in case", "the text as it is"),
    "basename": _View("the last part", "end in the same name", "the absolute path"),
    "rounded": _View("a rounded value", "round alike", "the exact value"),
    "comparison": _View("a comparison", "compare alike", _DIGEST),
    "iteration": _KEYS,
}


def check(facts: Facts) -> Iterator[Report]:
    for group in groups_of(facts, "KEY206"):
        views = set(map(_view, group.omissions))
        view = views.pop() if len(views) == 1 else _PART
        yield group.report(
            f"The key holds only {view.noun} of {group.listed}, but the cached value depends on more",
            f"Two calls of {group.function} whose values for {group.either} {view.alike} share one entry, "
            "so the second gets the first one's result.",
            f"Key on all of {group.listed}, or where a key cannot hold that, on {view.instead}.",
            partial(add_missing, group.omissions),
        )


def _view(omission: MissingInput) -> _View:
    if omission.input in omission.coverage.unordered:
        return _View("the unordered items", "have the same items in another order", "a tuple of the items")
    for read in omission.in_key:
        last = read.input.path[-1] if read.input.path else ""
        if last in (".__name__", ".__qualname__"):
            return _NAME
        if read.projection in _VIEWS:
            return _VIEWS[read.projection]
        if last == ".__class__":
            return _View("the class", "are of one class", _DIGEST)
        if last == ELEMENT:
            return _KEYS
    return _PART
