"""Keeps a dict of entries under the old key. That suits weak keys, and code that drops entries by the old key."""

import ast
import re
from collections.abc import Sequence

from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import start
from keylint.analysis.sites.store_uses import StoreIndex, StoreUse
from keylint.fixes.editing.builder import FixBuilder, text_of
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.digesting import concealed
from keylint.fixes.keys.rewrite_uses import common_start, is_always_reached, read_iterators_once
from keylint.fixes.keys.store_types import nest_value_type
from keylint.fixes.plan import Unsuitable


def nest(
    builder: FixBuilder, function: Function, store: StoreIndex, key: ScopedExpr, additions: Sequence[KeyComponent]
) -> None:
    same = builder.facts.accesses.value_numbers.of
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
    parts = concealed(builder, function, additions)
    inner = ", ".join(each.hashable for each in parts).join("()" if additions[1:] else ("", ""))
    builder.need_builtins(function, inner)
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


def _suits(use: StoreUse) -> bool:
    """Whether it goes on working when each entry is a dict of entries."""
    if use.kind == "remove":
        return isinstance(use.operation, ast.Subscript) or isinstance(use.parents[use.operation], ast.Expr)
    if use.kind == "keys":
        return not (isinstance(use.operation, ast.Call) and getattr(use.operation.func, "attr", "") == "items")
    return use.kind in ("test", "size", "clear", "assign", "alias", "string", "other")
