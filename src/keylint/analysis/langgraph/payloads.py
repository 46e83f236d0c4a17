"""What kind of object a payload is, and whether it can take one more field."""

import ast
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import chain, count

from keylint.analysis.langgraph.distinct import elements
from keylint.analysis.langgraph.fan_outs import FanOut
from keylint.analysis.langgraph.graphs import Action, Graphs
from keylint.analysis.semantic.expressions import Term
from keylint.analysis.semantic.resolver import Names
from keylint.analysis.semantic.scopes import Class, Function, Scope
from keylint.analysis.semantic.syntax import dotted, last_name, string
from keylint.analysis.semantic.values import alternatives, declared_type

_DICT_CALLS = frozenset({"dict", "model_dump", "asdict", "_asdict", "to_dict", "vars", "OrderedDict"})
_DICT_TYPES = frozenset({"dict", "Dict", "Mapping", "MutableMapping", "TypedDict", "MessagesState", "AgentState"})
_DEEPEST = 4


def is_dict(fan_out: FanOut) -> bool:
    """From how the payload is made or, failing that, from how the node reads it."""
    names = fan_out.facts.names
    made = alternatives(names, fan_out.payload)
    if all(_is_dict(fan_out, each, _DEEPEST) for each in made):
        return True
    actions = [worker.action for worker in fan_out.workers] if fan_out.node_names else []
    return bool(actions) and all(
        action and _is_used_as_dict(names, action.function, action.state) for action in actions
    )


def entries(fan_out: FanOut) -> dict[str, Term]:
    """The fields that are written out where the payload is made."""
    made, *others = alternatives(fan_out.facts.names, fan_out.payload)
    match None if others else made.node:
        case ast.Dict(keys=keys, values=values):
            return {string(key): made.to(value) for key, value in zip(keys, values, strict=True) if string(key)}
        case ast.Call(keywords=keywords):
            return {keyword.arg: made.to(keyword.value) for keyword in keywords if keyword.arg}
    return {}


def is_typed_dict(names: Names, scope: Scope, node: ast.expr) -> bool:
    meaning = names.meaning(scope, node)
    return isinstance(meaning, Class) and _is_dict_class(names, meaning)


def rejects_new_fields(action: Action) -> bool:
    """`Job(**payload)` raises on a field that `Job` does not have."""
    return any(
        keyword.arg is None and dotted(keyword.value) == action.state
        for node in ast.walk(action.function.node)
        if isinstance(node, ast.Call) and last_name(node.func) not in ("dict", "format")
        for keyword in node.keywords
    )


def unused_fields(fan_out: FanOut) -> Iterator[str]:
    """Names for a position that nothing here uses. One that a schema declares could make parallel writes clash."""
    names = fan_out.facts.names
    scopes = [fan_out.scope, fan_out.payload.scope, *(each.scope for each in alternatives(names, fan_out.payload))]
    scopes += (worker.action.function for worker in fan_out.workers if worker.action)
    schemas = [fan_out.facts.once(Graphs).schema(scope) for scope in scopes]
    schemas += (names.class_of(scope, ast.Name(name)) for scope in scopes for name in _parameters(scope))
    classes = [cls for module in {scope.module for scope in scopes} for cls in module.classes]
    classes += (above for schema in schemas if schema for above in names.lineage(schema))
    taken: list[Container[str]] = [cls.annotations for cls in classes]
    taken += (_names_and_texts(code) for scope in set(scopes) for code in _code_of(scope, fan_out))
    candidates = chain(["slot", "position", "send_index"], (f"slot{number}" for number in count(2)))
    return (name for name in candidates if not any(name in used for used in taken))


def _parameters(scope: Scope) -> list[str]:
    return list(scope.parameters) if isinstance(scope, Function) else []


def _code_of(scope: Scope, fan_out: FanOut) -> list[ast.AST]:
    """Of a module, only what makes the fan-out or may be its payload."""
    if isinstance(scope, Function):
        return [scope.node]
    tables = [value for values in scope.outline.assigned.values() for value in values if isinstance(value, ast.Dict)]
    return [fan_out.loops[0].extent, *tables]


@lru_cache(maxsize=8)
def _names_and_texts(code: ast.AST) -> set[str]:
    found = set()
    for node in ast.walk(code):
        match node:
            case ast.Name(id=name) | ast.arg(arg=name) | ast.keyword(arg=str(name)) | ast.Constant(value=str(name)):
                found.add(name)
    return found


def _is_dict(fan_out: FanOut, term: Term, depth: int) -> bool:
    names = fan_out.facts.names

    def holds(node: ast.expr) -> bool:
        return depth > 0 and all(_is_dict(fan_out, each, depth - 1) for each in alternatives(names, term.to(node)))

    match term.node:
        case ast.Dict() | ast.DictComp():
            return True
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return holds(left) or holds(right)
        case ast.Call(func=ast.Attribute(value=inner, attr="copy"), args=[]):
            return holds(inner)
        case ast.Call(func=func, args=[inner]) if last_name(func) in ("copy", "deepcopy"):
            return holds(inner)
        case ast.Call(func=func):
            return last_name(func) in _DICT_CALLS or is_typed_dict(names, term.scope, func)
    name = dotted(term.node)
    for loop in fan_out.loops if term.scope is fan_out.scope else ():
        if loop.target and loop.iterable and dotted(loop.target) == name and depth:
            return _holds_dicts(fan_out, term.to(loop.iterable), depth - 1)
    return isinstance(term.scope, Function) and _is_used_as_dict(names, term.scope, name)


def _holds_dicts(fan_out: FanOut, iterable: Term, depth: int) -> bool:
    names = fan_out.facts.names
    declared = declared_type(names, iterable, fan_out.facts.once(Graphs).schema(fan_out.scope))
    if declared and isinstance(declared.node, ast.Subscript):
        return _is_dict_type(names, declared.to(declared.node.slice))
    items = [each for item in elements(names, iterable) for each in alternatives(names, item)]
    return bool(items) and all(_is_dict(fan_out, item, depth) for item in items)


def _is_used_as_dict(names: Names, function: Function, name: str) -> bool:
    declared = declared_type(names, Term(ast.Name(name), function)) if name.isidentifier() else None
    if declared and _is_dict_type(names, declared):
        return True
    for node in ast.walk(function.node):
        match node:
            case ast.Subscript(value=holder, slice=key) | ast.Call(func=ast.Attribute(holder, "get"), args=[key, *_]):
                if name and dotted(holder) == name and string(key):
                    return True
    return False


def _is_dict_type(names: Names, annotation: Term) -> bool:
    return last_name(annotation.node) in _DICT_TYPES or is_typed_dict(names, annotation.scope, annotation.node)


def _is_dict_class(names: Names, cls: Class) -> bool:
    return any(last_name(base) in _DICT_TYPES for above in names.lineage(cls) for base in above.node.bases)
