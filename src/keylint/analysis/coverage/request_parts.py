"""Which part of the current web request an access path leads to."""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from keylint.analysis.dataflow.access_paths import AccessPath
from keylint.analysis.models import web_frameworks as web
from keylint.analysis.models.web_frameworks import Part
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function, Module, imported_name
from keylint.analysis.semantic.syntax import last_name, string


class RequestPart(NamedTuple):
    """A part of the request, or something in it: `request.GET["q"]` and `request.args.get("q")` are equal."""

    part: Part
    fields: tuple[str, ...] = ()

    def holds(self, other: "RequestPart") -> bool:
        return self.part == other.part and self.fields == other.fields[: len(self.fields)]


class RequestRead(NamedTuple):
    parts: list[RequestPart]
    """Empty for the request as a whole."""
    source: AccessPath
    """The access path as far as the part, such as `self.request.user` or `request.GET['q']`."""
    reader: web.Reader | None = None


def request_read(resolver: Resolver, read: AccessPath, view: Function | None = None) -> RequestRead | None:
    """In a `view`, the first parameter is the request, whatever it is called."""
    if read.kind == "global" and isinstance(read.owner, Module):
        return _of_global(read, read.owner)
    function = read.owner
    if read.kind != "parameter" or not isinstance(function, Function) or read.name not in function.parameters:
        return None
    if function is view and read.name == next((name for name in view.parameters if name != view.receiver), ""):
        return _of_request(read, 0)
    if (depth := _request_depth(function, read)) is not None:
        return _of_request(read, depth)
    part = web.part_named(read.name)
    if part and parameter_marker(resolver, function, read.name) in web.DEPENDENCY_MARKERS:
        return RequestRead([RequestPart(part, _fields(read.path))], read.root)
    return None


def parts_mentioned(function: Function) -> set[Part]:
    """The parts that a function, or one nested in it, reads in any way. This is all that can be said of a wrapper."""
    found: set[Part] = set()
    for node in (node for statement in function.body for node in ast.walk(statement)):
        if isinstance(node, ast.Name | ast.Attribute):
            name = function.qualify(node)
            found.update(filter(None, [web.PROXIES.get(name), web.part_named(last_name(node))]))
            found.update([web.READERS[name].part] if name in web.READERS else [])
        if isinstance(node, ast.Attribute) and last_name(node.value) in web.REQUEST_NAMES:
            found.update(web.REQUEST_MEMBERS.get(node.attr) or web.REQUEST_MEMBERS.get(f"{node.attr}()", ()))
    return found


def header_part(name: str) -> RequestPart:
    name = web.header_name(name)
    if name in web.HEADERS:
        return RequestPart(web.HEADERS[name])
    return RequestPart("headers", (name,))


def parameter_marker(resolver: Resolver, function: Function, name: str) -> str:
    """`Depends`, `Header` or the like, from a FastAPI parameter's default, its annotation or an alias of that."""
    annotation, scope = function.parameters[name].annotation, function.parent or function
    declared = [function.defaults.get(name), annotation]
    if isinstance(annotation, ast.Name) and _uses_a_framework(function.module):
        declared += (value.node for value in resolver.values(scope, annotation))
    calls = (node for each in declared if each for node in ast.walk(each) if isinstance(node, ast.Call))
    markers = (*web.DEPENDENCY_MARKERS, *web.PARAMETER_SOURCES)
    return next((last_name(call) for call in calls if last_name(call) in markers), "")


def is_request_parameter(function: Function, name: str) -> bool:
    """By its annotation if it has one, else by its name."""
    annotation = function.parameters[name].annotation
    if annotation is None:
        return name in web.REQUEST_NAMES
    scope = function.parent or function
    names = [scope.qualify(node) or string(node) for node in ast.walk(annotation) if isinstance(node, ast.expr)]
    return any(
        "HttpRequest" in each or (each.endswith("Request") and each.partition(".")[0] in web.PACKAGES) for each in names
    )


def _request_depth(function: Function, read: AccessPath) -> int | None:
    """How many steps lead from a parameter to the request: one in `self.request` and in `context["request"]`."""
    fields = _fields(read.path)
    if is_request_parameter(function, read.name):
        if function.parameters[read.name].annotation:
            return 0
        depth = 0
    elif "request" in fields[:2]:
        depth = fields.index("request") + 1
    else:
        return None
    is_web = _uses_a_framework(function.module) or not web.DJANGO_MEMBERS.isdisjoint(fields[depth : depth + 1])
    return depth if is_web else None


def _uses_a_framework(module: Module) -> bool:
    imported = (imported_name(found[0]) for found in module.bindings.values())
    return any(
        name.partition(".")[0].partition("_")[0] in web.PACKAGES or "rest_framework" in name for name in imported
    )


def _of_global(read: AccessPath, module: Module) -> RequestRead | None:
    if reader := web.READERS.get(read.name.removesuffix("()")):
        is_getter = reader.getter == read.name.removesuffix("()") and reader.part == "user"
        return RequestRead([RequestPart(reader.part, _fields(read.path) if is_getter else ())], read.root, reader)
    name = module.qualify(ast.Name(read.name))
    for depth in range(min(len(read.path), 1) + 1):
        full_name = name + "".join(read.path[:depth])
        if full_name in web.REQUEST_PROXIES:
            return _of_request(read, depth)
        if full_name in web.PROXIES:
            return _of_parts(read, depth, [web.PROXIES[full_name]])
    return None


def _of_request(read: AccessPath, depth: int) -> RequestRead | None:
    member, *rest = _fields(read.path[depth:]) or ("",)
    if not member:
        return RequestRead([], read)
    if member == "url" and rest and rest[0] in web.URL_MEMBERS:
        return _of_parts(read, depth + 2, [web.URL_MEMBERS[rest[0]]])
    if member in web.REQUEST_MEMBERS:
        return _of_parts(read, depth + 1, web.REQUEST_MEMBERS[member])
    # Middleware sets attributes of its own, such as `request.organization`.
    return _of_parts(read, depth, ["state"]) if web.part_named(member) else None


def _of_parts(read: AccessPath, depth: int, parts: Iterable[Part]) -> RequestRead:
    fields = _fields(read.path[depth:])
    found = [each for part in parts for each in _refined(part, fields)]
    is_by_field = any(part in ("state", "headers", "cookies", "query", "body", "session") for part in parts)
    is_by_field = is_by_field and fields[:1] != ("*",)
    return RequestRead(found, read._replace(path=read.path[: depth + is_by_field]))


def _refined(part: Part, fields: tuple[str, ...]) -> Iterator[RequestPart]:
    """`g.user`, `session["user_id"]` and the `Authorization` header are all the user."""
    if not fields or fields[0] == "*":
        yield RequestPart(part)
    elif part == "headers":
        yield header_part(fields[0])
    elif part in ("state", "session") and (named := web.part_named(fields[0])):
        yield RequestPart(named, fields[1:])
    else:
        yield RequestPart(part, fields)


def _fields(path: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(step.strip(".[]'\"") for step in path)
