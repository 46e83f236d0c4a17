"""How an edit reached into a key, for the code that must agree with it."""

from typing import Literal, NamedTuple


class Step(NamedTuple):
    """One move on the way into a key. Two spellings of a key still agree after their edits if their steps are equal."""

    kind: Literal["into", "print", "builder", "update", "items", "entries", "bytes", "pair", "suffix", "replace"]
    """`into` enters a hash or a serialiser, and `print` a `str` or `repr`. `items` extends a tuple, `pair` makes one,
    `suffix` extends a text, and `replace` swaps a view for the whole."""
    detail: object = None
    keeps_old_parts: bool = True
