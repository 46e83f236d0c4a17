"""Prints a run's findings in the chosen format, and sums them up for people."""

import importlib
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from keylint.cli.execution.checker import FileReport
from keylint.cli.terminal import counted
from keylint.reporting.findings import Finding
from keylint.reporting.selection import can_fix

FORMATS_WITH_EDITS = ("json", "sarif")


def print_reports(reports: Sequence[FileReport], options: Namespace, news: str, *, is_complete: bool) -> None:
    """`news` says what the run changed. Nothing but the format itself goes where a program reads."""
    name = options.output_format
    if text := _rendered(reports, name, options.statistics):
        print(text.removesuffix("\n"))
    if name in ("full", "concise") or (options.statistics and name != "json"):
        print("\n".join(filter(None, [news, *_summary(reports, is_complete)])))
    elif news:
        print(news, file=sys.stderr)


def count_fixable(reports: Sequence[FileReport]) -> tuple[int, int]:
    """How many findings `--fix` would fix, and how many more with `--unsafe-fixes`."""
    allowed = [can_fix(each, report.task.settings) for report in reports for each in report.shown if each.fixable]
    return sum(allowed), len(allowed) - sum(allowed)


def _rendered(reports: Sequence[FileReport], name: str, statistics: bool) -> str:
    if statistics:
        from keylint.cli.formats.statistics import render_statistics

        return render_statistics(reports, as_json=name == "json")
    if name == "json":
        from keylint.cli.formats.json_list import render_json

        return render_json(reports)
    if name in ("full", "concise"):
        from keylint.cli.formats.text import render_concise, render_full

        return render_full(reports) if name == "full" else render_concise(reports)
    findings = [_placed(finding, report) for report in reports for finding in report.shown]
    return str(importlib.import_module(f"keylint.cli.formats.{name}").render(findings, Path.cwd()))


def _placed(finding: Finding, report: FileReport) -> Finding:
    """For formats that know no cells. There a notebook's fix would read as an edit to its JSON, so it is dropped."""
    span, cell = report.document.place(finding.span)
    if cell is None:
        return finding
    related = tuple(each._replace(span=report.document.place(each.span).span) for each in finding.related)
    return finding._replace(span=span, message=f"{finding.message} (cell {cell})", related=related, fix=None)


def _summary(reports: Sequence[FileReport], is_complete: bool) -> list[str]:
    shown = sum(len(report.shown) for report in reports)
    doubtful = sum(report.more_with_strict for report in reports)
    fixable, unsafe = count_fixable(reports)
    if shown:
        lines = [f"{counted(shown, 'finding')} in {counted(sum(bool(report.shown) for report in reports), 'file')}."]
    else:
        lines = ["All checks passed!" if is_complete else "No findings, but see the errors above."]
    if fixable:
        more = f", and {unsafe:,} more with --fix --unsafe-fixes" if unsafe else ""
        lines.append(f"[*] {fixable:,} can be fixed with --fix{more}.")
    elif unsafe:
        lines.append(f"{unsafe:,} can be fixed with --fix --unsafe-fixes.")
    if doubtful:
        lines.append(f"--strict would show {doubtful:,} more, of low confidence.")
    return lines
