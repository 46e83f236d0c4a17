"""Something that the value read can change later. Is the entry dropped when it does?"""

import ast

from keylint.analysis.coverage.counters import own_counter, stamp_counters
from keylint.analysis.coverage.invalidation import (
    LARGEST_GETTER,
    changing_name,
    is_set_elsewhere,
    learned,
    store_name,
    upkeep,
)
from keylint.analysis.coverage.key_coverage import Omission, OmissionKind
from keylint.analysis.dataflow.access_paths import Role
from keylint.analysis.dataflow.mutations import Change
from keylint.analysis.models.vocabulary import starts_with
from keylint.analysis.semantic.expressions import Term
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import among, is_none, last_name, work
from keylint.analysis.sites.version_fields import companions
from keylint.analysis.verdict.base import Signals
from keylint.analysis.verdict.evidence import Weight
from keylint.analysis.verdict.once import checks_something

signal = Signals("state")

_EVERY_KIND: tuple[OmissionKind, ...] = ("parameter", "field", "lossy", "instance", "state", "ambient", "content")
_SETTING_UP = frozenset({"init", "initialize", "initialise", "setup", "configure", "prepare"})
_LARGEST_MUTATOR = 6
_LARGEST_SETTER = 4


def _forgetters(omission: Omission) -> list[Change]:
    return upkeep(omission).unanswered(omission)


def _stands_alone(omission: Omission) -> bool:
    """Nothing in the code shows that the store is meant to follow its inputs."""
    return not learned(omission) and not upkeep(omission).examples


@signal(Weight.ACCEPTS, "a stamp beside the store is compared with it", *_EVERY_KIND[:-1])
def stamped_beside(omission: Omission) -> bool:
    missing, balance = omission.input, omission.balance
    compared = balance.facts.dependencies.of_all(companion.current for companion in companions(omission.site))
    return any(read.input.holds(missing) or missing.holds(read.input) for read in compared)


@signal(Weight.ACCEPTS, "this only says whether another store is current, which is judged in its place", *_EVERY_KIND)
def serves_another_store(omission: Omission) -> bool:
    site = omission.site
    if site.shape not in ("stamp", "file"):
        return False
    name = last_name(site.lookup.store.node)
    for other in omission.balance.facts.sites_in.get(site.function, ()):
        if other is site and site.shape == "file":
            return False
        if other is not site and other.guard is site.guard and site.shape == other.shape == "file":
            return True
        if other.shape in ("slot", "flag", "table") and any(each.name == name for each in companions(other)):
            return True
    return False


@signal(Weight.ACCEPTS, "every change to it also resets what is stored")
def always_reset(omission: Omission) -> bool:
    return not learned(omission) and not _forgetters(omission)


@signal(Weight.ACCEPTS, "the guard supplies a default or marks progress; it keeps no result")
def keeps_no_result(omission: Omission) -> bool:
    site = omission.site
    if site.shape == "stamp":
        is_given = any(not read.input.is_receiver and read.input.kind == "parameter" for read in omission.balance.key)
        return is_given and _stands_alone(omission)
    return _stands_alone(omission) and (
        site.shape == "flag" or not upkeep(omission).answers_calls or is_set_elsewhere(omission)
    )


@signal(Weight.ACCEPTS, "the stamp counts the events that can change the outcome", "parameter")
def stamped_by_counters(omission: Omission) -> bool:
    return omission.site.shape == "stamp" and bool(stamp_counters(omission.balance))


@signal(Weight.ACCEPTS, "it only changes while the object is being set up, or in steps that callers cannot take")
def changed_in_setup(omission: Omission) -> bool:
    if not _stands_alone(omission) or changes_by_turns(omission):
        return False
    state = upkeep(omission).state_of(omission)
    if not state.first_value(changing_name(omission)) and not _is_field(omission):
        return True
    return all(upkeep(omission).is_internal(omission, change) for change in _forgetters(omission))


def _is_field(omission: Omission) -> bool:
    cls = omission.site.function.owner_class
    return bool(cls and cls.node.decorator_list and omission.attribute in cls.annotations)


@signal(Weight.SUPPORTS, "another method that changes what the value reads does reset what is stored")
def sibling_resets(omission: Omission) -> bool:
    kept = upkeep(omission)
    if any(answer in kept.examples for answer in kept.answered(omission)):
        return bool(_forgetters(omission))
    # A reset for another input says less about this one.
    return bool(kept.examples) and _is_read_directly(omission) and any(map(_is_small, _forgetters(omission)))


def _is_read_directly(omission: Omission) -> bool:
    return any(not term.via and read.role is not Role.ASIDE for read, term in omission.reads.items())


@signal(Weight.CAPS, "the methods that change it do much else, which may see to the store or come before it is used")
def changed_in_passing(omission: Omission) -> bool:
    site = omission.site
    if learned(omission) or stamp_counters(omission.balance):
        return False
    return (site.shape == "stamp" and not site.function.results) or not any(
        _is_about_the_change(change, store_name(site)) for change in _forgetters(omission)
    )


