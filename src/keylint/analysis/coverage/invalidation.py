"""The places that change what a stored value was made from, and whether they drop that value."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.coverage.key_coverage import KeyCoverage, MissingInput
from keylint.analysis.dataflow.access_paths import Dependence, Role
from keylint.analysis.dataflow.mutations import ANY, Mutation, MutationIndex
from keylint.analysis.facts import Facts
from keylint.analysis.models.vocabulary import DROPPING, ENDING, REGISTERING, STALENESS, says, starts_with
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.scopes import Class, Function
from keylint.analysis.semantic.syntax import atoms, dotted, last_name, targets
from keylint.analysis.sites.key_components import expansion
from keylint.analysis.sites.site import DecoratorSite, FlagSite, Site, SlotSite, StampSite
from keylint.analysis.sites.version_fields import version_fields

_CLEARING = frozenset({"clear", "cache_clear", "pop", "delete", "invalidate", "discard", "remove"})
_TRANSPARENT_DECORATORS = frozenset({"setter", "deleter", "override", "final", "classmethod", "contextmanager"})
_SNAPSHOTS = (ast.JoinedStr, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_COPIES = frozenset({"copy", "deepcopy", "str", "join"})
_MOST_FORGETTERS = 5
LARGEST_GETTER = 12
_LARGEST_MUTATOR = 15
"""Statements."""


class Invalidation(NamedTuple):
    """A change, and the write to the store that goes with it."""

    change: Mutation
    reset: Mutation


def store_name(site: Site) -> str:
    """The attribute or the global under which the store is found."""
    return site.place.attribute or (site.function.name if isinstance(site, DecoratorSite) else site.place.name)


def changing_name(omission: MissingInput) -> str:
    return omission.attribute or omission.input.name


class Invalidations:
    """How the code around one site keeps its store in step with what the value reads."""

    def __init__(self, coverage: KeyCoverage) -> None:
        self._coverage, self._site = coverage, coverage.site
        self._sorted: dict[str, tuple[list[Invalidation], list[Mutation]]] = {}

    def unanswered(self, omission: MissingInput) -> list[Mutation]:
        return self._sort(omission)[1]

    def answered(self, omission: MissingInput) -> list[Invalidation]:
        return self._sort(omission)[0]

    @lazy
    def answers_calls(self) -> bool:
        """Whether the stored value is the function's result, or what a short function looks its result up in."""
        hit, function = self._coverage.hit, self._site.function
        return hit.is_returned or (
            hit.is_used and bool(function.results) and len(function.statements) <= LARGEST_GETTER
        )

    @lazy
    def is_mostly_ignored(self) -> bool:
        """Whether so many methods leave the store alone that none of them can be said to forget it."""
        states = (omission for omission in self._coverage.omissions if omission.kind == "state")
        methods = {change.method for omission in states for change in self.unanswered(omission)}
        return len(methods) > _MOST_FORGETTERS + len({answer.change.method for answer in self.examples})

    @lazy
    def examples(self) -> list[Invalidation]:
        """The changes to any of the value's inputs that do drop it, the plainest first."""
        found = [answer for o in self._coverage.omissions if o.kind == "state" for answer in self.answered(o)]
        deliberate = [answer for answer in found if self._is_deliberate(answer)]
        return sorted(deliberate, key=lambda answer: len(answer.change.method.statements))

    def state_of(self, omission: MissingInput) -> MutationIndex:
        own = self._coverage.state
        return own if own and omission.attribute else self._coverage.facts.global_state

    def is_internal(self, omission: MissingInput, change: Mutation) -> bool:
        """Whether the change is one step of longer work, or a decorator or a mark of staleness may see to it."""
        state, method = self.state_of(omission), change.method
        if not _TRANSPARENT_DECORATORS.issuperset(method.decorators) or len(method.statements) > _LARGEST_MUTATOR:
            return True
        if any(
            says(name, STALENESS) or name.lstrip("_").startswith("invalid") for name in method.statement_index.written
        ):
            return True
        is_hidden = all(caller.is_private for caller in state.callers(method))
        return method.is_private and (is_hidden or state.constructs(method))

    def may_drop(self, omission: MissingInput, change: Mutation) -> bool:
        """Whether the store holds nothing but what can be made again, and the change is a step of its own."""
        site, function = self._site, self._site.function
        is_shown = any(answer in self.examples for answer in self.answered(omission))
        if isinstance(site, FlagSite | StampSite):
            is_pure = bool(self.examples) and len(function.statements) <= LARGEST_GETTER
            is_pure &= len(function.parameters) <= 1 or isinstance(site, StampSite)
        else:
            has_effects = not site.decoration and not set(function.statement_index.written) <= set(self.watched)
            is_pure = self.answers_calls and not has_effects and not is_set_elsewhere(omission)
        is_pure &= not starts_with(function.name, REGISTERING)
        return is_pure and not self.is_mostly_ignored and (is_shown or not self.is_internal(omission, change))

    @lazy
    def watched(self) -> list[str]:
        """The store, and all else whose change turns a hit into a miss."""
        site = self._site
        found = [store_name(site), *(version.name for version in version_fields(site))]
        compared = self._coverage.dependencies.of_all(version.current for version in version_fields(site))
        for read in (*self._coverage.key, *compared):
            if read.input.is_receiver or read.input.kind == "global":
                found += [read.input.path[0][1:]] if read.input.is_receiver and read.input.path else [read.input.name]
        if isinstance(site.guard, ast.If):
            tested = map(last_name, atoms(site.guard.test))
            found += (name for name in tested if name in site.function.statement_index.written)
        return list(dict.fromkeys(found))

    def _is_deliberate(self, answer: Invalidation) -> bool:
        """The store is dropped because of the change, and not by a method that starts over or winds up."""
        change, reset = answer
        is_drop = reset.kind in ("reset", "count") or (reset.kind == "mutate" and _removes(reset.statement))
        if isinstance(self._site, FlagSite) and reset.attribute == store_name(self._site):
            done = self._site.writes[0].value[0].node
            is_drop = is_drop and ast.dump(getattr(reset.statement, "value", reset.statement)) != ast.dump(done)
        is_near = reset.method is change.method or any(
            last_name(call.func) == reset.method.name for _, call in change.method.statement_index.calls
        )
        is_ending = starts_with(change.method.name, ENDING) or change.method.is_constructor
        return is_drop and is_near and not is_ending and reset.attribute != change.attribute

    def _sort(self, omission: MissingInput) -> tuple[list[Invalidation], list[Mutation]]:
        name = changing_name(omission)
        if name not in self._sorted:
            answered, unanswered = self._sorted[name] = [], []
            for state, change in self._changes(omission):
                if reset := self._reset(state, change.method):
                    answered.append(Invalidation(change, reset))
                elif not self._is_seen_to(state, change):
                    unanswered.append(change)
        return self._sorted[name]

    def _changes(self, omission: MissingInput) -> Iterator[tuple[MutationIndex, Mutation]]:
        """By other methods than those that make the value, to a part that it reads."""
        facts, function, name = self._coverage.facts, self._site.function, changing_name(omission)
        base, cls = self.state_of(omission), function.owner_class
        heirs = facts.once(_subclasses).get(cls, []) if cls and omission.attribute else []
        own, fillers = base.callees(function), facts.once(_fillers)
        for state, heir in ((base, None), *((facts.state(heir), heir) for heir in heirs)):
            for change in state.later_changes(name):
                is_fill = (change.method, name) in fillers or (change.method.is_property and change.method.results)
                is_new = change.method.parent is heir if heir else True
                is_read = any(_reaches(change, read, self._live_role) for read in omission.reads)
                # After `self = self.copy()`, it is the copy that changes.
                is_own_object = change.method.receiver not in change.method.bindings
                if is_new and is_read and is_own_object and not is_fill and change.method not in own:
                    yield state, change

    @lazy
    def _live_role(self) -> Role:
        """A container or an object holds its parts themselves; a text or a comprehension holds what they were."""
        made = expansion(self._coverage.facts.resolver, self._site.value)
        is_snapshot = any(isinstance(expr.node, _SNAPSHOTS) or last_name(expr.node) in _COPIES for expr in made)
        return Role.SAME if is_snapshot else Role.PART

    def _reset(self, state: MutationIndex, method: Function) -> Mutation | None:
        found = (state.resets(method, name, self._site.function) for name in self.watched)
        return next(filter(None, found), None)

    def _is_seen_to(self, state: MutationIndex, change: Mutation) -> bool:
        """By a look at the store, by callers, a hook or code out of sight, or because the object's life ends."""
        method = change.method
        if _drops_caches(method) or (change.kind == "reset" and starts_with(method.name, ENDING)):
            return True
        if store_name(self._site) in method.tested_names:
            return True
        hooks = state.methods.get("__setattr__", ()) if not change.steps else ()
        if any(self._reset(state, hook) or _drops_caches(hook) for hook in hooks):
            return True
        callers = state.callers(method) if method.is_private else []
        return bool(callers) and all(
            self._reset(state, caller) or _drops_caches(caller) or state.only_constructs(caller) for caller in callers
        )


