"""The one core behind every front end: from a file's text to its findings."""

import ast
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.semantic.modules import ParsedModules
from keylint.analysis.semantic.project import Project
from keylint.analysis.verdict.evidence import judge
from keylint.config.conventions import Conventions
from keylint.fixes.plan import build
from keylint.reporting.findings import Finding, Related, SiteVerdict
from keylint.rules.audit import site_verdicts
from keylint.rules.registry import CHECKS, most_specific
from keylint.rules.report import Report
from keylint.source.files import FileQuery, Files
from keylint.source.text import Source

_RECURSION_LIMIT = 100_000
"""The analysis follows nesting and chains of assignments by recursion, a few frames for each step."""

FindingFilter = Callable[[Finding], bool]

_parsed = ParsedModules()


class Outcome(NamedTuple):
    findings: list[Finding]
    """Of every rule and both confidences, in source order, before selection, noqa and baseline."""
    faults: list[str]
    """Rules that failed on this file, each as a sentence. The other rules' findings stand."""
    file_dependencies: dict[FileQuery, str]
    """All that the result depends on besides the text and the conventions; see `Files.answer`."""


def check(
    source: Source,
    files: Files,
    conventions: Conventions,
    *,
    tree: ast.Module | None = None,
    wants_plan: FindingFilter | None = None,
    wants_fix: FindingFilter | None = None,
) -> Outcome:
    """Raises `SourceError` if the text cannot be checked.

    Planning a fix may search the project, and building it takes libcst, so each is done only where it is wanted.
    `wants_fix` alone plans them all.
    """
    wants_plan = wants_plan or (lambda finding: wants_fix is not None)
    findings: list[Finding] = []
    faults: list[str] = []
    with _facts(source, files, conventions, tree) as facts:
        for code, rule in CHECKS.items():
            try:
                findings += (
                    _with_fix(facts, report, _finding(facts, report), wants_plan, wants_fix, faults)
                    for report in rule(facts)
                    if judge(report.evidence) != "accepted"
                )
            except Exception as error:
                # Rules share their facts, and so the faults in them.
                if not any(fault.endswith(repr(error)) for fault in faults):
                    faults.append(f"{code} failed: {error!r}")
    findings = most_specific(findings)
    findings.sort(key=lambda finding: (finding.span.start, finding.code))
    return Outcome(findings, faults, facts.project.file_dependencies)


def sites(source: Source, files: Files, conventions: Conventions) -> list[SiteVerdict]:
    """Every reuse site with the verdict on all that its key leaves out. Raises `SourceError` as `check` does."""
    with _facts(source, files, conventions, None) as facts:
        return list(site_verdicts(Facts(facts.project, every_site=True)))


@contextmanager
def _facts(source: Source, files: Files, conventions: Conventions, tree: ast.Module | None) -> Iterator[Facts]:
    _parsed.trim()
    # Parsing comes first: on Python 3.11 the parser's own limit grows with the recursion limit.
    tree = tree or _parsed.tree(source)
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        yield Facts(Project(_parsed.get(source, tree, keep=False), files, _parsed, conventions))
    finally:
        sys.setrecursionlimit(limit)


def _finding(facts: Facts, report: Report) -> Finding:
    return Finding(
        report.code,
        report.message,
        facts.module.source.span(report.node),
        "high" if judge(report.evidence) == "high" else "low",
        facts.module.scope_at(report.node).qualified_name,
        tuple(report.missing),
        tuple(dict.fromkeys(Related(message, module.source.span(node)) for message, module, node in report.notes)),
        report.collision,
        report.remedy,
    )


def _with_fix(
    facts: Facts,
    report: Report,
    finding: Finding,
    wants_plan: FindingFilter,
    wants_fix: FindingFilter | None,
    faults: list[str],
) -> Finding:
    facts.project.has_skipped_modules = False
    try:
        if wants_plan(finding) and (plan := report.plan()) and not facts.project.has_skipped_modules:
            fixable = finding._replace(fixable=plan.applicability)
            return fixable._replace(fix=build(plan)) if wants_fix and wants_fix(fixable) else fixable
    except Exception as error:
        faults.append(f"the fix for {report.code} on line {finding.span.start.row} failed: {error!r}")
    return finding
