"""KEY204: one function reads a store under one key and fills it under another."""

from collections.abc import Iterator

from keylint.analysis.facts import Facts
from keylint.analysis.mismatches import mismatches
from keylint.analysis.signals.disagreement import mismatch_evidence
from keylint.rules.report import Note, Report


def check(facts: Facts) -> Iterator[Report]:
    for mismatch in mismatches(facts):
        site, write = mismatch.site, mismatch.write.term.outermost
        yield Report(
            "KEY204",
            f"`{site.lookup.store.text}` is read under one key and filled under another",
            write.node,
            mismatch_evidence(facts, mismatch),
            list(dict.fromkeys(part.text for part in mismatch.only_read + mismatch.only_written)),
            [Note("It is read here", facts.module, site.node)],
            f"A repeated call of `{site.function.name}` does not find what the first one stored, and another call may.",
            "Use the fuller key for both.",
            lambda: None,
        )