def invalidations(omission: MissingInput) -> Invalidations:
    known = omission.coverage.facts.once(_invalidations)
    if omission.coverage not in known:
        known[omission.coverage] = Invalidations(omission.coverage)
    return known[omission.coverage]


def _invalidations(_: Facts) -> dict[KeyCoverage, Invalidations]:
    return {}


def _subclasses(facts: Facts) -> dict[Class, list[Class]]:
    found: dict[Class, list[Class]] = {}
    for cls in facts.module.classes:
        for base in facts.local_resolver.mro(cls)[1:]:
            found.setdefault(base, []).append(cls)
    return found


def _fillers(facts: Facts) -> set[tuple[Function, str]]:
    """Filling another memo changes nothing that can be observed."""
    return {(site.function, store_name(site)) for site in facts.sites if site.function.results}


def _reaches(change: Mutation, read: Dependence, live: Role) -> bool:
    """Whether a change alters the part that is read. Up to the role `live`, the value sees changes in place."""
    steps = read.input.path[1:] if read.input.is_receiver else read.input.path
    if not change.steps:
        return not _copies_itself(change.statement)
    if not steps and (read.projection in ("none", "id") or (read.role <= live and not read.projection)):
        return False
    for changed, wanted in zip(change.steps, steps, strict=False):
        if changed != wanted and not (ELEMENT in (changed, wanted) and changed[0] == wanted[0]):
            return False
    # Whoever takes a container takes its items, but one field of an object may well not matter.
    return not any(step.startswith(".") for step in change.steps[len(steps) :])


