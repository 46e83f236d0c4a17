"""Proofs from the source that an input does no harm outside the key. Each one accepts the input."""

import ast
from collections.abc import Callable

from keylint.analysis.coverage.counters import stamp_counters
from keylint.analysis.coverage.file_writers import file_writers
from keylint.analysis.coverage.invalidation import clears_store, invalidations, learned
from keylint.analysis.coverage.key_coverage import MissingInput, MissingKind
from keylint.analysis.dataflow.access_paths import Role, type_of
from keylint.analysis.models import operations
from keylint.analysis.models.vocabulary import FINGERPRINTS, IDENTIFYING_FIELDS, says
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import among, arguments, dotted, last_name
from keylint.analysis.sites.key_components import is_composite_key
from keylint.analysis.sites.lifting import key_parameter, work_parameter
from keylint.analysis.sites.site import (
    BatchSite,
    BoundSite,
    DecoratorSite,
    FileSite,
    FlagSite,
    SlotSite,
    StampSite,
    TableSite,
)
from keylint.analysis.sites.version_fields import version_fields
from keylint.analysis.verdict import checks, file_checks
from keylint.analysis.verdict.evidence import Evidence, Weight
from keylint.analysis.verdict.features.base import ARGUMENTS, Test
from keylint.analysis.verdict.inputs import attribute_sources, is_by_id, is_container_by_id
from keylint.analysis.verdict.purposes import has_check

_VALUES: tuple[MissingKind, ...] = (*ARGUMENTS, "instance", "state", "ambient")
REFUTATIONS: list[tuple[Evidence, tuple[MissingKind, ...], Test]] = []


def refutation(omission: MissingInput) -> Evidence | None:
    return next((proof for proof, kinds, holds in REFUTATIONS if omission.kind in kinds and holds(omission)), None)


def _proof(reason: str, *kinds: MissingKind) -> Callable[[Test], Test]:
    def add(test: Test) -> Test:
        REFUTATIONS.append((Evidence(test.__name__.replace("_", "-"), Weight.ACCEPTS, reason), kinds, test))
        return test

    return add


@_proof("the project's settings say that it never belongs in a key", *_VALUES, "content")
def never_in_key(omission: MissingInput) -> bool:
    names = {omission.input.name, omission.input.last_name, omission.attribute, omission.name}
    return not names.isdisjoint(omission.coverage.facts.project.conventions.never_in_key)


@_proof("the decorator is told to leave it out", *ARGUMENTS)
def declared_ignore(omission: MissingInput) -> bool:
    decoration = omission.site.decoration
    return bool(decoration and omission.input.name in decoration.declared)


@_proof("the work that gets it returns nothing that is made from it", *ARGUMENTS, "instance", "state")
def reaches_no_result(omission: MissingInput) -> bool:
    is_value = isinstance(omission.site, TableSite | SlotSite | DecoratorSite | BatchSite)
    return is_value and omission.roles == {Role.NOT_IN_RESULT}


@_proof("the flag guards a first-time effect, and nothing after it uses a result", *ARGUMENTS, "ambient", "content")
def first_time_effect(omission: MissingInput) -> bool:
    coverage = omission.coverage
    return isinstance(omission.site, FlagSite) and not coverage.hit.is_used and not has_check(coverage)


@_proof("it is the value itself, stored as it came", *ARGUMENTS)
def stored_as_is(omission: MissingInput) -> bool:
    site = omission.site
    is_fallback = Role.OPERAND in omission.roles and is_composite_key(site.key)
    is_same = any(read.role is Role.SAME and read.projection in ("", "items") for read in omission.reads)
    is_same = is_same and not all(isinstance(expr.resolved().node, ast.Call) for expr in site.value)
    return is_same and isinstance(site, TableSite | SlotSite | BatchSite) and not is_fallback


@_proof("the callers supply the key or the work, and each call is judged instead", *ARGUMENTS, "instance")
def judged_at_callers(omission: MissingInput) -> bool:
    site, facts = omission.site, omission.coverage.facts
    if any(other.inner and other.inner.node is site.node for other in facts.sites):
        return True
    work = work_parameter(facts.dependencies, site)
    is_passed_on = site.function.is_variadic(omission.input.name) and bool(work and key_parameter(site))
    return omission.input.owner is site.function and (
        is_passed_on or (omission.input.name == work and _is_thunk(omission))
    )


def _is_thunk(omission: MissingInput) -> bool:
    """Beside other things that a key lists, a function is one more input; alone, it is just the work."""
    return len({read.input for read in omission.coverage.key if read.input.kind == "parameter"}) < 2


@_proof("a hit is compared with it before it counts", *_VALUES)
def validated_on_hit(omission: MissingInput) -> bool:
    return checks.is_validated(omission) and not is_container_by_id(omission)


@_proof("the function stops beforehand unless it agrees with a saved record", *ARGUMENTS, "instance")
def checked_against_record(omission: MissingInput) -> bool:
    return checks.is_checked_against_a_file(omission)


@_proof("a test lets only one value of it reach the store", *ARGUMENTS)
def pinned_by_test(omission: MissingInput) -> bool:
    return checks.is_pinned(omission)


@_proof("it is a switch that turns the lookup off", "parameter", "field", "instance")
def switches_lookup(omission: MissingInput) -> bool:
    is_switch = type_of(omission.input) == "bool" or all(read.projection == "truth" for read in omission.reads)
    return is_switch and checks.decides_lookup(omission)


@_proof("the stamp counts the events that can change the outcome", "parameter")
def stamped_by_counters(omission: MissingInput) -> bool:
    return isinstance(omission.site, StampSite) and bool(stamp_counters(omission.coverage))


