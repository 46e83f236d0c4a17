"""KEY401: a result on disk is found by id or path, while the work reads files that can change."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.fixes.stale.freshness import follow_content
from keylint.rules.omitted import groups_of
from keylint.rules.report import Report, listed


def check(facts: Facts) -> Iterator[Report]:
    for group in groups_of(facts, "KEY401"):
        names = group.names
        files = listed(names)
        yield group.report(
            f"The saved result is reused even if {files} {group.verb('has', 'have')} changed",
            f"A call of {group.function} after {listed(names, 'or')} was edited gets the result saved before the edit.",
            f"Save a digest of the content of {files} with the result, and reuse the result only while it matches.",
            partial(follow_content, facts, group.omissions, files),
        )
