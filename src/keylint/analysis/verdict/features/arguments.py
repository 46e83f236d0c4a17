"""Features of a missing argument: does it change the result, and can two calls differ in it alone?"""

import ast
from collections.abc import Iterable

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import AccessPath, Role, type_of
from keylint.analysis.facts import Facts
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import is_none, last_name
from keylint.analysis.sites.key_components import is_composite_key, parts
from keylint.analysis.verdict import checks
from keylint.analysis.verdict.features.base import AGAINST, ARGUMENTS, FOR, SUBTRACTIONS, Features
from keylint.analysis.verdict.inputs import is_optional, is_plain, is_variadic

feature = Features("input", "parameter")


def _calls(omission: MissingInput) -> list[Call]:
    """The calls in view of the function that takes the argument."""
    function = omission.site.function
    calls = omission.coverage.facts.call_graph.callers(function) if omission.input.owner is function else []
    return [call for call in calls if call.caller is not function]


def _given(call: Call, names: Iterable[str]) -> list[ScopedExpr]:
    return [ScopedExpr(node, call.caller) for name in names for node in call.arguments.get(name, ())]


@feature(FOR, "it is an option, which callers set apart from the rest")
def optional(omission: MissingInput) -> bool:
    return is_optional(omission)


@feature(FOR, "it is a flag, a number, a text or an enum's member")
def plain_value(omission: MissingInput) -> bool:
    return is_plain(omission)


@feature(FOR, "it stands for any number of arguments, which are passed on to the work", "parameter", "field", "lossy")
def passed_on(omission: MissingInput) -> bool:
    return is_variadic(omission)


@feature(AGAINST, "it is an object that every call passes, which the key mostly determines")
def required_object(omission: MissingInput) -> bool:
    kind = type_of(omission.input)
    has_parts = any(read.input.path for read in omission.reads)
    is_object = (kind in ("object", "mapping") and not is_plain(omission)) or (has_parts and kind == "unknown")
    return is_object and not is_optional(omission) and not is_variadic(omission)


@feature(FOR, "the work takes it as an operand, in the function itself", *SUBTRACTIONS)
def direct_operand(omission: MissingInput) -> bool:
    depth = max((len(expr.call_stack) for expr in omission.site.value), default=0) + (omission.kind == "instance")
    reads = omission.reads.items()
    return any(Role.SAME < read.role <= Role.OPERAND and len(expr.call_stack) <= depth for read, expr in reads)


@feature(AGAINST, "it is only the object that is asked, or the function that is called", *SUBTRACTIONS)
def only_serves(omission: MissingInput) -> bool:
    return omission.roles - {Role.NOT_IN_RESULT, Role.TEST} in ({Role.RECEIVER}, {Role.CALLED}) and not is_plain(
        omission
    )


@feature(AGAINST, "it only chooses between ways to the result", *SUBTRACTIONS, "state", "ambient")
def only_steers(omission: MissingInput) -> bool:
    return omission.roles <= {Role.TEST, Role.NOT_IN_RESULT}


@feature(AGAINST, "it is only kept inside the entry, which records the first call", *SUBTRACTIONS)
def only_recorded(omission: MissingInput) -> bool:
    made = [expr.resolved().node for expr in omission.site.value]
    is_record = all(isinstance(node, ast.Dict) or last_name(node).lstrip("_")[:1].isupper() for node in made)
    return is_record and max(omission.roles) <= Role.PART


@feature(AGAINST, "it is applied to the entry after a hit as well", *SUBTRACTIONS, "state")
def applied_on_hit(omission: MissingInput) -> bool:
    missing, coverage = omission.input, omission.coverage
    applied = (read.input for read in coverage.hit.applied if read not in coverage.key)
    return any(missing.holds(each) if omission.kind == "parameter" else each == missing for each in applied)


@feature(AGAINST, "the key holds it on some paths, which may be just those where it counts")
def keyed_on_some_paths(omission: MissingInput) -> bool:
    return any(read.role < Role.TEST for read in omission.in_key) and any(read.conditional for read in omission.reads)


@feature(AGAINST, "whether the result is stored depends on it, which may keep other values out")
def decides_write(omission: MissingInput) -> bool:
    return checks.decides_write(omission)


@feature(AGAINST, "callers work it out from what they give for the key, or it defaults to that")
def follows_the_key(omission: MissingInput) -> bool:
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


@feature(AGAINST, "the callers in view all give it the same attribute or constant")
def fixed_by_callers(omission: MissingInput) -> bool:
    given = [_given(call, [omission.input.name]) for call in _calls(omission)]
    reads = omission.coverage.facts.dependencies.of_all(expr for exprs in given for expr in exprs)
    is_own = all(read.input.is_receiver or read.input.kind == "global" for read in reads)
    return any(given) and is_own and len({tuple(expr.text for expr in exprs) for exprs in given}) == 1


@feature(FOR, "a caller hands on an option of its own, or the callers give it different constants", nature="witness")
def varied_by_callers(omission: MissingInput) -> bool:
    given = [expr for call in _calls(omission) for expr in _given(call, [omission.input.name])]
    constants = {expr.text for expr in given if isinstance(expr.node, ast.Constant)}
    for expr in given:
        definition = expr.definition()
        if definition and definition.kind == "parameter" and isinstance(expr.scope, Function):
            default = expr.scope.defaults.get(definition.name)
            if isinstance(default, ast.Constant) and not is_none(default):
                return True
    return len(constants) > 1


@feature(FOR, "a call that sets it skips the lookup, yet still stores its result", nature="witness")
def skips_only_the_read(omission: MissingInput) -> bool:
    return bool(omission.site.key) and is_optional(omission) and checks.decides_lookup(omission, alone=True)


@feature(FOR, "the function that builds the key is given it, and drops it", *ARGUMENTS, nature="witness")
def dropped_by_builder(omission: MissingInput) -> bool:
    facts, site = omission.coverage.facts, omission.site
    if site.decoration:
        return False
    for expr in site.given_key or site.key:
        built = expr.resolved()
        call = facts.resolver.call(built.scope, built.node) if isinstance(built.node, ast.Call) else None
        given = [built.to(node) for nodes in call.arguments.values() for node in nodes] if call else []
        if any(read.input == omission.input for read in facts.dependencies.of_all(given)):
            return True
    return False


@feature(FOR, "another key in the module holds an input of this name", *SUBTRACTIONS)
def keyed_elsewhere(omission: MissingInput) -> bool:
    facts, site = omission.coverage.facts, omission.site
    others = facts.once(_keyed_names).get(omission.input.last_name, ())
    return any(other is not site.function for other in others)


def _keyed_names(facts: Facts) -> dict[str, set[Function]]:
    found: dict[str, set[Function]] = {}
    for site in facts.sites:
        for part in parts(site.key) if not site.decoration and is_composite_key(site.key) else ():
            found.setdefault(last_name(part.node), set()).add(site.function)
    return found
