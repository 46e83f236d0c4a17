"""Reads and writes of stores, whether spelled out, made through a cache object's methods, or done in a helper."""

import ast
from collections.abc import Iterator, Sequence

from keylint.analysis.dataflow.value_numbers import ValueNumbering
from keylint.analysis.models import cache_libraries, file_io
from keylint.analysis.models.vocabulary import CACHE, HOW_NOT_WHAT, READING, WRITING, says
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import (
    arguments,
    dotted,
    flatten,
    is_logging,
    last_name,
    string,
    targets,
    unwrap,
    words,
)
from keylint.analysis.sites.lookups import LARGEST_HELPER, LookupPattern, helper_probes
from keylint.analysis.sites.site import Access
from keylint.analysis.sites.store_locations import StoreLocation, store_location

_HELPER_DEPTH = 2
_NOT_SAVING = frozenset({"mkdir", "makedirs", "remove", "unlink", "rmtree", "dirname", "basename", "join", "append"})
_SAVING = WRITING | {"to", "savez", "savefig", "replace", "rename", "copy", "copyfile", "move", "urlretrieve", "export"}

_SAYS_NO_STORE = READING | WRITING | {"key", "value", "entry", "item", "async", "sync", "setdefault", "append"}

CallStack = tuple[Call, ...]


