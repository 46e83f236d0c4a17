"""Keeps annotations true when a key grows."""

import ast
import builtins
import re
from collections.abc import Sequence

from keylint.analysis.models.vocabulary import KEY, ends_in
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function, Scope
from keylint.analysis.semantic.syntax import dotted, last_name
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
    if store.annotation and (members := _members(store.annotation.node)):
        _widen_type(builder, ScopedExpr(members[0], store.annotation.scope), additions, step)


def retype_variable(builder: FixBuilder, key: ScopedExpr, additions: Sequence[KeyComponent], step: Step) -> None:
    """For a key that is assigned to a variable with an annotation."""
    for statement in key.scope.statements if isinstance(key.scope, Function) else ():
        if isinstance(statement, ast.AnnAssign) and statement.value is key.node:
            _widen_type(builder, key.to(statement.annotation), additions, step)


def _widen_type(builder: FixBuilder, declared: ScopedExpr, additions: Sequence[KeyComponent], step: Step) -> None:
    scope, node = declared.scope, declared.node
    if step.kind == "items" and step.keeps_old_parts:
        aliased = builder.facts.resolver.values(scope, node) if ends_in(dotted(node), KEY) else []
        is_own_alias = len(aliased) == 1 and aliased[0].scope is scope.module
        extend_tuple_type(builder, aliased[0] if is_own_alias else declared, additions)
    elif step.kind == "pair" and last_name(node) not in ("Any", "Hashable", "object", "Final"):
        types = [text_of(scope, node)] * step.keeps_old_parts + [_type_in(scope, each) for each in additions]
        builder.replace(scope, node, _key_type(scope, types))


def nest_value_type(builder: FixBuilder, store: StoreIndex, additions: Sequence[KeyComponent]) -> None:
    if store.annotation and len(members := _members(store.annotation.node)) == 2:
        scope = store.annotation.scope
        types = [_type_in(scope, each) for each in additions]
        key = _key_type(scope, types)
        builder.replace(scope, members[1], f"{_generic(scope, 'dict')}[{key}, {text_of(scope, members[1])}]")


def partition_type(builder: FixBuilder, store: StoreIndex, additions: Sequence[KeyComponent]) -> None:
    if store.annotation and len(members := _members(store.annotation.node)) == 2:
        scope = store.annotation.scope
        builder.replace(scope, members[0], _key_type(scope, [_type_in(scope, each) for each in additions]))
        builder.replace(
            scope, members[1], f"{_generic(scope, 'dict')}[{', '.join(text_of(scope, each) for each in members)}]"
        )


def _key_type(scope: Scope, types: Sequence[str]) -> str:
    return f"{_generic(scope, 'tuple')}[{', '.join(types)}]" if types[1:] else types[0]


def _members(node: ast.expr) -> list[ast.expr]:
    """The key's type and the value's."""
    if not isinstance(node, ast.Subscript):
        return []
    if last_name(node) in ("ClassVar", "Final", "Optional"):
        return _members(node.slice)
    return node.slice.elts if isinstance(node.slice, ast.Tuple) and len(node.slice.elts) == 2 else []


def _generic(scope: Scope, name: str) -> str:
    """A module that imports `typing.Tuple` means to use it."""
    return name.title() if scope.qualify(ast.Name(name.title())) == f"typing.{name.title()}" else name


def _type_in(scope: Scope, addition: KeyComponent) -> str:
    """Its type, unless that needs a name which the annotation might not see yet."""
    if addition.is_secret and addition.printer is not None:
        return "str"
    names = re.findall(r"[A-Za-z_][\w.]*", addition.annotation)
    is_known = all(hasattr(builtins, name) and not scope.owner_of(name) for name in names)
    return addition.annotation if is_known else "object"
