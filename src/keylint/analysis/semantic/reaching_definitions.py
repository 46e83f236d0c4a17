"""Which definition of a variable each place in a function sees.

One pass over the statements gives every variable a history: a list of places and the definition that holds from there
on. Where paths join, a merge stands for the definitions that arrive. A read is then a search by its position.
"""

import ast
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal

from keylint.analysis.semantic.bindings import Binding
from keylint.analysis.semantic.syntax import (
    FunctionNode,
    Located,
    arguments,
    blocks,
    dotted,
    end,
    flatten,
    is_logging,
    last_name,
    start,
    terminates,
    unwrap,
)

# `isinstance(x, A | B)` builds the union anew on every call, and these run for every statement.
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_TRIES = (ast.Try, ast.TryStar)
_WITHS = (ast.With, ast.AsyncWith)
_PARTS = (ast.Attribute, ast.Subscript)
_CHANGING = ("set", "add", "configure", "load", "fit", "update", "append", "insert", "register")
_FILLS_ITS_ARGUMENT = ("shuffle", "save", "dump", "to_", "export", "write_to", "readinto", "render")
_TOOLS = ("painter", "draw", "writer", "canvas", "context", "zipfile", "gzipfile", "wrapper", "pickler")

Kind = Literal["parameter", "outer", "binding", "mutation", "removal", "branch", "merge"]
Changes = dict[str, "Definition"]


class Definition:
    """A variable's value at some point.

    `outer` is what it held before the function bound it. A `mutation` puts `operands` into the object and a `removal`
    takes something out. A `branch` joins the arms of one `if`, a `merge` any other paths; their `operands` choose.
    """

    __slots__ = ("binding", "kind", "name", "operands", "previous")

    def __init__(
        self,
        kind: Kind,
        name: str,
        previous: Sequence["Definition"] = (),
        operands: Sequence[ast.expr] = (),
        binding: Binding | None = None,
    ) -> None:
        self.kind, self.name, self.previous, self.operands, self.binding = kind, name, previous, operands, binding

    @property
    def value(self) -> ast.expr | None:
        """The expression that was assigned, if the variable got all of it and nothing else."""
        binding = self.binding
        return binding.value if binding and not binding.steps and not self.previous else None

    def origins(self) -> list["Definition"]:
        """The parameters and bindings that this value can come from, through merges and mutations."""
        found, seen, pending = [], {self}, [self]
        while pending:
            definition = pending.pop()
            if definition.binding or not definition.previous:
                found.append(definition)
                continue
            pending += (earlier for earlier in reversed(definition.previous) if earlier not in seen)
            seen.update(definition.previous)
        return found


