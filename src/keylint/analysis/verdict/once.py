"""Work that is done once, with no key at all. Is a later call meant to get its own answer?"""

import ast

from keylint.analysis.coverage.invalidation import store_name
from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import Role
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import atoms, flatten, is_empty, is_logging, last_name, unwrap, work
from keylint.analysis.sites.site import FlagSite, SlotSite, StampSite, UnkeyedSite
from keylint.analysis.verdict.base import Signals
from keylint.analysis.verdict.evidence import Weight

signal = Signals("parameter", "field")


def _is_used_afterwards(omission: MissingInput) -> bool:
    return any(omission.input.holds(read.input) for read in omission.coverage.hit.afterwards)


@signal(Weight.ACCEPTS, "the flag guards a first-time effect, and nothing that follows leans on its result")
def first_time_effect(omission: MissingInput) -> bool:
    hit = omission.coverage.hit
    return isinstance(omission.site, FlagSite) and not hit.is_used and not checks_something(omission)


@signal(Weight.ACCEPTS, "the flag is raised only under further conditions, so it records an event")
def records_event(omission: MissingInput) -> bool:
    site = omission.site
    if not isinstance(site, FlagSite):
        return False
    layout = site.function.statement_tree
    inside = set(flatten(site.miss))
    name = last_name(site.lookup.store.node)
    for write in site.writes:
        outer = [s for s in layout.outwards(layout.statement_of(write.node)) if s in inside]
        if all(name in map(last_name, atoms(s.test)) for s in outer if isinstance(s, ast.If)):
            return False
    return True


@signal(Weight.ACCEPTS, "the object is set up once and then serves one job, rather than answering each call")
def sets_up_owner(omission: MissingInput) -> bool:
    site = omission.site
    is_own = isinstance(site, SlotSite) and site.place.lifetime == "instance"
    return is_own and not omission.coverage.hit.is_returned and not site.function.results


@signal(Weight.CAPS, "the guard has other conditions that bring the work back")
def redone_otherwise(omission: MissingInput) -> bool:
    guard = omission.site.guard
    if not isinstance(omission.site, UnkeyedSite) or not isinstance(guard, ast.If):
        return False
    site = omission.site
    names = {last_name(site.lookup.store.node)}
    names.update(name for name, values in site.function.statement_index.assigned.items() if site.node in values)
    others = (atom for atom in atoms(guard.test) if site.node not in ast.walk(atom))
    return any(names.isdisjoint(map(last_name, ast.walk(atom))) and last_name(atom) != "hasattr" for atom in others)


@signal(Weight.CAPS, "other methods put values of their own in the slot, so it is a setting with a default")
def slot_is_settable(omission: MissingInput) -> bool:
    site = omission.site
    state = omission.coverage.state if site.place.attribute else omission.coverage.facts.global_state
    changes = state.changes.get(store_name(site), []) if state and isinstance(site, SlotSite) else []
    own = {write.expr.scope for write in site.writes}
    return any(
        change.kind == "assign"
        and change.method not in own
        and change.method.name.lstrip("_a") != site.function.name.lstrip("_a")
        for change in changes
    )


@signal(
    Weight.CAPS,
    "the function returns nothing, so the test more likely spares a needless change",
    "parameter",
    "field",
    "lossy",
)
def compares_state(omission: MissingInput) -> bool:
    return isinstance(omission.site, StampSite) and not omission.site.function.results


@signal(Weight.CAPS, "the function does more than hand out the slot, and an object often serves one job")
def more_than_a_getter(omission: MissingInput) -> bool:
    site = omission.site
    if not isinstance(site, SlotSite):
        return False
    rest = [s for s in flatten(site.hit) if not isinstance(s, ast.Return | ast.Assert) and not _only_tells(s)]
    if site.place.lifetime != "instance":
        return len(rest) > 1
    results = [s.value for s in flatten(site.hit) if isinstance(s, ast.Return) and s.value]
    return bool(rest) or not all(map(omission.coverage.hit.is_the_entry, results))


def _only_tells(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and (is_logging(statement.value) or is_empty(statement.value))


@signal(Weight.CAPS, "so many arguments reach the check that it is more likely about their surroundings", "parameter")
def checks_surroundings(omission: MissingInput) -> bool:
    missing = (other for other in omission.coverage.omissions if other.kind == "parameter")
    return isinstance(omission.site, FlagSite) and sum(1 for _ in missing) > 3 and not omission.coverage.hit.is_returned


@signal(Weight.CAPS, "the slot only records the first call's arguments; no work is saved", "parameter")
def records_arguments(omission: MissingInput) -> bool:
    site = omission.site
    is_record = all(isinstance(expr.resolved().node, ast.Dict) for expr in site.value)
    return (
        isinstance(site, SlotSite)
        and is_record
        and max(omission.roles) <= Role.PART
        and len(omission.coverage.omissions) > 2
    )


@signal(Weight.PROVES, "only the first call's value is checked, and every call's value is then used", "parameter")
def checked_once(omission: MissingInput) -> bool:
    return isinstance(omission.site, FlagSite) and checks_something(omission) and _is_used_afterwards(omission)


def checks_something(omission: MissingInput) -> bool:
    """Whether the guarded work can refuse its input, itself or in a function that it calls for nothing else."""
    site = omission.site
    statements = flatten(site.miss)
    for node in work(statement for statement in statements if isinstance(statement, ast.Expr)):
        if isinstance(call := unwrap(node), ast.Call):
            callee = omission.coverage.facts.local_resolver.resolve(site.function, call.func)
            if isinstance(callee, Function) and not callee.statement_index.written:
                statements = [*statements, *callee.statements]
            elif not callee and last_name(call).lstrip("_").startswith(("check", "validate", "verify", "assert")):
                return True
    return any(isinstance(statement, ast.Raise | ast.Assert) for statement in statements)
