"""The things that a value can depend on, and the ways in which it can."""

import ast
from enum import IntEnum
from typing import Literal, NamedTuple

from keylint.analysis.semantic.bindings import ELEMENT, POSITION
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function, Scope
from keylint.analysis.semantic.syntax import last_name
from keylint.analysis.semantic.types import TypeKind, annotated_kind, literal_kind

_LONGEST_PATH = 4

Kind = Literal["parameter", "local", "global", "environment", "file", "option"]
"""An `option` is a script's: a command-line argument, or a constant at its top level."""
Projection = Literal[
    "",
    "items",
    "iteration",
    "none",
    "truth",
    "len",
    "position",
    "id",
    "slice",
    "subset",
    "source",
    "case",
    "basename",
    "rounded",
    "comparison",
]
"""How much of an input is seen. `items` is all of a mapping; `iteration` is all of anything but a mapping."""

LOSSLESS_PROJECTIONS: tuple[Projection, ...] = ("", "items", "iteration")


class AccessPath(NamedTuple):
    kind: Kind
    name: str
    owner: Scope | None
    """The function of a parameter, which may be an enclosing one, or the module that names a global."""
    path: tuple[str, ...] = ()
    """Steps such as `.width`, `['name']` and `[*]`."""

    @property
    def root(self) -> "AccessPath":
        return AccessPath(self.kind, self.name, self.owner) if self.path else self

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

    def holds(self, other: "AccessPath") -> bool:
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
    NOT_IN_RESULT = 6
    """A function got the input and read it, though its result is not seen to depend on it."""


class Dependence(NamedTuple):
    input: AccessPath
    role: Role = Role.SAME
    projection: Projection = ""
    conditional: bool = False
    """On some paths only, for reasons other than the input's own value."""


DependenceSet = dict[Dependence, ScopedExpr]
"""With the first place where each happens. For a file, the term is its path."""


def with_role(reads: DependenceSet, role: Role) -> DependenceSet:
    """The same inputs, after one more use."""
    direct_only = role in (Role.RECEIVER, Role.CALLED)
    found: DependenceSet = {}
    for read, expr in reads.items():
        new = Role.OPERAND if direct_only and read.role else role
        found.setdefault(
            Dependence(read.input, new, read.projection, read.conditional) if new > read.role else read, expr
        )
    return found


def project(reads: DependenceSet, view: Projection) -> DependenceSet:
    """A view narrows only what is still the input itself; of anything else it is just another operation."""
    found: DependenceSet = {}
    for read, expr in reads.items():
        if view and read.role is Role.SAME and read.projection in LOSSLESS_PROJECTIONS:
            read = read if view == "iteration" and read.projection else read._replace(projection=view)
        found.setdefault(read, expr)
    return found


def select_field(reads: DependenceSet, step: str, place: ScopedExpr | None = None) -> DependenceSet:
    """The reads of an attribute or an item of a value."""
    if step == POSITION:
        return {read._replace(projection="position"): expr for read, expr in reads.items()}
    found: DependenceSet = {}
    for read, expr in reads.items():
        whole = read.input
        if (
            read.role is Role.SAME
            and read.projection in ("", "iteration")
            and whole.kind not in ("environment", "file")
        ):
            part = AccessPath(whole.kind, whole.name, whole.owner, (*whole.path, step)[:_LONGEST_PATH])
            found.setdefault(Dependence(part, Role.SAME, "", read.conditional), place or expr)
        else:
            found.setdefault(read if read.role else read._replace(role=Role.PART), expr)
    return found


def merge(into: DependenceSet, more: DependenceSet) -> DependenceSet:
    for read, expr in more.items():
        into.setdefault(read, expr)
    return into


def taint_source(label: str) -> AccessPath:
    """An input that stands for a followed value. No real global is without a module."""
    return AccessPath("global", label, None)


def is_taint_source(found: AccessPath) -> bool:
    return found.kind == "global" and found.owner is None


def is_enum(resolver: Resolver, parameter: AccessPath) -> bool:
    function = parameter.owner
    if not isinstance(function, Function) or parameter.path or parameter.name not in function.parameters:
        return False
    cls = resolver.class_of(function, ast.Name(parameter.name))
    return cls is not None and any(last_name(base).endswith(("Enum", "Flag")) for base in cls.node.bases)


def type_of(parameter: AccessPath) -> TypeKind:
    function = parameter.owner
    if parameter.kind != "parameter" or parameter.path or not isinstance(function, Function):
        return "unknown"
    declared = function.parameters[parameter.name]
    if function.is_variadic(parameter.name):
        return "mapping" if declared is function.node.args.kwarg else "tuple"
    if declared.annotation and (found := annotated_kind(declared.annotation)) != "unknown":
        return found
    default = function.defaults.get(parameter.name)
    return literal_kind(default) if default and not declared.annotation else "unknown"