class ReachingDefinitions:
    """Variables are plain names and the receiver's own attributes, such as `self.size`."""

    def __init__(
        self,
        node: FunctionNode,
        parameters: Iterable[str],
        receiver: str,
        bound_by: Callable[[ast.stmt], Iterable[Binding]],
    ) -> None:
        self._receiver = receiver
        self._bound_by = bound_by
        self.initial: Changes = {name: Definition("parameter", name) for name in parameters}
        self._current = dict(self.initial)
        self._history: dict[str, tuple[list[int], list[Definition]]] = {}
        self._undo: list[tuple[str, Definition]] = []
        self._block(node.body)
        del self._bound_by, self._undo

    def at(self, name: str, node: Located) -> Definition:
        """The definition that a read at this node sees."""
        places, definitions = self._history.get(name) or ((), ())
        index = bisect_right(places, start(node))
        return definitions[index - 1] if index else self._first(name)

    def definitions(self, name: str) -> list[Definition]:
        """All of a variable's definitions, each once."""
        later = self._history[name][1] if name in self._history else []
        return list(dict.fromkeys([self._first(name), *later]))

    def tracks(self, name: str) -> bool:
        return name in self._history

    def _first(self, name: str) -> Definition:
        if name not in self.initial:
            self.initial[name] = Definition("outer", name)
        return self.initial[name]

    def _now(self, name: str) -> Definition:
        return self._current.get(name) or self._first(name)

    def _define(self, definition: Definition, place: int) -> None:
        self._undo.append((definition.name, self._now(definition.name)))
        self._record(definition, place)

    def _record(self, definition: Definition, place: int) -> None:
        self._current[definition.name] = definition
        places, definitions = self._history.setdefault(definition.name, ([], []))
        places.append(max(place, places[-1]) if places else place)
        definitions.append(definition)

    def _block(self, block: list[ast.stmt]) -> None:
        for statement in block:
            if type(statement) is ast.If:
                self._bind(statement, self._bound_by(statement))
                arms = [self._arm(statement.body), self._arm(statement.orelse)]
                self._join("branch", arms, [statement.test], statement)
            elif type(statement) is ast.Return or type(statement) is ast.Raise:
                self._bind(statement, self._bound_by(statement))
            elif isinstance(statement, _LOOPS):
                self._loop(statement)
            elif isinstance(statement, _TRIES):
                self._try(statement)
            elif isinstance(statement, ast.Match):
                self._bind(statement, self._bound_by(statement))
                self._join("merge", [{}, *map(self._arm, blocks(statement))], [statement.subject], statement)
            else:
                self._bind(statement, self._bound_by(statement))
                for kind, name, operands in self._mutations(statement):
                    for each in (name, *(self._holder_of(name) if kind == "mutation" else ())):
                        self._define(Definition(kind, each, [self._now(each)], operands), end(statement))
                if isinstance(statement, _WITHS):
                    self._block(statement.body)

    def _bind(self, statement: ast.stmt, found: Iterable[Binding]) -> None:
        for binding in found:
            if self._is_variable(binding.name):
                previous = [self._now(binding.name)] if isinstance(statement, ast.AugAssign) else ()
                is_header = isinstance(binding.target, ast.NamedExpr) or blocks(statement)
                place = end(binding.value) if is_header and binding.value else end(statement)
                self._define(Definition("binding", binding.name, previous, binding=binding), place)

    def _is_variable(self, name: str) -> bool:
        first, _, rest = name.partition(".")
        return not rest or (first == self._receiver and "." not in rest)

    def _variable_in(self, node: ast.expr) -> str:
        """The variable whose object holds `a.b[c]`, or nothing."""
        while isinstance(node, _PARTS):
            if self._receiver and isinstance(node, ast.Attribute) and dotted(node.value) == self._receiver:
                return dotted(node)
            node = node.value
        return node.id if isinstance(node, ast.Name) and node.id != self._receiver else ""

    def _mutations(self, statement: ast.stmt) -> Iterator[tuple[Kind, str, list[ast.expr]]]:
        if type(statement) is ast.Assign or type(statement) is ast.AugAssign:
            for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
                if isinstance(target, _PARTS) and (name := self._variable_in(target.value)):
                    index = [target.slice] if isinstance(target, ast.Subscript) else []
                    yield "mutation", name, [statement.value, *index]
            yield from self._configured(statement.value)
        elif isinstance(statement, ast.Delete):
            for target in statement.targets:
                if isinstance(target, ast.Subscript) and isinstance(target.value, ast.Name):
                    yield "removal", target.value.id, []
        elif isinstance(statement, ast.Expr) and isinstance(call := unwrap(statement.value), ast.Call):
            yield from self._call_mutations(call)

    def _call_mutations(self, call: ast.Call) -> Iterator[tuple[Kind, str, list[ast.expr]]]:
        """A call whose result is dropped is made for its effect: on its receiver, or on a local that it is handed."""
        given = arguments(call)
        if not given or is_logging(call):
            return
        method = last_name(call.func)
        receiver = [call.func.value] if isinstance(call.func, ast.Attribute) else []
        name = (self._variable_in(receiver[0]) or self._wrapped_by(receiver[0])) if receiver else ""
        is_own = name in self._current or "." in name
        if is_own:
            yield ("removal", name, []) if method == "pop" else ("mutation", name, given)
        if method.startswith(_FILLS_ITS_ARGUMENT) or (len(given) > 1 and not is_own):
            for node in given:
                if isinstance(node, ast.Name) and (method == "shuffle" or self._is_fresh_object(node.id)):
                    yield "mutation", node.id, [other for other in (*receiver, *given) if other is not node]

    def _wrapped_by(self, node: ast.expr | None) -> str:
        """For `Painter(image)` or `csv.writer(buffer)`, the local through which the new object works."""
        if type(node) is ast.Call and node.args and type(target := node.args[0]) is ast.Name:
            is_tool = last_name(node).lower().endswith(_TOOLS)
            return target.id if is_tool and target.id in self._history else ""
        return ""

    def _configured(self, value: ast.expr) -> Iterator[tuple[Kind, str, list[ast.expr]]]:
        """A method that sets something on an object made here changes it, even if its result is kept."""
        if (
            type(value) is ast.Call
            and type(value.func) is ast.Attribute
            and type(holder := value.func.value) is ast.Name
        ):
            is_change = value.func.attr.startswith(_CHANGING) and (value.args or value.keywords)
            if is_change and self._is_fresh_object(holder.id):
                yield "mutation", holder.id, arguments(value)

    def _holder_of(self, name: str) -> list[str]:
        """For `parts = out["parts"]`, the container made here that changes along with the variable."""
        definitions = self._history[name][1] if name in self._history else []
        value = definitions[0].value if definitions else None
        if wrapped := self._wrapped_by(value):
            return [wrapped] if wrapped != name else []
        holder = self._variable_in(value) if isinstance(value, _PARTS) else ""
        return [holder] if holder and holder != name and self._is_fresh_object(holder) else []

    def _is_fresh_object(self, name: str) -> bool:
        """Made here, and empty or by a constructor, so it is likely to be filled by whoever gets it."""
        definitions = self._history[name][1] if name in self._history else []
        match definitions[0].value if definitions else None:
            case ast.List() | ast.Dict() | ast.Set() | ast.Call(args=[], keywords=[]):
                return True
            case ast.Call(func=func):
                return last_name(func)[:1].isupper() or last_name(func) == "open"
        return False

    def _arm(self, block: list[ast.stmt], first: Iterable[Definition] = ()) -> Changes | None:
        """Run one alternative and take its changes back; return them, unless it never reaches its end."""
        if not block:
            return {}
        mark = len(self._undo)
        for definition in first:
            self._define(definition, start(block[0]))
        self._block(block)
        before = dict(reversed(self._undo[mark:]))
        del self._undo[mark:]
        changes = {name: self._current[name] for name in before}
        for definition in before.values():
            self._record(definition, end(block[-1]))
        return None if terminates(block) else changes

    def _join(self, kind: Kind, arms: list[Changes | None], tests: list[ast.expr], statement: ast.stmt) -> None:
        live = [arm for arm in arms if arm is not None]
        for name in dict.fromkeys(name for arm in live for name in arm):
            arriving = [arm.get(name) or self._now(name) for arm in live]
            self._define(arriving[0] if len(live) == 1 else Definition(kind, name, arriving, tests), end(statement))

    def _changed_in(self, statements: list[ast.stmt]) -> list[str]:
        names = [binding.name for statement in statements for binding in self._bound_by(statement)]
        names += (name for statement in statements for _, name, _ in self._mutations(statement))
        return [name for name in dict.fromkeys(names) if self._is_variable(name)]

    def _loop(self, loop: ast.For | ast.AsyncFor | ast.While) -> None:
        """At its head and after it, a variable may hold any value that the loop gives it."""
        inside = flatten([loop])
        exits = [s.test for s in inside if type(s) is ast.If and isinstance(s.body[-1], ast.Break | ast.Continue)]
        tests = [loop.test if isinstance(loop, ast.While) else loop.iter, *exits]
        heads = []
        for name in self._changed_in(inside):
            head = Definition("merge", name, [self._now(name)], tests)
            self._define(head, start(loop) if isinstance(loop, ast.While) else end(loop.iter))
            heads.append((head, len(self._history[name][1])))
        self._bind(loop, self._bound_by(loop))
        self._block(loop.body)
        for head, since in heads:
            head.previous = [*head.previous, *self._history[head.name][1][since:]]
            self._define(head, end(loop.body[-1]))
        self._join("merge", [{}, self._arm(loop.orelse)], [], loop)

    def _try(self, statement: ast.Try | ast.TryStar) -> None:
        """A handler may see what any part of the body left."""
        known = {name: len(self._history.get(name, ((), ()))[1]) for name in self._changed_in(flatten(statement.body))}
        tried = self._arm(statement.body)
        partial = [
            Definition("merge", name, self._history[name][1][since:])
            for name, since in known.items()
            if name in self._history
        ]
        arms = [self._arm(handler.body, partial) for handler in statement.handlers]
        if tried is not None:
            arms.insert(0, self._arm(statement.orelse, tried.values()) if statement.orelse else tried)
        last = (statement.orelse or (statement.handlers[-1].body if statement.handlers else statement.body))[-1]
        self._join("merge", arms, [], last)
        self._block(statement.finalbody)
