"""Does a missing argument change the result, and can two calls differ in it alone?"""

import ast
from collections.abc import Iterable

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import AccessPath, Role, type_of
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import arguments, dotted, is_none, words, work
from keylint.analysis.semantic.types import PLAIN
from keylint.analysis.sites.key_components import is_composite_key, parts
from keylint.analysis.sites.site import DecoratorSite, FlagSite, SlotSite, TableSite
from keylint.analysis.verdict.base import Signals
from keylint.analysis.verdict.evidence import Weight
from keylint.analysis.verdict.lookalikes import is_named_cache
from keylint.analysis.verdict.naming import is_a_handle, is_an_account, is_choice_of_enum

signal = Signals("parameter", "field", "lossy")

_LONGEST_PLAIN_MEMO = 8
"""Statements. A function that is nothing but a memo has no other use for an argument."""


@signal(Weight.ACCEPTS, "it is the value itself, stored as it came")
def stored_as_is(omission: MissingInput) -> bool:
    is_fallback = Role.OPERAND in omission.roles and is_composite_key(omission.site.key)
    is_same = any(read.role is Role.SAME and read.projection in ("", "items") for read in omission.reads)
    is_same = is_same and not all(isinstance(expr.resolved().node, ast.Call) for expr in omission.site.value)
    return is_same and isinstance(omission.site, TableSite | SlotSite) and not is_fallback


@signal(Weight.ACCEPTS, "it is the function that computes the value")
def is_the_work(omission: MissingInput) -> bool:
    is_called = any(read.role is Role.CALLED and not read.input.path for read in omission.reads)
    return is_called and omission.input.owner is omission.site.function


@signal(Weight.ACCEPTS, "it is only the object that is asked about the key")
def only_receives(omission: MissingInput) -> bool:
    is_choice = is_optional(omission) and len(omission.site.key) > 1
    is_data = type_of(omission.input) not in ("object", "unknown")
    return (
        omission.roles - {Role.NOT_IN_RESULT} == {Role.RECEIVER}
        and bool(omission.site.key)
        and not (is_data or is_choice)
    )


@signal(Weight.ACCEPTS, "the function that gets it does not return anything made from it")
def reaches_no_result(omission: MissingInput) -> bool:
    return omission.roles == {Role.NOT_IN_RESULT} and isinstance(omission.site, TableSite | SlotSite | DecoratorSite)


@signal(Weight.CAPS, "it is applied to the entry after a hit as well")
def applied_on_hit(omission: MissingInput) -> bool:
    missing = omission.input
    applied = omission.coverage.hit.applied
    if omission.kind != "parameter":
        return any(read.input == missing and read not in omission.coverage.key for read in applied)
    return any(missing.holds(read.input) and read not in omission.coverage.key for read in applied)


@signal(Weight.CAPS, "the key holds it on some paths, which may be just those where it counts", "parameter")
def keyed_where_used(omission: MissingInput) -> bool:
    is_held = any(read.role < Role.TEST for read in omission.in_key)
    is_passed_on = omission.site.function.is_variadic(omission.input.name)
    return is_held and (not is_passed_on or all(read.conditional for read in omission.reads))


@signal(Weight.CAPS, "so many required arguments are left out that it must be on purpose", "parameter")
def many_left_out(omission: MissingInput) -> bool:
    is_made = is_composite_key(omission.site.key)
    missing = [other for other in omission.coverage.omissions if other.kind == "parameter"]
    objects = [other for other in missing if type_of(other.input) in ("object", "unknown") and not is_optional(other)]
    alike = [other for other in missing if type_of(other.input) == type_of(omission.input)]
    if is_made and type_of(omission.input) in ("bool", "text") and len(alike) == 1:
        return False  # The one option among data that only serves as an example, as for a compiler.
    return sum(not (is_a_handle(other) or is_the_work(other)) for other in objects) > (2 if is_made else 1)


