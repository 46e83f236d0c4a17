"""The things that a value can depend on, and the ways in which it can."""

from enum import IntEnum
from typing import Literal, NamedTuple

from keylint.analysis.semantic.bindings import ELEMENT, POSITION
from keylint.analysis.semantic.expressions import Term
from keylint.analysis.semantic.scopes import Function, Scope

_LONGEST_PATH = 4

Kind = Literal["parameter", "local", "global", "environment", "file"]
View = Literal["", "items", "iteration", "none", "truth", "len", "position", "id", "slice", "subset", "source"]
"""How much of an input is seen. `items` is all of a mapping; `iteration` is all of anything but a mapping."""

WHOLE_VIEWS: tuple[View, ...] = ("", "items", "iteration")


class Input(NamedTuple):
    kind: Kind
    name: str
    owner: Scope | None
    """The function of a parameter, which may be an enclosing one, or the module that names a global."""
    path: tuple[str, ...] = ()
    """Steps such as `.width`, `['name']` and `[*]`."""

    @property
    def root(self) -> "Input":
        return Input(self.kind, self.name, self.owner) if self.path else self

    @property
    def is_receiver(self) -> bool:
        return isinstance(self.owner, Function) and self.kind == "parameter" and self.name == self.owner.receiver

    @property
    def text(self) -> str:
        return self.name + "".join(self.path)

    @property
    def last_name(self) -> str:
        named = [step.strip(".[]'\"()") for step in self.path if step != ELEMENT and not step[1:-1].isdigit()]
        return named[-1] if named else self.name

    def holds(self, other: "Input") -> bool:
        """Whether the other is this input or a part of it."""
        return self[:3] == other[:3] and self.path == other.path[: len(self.path)]


class Role(IntEnum):
    """What an input is to a value. Along a chain of uses the highest one stands."""

    SAME = 0
    """The value is the input."""
    PART = 1
    """The value is a container or a string with the input in it."""
    OPERAND = 2
    RECEIVER = 3
    """A method of the input was called on other inputs."""
    CALLED = 4
    TEST = 5
    """The input chose between values."""
    ASIDE = 6
    """A function got the input and read it, though its result is not seen to depend on it."""


class Read(NamedTuple):
    input: Input
    role: Role = Role.SAME
    view: View = ""
    sometimes: bool = False
    """On some paths only, for reasons other than the input's own value."""


Reads = dict[Read, Term]
"""With the first place where each happens. For a file, the term is its path."""


def used(reads: Reads, role: Role) -> Reads:
    """The same inputs, after one more use."""
    direct_only = role in (Role.RECEIVER, Role.CALLED)
    found: Reads = {}
    for read, term in reads.items():
        new = Role.OPERAND if direct_only and read.role else role
        found.setdefault(Read(read.input, new, read.view, read.sometimes) if new > read.role else read, term)
    return found


def viewed(reads: Reads, view: View) -> Reads:
    """A view narrows only what is still the input itself; of anything else it is just another operation."""
    found: Reads = {}
    for read, term in reads.items():
        if view and read.role is Role.SAME and read.view in WHOLE_VIEWS:
            read = read if view == "iteration" and read.view else read._replace(view=view)
        found.setdefault(read, term)
    return found


def stepped(reads: Reads, step: str, place: Term | None = None) -> Reads:
    """The reads of an attribute or an item of a value."""
    if step == POSITION:
        return {read._replace(view="position"): term for read, term in reads.items()}
    found: Reads = {}
    for read, term in reads.items():
        whole = read.input
        if read.role is Role.SAME and read.view in ("", "iteration") and whole.kind not in ("environment", "file"):
            part = Input(whole.kind, whole.name, whole.owner, (*whole.path, step)[:_LONGEST_PATH])
            found.setdefault(Read(part, Role.SAME, "", read.sometimes), place or term)
        else:
            found.setdefault(read if read.role else read._replace(role=Role.PART), term)
    return found


def merge(into: Reads, more: Reads) -> Reads:
    for read, term in more.items():
        into.setdefault(read, term)
    return into
