"""Features of a missing argument: does it change the result, and can two calls differ in it alone?"""

from collections.abc import Iterable

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import AccessPath, Role, type_of
from keylint.analysis.models.vocabulary import is_means
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.sites.site import SlotSite
from keylint.analysis.verdict.features.base import AGAINST, FOR, SUBTRACTIONS, Features
from keylint.analysis.verdict.inputs import is_optional, is_plain, is_variadic

feature = Features("input", "parameter")


def _calls(omission: MissingInput) -> list[Call]:
    """The calls in view of the function that takes the argument."""
    function = omission.site.function
    calls = omission.coverage.facts.call_graph.callers(function) if omission.input.owner is function else []
    return [call for call in calls if call.caller is not function]


def _given(call: Call, names: Iterable[str]) -> list[ScopedExpr]:
    return [ScopedExpr(node, call.caller) for name in names for node in call.arguments.get(name, ())]


@feature(
    AGAINST,
    "it is a whole object that every call has, which the key mostly determines",
    "parameter",
    "field",
    "instance",
)
def whole_object(omission: MissingInput) -> bool:
    if omission.kind != "parameter":
        is_spread = any(read.projection == "items" for read in omission.reads)
        return any(omission.input.holds(read.input) for read in omission.in_key) and not is_spread
    kind = type_of(omission.input)
    has_parts = any(read.input.path for read in omission.reads)
    is_object = (kind in ("object", "mapping") and not is_plain(omission)) or (has_parts and kind == "unknown")
    return is_object and not is_optional(omission) and not is_variadic(omission)


@feature(FOR, "the work takes it as an operand, in the function itself", *SUBTRACTIONS)
def direct_operand(omission: MissingInput) -> bool:
    depth = max((len(expr.call_stack) for expr in omission.site.value), default=0) + (omission.kind == "instance")
    reads = omission.reads.items()
    return any(Role.SAME < read.role <= Role.OPERAND and len(expr.call_stack) <= depth for read, expr in reads)


@feature(AGAINST, "it is applied to the entry after a hit as well", *SUBTRACTIONS, "state")
def applied_on_hit(omission: MissingInput) -> bool:
    missing, coverage = omission.input, omission.coverage
    applied = (read.input for read in coverage.hit.applied if read not in coverage.key)
    return any(missing.holds(each) if omission.kind == "parameter" else each == missing for each in applied)


def _follows_the_key(omission: MissingInput) -> bool:
    function, coverage = omission.site.function, omission.coverage

    def sources(exprs: Iterable[ScopedExpr]) -> set[AccessPath]:
        inputs = (read.input for read in coverage.facts.dependencies.of_all(exprs))
        return {each.root for each in inputs if each.kind == "parameter" and not each.is_receiver}

    defaults = (ScopedExpr(b.value, function) for b in function.bindings.get(omission.input.name, ()) if b.value)
    if is_optional(omission):
        return not sources(defaults).isdisjoint(coverage.key_by_root)
    keyed = {each.name for each in coverage.key_by_root if each.owner is function} - {function.receiver}
    pairs = [(sources(_given(call, [omission.input.name])), sources(_given(call, keyed))) for call in _calls(omission)]
    return bool(pairs) and all(own and own <= theirs for own, theirs in pairs)


def _fixed_by_callers(omission: MissingInput) -> bool:
    given = [_given(call, [omission.input.name]) for call in _calls(omission)]
    reads = omission.coverage.facts.dependencies.of_all(expr for exprs in given for expr in exprs)
    is_own = all(read.input.is_receiver or read.input.kind == "global" for read in reads)
    return any(given) and is_own and len({tuple(expr.text for expr in exprs) for exprs in given}) == 1


@feature(AGAINST, "every call in view gives it a value that follows from the key, or the same one")
def callers_agree(omission: MissingInput) -> bool:
    return _follows_the_key(omission) or _fixed_by_callers(omission)


@feature(FOR, "it is all that the key leaves out, but for means of getting the result", *SUBTRACTIONS)
def only_omission(omission: MissingInput) -> bool:
    others = (other.input for other in omission.coverage.omissions if other.kind in SUBTRACTIONS)
    return all(other == omission.input or is_means(other.last_name) for other in others)


@feature(FOR, "the key holds all the other parameters, but for means of getting the result", *SUBTRACTIONS)
def keys_the_rest(omission: MissingInput) -> bool:
    site, coverage = omission.site, omission.coverage
    function, own = site.function, {site.function.receiver, omission.input.name}
    keyed = {read.input.name for read in coverage.key if read.input.kind in ("parameter", "option")}
    is_getter = isinstance(site, SlotSite) and coverage.hit.is_returned and not omission.input.is_receiver
    is_keyed = is_getter or bool(keyed - {function.receiver})
    return is_keyed and all(map(is_means, function.parameters.keys() - keyed - own))
