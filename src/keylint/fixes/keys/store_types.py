"""Keeps annotations true when a key grows."""

import ast
import builtins
import re
from collections.abc import Sequence

from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Scope
from keylint.analysis.semantic.syntax import last_name
from keylint.analysis.sites.store_uses import StoreIndex
from keylint.fixes.editing.builder import FixBuilder, text_of
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.passing import append_items
from keylint.fixes.keys.steps import Step


def extend_tuple_type(builder: FixBuilder, declared: ScopedExpr, additions: Sequence[KeyComponent]) -> None:
    """`tuple[str, int]` gets a place for each addition. Any other type is left as it is."""
    node = declared.node
    types = [_type_in(declared.scope, each) for each in additions if not each.replaces_view]
    members = node.slice if isinstance(node, ast.Subscript) and last_name(node).lower() == "tuple" else None
    if types and isinstance(members, ast.Tuple) and members.elts and ast.unparse(members.elts[-1]) != "...":
        append_items(builder, declared.scope, members, types)


def widen_key_type(builder: FixBuilder, store: StoreIndex, additions: Sequence[KeyComponent], step: Step) -> None:
    """The step is what was done to the outside of the key."""
    if not store.annotation or not (members := _members(store.annotation.node)):
        return
    scope, declared = store.annotation.scope, members[0]
    if step.kind == "items" and step.keeps_old_parts:
        extend_tuple_type(builder, ScopedExpr(declared, scope), additions)
    elif step.kind == "pair" and last_name(declared) not in ("Any", "Hashable", "object"):
        types = [text_of(scope, declared)] * step.keeps_old_parts + [_type_in(scope, each) for each in additions]
        builder.replace(scope, declared, _key_type(store, types))


def nest_value_type(builder: FixBuilder, store: StoreIndex, additions: Sequence[KeyComponent]) -> None:
    if store.annotation and len(members := _members(store.annotation.node)) == 2:
        scope = store.annotation.scope
        types = [_type_in(scope, each) for each in additions]
        key = _key_type(store, types)
        builder.replace(scope, members[1], f"{_generic(store, 'dict')}[{key}, {text_of(scope, members[1])}]")


def partition_type(builder: FixBuilder, store: StoreIndex, additions: Sequence[KeyComponent]) -> None:
    if store.annotation and len(members := _members(store.annotation.node)) == 2:
        scope = store.annotation.scope
        builder.replace(scope, members[0], _key_type(store, [_type_in(scope, each) for each in additions]))
        builder.replace(
            scope, members[1], f"{_generic(store, 'dict')}[{', '.join(text_of(scope, each) for each in members)}]"
        )


def _key_type(store: StoreIndex, types: Sequence[str]) -> str:
    return f"{_generic(store, 'tuple')}[{', '.join(types)}]" if types[1:] else types[0]


def _members(node: ast.expr) -> list[ast.expr]:
    """The key's type and the value's."""
    if not isinstance(node, ast.Subscript):
        return []
    if last_name(node) in ("ClassVar", "Final", "Optional"):
        return _members(node.slice)
    return node.slice.elts if isinstance(node.slice, ast.Tuple) and len(node.slice.elts) == 2 else []


def _generic(store: StoreIndex, name: str) -> str:
    """A module that imports `typing.Tuple` means to use it."""
    scope = store.annotation.scope if store.annotation else store.expr.scope
    return name.title() if scope.qualify(ast.Name(name.title())) == f"typing.{name.title()}" else name


def _type_in(scope: Scope, addition: KeyComponent) -> str:
    """Its type, unless that needs a name which the annotation might not see yet."""
    if addition.is_secret and addition.printer is not None:
        return "str"
    names = re.findall(r"[A-Za-z_][\w.]*", addition.annotation)
    is_known = all(hasattr(builtins, name) and not scope.owner_of(name) for name in names)
    return addition.annotation if is_known else "object"
