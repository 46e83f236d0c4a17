"""Which attributes of a class, or globals of a module, change later on, and what is reset along with them."""

import ast
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.scopes import Class, Function, Module
from keylint.analysis.semantic.syntax import dotted, is_empty, last_name, string, targets

MutationKind = Literal["assign", "reset", "count", "mutate"]
"""A `reset` assigns a constant, clears or deletes; a `count` is `+= 1`."""

_ADDING = ("append", "appendleft", "extend", "insert", "add", "update", "setdefault")
_MUTATORS = frozenset({*_ADDING, "remove", "pop", "popleft", "popitem", "discard", "sort", "reverse"})
_RESETTERS = frozenset({"clear", "cache_clear", "invalidate", "reset", "clear_cache"})
_WRITING_STATEMENTS = frozenset({ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Delete})
_LAYERS = ("Parameter", "Linear", "Bilinear", "Embedding", "Conv", "LSTM", "GRU", "RNN", "Multihead", "Sequential")
ANY = "*"
"""The attribute of a change that may reset any, such as `self.__dict__.pop(name)`."""


class Mutation(NamedTuple):
    attribute: str
    kind: MutationKind
    method: Function
    statement: ast.stmt
    steps: tuple[str, ...] = ()
    """From the attribute to the part of it that changes."""


class MutationIndex:
    """Of one class together with its bases in view."""

    def __init__(self, mro: Iterable[Class]) -> None:
        self._functions = [method for cls in mro for method in cls.methods]
        self._later: dict[str, list[Mutation]] = {}
        self._callees: dict[Function, dict[Function, None]] = {}

    @lazy
    def methods(self) -> dict[str, list[Function]]:
        found: dict[str, list[Function]] = {}
        for method in self._functions:
            found.setdefault(method.name, []).append(method)
        return found

    @lazy
    def changes(self) -> dict[str, list[Mutation]]:
        found: dict[str, list[Mutation]] = {}
        for method in self._functions:
            for change in self._changes(method, method):
                found.setdefault(change.attribute, []).append(change)
        return found

    def can_change(self, attribute: str) -> bool:
        return attribute in self.changes and bool(self.later_changes(attribute) or self.learned(attribute))

    def later_changes(self, attribute: str) -> list[Mutation]:
        """Those that can happen to a finished object, other than filling the attribute on first use."""
        if attribute not in self._later:
            every = self.changes.get(attribute, ())
            self._later[attribute] = [c for c in every if not self.only_constructs(c.method) and not fills_lazily(c)]
        return self._later[attribute]

    def first_value(self, attribute: str) -> Mutation | None:
        """Where a new object gets the attribute."""
        every = self.changes.get(attribute, ())
        return next((change for change in every if not change.steps and self.constructs(change.method)), None)

    def learned(self, attribute: str) -> Mutation | None:
        """Where it is made a PyTorch layer with weights, which training and loading change in place."""
        for change in self.changes.get(attribute, ()):
            made = getattr(change.statement, "value", None)
            is_layer = isinstance(made, ast.Call) and last_name(made).startswith(_LAYERS)
            if is_layer and isinstance(made, ast.Call) and change.method.qualify(made.func).startswith("torch.nn."):
                return change
        return None

    def constructs(self, method: Function) -> bool:
        return method in self._construction

    def only_constructs(self, method: Function) -> bool:
        return method.is_constructor or (self.constructs(method) and method not in self._in_later_use)

    @lazy
    def _construction(self) -> dict[Function, None]:
        return self._reach(method for method in self._functions if method.is_constructor)

    @lazy
    def _in_later_use(self) -> dict[Function, None]:
        entries = (method for method in self._functions if not method.is_private or not self.constructs(method))
        return self._reach(method for method in entries if not method.is_constructor)

    def callees(self, method: Function) -> dict[Function, None]:
        """The method, and all of the class's that it calls or whose setters it runs, directly or not."""
        if method not in self._callees:
            self._callees[method] = self._reach([method])
        return self._callees[method]

    def _reach(self, entries: Iterable[Function]) -> dict[Function, None]:
        found = dict.fromkeys(entries)
        pending = list(found)
        while pending:
            for name in self._uses.get(pending.pop(), ()):
                new = [callee for callee in self.methods[name] if callee not in found]
                found.update(dict.fromkeys(new))
                pending += new
        return found

    def callers(self, method: Function) -> list[Function]:
        return [caller for caller in self._users.get(method.name, ()) if caller is not method]

    def resets(self, method: Function, attribute: str, besides: Function | None = None) -> Mutation | None:
        """Where a method, or one that it calls, writes to the attribute."""
        writes = [write for name in (attribute, ANY) for write in self.changes.get(name, ())]
        reached = self.callees(method) if writes else {}
        found = [w for w in writes if w.method in reached and w.method is not besides and not fills_lazily(w)]
        return min(found, key=lambda write: write.method is not method, default=None)

    @lazy
    def _uses(self) -> dict[Function, list[str]]:
        found: dict[Function, list[str]] = {}
        for method in self._functions:
            called = [call.func for _, call in method.statement_index.calls if last_name(call.func) in self.methods]
            found[method] = [last_name(func) for func in called if self._is_own(func, method)]
            found[method] += (name for name in method.statement_index.written if name in self.methods)
        return found

    @lazy
    def _users(self) -> dict[str, list[Function]]:
        found: dict[str, list[Function]] = {}
        for method, names in self._uses.items():
            for name in dict.fromkeys(names):
                found.setdefault(name, []).append(method)
        return found

    def _is_own(self, node: ast.expr, method: Function) -> bool:
        """Whether an expression is one of the attributes, as `self.rows` and `type(self).rows` are."""
        if type(node) is not ast.Attribute or not method.receiver:
            return False
        if type(node.value) is ast.Name and node.value.id == method.receiver:
            return True
        owners = (method.receiver, f"{method.receiver}.__class__", method.parent and method.parent.name)
        is_call = isinstance(node.value, ast.Call)
        return last_name(node.value) in ("type", "super") if is_call else dotted(node.value) in owners

    def _path(self, node: ast.expr, method: Function) -> tuple[str, tuple[str, ...]]:
        """For `self.rows[0].name`, `rows` and the steps from there."""
        steps: tuple[str, ...] = ()
        while not self._is_own(node, method):
            if type(node) is ast.Call and dotted(node.func) == "vars":
                return "__dict__", steps
            if type(node) is not ast.Attribute and type(node) is not ast.Subscript:
                return "", ()
            steps = (f".{node.attr}" if isinstance(node, ast.Attribute) else _item_step(node.slice), *steps)
            node = node.value
        return last_name(node), steps

    def _changes(self, function: Function, method: Function) -> Iterator[Mutation]:
        for statement in function.statements:
            if type(statement) in _WRITING_STATEMENTS:
                for target in targets(statement):
                    name, steps = self._path(target, method)
                    if name:
                        kind = "mutate" if steps else _kind(statement)
                        yield Mutation(ANY if name == "__dict__" else name, kind, method, statement, steps)
        for statement, call in function.statement_index.calls:
            action = last_name(call.func)
            if action in ("setattr", "delattr") and len(call.args) > 1 and dotted(call.args[0]) == method.receiver:
                if (name := string(call.args[1])) or action == "delattr":
                    yield Mutation(name or ANY, "reset" if action == "delattr" else "assign", method, statement)
            elif (action in _MUTATORS or action in _RESETTERS) and isinstance(call.func, ast.Attribute):
                name, steps = self._path(call.func.value, method)
                if name == "__dict__":
                    yield Mutation((string(call.args[0]) if call.args else "") or ANY, "reset", method, statement)
                elif name:
                    kind = "reset" if action in _RESETTERS and not steps else "mutate"
                    yield Mutation(name, kind, method, statement, (*steps, ELEMENT))
        for child in function.children.values():
            if isinstance(child, Function) and method.receiver and method.receiver not in child.parameters:
                yield from self._changes(child, method)


