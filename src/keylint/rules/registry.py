"""The check of every rule. A rule's module, with its fixes, is imported only for a file in which it may report."""

from collections.abc import Callable, Iterable
from importlib import import_module

from keylint.analysis.facts import Facts
from keylint.analysis.rebound.rebinding import rebindings
from keylint.analysis.verdict.records import codes_at_sites
from keylint.rules.report import Report

Check = Callable[[Facts], Iterable[Report]]

_LANGGRAPH_WORDS = ("langgraph", "langchain", "Send", "cache_policy")
_MODULES = {
    "KEY101": "key_overwritten",
    "KEY102": "key_rebound",
    "KEY201": "parameter_not_in_key",
    "KEY202": "field_not_in_key",
    "KEY203": "instance_not_in_key",
    "KEY204": "key_mismatch",
    "KEY205": "key_function_drops_argument",
    "KEY206": "lossy_key",
    "KEY207": "ambient_input_not_in_key",
    "KEY301": "send_without_discriminator",
    "KEY302": "send_may_repeat",
    "KEY303": "send_shares_payload",
    "KEY304": "node_input_not_in_key",
    "KEY305": "results_paired_by_position",
    "KEY306": "results_share_a_slot",
    "KEY401": "resume_ignores_content",
    "KEY402": "memo_ignores_content",
    "KEY501": "once_ignores_argument",
    "KEY502": "stamp_misses_change",
}


def _may_use_langgraph(facts: Facts) -> bool:
    return any(word in facts.module.source.text for word in _LANGGRAPH_WORDS)


def _may_report(facts: Facts, code: str) -> bool:
    if code.startswith("KEY1"):
        return bool(facts.once(rebindings))
    if code.startswith("KEY3"):
        return facts.once(_may_use_langgraph)
    return code in facts.once(codes_at_sites)


def _check(code: str, module: str) -> Check:
    return lambda facts: import_module(f"keylint.rules.{module}").check(facts) if _may_report(facts, code) else ()


CHECKS = {code: _check(code, module) for code, module in _MODULES.items()}
