"""Plans and builds the fix of one finding."""

from collections.abc import Callable

from keylint.analysis.facts import Facts
from keylint.fixes.plan import NoFix, build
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
    """The finding with what is wanted of its fix. A fault in planning is added to `faults`."""
    facts.project.has_skipped_modules = False
    try:
        if wants_plan(finding) and (plan := report.plan()) and not facts.project.has_skipped_modules:
            fixable = finding._replace(fixable=plan.applicability)
            return fixable._replace(fix=build(plan)) if wants_fix and wants_fix(fixable) else fixable
    except NoFix as refusal:
        # With modules left unread, a refusal may rest on what is missing.
        return finding if facts.project.has_skipped_modules else _declined(finding, refusal)
    except Exception as error:
        faults.append(f"the fix for {report.code} on line {finding.span.start.row} failed: {error!r}")
    return finding


def _declined(finding: Finding, refusal: NoFix) -> Finding:
    obstacle = Related("This is in the way of a fix", refusal.span or finding.span)
    return finding._replace(declined=refusal.reason, related=(*finding.related, obstacle))
