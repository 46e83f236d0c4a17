"""Turns a dict of entries into a dict of dicts, for weak keys, for batches, and where code drops by the old key."""

import ast
import re
from collections.abc import Sequence

from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import last_name, start
from keylint.analysis.sites.site import Site
from keylint.analysis.sites.store_uses import StoreIndex, StoreUse
from keylint.fixes.editing.builder import FixBuilder, text_of
from keylint.fixes.editing.statements import insertion_point
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.digesting import concealed
from keylint.fixes.keys.extension import is_bound
from keylint.fixes.keys.key_holders import store_index
from keylint.fixes.keys.rewrite_uses import common_start, is_always_reached, read_iterators_once
from keylint.fixes.keys.store_types import nest_value_type, partition_type
from keylint.fixes.plan import NoFix, Unsuitable


def nest(
    builder: FixBuilder, function: Function, store: StoreIndex, key: ScopedExpr, additions: Sequence[KeyComponent]
) -> None:
    same = builder.facts.effects.value_numbers.of
    own = [use for use in store.by_scope.get(function, ()) if use.key and same(use.key) == same(key)]
    if not own or not store.is_plain_dict or any(each.replaces_view for each in additions):
        raise Unsuitable("the entries cannot be grouped under the old key", key.scope, key.node)
    if not any(use.kind == "write" for use in own):
        raise Unsuitable("the entries cannot be grouped under the old key", key.scope, key.node)
    if other := next((use for use in store.uses if use not in own and not _suits(use)), None):
        raise Unsuitable("other code expects one value under each key", other.scope, other.store.node)
    keys = sorted((use.key.node for use in own if use.key), key=start)
    anchor = common_start(function, keys, [variable for each in additions for variable in each.variables])
    table = own[0].store.node
    if not anchor or (store.is_weak and not is_always_reached(function, keys[0], anchor)):
        raise Unsuitable("the entries cannot be grouped under the old key", key.scope, key.node)
    if common_start(function, [table, keys[-1]]) is not anchor or isinstance(keys[0], ast.NamedExpr):
        raise Unsuitable("the entries cannot be grouped under the old key", key.scope, key.node)
    additions = read_iterators_once(builder, function, additions)
    inner = _joined(builder, function, concealed(builder, function, additions))
    label = re.findall(r"\w+", additions[0].name)[-1].strip("_").lower()
    entries = builder.fresh_name(function, *([] if additions[1:] else [f"by_{label}"]), "entries")
    outer = ast.unparse(keys[0]) if isinstance(keys[0], ast.Tuple) else text_of(function, keys[0])
    builder.insert_before(function, anchor, f"{entries} = {text_of(function, table)}.setdefault({outer}, {{}})")
    if not inner.isidentifier() or any(
        function.reaching.at(inner, at) is not function.reaching.at(inner, anchor) for at in keys
    ):
        name = builder.fresh_name(function, "key", "variant")
        builder.insert_before(function, anchor, f"{name} = {inner}")
        inner = name
    for use in own:
        builder.replace(function, use.store.node, entries)
    for node in keys:
        builder.replace(function, node, inner)
    nest_value_type(builder, store, additions)


def partition(builder: FixBuilder, site: Site, additions: Sequence[KeyComponent]) -> None:
    """For a batch, whose keys are its items: a dict of entries for each value of the additions."""
    function, store = site.function, store_index(builder.facts, site.lookup.store)
    own = store.by_scope.get(function, [])
    if site.lookup.expr.call_stack or not store.is_plain_dict or store.is_weak or store.is_seeded or not own:
        raise NoFix("the keys of a batch are also used to match the results with their items", function, site.node)
    for use in store.uses:
        is_apart = use.scope is not function and use.kind in ("assign", "clear")
        if not is_apart and (use.scope is not function or use.kind not in ("test", "read", "write", "bulk")):
            raise NoFix("other code expects the entries directly in the store", use.scope, use.store.node)
    nodes = sorted((use.store.node for use in own), key=start)
    anchor = insertion_point(function, *nodes)
    for each in additions:
        if not all(is_bound(function, name, anchor) for name in each.variables):
            raise each.refusal("has no value yet where the batch is looked up")
    parts = concealed(builder, function, read_iterators_once(builder, function, additions))
    outer = _joined(builder, function, parts)
    entries = builder.fresh_name(function, "entries")
    builder.insert_before(function, anchor, f"{entries} = {text_of(function, nodes[0])}.setdefault({outer}, {{}})")
    for node in nodes:
        builder.replace(function, node, entries)
    partition_type(builder, store, additions)


def _joined(builder: FixBuilder, function: Function, parts: Sequence[KeyComponent]) -> str:
    text = ", ".join(each.hashable for each in parts).join("()" if parts[1:] else ("", ""))
    builder.need_builtins(function, text)
    return text


def _suits(use: StoreUse) -> bool:
    """Whether it goes on working when each entry is a dict of entries."""
    if use.kind == "remove":
        return isinstance(use.operation, ast.Subscript) or isinstance(use.parents[use.operation], ast.Expr)
    if use.kind == "keys":
        return not (isinstance(use.operation, ast.Call) and last_name(use.operation) in ("items", "popitem"))
    return use.kind in ("test", "size", "clear", "assign", "alias", "string", "other")
