"""Turns a single slot into a table, with an entry for each value of some arguments."""

import ast
from collections.abc import Sequence

from keylint.analysis.semantic.mentions import modules_saying
from keylint.analysis.semantic.scopes import Class
from keylint.analysis.semantic.syntax import among, end, is_none, last_name, start
from keylint.analysis.semantic.types import union_members
from keylint.analysis.sites.site import Site, SlotSite
from keylint.analysis.sites.store_uses import StoreUse
from keylint.fixes.editing.builder import FixBuilder, text_of
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.plan import Unsuitable
from keylint.fixes.stale.slots import slot_of, uses_of

_NO_TABLE = "the slot cannot become a table"


def make_table(builder: FixBuilder, site: Site, parts: Sequence[KeyComponent]) -> None:
    """Only where nothing but the site's function reads the slot, and the arguments are names or switches."""
    function, slot = site.function, slot_of(site)
    is_fit = all(
        part.sort in ("text", "bool") and part.is_hashable and part.text in function.parameters for part in parts
    )
    if not is_fit or any(part.text in function.bindings for part in parts) or not last_name(slot).startswith("_"):
        raise Unsuitable(_NO_TABLE)
    test, fill = _test_and_fill(site)
    key = ", ".join(part.text for part in parts)
    uses = uses_of(builder.facts, site)
    if all(use.scope is function for use in uses):
        raise Unsuitable(_NO_TABLE)
    for use in uses:
        if use.scope is not function:
            _start_empty(builder, use, parts)
        elif use.store.node is slot:
            operator = "not in" if isinstance(test.ops[0], ast.Is) else "in"
            builder.replace(
                function, test, f"{f'({key})' if len(parts) > 1 else key} {operator} {text_of(function, slot)}"
            )
        elif (
            use.statement is fill
            if use.is_assignment
            else start(use.store.node) > end(fill) or among(use.store.node, site.hit)
        ):
            builder.replace(function, use.store.node, f"{text_of(function, use.store.node)}[{key}]")
        else:
            raise Unsuitable(_NO_TABLE)
    owner = function.owner_class if isinstance(slot, ast.Attribute) else function.owner_of(slot.id)
    if not owner or len(modules_saying(builder.facts.project, owner, last_name(slot))) > 1:
        raise Unsuitable(_NO_TABLE)


def _test_and_fill(site: Site) -> tuple[ast.Compare, ast.Assign]:
    """`if slot is None`, or its opposite, and one assignment that every miss reaches."""
    match site.guard, site.writes:
        case ast.If(test=ast.Compare(left=left, ops=[ast.Is() | ast.IsNot()], comparators=[other]) as test), [write]:
            fill = site.function.statement_tree.statement_of(write.node)
            is_direct = left is site.lookup.store.node and not write.expr.call_stack and fill in site.miss
            if is_direct and is_none(other) and isinstance(fill, ast.Assign) and isinstance(site, SlotSite):
                return test, fill
    raise Unsuitable(_NO_TABLE)


def _start_empty(builder: FixBuilder, use: StoreUse, parts: Sequence[KeyComponent]) -> None:
    if isinstance(use.scope, Class) or not use.value or not is_none(use.value):
        raise Unsuitable(_NO_TABLE)
    if isinstance(use.parent, ast.AnnAssign):
        held = " | ".join(ast.unparse(each) for each in union_members(use.parent.annotation) if not is_none(each))
        key = ", ".join(part.annotation for part in parts)
        declared = f"dict[{f'tuple[{key}]' if len(parts) > 1 else key}, {held or 'object'}]"
        is_quoted = any(isinstance(node, ast.Constant) and node.value for node in ast.walk(use.parent.annotation))
        builder.replace(use.scope, use.parent.annotation, f'"{declared}"' if is_quoted else declared)
    elif isinstance(use.parent, ast.Assign) and len(use.parent.targets) > 1:
        raise Unsuitable(_NO_TABLE)
    builder.replace(use.scope, use.value, "{}")
