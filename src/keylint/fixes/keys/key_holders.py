"""Finds every function that must spell a site's key anew, and what each of them must add."""

import ast
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from itertools import chain

from keylint.analysis.facts import Facts
from keylint.analysis.models.vocabulary import KEY, ends_in
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.scopes import Class, Function, Module, Scope
from keylint.analysis.semantic.syntax import dotted, last_name
from keylint.analysis.sites.site import Access, Site
from keylint.analysis.sites.store_locations import store_location
from keylint.analysis.sites.store_uses import StoreIndex, StoreUse, UseKind
from keylint.fixes.keys.component import KeyComponent, variables_of
from keylint.fixes.keys.key_forms import Pattern, are_apart, pattern
from keylint.fixes.keys.key_table import Keyed, KeyTable
from keylint.fixes.keys.key_walks import comes_from
from keylint.fixes.plan import NoFix

_MOST_HELPERS = 3
_MOST_USERS = 40
"""Each of them may have a finding whose fix edits them all, which takes quadratic time."""


def store_index(facts: Facts, expr: ScopedExpr, position: int = 0) -> StoreIndex:
    """One index for each store, however many sites use it."""
    index = StoreIndex(facts.resolver, expr, position)
    return facts.once(_indexes).setdefault(index.identity, index)


def _indexes(_: Facts) -> dict[object, StoreIndex]:
    return {}


def _tables(_: Facts) -> dict[object, KeyTable]:
    return {}


