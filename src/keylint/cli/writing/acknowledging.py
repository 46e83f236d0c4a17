"""Works out the files' new bytes for `--acknowledge`."""

from collections.abc import Sequence

from keylint.cli.execution.checker import FileReport
from keylint.cli.terminal import Problems
from keylint.cli.writing.editing import Revision
from keylint.cli.writing.saving import Rewrite
from keylint.reporting.acknowledgements import acknowledging_edits, input_names
from keylint.reporting.noqa import Noqa
from keylint.source.text import SourceError


def acknowledgements(reports: Sequence[FileReport], problems: Problems) -> list[Revision]:
    """A finding that names no input gets a `# noqa` instead."""
    revisions = []
    for report in reports:
        source, path = report.document.source, report.task.path
        named = [finding for finding in report.shown if input_names(finding)]
        unnamed = [finding for finding in report.shown if not input_names(finding)]
        noqa = Noqa(source)
        # Both kinds of comment may replace the spaces at the end of one line.
        silencing = {edit.span.start.row: edit for edit in noqa.edits(unnamed)}
        edits = acknowledging_edits(source, named)
        for edit in edits:
            if (other := silencing.get(edit.span.start.row)) and other.span == edit.span:
                silencing[edit.span.start.row] = other._replace(span=other.span._replace(start=other.span.end))
        if not (edits := [*edits, *silencing.values()]):
            continue
        edited = source.edited(edits)
        try:
            edited.parse()
            rewrite = Rewrite(path, report.document.data, report.document.data_with(edited))
        except SourceError as error:
            problems.add(f"no comment added: {error}", path)
        else:
            silenced = sum(noqa.layout.joined_rows(each.span.start.row)[-1] in silencing for each in unnamed)
            revisions.append(Revision([rewrite], len(named) + silenced))
    return revisions
