"""KEY102: a key parameter is bound again, so that one name stands for two keys."""

import ast
from collections.abc import Iterator
from functools import partial

from keylint.analysis.coverage.mismatches import Mismatch
from keylint.analysis.facts import Facts
from keylint.analysis.rebound.cuts import Cut
from keylint.analysis.rebound.rebinding import Rebinding
from keylint.analysis.semantic.syntax import within
from keylint.analysis.verdict.disagreement import TAKEN_OVER
from keylint.analysis.verdict.evidence import Evidence, Weight
from keylint.analysis.verdict.rebound_keys import cut_keys, lost_keys
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.editing.deletion import delete_bindings
from keylint.fixes.keys.agreement import use_one_key
from keylint.fixes.plan import NoFix, Plan, Safety
from keylint.fixes.renaming import fresh_name, rename, rename_each
from keylint.rules.report import Node, Note, Report, listed

CUT_PART_FEEDS_VALUE = Evidence("cut-part-feeds-value", Weight.PROVES, "the stored value uses a part that was cut off")
CUT_BEFORE_MEMO = Evidence(
    "cut-before-memo", Weight.SUPPORTS, "the caller's key is cut short, and the stored value needs more than is left"
)


def check(facts: Facts) -> Iterator[Report]:
    for rebinding, cut in facts.once(cut_keys).items():
        if cut:
            yield _cut_report(facts, rebinding, cut)
        elif mismatch := facts.once(lost_keys).get(rebinding):
            yield _lost_report(facts, rebinding, mismatch)
        else:
            yield _report(facts, rebinding)


def _lost_report(facts: Facts, rebinding: Rebinding, mismatch: Mismatch) -> Report:
    name, site = rebinding.name, mismatch.site
    return _report(facts, rebinding)._replace(
        message=f"Parameter `{name}` is rebound between the lookup and the write, so the entry gets another key",
        evidence=[TAKEN_OVER],
        notes=[
            Note(f"the caller's `{name}` is looked up here", facts.module, site.node),
            Note("the entry is stored here", facts.module, mismatch.write.node),
        ],
        collision=f"A repeated call of `{site.function.name}` does not find what the first one stored, "
        "while a call with another key may find it and take it for its own.",
        plan=partial(use_one_key, facts, mismatch),
    )


def _report(facts: Facts, rebinding: Rebinding) -> Report:
    name, first = rebinding.name, rebinding.bindings[0].anchor
    statement = rebinding.function.statement_tree.statement_of(first)
    return Report(
        "KEY102",
        f"Parameter `{name}` is rebound, so the code after this no longer has the caller's key",
        first if isinstance(first, ast.expr) else statement,
        [],
        [],
        [Note(f"`{name}` comes from the caller", facts.module, rebinding.function.parameters[name])],
        f"If two calls pass different values of `{name}` that are rebound to the same one, they share an entry.",
        "Give the new value a name of its own.",
        partial(_rename_plan, facts, rebinding, statement),
    )


def _rename_plan(facts: Facts, rebinding: Rebinding, statement: ast.stmt) -> Plan:
    is_default = rebinding.name in rebinding.function.defaults
    prefix = "each" if isinstance(statement, ast.For | ast.AsyncFor) else "resolved" if is_default else "new"
    new = fresh_name(rebinding, prefix)
    builder = FixBuilder(facts)
    rename(builder, rebinding, new)
    # `rename` refuses unless it sees every use of the variable, and each use keeps its value.
    safety = Safety(cannot_raise=True, all_uses_in_view=True, only_removes_hits=True)
    return builder.plan(f"Name the new value `{new}`", safety)


def _cut_report(facts: Facts, rebinding: Rebinding, cut: Cut) -> Report:
    name, used = rebinding.name, cut.dropped or cut.others
    target: Node = cut.binding.target if isinstance(cut.binding.target, ast.expr) else cut.binding.statement
    notes = [Note(f"`{part}` feeds the stored value", expr.scope.module, expr.node) for part, expr in used.items()]
    return Report(
        "KEY102",
        f"`{name}` is cut short before it is used as a cache key, but the cached value depends on {listed(list(used))}",
        target,
        [CUT_PART_FEEDS_VALUE if cut.dropped else CUT_BEFORE_MEMO],
        list(used),
        [Note("the cut key is looked up here", facts.module, cut.site.node), *notes],
        "Two calls whose keys differ only in the part that is cut off share one entry, "
        "so the second gets the first one's result.",
        f"Use the whole `{name}` for the lookup and the store.",
        partial(_whole_key_plan, facts, rebinding, cut),
    )


def _whole_key_plan(facts: Facts, rebinding: Rebinding, cut: Cut) -> Plan:
    """Whatever else uses the cut key goes on doing so, under a new name."""
    keys = [key for access in (cut.site.lookup, *cut.site.writes) for key in (*access.key, *access.place.keys)]
    spelled = [expr.node for key in keys for expr in key.definition_chain() if expr.scope is rebinding.function]
    stores = {ast.dump(access.store.node) for access in (cut.site.lookup, *cut.site.writes)}
    after = [read for read in rebinding.reads if cut.definition in rebinding.origins(read)]
    others = [
        read
        for read in after
        if not any(within(read.anchor, node) for node in spelled if node is not cut.binding.value)
        if not _asks(read.parent, stores)
    ]
    builder = FixBuilder(facts)
    if not others:
        delete_bindings(builder, rebinding.function, [cut.binding])
    elif len(rebinding.bindings) == 1 and all(rebinding.origins(read) == [cut.definition] for read in others):
        rename_each(builder, rebinding, [*rebinding.bindings, *others], fresh_name(rebinding, "short"))
    else:
        statement = rebinding.function.statement_tree.statement_of(others[0].anchor)
        raise NoFix("other code gets the cut key on some paths and another on the rest", rebinding.function, statement)
    return builder.plan(f"Use the whole `{rebinding.name}` as the key")


def _asks(node: ast.AST, stores: set[str]) -> bool:
    """Another use of the memo's store, such as the read that returns the entry."""
    match node:
        case ast.Subscript(value=store) | ast.Compare(comparators=[store]) | ast.Call(func=ast.Attribute(value=store)):
            return ast.dump(store) in stores
    return False
