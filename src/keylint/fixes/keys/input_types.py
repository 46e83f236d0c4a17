"""In which form a missing input can enter a key, from all that is known of its type."""

import ast
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import AccessPath, DependenceSet, Role
from keylint.analysis.models.vocabulary import CONNECTIONS, ENTITIES, HANDLES, IDENTIFYING_FIELDS, ends_in, is_secret
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.scopes import Function, Module
from keylint.analysis.semantic.syntax import dotted, last_name, string
from keylint.analysis.semantic.types import PLAIN, bare_type
from keylint.fixes.editing.builder import quoted
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.hashability import BY_REPR, CONTAINERS, LOOSE_MAPPING, by_field, described, guessed, narrowed
from keylint.fixes.plan import NoFix

_COLLECTIONS = frozenset({"list", "dict", "map", "mapping", "metadata", "payload"})


IS_A_CONNECTION = "is a session or a connection, which has no value that a key could hold"


_MOST_CALLERS = 20


_DJANGO = re.compile(r"^(?:from|import) (?:django|rest_framework)\b", re.MULTILINE)
_BUILTIN_MEMBERS = frozenset(
    name for kind in (str, bytes, int, float, list, dict, set, Path, datetime) for name in dir(kind)
) - {"name", "parent", "owner", "group", "open", "date", "time"}


COARSE = ("none", "truth")


def refusal(omission: MissingInput, reason: str) -> NoFix:
    """The reason is the rest of a sentence about the input."""
    return NoFix(f"`{omission.name}` {reason}", omission.use.scope, omission.use.node)


def parsed(omission: MissingInput, text: str) -> ast.expr:
    try:
        return ast.parse(text, mode="eval").body
    except SyntaxError:
        raise refusal(omission, "has no spelling of its own at the lookup") from None


def typed(omission: MissingInput, part: AccessPath, reads: DependenceSet) -> KeyComponent:
    """From its declaration, from what callers pass, and from the way in which the value reads it."""
    site, resolver = omission.site, omission.coverage.facts.resolver
    expr = ScopedExpr(parsed(omission, part.text), site.function)
    found = described(resolver, expr, at=site.function.body[0] if site.decoration else site.node)
    if part.owner is site.function and part.kind == "parameter" and not part.path and not part.is_receiver:
        found = _as_passed(omission, found, part.name)
    found = by_use(found, omission, part, reads)
    if found.sort == "mapping" and _is_order_read(site.function, part.text):
        found = _in_order(found)
    if found.sort == "unknown" and _is_only_tested(omission, part):
        return found._replace(printer="bool({})", marks="", is_optional=False)
    if found.sort not in ("unknown", "object") or (found.sort == "unknown" and _is_used_as_text(omission)):
        return found
    declared = resolver.annotation(site.function, expr.node)
    names = [part.last_name, *([last_name(bare_type(declared.node))] if declared else [])]
    if any(ends_in(name, CONNECTIONS) for name in names) and not (found.freezer and declared):
        return found._replace(unfit=IS_A_CONNECTION)
    if part.last_name == "request" and not found.freezer:
        return found._replace(unfit="is a new object for each call, so no entry would be found again")
    is_handle = found.sort == "unknown" and ends_in(part.last_name, HANDLES) and not is_secret(part.last_name)
    if is_handle or (part.is_receiver and not part.path):
        # Such an object prints as its address, which means nothing to another process or after it is gone.
        return found._replace(printer=None)
    return found if found.printer or found.freezer else identified(omission, found, part.text)


def _holders_of_reads(omission: MissingInput) -> Iterator[ast.AST]:
    """The node around each read of the input."""
    for scope in dict.fromkeys(expr.scope for expr in omission.reads.values()):
        parents = parents_in(scope)
        reads = [expr.node for read, expr in omission.reads.items() if read.input == omission.input]
        yield from (parents[node] for node in reads if node in parents)


def _is_used_as_text(omission: MissingInput) -> bool:
    """Then a `database` or an `engine` is the name of one, and not the thing itself."""
    return any(
        isinstance(holder, ast.FormattedValue) or any(map(string, getattr(holder, "comparators", ())))
        for holder in _holders_of_reads(omission)
    )


