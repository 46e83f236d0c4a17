"""The value reads state from outside the call. Does that change while the entry lasts?"""

import ast

from keylint.analysis.coverage.ambient import Setter, is_switch
from keylint.analysis.coverage.invalidation import clears_store
from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import Role
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import dotted, last_name
from keylint.analysis.verdict.base import Signals
from keylint.analysis.verdict.evidence import Weight

signal = Signals("ambient")

_SECRET_SOURCES = ("secrets.", "os.urandom", "django.utils.crypto.get_random_string")
_LONGEST_SETTER = 10
"""Statements. A longer function that assigns a global is mostly the program's start-up."""


def _setters(omission: MissingInput) -> list[Setter]:
    return omission.ambient.setters if omission.ambient else []


def _is_per_request(omission: MissingInput) -> bool:
    return bool(omission.ambient and omission.ambient.per_request)


def differs_by_request(omission: MissingInput) -> bool:
    """Whether it is a part of the request that a view's cache leaves out."""
    decoration = omission.site.decoration
    return bool(decoration and decoration.row.caches_responses) and _is_per_request(omission) and not _setters(omission)


@signal(Weight.ACCEPTS, "the code that changes it also clears the store")
def setter_clears(omission: MissingInput) -> bool:
    setters = _setters(omission)
    site = omission.site

    def sees_to_it(function: Function) -> bool:
        return clears_store(function, site) or any(
            (last_name(call) == site.function.name and (call.args or call.keywords) and not site.key)
            or dotted(call.func) == f"{site.place.name}.cache_clear"
            for _, call in function.statement_index.calls
        )

    return bool(setters) and all(sees_to_it(setter.function) for setter in setters)


@signal(Weight.ACCEPTS, "it is read deep in other modules, and nothing in view changes it")
def remote_setting(omission: MissingInput) -> bool:
    use = omission.use
    is_remote = use.scope.module is not omission.site.function.module or len(use.call_stack) > 1
    return is_remote and not _setters(omission) and not _is_per_request(omission)


@signal(Weight.ACCEPTS, "a function without arguments reads the process's settings once, on purpose")
def process_constant(omission: MissingInput) -> bool:
    function = omission.site.function
    takes_nothing = not function.parameters.keys() - {function.receiver}
    return takes_nothing and not _setters(omission) and not _is_per_request(omission)


@signal(Weight.CAPS, "the entry holds a new secret, and only records the call that it was issued to", "parameter")
def recorded_with_a_secret(omission: MissingInput) -> bool:
    values = (expr.resolved() for expr in omission.site.value)
    drawn = (
        value.scope.qualify(node) for value in values for node in ast.walk(value.node) if isinstance(node, ast.expr)
    )
    return omission.roles == {Role.PART} and any(name.startswith(_SECRET_SOURCES) for name in drawn)


@signal(Weight.SUPPORTS, "the project has a function that switches it")
def seen_to_change(omission: MissingInput) -> bool:
    is_close = len(omission.use.call_stack) <= 1 and omission.coverage.hit.is_returned
    is_short = any(is_switch(each) and len(each.function.statements) <= _LONGEST_SETTER for each in _setters(omission))
    return is_close and is_short and bool(omission.ambient and omission.ambient.varies)


@signal(Weight.PROVES, "it differs between requests that share the store", "ambient", "parameter", "field")
def varies_by_request(omission: MissingInput) -> bool:
    found = omission.ambient
    if not found or not found.varies or not found.per_request:
        return False
    return found.is_identity or found.description not in ("context variable", "thread-local")


@signal(
    Weight.CAPS, "its underscore keeps it out of the key, on purpose or only because it cannot be hashed", "parameter"
)
def underscored(omission: MissingInput) -> bool:
    decoration = omission.site.decoration
    return bool(decoration and decoration.row.skips_underscored and omission.input.name.startswith("_"))
