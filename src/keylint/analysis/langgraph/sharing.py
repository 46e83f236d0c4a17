"""Objects that all the payloads of a fan-out share while its loop goes on changing them."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from keylint.analysis.dataflow.access_paths import is_taint_source
from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.fan_outs import FanOut
from keylint.analysis.langgraph.loops import Loop
from keylint.analysis.langgraph.payloads import is_typed_dict
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.reaching_definitions import Definition
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import arguments, dotted, expressions, last_name, string, targets, unwrap, within

Path = tuple[str, ...]
"""A variable and the steps from it to an object."""
Kind = Literal["dict", "list", "set", "object"]

_METHODS: dict[str, Kind] = {"update": "dict", "append": "list", "extend": "list", "insert": "list", "add": "set"}
_MOST_ALIASES = 8


class PayloadMutation(NamedTuple):
    target: ast.expr
    """The object that is changed."""
    kind: Kind
    overwrites: bool
    """As opposed to adding to what earlier turns put in."""
    operands: list[ast.expr]
    node: ast.expr | ast.stmt


class Exposure(NamedTuple):
    node: ast.expr
    """What hands the object to the payload."""
    path: Path
    is_nested: bool
    copy: ast.expr | None = None
    """A shallow copy on the way, which shares only what is inside the object."""


class Sharing(NamedTuple):
    exposure: Exposure
    mutation: PayloadMutation
    is_deep: bool
    """Whether the change is to something inside the exposed object."""


Changes = dict[str, list[tuple[Path, PayloadMutation]]]
"""The changes that a loop makes to objects from before it, by variable."""


def _changes_by_loop(_: Facts) -> dict[tuple[Loop, tuple[Loop, ...]], Changes]:
    return {}


def shared_objects(fan_out: FanOut) -> list[Sharing]:
    found: dict[ast.expr, Sharing] = {}
    if isinstance(fan_out.scope, Function):
        for loop in fan_out.loops:
            for sharing in _Turn(fan_out, fan_out.scope, loop).sharings():
                if sharing.is_deep or sharing.exposure.node not in found:
                    found[sharing.exposure.node] = sharing
    return list(found.values())


def _mutations(statement: ast.stmt) -> Iterator[PayloadMutation]:
    values = expressions(statement)
    for target in () if isinstance(statement, ast.Delete) else targets(statement):
        is_update = isinstance(statement, ast.AugAssign)
        if isinstance(target, ast.Attribute):
            yield PayloadMutation(target.value, "object", True, [] if is_update else values, statement)
        elif isinstance(target, ast.Subscript):
            is_field = bool(string(target.slice))
            operands = [] if is_update else [*values, target.slice]
            yield PayloadMutation(target.value, "dict" if is_field else "object", is_field, operands, statement)
        elif isinstance(statement, ast.AugAssign) and isinstance(statement.value, ast.Dict | ast.List):
            is_dict = isinstance(statement.value, ast.Dict)
            yield PayloadMutation(target, "dict" if is_dict else "list", is_dict, values if is_dict else [], statement)
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=target, attr=method)) as call) if method in _METHODS:
            is_update = method == "update"
            yield PayloadMutation(target, _METHODS[method], is_update, arguments(call) if is_update else [], statement)
        case ast.Expr(value=ast.Call(func=ast.Name(id="setattr"), args=[target, *operands])):
            yield PayloadMutation(target, "object", True, operands, statement)


def _path(node: ast.expr) -> tuple[ast.Name | None, Path]:
    steps: list[str] = []
    while isinstance(node, ast.Attribute | ast.Subscript):
        steps.append(node.attr if isinstance(node, ast.Attribute) else string(node.slice) or ast.unparse(node.slice))
        node = node.value
    return node if isinstance(node, ast.Name) else None, tuple(reversed(steps))


def _is_fixed(node: ast.expr) -> bool:
    """`tasks[name]` may be another object on each turn."""
    return all(isinstance(part.slice, ast.Constant) for part in ast.walk(node) if isinstance(part, ast.Subscript))


def _argument(expr: ScopedExpr) -> ast.expr | None:
    """The caller's expression for a helper's parameter, while that still holds the caller's object."""
    definition = expr.definition()
    is_same = definition and [origin.kind for origin in definition.origins()] == ["parameter"]
    given = expr.argument() if is_same else None
    return given.node if given else None


def copied(node: ast.expr) -> tuple[list[ast.expr], set[str]]:
    """What an expression makes a shallow copy of, and the fields that it sets itself."""
    match node:
        case ast.Dict(keys=keys, values=values):
            return [value for key, value in zip(keys, values, strict=True) if not key], set(map(string, keys))
        case ast.Call(func=ast.Attribute(value=whole, attr="copy" | "model_copy"), args=[], keywords=[]):
            return [whole], set()
        case ast.Call(func=func, args=given, keywords=keywords) if last_name(func) in ("dict", "copy"):
            spread = [keyword.value for keyword in keywords if not keyword.arg]
            return [*given, *spread], {keyword.arg for keyword in keywords if keyword.arg}
        case ast.BinOp(left=whole, op=ast.BitOr(), right=other):
            return [whole], copied(other)[1]
    return [], set()


