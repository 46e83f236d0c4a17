"""How an edit reached into a key, for the code that must agree with it."""

from typing import Literal, NamedTuple


class Step(NamedTuple):
    """One move on the way into a key. Two spellings of a key still agree after their edits if their steps are equal."""

    kind: Literal["into", "builder", "update", "items", "entries", "bytes", "pair", "suffix", "replace"]
    """`items` extends a tuple, `pair` makes one and `suffix` extends a text; `replace` swaps a view for the whole."""
    detail: object = None
    keeps_old_parts: bool = True
