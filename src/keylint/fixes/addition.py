"""Something that a fix puts into a key."""

from typing import NamedTuple

from keylint.analysis.sorts import Sort


class Addition(NamedTuple):
    text: str
    """An expression, as the site's own function would spell it at the lookup."""
    sort: Sort = "unknown"
    is_hashable: bool = False
    """Known to be, as it stands. A list, a set or a mapping is frozen for the key."""
    may_raise: bool = False
    """Whether working it out can fail, which makes the fix unsafe."""
    imports: tuple[str, ...] = ()
    """Modules that the text needs. The fix imports them where they are missing."""
    label: str = ""
    """What the fix's message calls it, if not by its text."""

    @property
    def name(self) -> str:
        return self.label or self.text