@signal(
    Weight.CAPS,
    "the wrapper keys on none of the arguments that it passes on, which nobody does by mistake",
    "parameter",
)
def ignores_all_arguments(omission: MissingInput) -> bool:
    function = omission.site.function
    keyed = (read.input.name for read in omission.coverage.key if read.input.owner is function)
    is_wrapper = isinstance(function.parent, Function) and function.is_variadic(omission.input.name)
    return is_wrapper and set(keyed) <= {"self", "cls"}


@signal(Weight.CAPS, "a private function's callers mostly pass on keywords that go with the key", "parameter")
def keywords_of_private(omission: MissingInput) -> bool:
    function = omission.site.function
    return function.is_private and function.is_variadic(omission.input.name) and omission.input.owner is function


@signal(Weight.CAPS, "the first call sets the slot up, and later ones leave the argument out", "parameter")
def configures_once(omission: MissingInput) -> bool:
    site, name = omission.site, omission.input.name
    if not isinstance(site, SlotSite) or not is_none(site.function.defaults.get(name)):
        return False
    nodes = (node for _, node in site.function.module.calls.get(site.function.name, ()))
    return site.function.is_private or any(not arguments(node) for node in nodes)


@signal(
    Weight.DOUBTS, "get-or-create functions, by custom, use their other arguments only when they create", "parameter"
)
def get_or_create(omission: MissingInput) -> bool:
    site = omission.site
    return (
        words(site.function.name)[:2] == ("get", "or")
        and not is_composite_key(site.key)
        and not is_an_account(omission)
    )


@signal(Weight.DOUBTS, "the key is one object's identity, which mostly determines what comes with it", "parameter")
def comes_with_the_object(omission: MissingInput) -> bool:
    key = omission.coverage.key
    return (
        bool(key)
        and all(read.projection == "id" for read in key)
        and not is_optional(omission)
        and type_of(omission.input) not in PLAIN
    )


@signal(Weight.CAPS, "its underscore says that callers do not set it", "parameter")
def is_internal(omission: MissingInput) -> bool:
    return omission.input.name.startswith("_") and is_optional(omission)


@signal(Weight.CAPS, "when it is left out it is worked out from the key, so it only saves that step", "parameter")
def defaults_to_key(omission: MissingInput) -> bool:
    coverage, function = omission.coverage, omission.site.function
    if is_composite_key(omission.site.key):
        return False
    values = (ScopedExpr(b.value, function) for b in function.bindings.get(omission.input.name, ()) if b.value)
    sources = (read.input for read in coverage.dependencies.of_all(values) if read.input.kind == "parameter")
    return is_optional(omission) and any(not s.is_receiver and s.root in coverage.key_by_root for s in sources)


@signal(
    Weight.CAPS, "the function is private, and its callers give it only what their object was made with", "parameter"
)
def fixed_by_callers(omission: MissingInput) -> bool:
    function, facts = omission.site.function, omission.coverage.facts
    if not function.is_private or omission.input.owner is not function or omission.site.place.lifetime != "instance":
        return False
    calls = facts.call_graph.callers(function)
    given = [
        ScopedExpr(node, call.caller)
        for call in calls
        if not getattr(call.caller, "is_constructor", False)
        for node in call.arguments.get(omission.input.name, ())
    ]
    reads = [facts.dependencies.of(expr) for expr in given]
    is_own = all(found and all(read.input.is_receiver for read in found) for found in reads)
    return any(omission.input.name in call.arguments for call in calls) and is_own and len({t.text for t in given}) < 2


@signal(Weight.CAPS, "each caller in view works it out from what it gives for the key, or passes itself", "parameter")
def derived_by_callers(omission: MissingInput) -> bool:
    function, facts = omission.site.function, omission.coverage.facts
    if is_optional(omission) or is_composite_key(omission.site.key):
        return False
    keyed = {read.input.name for read in omission.coverage.key if read.input.owner is function} - {function.receiver}
    calls = [call for call in facts.call_graph.callers(function) if call.caller is not function]

    def sources(call: Call, names: Iterable[str]) -> set[AccessPath]:
        given = (ScopedExpr(node, call.caller) for name in names for node in call.arguments.get(name, ()))
        reads = facts.dependencies.of_all(given)
        return {read.input.root for read in reads if read.input.kind == "parameter"}

    def is_derived(call: Call) -> bool:
        own = sources(call, [omission.input.name])
        theirs = sources(call, keyed)
        has_argument = any(not source.is_receiver for source in own)
        is_self = [dotted(node) for node in call.arguments.get(omission.input.name, ())] == ["self"]
        return is_self or (has_argument and all(source.is_receiver or source in theirs for source in own))

    return bool(calls and keyed) and all(map(is_derived, calls))