class GlobalMutationIndex(MutationIndex):
    """A module taken as one object: its globals are the attributes and its functions the methods."""

    def __init__(self, module: Module) -> None:
        super().__init__(())
        self._functions = module.functions

    def _is_own(self, node: ast.expr, method: Function) -> bool:
        return isinstance(node, ast.Name) and method.owner_of(node.id) is method.module

    def is_kept_in_step(self, name: str, store: str, filler: Function) -> bool:
        """Whether some function both changes a global and resets a store, and so shows that they belong together."""
        module = filler.module
        emptied = (call.func for action in _RESETTERS for _, call in module.calls.get(action, ()))
        is_reset = any(writer is not filler for writer in module.writers.get(store, ())) or any(
            isinstance(func, ast.Attribute) and last_name(func.value) == store for func in emptied
        )
        changers = (change.method for change in self.later_changes(name)) if is_reset else ()
        return any(changer is not filler and self.resets(changer, store, filler) for changer in changers)


def _item_step(index: ast.expr) -> str:
    return f"[{index.value!r}]" if isinstance(index, ast.Constant) else ELEMENT


def _kind(statement: ast.stmt) -> MutationKind:
    match statement:
        case ast.AugAssign(op=ast.Add(), value=ast.Constant(value=1)):
            return "count"
        case ast.Assign(targets=[target], value=ast.BinOp(left=left, op=ast.Add(), right=ast.Constant(value=1))):
            return "count" if dotted(left) == dotted(target) else "assign"
        case ast.AugAssign():
            return "assign"
        case ast.Assign(value=ast.Tuple(elts=[_, *_] as parts)):
            return "reset" if all(map(is_empty, parts)) else "assign"
    return "reset" if isinstance(statement, ast.Delete) or is_empty(getattr(statement, "value", None)) else "assign"


def fills_lazily(change: Mutation) -> bool:
    """Under a test of the very attribute, as in `if self.x is None: self.x = ...`."""
    method, statement = change.method, change.statement
    if change.kind in ("reset", "count") or not isinstance(statement, ast.Assign | ast.AnnAssign):
        return False
    if not method.statement_index.branches or statement not in method.statement_tree.positions:
        return False
    for outer in method.statement_tree.outwards(statement):
        if isinstance(outer, ast.Try) and any(statement in handler.body for handler in outer.handlers):
            return True

    def is_it(node: ast.expr) -> bool:
        aliases = method.statement_index.assigned.get(dotted(node), ())
        return any(change.attribute in _names_in(each) for each in (node, *aliases))

    for test, truth in method.statement_tree.conditions(statement):
        match test:
            case ast.Compare(left=left, ops=[ast.Is() | ast.IsNot() as op]):
                if is_it(left) and truth == isinstance(op, ast.Is):
                    return True
            case ast.Compare(ops=[ast.In() | ast.NotIn() as op], comparators=[table]):
                if is_it(table) and truth == isinstance(op, ast.NotIn) and method.results:
                    return True
            case ast.Name() | ast.Attribute() | ast.Call() if not truth and is_it(test):
                return True
    return False


def _names_in(node: ast.expr) -> tuple[str, ...]:
    """`rows` is among them for `self.rows`, `self.rows.get(key)` and `hasattr(self, "rows")`."""
    match node:
        case ast.Call(func=ast.Attribute(value=holder, attr="get")):
            return (last_name(holder),)
        case ast.Call(args=[_, name, *_]):
            return (string(name),)
    return (last_name(node),)