def _is_about_the_change(change: Change, store: str) -> bool:
    method = change.method
    size = len(method.statements) - bool(ast.get_docstring(method.node))
    names = {last_name(node) for each in work(method.body) for node in ast.walk(each)}
    return size <= _LARGEST_MUTATOR and names.isdisjoint({store, "super"}) and not starts_with(method.name, _SETTING_UP)


@signal(Weight.CAPS, "most methods that change it leave the store alone, which suggests that they come first")
def mostly_ignored(omission: Omission) -> bool:
    return upkeep(omission).is_mostly_ignored


@signal(Weight.SUPPORTS, "the stamp is made of counters, and this change raises one that it lacks")
def counted_apart(omission: Omission) -> bool:
    state = omission.balance.state
    is_stamped = state and stamp_counters(omission.balance)
    return bool(is_stamped and state and own_counter(state, _forgetters(omission)))


@signal(Weight.HINTS, "a loop sets it anew on each turn, as it does what is being worked on")
def changes_by_turns(omission: Omission) -> bool:
    for change in _forgetters(omission) if omission.site.shape == "table" else ():
        layout, value = change.method.layout, getattr(change.statement, "value", None)
        around = (
            layout.outwards(change.statement) if change.kind == "assign" and change.statement in layout.seats else ()
        )
        turns = {last_name(node) for loop in around if isinstance(loop, ast.For) for node in ast.walk(loop.target)}
        if value and not turns.isdisjoint(node.id for node in ast.walk(value) if isinstance(node, ast.Name)):
            return True
    return False


@signal(Weight.SUPPORTS, "it holds weights that training and loading change in place, and nothing resets the store")
def learned_weights(omission: Omission) -> bool:
    writes = upkeep(omission).state_of(omission).later_changes(store_name(omission.site)) if learned(omission) else None
    return writes is not None and not any(write.kind == "reset" for write in writes)


@signal(Weight.SUPPORTS, "a public method exists just to change it, and nothing ever resets what is stored")
def has_a_setter(omission: Omission) -> bool:
    site, state = omission.site, upkeep(omission).state_of(omission)
    first = state.first_value(changing_name(omission))
    is_ready = _is_field(omission) or (first and not is_none(getattr(first.statement, "value", None)))
    is_direct = _is_read_directly(omission) and len(site.function.statements) <= LARGEST_GETTER
    writers = (change.method for change in state.later_changes(store_name(site)))
    is_direct = is_direct and omission.balance.hit.is_returned
    if not is_ready or not is_direct or site.shape == "stamp" or any(each is not site.function for each in writers):
        return False
    return _stands_alone(omission) and any(map(_is_plain_setter, _forgetters(omission)))


def _is_plain_setter(change: Change) -> bool:
    return _is_small(change) and len(change.method.parameters) > 1


def _is_small(change: Change) -> bool:
    method = change.method
    size = len(method.statements) - bool(ast.get_docstring(method.node))
    return not method.is_private and size <= _LARGEST_SETTER


@signal(Weight.DOUBTS, "it only changes in the course of other work, which may see to the reset")
def changed_privately(omission: Omission) -> bool:
    forgetters = _forgetters(omission)
    return bool(forgetters) and all(upkeep(omission).is_internal(omission, change) for change in forgetters)


@signal(Weight.CAPS, "the flag guards no check and no result, so it may track a phase of the work")
def flag_of_a_phase(omission: Omission) -> bool:
    return omission.site.shape == "flag" and not omission.balance.hit.is_used and not checks_something(omission)


@signal(Weight.ACCEPTS, "only a callback reads it, which sees it as it is when it runs", "state", "ambient")
def read_by_callback(omission: Omission) -> bool:
    site = omission.site
    if site.inner or any(isinstance(term.resolved().node, ast.Lambda) and site.library for term in site.value):
        return False
    if all(_is_in_closure(term, site.function) for term in omission.reads.values()):
        return True
    inside = (node for statement in site.function.body for node in ast.walk(statement))
    nested = [node for node in inside if isinstance(node, ast.Lambda | ast.FunctionDef | ast.AsyncFunctionDef)]
    is_run = any(getattr(node, "name", "") in site.function.outline.called for node in nested)
    return bool(nested) and not is_run and all(among(term.outermost.node, nested) for term in omission.reads.values())


def _is_in_closure(term: Term, function: Function) -> bool:
    """In a nested function that was reached by being named, and not by being called."""
    is_called = bool(term.via) and term.via[0].callee is term.scope
    return isinstance(term.scope.parent, Function) and term.scope is not function and bool(term.via) and not is_called


@signal(Weight.CAPS, "the guarded work is a step of a longer method, and may be meant to happen once")
def step_of_a_method(omission: Omission) -> bool:
    site = omission.site
    if site.shape in ("slot", "table"):
        is_command = not site.function.results and len(site.function.parameters) > 1
        return is_command or (not upkeep(omission).answers_calls and bool(omission.balance.hit.afterwards))
    return site.shape == "flag" and not site.function.results and len(site.function.parameters) > 1