@signal(Weight.CAPS, "every call must pass it, and nothing shows that it is a value of its own", "parameter")
def required_and_untyped(omission: MissingInput) -> bool:
    site, sort = omission.site, type_of(omission.input)
    if is_optional(omission) or omission.input.owner is not site.function or isinstance(site, FlagSite):
        return False
    if sort != "unknown" or is_composite_key(site.key) or is_an_account(omission):
        return False
    is_beside_its_id = any(read.input.name.endswith("id") for read in omission.coverage.key)
    return len(site.function.statements) > _LONGEST_PLAIN_MEMO or (is_beside_its_id and _is_looked_into(omission))


def _is_looked_into(omission: MissingInput) -> bool:
    uses = (node for each in work(omission.site.function.body) for node in ast.walk(each))
    return any(
        isinstance(node, ast.Attribute | ast.Subscript) and dotted(node.value) == omission.input.name for node in uses
    )


@signal(Weight.DOUBTS, "a private function's required arguments often go together", "parameter")
def required_of_private(omission: MissingInput) -> bool:
    site, owner = omission.site, omission.input.owner
    if is_optional(omission) or is_choice_of_enum(omission):
        return False
    if owner is not site.function:
        return any(read.input.owner is owner for read in omission.coverage.key)
    parent = site.function.parent
    is_private = (
        site.function.is_private or isinstance(parent, Function) or bool(parent and parent.name.startswith("_"))
    )
    only_steers = omission.roles == {Role.TEST} and type_of(omission.input) != "bool" and not is_named_cache(site)
    return is_private and (only_steers or not (is_composite_key(site.key) or _is_a_users_choice(omission)))


def _is_a_users_choice(omission: MissingInput) -> bool:
    """A plain value that a public function takes as an argument of its own and hands straight on."""
    function = omission.site.function
    if type_of(omission.input) not in PLAIN or not omission.site.key:
        return False
    for call in omission.coverage.facts.call_graph.callers(function):
        caller = call.caller
        given = [ScopedExpr(node, caller).definition() for node in call.arguments.get(omission.input.name, ())]
        if not getattr(caller, "is_private", True) and any(
            definition and definition.kind == "parameter" for definition in given
        ):
            return True
    return False


@signal(Weight.CAPS, "an object that every call must pass is mostly context that the key determines", "parameter")
def required_object(omission: MissingInput) -> bool:
    if is_optional(omission) or is_choice_of_enum(omission) or omission.input.owner is not omission.site.function:
        return False
    has_attributes = any(read.input.path[:1] and read.input.path[0].startswith(".") for read in omission.reads)
    is_data = type_of(omission.input) == "mapping" and len(parts(omission.site.key)) < 2
    is_object = type_of(omission.input) == "object" or (has_attributes and type_of(omission.input) == "unknown")
    return (is_object or is_data) and not isinstance(omission.site, FlagSite) and not dropped_by_builder(omission)


@signal(Weight.HINTS, "it is an option, which callers set independently of the rest", "parameter")
def is_optional(omission: MissingInput) -> bool:
    owner, name = omission.input.owner, omission.input.name
    return isinstance(owner, Function) and (name in owner.defaults or owner.is_variadic(name))


@signal(Weight.SUPPORTS, "the function that builds the key is given it, and drops it", "parameter")
def dropped_by_builder(omission: MissingInput) -> bool:
    facts = omission.coverage.facts
    for expr in omission.site.key:
        built = expr.resolved()
        call = facts.resolver.call(built.scope, built.node) if isinstance(built.node, ast.Call) else None
        given = [built.to(node) for nodes in call.arguments.values() for node in nodes] if call else []
        if any(read.input == omission.input for read in facts.dependencies.of_all(given)):
            return True
    return False
