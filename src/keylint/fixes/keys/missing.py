"""Turns what a key leaves out into expressions that can be added to it."""

import ast
from collections.abc import Iterator, Sequence

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import AccessPath, DependenceSet, Role
from keylint.analysis.models.vocabulary import HANDLES, ends_in
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver, Variable
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import dotted, is_empty, last_name, start, string
from keylint.analysis.semantic.types import PLAIN
from keylint.analysis.sites.lifting import key_parameter
from keylint.fixes.editing.builder import quoted
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.extension import is_bound
from keylint.fixes.keys.hashability import described, loose_mapping
from keylint.fixes.plan import NoFix

_MOST_FIELDS = 3
_COLLECTIONS = frozenset({"list", "dict", "map", "mapping", "metadata", "payload"})
_COARSE = ("none", "truth")


def additions_for(omissions: Sequence[MissingInput]) -> list[KeyComponent]:
    """In the order of the function's signature."""
    parameters = list(omissions[0].site.function.parameters)
    places = {name: index for index, name in enumerate(parameters)}
    found: dict[str, KeyComponent] = {}
    for omission in sorted(omissions, key=lambda each: places.get(each.input.name, len(places))):
        for addition in _additions(omission):
            if addition.is_unfit:
                raise NoFix
            found.setdefault(addition.text, addition)
    return list(found.values())


def _additions(omission: MissingInput) -> Iterator[KeyComponent]:
    if omission.kind == "ambient":
        yield _ambient(omission)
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


def _names(omission: MissingInput) -> Resolver:
    return omission.coverage.facts.resolver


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
                raise NoFix
            yield KeyComponent(holders[0])


def _parameter(omission: MissingInput, reads: DependenceSet) -> Iterator[KeyComponent]:
    """An object of which the value takes a few fields is keyed by those, since it may be new on each call."""
    whole = _part(omission, omission.input, reads)
    parts = list(dict.fromkeys(read.input for read in reads if read.input.path or read.projection not in _COARSE))
    is_by_fields = 0 < len(parts) <= _MOST_FIELDS and all(part.path and ELEMENT not in part.path for part in parts)
    if is_by_fields and not whole.is_hashable and whole.sort not in ("list", "tuple"):
        try:
            yield from [_part(omission, part, reads) for part in parts]
            return
        except NoFix:
            pass
    if omission.roles == {Role.CALLED}:
        if key_parameter(omission.site):
            # Callers make such a function anew for each call, and nothing would ever be found again.
            raise NoFix
        if omission.input.owner is not omission.site.function:
            whole = whole._replace(printer="({0}.__module__, {0}.__qualname__)")
    yield whole


def _part(omission: MissingInput, part: AccessPath, reads: DependenceSet) -> KeyComponent:
    function = omission.site.function
    if function.owner_of(part.name) is not part.owner:
        raise NoFix
    if ELEMENT in part.path:
        return _of_each(omission, part)
    plain = _parsed(part.text)
    found = _by_use(described(_names(omission), ScopedExpr(plain, function)), omission, part, reads)
    is_handle = found.sort == "unknown" and ends_in(part.last_name, HANDLES)
    if is_handle or (part.is_receiver and not part.path):
        # Such an object prints as its address, which means nothing to another process or after it is gone.
        found = found._replace(printer=None)
    if not part.path:
        return _as_rebound(omission, found)._replace(text=part.name)
    text = _guarded(omission, part, reads)
    is_certain = part.is_receiver and len(part.path) == 1 and _is_set_by_constructor(omission)
    return found._replace(text=text, label=part.text, may_raise=not is_certain, is_one_shot=False)._replace(
        is_optional=found.is_optional or text.startswith("getattr(") or text.endswith(")"),
        is_unfit=found.is_unfit or found.is_one_shot,
    )


def _parsed(text: str) -> ast.expr:
    try:
        return ast.parse(text, mode="eval").body
    except SyntaxError:
        raise NoFix from None


def _is_set_by_constructor(omission: MissingInput) -> bool:
    changes = omission.coverage.state.changes.get(omission.attribute, []) if omission.coverage.state else []
    return any(change.method.is_constructor and change.statement in change.method.body for change in changes)


def _by_use(found: KeyComponent, omission: MissingInput, part: AccessPath, reads: DependenceSet) -> KeyComponent:
    """Where nothing is declared, the way in which the value reads it may still show a container."""
    own = [read for read in reads if part.holds(read.input)]
    steps = {read.input.path[len(part.path)] for read in own if read.input != part}
    is_optional = found.is_optional or any(read.projection in _COARSE for read in own)
    owner = part.owner
    if found.sort == "mapping" and isinstance(owner, Function) and owner.is_variadic(part.name):
        # Beside positional arguments that are hashed as they come, keyword ones are too.
        keyed = {read.input.name for read in omission.coverage.key if read.role <= Role.PART and not read.projection}
        return found._replace(freezer="") if any(map(owner.is_variadic, keyed)) else found
    if found.sort != "unknown":
        return found
    if any(read.projection == "items" for read in own) or any(step.startswith("['") for step in steps):
        return loose_mapping()._replace(is_optional=is_optional)
    is_plural = (part.last_name.endswith("s") and not part.last_name.endswith(("ss", "cls"))) or ends_in(
        part.last_name, _COLLECTIONS
    )
    is_walked = ELEMENT in steps or any(read.projection in ("iteration", "len") for read in own)
    if is_walked or (is_plural and not found.is_hashable and Role.CALLED not in omission.roles):
        # It may be a list, a dict or a string, and its items may be anything.
        return KeyComponent("", "object", freezer="repr({})", annotation="str")
    return found


