"""Works out the files' new bytes, for fixes or for suppression comments."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from keylint.cli.execution.checker import FileReport
from keylint.cli.inputs.configuration import Configuration
from keylint.cli.inputs.discovery import Task
from keylint.cli.inputs.gitignore import is_ignored
from keylint.cli.terminal import Problems
from keylint.cli.writing.saving import Rewrite
from keylint.documents.document import Document
from keylint.reporting.noqa import Noqa
from keylint.reporting.selection import can_fix
from keylint.source.text import SourceError


class Revision(NamedTuple):
    """Files that change together or not at all, and how many findings that settles."""

    rewrites: list[Rewrite]
    findings: int


def fixes(
    reports: Sequence[FileReport], tasks: Sequence[Task], configuration: Configuration, problems: Problems
) -> list[Revision]:
    from keylint.engine.fixing import Target, edited_paths, fix_all

    named = {task.path for task in tasks}
    is_piped = any(task.piped is not None for task in tasks)

    def may_edit(path: Path) -> bool:
        """A file that git ignores could not be restored, so it is edited only where it was asked for."""
        if path in named or is_piped:
            return path in named
        settings = configuration.for_file(path)
        return settings is not None and not settings.excludes(path) and not is_ignored(path)

    result = fix_all(
        [
            Target(document.source, task.settings, configuration.baseline(task.settings))
            for task, document, shown, _ in reports
            if any(can_fix(finding, task.settings) for finding in shown)
        ],
        {report.task.path: report.document.source for report in reports},
        may_edit,
    )
    for path, fault in result.faults:
        problems.add(fault, path)
    documents = {report.task.path: report.document for report in reports}
    revisions = []
    for group in result.groups():
        rewrites = []
        for path in sorted(group):
            before, after = result.changes[path]
            document = documents.get(path) or Document(before.to_bytes(), before)
            try:
                rewrites.append(Rewrite(path, document.data, document.data_with(after)))
            except SourceError as error:
                problems.add(f"not fixed: {error}", path)
                break
        else:
            revisions.append(Revision(rewrites, sum(not group.isdisjoint(edited_paths(each)) for each in result.fixed)))
    return revisions


def suppressions(reports: Sequence[FileReport], problems: Problems) -> list[Revision]:
    revisions = []
    for task, document, shown, _ in reports:
        if edits := Noqa(document.source).edits(shown):
            edited = document.source.edited(edits)
            try:
                edited.parse()
                rewrite = Rewrite(task.path, document.data, document.data_with(edited))
            except SourceError as error:
                problems.add(f"no comment added: {error}", task.path)
            else:
                revisions.append(Revision([rewrite], sum(map(Noqa(edited).hides, shown))))
    return revisions
