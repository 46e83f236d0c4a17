"""A look at the text alone that spares most lazy attributes the analysis of their value."""

import re

from keylint.analysis.coverage.key_coverage import KeyCoverage
from keylint.analysis.semantic.scopes import Function

_OUTSIDE = re.compile(r"environ|getenv|\.get\(\)|open\(|read_|load\(|glob\(|listdir|iterdir")
_WORD = re.compile(r"\w+")


def may_omit_something(coverage: KeyCoverage) -> bool:
    """A method without arguments, with a store of its instance's own, can only be out of date."""
    site, state = coverage.site, coverage.state
    function = site.function
    has_arguments = len(function.parameters) > 1 or not function.receiver or function.receives_class
    if has_arguments or site.place.lifetime != "instance" or not state:
        return True
    seen, pending = {function}, [function]
    while pending:
        text = _text(pending.pop())
        if _OUTSIDE.search(text) or (function.module.has_globals and _names_module_state(function, text)):
            return True
        for name in set(re.findall(rf"\b{function.receiver}\.(\w+)", text)) - {site.place.attribute}:
            if state.can_change(name):
                return True
            pending += (method for method in state.methods.get(name, ()) if method not in seen)
            seen.update(pending)
    return False


def _text(function: Function) -> str:
    return "".join(function.module.source.lines[function.node.lineno - 1 : function.node.end_lineno])


def _names_module_state(function: Function, text: str) -> bool:
    module = function.module
    return any(word in module.writers or word in module.functions_by_name for word in _WORD.findall(text))
