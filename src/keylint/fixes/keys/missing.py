"""Turns what a key leaves out into expressions that can be added to it."""

import ast
from collections.abc import Iterator, Sequence

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import AccessPath, DependenceSet, Role
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import dotted, last_name, start, string
from keylint.analysis.semantic.unparsing import spelled
from keylint.analysis.sites.lifting import key_parameter
from keylint.fixes.construction import runs_methods_before
from keylint.fixes.editing.builder import quoted
from keylint.fixes.keys.ambient_inputs import ambient_input, request_input
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.extension import is_bound
from keylint.fixes.keys.hashability import described
from keylint.fixes.keys.input_types import COARSE, IS_A_CONNECTION, is_used_as_secret, parsed, refusal, typed
from keylint.fixes.plan import NoFix

_MOST_FIELDS = 3
_MAY_BE_NONE = "is read from something that may be `None` at the lookup"
_EXACT_SEQUENCES = ("tuple[int, ...]", "tuple[str, ...]")


def additions_for(omissions: Sequence[MissingInput]) -> list[KeyComponent]:
    """In the order of the function's signature. A connection is left out, and is no reason to leave out the rest."""
    parameters = list(omissions[0].site.function.parameters)
    places = {name: index for index, name in enumerate(parameters)}
    found: dict[str, KeyComponent] = {}
    for omission in sorted(omissions, key=lambda each: places.get(each.input.name, len(places))):
        for addition in _additions(omission):
            _check_is_new(omission, addition)
            found.setdefault(
                addition.text, addition._replace(use=omission.use, is_used_as_secret=is_used_as_secret(omission))
            )
    wanted = [each for each in found.values() if each.unfit != IS_A_CONNECTION] or list(found.values())
    for addition in wanted:
        if addition.unfit:
            raise addition.refusal(addition.unfit)
    return wanted


def _check_is_new(omission: MissingInput, addition: KeyComponent) -> None:
    forms = {form.format(addition.text) for form in (addition.freezer, addition.printer) if form and form != "{}"}
    if held := next((read.input.text for read in omission.in_key if read.input.text in forms), None):
        raise refusal(omission, f"is in the key by `{held}`, and a key can hold no more of it")


def _additions(omission: MissingInput) -> Iterator[KeyComponent]:
    if of_request := request_input(omission):
        yield of_request
        return
    if omission.kind == "ambient":
        yield ambient_input(omission)
        return
    yield from _popped(omission)
    reads = {read: expr for read, expr in omission.reads.items() if not _is_popped_early(omission, expr)}
    if not reads:
        return
    if omission.kind == "lossy":
        yield _whole_for_view(omission)
    elif omission.kind == "parameter":
        yield from _parameter(omission, reads)
    elif (
        isinstance(omission.use.node, ast.Name) and omission.input.path and omission.use.scope is omission.site.function
    ):
        # The function has unpacked the field into a variable of its own.
        yield _unpacked(omission, omission.use.node.id, reads)
    else:
        yield _part(omission, omission.input, reads)


def _unpacked(omission: MissingInput, name: str, reads: DependenceSet) -> KeyComponent:
    function = omission.site.function
    is_at_hand = name not in function.parameters and is_bound(function, name, omission.site.node)
    return KeyComponent(name) if is_at_hand and not omission.site.decoration else _part(omission, omission.input, reads)


def _is_popped_early(omission: MissingInput, use: ScopedExpr) -> bool:
    """Taken out of its mapping before the lookup, where the mapping then no longer shows it."""
    is_pop = isinstance(use.node, ast.Call) and last_name(use.node) == "pop" and use.scope is omission.site.function
    return is_pop and not omission.site.decoration and start(use.node) < start(omission.site.node)


def _popped(omission: MissingInput) -> Iterator[KeyComponent]:
    function = omission.site.function
    for use in omission.reads.values():
        if _is_popped_early(omission, use):
            holders = [name for name, found in function.bindings.items() if found[0].value is use.node]
            if not holders:
                raise NoFix("the option is taken out before the lookup, and no variable keeps it", function, use.node)
            yield KeyComponent(holders[0])


