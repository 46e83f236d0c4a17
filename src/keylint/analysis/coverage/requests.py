"""Which parts of the current web request a site's value reads, and whether its key holds them."""

import ast
from collections.abc import Iterator
from typing import Literal

from keylint.analysis.coverage.ambient import Ambient, Setter, is_switch, outlives_requests
from keylint.analysis.coverage.request_parts import RequestPart, RequestRead, parts_mentioned, request_read
from keylint.analysis.coverage.view_caches import holds_view_argument, parts_in_view_key
from keylint.analysis.dataflow.access_paths import AccessPath, Dependence, DependenceSet, Role
from keylint.analysis.dataflow.dependence import DependenceAnalysis
from keylint.analysis.models import web_frameworks as web
from keylint.analysis.models.vocabulary import HANDLES, ends_in
from keylint.analysis.models.web_frameworks import Part
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function, Module
from keylint.analysis.semantic.syntax import conjuncts, last_name, targets, within
from keylint.analysis.sites.own_decorators import decorator_source
from keylint.analysis.sites.site import Site

MissingPart = tuple[Literal["parameter", "field", "ambient"], AccessPath, Ambient]

_DESCRIPTIONS: dict[Part, str] = {"language": "active language", "time zone": "active time zone", "locale": "locale"}
_OFTEN_CONSTANT: tuple[Part, ...] = ("host", "path", "headers", "state")
"""Parts that tend to be the same for all requests that reach one line of code with one key."""
_DETERMINED_BY: dict[Part, tuple[Part, ...]] = {
    "tenant": ("host", "session"),
    "user": ("session", "cookies"),
    "session": ("cookies",),
}


