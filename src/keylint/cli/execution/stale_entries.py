"""Warns of baseline entries that hide nothing."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from keylint.cli import terminal
from keylint.cli.execution.results import Result
from keylint.cli.inputs.discovery import Task
from keylint.documents.opening import open_document
from keylint.reporting.baseline import Baseline, real_path
from keylint.reporting.baseline_file import Entry
from keylint.reporting.noqa import Noqa


def warn_of_stale_entries(baseline: Baseline, results: Sequence[tuple[Task, Result]], named: Sequence[str]) -> None:
    """Of files that were checked in full, and of files that are gone from the named folders."""
    stale = list(_stale(baseline, results, [os.path.realpath(name) for name in named]))
    for path, entry in stale:
        scope = f" in {entry.scope}" if entry.scope else ""
        names = f" ({', '.join(entry.missing)})" if entry.missing else ""
        terminal.warning(f"{terminal.shown_path(path)}: stale baseline entry: {entry.code}{scope}{names}")
    if stale:
        them = "it" if len(stale) == 1 else "them"
        terminal.warning(f"delete {them} from {terminal.shown_path(baseline.path)}, or run --write-baseline again")


def _stale(
    baseline: Baseline, results: Sequence[tuple[Task, Result]], folders: list[str]
) -> Iterator[tuple[Path, Entry]]:
    files = baseline.files()
    names = {path.name for path in files}
    checked = {real_path(task.path): (task, result) for task, result in results if task.path.name in names}
    for path, entries in sorted(files.items()):
        if path in checked:
            task, result = checked[path]
            unused = [] if result.problems else _unused(baseline, task, result) if result.findings else entries
            yield from ((task.path, entry) for entry in unused)
        elif any(map(path.is_relative_to, folders)) and not os.path.lexists(path):
            yield from ((path, entry) for entry in entries)


def _unused(baseline: Baseline, task: Task, result: Result) -> list[Entry]:
    """Findings of every rule and confidence count, so that the choice of rules makes no entry stale."""
    source = open_document(task.path, result.data).source
    noqa = Noqa(source)
    return baseline.stale(
        [each for each in result.findings if task.settings.ignore_noqa or not noqa.hides(each)], source
    )
