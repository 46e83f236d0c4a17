"""Does a missing argument change the result, and can two calls differ in it alone?"""

import ast

from keylint.analysis.confidence import Weight
from keylint.analysis.inputs import Role
from keylint.analysis.omissions import Omission
from keylint.analysis.scopes import Function
from keylint.analysis.signals.base import Signals
from keylint.analysis.sorts import PLAIN, sort_of
from keylint.analysis.syntax import atoms, dotted, is_none
from keylint.analysis.terms import Term
from keylint.analysis.vocabulary import ACCOUNTS, HANDLES, HOW_NOT_WHAT, SWITCHES, ends_in, says

signal = Signals("parameter", "field", "lossy")


@signal(
    Weight.ACCEPTS, "it says how the result is got, not what it is", "parameter", "field", "lossy", "instance", "state"
)
def how_not_what(omission: Omission) -> bool:
    name = omission.input.last_name
    return (
        says(name, HOW_NOT_WHAT)
        or ends_in(name, SWITCHES)
        or (sort_of(omission.input) == "bool" and says(name, SWITCHES))
    )


@signal(Weight.ACCEPTS, "it is the value itself, stored as it came")
def stored_as_is(omission: Omission) -> bool:
    return (
        omission.site.shape != "decorator" and Role.SAME in omission.roles and omission.site.shape in ("table", "slot")
    )


@signal(Weight.ACCEPTS, "it is the function that computes the value")
def is_the_work(omission: Omission) -> bool:
    return Role.CALLED in omission.roles and omission.input.owner is omission.site.function and not omission.input.path


@signal(Weight.ACCEPTS, "it is only the object that is asked about the key")
def only_receives(omission: Omission) -> bool:
    return omission.roles <= {Role.RECEIVER, Role.ASIDE} and bool(omission.site.key)


@signal(Weight.ACCEPTS, "the function that gets it does not return anything made from it")
def reaches_no_result(omission: Omission) -> bool:
    return omission.roles == {Role.ASIDE} and omission.site.shape in ("table", "slot", "decorator")


@signal(Weight.ACCEPTS, "a test lets only one value of it reach the store")
def pinned_by_test(omission: Omission) -> bool:
    site = omission.site
    layout = site.function.layout
    nodes = [write.term.outermost.node for write in site.writes] or [site.node] * bool(site.guard)
    return bool(nodes) and all(
        any(_pins(omission, test, truth) for test, truth in layout.conditions(layout.statement_of(node)))
        for node in nodes
    )


def _pins(omission: Omission, test: ast.expr, truth: bool) -> bool:
    match test:
        case ast.Compare(left=left, ops=[ast.Is() | ast.Eq() | ast.IsNot() | ast.NotEq() as op], comparators=[right]):
            if truth == isinstance(op, ast.Is | ast.Eq):
                return _is_input(omission, left) or _is_input(omission, right)
            return is_none(right) and _is_input(omission, left) and all(read.view == "none" for read in omission.reads)
    is_switch = sort_of(omission.input) == "bool" or all(read.view == "truth" for read in omission.reads)
    return (not truth or is_switch) and _is_input(omission, test)


def _is_input(omission: Omission, node: ast.expr) -> bool:
    reads = omission.balance.dependencies.of(Term(node, omission.site.function)) if dotted(node) else {}
    return any(read.input == omission.input and read.role is Role.SAME for read in reads)


@signal(Weight.CAPS, "it is applied to the entry after a hit as well")
def applied_on_hit(omission: Omission) -> bool:
    missing = omission.input
    applied = omission.balance.hit.applied
    if omission.kind != "parameter":
        return any(read.input == missing and read not in omission.balance.key for read in applied)
    return any(missing.holds(read.input) and read not in omission.balance.key for read in applied)


@signal(Weight.CAPS, "its name says that it is a means of getting the result")
def is_a_handle(omission: Omission) -> bool:
    return ends_in(omission.input.last_name, HANDLES) and sort_of(omission.input) not in PLAIN


@signal(Weight.DOUBTS, "a private function's required arguments often go together", "parameter")
def required_of_private(omission: Omission) -> bool:
    function = omission.site.function
    return (function.is_private or isinstance(function.parent, Function)) and not is_optional(omission)


@signal(Weight.WEAKENS, "an object that every call must pass is mostly context that the key determines", "parameter")
def required_object(omission: Omission) -> bool:
    return sort_of(omission.input) == "object" and not is_optional(omission)


@signal(Weight.HINTS, "it is an option, which callers set independently of the rest", "parameter")
def is_optional(omission: Omission) -> bool:
    owner, name = omission.input.owner, omission.input.name
    return isinstance(owner, Function) and (name in owner.defaults or owner.is_variadic(name))


@signal(Weight.HINTS, "it says on whose behalf the result is got", "parameter", "field", "instance")
def is_an_account(omission: Omission) -> bool:
    return ends_in(omission.input.last_name, ACCOUNTS)


@signal(Weight.SUPPORTS, "the function that builds the key is given it, and drops it", "parameter")
def dropped_by_builder(omission: Omission) -> bool:
    facts = omission.balance.facts
    for term in omission.site.key:
        built = term.resolved()
        call = facts.names.call(built.scope, built.node) if isinstance(built.node, ast.Call) else None
        given = [built.to(node) for nodes in call.arguments.values() for node in nodes] if call else []
        if any(read.input == omission.input for read in facts.dependencies.of_all(given)):
            return True
    return False


@signal(Weight.SUPPORTS, "a call that sets it skips the lookup, yet still stores its result", "parameter")
def skips_only_the_read(omission: Omission) -> bool:

    guard = omission.site.guard
    tests = list(atoms(guard.test)) if isinstance(guard, ast.If) and omission.site.key else []
    return any(_is_input(omission, test.left if isinstance(test, ast.Compare) else test) for test in tests)


@signal(
    Weight.SUPPORTS,
    "the function goes on to use each call's value, with what was worked out for the first",
    "parameter",
)
def used_after_flag(omission: Omission) -> bool:
    if omission.site.shape != "flag":
        return False
    return any(omission.input.holds(read.input) for read in omission.balance.hit.afterwards)
