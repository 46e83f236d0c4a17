"""The effects on stores that one statement or call has by itself: by its syntax, a library's row, or its name."""

import ast
import sys
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from keylint.analysis.models import cache_libraries, file_io, sql
from keylint.analysis.models.vocabulary import (
    BATCH_READS,
    BATCH_WRITES,
    CACHE,
    CACHE_METHOD_FILLERS,
    FALLBACKS,
    HOW_NOT_WHAT,
    READING,
    WRITING,
    says,
)
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import (
    arguments,
    dotted,
    flatten,
    last_name,
    start,
    string,
    targets,
    unwrap,
    words,
)
from keylint.analysis.sites.lookups import LookupPattern
from keylint.analysis.sites.site import Medium
from keylint.analysis.sites.store_locations import store_location
from keylint.config.conventions import CacheHelper

EffectKind = Literal["lookup", "write", "memoize", "invalidate"]

_SAYS_NO_STORE = READING | WRITING | CACHE_METHOD_FILLERS
_FILLS = frozenset({"setdefault", "get_or_set", "aget_or_set", "get_or_create"})
_REMOVALS = frozenset({"clear", "cache_clear", "pop", "popitem", "delete", "invalidate", "discard", "remove"})


class StoreEffect(NamedTuple):
    """One thing that code does to a store. `memoize` looks up, computes and writes in one call."""

    kind: EffectKind
    medium: Medium
    expr: ScopedExpr
    """The whole lookup, or the target or call of a write."""
    store: ScopedExpr
    key: tuple[ScopedExpr, ...] = ()
    value: tuple[ScopedExpr, ...] = ()
    compartment: str = ""
    """Which of an object's stores it is: an SQL table, or the noun in `get_user`."""

    def applied_at(self, call: Call) -> "StoreEffect":
        """An effect of the callee's, as one of the caller's."""
        return self._replace(
            expr=self.expr.called_from(call),
            store=self.store.called_from(call),
            key=tuple(expr.called_from(call) for expr in self.key),
            value=tuple(expr.called_from(call) for expr in self.value),
        )