class Accesses:
    def __init__(self, resolver: Resolver, near: Resolver) -> None:
        self._resolver = resolver
        self._local = near
        self.value_numbers = ValueNumbering()
        own = (text for row in resolver.project.conventions.cache_classes for text in (*row.read, *row.write))
        self.own_methods = frozenset(cache_libraries.signature(text).name for text in own)

    def lookups(
        self, function: Function, probe: LookupPattern, call_stack: CallStack = ()
    ) -> Iterator[tuple[LookupPattern, Access]]:
        """What a probe reads, each with the innermost probe, which says what kind of store that is."""
        expr = ScopedExpr(probe.node, function, call_stack)
        store, key = expr.to(probe.store), tuple(map(expr.to, probe.key))
        if probe.kind == "file":
            yield probe, Access(self._file(store), expr, store, key)
        elif probe.kind != "call":
            yield probe, Access(store_location(self._local, store), expr, store, key)
        elif isinstance(probe.node, ast.Call):
            access = self._read_method(expr, probe.node)
            if not self.signature(function, probe.node, "reads"):
                yield from self._helper_lookups(function, probe, probe.node, call_stack)
            if access:
                yield probe._replace(kind="table"), access

    def writes(self, function: Function, block: Sequence[ast.stmt], call_stack: CallStack = ()) -> Iterator[Access]:
        statements = flatten(block)
        for statement in statements:
            if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
                for target in targets(statement):
                    if access := self._assignment(
                        ScopedExpr(target, function, call_stack), function, _share_of(target, statement)
                    ):
                        yield access
        inside = set(statements)
        for statement, call in function.statement_index.calls:
            if statement in inside and not is_logging(call):
                yield from self._call_writes(ScopedExpr(call, function, call_stack), function, statement, call)

    def signature(self, function: Function, call: ast.Call, role: str) -> cache_libraries.Signature | None:
        """The library's own signature for a method; if only one library has that name, the object need not be known."""
        if not isinstance(call.func, ast.Attribute):
            return None
        name = call.func.attr
        offers = cache_libraries.offering(self._resolver.project.conventions, role, name)
        if len(offers) == 1 and name not in self.own_methods:
            return next(iter(offers.values()))
        resolver = self._resolver if name in self.own_methods else self._local
        library = cache_libraries.library_of(resolver, function, call.func.value) if offers else None
        return offers.get(library.package) if library else None

    def _file(self, path: ScopedExpr) -> StoreLocation:
        return StoreLocation("disk", None, str(self.value_numbers.of(path)))

    def _helper(
        self, function: Function, call: ast.Call, vocabulary: frozenset[str], call_stack: CallStack
    ) -> Call | None:
        """Another module is opened only for an imported function whose name says that it reads or writes."""
        if len(call_stack) >= _HELPER_DEPTH:
            return None
        func, name = call.func, last_name(call.func)
        is_near = name in function.module.functions_by_name
        is_plain = isinstance(func, ast.Name) or (dotted(func).count(".") == 1 and name not in vocabulary)
        is_far = not is_near and is_plain and says(name, vocabulary) and function.qualify(func)
        if not (is_near or is_far):
            return None
        resolver = self._resolver if is_far else self._local
        found = resolver.call(function, call)
        is_fit = found and found.callee is not function and len(found.callee.statements) <= LARGEST_HELPER
        return found if is_fit else None

    def _helper_lookups(
        self, function: Function, probe: LookupPattern, node: ast.Call, call_stack: CallStack
    ) -> Iterator[tuple[LookupPattern, Access]]:
        call = self._helper(function, node, READING, call_stack)
        if not call:
            return
        helper = call.callee
        inner_stack = (call, *call_stack)
        for found in helper_probes(helper.results, helper.statement_index, probe.hit_when):
            if found.kind == "slot" or found.kind == "stamp":
                continue
            for inner, access in self.lookups(helper, found, inner_stack):
                is_record = inner.kind == "table" and isinstance(access.key[0].node, ast.Constant)
                if access.place.lifetime != "call" and not is_record and not self._fills(helper, access, inner_stack):
                    # A file holds no key but its path, so what else the helper gets must be looked for inside it.
                    others = tuple(ScopedExpr(given, function, call_stack) for given in probe.key) * (
                        inner.kind == "file"
                    )
                    yield inner, access._replace(place=access.place._replace(keys=others or access.place.keys))

    def _fills(self, helper: Function, lookup: Access, call_stack: CallStack) -> bool:
        """A helper that stores what it misses is a memo of its own. Putting an entry back is no such thing."""
        return any(
            write.place.identity == lookup.place.identity
            and any(
                isinstance(expr.resolved().node, ast.Call) and last_name(expr.resolved().node) not in ("pop", "get")
                for expr in write.value
            )
            for write in self.writes(helper, helper.body, call_stack)
        )

    def _read_method(self, expr: ScopedExpr, call: ast.Call) -> Access | None:
        name = last_name(call.func)
        known = self.signature(expr.scope, call, "reads") if isinstance(expr.scope, Function) else None
        if known:
            key = known.given(call, "key")
        elif name == "get" and len(call.args) == 2 and not call.keywords and _is_default(call.args[1]):
            key = call.args[:1]
        elif says(name, READING - {"is"}):
            key = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg != "default")]
        else:
            return None
        store = self._store_of(expr, call)
        return Access(store[0], expr, store[1], tuple(map(expr.to, key))) if store and key else None

    def _store_of(self, expr: ScopedExpr, call: ast.Call) -> tuple[StoreLocation, ScopedExpr] | None:
        """The receiver; but `load_cached(key)` and `self.save_cached(key, value)` name their store themselves."""
        name = last_name(call.func)
        if isinstance(call.func, ast.Attribute):
            store = expr.to(call.func.value)
            place = store_location(self._local, store)
            nouns = [word for word in words(name) if word not in _SAYS_NO_STORE]
            is_own_method = place.lifetime in ("instance", "class") and not place.path
            if says(name, CACHE) or name in self.own_methods:
                return place, store
            return None if is_own_method else (place.inner(".".join(nouns)) if nouns else place, store)
        return (StoreLocation("elsewhere", None, "cache"), expr.to(call.func)) if says(name, CACHE) else None

    def _assignment(self, expr: ScopedExpr, function: Function, value: ast.expr) -> Access | None:
        target, stored = expr.node, (expr.to(value),)
        if isinstance(target, ast.Subscript):
            store = expr.to(target.value)
            is_cell = isinstance(target.slice, ast.Constant) and type(target.slice.value) is int
            return Access(
                store_location(self._local, store), expr, store, () if is_cell else (expr.to(target.slice),), stored
            )
        if isinstance(target, ast.Attribute) or last_name(target) in function.statement_index.declared:
            return Access(store_location(self._local, expr), expr, expr, (), stored)
        return None

    def _call_writes(
        self, expr: ScopedExpr, function: Function, statement: ast.stmt, call: ast.Call
    ) -> Iterator[Access]:
        name, given = last_name(call.func), arguments(call)
        if path := file_io.written_path(function, call):
            body = flatten(statement.body) if isinstance(statement, ast.With | ast.AsyncWith) else []
            value = [inner.value for inner in body if isinstance(inner, ast.Expr)] if name == "open" else given
            yield Access(self._file(expr.to(path)), expr, expr.to(path), (expr.to(path),), tuple(map(expr.to, value)))
            return
        if name in ("setattr", "__setattr__") and len(given) == 3:
            store, stored = expr.to(given[0]), (expr.to(given[2]),)
            if string(given[1]):
                store = expr.to(ast.copy_location(ast.Attribute(given[0], string(given[1])), call))
            yield Access(
                store_location(self._local, store),
                expr,
                store,
                () if string(given[1]) else (expr.to(given[1]),),
                stored,
            )
            return
        known = self.signature(function, call, "writes")
        if not known and (helper := self._helper(function, call, WRITING, expr.call_stack)):
            yield from self.writes(helper.callee, helper.callee.body, (helper, *expr.call_stack))
        is_write = known or name in ("setdefault", "append") or says(name, WRITING)
        if is_write and given and (found := self._store_of(expr, call)):
            key = known.given(call, "key") if known else given[:1]
            value = known.given(call, "value") if known else _payload(call)
            yield Access(found[0], expr, found[1], tuple(map(expr.to, key)), tuple(map(expr.to, value)))

    def _lies_in(self, path: ScopedExpr, folder: Access) -> bool:
        match (whole := path.resolved()).node:
            case ast.BinOp(left=first, op=ast.Div()) | ast.Call(func=ast.Attribute(attr="join"), args=[first, _, *_]):
                return self._file(whole.to(first)) == folder.place
        return False

    def handed_file(self, function: Function, block: Sequence[ast.stmt], lookup: Access) -> Iterator[Access]:
        """Calls that get the path of a file that was just found missing, and so are taken to make it."""
        inside = set(flatten(block))
        is_built_here = isinstance(lookup.store.resolved().node, ast.BinOp | ast.JoinedStr) or last_name(
            lookup.store.resolved().node
        ) in ("join", "joinpath", "with_suffix", "format")
        for statement, call in function.statement_index.calls:
            name = last_name(call.func)
            if statement not in inside or name in _NOT_SAVING or is_logging(call):
                continue
            if (written := file_io.written_path(function, call)) and self._lies_in(
                ScopedExpr(written, function), lookup
            ):
                yield Access(lookup.place, ScopedExpr(call, function), lookup.store, lookup.key, ())
            if file_io.read_path(function, call) and not file_io.saved_path(function, call):
                continue
            expr, given = ScopedExpr(call, function), arguments(call)
            paths = [node for node in given if self._file(expr.to(node)) == lookup.place]
            if paths and (says(name, _SAVING) or (len(given) > 1 and is_built_here and not says(name, READING))):
                others = [node for node in given if node not in paths]
                others += [call.func.value] if isinstance(call.func, ast.Attribute) else []
                yield Access(lookup.place, expr, expr.to(paths[0]), lookup.key, tuple(map(expr.to, others)))


def _is_default(node: ast.expr) -> bool:
    return (
        not isinstance(node, ast.Name)
        or node.id.lstrip("_").isupper()
        or node.id.startswith("_")
        or node.id
        in (
            "default",
            "missing",
            "sentinel",
        )
    )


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