def _copies_itself(statement: ast.stmt) -> bool:
    """As `self.rows = self.rows.copy()` does, which changes nothing that can be read."""
    match statement:
        case ast.Assign(targets=[target], value=ast.Call(func=ast.Attribute(value=copied, attr="copy"), args=[])):
            return dotted(target) == dotted(copied)
        case ast.Assign(targets=[target], value=ast.Call(func=func, args=[copied], keywords=[])):
            return last_name(func) in ("copy", "deepcopy", "dict", "list") and dotted(target) == dotted(copied)
    return False


def _removes(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Delete) or last_name(getattr(statement, "value", statement)) in _CLEARING


def _drops_caches(method: Function) -> bool:
    """A decorator or a call out of sight whose name says so, such as a base class's `self._reset_cache()`."""
    called = (last_name(call.func) for _, call in method.statement_index.calls if isinstance(call.func, ast.Attribute))
    unseen = [name for name in called if name not in method.module.functions_by_name and name not in ("clear", "reset")]
    return any(says(name, DROPPING | {"invalidates", "resets", "clears"}) for name in (*unseen, *method.decorators))


def learned(omission: MissingInput) -> Mutation | None:
    state = omission.coverage.state
    return state.learned(omission.attribute) if state and omission.coverage.hit.is_returned else None


def is_set_elsewhere(omission: MissingInput) -> bool:
    """Whether other methods put real values in the slot, so that the guard only supplies a default."""
    site = omission.site
    writes = invalidations(omission).state_of(omission).changes.get(store_name(site), ())
    others = (write for write in writes if write.method is not site.function and write.attribute != ANY)
    return isinstance(site, SlotSite) and any(write.kind in ("assign", "mutate") for write in others)


def clears_store(function: Function, site: Site, depth: int = 1) -> bool:
    """Whether a function, or one of its module's that it calls, writes to the site's store or empties it."""
    name = site.function.name if isinstance(site, DecoratorSite) else last_name(site.lookup.store.node)
    if function is site.function or name in function.statement_index.written:
        return True
    deleted = (target for each in function.statements if isinstance(each, ast.Delete) for target in targets(each))
    if name in map(last_name, deleted):
        return True
    called = set()
    for _, call in function.statement_index.calls:
        called.add(last_name(call.func))
        if isinstance(call.func, ast.Attribute) and call.func.attr in _CLEARING:
            is_own_dict = dotted(call.func.value).endswith(".__dict__")
            if is_own_dict or last_name(call.func.value) == name:
                return True
    helpers = (other for other in function.module.functions if other.name in called and other is not site.function)
    return depth > 0 and any(clears_store(helper, site, depth - 1) for helper in helpers)
