"""Turns what a key leaves out into expressions that can be added to it."""

import ast
from collections.abc import Iterator, Sequence

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import AccessPath, DependenceSet, Role
from keylint.analysis.models.key_words import CONNECTIONS, ENTITIES, IDENTIFYING_FIELDS, is_secret
from keylint.analysis.models.vocabulary import HANDLES, ends_in
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.resolver import Resolver, Variable
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import dotted, last_name, start, string
from keylint.analysis.semantic.types import PLAIN, bare_type
from keylint.analysis.sites.lifting import key_parameter
from keylint.fixes.construction import runs_methods_before
from keylint.fixes.editing.builder import quoted
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.extension import is_bound
from keylint.fixes.keys.hashability import BY_REPR, CONTAINERS, LOOSE_MAPPING, by_field, described, guessed, narrowed
from keylint.fixes.plan import NoFix

_MOST_FIELDS = 3
_COLLECTIONS = frozenset({"list", "dict", "map", "mapping", "metadata", "payload"})
_IS_A_CONNECTION = "is a session or a connection, which has no value that a key could hold"
_MAY_BE_NONE = "is read from something that may be `None` at the lookup"
_MOST_CALLERS = 20
_DJANGO = ("django.", "rest_framework.")
_EXACT_SEQUENCES = ("tuple[int, ...]", "tuple[str, ...]")
_COARSE = ("none", "truth")


def additions_for(omissions: Sequence[MissingInput]) -> list[KeyComponent]:
    """In the order of the function's signature. A connection is left out, and is no reason to leave out the rest."""
    parameters = list(omissions[0].site.function.parameters)
    places = {name: index for index, name in enumerate(parameters)}
    found: dict[str, KeyComponent] = {}
    for omission in sorted(omissions, key=lambda each: places.get(each.input.name, len(places))):
        for addition in _additions(omission):
            found.setdefault(addition.text, addition._replace(use=omission.use))
    wanted = [each for each in found.values() if each.unfit != _IS_A_CONNECTION] or list(found.values())
    for addition in wanted:
        if addition.unfit:
            raise addition.refusal(addition.unfit)
    return wanted


def refusal(omission: MissingInput, reason: str) -> NoFix:
    """The reason is the rest of a sentence about the input."""
    return NoFix(f"`{omission.name}` {reason}", omission.use.scope, omission.use.node)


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
                raise NoFix("the option is taken out before the lookup, and no variable keeps it", function, use.node)
            yield KeyComponent(holders[0])


def _parameter(omission: MissingInput, reads: DependenceSet) -> Iterator[KeyComponent]:
    """An object of which the value takes a few fields is keyed by those, since it may be new on each call."""
    whole = _part(omission, omission.input, reads)
    parts = list(dict.fromkeys(read.input for read in reads if read.input.path or read.projection not in _COARSE))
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
    if function.owner_of(part.name) is not part.owner:
        raise refusal(omission, f"is not in scope in `{function.name}`")
    if ELEMENT in part.path:
        return _of_each(omission, part)
    found = _typed(omission, part, reads)
    if not part.path:
        return found._replace(text=part.name)
    text = _guarded(omission, part, reads)
    is_certain = part.is_receiver and len(part.path) == 1 and _is_set_by_constructor(omission)
    return found._replace(text=text, label=part.text, may_raise=not is_certain, is_one_shot=False)._replace(
        is_optional=found.is_optional or text.startswith("getattr(") or text.endswith(")"),
        unfit="may be an iterator, which building a key would use up" if found.is_one_shot else found.unfit,
    )


def _typed(omission: MissingInput, part: AccessPath, reads: DependenceSet) -> KeyComponent:
    """From its declaration, from what callers pass, and from the way in which the value reads it."""
    site, resolver = omission.site, _names(omission)
    expr = ScopedExpr(_parsed(omission, part.text), site.function)
    found = described(resolver, expr, at=site.function.body[0] if site.decoration else site.node)
    if part.owner is site.function and part.kind == "parameter" and not part.path and not part.is_receiver:
        found = _as_passed(omission, found, part.name)
    found = _by_use(found, omission, part, reads)
    if found.sort == "mapping" and _is_order_read(site.function, part.text):
        found = _in_order(found)
    if found.sort not in ("unknown", "object"):
        return found
    declared = resolver.annotation(site.function, expr.node)
    names = [part.last_name, *([last_name(bare_type(declared.node))] if declared else [])]
    if any(ends_in(name, CONNECTIONS) for name in names) and not (found.freezer and declared):
        return found._replace(unfit=_IS_A_CONNECTION)
    if part.last_name == "request" and not found.freezer:
        return found._replace(unfit="is a new object for each call, so no entry would be found again")
    is_handle = found.sort == "unknown" and ends_in(part.last_name, HANDLES) and not is_secret(part.last_name)
    if is_handle or (part.is_receiver and not part.path):
        # Such an object prints as its address, which means nothing to another process or after it is gone.
        return found._replace(printer=None)
    return found if found.printer or found.freezer else _by_identifier(omission, found, part, reads)


