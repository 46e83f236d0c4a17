"""`keylint check`: find files, check them, do what the flags ask, and report."""

import sys
from argparse import Namespace
from collections.abc import Collection, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

from keylint.cli.execution.checker import Checker, FileReport
from keylint.cli.formats import output
from keylint.cli.inputs.configuration import Configuration
from keylint.cli.inputs.discovery import discover, reads_stdin
from keylint.cli.terminal import Problems, counted, shown_path, write_verbatim

if TYPE_CHECKING:
    from keylint.cli.writing.editing import Revision


def check(options: Namespace) -> int:
    run = _Run(options)
    if options.write_baseline:
        remaining = run.write_baseline(options.write_baseline)
    elif options.diff:
        remaining = run.diff()
    elif options.fix or options.add_noqa or options.acknowledge:
        remaining = run.edit()
    else:
        remaining = run.report()
    return 2 if run.problems else int(remaining > 0 and not options.exit_zero)


class _Run:
    """Each action returns the number of findings that remain."""

    def __init__(self, options: Namespace) -> None:
        self.problems = Problems()
        self._options = options
        self._configuration = Configuration(options, self.problems)
        self._checker = Checker(options, self._configuration, self.problems)
        self._tasks = discover(options, self._configuration, self.problems)
        # A faulty baseline is an error even on a day without findings.
        for settings in {task.settings.baseline: task.settings for task in self._tasks}.values():
            self._configuration.baseline(settings)

    def report(self, edited: Collection[Path] = (), news: str = "") -> int:
        with_fixes = self._options.output_format in output.FORMATS_WITH_EDITS and not self._options.statistics
        reports = self._checker.check(self._tasks, with_fixes=with_fixes, edited=edited)
        named = [] if reads_stdin(self._options) else self._options.paths or ["."]
        self._checker.warn_of_stale_entries(self._tasks, named)
        output.print_reports(reports, self._options, news, is_complete=not self.problems)
        return _count(reports)

    def write_baseline(self, path: Path) -> int:
        from keylint.reporting.baseline import BaselineError, write_baseline

        reports = self._checker.check(self._tasks)
        try:
            write_baseline(path, [(report.document.source, report.shown) for report in reports])
        except BaselineError as error:
            self.problems.add(error)
        else:
            print(f"Recorded {counted(_count(reports), 'finding')} in {shown_path(path)}.", file=sys.stderr)
        return 0

    def diff(self) -> int:
        from keylint.cli.writing.patch import patch

        reports = self._checker.check(self._tasks)
        revisions = self._revisions(reports)
        for rewrite in sorted(rewrite for revision in revisions for rewrite in revision.rewrites):
            write_verbatim(patch(rewrite))
        fixed = sum(revision.findings for revision in revisions)
        unsafe = output.count_fixable(reports)[1]
        hint = f" {unsafe:,} more can be fixed with --unsafe-fixes." if unsafe else ""
        print(f"Would fix {fixed:,} of {counted(max(fixed, _count(reports)), 'finding')}.{hint}", file=sys.stderr)
        return _count(reports)

    def edit(self) -> int:
        revisions = self._revisions(self._checker.check(self._tasks))
        is_piped = reads_stdin(self._options)
        if is_piped:
            self._pipe_out(revisions)
        else:
            revisions = [revision for revision in revisions if self._save(revision)]
        edited = {rewrite.path for revision in revisions for rewrite in revision.rewrites}
        settled = counted(sum(revision.findings for revision in revisions), "finding")
        options = self._options
        verb = "Fixed" if options.fix else "Acknowledged" if options.acknowledge else "Added a suppression comment for"
        with redirect_stdout(sys.stderr if is_piped else sys.stdout):
            return self.report(edited, f"{verb} {settled} in {counted(len(edited), 'file')}." if edited else "")

    def _revisions(self, reports: Sequence[FileReport]) -> list["Revision"]:
        from keylint.cli.writing import acknowledging, editing

        if self._options.fix or self._options.diff:
            return editing.fixes(reports, self._tasks, self._configuration, self.problems)
        # A comment that hides nothing is to be deleted, not hidden by another.
        reports = [each._replace(shown=[one for one in each.shown if one.code != "KEY001"]) for each in reports]
        write = acknowledging.acknowledgements if self._options.acknowledge else editing.suppressions
        return write(reports, self.problems)

    def _save(self, revision: "Revision") -> bool:
        from keylint.cli.writing.saving import SaveError, save_together

        try:
            save_together(revision.rewrites)
        except SaveError as error:
            others = [shown_path(rewrite.path) for rewrite in revision.rewrites if rewrite.path != error.path]
            also = f", and so {'was' if len(others) == 1 else 'were'} {', '.join(others)}" if others else ""
            self.problems.add(f"{error}; it was left as it is{also}", error.path)
            return False
        return True

    def _pipe_out(self, revisions: Sequence["Revision"]) -> None:
        """An editor replaces its buffer with this, so the text comes back even if it was skipped or is faulty."""
        if revisions:
            self._tasks = [self._tasks[0]._replace(piped=revisions[0].rewrites[0].after)]
        write_verbatim(self._tasks[0].piped or b"" if self._tasks else sys.stdin.buffer.read())


def _count(reports: Sequence[FileReport]) -> int:
    return sum(len(report.shown) for report in reports)