class KeyHolders:
    def __init__(self, facts: Facts, site: Site) -> None:
        self.facts, self.site = facts, site
        self._position = int(last_name(site.lookup.expr.node) in ("hget", "hexists") and len(site.key) > 1)
        self._handed: set[Function] = set()
        """Helpers that the site hands its whole key."""
        self.is_text_for_helper = False
        self.own = [self._handed_from(access) for access in (site.lookup, *site.writes) if access.key]
        self.key = self.own[0]

    def _handed_from(self, access: Access) -> ScopedExpr:
        named = (expr for expr in access.key if not self._position and ends_in(last_name(expr.node), KEY))
        key = next(named, access.key[min(self._position, len(access.key) - 1)])
        while key.call_stack and (parameter := self._key_parameter(key)):
            given = key.call_stack[0].arguments.get(parameter, [])
            if len(given) != 1:
                break
            helper = key.call_stack[0].callee
            declared = helper.parameters[parameter].annotation
            is_worked_on = not isinstance(key._replace(call_stack=()).resolved().node, ast.Name)
            self.is_text_for_helper |= is_worked_on or bool(declared and dotted(declared) == "str")
            self._handed.add(helper)
            key = ScopedExpr(given[0], key.call_stack[0].caller, key.call_stack[1:])
        return self._uncaptured(key)

    def _uncaptured(self, key: ScopedExpr) -> ScopedExpr:
        """A closure that uses the site's own variable leaves the key to the site."""
        function = self.site.function
        is_captured = isinstance(key.node, ast.Name) and key.scope.owner_of(key.node.id) is function
        return ScopedExpr(key.node, function) if is_captured and key.scope is not function else key

    def _key_parameter(self, key: ScopedExpr) -> str:
        """The one parameter that a helper's key is made of, if it is there only to be the key."""
        helper = key.scope
        if not isinstance(helper, Function):
            return ""
        reads = self.facts.dependencies.of(ScopedExpr(key.node, helper))
        inputs = {read.input for read in reads if read.input.owner is helper and not read.input.is_receiver}
        if len(inputs) != 1 or (found := inputs.pop()).path or helper.is_variadic(found.name):
            return ""
        if ends_in(found.name, KEY):
            return found.name
        mentions = [node for node in parents_in(helper) if isinstance(node, ast.Name) and node.id == found.name]
        keys = {use.key.node for use in self._inner_store.uses_in(helper, key.call_stack) if use.key}
        return found.name if set(mentions) <= keys else ""

    @lazy
    def _inner_store(self) -> StoreIndex:
        return store_index(self.facts, self.site.lookup.store, self._position)

    @lazy
    def store(self) -> StoreIndex:
        """A cache object that is handed whole keys is the store, whatever it keeps them in."""
        for call in reversed(self.site.lookup.expr.call_stack):
            func = getattr(call.node, "func", None)
            if call.callee in self._handed and call.callee.receiver and isinstance(func, ast.Attribute):
                holder = ScopedExpr(func.value, call.caller)
                place = store_location(self.facts.local_resolver, holder)
                if place.path or place.lifetime not in ("instance", "class"):
                    return store_index(self.facts, holder)
        return self._inner_store

    @property
    def is_in_memory(self) -> bool:
        is_backed = self.site.backing is not None and self.site.lifetime in ("disk", "elsewhere")
        return bool(self.stores) and not is_backed and (self._inner_store.is_in_memory or self.store.is_in_memory)

    @lazy
    def wrapped_key(self) -> ast.arg | None:
        """The parameter by which a cache object that is no more than a dict takes its key."""
        inner = self.site.inner_view
        if not inner or len(inner.key) != 1 or self.site.lifetime in ("disk", "elsewhere"):
            return None
        table, key = store_index(self.facts, inner.lookup.store), inner.key[0]
        if not table.is_in_memory or table.of_kind("keys", "bulk", "method", "escape", "string", "other"):
            return None
        is_as_given = all(isinstance(use.key.node, ast.Name) for use in table.uses if use.key)
        return key.scope.parameters.get(key.text) if is_as_given and isinstance(key.scope, Function) else None

    @lazy
    def ways(self) -> dict[Scope, tuple[Call, ...]]:
        """The site's own function and those of its helpers that make the key, each with the calls that lead to it."""
        return {self.site.function: ()} | {key.scope: key.call_stack for key in self.own}

    @lazy
    def stores(self) -> list[StoreIndex]:
        """The store, and tables beside it that go by the same key, such as one of expiry times.

        There are none for files, SQL and functions out of sight: their other users are found by how they spell a key.
        """
        if self.site.lookup.medium != "table":
            return []
        found = {self.store.place.identity: self.store}
        function, same = self.key.scope, self.facts.effects.value_numbers.of
        for node, parent in parents_in(function).items():
            match node:
                case ast.Subscript(value=table, slice=key, ctx=ast.Store()) if not isinstance(parent, ast.AugAssign):
                    pass
                case ast.Call(func=ast.Attribute(value=table, attr="append" | "add"), args=[key]):
                    pass
                case _:
                    continue
            if same(self.key.to(key)) != same(self.key):
                continue
            other = store_index(self.facts, self.key.to(table))
            if other.place.lifetime != "call" and other.place.identity not in found:
                reads = other.of_kind("test", "read", "remove", "keys", "values", "size")
                if any(use.scope in self.store.by_scope for use in reads):
                    found[other.place.identity] = other
        return list(found.values())

    def of_kind(self, *kinds: UseKind) -> list[StoreUse]:
        found = [use for store in self.stores for use in store.of_kind(*kinds) if not self.ways.get(use.scope)]
        return found + [use for use in self._uses_in_helpers if use.kind in kinds]

    @lazy
    def _uses_in_helpers(self) -> list[StoreUse]:
        return [
            use
            for scope, stack in self.ways.items()
            if stack and self.stores
            for use in self.store.uses_in(scope, stack)
        ]

    @lazy
    def own_uses(self) -> list[StoreUse]:
        """Those in the site's function, in its closures and in the helpers that make its key."""
        function = self.site.function
        scopes = (function, *function.children.values())
        found = [use for store in self.stores for scope in scopes for use in store.by_scope.get(scope, ())]
        return [use for use in found if not self.ways.get(use.scope)] + self._uses_in_helpers

    @lazy
    def pattern(self) -> Pattern:
        return pattern(self.facts.resolver, self.key)

    @lazy
    def table(self) -> KeyTable:
        """Shared by all sites that reach the stores in the same way."""
        makers = frozenset(scope for scope in self.ways if scope is not self.site.function)
        own = (self.site.function, dotted(self.key.resolved().node)) if self._key_parameter(self.key) else None
        identity = (*(store.identity for store in self.stores), frozenset(self._handed), makers, own)
        tables = self.facts.once(_tables)
        if identity not in tables:
            uses = (use for store in self.stores for use in store.uses if use.scope not in makers)
            found = [each for use in uses for each in self._keys_of(use)]
            is_eviction = {each.key.node: self._is_eviction(each.key) for each in found}
            kept, evicted = ([each for each in found if is_eviction[each.key.node] is side] for side in (False, True))
            tables[identity] = KeyTable(kept, evicted)
        return tables[identity]

    def _keys_of(self, use: StoreUse) -> Iterator[Keyed]:
        for key in self._deciders(self._uncaptured(use.key), _MOST_HELPERS) if use.key else ():
            yield Keyed(key._replace(call_stack=()), use, pattern(self.facts.resolver, key))

    def _is_eviction(self, key: ScopedExpr) -> bool:
        return comes_from(key, {store.name for store in self.stores})

    @lazy
    def keyed(self) -> dict[Scope, list[Keyed]]:
        """Every key that may name one of the site's entries."""
        same, own_scopes = self.facts.effects.value_numbers.of, {use.scope for use in self.own_uses}
        found: dict[Scope, dict[ast.expr, Keyed]] = {}
        for key in self.own:
            found.setdefault(key.scope, {})[key.node] = Keyed(key._replace(call_stack=()), None)
        near = [each for use in self.own_uses for each in self._keys_of(use) if not self._is_eviction(each.key)]
        far = (each for each in self.table.matching(self.pattern) if each.use and each.use.scope not in own_scopes)
        for each in chain(near, far):
            is_own = each.key.scope in self.ways and any(
                same(each.key) == same(key._replace(call_stack=())) for key in self.own
            )
            if is_own or not self._is_another_key(each):
                found.setdefault(each.key.scope, {})[each.key.node] = each
            if len(found) > _MOST_USERS:
                raise NoFix(f"more than {_MOST_USERS} functions use the same entries", each.key.scope, each.key.node)
        return {scope: list(keys.values()) for scope, keys in found.items()}

    def _is_another_key(self, other: Keyed) -> bool:
        is_another_stores = other.pattern is None and isinstance(self.pattern, str) and not self.is_in_memory
        if are_apart(self.pattern, other.pattern) or is_another_stores:
            return True
        return other.pattern is None and other.use is not None and self._is_no_key(other.use)

    @property
    def has_opaque_helpers(self) -> bool:
        """Whether the helpers that are handed the key do nothing with it but pick an entry."""
        for helper in self._handed:
            keys = {use.key.node for use in self._inner_store.by_scope.get(helper, ()) if use.key}
            names = set(map(dotted, keys))
            if "" in names or any(dotted(node) in names and node not in keys for node in parents_in(helper)):
                return False
        return True

    def _is_no_key(self, use: StoreUse) -> bool:
        """A cache object's other methods take other things, such as a time."""
        method = last_name(use.operation) if isinstance(use.operation, ast.Call) else ""
        is_other = bool(method) and use.kind == "read" and method not in dir(OrderedDict)
        names = [last_name(expr.node) for expr in (self.key, use.key) if expr]
        return is_other and [ends_in(name, KEY) for name in names] == [True, False]

    def _deciders(self, key: ScopedExpr, hops: int) -> Iterator[ScopedExpr]:
        """A helper that is handed its key has no say in it: its callers do."""
        helper = key.scope
        is_helper = isinstance(helper, Function) and helper not in self.ways and hops
        parameter = self._key_parameter(key) if is_helper else ""
        if not isinstance(helper, Function) or not parameter:
            yield key
            return
        # A public function that takes a `key` takes the new keys as well; one that takes a `name` does not.
        is_opaque = ends_in(parameter, KEY) and dotted(self.key.resolved().node) != parameter
        is_part = not isinstance(key.resolved().node, ast.Name)
        if helper not in self._handed and (is_part or not (helper.is_private or is_opaque)):
            yield key
            return
        for scope, node, parent in self.facts.call_graph.references(helper):
            call = (
                self.facts.resolver.call(scope, parent)
                if isinstance(parent, ast.Call) and parent.func is node
                else None
            )
            for given in call.arguments.get(parameter, []) if call and call.callee is helper else []:
                yield from self._deciders(ScopedExpr(given, scope), hops - 1)

    def can_add(self, scope: Scope, additions: Sequence[KeyComponent]) -> bool:
        """Whether the additions' variables are in scope in another function, and stand for the same there."""
        function = self.site.function
        for variable in variables_of(additions):
            owner, other = function.owner_of(variable), scope.owner_of(variable)
            if isinstance(owner, Module | Class) or owner is other:
                if owner is not other:
                    return False
            elif (
                not isinstance(other, Function)
                or variable not in other.parameters
                or (variable == function.receiver and (other.receives_class or not other.receiver))
            ):
                return False
        return isinstance(scope, Function)
