"""KEY101: a key parameter is assigned before the caller's value is ever read."""

import ast
from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.analysis.rebound.overwrites import Caller
from keylint.analysis.rebound.rebinding import Rebinding
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.syntax import is_empty, last_name
from keylint.analysis.verdict.rebound_keys import CONSTANT, Overwrite, overwritten_keys
from keylint.fixes.editing.deletion import delete_bindings
from keylint.fixes.plan import Plan
from keylint.rules.report import Note, Report, listed


def check(facts: Facts) -> Iterator[Report]:
    return (_report(facts, overwrite) for overwrite in facts.once(overwritten_keys))


def _report(facts: Facts, overwrite: Overwrite) -> Report:
    rebinding = overwrite.rebinding
    function, name = rebinding.function, rebinding.name
    bindings = [definition.binding for definition in rebinding.overwrites if definition.binding]
    lookup, known, evidence = overwrite.lookup, overwrite.callers, overwrite.evidence
    missing = overwrite.lost
    notes = [Note(f"the caller's `{name}` is never read", facts.module, function.parameters[name])]
    notes += [Note("the new key is used here", facts.module, lookup)] if lookup else []
    for key in (caller.key.resolved() for caller in known if caller.key and caller.lost):
        notes.append(Note("a caller builds the full key here", key.scope.module, key.node))
    notes += (Note("a caller passes it here", caller.call.caller.module, caller.call.node) for caller in known)
    is_key = bool(evidence) and CONSTANT not in evidence
    can_delete = is_key and _callers_suffice(rebinding, known)
    target = bindings[0].target
    return Report(
        "KEY101",
        f"`{name}` is overwritten before the caller's value is read"
        + (f", and the new key lacks {listed(missing)}" if missing else ""),
        target if isinstance(target, ast.expr) else bindings[0].statement,
        evidence,
        missing,
        notes,
        f"Two calls that differ only in {listed(missing or [name], 'or')} end up with the same key, "
        "so the second gets what was stored for the first.",
        f"Delete the assignment and use the `{name}` that the caller passed."
        if can_delete
        else f"Use the caller's `{name}` and have every caller pass a full one, or remove the parameter.",
        partial(_plan, rebinding, known) if can_delete else lambda: None,
    )


def _callers_suffice(rebinding: Rebinding, known: list[Caller]) -> bool:
    """A default, or a key with less in it than the new one, would make other calls collide instead."""
    if not known:
        return rebinding.name not in rebinding.function.defaults
    return all(caller.key and not is_empty(caller.key.node) and not _holds_less(caller) for caller in known)


def _holds_less(caller: Caller) -> bool:
    """A caller that only hands on a key of its own shows nothing about what is in it."""
    return bool(caller.gained) and caller.is_rebuilt


def _plan(rebinding: Rebinding, known: list[Caller]) -> Plan | None:
    bindings = [definition.binding for definition in rebinding.overwrites if definition.binding]
    changes = delete_bindings(rebinding.function, bindings)
    if not changes:
        return None
    values = [ScopedExpr(binding.value, rebinding.function) for binding in bindings if binding.value]
    is_safe = bool(known) and all(_is_same_recipe(values, caller) for caller in known)
    return Plan(f"Delete the assignment to `{rebinding.name}`", "safe" if is_safe else "unsafe", changes)


def _is_same_recipe(values: list[ScopedExpr], caller: Caller) -> bool:
    """Whether the caller's key holds all of the new one, is the same kind of value, and took the same calls."""
    if not caller.key or caller.gained:
        return False
    theirs = caller.key.resolved().node
    return all(type(value.resolved().node) is type(theirs) and _calls(value.node) <= _calls(theirs) for value in values)


def _calls(node: ast.expr) -> set[str]:
    return {last_name(inner.func) for inner in ast.walk(node) if isinstance(inner, ast.Call)}
