"""A reuse site: a place where a stored result stands in for work."""

import ast
from collections.abc import Sequence
from typing import Literal, NamedTuple

from keylint.analysis.models.cache_libraries import Decorator, Library, Option
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.sites.store_locations import StoreLocation

Shape = Literal["table", "seen", "slot", "flag", "stamp", "file", "decorator"]
"""A `table` keeps values by key and `seen` only the keys; a `slot` keeps one value and a `flag` only that the work was
done; a `stamp` keeps the key of the last call."""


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


class Site(NamedTuple):
    shape: Shape
    function: Function
    lookup: Access
    writes: Sequence[Access]
    """None where the store is filled out of sight."""
    value: Sequence[ScopedExpr]
    """What a hit spares the function from computing."""
    choices: Sequence[ScopedExpr] = ()
    """Tests that pick among those values."""
    guard: ast.stmt | None = None
    hit: Sequence[ast.stmt] = ()
    """All that runs after a hit, with what both ways share."""
    miss: Sequence[ast.stmt] = ()
    library: Library | None = None
    decoration: Decoration | None = None
    shared: Sequence[ast.stmt] = ()
    """The end of `hit` that a miss reaches too."""
    inner: "Site | None" = None
    """For a call of a helper that takes its whole key from the caller, the helper's own site."""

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