class DirectEffects:
    def __init__(self, resolver: Resolver, local_resolver: Resolver) -> None:
        self._resolver = resolver
        self._local = local_resolver
        self._conventions = resolver.project.conventions
        declared = (text for row in self._conventions.cache_classes for text in (*row.read, *row.write))
        self.declared_methods = frozenset(cache_libraries.signature(text).name for text in declared)
        """Those of the cache classes in the project's settings."""
        self._helpers = {row.name.rpartition(".")[2]: row for row in self._conventions.cache_helpers}
        self.memoizers = _FILLS.union(self._helpers)
        """The names of the calls that `memoization` knows."""

    def is_declared(self, call: ast.Call) -> bool:
        """Whether the project's settings say what a call does, so that its source does not count."""
        name = last_name(call.func)
        return name in self.declared_methods or name in self._helpers

    def lookup(self, function: Function, pattern: LookupPattern) -> StoreEffect | None:
        expr = ScopedExpr(pattern.node, function)
        if pattern.kind != "call":
            key = tuple(map(expr.to, pattern.key))
            return StoreEffect("lookup", pattern.kind, expr, expr.to(pattern.store), key)
        if not isinstance(call := pattern.node, ast.Call):
            return None
        name = last_name(call.func)
        if name in sql.FETCHING or name in sql.EXECUTING:
            query = _executed(function, call)
            effect = self._statement(function, query) if query else None
            return effect._replace(expr=expr) if effect and effect.kind == "lookup" and effect.key else None
        if known := self._signature(function, call, "reads"):
            given = known.given(call, "key")
        elif name == "get" and len(call.args) == 2 and not call.keywords and self._is_default(function, call):
            given = call.args[:1]
        elif says(name, READING - {"is"}) or name in BATCH_READS:
            given = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg != "default")]
        else:
            return None
        return self._by_method("lookup", expr, call, given) if given else None

    def assignments(self, function: Function, statement: ast.stmt) -> Iterator[StoreEffect]:
        """What an assignment writes, or a `del` removes."""
        if isinstance(statement, ast.AugAssign):
            return
        kind: EffectKind = "invalidate" if isinstance(statement, ast.Delete) else "write"
        for target in targets(statement):
            expr = ScopedExpr(target, function)
            value = (
                (expr.to(_share_of(target, statement)),) if isinstance(statement, ast.Assign | ast.AnnAssign) else ()
            )
            if isinstance(target, ast.Subscript):
                is_cell = isinstance(target.slice, ast.Constant) and type(target.slice.value) is int
                key = () if is_cell else (expr.to(target.slice),)
                yield StoreEffect(kind, "table" if key else "slot", expr, expr.to(target.value), key, value)
            elif isinstance(target, ast.Attribute) or last_name(target) in function.statement_index.declared:
                yield StoreEffect(kind, "slot", expr, expr, (), value)

    def changes(self, function: Function, statement: ast.stmt, call: ast.Call) -> Iterator[StoreEffect]:
        """What a call writes or removes."""
        expr, name, given = ScopedExpr(call, function), last_name(call.func), arguments(call)
        if path := file_io.written_path(function, call):
            body = flatten(statement.body) if isinstance(statement, ast.With | ast.AsyncWith) else []
            value = [inner.value for inner in body if isinstance(inner, ast.Expr)] if name == "open" else given
            yield StoreEffect("write", "file", expr, expr.to(path), (expr.to(path),), tuple(map(expr.to, value)))
        elif path := file_io.saved_path(function, call):
            value = [node for node in given if node is not path]
            value += (
                [call.func.value] if isinstance(call.func, ast.Attribute) and not function.qualify(call.func) else []
            )
            yield StoreEffect("write", "file", expr, expr.to(path), (expr.to(path),), tuple(map(expr.to, value)))
        elif name in ("setattr", "__setattr__") and len(given) == 3:
            yield _attribute_write(expr, *given)
        elif name == "register_buffer" and len(call.args) > 1 and isinstance(call.func, ast.Attribute):
            yield _attribute_write(expr, call.func.value, call.args[0], call.args[1])
        elif name in sql.EXECUTING:
            if (effect := self._statement(function, call)) and effect.kind != "lookup":
                yield effect
        elif name in _REMOVALS and isinstance(call.func, ast.Attribute):
            yield StoreEffect("invalidate", "table", expr, expr.to(call.func.value), tuple(map(expr.to, call.args[:1])))
        elif given:
            known = self._signature(function, call, "writes")
            if known or name in ("setdefault", "append") or name in BATCH_WRITES or says(name, WRITING):
                key = (known.given(call, "key") if known else []) or given[:1]
                value = known.given(call, "value") if known else _payload(call)
                if effect := self._by_method("write", expr, call, key, value):
                    yield effect

    def memoization(self, function: Function, call: ast.Call) -> StoreEffect | None:
        """For `setdefault`, a library's `get_or_set`, or a helper that the project's settings declare."""
        expr, name = ScopedExpr(call, function), last_name(call.func)
        if (row := self._helpers.get(name)) and self._resolver.is_named(function, call.func, row.name):
            key, value = (tuple(map(expr.to, _declared_arguments(call, row, role))) for role in ("key", "value"))
            if len(value) > 1:
                # The helper calls the first with the others.
                work = ast.Call(value[0].node, [each.node for each in value[1:]], [])
                value = (expr.to(ast.copy_location(work, value[0].node)),)
            return StoreEffect("memoize", "function", expr, expr.to(call.func), key, value, row.name)
        if not isinstance(call.func, ast.Attribute):
            return None
        if name == "setdefault" and call.args:
            keys, values = call.args[:1], call.args[1:] if isinstance(unwrap(call.args[-1]), ast.Call) else []
        elif known := self._signature(function, call, "fills"):
            # Object-relational mappers have a method of this name too.
            if name == "get_or_create" and not cache_libraries.library_of(self._local, function, call.func.value):
                return None
            keys, values = known.given(call, "key"), known.given(call, "value")
        else:
            return None
        store = expr.to(call.func.value)
        return StoreEffect("memoize", "table", expr, store, tuple(map(expr.to, keys)), tuple(map(expr.to, values)))

    def _signature(self, function: Function, call: ast.Call, role: str) -> cache_libraries.Signature | None:
        """The library's own signature for a method; if only one library has that name, the object need not be known."""
        if not isinstance(call.func, ast.Attribute):
            return None
        name = call.func.attr
        offers = cache_libraries.offering(self._conventions, role, name)
        if len(set(offers.values())) == 1 and name not in self.declared_methods:
            return next(iter(offers.values()))
        resolver = self._resolver if name in self.declared_methods else self._local
        library = cache_libraries.library_of(resolver, function, call.func.value) if offers else None
        return offers.get(library.package) if library else None

    def _by_method(
        self,
        kind: EffectKind,
        expr: ScopedExpr,
        call: ast.Call,
        key: Iterable[ast.expr],
        value: Iterable[ast.expr] = (),
    ) -> StoreEffect | None:
        """The store is the receiver; but `load_cached(key)` and `self.save_cached(key, value)` name it themselves."""
        name = last_name(call.func)
        keys, values = tuple(map(expr.to, key)), tuple(map(expr.to, value))
        if not isinstance(call.func, ast.Attribute):
            named = StoreEffect(kind, "function", expr, expr.to(call.func), keys, values, "cache")
            return named if says(name, CACHE) else None
        store = expr.to(call.func.value)
        if expr.scope.qualify(store.node) in sys.stdlib_module_names and expr.scope.owner_of(dotted(store.node)):
            return None
        if says(name, CACHE) or name in self.declared_methods:
            return StoreEffect(kind, "table", expr, store, keys, values)
        place = store_location(self._local, store)
        if place.lifetime in ("instance", "class") and not place.path:
            return None
        nouns = ".".join(word for word in words(name) if word not in _SAYS_NO_STORE)
        return StoreEffect(kind, "table", expr, store, keys, values, nouns)

    def _is_default(self, function: Function, call: ast.Call) -> bool:
        """Whether the second argument of a `get` is what to return on a miss, rather than more of the key."""
        second = ScopedExpr(call.args[1], function)
        definition = second.definition()
        if definition and definition.kind == "parameter":
            return says(definition.name, FALLBACKS)
        if not definition and not dotted(second.node).startswith(f"{function.receiver}."):
            return True
        # A write that is given the same value before its payload takes it as a key too.
        holder = dotted(call.func).rpartition(".")[0]
        others = (other for _, other in function.statement_index.calls if len(other.args) > 2)
        same = (other for other in others if dotted(other.func).rpartition(".")[0] == holder)
        return not any(ast.dump(other.args[1]) == ast.dump(second.node) for other in same)

    def _statement(self, function: Function, call: ast.Call) -> StoreEffect | None:
        """For a call that runs an SQL statement. Which of an insert's parameters are its key, only a lookup tells."""
        if not call.args or not isinstance(call.func, ast.Attribute):
            return None
        expr = ScopedExpr(call, function)
        found = sql.statement(self._text(expr.to(call.args[0])))
        if not found:
            return None
        given = tuple(item for node in arguments(call)[1:] for item in _items(expr.to(node)))
        key, value = ((), given) if found.effect == "write" else (given, ())
        return StoreEffect(found.effect, "sql", expr, expr.to(call.func.value), key, value, found.table)

    def _text(self, expr: ScopedExpr) -> str:
        match node := expr.resolved().node:
            case ast.JoinedStr(values=values):
                return "".join(string(value) or "{}" for value in values)
            case ast.Call(func=ast.Attribute(value=inner, attr="format")) | ast.Call(args=[inner]):
                return self._text(expr.to(inner))
        return self._local.constant(expr.scope, node)


