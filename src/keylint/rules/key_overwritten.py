"""KEY101: a key parameter is assigned before the caller's value is ever read."""

import ast
from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.analysis.verdict.rebound_keys import Overwrite, overwritten_keys
from keylint.fixes.overwrites import keep_callers_key, refusal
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
    can_delete = not refusal(overwrite)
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
        partial(keep_callers_key, facts, overwrite),
    )
