"""Something that the value read can change later. Is the entry dropped when it does?"""

import ast

from keylint.analysis.coverage.counters import own_counter, stamp_counters
from keylint.analysis.coverage.invalidation import (
    LARGEST_GETTER,
    changing_name,
    invalidations,
    is_set_elsewhere,
    learned,
    store_name,
)
from keylint.analysis.coverage.key_coverage import MissingInput, MissingKind
from keylint.analysis.dataflow.access_paths import Role
from keylint.analysis.dataflow.mutations import Mutation
from keylint.analysis.models.vocabulary import starts_with
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import among, is_none, last_name, work
from keylint.analysis.sites.site import FileSite, FlagSite, SlotSite, StampSite, TableSite
from keylint.analysis.sites.version_fields import version_fields
from keylint.analysis.verdict.base import Signals
from keylint.analysis.verdict.evidence import Weight
from keylint.analysis.verdict.once import checks_something

signal = Signals("state")

_EVERY_KIND: tuple[MissingKind, ...] = ("parameter", "field", "lossy", "instance", "state", "ambient", "content")
_SETTING_UP = frozenset({"init", "initialize", "initialise", "setup", "configure", "prepare"})
_LARGEST_MUTATOR = 6
_LARGEST_SETTER = 4


def _forgetters(omission: MissingInput) -> list[Mutation]:
    return invalidations(omission).unanswered(omission)


def _stands_alone(omission: MissingInput) -> bool:
    """Nothing in the code shows that the store is meant to follow its inputs."""
    return not learned(omission) and not invalidations(omission).examples


@signal(Weight.ACCEPTS, "a stamp beside the store is compared with it", *_EVERY_KIND[:-1])
def stamped_beside(omission: MissingInput) -> bool:
    missing, coverage = omission.input, omission.coverage
    compared = coverage.facts.dependencies.of_all(version.current for version in version_fields(omission.site))
    return any(read.input.holds(missing) or missing.holds(read.input) for read in compared)


@signal(Weight.ACCEPTS, "this only says whether another store is current, which is judged in its place", *_EVERY_KIND)
def serves_another_store(omission: MissingInput) -> bool:
    site = omission.site
    if not isinstance(site, StampSite | FileSite):
        return False
    name = last_name(site.lookup.store.node)
    for other in omission.coverage.facts.sites_in.get(site.function, ()):
        if other is site and isinstance(site, FileSite):
            return False
        if (
            other is not site
            and other.guard is site.guard
            and isinstance(site, FileSite)
            and isinstance(other, FileSite)
        ):
            return True
        if isinstance(other, SlotSite | FlagSite | TableSite) and any(
            each.name == name for each in version_fields(other)
        ):
            return True
    return False


@signal(Weight.ACCEPTS, "every change to it also resets what is stored")
def always_reset(omission: MissingInput) -> bool:
    return not learned(omission) and not _forgetters(omission)


@signal(Weight.ACCEPTS, "the guard supplies a default or marks progress; it keeps no result")
def keeps_no_result(omission: MissingInput) -> bool:
    site = omission.site
    if isinstance(site, StampSite):
        is_given = any(not read.input.is_receiver and read.input.kind == "parameter" for read in omission.coverage.key)
        return is_given and _stands_alone(omission)
    return _stands_alone(omission) and (
        isinstance(site, FlagSite) or not invalidations(omission).answers_calls or is_set_elsewhere(omission)
    )


@signal(Weight.ACCEPTS, "the stamp counts the events that can change the outcome", "parameter")
def stamped_by_counters(omission: MissingInput) -> bool:
    return isinstance(omission.site, StampSite) and bool(stamp_counters(omission.coverage))


@signal(Weight.ACCEPTS, "it only changes while the object is being set up, or in steps that callers cannot take")
def changed_in_setup(omission: MissingInput) -> bool:
    if not _stands_alone(omission) or changes_by_turns(omission):
        return False
    state = invalidations(omission).state_of(omission)
    if not state.first_value(changing_name(omission)) and not _is_field(omission):
        return True
    return all(invalidations(omission).is_internal(omission, change) for change in _forgetters(omission))


def _is_field(omission: MissingInput) -> bool:
    cls = omission.site.function.owner_class
    return bool(cls and cls.node.decorator_list and omission.attribute in cls.annotations)


@signal(Weight.SUPPORTS, "another method that changes what the value reads does reset what is stored")
def sibling_resets(omission: MissingInput) -> bool:
    kept = invalidations(omission)
    if any(answer in kept.examples for answer in kept.answered(omission)):
        return bool(_forgetters(omission))
    # A reset for another input says less about this one.
    return bool(kept.examples) and _is_read_directly(omission) and any(map(_is_small, _forgetters(omission)))


def _is_read_directly(omission: MissingInput) -> bool:
    return any(not expr.call_stack and read.role is not Role.NOT_IN_RESULT for read, expr in omission.reads.items())


@signal(Weight.CAPS, "the methods that change it do much else, which may see to the store or come before it is used")
def changed_in_passing(omission: MissingInput) -> bool:
    site = omission.site
    if learned(omission) or stamp_counters(omission.coverage):
        return False
    return (isinstance(site, StampSite) and not site.function.results) or not any(
        _is_about_the_change(change, store_name(site)) for change in _forgetters(omission)
    )


