"""A reuse site: a place where a stored result stands in for work."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from keylint.analysis.models.cache_libraries import Decorator, Library, Option
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.sites.store_locations import StoreLocation


class Access(NamedTuple):
    """A read or a write of a store, in the site's function or in a helper."""

    place: StoreLocation
    expr: ScopedExpr
    """The whole lookup, or the target or call of a write."""
    store: ScopedExpr
    key: tuple[ScopedExpr, ...] = ()
    value: tuple[ScopedExpr, ...] = ()

    @property
    def node(self) -> ast.expr:
        """As the site's own function spells it: for an access in a helper, the helper's call."""
        return self.expr.outermost.node


class Decoration(NamedTuple):
    row: Decorator
    option: Option | None
    """The argument that replaces the default key, if one is given."""
    argument: ast.expr | None
    key_function: Function | None
    declared: frozenset[str]
    """The parameters that the decorator is told to leave out."""
    ignored_of_request: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Site:
    """What every kind of site has. Each site is equal only to itself."""

    kind: ClassVar[str]
    """The kind of store, as `keylint sites` names it."""

    function: Function
    lookup: Access
    writes: Sequence[Access]
    """Empty where the store is filled by code that is not in view."""
    value: Sequence[ScopedExpr]
    """What a hit spares the function from computing."""
    choices: Sequence[ScopedExpr] = ()
    """Tests that pick among those values."""
    guard: ast.stmt | None = None
    """The statement that chooses between hit and miss."""
    hit: Sequence[ast.stmt] = ()
    """All that runs after a hit, `shared` included."""
    miss: Sequence[ast.stmt] = ()
    library: Library | None = None
    shared: Sequence[ast.stmt] = ()
    """The end of `hit` that a miss reaches too."""
    inner: "Site | None" = None
    """For a call of a helper that takes its whole key from the caller, the helper's own site."""

    @property
    def decoration(self) -> Decoration | None:
        return None

    @property
    def place(self) -> StoreLocation:
        return self.lookup.place

    @property
    def key(self) -> tuple[ScopedExpr, ...]:
        return self.lookup.key

    @property
    def node(self) -> ast.expr:
        """The lookup, as the site's own function spells it."""
        return self.lookup.node

    @property
    def write_statements(self) -> list[ast.stmt]:
        return list(dict.fromkeys(self.function.statement_tree.statement_of(write.node) for write in self.writes))


class TableSite(Site):
    """Keeps values by key: a dict, a cache object or a server."""

    kind = "table"


class SeenSetSite(Site):
    """Keeps only the keys for which the work was done."""

    kind = "set"


class FileSite(Site):
    """Keeps a result, or a mark of finished work, in a file whose path is the key."""

    kind = "file"


class UnkeyedSite(Site):
    """Has room for one entry."""


class SlotSite(UnkeyedSite):
    """Keeps one value in a variable or an attribute."""

    kind = "slot"


class FlagSite(UnkeyedSite):
    """Keeps only that the work was done."""

    kind = "flag"


class StampSite(UnkeyedSite):
    """Keeps a stamp of the last call, and skips the work while the stamp is equal."""

    kind = "stamp"


@dataclass(frozen=True, eq=False)
class DecoratorSite(Site):
    """A function whose results a decorator keeps."""

    kind = "decorator"

    applied: Decoration = field(kw_only=True)

    @property
    def decoration(self) -> Decoration:
        return self.applied