class _Turn:
    """Tells what one turn of a loop makes from what it finds already there."""

    def __init__(self, fan_out: FanOut, function: Function, loop: Loop) -> None:
        self._fan_out, self._function, self._loop = fan_out, function, loop
        self._names = fan_out.facts.resolver

    def sharings(self) -> Iterator[Sharing]:
        payload = self._fan_out.payload
        given = payload.resolved() if payload.call_stack else payload
        exposures = [] if given.call_stack else list(self._exposures(given.node, False, _MOST_ALIASES))
        for exposure in exposures:
            for path, mutation in self._lasting_changes().get(exposure.path[0], ()):
                is_deep = len(path) > len(exposure.path)
                if path[: len(exposure.path)] == exposure.path and self._shows(exposure, path, is_deep):
                    yield Sharing(exposure, mutation, is_deep)

    def _lasting_changes(self) -> Changes:
        known, place = self._fan_out.facts.once(_changes_by_loop), (self._loop, self._fan_out.loops)
        if place not in known:
            known[place] = {}
            for mutation in self._changes():
                if path := self._lasting(mutation.target, _MOST_ALIASES):
                    known[place].setdefault(path[0], []).append((path, mutation))
        return known[place]

    def _shows(self, exposure: Exposure, changed: Path, is_deep: bool) -> bool:
        if not exposure.copy:
            return True
        return is_deep and not self._is_replaced(exposure.copy, changed[len(exposure.path)])

    def _is_replaced(self, copy: ast.expr, field: str) -> bool:
        """Whether a copy's field, or the original's, gets a new object on each turn."""
        assigned = (_path(target)[1] for statement in self._loop.statements for target in targets(statement))
        return field in copied(copy)[1] or (field,) in assigned

    def _changes(self) -> Iterator[PayloadMutation]:
        """Those that differ from turn to turn."""
        found = [mutation for statement in self._loop.statements for mutation in _mutations(statement)]
        found += self._changes_by_helpers()
        for mutation in found:
            reads = self._fan_out.turns.of_all(ScopedExpr(operand, self._function) for operand in mutation.operands)
            if not mutation.operands or self._loop.target is None or any(is_taint_source(read.input) for read in reads):
                yield mutation

    def _changes_by_helpers(self) -> Iterator[PayloadMutation]:
        for node in ast.walk(self._loop.extent):
            if not isinstance(node, ast.Call) or not (call := self._names.call(self._function, node)):
                continue
            for inner in (mutation for statement in call.callee.statements for mutation in _mutations(statement)):
                if given := _argument(ScopedExpr(inner.target, call.callee, (call,))):
                    yield PayloadMutation(given, inner.kind, inner.overwrites, arguments(node), node)

    def _exposures(self, node: ast.expr, is_nested: bool, hops: int) -> Iterator[Exposure]:
        node = unwrap(node)
        if path := self._lasting(node, hops) or self._lasting(self._handed_back(node) or node, hops):
            yield Exposure(node, path, is_nested)
            return
        if isinstance(node, ast.Name) and hops and (value := self._fresh_value(node)):
            yield from self._exposures(value, is_nested, hops - 1)
        for whole in copied(node)[0]:
            if path := self._lasting(whole, hops):
                yield Exposure(whole, path, is_nested, node)
        for part in self._parts(node):
            yield from self._exposures(part, True, hops)

    def _parts(self, node: ast.expr) -> list[ast.expr]:
        """Other classes may copy what they are given."""
        match node:
            case ast.Dict(keys=keys, values=values):
                return [value for key, value in zip(keys, values, strict=True) if key]
            case ast.List(elts=parts) | ast.Tuple(elts=parts):
                return parts
            case ast.Call(func=func) if dotted(func) == "dict" or is_typed_dict(self._names, self._function, func):
                return [keyword.value for keyword in node.keywords if keyword.arg]
        return []

    def _handed_back(self, node: ast.expr) -> ast.expr | None:
        """The argument that a helper returns as it is."""
        call = self._names.call(self._function, node) if isinstance(node, ast.Call) else None
        is_simple = call and len(call.callee.results) == 1
        return _argument(ScopedExpr(call.callee.results[0], call.callee, (call,))) if call and is_simple else None

    def _lasting(self, node: ast.expr, hops: int) -> Path:
        """The path of an object that was there before this turn, or nothing."""
        root, steps = _path(node)
        if not root or not hops or any(root.id in loop.names for loop in self._inner_loops()):
            return ()
        if root.id not in self._fan_out.turns.assigned or not any(map(self._is_inside, self._origins(root))):
            return (root.id, *steps) if _is_fixed(node) else ()
        value = self._fresh_value(root)
        if value and (path := self._lasting(value, hops - 1)):
            return (*path, *steps)
        for whole in copied(value)[0] if value and steps and not self._is_replaced(value, steps[0]) else ():
            if path := self._lasting(whole, hops - 1):
                return (*path, *steps)
        return ()

    def _inner_loops(self) -> tuple[Loop, ...]:
        loops = self._fan_out.loops
        return loops[loops.index(self._loop) :]

    def _origins(self, name: ast.Name) -> list[Definition]:
        """`task |= {...}` binds the name to the object that it held before."""
        found = self._function.reaching.at(name.id, name).origins()
        for update in found:
            found += (each for earlier in update.previous for each in earlier.origins() if each not in found)
        return [origin for origin in found if not origin.previous]

    def _is_inside(self, origin: Definition) -> bool:
        return bool(origin.binding and within(origin.binding.target, self._loop.extent))

    def _fresh_value(self, name: ast.Name) -> ast.expr | None:
        origins = self._origins(name)
        return origins[0].value if len(origins) == 1 and self._is_inside(origins[0]) else None