def _is_about_the_change(change: Mutation, store: str) -> bool:
    method = change.method
    size = len(method.statements) - bool(ast.get_docstring(method.node))
    names = {last_name(node) for each in work(method.body) for node in ast.walk(each)}
    return size <= _LARGEST_MUTATOR and names.isdisjoint({store, "super"}) and not starts_with(method.name, _SETTING_UP)


@signal(Weight.CAPS, "most methods that change it leave the store alone, which suggests that they come first")
def mostly_ignored(omission: MissingInput) -> bool:
    return invalidations(omission).is_mostly_ignored


@signal(Weight.SUPPORTS, "the stamp is made of counters, and this change raises one that it lacks")
def counted_apart(omission: MissingInput) -> bool:
    state = omission.coverage.state
    is_stamped = state and stamp_counters(omission.coverage)
    return bool(is_stamped and state and own_counter(state, _forgetters(omission)))


@signal(Weight.HINTS, "a loop sets it anew on each turn, as it does what is being worked on")
def changes_by_turns(omission: MissingInput) -> bool:
    for change in _forgetters(omission) if isinstance(omission.site, TableSite) else ():
        layout, value = change.method.statement_tree, getattr(change.statement, "value", None)
        around = (
            layout.outwards(change.statement)
            if change.kind == "assign" and change.statement in layout.positions
            else ()
        )
        turns = {last_name(node) for loop in around if isinstance(loop, ast.For) for node in ast.walk(loop.target)}
        if value and not turns.isdisjoint(node.id for node in ast.walk(value) if isinstance(node, ast.Name)):
            return True
    return False


@signal(Weight.SUPPORTS, "it holds weights that training and loading change in place, and nothing resets the store")
def learned_weights(omission: MissingInput) -> bool:
    writes = (
        invalidations(omission).state_of(omission).later_changes(store_name(omission.site))
        if learned(omission)
        else None
    )
    return writes is not None and not any(write.kind == "reset" for write in writes)


@signal(Weight.SUPPORTS, "a public method exists just to change it, and nothing ever resets what is stored")
def has_a_setter(omission: MissingInput) -> bool:
    site, state = omission.site, invalidations(omission).state_of(omission)
    first = state.first_value(changing_name(omission))
    is_ready = _is_field(omission) or (first and not is_none(getattr(first.statement, "value", None)))
    is_direct = _is_read_directly(omission) and len(site.function.statements) <= LARGEST_GETTER
    writers = (change.method for change in state.later_changes(store_name(site)))
    is_direct = is_direct and omission.coverage.hit.is_returned
    if (
        not is_ready
        or not is_direct
        or isinstance(site, StampSite)
        or any(each is not site.function for each in writers)
    ):
        return False
    return _stands_alone(omission) and any(map(_is_plain_setter, _forgetters(omission)))


def _is_plain_setter(change: Mutation) -> bool:
    return _is_small(change) and len(change.method.parameters) > 1


def _is_small(change: Mutation) -> bool:
    method = change.method
    size = len(method.statements) - bool(ast.get_docstring(method.node))
    return not method.is_private and size <= _LARGEST_SETTER


@signal(Weight.DOUBTS, "it only changes in the course of other work, which may see to the reset")
def changed_privately(omission: MissingInput) -> bool:
    forgetters = _forgetters(omission)
    return bool(forgetters) and all(invalidations(omission).is_internal(omission, change) for change in forgetters)


@signal(Weight.CAPS, "the flag guards no check and no result, so it may track a phase of the work")
def flag_of_a_phase(omission: MissingInput) -> bool:
    return isinstance(omission.site, FlagSite) and not omission.coverage.hit.is_used and not checks_something(omission)


@signal(Weight.ACCEPTS, "only a callback reads it, which sees it as it is when it runs", "state", "ambient")
def read_by_callback(omission: MissingInput) -> bool:
    site = omission.site
    if site.inner or any(isinstance(expr.resolved().node, ast.Lambda) and site.library for expr in site.value):
        return False
    if all(_is_in_closure(expr, site.function) for expr in omission.reads.values()):
        return True
    inside = (node for statement in site.function.body for node in ast.walk(statement))
    nested = [node for node in inside if isinstance(node, ast.Lambda | ast.FunctionDef | ast.AsyncFunctionDef)]
    is_run = any(getattr(node, "name", "") in site.function.statement_index.called for node in nested)
    return bool(nested) and not is_run and all(among(expr.outermost.node, nested) for expr in omission.reads.values())


def _is_in_closure(expr: ScopedExpr, function: Function) -> bool:
    """In a nested function that was reached by being named, and not by being called."""
    is_called = bool(expr.call_stack) and expr.call_stack[0].callee is expr.scope
    return (
        isinstance(expr.scope.parent, Function)
        and expr.scope is not function
        and bool(expr.call_stack)
        and not is_called
    )


@signal(Weight.CAPS, "the guarded work is a step of a longer method, and may be meant to happen once")
def step_of_a_method(omission: MissingInput) -> bool:
    site = omission.site
    if isinstance(site, SlotSite | TableSite):
        is_command = not site.function.results and len(site.function.parameters) > 1
        return is_command or (not invalidations(omission).answers_calls and bool(omission.coverage.hit.afterwards))
    return isinstance(site, FlagSite) and not site.function.results and len(site.function.parameters) > 1
