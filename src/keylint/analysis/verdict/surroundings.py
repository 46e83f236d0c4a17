"""The value reads state from outside the call. Does that change while the entry lasts?"""

import ast

from keylint.analysis.coverage.ambient import Setter
from keylint.analysis.coverage.invalidation import clears_store
from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import last_name
from keylint.analysis.verdict.base import Signals
from keylint.analysis.verdict.evidence import Weight

signal = Signals("ambient")

_LONGEST_SETTER = 10
"""Statements. A longer function that assigns a global is mostly the program's start-up."""


def _setters(omission: MissingInput) -> list[Setter]:
    return omission.ambient.setters if omission.ambient else []


@signal(Weight.ACCEPTS, "the code that changes it also clears the store")
def setter_clears(omission: MissingInput) -> bool:
    setters = _setters(omission)
    site = omission.site

    def sees_to_it(function: Function) -> bool:
        return clears_store(function, site) or any(
            last_name(call) == site.function.name and (call.args or call.keywords) and not site.key
            for _, call in function.statement_index.calls
        )

    return bool(setters) and all(sees_to_it(setter.function) for setter in setters)


@signal(Weight.ACCEPTS, "it is read deep in other modules, and nothing in view changes it")
def remote_setting(omission: MissingInput) -> bool:
    use = omission.use
    return not _setters(omission) and (use.scope.module is not omission.site.function.module or len(use.call_stack) > 1)


@signal(Weight.ACCEPTS, "a function without arguments reads the process's settings once, on purpose")
def process_constant(omission: MissingInput) -> bool:
    function = omission.site.function
    takes_nothing = not function.parameters.keys() - {function.receiver}
    return takes_nothing and not _setters(omission) and not differs_by_request(omission)


@signal(Weight.SUPPORTS, "the project has a function that switches it")
def seen_to_change(omission: MissingInput) -> bool:
    is_close = len(omission.use.call_stack) <= 1 and omission.coverage.hit.is_returned
    return is_close and any(_is_a_switch(setter, omission) for setter in _setters(omission))


def _is_a_switch(setter: Setter, omission: MissingInput) -> bool:
    """Short, apart from the cached work itself, and able to give more than one value."""
    function = setter.function
    if len(function.statements) > _LONGEST_SETTER or function is omission.use.scope:
        return False
    value = getattr(setter.statement, "value", None)
    takes_value = any(
        isinstance(node, ast.Name) and node.id in function.parameters for node in ast.walk(setter.statement)
    )
    return (
        takes_value
        or (isinstance(value, ast.Constant) and value.value is not None)
        or isinstance(setter.statement, ast.AugAssign)
    )


@signal(Weight.SUPPORTS, "it differs from one request to the next")
def differs_by_request(omission: MissingInput) -> bool:
    return bool(omission.ambient and omission.ambient.description == "part of the request")
