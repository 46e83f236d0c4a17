"""The one place that decides whether a wider key is safe. Whatever is not recognised here makes it unsafe."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from keylint.analysis.semantic.scopes import Scope
from keylint.analysis.semantic.syntax import dotted
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.extension import is_locals
from keylint.fixes.keys.key_holders import KeyHolders
from keylint.fixes.keys.key_walks import Exposure, Walks
from keylint.fixes.keys.narrow_keys import is_plain_memo
from keylint.fixes.keys.steps import Step
from keylint.fixes.plan import Safety

_EXACT_STEPS = ("items", "pair", "print", "suffix", "replace")


class Widening(NamedTuple):
    """What an edit did to a table's keys."""

    steps: Sequence[Step]
    """Empty where each old key got a dict of entries."""
    edited: Sequence[Scope]
    walks: Walks


def widening_safety(
    builder: FixBuilder, holders: KeyHolders, additions: Sequence[KeyComponent], done: Widening
) -> Safety:
    cannot_raise = _cannot_raise(holders, additions)
    only_removes_hits = _only_removes_hits(holders, additions, done)
    # This may search the whole project, so it comes last.
    is_in_view = cannot_raise and only_removes_hits and _all_uses_in_view(builder, holders, done)
    return Safety(cannot_raise, is_in_view, only_removes_hits)


def _cannot_raise(holders: KeyHolders, additions: Sequence[KeyComponent]) -> bool:
    is_hashable = all(each.is_hashable and not each.may_raise and not each.is_one_shot for each in additions)
    return is_hashable and holders.is_in_memory and all(store.is_standard for store in holders.stores)


def _only_removes_hits(holders: KeyHolders, additions: Sequence[KeyComponent], done: Widening) -> bool:
    """Whether two keys that differed still do, and no caller counts on an entry that another call made."""
    if not all(step.kind in _EXACT_STEPS for step in done.steps) or not holders.table.is_tagged:
        return False
    if not all(step.keeps_old_parts for step in done.steps):
        # Objects that are equal had an entry each under their `id`.
        key = holders.key.resolved().node
        if any(isinstance(node, ast.Call) and dotted(node.func) == "id" for node in ast.walk(key)):
            return False
    is_text = any(step.kind in ("suffix", "replace") for step in done.steps)
    if is_text and not all(each.marks is not None or each.sort == "text" for each in additions):
        return False
    return is_plain_memo(holders.site, additions, holders.store.name)


def _all_uses_in_view(builder: FixBuilder, holders: KeyHolders, done: Widening) -> bool:
    if not all(store.is_private for store in holders.stores) or not all(each.is_private for each in builder.gained):
        return False
    if holders.of_kind("bulk", "method", "escape", "string", "other") or not holders.has_opaque_helpers:
        return False
    if done.walks.exposure is not Exposure.NONE or not holders.table.evictions <= done.walks.returned:
        return False
    if done.steps:
        is_alone = set(holders.keyed) | set(done.edited) <= set(holders.ways)
    else:
        # A call that fails leaves an empty dict behind, which a test, a count or a walk would see.
        is_alone = all(use in holders.own_uses for use in holders.of_kind("test", "size", "keys"))
    if not is_alone or any(is_locals(node) for scope in done.edited for each in scope.body for node in ast.walk(each)):
        return False
    return not any(store.has_unseen_uses for store in holders.stores)
