"""One cheap pass over a scope's statements, from which to tell whether a closer look is worth it."""

import ast

from keylint.analysis.semantic.syntax import last_name, string, unwrap

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp)


class StatementIndex:
    __slots__ = ("_called", "assigned", "branches", "calls", "declared", "filters", "iterated", "written")

    def __init__(self, statements: list[ast.stmt]) -> None:
        self.assigned: dict[str, list[ast.expr]] = {}
        """The values given to each plain name."""
        self.written: dict[str, list[ast.stmt]] = {}
        """The assignments to an attribute, a table's item or an outer variable, by the last name in the target."""
        self.calls: list[tuple[ast.stmt, ast.Call]] = []
        """Calls that are a whole statement, or the whole value of an assignment, a `return` or a `with`."""
        self.branches: list[ast.stmt] = []
        """Statements that choose between two ways."""
        self.filters: list[tuple[ast.stmt, ast.ListComp | ast.SetComp | ast.DictComp]] = []
        """Comprehensions with a condition that are the whole value of a statement."""
        self.iterated: list[tuple[ast.stmt, ast.Call]] = []
        """Calls whose result a `for` goes through."""
        self.declared: dict[str, str] = {}
        """`global` or `nonlocal`, by name."""
        self._called: dict[str, list[ast.stmt]] | None = None
        for statement in statements:
            if type(statement) is ast.Assign:
                for target in statement.targets:
                    self._assign(statement, target, statement.value)
                value: ast.expr | None = statement.value
            elif type(statement) is ast.Expr or type(statement) is ast.Return:
                value = statement.value
            elif type(statement) is ast.If or type(statement) is ast.Try:
                self.branches.append(statement)
                continue
            else:
                value = self._other(statement)
            if type(value) is ast.Await:
                value = value.value
            if type(value) is ast.Call:
                self.calls.append((statement, value))
                if type(value.func) is ast.Name and value.func.id == "setattr" and len(value.args) == 3:
                    name = string(value.args[1]) or last_name(value.args[0])
                    self.written.setdefault(name, []).append(statement)
            elif type(value) is ast.BoolOp or type(value) is ast.IfExp:
                self.branches.append(statement)
                fallback = value.values[-1] if type(value) is ast.BoolOp else None
                if type(fallback) is ast.Call and last_name(fallback) == "setdefault":
                    self.calls.append((statement, fallback))
            elif isinstance(value, _COMPREHENSIONS) and value.generators[-1].ifs:
                self.filters.append((statement, value))

    @property
    def called(self) -> dict[str, list[ast.stmt]]:
        """The statements of `calls`, by the name that is called."""
        if self._called is None:
            self._called = {}
            for statement, call in self.calls:
                self._called.setdefault(last_name(call.func), []).append(statement)
        return self._called

    def _assign(self, statement: ast.stmt, target: ast.expr, value: ast.expr) -> None:
        if type(target) is ast.Name and target.id not in self.declared:
            self.assigned.setdefault(target.id, []).append(value)
        elif type(target) is ast.Tuple:
            for element in target.elts:
                self._assign(statement, element, value)
        else:
            self.written.setdefault(last_name(target), []).append(statement)

    def _other(self, statement: ast.stmt) -> ast.expr | None:
        if type(statement) is ast.AnnAssign and statement.value:
            self._assign(statement, statement.target, statement.value)
            return statement.value
        if type(statement) is ast.With or type(statement) is ast.AsyncWith:
            opened = unwrap(statement.items[0].context_expr)
            if last_name(opened) == "suppress":
                self.branches.append(statement)
            return opened
        if type(statement) is ast.For and type(statement.iter) is ast.Call:
            self.iterated.append((statement, statement.iter))
        elif type(statement) is ast.Global or type(statement) is ast.Nonlocal:
            self.declared.update(dict.fromkeys(statement.names, type(statement).__name__.lower()))
        return None