def _as_passed(omission: MissingInput, found: KeyComponent, name: str) -> KeyComponent:
    """The arguments of calls in view count, where they show what they are."""
    function, facts = omission.site.function, omission.coverage.facts
    if function.is_variadic(name) or name in function.bindings:
        return found
    calls = facts.call_graph.callers(function)[:_MOST_CALLERS]
    given = (ScopedExpr(node, call.caller) for call in calls for node in _plain_arguments(call, name))
    known = [each for each in (described(facts.resolver, expr) for expr in given) if each.sort != "unknown"]
    if function.parameters[name].annotation:
        return narrowed(found, [each for each in known if each.sort != found.sort and each.sort in CONTAINERS])
    # That some callers pass a short word or a number does not show that all do.
    return guessed([found, *(each for each in known if each.sort not in PLAIN)])


def _plain_arguments(call: Call, name: str) -> list[ast.expr]:
    written = [
        *getattr(call.node, "args", ()),
        *(each.value for each in getattr(call.node, "keywords", ()) if each.arg),
    ]
    return [node for node in call.arguments.get(name, ()) if node in written]


def _by_identifier(omission: MissingInput, found: KeyComponent, part: AccessPath, reads: DependenceSet) -> KeyComponent:
    """For an object of unknown class, which may print as its address or as a label that others share."""
    module = omission.site.function.module
    steps = {read.input.path[len(part.path)] for read in reads if part.holds(read.input) and read.input != part}
    fields = {step[1:].removesuffix("()") for step in steps if step.startswith(".")} - set(dir(str))
    is_django = any(module.qualify(ast.Name(name)).startswith(_DJANGO) for name in module.bindings)
    identifier = next((name for name in IDENTIFYING_FIELDS if name in fields), "")
    if is_django and ends_in(part.last_name, ENTITIES):
        if not fields and found.sort == "unknown" and "request" not in part.text:
            either = f"getattr({{0}}, {quoted(module.source, 'pk')}, {{0}})"
            return found._replace(freezer=either, printer=either, is_optional=False)
        identifier = "pk"
    if identifier:
        return by_field(identifier)._replace(is_optional=found.is_optional)
    return found._replace(printer=None) if fields else found


def _is_order_read(function: Function, text: str) -> bool:
    """Whether the function may see in which order a mapping's items come."""
    parents = parents_in(function)
    for node, parent in parents.items():
        if dotted(node) != text or not isinstance(getattr(node, "ctx", None), ast.Load):
            continue
        if isinstance(parent, ast.Attribute) and parent.attr in ("items", "keys", "values"):
            parent = parents.get(parents[parent], parent)
        match parent:
            case ast.Subscript() | ast.Attribute() | ast.keyword(arg=None) | ast.Compare() | ast.UnaryOp():
                pass
            case ast.If() | ast.Call(func=ast.Name(id="sorted" | "set" | "frozenset" | "len" | "sum" | "bool")):
                pass
            case _:
                return True
    return False


def _in_order(mapping: KeyComponent) -> KeyComponent:
    freezer = "repr({})" if mapping.freezer.startswith("repr") else "tuple({}.items())"
    return mapping._replace(freezer=freezer, printer=None if mapping.printer is None else "{}")


def _parsed(omission: MissingInput, text: str) -> ast.expr:
    try:
        return ast.parse(text, mode="eval").body
    except SyntaxError:
        raise refusal(omission, "has no spelling of its own at the lookup") from None


def _is_set_by_constructor(omission: MissingInput) -> bool:
    """Whether every object has the attribute by the time that any of its methods can run."""
    state, cls = omission.coverage.state, omission.site.function.owner_class
    changes = state.changes.get(omission.attribute, []) if state else []
    first = next(
        (each for each in changes if each.method.name == "__init__" and each.statement in each.method.body), None
    )
    if not first or not cls or runs_methods_before(first.method, first.statement):
        return False
    heirs = (other for other in cls.module.classes if other.node.bases and cls in _names(omission).mro(other))
    constructors = (
        each for heir in heirs for each in heir.methods if each.name == "__init__" and each is not first.method
    )
    return all(
        ".__init__(" in ast.unparse(each.body[min(bool(ast.get_docstring(each.node)), len(each.body) - 1)])
        for each in constructors
    )


