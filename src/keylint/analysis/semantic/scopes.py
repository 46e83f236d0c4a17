"""Modules, classes and functions, with the names that each binds. Nothing here looks beyond one file."""

import ast
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from typing import Any, Self, TypeVar

from keylint.analysis.semantic.bindings import Binding, bindings
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.reaching_definitions import ReachingDefinitions
from keylint.analysis.semantic.statement_index import StatementIndex
from keylint.analysis.semantic.statement_tree import StatementTree
from keylint.analysis.semantic.syntax import (
    FunctionNode,
    Located,
    dotted,
    end,
    expressions,
    flatten,
    last_name,
    start,
    string,
)
from keylint.source.text import Source

T = TypeVar("T")

_DEFINITIONS = frozenset({ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef})
_RESULTS = (ast.Return, ast.Yield, ast.YieldFrom)
_MANY_FUNCTIONS = 300
_CONSTRUCTORS = frozenset({"__init__", "__new__", "__post_init__", "__attrs_post_init__", "__setstate__"})


class Scope:
    parent: "Scope | None"
    module: "Module"
    name: str

    def __init__(self, body: list[ast.stmt]) -> None:
        self.body = body
        self.statements = flatten(body)
        self.children: dict[ast.AST, Function | Class] = {}
        for statement in self.statements:
            if type(statement) in _DEFINITIONS:
                if type(statement) is ast.ClassDef:
                    self.children[statement] = Class(statement, self)
                elif isinstance(statement, FunctionNode):
                    self.children[statement] = Function(statement, self)

    @lazy
    def ordered_children(self) -> list["Function | Class"]:
        return list(self.children.values())

    @lazy
    def _child_starts(self) -> list[int]:
        return list(map(_first_place, self.ordered_children))

    @lazy
    def qualified_name(self) -> str:
        outer = self.parent.qualified_name if self.parent else ""
        return f"{outer}.{self.name}" if outer else self.name

    @lazy
    def bindings(self) -> dict[str, list[Binding]]:
        found: dict[str, list[Binding]] = {}
        bound_by = self.bound_by if self.module.walrus_rows else bindings
        for statement in self.statements:
            for binding in bound_by(statement):
                found.setdefault(binding.name, []).append(binding)
        return found

    def once(self, compute: Callable[[Self], T]) -> T:
        """For a fact that a later layer draws from this module's text alone."""
        if compute not in self._results:
            self._results[compute] = compute(self)
        result: T = self._results[compute]
        return result

    @lazy
    def _results(self) -> dict[Callable[[Any], Any], Any]:
        return {}

    def bound_by(self, statement: ast.stmt) -> Iterable[Binding]:
        rows = self.module.walrus_rows
        if not rows or bisect_left(rows, statement.lineno) == bisect_right(rows, statement.end_lineno or 0):
            return bindings(statement)
        nodes = (node for expression in expressions(statement) for node in ast.walk(expression))
        named = [Binding(n.target.id, statement, n, n.value) for n in nodes if isinstance(n, ast.NamedExpr)]
        return [*named, *bindings(statement)]

    def binds(self, name: str) -> bool:
        return name in self.bindings

    def owner_of(self, name: str) -> "Scope | None":
        """The scope whose variable a name here refers to; none for a builtin."""
        if name not in self._owners:
            self._owners[name] = self._find_owner(name)
        return self._owners[name]

    @lazy
    def _owners(self) -> dict[str, "Scope | None"]:
        return {}

    def _find_owner(self, name: str) -> "Scope | None":
        scope: Scope | None = self
        while scope:
            if (scope is self or not isinstance(scope, Class)) and scope.binds(name):
                return scope
            if isinstance(scope, Function) and scope.statement_index.declared.get(name) == "global":
                return self.module
            scope = scope.parent
        return None

    def qualify(self, node: ast.expr) -> str:
        """A dotted expression by its imported name, such as `os.path.exists`, or a builtin's name; else nothing."""
        first, dot, rest = dotted(node).partition(".")
        owner = self.owner_of(first) if first else None
        if owner is None:
            return first + dot + rest
        for binding in owner.bindings.get(first, ()):
            if imported := imported_name(binding):
                return imported + dot + rest
        return ""

    @lazy
    def statement_tree(self) -> StatementTree:
        return StatementTree(self.body)

    @lazy
    def statement_index(self) -> StatementIndex:
        return StatementIndex(self.statements)


