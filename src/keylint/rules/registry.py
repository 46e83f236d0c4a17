"""The check of every rule. Importing this loads the analysis."""

from collections.abc import Callable, Iterable

from keylint.analysis.facts import Facts
from keylint.reporting.findings import Finding
from keylint.rules import (
    ambient_input_not_in_key,
    field_not_in_key,
    instance_not_in_key,
    key_function_drops_argument,
    key_mismatch,
    key_overwritten,
    key_rebound,
    lossy_key,
    memo_ignores_content,
    node_input_not_in_key,
    once_ignores_argument,
    parameter_not_in_key,
    resume_ignores_content,
    send_may_repeat,
    send_shares_payload,
    send_without_discriminator,
    stamp_misses_change,
)
from keylint.rules.report import Report

CHECKS: dict[str, Callable[[Facts], Iterable[Report]]] = {
    "KEY101": key_overwritten.check,
    "KEY102": key_rebound.check,
    "KEY201": parameter_not_in_key.check,
    "KEY202": field_not_in_key.check,
    "KEY203": instance_not_in_key.check,
    "KEY204": key_mismatch.check,
    "KEY205": key_function_drops_argument.check,
    "KEY206": lossy_key.check,
    "KEY207": ambient_input_not_in_key.check,
    "KEY301": send_without_discriminator.check,
    "KEY302": send_may_repeat.check,
    "KEY303": send_shares_payload.check,
    "KEY304": node_input_not_in_key.check,
    "KEY401": resume_ignores_content.check,
    "KEY402": memo_ignores_content.check,
    "KEY501": once_ignores_argument.check,
    "KEY502": stamp_misses_change.check,
}

_CAUSES = ("KEY101", "KEY102")
_EFFECTS = ("KEY201", "KEY202", "KEY204", "KEY206")


def most_specific(findings: list[Finding]) -> list[Finding]:
    """One fault gets one finding: what a spoilt key then lacks is not reported again."""
    causes = [finding for finding in findings if finding.code in _CAUSES and finding.confidence == "high"]
    spoilt = {finding.scope for finding in causes}
    explained = {related.span for finding in causes for related in finding.related}
    return [f for f in findings if f.code not in _EFFECTS or (f.scope not in spoilt and f.span not in explained)]