def _by_use(found: KeyComponent, omission: MissingInput, part: AccessPath, reads: DependenceSet) -> KeyComponent:
    """Where nothing is declared, the way in which the value reads it may still show a container."""
    own = [read for read in reads if part.holds(read.input)]
    steps = {read.input.path[len(part.path)] for read in own if read.input != part}
    is_optional = found.is_optional or any(read.projection in _COARSE for read in own)
    owner = part.owner
    if found.sort == "mapping" and isinstance(owner, Function) and owner.is_variadic(part.name):
        # Beside positional arguments that are hashed as they come, keyword ones are too.
        keyed = {read.input.name for read in omission.coverage.key if read.role <= Role.PART and not read.projection}
        return found._replace(freezer="") if not found.is_hashable and any(map(owner.is_variadic, keyed)) else found
    if found.sort != "unknown":
        return found
    if any(read.projection == "items" for read in own) or any(step.startswith("['") for step in steps):
        return LOOSE_MAPPING._replace(is_optional=is_optional)
    is_plural = (part.last_name.endswith("s") and not part.last_name.endswith(("ss", "cls"))) or ends_in(
        part.last_name, _COLLECTIONS
    )
    is_walked = ELEMENT in steps or any(read.projection in ("iteration", "len") for read in own)
    if is_walked or (is_plural and not found.is_hashable and Role.CALLED not in omission.roles):
        # It may be a list, a dict or a string, and its items may be anything.
        return BY_REPR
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
        raise refusal(omission, _MAY_BE_NONE)
    may_be_none = _may_be_none(omission, holder)
    if step.startswith("."):
        if is_lenient or may_be_none:
            name = quoted(function.module.source, step[1:])
            return f"getattr({holder.text}, {name}, {default[0] if default else None})"
        return part.text
    if may_be_none:
        raise refusal(omission, _MAY_BE_NONE)
    index = _parsed(omission, step[1:-1])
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
    expr = ScopedExpr(_parsed(omission, holder.text), omission.site.function)
    return is_tested or described(_names(omission), expr, at=omission.site.node).is_optional


def _is_own(default: ast.expr, reads: DependenceSet, function: Function) -> bool:
    return isinstance(default, ast.Constant) and all(expr.scope.module is function.module for expr in reads.values())


def _of_each(omission: MissingInput, part: AccessPath) -> KeyComponent:
    """A field of every item, where the key already walks the same items."""
    index = part.path.index(ELEMENT)
    items, rest = part._replace(path=part.path[:index]), part.path[index + 1 :]
    each = part._replace(path=part.path[: index + 1])
    if not rest or ELEMENT in rest or not any(each.holds(read.input) for read in omission.in_key):
        raise refusal(omission, "is read from each item of a collection that the key does not walk")
    item = "each" if part.name == "item" else "item"
    return KeyComponent(f"tuple({item}{''.join(rest)} for {item} in {items.text})", "tuple", may_raise=True)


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


def _ambient(omission: MissingInput) -> KeyComponent:
    function, use, name = omission.site.function, omission.use, omission.name
    module = function.module
    if omission.input.kind == "environment":
        return _environment(omission)
    first = name.partition(".")[0].partition("[")[0]
    if name.startswith("request.") or function.owner_of(first) is not module or omission.input.owner is not module:
        raise refusal(omission, f"is not in scope in `{function.name}`")
    node = _parsed(omission, name)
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
        raise refusal(omission, "is not read by its name")
    found = KeyComponent("", "text", True, label=omission.name, is_optional=True, annotation="str | None")
    name = quoted(source, string(variable)) if string(variable) else dotted(variable)
    is_in_reach = use.scope.module is function.module
    if not string(variable) and not (is_in_reach and use.scope.owner_of(name.partition(".")[0]) is function.module):
        constant = _names(omission).constant(use.scope, variable)
        if not constant:
            raise refusal(omission, "is named by an expression that is not in scope at the lookup")
        name = quoted(source, constant)
    if (
        is_in_reach
        and reader.split(".")[-1] != "pop"
        and use.scope.owner_of(reader.partition(".")[0]) is function.module
    ):
        return found._replace(text=f"{reader}({name})")
    return found._replace(text=f"os.environ.get({name})", imports=("os",))
