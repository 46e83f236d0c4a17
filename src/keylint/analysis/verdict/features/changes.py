"""Features of an input that is no argument: does it change while the entry lasts?"""

import ast

from keylint.analysis.coverage.ambient import is_switch
from keylint.analysis.coverage.invalidation import invalidations, store_name
from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import Role
from keylint.analysis.dataflow.mutations import Mutation
from keylint.analysis.models.vocabulary import CHANGING, starts_with
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import expressions, last_name, work
from keylint.analysis.verdict.features.base import AGAINST, FOR, Features

feature = Features("input", "state")


def _forgetters(omission: MissingInput) -> list[Mutation]:
    return invalidations(omission).unanswered(omission)


@feature(FOR, "the cached function reads it itself, and returns what it stores", "state", "ambient")
def read_directly(omission: MissingInput) -> bool:
    is_direct = any(not expr.call_stack and read.role < Role.TEST for read, expr in omission.reads.items())
    return is_direct and omission.coverage.hit.is_returned


@feature(FOR, "the project has a function that switches it", "ambient", nature="witness")
def seen_to_change(omission: MissingInput) -> bool:
    found = omission.ambient
    return bool(found and found.varies and any(map(is_switch, found.setters)))


@feature(AGAINST, "it is only read several calls away", "ambient", "content", "state", "instance", "field")
def read_far_away(omission: MissingInput) -> bool:
    site = omission.site
    depth = max((len(expr.call_stack) for expr in site.value), default=0)
    return all(len(expr.call_stack) > depth + 1 for expr in omission.reads.values())


@feature(AGAINST, "the function takes no arguments, so it reads the settings once on purpose", "ambient", "content")
def takes_nothing(omission: MissingInput) -> bool:
    function = omission.site.function
    return not function.parameters.keys() - {function.receiver} and omission.site.lifetime != "disk"


def _is_set_by_caller(change: Mutation) -> bool:
    """Whether a public method puts its own argument there."""
    method = change.method
    given = method.parameters.keys() - {method.receiver}
    named = (node.id for each in expressions(change.statement) for node in ast.walk(each) if isinstance(node, ast.Name))
    return not method.is_private and not given.isdisjoint(named)


@feature(FOR, "a public method puts its argument there")
def set_by_caller(omission: MissingInput) -> bool:
    return any(map(_is_set_by_caller, _forgetters(omission)))


@feature(AGAINST, "every method that changes it also looks at the store, and may bring its entries up to date")
def entries_kept_up(omission: MissingInput) -> bool:
    name = store_name(omission.site)
    bodies = (work(method.body) for method in {change.method for change in _forgetters(omission)})
    return all(any(last_name(node) == name for each in body for node in ast.walk(each)) for body in bodies)


@feature(FOR, "another change to the value's inputs does reset the store, so it is meant to be kept current")
def reset_elsewhere(omission: MissingInput) -> bool:
    return bool(invalidations(omission).examples)


@feature(FOR, "a setter changes it and leaves the store alone", nature="witness")
def has_a_setter(omission: MissingInput) -> bool:
    methods = (change.method for change in _forgetters(omission))
    return any("setter" in method.decorators or _is_named_setter(method) for method in methods)


def _is_named_setter(method: Function) -> bool:
    return method.name == "__setitem__" or (starts_with(method.name, CHANGING) and not method.is_private)


@feature(FOR, "it is a property that anyone may assign")
def assignable(omission: MissingInput) -> bool:
    methods = (change.method for change in _forgetters(omission))
    return any("setter" in method.decorators or method.name == "__setitem__" for method in methods)
