"""The one core behind every front end: from a file's text to its findings."""

import ast
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.semantic.modules import ParsedModules
from keylint.analysis.semantic.project import Project
from keylint.analysis.verdict.evidence import judge
from keylint.analysis.verdict.records import judged_sites
from keylint.config.conventions import Conventions
from keylint.engine.acknowledging import Acknowledger
from keylint.engine.planning import FindingFilter, with_fix
from keylint.reporting.acknowledgements import how_to_accept
from keylint.reporting.findings import Finding, InputId, Related, SiteRecord
from keylint.reporting.noqa import Noqa
from keylint.reporting.unused import unused_noqa
from keylint.rules.registry import CHECKS
from keylint.rules.report import Report
from keylint.source.files import FileQuery, Files
from keylint.source.text import Source

_RECURSION_LIMIT = 100_000
"""The analysis follows nesting and chains of assignments by recursion, a few frames for each step."""


class Outcome(NamedTuple):
    findings: list[Finding]
    """Of every rule and both confidences, in source order: after acknowledgements, but before any other suppression."""
    faults: list[str]
    """Rules that failed on this file, each as a sentence. The other rules' findings stand."""
    file_dependencies: dict[FileQuery, str]
    """All that the result depends on besides the text and the conventions; see `Files.answer`."""
    sites: Sequence[SiteRecord] = ()
    """Only where they were asked for."""


class Analyzer:
    """Checks files against one view of the disk, and owns the modules that it parses. A run makes one."""

    def __init__(self, files: Files | None = None, parsed: ParsedModules | None = None) -> None:
        self.files = files or Files()
        self._parsed = parsed or ParsedModules()

    def with_files(self, files: Files) -> "Analyzer":
        """For a disk or buffers that have changed. Modules whose text is the same are not parsed again."""
        return Analyzer(files, self._parsed)

    def check(
        self,
        source: Source,
        conventions: Conventions,
        *,
        tree: ast.Module | None = None,
        wants_plan: FindingFilter | None = None,
        wants_fix: FindingFilter | None = None,
        wants_sites: bool = False,
        ignores_comments: bool = False,
    ) -> Outcome:
        """Raises `SourceError` if the text cannot be checked.

        Planning a fix may search the project, and building it takes libcst, so each is done only where it is wanted.
        `wants_fix` alone plans them all. With `ignores_comments`, acknowledgements accept nothing.
        """
        wants_plan = wants_plan or (lambda finding: wants_fix is not None)
        faults: list[str] = []
        with self._facts(source, conventions, tree) as facts:
            acknowledger = Acknowledger(facts)
            run_rules = partial(_reports, facts, faults)
            reports = run_rules() if ignores_comments else acknowledger.apply(run_rules)
            # A rule that failed may be the one that a comment is for.
            judges_comments = not ignores_comments and not faults
            findings = [
                with_fix(facts, report, _finding(facts, report, acknowledger), wants_plan, wants_fix, faults)
                for report in reports
            ]
            if judges_comments:
                unused = [*acknowledger.unused(), *unused_noqa(Noqa(source), findings)]
                findings += (_as_wanted(finding, wants_plan, wants_fix) for finding in unused)
            sites = list(map(acknowledger.site_record, facts.once(judged_sites).values())) if wants_sites else []
            file_dependencies = facts.project.file_dependencies
        findings.sort(key=lambda finding: (finding.span.start, finding.code))
        return Outcome(findings, faults, file_dependencies, sites)

    @contextmanager
    def _facts(self, source: Source, conventions: Conventions, tree: ast.Module | None) -> Iterator[Facts]:
        self._parsed.trim()
        # Parsing comes first: on Python 3.11 the parser's own limit grows with the recursion limit.
        tree = tree or self._parsed.tree(source)
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
        try:
            facts = Facts(Project(self._parsed.get(source, tree, keep=False), self.files, self._parsed, conventions))
            yield facts
            facts.release()
        finally:
            sys.setrecursionlimit(limit)


def _reports(facts: Facts, faults: list[str]) -> list[Report]:
    found: list[Report] = []
    for code, rule in CHECKS.items():
        try:
            found += (report for report in rule(facts) if judge(report.evidence) != "accepted")
        except Exception as error:
            # Rules share their facts, and so the faults in them.
            if not any(fault.endswith(repr(error)) for fault in faults):
                faults.append(f"{code} failed: {error!r}")
    return found


def _finding(facts: Facts, report: Report, acknowledger: Acknowledger) -> Finding:
    notes = (Related(message, module.source.span(node)) for message, module, node in report.notes)
    finding = Finding(
        report.code,
        report.message,
        facts.module.source.span(report.node),
        "high" if judge(report.evidence) == "high" else "low",
        facts.module.scope_at(report.node).qualified_name,
        tuple(report.missing),
        tuple(dict.fromkeys([*notes, *acknowledger.misspellings(report)])),
        report.collision,
        report.remedy,
        tuple(InputId(facts.once(judged_sites)[each.site].id, each.name) for each in report.inputs),
    )
    return finding._replace(remedy=f"{finding.remedy} {how_to_accept(finding)}")


def _as_wanted(finding: Finding, wants_plan: FindingFilter, wants_fix: FindingFilter | None) -> Finding:
    """For a finding that comes with its fix."""
    if not wants_plan(finding):
        return finding._replace(fixable=None, fix=None)
    return finding if wants_fix and wants_fix(finding) else finding._replace(fix=None)
