"""The check of every rule. Importing this loads the analysis."""

from collections.abc import Callable, Iterable

from keylint.analysis.facts import Facts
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
    results_paired_by_position,
    results_share_a_slot,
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
    "KEY305": results_paired_by_position.check,
    "KEY306": results_share_a_slot.check,
    "KEY401": resume_ignores_content.check,
    "KEY402": memo_ignores_content.check,
    "KEY501": once_ignores_argument.check,
    "KEY502": stamp_misses_change.check,
}
