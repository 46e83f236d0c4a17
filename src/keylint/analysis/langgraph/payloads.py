"""What kind of object a payload is, and whether it can take one more field."""

import ast
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import chain, count

from keylint.analysis.langgraph.distinct import elements
from keylint.analysis.langgraph.fan_outs import FanOut
from keylint.analysis.langgraph.graphs import Graphs
from keylint.analysis.langgraph.records import is_record, record_class
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class, Function, Scope
from keylint.analysis.semantic.syntax import dotted, last_name, string
from keylint.analysis.semantic.values import alternatives, declared_type

_DICT_CALLS = frozenset({"dict", "model_dump", "asdict", "_asdict", "to_dict", "vars", "OrderedDict"})
_DICT_TYPES = frozenset({"dict", "Dict", "Mapping", "MutableMapping", "TypedDict", "MessagesState", "AgentState"})
_DEEPEST = 4


def is_dict(fan_out: FanOut) -> bool:
    """From how the payload is made or, failing that, from how the node reads it."""
    resolver = fan_out.facts.resolver
    made = alternatives(resolver, fan_out.payload)
    if all(_is_dict(fan_out, each, _DEEPEST) for each in made):
        return True
    actions = [worker.action for worker in fan_out.workers] if fan_out.node_names else []
    return bool(actions) and all(
        action and _is_used_as_dict(resolver, action.function, action.state) for action in actions
    )


def item_class(fan_out: FanOut) -> Class | None:
    """The dataclass or model of the items, where a loop sends them as they are."""
    resolver, payload = fan_out.facts.resolver, fan_out.payload
    loops = (loop for loop in fan_out.loops if loop.target and dotted(loop.target) == dotted(payload.node) != "")
    iterable = next((payload.to(loop.iterable) for loop in loops if loop.iterable and not payload.call_stack), None)
    if not iterable:
        return None
    declared = declared_type(resolver, iterable, fan_out.facts.once(Graphs).schema(fan_out.scope))
    if declared and isinstance(declared.node, ast.Subscript):
        classes = {resolver.resolve(declared.scope, declared.node.slice)}
    else:
        classes = {record_class(resolver, item.resolved()) for item in elements(resolver, iterable)}
    cls = classes.pop() if len(classes) == 1 else None
    return cls if isinstance(cls, Class) and is_record(resolver, cls) else None


def is_typed_dict(resolver: Resolver, scope: Scope, node: ast.expr) -> bool:
    meaning = resolver.resolve(scope, node)
    return isinstance(meaning, Class) and _is_dict_class(resolver, meaning)


def unused_fields(fan_out: FanOut, *wishes: str) -> Iterator[str]:
    """Names for a field that nothing here uses. One that a schema declares could make parallel writes clash."""
    resolver = fan_out.facts.resolver
    scopes = [fan_out.scope, fan_out.payload.scope, *(each.scope for each in alternatives(resolver, fan_out.payload))]
    scopes += (worker.action.function for worker in fan_out.workers if worker.action)
    schemas = [fan_out.facts.once(Graphs).schema(scope) for scope in scopes]
    schemas += (resolver.class_of(scope, ast.Name(name)) for scope in scopes for name in _parameters(scope))
    classes = [cls for module in {scope.module for scope in scopes} for cls in module.classes]
    schemas += (each for worker in fan_out.workers for each in (worker.own_schema, worker.graph.schema))
    classes += (above for schema in schemas if schema for above in resolver.mro(schema))
    taken: list[Container[str]] = [cls.annotations for cls in classes]
    taken += (names_and_texts(code) for scope in set(scopes) for code in _code_of(scope, fan_out))
    candidates = chain(wishes, (f"{wishes[0]}{number}" for number in count(2)))
    return (name for name in candidates if not any(name in used for used in taken))


def _parameters(scope: Scope) -> list[str]:
    return list(scope.parameters) if isinstance(scope, Function) else []


def _code_of(scope: Scope, fan_out: FanOut) -> list[ast.AST]:
    """Of a module, only what makes the fan-out or may be its payload."""
    if isinstance(scope, Function):
        return [scope.node]
    tables = [
        value for values in scope.statement_index.assigned.values() for value in values if isinstance(value, ast.Dict)
    ]
    return [fan_out.loops[0].extent, *tables]


@lru_cache(maxsize=8)
def names_and_texts(code: ast.AST) -> set[str]:
    found = set()
    for node in ast.walk(code):
        match node:
            case ast.Name(id=name) | ast.arg(arg=name) | ast.keyword(arg=str(name)) | ast.Constant(value=str(name)):
                found.add(name)
    return found


def _is_dict(fan_out: FanOut, expr: ScopedExpr, depth: int) -> bool:
    resolver = fan_out.facts.resolver

    def holds(node: ast.expr) -> bool:
        return depth > 0 and all(_is_dict(fan_out, each, depth - 1) for each in alternatives(resolver, expr.to(node)))

    match expr.node:
        case ast.Dict() | ast.DictComp():
            return True
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return holds(left) or holds(right)
        case ast.Call(func=ast.Attribute(value=inner, attr="copy"), args=[]):
            return holds(inner)
        case ast.Call(func=func, args=[inner]) if last_name(func) in ("copy", "deepcopy"):
            return holds(inner)
        case ast.Call(func=func):
            return last_name(func) in _DICT_CALLS or is_typed_dict(resolver, expr.scope, func)
    name = dotted(expr.node)
    for loop in fan_out.loops if expr.scope is fan_out.scope else ():
        if loop.target and loop.iterable and dotted(loop.target) == name and depth:
            return _holds_dicts(fan_out, expr.to(loop.iterable), depth - 1)
    return isinstance(expr.scope, Function) and _is_used_as_dict(resolver, expr.scope, name)


def _holds_dicts(fan_out: FanOut, iterable: ScopedExpr, depth: int) -> bool:
    resolver = fan_out.facts.resolver
    declared = declared_type(resolver, iterable, fan_out.facts.once(Graphs).schema(fan_out.scope))
    if declared and isinstance(declared.node, ast.Subscript):
        return _is_dict_type(resolver, declared.to(declared.node.slice))
    items = [each for item in elements(resolver, iterable) for each in alternatives(resolver, item)]
    return bool(items) and all(_is_dict(fan_out, item, depth) for item in items)


def _is_used_as_dict(resolver: Resolver, function: Function, name: str) -> bool:
    declared = declared_type(resolver, ScopedExpr(ast.Name(name), function)) if name.isidentifier() else None
    if declared and _is_dict_type(resolver, declared):
        return True
    for node in ast.walk(function.node):
        match node:
            case ast.Subscript(value=holder, slice=key) | ast.Call(func=ast.Attribute(holder, "get"), args=[key, *_]):
                if name and dotted(holder) == name and string(key):
                    return True
    return False


def _is_dict_type(resolver: Resolver, annotation: ScopedExpr) -> bool:
    return last_name(annotation.node) in _DICT_TYPES or is_typed_dict(resolver, annotation.scope, annotation.node)


def _is_dict_class(resolver: Resolver, cls: Class) -> bool:
    return any(last_name(base) in _DICT_TYPES for above in resolver.mro(cls) for base in above.node.bases)
