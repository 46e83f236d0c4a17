"""Expressions that read, at the lookup, the state that a value depends on besides its arguments."""

import ast

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.coverage.request_parts import RequestRead, request_read
from keylint.analysis.dataflow.access_paths import AccessPath
from keylint.analysis.models import web_frameworks as web
from keylint.analysis.models.vocabulary import ENTITIES, IDENTIFIERS, ends_in
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Variable
from keylint.analysis.semantic.syntax import dotted, string
from keylint.fixes.editing.builder import quoted
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.hashability import by_field, described
from keylint.fixes.keys.input_types import by_use, identified, parsed, refusal

_QUERY_TEXTS = {
    ".GET": "{}.GET.urlencode()",
    ".args": "{}.query_string",
    ".query_string": "{}.query_string",
    ".query_params": "str({}.query_params)",
}


def ambient_input(omission: MissingInput) -> KeyComponent:
    function, use, name = omission.site.function, omission.use, omission.name
    module = function.module
    if omission.input.kind == "environment":
        return _environment(omission)
    first = name.partition(".")[0].partition("[")[0]
    if function.owner_of(first) is not module or omission.input.owner is not module:
        raise refusal(omission, f"is not in scope in `{function.name}`")
    node = parsed(omission, name)
    if omission.ambient and omission.ambient.description == "context variable":
        variable = omission.coverage.facts.resolver.resolve(module, node)
        made = [value.node for value in variable.values] if isinstance(variable, Variable) else []
        has_default = any(isinstance(call, ast.Call) and call.keywords for call in made)
        return KeyComponent(f"{name}.get({'' if has_default else None})", label=name)
    if omission.ambient and omission.ambient.description == "thread-local" and isinstance(node, ast.Attribute):
        # Another thread may not have set it.
        text = f"getattr({ast.unparse(node.value)}, {quoted(module.source, node.attr)}, None)"
        found = identified(omission, KeyComponent("", is_optional=True), name)
        if found.freezer.startswith("{}."):
            text = f"getattr({text}, {quoted(module.source, found.freezer[3:])}, None)"
        return KeyComponent(text, label=name, printer=None if found.printer is None else "")
    if isinstance(node, ast.Subscript):
        return KeyComponent(f"{ast.unparse(node.value)}.get({quoted(module.source, string(node.slice))})", label=name)
    found = described(omission.coverage.facts.resolver, ScopedExpr(node, use.scope.module))
    return by_use(found, omission, omission.input, omission.reads)._replace(text=name, is_optional=found.is_optional)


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
        constant = omission.coverage.facts.resolver.constant(use.scope, variable)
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


def request_input(omission: MissingInput) -> KeyComponent | None:
    """For a part of the current web request, or of the state that a framework keeps beside it."""
    ambient, function = omission.ambient, omission.site.function
    if ambient and ambient.getter:
        return _by_getter(omission, ambient.getter)
    found = read_of_request(omission)
    if not found or not found.parts or not ambient or (found.source.path == () and found.source.kind == "parameter"):
        return None
    source, name = found.source, omission.name
    if function.owner_of(source.name) is not source.owner:
        raise refusal(omission, f"is not in scope in `{function.name}`")
    holder, step = source._replace(path=source.path[:-1]).text, "".join(source.path[-1:])
    part, is_django = found.parts[-1], step in (".GET", ".user") and source.kind != "global"
    if step.startswith("['"):
        reader = "getlist" if f"{holder}.getlist(" in function.module.source.text else "get"
        return KeyComponent(f"{holder}.{reader}({quoted(function.module.source, step[2:-2])})", label=name)
    if part.part in ("user", "tenant", "state") and step not in (".auth", ".authorization", ".auser()"):
        return _identity(omission, source, is_django=is_django)
    if part.part == "query" and len(found.parts) == 1 and step in _QUERY_TEXTS:
        return KeyComponent(_QUERY_TEXTS[step].format(holder), "text", label=name, may_raise=True)
    if all(each.part in ("language", *web.URL) for each in found.parts) and step[1:].removesuffix("()").isidentifier():
        return KeyComponent(source.text, "text", may_raise=True, marks="-_" if step == ".LANGUAGE_CODE" else None)
    raise refusal(omission, "is used as a whole, and has no field that stands for all of it")


def read_of_request(omission: MissingInput) -> RequestRead | None:
    site, resolver = omission.site, omission.coverage.facts.resolver
    is_view = site.decoration and site.decoration.row.caches_responses
    reads = (request_read(resolver, read.input, site.function if is_view else None) for read in omission.reads)
    return next(filter(None, reads), None)


def _identity(omission: MissingInput, source: AccessPath, *, is_django: bool) -> KeyComponent:
    """The field that says who is asking."""
    function, text = omission.site.function, source.text
    if function.qualify(ast.Name(source.name)).startswith(("flask_login.", "flask_security.")) and not source.path:
        # An anonymous user has this method too, and no other field.
        return KeyComponent(f"{text}.get_id()", "text", label=text, marks="-_", may_raise=True)
    if ends_in(source.last_name, IDENTIFIERS):
        return KeyComponent(text, may_raise=True)
    found = identified(omission, KeyComponent(""), text)
    found = by_field("pk") if is_django and not found.freezer else found
    if not found.freezer and (found.printer is None or ends_in(text, ENTITIES)):
        raise refusal(omission, "is an object, and none of its fields is known to identify it")
    return found._replace(text=text, may_raise=True)


def _by_getter(omission: MissingInput, getter: str) -> KeyComponent:
    function = omission.site.function
    package, _, name = getter.rpartition(".")
    holders = (each for each in function.module.bindings if function.qualify(ast.Name(each)) in (getter, package))
    holder = next(holders, "")
    called = f"{holder}.{name}" if function.qualify(ast.Name(holder)) == package else holder or name
    found = KeyComponent(f"{called}()", label=omission.name, imports=() if holder else (getter,), may_raise=True)
    if name == "get_current_user":
        return found._replace(text=f"getattr({found.text}, {quoted(function.module.source, 'pk')}, None)", marks="-")
    return found._replace(sort="text", marks="-_") if name in ("get_language", "get_locale") else found
