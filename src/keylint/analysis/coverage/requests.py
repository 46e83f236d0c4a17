"""Which parts of the current web request a site's value reads, and whether its key holds them."""

from typing import Literal

from keylint.analysis.coverage.ambient import Ambient
from keylint.analysis.dataflow.access_paths import AccessPath, Dependence, DependenceSet
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.sites.site import Site

MissingPart = tuple[Literal["parameter", "field", "ambient"], AccessPath, Ambient]


class RequestCoverage:
    """One site's key, set against what its value reads of the request."""

    def __init__(self, resolver: Resolver, site: Site, key: DependenceSet) -> None:
        self._resolver, self._site, self._key = resolver, site, key

    def uncovered(self, read: Dependence, expr: ScopedExpr) -> list[MissingPart] | None:
        """Empty if the key covers the read; `None` if it is of no part of a request, and is judged like any other."""
        decoration, function, needed = self._site.decoration, self._site.function, read.input
        if not decoration or not needed.path or needed.path[0][1:] not in decoration.ignored_of_request:
            return None
        if needed.name != "request" and [needed.name] != list(function.parameters)[:1]:
            return None
        part = Ambient(f"{needed.name}{needed.path[0]}", "part of the request", [], varies=True)
        return [("ambient", needed._replace(name=part.name, path=()), part)]