@_proof("this only says whether another store is current, which is judged in its place", *_VALUES, "content")
def serves_another_store(omission: MissingInput) -> bool:
    site = omission.site
    others = omission.coverage.facts.sites_in.get(site.function, [site])
    if isinstance(site, FlagSite):
        return any(isinstance(other, SlotSite) and other.guard is site.guard for other in others)
    if isinstance(site, FileSite):
        return (
            next(other for other in (*others, site) if isinstance(other, FileSite) and other.guard is site.guard)
            is not site
        )
    stores = (other for other in others if isinstance(other, SlotSite | FlagSite | TableSite))
    name = last_name(site.lookup.store.node)
    return isinstance(site, StampSite | BoundSite) and any(
        f.name == name for other in stores for f in version_fields(other)
    )


@_proof("the entry keeps the object alive, or goes with it, so its `id` is not used again", "lossy")
def identity_is_pinned(omission: MissingInput) -> bool:
    site = omission.site
    if not is_by_id(omission) or is_container_by_id(omission):
        return False
    if any(read.role <= Role.PART and read.input.holds(omission.input) for read in omission.reads):
        return True
    nodes = [node for statement in site.function.body for node in ast.walk(statement)]
    watchers = (node for node in nodes if isinstance(node, ast.Call) and "weakref." in site.function.qualify(node.func))
    holders = (*watchers, *(node for node in nodes if isinstance(node, ast.Lambda | ast.FunctionDef)))
    is_held = any(dotted(node) == omission.input.text for holder in holders for node in ast.walk(holder))
    return is_held or (site.lifetime in ("argument", "closure") and not site.decoration)


@_proof("the key holds the primary key of the object that it belongs to", "field")
def identified(omission: MissingInput) -> bool:
    held = (read.input for read in omission.in_key if read.input.path and not read.projection and not read.conditional)
    objects = (each._replace(path=each.path[:-1]) for each in held if each.path[-1][1:] in IDENTIFYING_FIELDS)
    return not omission.ambient and any(each.holds(omission.input) for each in objects)


@_proof("every instance gives it the same value", "instance")
def same_in_every_instance(omission: MissingInput) -> bool:
    state, attribute = omission.coverage.state, omission.attribute
    is_fixed = bool(state and attribute and not state.later_changes(attribute))
    return is_fixed and attribute_sources(omission, attribute) == set()


@_proof("it is made only from arguments that the key holds as they were given", "instance")
def follows_from_key(omission: MissingInput) -> bool:
    state, sources = omission.coverage.state, attribute_sources(omission, omission.attribute)
    if not state or not sources or state.later_changes(omission.attribute):
        return False
    keyed = (read.input.path[0][1:] for read in omission.in_key if len(read.input.path) == 1 and not read.projection)
    kept = (
        getattr(change.statement, "value", change.statement) for name in keyed for change in state.changes.get(name, ())
    )
    return {source.name for source in sources} <= set(map(dotted, kept))


@_proof("every change to it also resets what is stored", "state")
def always_reset(omission: MissingInput) -> bool:
    return not learned(omission) and not invalidations(omission).unanswered(omission)


@_proof("the code that changes it also clears the store", "ambient")
def setter_clears(omission: MissingInput) -> bool:
    site, found = omission.site, omission.ambient

    def sees_to_it(function: Function) -> bool:
        return clears_store(function, site) or any(
            (last_name(call) == site.function.name and (call.args or call.keywords) and not site.key)
            or dotted(call.func) == f"{site.place.name}.cache_clear"
            for _, call in function.statement_index.calls
        )

    return bool(found and found.setters and all(sees_to_it(setter.function) for setter in found.setters))


@_proof("only a callback reads it, which sees it as it is when it runs", "state", "ambient")
def read_by_callback(omission: MissingInput) -> bool:
    site = omission.site
    if site.inner or any(isinstance(expr.resolved().node, ast.Lambda) and site.library for expr in site.value):
        return False
    if all(_is_in_closure(expr, site.function) for expr in omission.reads.values()):
        return True
    inside = [node for statement in site.function.body for node in ast.walk(statement)]
    eager = (node for node in inside if isinstance(node, ast.Call) and last_name(node) in operations.CALLS_AT_ONCE)
    run_at_once = {given for call in eager for given in arguments(call)}
    functions = (node for node in inside if isinstance(node, ast.Lambda | ast.FunctionDef | ast.AsyncFunctionDef))
    nested = [node for node in functions if node not in run_at_once]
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


@_proof("what is opened is no file, or is kept open and not read", "content")
def no_content(omission: MissingInput) -> bool:
    return file_checks.reads_no_content(omission)


@_proof("the file is the store itself, or is made by the same work", "content")
def own_output(omission: MissingInput) -> bool:
    return file_checks.is_written(omission, omission.use)


@_proof("the key, or a test before a hit counts, takes in the file's content or stamp", "content")
def content_checked(omission: MissingInput) -> bool:
    return file_checks.is_content_checked(omission)


@_proof("the file lies in the package itself, and nothing writes it", "content")
def packaged_data(omission: MissingInput) -> bool:
    return file_checks.is_packaged(omission) and not file_writers(omission)


@_proof("the key has a part that stands for the file's content, which is trusted to do so", "content")
def fingerprinted(omission: MissingInput) -> bool:
    return file_checks.has_named_fingerprint(omission) or file_checks.has_spare_argument(omission)


@_proof("it is a digest, and a stretch of one still tells things apart", "lossy")
def shortened_digest(omission: MissingInput) -> bool:
    is_cut = all(read.projection == "slice" for read in omission.in_key)
    return is_cut and says(omission.input.last_name, FINGERPRINTS)
