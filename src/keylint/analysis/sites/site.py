"""A reuse site: a place where a stored result stands in for work."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple

from keylint.analysis.models.cache_libraries import Decorator, Library, Option
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function, Module
from keylint.analysis.sites.store_locations import Lifetime, StoreLocation

Medium = Literal["table", "slot", "stamp", "bound", "file", "sql", "function"]
"""How a store is reached. `function`: through functions out of sight, such as `load_cached` and `save_cached`."""


class Access(NamedTuple):
    """A read or a write of a store, in the site's function or in a helper."""

    place: StoreLocation
    expr: ScopedExpr
    """The whole lookup, or the target or call of a write."""
    store: ScopedExpr
    key: tuple[ScopedExpr, ...] = ()
    value: tuple[ScopedExpr, ...] = ()
    medium: Medium = "table"

    @property
    def node(self) -> ast.expr:
        """As the site's own function spells it: for an access in a helper, the helper's call."""
        return self.expr.outermost.node


class Backing(NamedTuple):
    """Where an object that looks like the store really keeps its entries."""

    lifetime: Lifetime
    location: tuple[ScopedExpr, ...] = ()
    """What picks the file, the database or the server."""
    key: tuple[ScopedExpr, ...] = ()
    """The key as the object builds it from the one that it is given."""


class Decoration(NamedTuple):
    row: Decorator
    option: Option | None
    """The argument that replaces the default key, if one is given."""
    argument: ast.expr | None
    key_function: Function | None
    declared: frozenset[str]
    """The parameters that the decorator is told to leave out."""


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
    inner_view: "Site | None" = None
    """For a cache object's methods, the same site as their source shows it."""
    backing: Backing | None = None
    given_key: tuple[ScopedExpr, ...] = ()
    """What the function hands to a cache object that builds the real key inside."""

    @property
    def lifetime(self) -> Lifetime:
        """How long entries last, and so who shares them."""
        return self.backing.lifetime if self.backing else self.place.lifetime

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
    def module(self) -> Module:
        """That of the lookup. A view that a table of URLs caches lies in another."""
        return self.lookup.expr.outermost.scope.module

    @property
    def write_statements(self) -> list[ast.stmt]:
        return list(dict.fromkeys(self.function.statement_tree.statement_of(write.node) for write in self.writes))


class TableSite(Site):
    """Keeps values by key: a dict, a cache object or a server."""

    kind = "table"


class BatchSite(Site):
    """Splits many items into hits and misses, and works the misses out together, later on."""

    kind = "batch"


class LedgerSite(Site):
    """Reads the ids of finished work from a file, skips those, and adds the others to that file."""

    kind = "ledger"


class ReadSite(Site):
    """Reads what other code put in a shared cache. With no value in view, its key is listed but not judged."""

    kind = "read"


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


class BoundSite(UnkeyedSite):
    """Keeps values that serve every call up to a saved bound, such as a length or a deadline."""

    kind = "bound"


@dataclass(frozen=True, eq=False)
class DecoratorSite(Site):
    """A function whose results a decorator keeps."""

    kind = "decorator"

    applied: Decoration = field(kw_only=True)

    @property
    def decoration(self) -> Decoration:
        return self.applied
