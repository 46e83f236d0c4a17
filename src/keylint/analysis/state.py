"""Which of a class's attributes change after construction, where, and what is reset along with them."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from keylint.analysis.lazy import lazy
from keylint.analysis.scopes import Class, Function
from keylint.analysis.syntax import dotted, is_empty, last_name, string, targets

ChangeKind = Literal["assign", "reset", "count", "mutate"]
"""A `reset` assigns a constant, clears or deletes; a `count` is `+= 1`."""

_MUTATORS = frozenset(
    ["append", "appendleft", "extend", "insert", "remove", "pop", "popleft", "popitem", "add", "discard", "update", "sort", "reverse", "setdefault"]
)
_RESETTERS = frozenset({"clear", "cache_clear", "invalidate", "reset", "clear_cache"})
ANY = "*"
"""The attribute of a change that may reset any, such as `self.__dict__.pop(name)`."""


class Change(NamedTuple):
    attribute: str
    kind: ChangeKind
    method: Function
    statement: ast.stmt


class State:
    """Of one class together with its bases in view."""

    def __init__(self, lineage: list[Class]) -> None:
        self.methods: dict[str, list[Function]] = {}
        for cls in lineage:
            for method in cls.methods:
                self.methods.setdefault(method.name, []).append(method)

    @lazy
    def changes(self) -> dict[str, list[Change]]:
        found: dict[str, list[Change]] = {}
        for method in (method for alike in self.methods.values() for method in alike if method.receiver):
            for change in _changes(method, method):
                found.setdefault(change.attribute, []).append(change)
        return found

    def later_changes(self, attribute: str) -> list[Change]:
        """Those that can happen to a finished object, other than filling the attribute on first use."""
        return [
            change
            for change in self.changes.get(attribute, ())
            if not self.only_constructs(change.method) and not _fills_lazily(change)
        ]

    def only_constructs(self, method: Function) -> bool:
        if method.is_constructor:
            return True
        callers = self.callers(method)
        return bool(callers) and method.is_private and all(caller.is_constructor for caller in callers)

    def callees(self, method: Function) -> list[Function]:
        """The method, and all of the class's that it calls or whose setters it runs, directly or not."""
        found = {method: None}
        pending = [method]
        while pending:
            for name in self._uses.get(pending.pop(), ()):
                new = [callee for callee in self.methods.get(name, ()) if callee not in found]
                found.update(dict.fromkeys(new))
                pending += new
        return list(found)

    def callers(self, method: Function) -> list[Function]:
        return [caller for caller in self._users.get(method.name, ()) if caller is not method]

    def resets(self, method: Function, attribute: str) -> Change | None:
        """Where a method, or one that it calls, writes to the attribute."""
        if not (writes := [*self.changes.get(attribute, ()), *self.changes.get(ANY, ())]):
            return None
        reached = self.callees(method)
        return next((write for write in writes if write.method in reached and not _fills_lazily(write)), None)

    @lazy
    def _uses(self) -> dict[Function, list[str]]:
        found: dict[Function, list[str]] = {}
        for method in (method for alike in self.methods.values() for method in alike):
            called = (call.func for _, call in method.outline.calls)
            names = [
                last_name(func) for func in called if isinstance(func, ast.Attribute) and _is_own(func.value, method)
            ]
            found[method] = [name for name in (*names, *method.outline.written) if name in self.methods]
        return found

    @lazy
    def _users(self) -> dict[str, list[Function]]:
        found: dict[str, list[Function]] = {}
        for method, names in self._uses.items():
            for name in dict.fromkeys(names):
                found.setdefault(name, []).append(method)
        return found


def _is_own(node: ast.expr, method: Function) -> bool:
    return dotted(node) == method.receiver or last_name(node) == "super"


def _attribute(node: ast.expr, method: Function) -> str:
    """`rows` for `self.rows`, `self.rows[0].name` and `type(self).rows`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        holder = node.value
        owners = (method.receiver, f"{method.receiver}.__class__", method.parent and method.parent.name)
        if isinstance(node, ast.Attribute) and (dotted(holder) in owners or last_name(holder) == "type"):
            return node.attr
        node = holder
    return ""


def _changes(function: Function, method: Function) -> Iterator[Change]:
    for statement in function.statements:
        if type(statement) in (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Delete):
            for target in targets(statement):
                if name := _attribute(target, method):
                    yield Change(ANY if name == "__dict__" else name, _kind(statement, target, name), method, statement)
    for statement, call in function.outline.calls:
        action = last_name(call.func)
        if action in ("setattr", "delattr") and len(call.args) > 1 and dotted(call.args[0]) == method.receiver:
            if action == "delattr" or string(call.args[1]):
                yield Change(
                    string(call.args[1]) or ANY, "reset" if action == "delattr" else "assign", method, statement
                )
        elif (action in _MUTATORS or action in _RESETTERS) and isinstance(call.func, ast.Attribute):
            name = _attribute(call.func.value, method)
            if name == "__dict__":
                yield Change((call.args and string(call.args[0])) or ANY, "reset", method, statement)
            elif name:
                yield Change(name, "reset" if action in _RESETTERS else "mutate", method, statement)
    for child in function.children.values():
        if isinstance(child, Function) and method.receiver not in child.parameters:
            yield from _changes(child, method)


def _kind(statement: ast.stmt, target: ast.expr, name: str) -> ChangeKind:
    if not (isinstance(target, ast.Attribute) and target.attr == name):
        return "mutate"
    match statement:
        case ast.AugAssign(op=ast.Add(), value=ast.Constant(value=1)):
            return "count"
        case ast.AugAssign():
            return "assign"
    return "reset" if isinstance(statement, ast.Delete) or is_empty(getattr(statement, "value", None)) else "assign"


def _fills_lazily(change: Change) -> bool:
    """Under a test of the very attribute, as in `if self.x is None: self.x = ...`."""
    layout = change.method.layout
    if change.kind == "reset" or change.kind == "count" or change.statement not in layout.seats:
        return False
    if change.kind == "mutate" and not isinstance(change.statement, ast.Assign):
        return False
    for outer in layout.outwards(change.statement):
        if isinstance(outer, ast.Try) and any(change.statement in handler.body for handler in outer.handlers):
            return True
    for test, truth in layout.conditions(change.statement):
        match test:
            case ast.Compare(left=left, ops=[ast.Is() | ast.IsNot() as op]) if last_name(left) == change.attribute:
                if truth == isinstance(op, ast.Is):
                    return True
            case ast.Compare(ops=[ast.In() | ast.NotIn() as op], comparators=[table]):
                if last_name(table) == change.attribute and truth == isinstance(op, ast.NotIn):
                    return True
            case ast.Attribute(attr=name) | ast.Call(args=[_, ast.Constant(value=name)]):
                if name == change.attribute and not truth:
                    return True
    return False
