"""Plans and builds the fix of one finding."""

from collections.abc import Callable

from keylint.analysis.facts import Facts
from keylint.fixes.building import build
from keylint.fixes.plan import NoFix
from keylint.reporting.findings import Finding, Related
from keylint.rules.report import Report

FindingFilter = Callable[[Finding], bool]


def with_fix(
    facts: Facts,
    report: Report,
    finding: Finding,
    wants_plan: FindingFilter,
    wants_fix: FindingFilter | None,
    faults: list[str],
) -> Finding:
    """The finding with what is wanted of its fix, or with why it has none. A fault in planning is added to `faults`."""
    project = facts.project
    project.has_skipped_modules = False
    try:
        if not wants_plan(finding) or not (plan := report.plan()):
            return finding
        if project.has_skipped_modules:
            raise NoFix("too many modules spell the names that it would have to follow")
        fixable = finding._replace(fixable=plan.applicability)
        if wants_fix and wants_fix(fixable):
            return fixable._replace(fix=build(plan, facts))
        return fixable
    except NoFix as refusal:
        return _declined(finding, refusal)
    except Exception as error:
        faults.append(f"the fix for {report.code} on line {finding.span.start.row} failed: {error!r}")
    return finding


def _declined(finding: Finding, refusal: NoFix) -> Finding:
    obstacle = Related("This is in the way of a fix", refusal.span or finding.span)
    return finding._replace(declined=refusal.reason, related=(*finding.related, obstacle))