def _is_only_tested(omission: MissingInput, part: AccessPath) -> bool:
    """Whether it is a switch: nothing but its truth counts, whatever its type."""
    is_own = all(expr.scope is omission.site.function and not expr.call_stack for expr in omission.reads.values())
    tests = (
        (isinstance(user, ast.UnaryOp) and isinstance(user.op, ast.Not))
        or (isinstance(user, ast.IfExp) and part.text not in (dotted(user.body), dotted(user.orelse)))
        or isinstance(user, ast.If)
        for user in _users_of(omission, part.text)
    )
    is_parameter = part.text in omission.site.function.parameters and not is_secret(part.text)
    return is_own and is_parameter and all(tests)


def is_used_as_secret(omission: MissingInput) -> bool:
    """As in `api_key=value`, or under a secret's name in a dict."""
    nodes = {expr.node for expr in omission.reads.values()}
    for holder in _holders_of_reads(omission):
        pairs = zip(holder.keys, holder.values, strict=True) if isinstance(holder, ast.Dict) else ()
        names = [string(key) for key, value in pairs if value in nodes]
        if any(map(is_secret, [holder.arg or ""] if isinstance(holder, ast.keyword) else names)):
            return True
    return False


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


def by_use(found: KeyComponent, omission: MissingInput, part: AccessPath, reads: DependenceSet) -> KeyComponent:
    """Where nothing is declared, the way in which the value reads it may still show a container."""
    own = [read for read in reads if part.holds(read.input)]
    steps = {read.input.path[len(part.path)] for read in own if read.input != part}
    is_optional = found.is_optional or any(read.projection in COARSE for read in own)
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
    is_object = Role.CALLED in omission.roles or bool(_fields_read(omission, part.text))
    if is_walked or (is_plural and not found.is_hashable and not is_object):
        # It may be a list, a dict or a string, and its items may be anything.
        return BY_REPR
    return found


def identified(omission: MissingInput, found: KeyComponent, text: str) -> KeyComponent:
    """For an object of unknown class, which may print as its address or as a label that others share."""
    module = omission.site.function.module
    fields = _fields_read(omission, text)
    # The module's other functions mean the same kind of thing by the same name.
    spelled = (
        name for name in IDENTIFYING_FIELDS if re.search(rf"(?<![\w.]){re.escape(text)}\.{name}\b", module.source.text)
    )
    if identifier := next((name for name in IDENTIFYING_FIELDS if name in fields), None) or next(spelled, None):
        return by_field(identifier)._replace(is_optional=found.is_optional)
    is_entity = ends_in(text, ENTITIES) or any(_is_relation(module, parent) for parent in _users_of(omission, text))
    if is_entity and _DJANGO.search(module.source.text):
        if fields or found.sort != "unknown" or "request" in text:
            return by_field("pk")._replace(is_optional=found.is_optional)
        # A query takes a row or its key alike.
        either = f"getattr({{0}}, {quoted(module.source, 'pk')}, {{0}})"
        return found._replace(freezer=either, printer=either, is_optional=False)
    return found._replace(printer=None) if fields else found


def _users_of(omission: MissingInput, text: str) -> Iterator[ast.AST]:
    """The node around each place that spells it, in the site's function and in those that read the input."""
    scopes = dict.fromkeys((omission.site.function, *(expr.scope for expr in omission.reads.values())))
    return (parent for scope in scopes for node, parent in parents_in(scope).items() if dotted(node) == text)


def _fields_read(omission: MissingInput, text: str) -> set[str]:
    """Those that no string, number or container has."""
    fields = {parent.attr for parent in _users_of(omission, text) if isinstance(parent, ast.Attribute)}
    paths = (read.input.text for read in omission.reads if read.input.text.startswith(f"{text}."))
    return (fields | {re.split(r"\W", path.removeprefix(f"{text}."))[0] for path in paths}) - _BUILTIN_MEMBERS


def _is_relation(module: Module, use: ast.AST) -> bool:
    """Whether it is a keyword argument that is named after a class which the module imports, as in `author=author`."""
    return isinstance(use, ast.keyword) and module.binds((use.arg or "").title().replace("_", ""))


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
