"""Features of an input that is no argument: does it change while the entry lasts?"""

from keylint.analysis.coverage.ambient import is_switch
from keylint.analysis.coverage.invalidation import changing_name, invalidations, store_name
from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import Role
from keylint.analysis.dataflow.mutations import Mutation
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.syntax import dotted, is_logging, is_none
from keylint.analysis.verdict.features.base import AGAINST, FOR, Features

feature = Features("input", "state")


def _forgetters(omission: MissingInput) -> list[Mutation]:
    return invalidations(omission).unanswered(omission)


def _is_only_a_change(change: Mutation) -> bool:
    """Whether anyone may call the method, and it changes that one attribute and does no other work."""
    method, index = change.method, change.method.statement_index
    calls = (call for statement, call in index.calls if statement is not change.statement and not is_logging(call))
    is_simple = set(index.written) <= {change.attribute, *(step[1:] for step in change.steps)}
    return (
        is_simple
        and not method.is_private
        and not any(dotted(call.func).startswith(("self.", "super")) for call in calls)
    )


@feature(FOR, "a public method does nothing but give it a new value, and leaves the store alone", nature="witness")
def has_a_setter(omission: MissingInput) -> bool:
    return any(_is_only_a_change(change) and len(change.method.parameters) > 1 for change in _forgetters(omission))


@feature(FOR, "another method that changes this very input does reset the store")
def sibling_resets(omission: MissingInput) -> bool:
    kept = invalidations(omission)
    return any(answer in kept.examples for answer in kept.answered(omission))


@feature(FOR, "nothing ever resets the store", nature="site")
def never_reset(omission: MissingInput) -> bool:
    site = omission.site
    writes = invalidations(omission).state_of(omission).later_changes(store_name(site))
    return all(change.method is site.function for change in writes) and not invalidations(omission).answered(omission)


@feature(FOR, "the cached function reads it itself, and returns what it stores", "state", "ambient")
def read_directly(omission: MissingInput) -> bool:
    is_direct = any(not expr.call_stack and read.role < Role.TEST for read, expr in omission.reads.items())
    return is_direct and omission.coverage.hit.is_returned


@feature(AGAINST, "it has no value at first, so setting it is a step of setting the object up")
def set_up_later(omission: MissingInput) -> bool:
    cls = omission.site.function.owner_class
    if cls and cls.node.decorator_list and omission.attribute in cls.annotations:
        return False
    first = invalidations(omission).state_of(omission).first_value(changing_name(omission))
    return not first or is_none(getattr(first.statement, "value", None))


@feature(AGAINST, "it only changes in private steps, or in ones that the constructor takes")
def changed_internally(omission: MissingInput) -> bool:
    state = invalidations(omission).state_of(omission)
    methods = (change.method for change in _forgetters(omission))
    return all(method.is_private or state.constructs(method) for method in methods)


@feature(AGAINST, "it only changes by one item at a time, which need not be the one that was read")
def other_item_changes(omission: MissingInput) -> bool:
    is_item_read = all(ELEMENT in read.input.path or read.role is Role.RECEIVER for read in omission.reads)
    return is_item_read and all(change.steps for change in _forgetters(omission))


@feature(AGAINST, "most methods that change it leave the store alone, which suggests that they come first")
def mostly_ignored(omission: MissingInput) -> bool:
    return invalidations(omission).is_mostly_ignored


@feature(FOR, "the project has a function that switches it", "ambient", nature="witness")
def seen_to_change(omission: MissingInput) -> bool:
    found = omission.ambient
    return bool(found and found.varies and any(map(is_switch, found.setters)))


@feature(AGAINST, "nothing in view changes it", "ambient")
def never_set(omission: MissingInput) -> bool:
    return bool(omission.ambient and not omission.ambient.setters and not omission.ambient.per_request)


@feature(
    AGAINST, "it is read several calls away, or in another module", "ambient", "content", "state", "instance", "field"
)
def read_far_away(omission: MissingInput) -> bool:
    site = omission.site
    depth = max((len(expr.call_stack) for expr in site.value), default=0)
    return all(len(expr.call_stack) > depth + 1 for expr in omission.reads.values())


@feature(AGAINST, "the function takes no arguments, so it reads the settings once on purpose", "ambient", "content")
def takes_nothing(omission: MissingInput) -> bool:
    function = omission.site.function
    return not function.parameters.keys() - {function.receiver} and omission.site.lifetime != "disk"
