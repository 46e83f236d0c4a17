"""Deletes the assignment that replaces a key parameter, so that the caller's key is used."""

import ast

from keylint.analysis.facts import Facts
from keylint.analysis.rebound.overwrites import Caller, is_lookup
from keylint.analysis.rebound.rebinding import Rebinding
from keylint.analysis.semantic.bindings import Binding
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.occurrences import Occurrence
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import dotted, is_empty, last_name, start, targets
from keylint.analysis.sites.store_uses import StoreIndex, StoreUse
from keylint.analysis.verdict.rebound_keys import CONSTANT, Overwrite
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.editing.deletion import delete_bindings
from keylint.fixes.plan import NoFix, Plan, Safety


def refusal(overwrite: Overwrite) -> NoFix | None:
    """Why deleting would be wrong. A default, or a key with less in it, would make other calls collide instead."""
    function, name = overwrite.rebinding.function, overwrite.rebinding.name
    if not overwrite.evidence or CONSTANT in overwrite.evidence:
        return NoFix("the new value is a constant, or is not seen to act as a key")
    if not overwrite.callers and name in function.defaults:
        return NoFix("callers may rely on the default, which would become their key", function, function.defaults[name])
    for caller in overwrite.callers:
        # A caller that only hands on a key of its own shows nothing about what is in it.
        if not caller.key or is_empty(caller.key.node) or (caller.gained and caller.is_rebuilt):
            return NoFix("a caller passes less than the new key holds", caller.call.caller, caller.call.node)
    return None


def keep_callers_key(facts: Facts, overwrite: Overwrite) -> Plan:
    if reason := refusal(overwrite):
        raise reason
    rebinding, builder = overwrite.rebinding, FixBuilder(facts)
    bindings = [definition.binding for definition in rebinding.overwrites if definition.binding]
    delete_bindings(builder, rebinding.function, bindings)
    return builder.plan(f"Delete the assignment to `{rebinding.name}`", _safety(facts, overwrite, bindings))


def _safety(facts: Facts, overwrite: Overwrite, bindings: list[Binding]) -> Safety | None:
    function, callers = overwrite.rebinding.function, overwrite.callers
    # In `key = other = value`, the other name gets the caller's key too.
    chained = (each for binding in bindings for each in targets(binding.statement) if _is_chained(binding, each))
    reads = [
        read for name in {overwrite.rebinding.name, *map(dotted, chained)} for read in Rebinding(function, name).reads
    ]
    if not callers or not reads or not all(map(is_lookup, reads)):
        return None
    stores = {ast.dump(store): store for store in map(_store, reads)}.values()
    uses = [use for store in stores for use in StoreIndex(facts.resolver, ScopedExpr(store, function)).uses]
    values = [ScopedExpr(binding.value, function) for binding in bindings if binding.value]
    return Safety(
        cannot_raise=all(_is_usable_key(caller, uses) for caller in callers),
        all_uses_in_view=bool(uses)
        and len(list(facts.call_graph.references(function))) == len(callers)
        and all(_suits_callers_key(use, reads, callers) for use in uses),
        only_removes_hits=all(_is_same_recipe(value, caller) for value in values for caller in callers),
    )


def _is_chained(binding: Binding, target: ast.expr) -> bool:
    return target in getattr(binding.statement, "targets", ())


def _store(read: Occurrence) -> ast.expr:
    match read.parent:
        case ast.Subscript(value=store) | ast.Compare(comparators=[store]) | ast.Call(func=ast.Attribute(value=store)):
            return store
    raise NoFix("the key has a use that is no lookup")


def _has_key_of(use: StoreUse, caller: Caller) -> bool:
    return bool(use.key and caller.key and use.key.resolved().node is caller.key.resolved().node)


def _is_usable_key(caller: Caller, uses: list[StoreUse]) -> bool:
    """Text can always be hashed, and so can a key that the caller has itself looked up by then."""
    if caller.key and isinstance(caller.key.resolved().node, ast.JoinedStr):
        return True
    return any(_has_key_of(use, caller) and start(use.store.node) < start(caller.call.node) for use in uses)


def _suits_callers_key(use: StoreUse, reads: list[Occurrence], callers: list[Caller]) -> bool:
    if use.key:
        given = use.key.node.target if isinstance(use.key.node, ast.NamedExpr) else use.key.node
        is_own = any(read.node is given for read in reads) or given is not use.key.node
        return is_own or any(_has_key_of(use, caller) for caller in callers)
    is_declaration = isinstance(use.operation, ast.Assign | ast.AnnAssign) and is_empty(use.operation.value)
    return use.kind in ("size", "values") or is_declaration or last_name(use.operation) == "clear"


def _is_same_recipe(value: ScopedExpr, caller: Caller) -> bool:
    """Whether the caller's key holds all of the new one, is the same kind of value, and took the same calls."""
    if not caller.key or caller.gained or not isinstance(value.scope, Function):
        return False
    theirs = caller.key.resolved().node
    names = (value.to(node).definition() for node in ast.walk(value.node) if isinstance(node, ast.Name))
    is_as_given = all(definition.kind == "parameter" for definition in names if definition)
    return is_as_given and type(value.node) is type(theirs) and _calls(value.node) <= _calls(theirs)


def _calls(node: ast.expr) -> set[str]:
    return {last_name(inner.func) for inner in ast.walk(node) if isinstance(inner, ast.Call)}