def _as_rebound(omission: MissingInput, found: KeyComponent) -> KeyComponent:
    """A container that is given a new value before the lookup may no longer be of its declared sort."""
    site = omission.site
    if found.sort in (*PLAIN, "unknown") or site.decoration:
        return found
    for binding in site.function.bindings.get(omission.input.name, ()):
        if start(binding.statement) < start(site.node) and binding.value:
            new = described(_names(omission), ScopedExpr(binding.value, site.function))
            if new.sort != found.sort and not is_empty(binding.value):
                return KeyComponent("", "object", freezer="repr({})", annotation="str", is_unfit=found.is_unfit)
    return found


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
        raise NoFix
    may_be_none = _may_be_none(omission, holder)
    if step.startswith("."):
        if is_lenient or may_be_none:
            name = quoted(function.module.source, step[1:])
            return f"getattr({holder.text}, {name}, {default[0] if default else None})"
        return part.text
    if may_be_none:
        raise NoFix
    index = _parsed(step[1:-1])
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
    is_tested = any(read.projection in _COARSE and read.input == holder for read in omission.coverage.value)
    return (
        is_tested or described(_names(omission), ScopedExpr(_parsed(holder.text), omission.site.function)).is_optional
    )


def _is_own(default: ast.expr, reads: DependenceSet, function: Function) -> bool:
    return isinstance(default, ast.Constant) and all(expr.scope.module is function.module for expr in reads.values())


def _of_each(omission: MissingInput, part: AccessPath) -> KeyComponent:
    """A field of every item, where the key already walks the same items."""
    index = part.path.index(ELEMENT)
    items, rest = part._replace(path=part.path[:index]), part.path[index + 1 :]
    each = part._replace(path=part.path[: index + 1])
    if not rest or ELEMENT in rest or not any(each.holds(read.input) for read in omission.in_key):
        raise NoFix
    item = "each" if part.name == "item" else "item"
    return KeyComponent(f"tuple({item}{''.join(rest)} for {item} in {items.text})", "tuple", may_raise=True)


def _whole_for_view(omission: MissingInput) -> KeyComponent:
    part, views = omission.input, {read.projection for read in omission.in_key}
    if all(read.input.path[len(part.path) :][:1] == (".__class__",) for read in omission.reads):
        return KeyComponent(f"type({part.text})", "scalar", True, printer=None, replaces_view=True, annotation="type")
    found = _part(omission, part, omission.reads)._replace(replaces_view=True)
    if "id" in views and not found.is_hashable and not found.freezer and found.sort != "list":
        # An `id` is what people use for an object that cannot be hashed.
        raise NoFix
    if found.sort == "unknown" and not views.isdisjoint(("len", "iteration")):
        return found._replace(freezer="repr({})", annotation="str")
    if any(read.input.path[-1:] in ((".__name__",), (".__qualname__",)) for read in omission.in_key):
        return found._replace(printer=None)
    return found


def _ambient(omission: MissingInput) -> KeyComponent:
    function, use, name = omission.site.function, omission.use, omission.name
    module = function.module
    if omission.input.kind == "environment":
        return _environment(omission)
    first = name.partition(".")[0].partition("[")[0]
    if name.startswith("request.") or function.owner_of(first) is not module or omission.input.owner is not module:
        raise NoFix
    node = _parsed(name)
    if omission.ambient and omission.ambient.description == "context variable":
        variable = _names(omission).resolve(module, node)
        made = [value.node for value in variable.values] if isinstance(variable, Variable) else []
        has_default = any(isinstance(call, ast.Call) and call.keywords for call in made)
        return KeyComponent(f"{name}.get({'' if has_default else None})", label=name)
    if isinstance(node, ast.Subscript):
        return KeyComponent(f"{ast.unparse(node.value)}.get({quoted(module.source, string(node.slice))})", label=name)
    found = described(_names(omission), ScopedExpr(node, use.scope.module))
    return _by_use(found, omission, omission.input, omission.reads)._replace(text=name, is_optional=found.is_optional)


def _environment(omission: MissingInput) -> KeyComponent:
    function, use = omission.site.function, omission.use
    node, source = use.node, function.module.source
    if isinstance(node, ast.Subscript):
        reader, variable = f"{dotted(node.value)}.get", node.slice
    elif isinstance(node, ast.Call) and node.args:
        reader, variable = dotted(node.func), node.args[0]
    else:
        raise NoFix
    found = KeyComponent("", "text", True, label=omission.name, is_optional=True, annotation="str | None")
    name = quoted(source, string(variable)) if string(variable) else dotted(variable)
    is_in_reach = use.scope.module is function.module
    if not string(variable) and not (is_in_reach and use.scope.owner_of(name.partition(".")[0]) is function.module):
        constant = _names(omission).constant(use.scope, variable)
        if not constant:
            raise NoFix
        name = quoted(source, constant)
    if (
        is_in_reach
        and reader.split(".")[-1] != "pop"
        and use.scope.owner_of(reader.partition(".")[0]) is function.module
    ):
        return found._replace(text=f"{reader}({name})")
    return found._replace(text=f"os.environ.get({name})", imports=("os",))
