"""Warns of baseline entries that hide nothing, or more than they name."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from keylint.cli import terminal
from keylint.cli.execution.results import Result
from keylint.cli.inputs.discovery import Task
from keylint.documents.opening import open_document
from keylint.reporting.baseline import Baseline, real_path
from keylint.reporting.baseline_file import Entry
from keylint.reporting.findings import Finding
from keylint.reporting.noqa import Noqa


def warn_of_stale_entries(baseline: Baseline, results: Sequence[tuple[Task, Result]], named: Sequence[str]) -> None:
    """Of files that were checked in full, and of files that are gone from the named folders."""
    warnings = list(_warnings(baseline, results, [os.path.realpath(name) for name in named]))
    for path, warning in warnings:
        terminal.warning(f"{terminal.shown_path(path)}: {warning}")
    if warnings:
        terminal.warning(f"{terminal.shown_path(baseline.path)} is out of date; edit it, or run --write-baseline again")


def _warnings(
    baseline: Baseline, results: Sequence[tuple[Task, Result]], folders: list[str]
) -> Iterator[tuple[Path, str]]:
    files = baseline.files()
    names = {path.name for path in files}
    checked = {real_path(task.path): (task, result) for task, result in results if task.path.name in names}
    for path, entries in sorted(files.items()):
        if path in checked:
            task, result = checked[path]
            if not result.problems:
                own = _compared(baseline, task, result) if result.findings else map(_stale, entries)
                yield from ((task.path, warning) for warning in own)
        elif any(map(path.is_relative_to, folders)) and not os.path.lexists(path):
            yield from ((path, _stale(entry)) for entry in entries)


def _compared(baseline: Baseline, task: Task, result: Result) -> Iterator[str]:
    """Findings of every rule and confidence count, so that the choice of rules makes no entry stale."""
    source = open_document(task.path, result.data).source
    noqa = Noqa(source)
    findings = [each for each in result.findings if task.settings.ignore_noqa or not noqa.hides(each)]
    comparison = baseline.compare(findings, source)
    yield from map(_stale, comparison.stale)
    for index, names in comparison.unnamed.items():
        yield f"a baseline entry of version 1 hides more than it names: {_described(findings[index], names)}"


def _stale(entry: Entry) -> str:
    return f"stale baseline entry: {_described(entry, entry.missing)}"


def _described(fault: Entry | Finding, names: Sequence[str]) -> str:
    return fault.code + (f" in {fault.scope}" if fault.scope else "") + (f" ({', '.join(names)})" if names else "")