class RequestCoverage:
    """One site's key, set against what its value reads of the request."""

    def __init__(self, resolver: Resolver, site: Site, key: DependenceSet) -> None:
        self._resolver, self._site, self._key = resolver, site, key
        self._is_view = bool(site.decoration and site.decoration.row.caches_responses)

    def uncovered(self, read: Dependence, expr: ScopedExpr) -> list[MissingPart] | None:
        """Empty if the key covers the read; `None` if it is of no part of a request, and is judged like any other."""
        needed = read.input
        if self._is_view and self._comes_from_keyed_part(needed):
            return []
        found = self._read(needed)
        if not found or not found.parts:
            return [] if found and (self._is_view or needed.kind == "global") else None
        if self._is_kept_per_request or read.role is Role.NOT_IN_RESULT:
            return []
        is_shared = outlives_requests(self._resolver, self._site, self._key)
        if not is_shared and needed.kind == "parameter":
            return None
        # With an argument, `build_absolute_uri` takes only the host from the request.
        parts = (
            found.parts[:1] if getattr(expr.node, "args", None) and len(found.parts) == len(web.URL) else found.parts
        )
        missing = [part for part in parts if not self._is_covered(part, read, expr)]
        if not missing or (not is_shared and missing[0].part not in web.IDENTITIES):
            return []
        return self._missing(found, missing[-1], expr, is_shared)

    def _missing(
        self, found: RequestRead, missing: RequestPart, expr: ScopedExpr, is_shared: bool
    ) -> list[MissingPart]:
        source, part = found.source, missing.part
        if part == "state" and (not missing.fields or ends_in(missing.fields[0], HANDLES)):
            return []
        if self._is_view and source.path and source.path[-1].startswith("[") and part != "headers":
            source = source._replace(path=source.path[:-1])  # A view's cache takes all of the query or none.
        getter = found.reader.getter if found.reader else ""
        name = f"{getter.rpartition('.')[2]}()" if getter else source.text
        setters = self._locale_setters(expr) if part == "locale" else []
        if part == "locale":
            varies = any(map(is_switch, setters))
        elif part == "time zone" and getter.startswith("django."):
            # It is the project's one time zone, unless some code activates another.
            searches = (self._resolver.project.mentioning("timezone", name) for name in ("activate(", "override("))
            varies = any(_sets_time_zone(module) for modules in searches for module in modules)
        else:
            varies = part not in _OFTEN_CONSTANT or (self._is_view and part in ("path", "headers"))
        description = _DESCRIPTIONS.get(part, "request input") if getter else "request input"
        varies = varies and is_shared and not self._may_be_keyed(part)
        record = Ambient(
            name, description, setters, varies, part in web.IDENTITIES, getter, per_request=part != "locale"
        )
        if source.kind == "parameter" and not source.is_receiver and not (self._is_view and source.path):
            has_others = any(read.input.root == source.root for read in self._key)
            return [("field" if has_others else "parameter", source, record)]
        return [("ambient", source._replace(name=name, path=()), record)]

    def _read(self, path: AccessPath) -> RequestRead | None:
        is_django_view = self._is_view and self._site.library and self._site.library.package == "django"
        return request_read(self._resolver, path, self._site.function if is_django_view else None)

    def _comes_from_keyed_part(self, needed: AccessPath) -> bool:
        view = self._site.function
        if needed.kind != "parameter" or needed.owner is not view or needed.is_receiver:
            return False
        found = self._read(needed.root)
        if (found and not found.parts) or any(read.input == needed.root for read in self._key):
            return False
        return self._held is None or holds_view_argument(self._resolver, view, needed.name, self._held)

    @lazy
    def _held(self) -> list[RequestPart] | None:
        """The parts in the key; `None` if it may hold any."""
        site = self._site
        held = parts_in_view_key(self._resolver, site) if self._is_view else []
        if held is None:
            return None
        source = decorator_source(self._resolver, site)
        held += (RequestPart(part) for function in source for part in parts_mentioned(function))
        for read in self._key:
            if read.input.is_receiver and read.role is Role.CALLED:
                return None  # A method that is out of sight builds the key, and has `self.request` at hand.
            if not (found := self._read(read.input)):
                continue
            if not found.parts and not self._is_view and read.projection not in ("none", "truth"):
                return None
            # Whether there is a user, or a query, does not say which.
            held += (part for part in found.parts if read.projection not in ("none", "truth") or part.fields)
        return held

    def _is_covered(self, needed: RequestPart, read: Dependence, expr: ScopedExpr) -> bool:
        if self._held is None or read in self._key or needed.part in self._fixed_parts:
            return True
        is_coarse = read.projection in ("none", "truth")
        if any(_determines(held, needed) or (is_coarse and needed.holds(held)) for held in self._held):
            return True
        functions = (self._site.function, expr.scope, *(call.caller for call in expr.call_stack))
        calls = ((function, call) for function in functions for _, call in function.statement_index.calls)
        return any(web.OVERRIDES.get(function.qualify(call.func)) == needed.part for function, call in calls)

    def _may_be_keyed(self, part: Part) -> bool:
        """Whether the key has something of that name from elsewhere, or is built by a decorator out of sight."""
        site = self._site
        if site.decoration and not site.library and not decorator_source(self._resolver, site):
            return True
        others = (read.input for read in self._key if not self._read(read.input))
        names = (name for each in others for name in (each.name, *each.path))
        return any(web.part_named(name) == ("language" if part == "locale" else part) for name in names)

    @lazy
    def _fixed_parts(self) -> set[Part]:
        """The parts that tests before every write leave one value: no user, or an empty query."""
        site = self._site
        fixed = [set(self._fixed_at(statement)) for statement in site.write_statements]
        return set.intersection(*fixed) if fixed else set()

    def _fixed_at(self, statement: ast.stmt) -> Iterator[Part]:
        function, dependencies = self._site.function, DependenceAnalysis(self._resolver)
        for condition, outcome in function.statement_tree.conditions(statement):
            for test, truth in conjuncts(ScopedExpr(condition, function).resolved().node, outcome):
                is_anonymous = last_name(test) == ("is_anonymous" if truth else "is_authenticated")
                for read in dependencies.of(ScopedExpr(test, function)):
                    found = self._read(read.input)
                    for part in found.parts if found else ():
                        if is_anonymous or (not truth and read.role is Role.SAME and not part.fields):
                            yield part.part

    @lazy
    def _is_kept_per_request(self) -> bool:
        """Whether the store itself hangs on the request, the session or `g`."""
        place = self._site.place
        own = decorator_source(self._resolver, self._site)
        stores = (
            each for function in own for inner in function.module.functions for each in _written_in(inner, function)
        )
        if any(scope.qualify(target).startswith("flask.g.") for scope, target in stores):
            return True
        kind: Literal["global", "parameter"] = "global" if isinstance(place.owner, Module) else "parameter"
        holders = (AccessPath(kind, place.name, place.owner, place.path[:depth]) for depth in range(3))
        # `request.app.state` belongs to the application.
        return ".app" not in place.path and any(map(self._read, holders))

    def _locale_setters(self, expr: ScopedExpr) -> list[Setter]:
        modules = dict.fromkeys((self._site.function.module, expr.scope.module))
        calls: Iterator[tuple[Function, ast.Call]] = (each for m in modules for each in m.calls.get("setlocale", ()))
        return [
            Setter(function, function.statement_tree.statement_of(call)) for function, call in calls if call.args[1:]
        ]


def _sets_time_zone(module: Module) -> bool:
    calls = (each for name in ("activate", "override") for each in module.calls.get(name, ()))
    return any(web.OVERRIDES.get(function.qualify(call.func)) == "time zone" for function, call in calls)


def _determines(held: RequestPart, needed: RequestPart) -> bool:
    """`user.pk` stands for all of the user, and `user.team_id` for all of `user.team`."""
    *holder, last = held.fields or ("",)
    if last in web.IDENTIFYING_FIELDS and held.part not in ("query", "body", "cookies"):
        held = RequestPart(held.part, tuple(holder))
    elif last.endswith("_id") and RequestPart(held.part, (*holder, last.removesuffix("_id"))).holds(needed):
        return True
    if needed.fields and needed.fields[-1].endswith("_id") and not held.holds(needed):
        needed = RequestPart(needed.part, (*needed.fields[:-1], needed.fields[-1].removesuffix("_id")))
    return held.holds(needed) or (not held.fields and held.part in _DETERMINED_BY.get(needed.part, ()))


def _written_in(inner: Function, outer: Function) -> Iterator[tuple[Function, ast.expr]]:
    """What a function assigns to, if it is the outer one or lies in that."""
    if within(inner.node, outer.node):
        yield from ((inner, target) for statement in inner.statements for target in targets(statement))
