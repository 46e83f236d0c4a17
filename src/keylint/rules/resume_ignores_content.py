"""KEY401: a result on disk is found by id or path, while the work reads files that can change."""

from collections.abc import Iterator
from functools import partial

from keylint.analysis.facts import Facts
from keylint.fixes.stale.freshness import follow_content
from keylint.rules.contents import file_names
from keylint.rules.omitted import gaps
from keylint.rules.report import Report, listed


def check(facts: Facts) -> Iterator[Report]:
    for gap in gaps(facts, "KEY401"):
        names = file_names(gap)
        files = listed(names)
        yield gap.report(
            f"The saved result is reused whatever {files} now {'holds' if len(names) == 1 else 'hold'}",
            f"A call of {gap.function} after {listed(names, 'or')} was edited gets the result saved before the edit.",
            f"Save a digest of the content of {files} with the result, and reuse the result only while it matches.",
            partial(follow_content, facts, gap.omissions, files),
        )._replace(missing=names)