def _parameter(omission: MissingInput, reads: DependenceSet) -> Iterator[KeyComponent]:
    """An object of which the value takes a few fields is keyed by those, since it may be new on each call."""
    whole = _part(omission, omission.input, reads)
    parts = list(dict.fromkeys(read.input for read in reads if read.input.path or read.projection not in COARSE))
    is_by_fields = 0 < len(parts) <= _MOST_FIELDS and all(part.path and ELEMENT not in part.path for part in parts)
    if is_by_fields and not whole.is_hashable and whole.sort not in ("list", "tuple", "text"):
        try:
            yield from [_part(omission, part, reads) for part in parts]
            return
        except NoFix:
            pass
    if omission.roles == {Role.CALLED}:
        if key_parameter(omission.site):
            raise refusal(omission, "is made anew for each call, so no entry would be found again")
        if omission.input.owner is not omission.site.function:
            whole = whole._replace(printer="({0}.__module__, {0}.__qualname__)")
    yield whole


def _part(omission: MissingInput, part: AccessPath, reads: DependenceSet) -> KeyComponent:
    function = omission.site.function
    owner = function.owner_of(part.name)
    if owner is not part.owner and not (part.kind == "option" and owner):
        raise refusal(omission, f"is not in scope in `{function.name}`")
    if ELEMENT in part.path:
        return _of_each(omission, part)
    found = typed(omission, part, reads)
    if not part.path:
        return found._replace(text=part.name)
    if _is_replaced_by_its_part(omission, part):
        raise refusal(omission, f"cannot be read at the lookup, where `{part.name}` holds something else")
    text = _guarded(omission, part, reads)
    is_certain = part.is_receiver and len(part.path) == 1 and _is_set_by_constructor(omission)
    return found._replace(text=text, label=part.text, may_raise=not is_certain, is_one_shot=False)._replace(
        is_optional=found.is_optional or text.startswith("getattr(") or text.endswith(")"),
        unfit="may be an iterator, which building a key would use up" if found.is_one_shot else found.unfit,
    )


def _is_replaced_by_its_part(omission: MissingInput, part: AccessPath) -> bool:
    """As after `path = path.value`."""
    function = omission.site.function
    if part.name not in function.bindings or omission.site.decoration:
        return False
    values = (each.value for each in function.reaching.at(part.name, omission.site.node).origins())
    return any(isinstance(each, ast.Attribute | ast.Subscript) and dotted(each.value) == part.name for each in values)


def _is_set_by_constructor(omission: MissingInput) -> bool:
    """Whether every object has the attribute by the time that any of its methods can run."""
    state, cls = omission.coverage.state, omission.site.function.owner_class
    changes = state.changes.get(omission.attribute, []) if state else []
    first = next(
        (each for each in changes if each.method.name == "__init__" and each.statement in each.method.body), None
    )
    if not first or not cls or runs_methods_before(first.method, first.statement):
        return False
    heirs = (
        other for other in cls.module.classes if other.node.bases and cls in omission.coverage.facts.resolver.mro(other)
    )
    constructors = (
        each for heir in heirs for each in heir.methods if each.name == "__init__" and each is not first.method
    )
    return all(
        ".__init__(" in ast.unparse(each.body[min(bool(ast.get_docstring(each.node)), len(each.body) - 1)])
        for each in constructors
    )


def _guarded(omission: MissingInput, part: AccessPath, reads: DependenceSet) -> str:
    """The key reads the field on every call, so it must not fail where the value would not have read it."""
    function = omission.site.function
    holder, step = part._replace(path=part.path[:-1]), part.path[-1]
    uses = [expr.node for read, expr in reads.items() if read.input == part]
    is_lenient = any(isinstance(use, ast.Call) for use in uses)
    defaults = [use.args[-1] for use in uses if isinstance(use, ast.Call) and len(use.args) > 1 + step.startswith(".")]
    default = [
        function.module.source.text_at(function.module.source.span(d))
        for d in defaults[:1]
        if _is_own(d, reads, function)
    ]
    if any(_may_be_none(omission, part._replace(path=part.path[:n])) for n in range(len(holder.path))):
        raise refusal(omission, _MAY_BE_NONE)
    may_be_none = _may_be_none(omission, holder)
    if step.startswith("."):
        if is_lenient or may_be_none:
            name = quoted(function.module.source, step[1:])
            return f"getattr({holder.text}, {name}, {default[0] if default else None})"
        return part.text
    if may_be_none:
        raise refusal(omission, _MAY_BE_NONE)
    index = parsed(omission, step[1:-1])
    if not string(index):
        return part.text
    name = quoted(function.module.source, string(index))
    is_conditional = omission.site.choices or any(
        read.conditional or read.role is Role.TEST for read in omission.coverage.value
    )
    if is_lenient or is_conditional:
        return f"{holder.text}.get({', '.join([name, *default])})"
    return f"{holder.text}[{name}]"


