"""The code in a worker that would raise on one more field in its payload."""

import ast
from collections.abc import Iterator

from keylint.analysis.langgraph.actions import defined
from keylint.analysis.langgraph.records import is_pydantic
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class, Function
from keylint.analysis.semantic.syntax import arguments, dotted, last_name, string

_VALIDATING = frozenset(
    {"model_validate", "parse_obj", "validate", "validate_python", "load", "from_dict", "structure"}
)
_DEEPEST = 2


def rejections(resolver: Resolver, function: Function, name: str, depth: int = _DEEPEST) -> Iterator[ScopedExpr]:
    """The calls that take a dict parameter whole, and are not seen to accept a field that they do not know."""
    for node in ast.walk(function.node):
        if not isinstance(node, ast.Call):
            continue
        here = ScopedExpr(node, function)
        given = [each for each in arguments(node) if _is_whole(here.to(each), name)]
        call = resolver.call(function, node) if given else None
        if any(keyword.arg is None and keyword.value in given for keyword in node.keywords):
            takes_any = last_name(node.func) in ("dict", "format") or (call and call.callee.node.args.kwarg)
            if not takes_any and not _ignores_extras(resolver, here.to(node.func)):
                yield here
        elif call and depth:
            for parameter in (each for each, values in call.arguments.items() if values[0] in given):
                yield from rejections(resolver, call.callee, parameter, depth - 1)
        elif given and last_name(node.func) in _VALIDATING:
            model = node.func.value if isinstance(node.func, ast.Attribute) else node.func
            if not _ignores_extras(resolver, here.to(model)):
                yield here


def _is_whole(expr: ScopedExpr, name: str) -> bool:
    match expr.resolved().node:
        case ast.Dict(keys=keys, values=values):
            return any(key is None and dotted(value) == name for key, value in zip(keys, values, strict=True))
        case ast.Call(func=ast.Name(id="dict"), args=[whole]) | ast.Call(func=ast.Attribute(whole, "copy")) | whole:
            return dotted(whole) == name


def _ignores_extras(resolver: Resolver, model: ScopedExpr) -> bool:
    """A pydantic model does, unless it or a base says `extra="forbid"` in some way or is out of sight."""
    cls = defined(resolver, model)
    if not isinstance(cls, Class) or not is_pydantic(resolver, cls):
        return False
    for above in resolver.mro(cls):
        if any(last_name(base) != "BaseModel" and not resolver.resolve(above, base) for base in above.node.bases):
            return False
        settings: list[ast.AST] = [*above.node.keywords, *(each.statement for each in above.bindings.get("Config", ()))]
        for binding in above.bindings.get("model_config", ()):
            settings += (each.node for each in resolver.values(above, binding.value)) if binding.value else ()
            settings.append(binding.statement)
        if any("forbid" in (string(node), last_name(node)) for each in settings for node in ast.walk(each)):
            return False
    return True
