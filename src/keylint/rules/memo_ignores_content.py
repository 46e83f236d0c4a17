"""KEY402: a result in memory is found by path, while the file can change."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.coverage.file_writers import file_writers
from keylint.analysis.facts import Facts
from keylint.fixes.stale.freshness import follow_content
from keylint.rules.omitted import groups_of
from keylint.rules.report import Note, Report, listed


def check(facts: Facts) -> Iterator[Report]:
    for group in groups_of(facts, "KEY402"):
        names = group.names
        files = listed(names)
        report = group.report(
            f"The cached value is reused even if {files} {group.verb('has', 'have')} changed",
            f"A call of {group.function} after {listed(names, 'or')} was written gets what the file held before.",
            f"Put a digest or the modification time of {files} in the key, or drop the entry where it is written.",
            partial(follow_content, facts, group.omissions, files),
        )
        writes = (write for omission in group.omissions for write in file_writers(omission))
        notes = [Note("The file is written here", write.scope.module, write.node) for write in writes]
        yield report._replace(notes=[*report.notes, *notes])