class Module(Scope):
    def __init__(self, source: Source, tree: ast.Module) -> None:
        self.parent, self.module, self.name = None, self, ""
        self.source = source
        self.tree = tree
        self.functions: list[Function] = []
        self.classes: list[Class] = []
        super().__init__(tree.body)

    @lazy
    def walrus_rows(self) -> list[int]:
        return [row for row, _ in self.source.lines_with(":=")]

    @lazy
    def writers(self) -> dict[str, list["Function"]]:
        """The functions that assign to, or fill, something of each name."""
        found: dict[str, list[Function]] = {}
        for function in self.functions:
            for name in function.statement_index.written:
                found.setdefault(name, []).append(function)
        return found

    def assigning(self, attribute: str) -> list["Function"]:
        """The methods that assign to their receiver's attribute of that name, as opposed to filling it."""
        if attribute not in self._assigning:
            writers = self.writers.get(attribute, ())
            self._assigning[attribute] = [each for each in writers if f"{each.receiver}.{attribute}" in each.bindings]
        return self._assigning[attribute]

    @lazy
    def _assigning(self) -> dict[str, list["Function"]]:
        return {}

    def rows_saying(self, word: str) -> list[int]:
        """At least the rows that hold a word. In a large module many are looked for, and an index pays off."""
        if len(self.functions) > _MANY_FUNCTIONS and word.isidentifier() and word.isascii():
            return self._rows_by_word.get(word, [])
        return [row for row, _ in self.source.lines_with(word)]

    @lazy
    def _rows_by_word(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for row, line in enumerate(self.source.lines, 1):
            for word in set(re.findall(r"\w+", line)):
                found.setdefault(word, []).append(row)
        return found

    @lazy
    def calls(self) -> dict[str, list[tuple["Function", ast.Call]]]:
        """The calls in the functions' outlines, by the name that is called."""
        found: dict[str, list[tuple[Function, ast.Call]]] = {}
        for function in self.functions:
            for _, call in function.statement_index.calls:
                found.setdefault(last_name(call.func), []).append((function, call))
        return found

    @lazy
    def functions_by_name(self) -> dict[str, list["Function"]]:
        found: dict[str, list[Function]] = {}
        for function in self.functions:
            found.setdefault(function.name, []).append(function)
        return found

    def scope_at(self, node: Located) -> Scope:
        """The innermost scope around a node. Decorators count as their function's."""
        scope: Scope = self
        while index := bisect_right(scope._child_starts, start(node)):
            if start(node) >= end(scope.ordered_children[index - 1].node):
                break
            scope = scope.ordered_children[index - 1]
        return scope

    @lazy
    def script(self) -> "Script":
        return Script(self)

    def release(self) -> None:
        """Break the cycles between scopes, so that the tree is freed without the garbage collector."""
        for scope in (*self.functions, *self.classes, vars(self).get("script", self), self):
            scope.__dict__.clear()


class Class(Scope):
    def __init__(self, node: ast.ClassDef, parent: Scope) -> None:
        self.node, self.parent, self.module, self.name = node, parent, parent.module, node.name
        self.module.classes.append(self)
        super().__init__(node.body)

    @lazy
    def methods(self) -> list["Function"]:
        return [child for child in self.children.values() if isinstance(child, Function)]

    @lazy
    def annotations(self) -> dict[str, ast.expr]:
        declared = (statement for statement in self.statements if isinstance(statement, ast.AnnAssign))
        return {dotted(statement.target): statement.annotation for statement in declared}


class Function(Scope):
    def __init__(self, node: FunctionNode, parent: Scope, *, listed: bool = True) -> None:
        self.node, self.parent, self.module, self.name = node, parent, parent.module, node.name
        if listed:
            self.module.functions.append(self)
        super().__init__(node.body)

    @classmethod
    def from_lambda(cls, node: ast.Lambda, parent: Scope) -> "Function":
        """A lambda as a function that returns its body."""
        body: list[ast.stmt] = [ast.copy_location(ast.Return(node.body), node.body)]
        definition = ast.FunctionDef("<lambda>", node.args, body, [], None)
        return cls(ast.copy_location(definition, node), parent, listed=False)

    @lazy
    def parameters(self) -> dict[str, ast.arg]:
        own = self.node.args
        every = (*own.posonlyargs, *own.args, own.vararg, *own.kwonlyargs, own.kwarg)
        return {parameter.arg: parameter for parameter in every if parameter}

    @lazy
    def defaults(self) -> dict[str, ast.expr]:
        own = self.node.args
        positional = zip(reversed(own.posonlyargs + own.args), reversed(own.defaults), strict=False)
        pairs = (*positional, *zip(own.kwonlyargs, own.kw_defaults, strict=True))
        return {parameter.arg: default for parameter, default in pairs if default}

    def is_variadic(self, name: str) -> bool:
        return any(star and star.arg == name for star in (self.node.args.vararg, self.node.args.kwarg))

    @lazy
    def decorators(self) -> list[str]:
        return [last_name(decorator) for decorator in self.node.decorator_list]

    @lazy
    def receiver(self) -> str:
        """The name of a method's `self` or `cls`."""
        positional = self.node.args.posonlyargs or self.node.args.args
        is_method = isinstance(self.parent, Class) and "staticmethod" not in self.decorators
        return positional[0].arg if is_method and positional else ""

    @property
    def receives_class(self) -> bool:
        return "classmethod" in self.decorators or self.name in ("__new__", "__init_subclass__", "__class_getitem__")

    @property
    def is_property(self) -> bool:
        return any(name.endswith("property") for name in self.decorators)

    @property
    def is_constructor(self) -> bool:
        return self.name in _CONSTRUCTORS

    @property
    def is_private(self) -> bool:
        return self.name.startswith("_") and not self.name.endswith("__")

    @lazy
    def owner_class(self) -> Class | None:
        """The class of this method, or of the method around this function."""
        return self.parent.owner_class if isinstance(self.parent, Function) else _as_class(self.parent)

    def binds(self, name: str) -> bool:
        return name in self.parameters or (name in self.bindings and name not in self.statement_index.declared)

    @lazy
    def results(self) -> list[ast.expr]:
        """What it returns or yields."""
        found = []
        for statement in self.statements:
            given = statement.value if type(statement) is ast.Expr else statement
            if isinstance(given, _RESULTS) and given.value:
                found.append(given.value)
        return found

    @lazy
    def tested_names(self) -> set[str]:
        """The names and strings in the tests of its `if`s."""
        tests = (branch.test for branch in self.statement_index.branches if isinstance(branch, ast.If))
        return {string(node) or last_name(node) for test in tests for node in ast.walk(test)}

    @lazy
    def choices(self) -> list[ast.expr]:
        """The tests that pick among its results."""
        if len(self.results) == 1 and isinstance(self.body[-1], ast.Return):
            return []
        return self.statement_tree.tests_around(map(self.statement_tree.statement_of, self.results))

    @lazy
    def reaching(self) -> ReachingDefinitions:
        return ReachingDefinitions(self.node, self.parameters, self.receiver, self.bound_by)


class Script(Function):
    """A module's top-level code as a function without parameters, whose locals are the variables that it assigns."""

    def __init__(self, module: Module) -> None:
        nothing = ast.arguments([], [], None, [], [], None, [])
        self.node = ast.FunctionDef("<module>", nothing, module.body, [], None, lineno=1, col_offset=0)
        self.node.end_lineno, self.node.end_col_offset = (module.body[-1].end_lineno or 0) + 1 if module.body else 1, 0
        self.parent, self.module, self.name = module, module, "<module>"
        self.body, self.statements, self.children = module.body, module.statements, module.children

    @lazy
    def qualified_name(self) -> str:
        return ""

    def binds(self, name: str) -> bool:
        return any(binding.value for binding in self.bindings.get(name, ()))


def _first_place(scope: Function | Class) -> int:
    return start(scope.node.decorator_list[0] if scope.node.decorator_list else scope.node)


def _as_class(scope: Scope | None) -> Class | None:
    return scope if isinstance(scope, Class) else None


def imported_name(binding: Binding) -> str:
    """The full name that an import binds, with leading dots if it is relative."""
    statement = binding.statement
    if isinstance(statement, ast.Import):
        return next((alias.name for alias in statement.names if alias.asname == binding.name), binding.name)
    if isinstance(statement, ast.ImportFrom):
        name = next(alias.name for alias in statement.names if (alias.asname or alias.name) == binding.name)
        return "." * statement.level + (f"{statement.module}.{name}" if statement.module else name)
    return ""