def _may_be_none(omission: MissingInput, holder: AccessPath) -> bool:
    """Not if the key already reads one of its fields."""
    is_self = holder.is_receiver and not holder.path
    if is_self or any(read.input != holder and holder.holds(read.input) for read in omission.in_key):
        return False
    is_tested = any(read.projection in COARSE and read.input == holder for read in omission.coverage.value)
    expr = ScopedExpr(parsed(omission, holder.text), omission.site.function)
    return is_tested or described(omission.coverage.facts.resolver, expr, at=omission.site.node).is_optional


def _is_own(default: ast.expr, reads: DependenceSet, function: Function) -> bool:
    return isinstance(default, ast.Constant) and all(expr.scope.module is function.module for expr in reads.values())


def _of_each(omission: MissingInput, part: AccessPath) -> KeyComponent:
    """A field of every item, where the key already walks the same items."""
    if of_item := _of_present_item(omission, part):
        return of_item
    index = part.path.index(ELEMENT)
    items, rest = part._replace(path=part.path[:index]), part.path[index + 1 :]
    each = part._replace(path=part.path[: index + 1])
    if not rest or ELEMENT in rest or not any(each.holds(read.input) for read in omission.in_key):
        raise refusal(omission, "is read from each item of a collection that the key does not walk")
    item = "each" if part.name == "item" else "item"
    return KeyComponent(f"tuple({item}{''.join(rest)} for {item} in {items.text})", "tuple", may_raise=True)


def _of_present_item(omission: MissingInput, part: AccessPath) -> KeyComponent | None:
    """Where the lookup is inside the loop, and so is about one item."""
    site, facts = omission.site, omission.coverage.facts
    tree, last = site.function.statement_tree, len(part.path) - part.path[::-1].index(ELEMENT)
    item = part._replace(path=part.path[:last])
    loops = (each for each in tree.outwards(tree.statement_of(site.node)) if isinstance(each, ast.For | ast.AsyncFor))
    variables = {dotted(loop.target) for loop in loops} - {""}
    for node in parents_in(site.function):
        if isinstance(node, ast.Name) and node.id in variables and isinstance(node.ctx, ast.Load):
            if {read.input for read in facts.dependencies.of(ScopedExpr(node, site.function))} == {item}:
                expr = ScopedExpr(parsed(omission, node.id + "".join(part.path[last:])), site.function)
                found = described(facts.resolver, expr, at=site.node)
                return found._replace(text=spelled(site.function, expr.node), may_raise=True)
            variables.remove(node.id)
    return None


def _whole_for_view(omission: MissingInput) -> KeyComponent:
    part, views = omission.input, {read.projection for read in omission.in_key}
    if all(read.input.path[len(part.path) :][:1] == (".__class__",) for read in omission.reads):
        return KeyComponent(f"type({part.text})", "scalar", True, printer=None, replaces_view=True, annotation="type")
    found = _part(omission, part, omission.reads)._replace(replaces_view=True)
    if "id" in views and not found.is_hashable and not found.freezer and found.sort != "list":
        raise refusal(omission, "is keyed by its `id`, which suggests that it cannot be hashed")
    if "id" in views and found.sort in ("list", "tuple") and found.annotation not in _EXACT_SEQUENCES:
        # Equal items, such as `1` and `1.0`, had an entry each.
        return found._replace(freezer="repr({})", annotation="str")
    if found.sort == "unknown" and not views.isdisjoint(("len", "iteration")):
        return found._replace(freezer="repr({})", annotation="str")
    if any(read.input.path[-1:] in ((".__name__",), (".__qualname__",)) for read in omission.in_key):
        return found._replace(printer=None)
    return found