def _executed(function: Function, call: ast.Call) -> ast.Call | None:
    """The call that ran the statement whose rows a call fetches."""
    if last_name(call.func) in sql.EXECUTING or not isinstance(call.func, ast.Attribute):
        return call
    cursor = ScopedExpr(call.func.value, function).resolved().node
    if isinstance(cursor, ast.Call) and last_name(cursor) in sql.EXECUTING:
        return cursor
    run = (other for _, other in function.statement_index.calls if last_name(other) in sql.EXECUTING)
    return next(reversed([other for other in run if start(other) < start(call)]), None)


def _items(parameters: ScopedExpr) -> list[ScopedExpr]:
    whole = parameters.resolved()
    match whole.node:
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Dict(values=items):
            return list(map(whole.to, items))
    return [parameters]


def _attribute_write(expr: ScopedExpr, holder: ast.expr, name: ast.expr, value: ast.expr) -> StoreEffect:
    if not string(name):
        return StoreEffect("write", "table", expr, expr.to(holder), (expr.to(name),), (expr.to(value),))
    slot = ast.copy_location(ast.Attribute(holder, string(name)), expr.node)
    return StoreEffect("write", "slot", expr, expr.to(slot), (), (expr.to(value),))


def _declared_arguments(call: ast.Call, row: CacheHelper, role: str) -> list[ast.expr]:
    """A parameter with a star stands for all the arguments that no other one takes."""
    declared = cache_libraries.signature(row.call)
    found = declared.given(call, role)
    if any(name.startswith("*") and own.lstrip("*") == role for name, own in declared.parameters):
        names = [name for name, _ in declared.parameters]
        first = next(index for index, name in enumerate(names) if name.startswith("*"))
        found += [*call.args[first:], *(keyword.value for keyword in call.keywords if keyword.arg not in names)]
    return list(dict.fromkeys(found))


def _payload(call: ast.Call) -> list[ast.expr]:
    """The arguments of a write after its first, without those that say how long the entry lasts."""
    named = [(last_name(node), node) for node in call.args] + [
        (keyword.arg or "", keyword.value) for keyword in call.keywords
    ]
    return [
        unwrap(node) for name, node in named[1:] if name not in ("ex", "px") and not says(name, HOW_NOT_WHAT | {"age"})
    ]


def _share_of(target: ast.expr, statement: ast.Assign | ast.AnnAssign) -> ast.expr:
    """In `a, b = x, y` each target gets its own value."""
    match statement:
        case ast.Assign(targets=[ast.Tuple(elts=written)], value=ast.Tuple(elts=values)):
            if target in written and len(written) == len(values):
                return values[written.index(target)]
    return statement.value or target
