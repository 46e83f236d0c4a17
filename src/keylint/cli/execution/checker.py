"""Gets each file's findings, from the cache or afresh, and selects those to show."""

from argparse import Namespace
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from keylint.cli.execution.results import Result
from keylint.cli.inputs.configuration import Configuration
from keylint.cli.inputs.discovery import Task, reads_stdin
from keylint.cli.terminal import Problems
from keylint.documents.document import Document
from keylint.documents.opening import open_document
from keylint.reporting.findings import Finding
from keylint.reporting.selection import is_enabled, select
from keylint.source.files import Files

if TYPE_CHECKING:
    from keylint.reporting.baseline import Baseline


class FileReport(NamedTuple):
    """A file with findings, though perhaps none to show."""

    task: Task
    document: Document
    shown: list[Finding]
    more_with_strict: int


class Checker:
    def __init__(self, options: Namespace, configuration: Configuration, problems: Problems) -> None:
        self._jobs = options.jobs
        self._uses_cache = not options.no_cache and not reads_stdin(options)
        self._configuration = configuration
        self._problems = problems
        self._results: dict[Path, Result] = {}

    def check(
        self, tasks: Sequence[Task], *, with_fixes: bool = False, edited: Collection[Path] = ()
    ) -> list[FileReport]:
        """A second call checks only the files that were edited since the first, and those that this may affect."""
        files = Files()
        self._results = {path: old for path, old in self._results.items() if path not in edited and old.holds_in(files)}
        if self._uses_cache:
            self._check_through_cache(tasks, files, with_fixes)
        else:
            self._check_afresh(self._unknown(tasks, with_fixes), files, with_fixes, None)
        reports = []
        for task in tasks:
            result = self._results[task.path]
            for problem in result.problems:
                self._problems.add(problem, task.path)
            if result.findings:
                document = open_document(task.path, result.data)
                baseline = self._configuration.baseline(task.settings)
                selection = select(result.findings, document.source, task.settings, baseline)
                reports.append(FileReport(task, document, selection.shown, selection.more_with_strict))
        return sorted(reports, key=lambda report: report.task.path)

    def warn_of_stale_entries(self, tasks: Sequence[Task], named: Sequence[str]) -> None:
        """After a check of these tasks, which were found at the named paths."""
        results: dict[Baseline, list[tuple[Task, Result]]] = {}
        for task in tasks:
            if baseline := self._configuration.baseline(task.settings):
                results.setdefault(baseline, []).append((task, self._results[task.path]))
        for baseline, own in results.items():
            from keylint.cli.execution.stale_entries import warn_of_stale_entries

            warn_of_stale_entries(baseline, own, named)

    def _check_through_cache(self, tasks: Sequence[Task], files: Files, with_fixes: bool) -> None:
        from keylint.cli.execution.cache import Cache, digest

        cache = Cache()
        for task in tasks:
            if task.path not in self._results and (saved := cache.get(task, files)):
                self._results[task.path] = saved
        unknown = self._unknown(tasks, with_fixes)
        self._check_afresh(unknown, files, with_fixes, digest)
        for task in unknown:
            cache.put(task, self._results[task.path])
        cache.save()

    def _unknown(self, tasks: Sequence[Task], with_fixes: bool) -> list[Task]:
        def is_known(task: Task) -> bool:
            result = self._results.get(task.path)
            if result is None or not with_fixes:
                return result is not None
            return not any(each.fixable and is_enabled(each, task.settings) for each in result.findings)

        return [task for task in tasks if not is_known(task)]

    def _check_afresh(
        self, tasks: Sequence[Task], files: Files, with_fixes: bool, digest: Callable[[bytes], str] | None
    ) -> None:
        if not tasks:
            return
        from keylint.cli.execution.analysing import check_file
        from keylint.cli.execution.running import run_all

        results = run_all(partial(check_file, with_fixes=with_fixes, digest=digest), tasks, self._jobs, files)
        for task, result in zip(tasks, results, strict=True):
            self._results[task.path] = Result([], [result], {}) if isinstance(result, str) else result
