"""KEY204: one function reads a store under one key and fills it under another."""

import ast
from collections.abc import Iterator
from functools import partial

from keylint.analysis.coverage.mismatches import Mismatch
from keylint.analysis.facts import Facts
from keylint.analysis.verdict.records import reported
from keylint.fixes.keys.agreement import use_one_key
from keylint.rules.omitted import by_site
from keylint.rules.report import Note, Report, listed


def check(facts: Facts) -> Iterator[Report]:
    for inputs in by_site(reported(facts, "KEY204", Mismatch)):
        mismatch = inputs[0][1]
        site, write = mismatch.site, mismatch.write.expr.outermost
        difference, remedy = _explained(mismatch)
        yield Report(
            "KEY204",
            f"`{site.lookup.store.text}` is read under one key and filled under another: {difference}",
            write.node,
            inputs[0][0].evidence,
            mismatch.names,
            [Note("It is read here", facts.module, site.node), *_takeover_notes(facts, mismatch)],
            f"A repeated call of `{site.function.name}` does not find what the first one stored, "
            "while a call with other arguments may find it and take it for its own.",
            remedy,
            partial(use_one_key, facts, mismatch),
            [each for each, _ in inputs],
        )


def _takeover_notes(facts: Facts, mismatch: Mismatch) -> list[Note]:
    bindings = mismatch.takeover.bindings if mismatch.takeover else []
    places = ((each.name, each.target if isinstance(each.target, ast.expr) else each.statement) for each in bindings)
    return [Note(f"`{name}` gets another value here", facts.module, node) for name, node in places]


def _explained(mismatch: Mismatch) -> tuple[str, str]:
    """How the keys differ, and what to do."""
    if takeover := mismatch.takeover:
        cause = "a loop" if takeover.is_by_loop else "an assignment"
        return f"{cause} takes over `{takeover.name}` in between", "Give the new value a name of its own."
    read, written = (listed([part.text for part in parts]) for parts in (mismatch.only_read, mismatch.only_written))
    if read == written:
        difference = f"they differ in the value of {read}" if read else "the parts are in another order"
        return difference, "Build the key once, before the lookup, and use it for both."
    if read and written:
        return f"the lookup has {read} where the write has {written}", "Choose one of the keys and use it for both."
    return f"the write lacks {read}" if read else f"the lookup lacks {written}", "Use the fuller key for both."
