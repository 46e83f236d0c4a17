"""Where each statement of a scope stands: what is around it, before it and after it."""

import ast
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from keylint.analysis.semantic.syntax import Located, blocks, conjuncts, start, terminates, within

LOOPS = (ast.For, ast.AsyncFor, ast.While)


class StatementPosition(NamedTuple):
    parent: ast.stmt | None
    block: list[ast.stmt]
    number: int


class StatementTree:
    def __init__(self, body: list[ast.stmt]) -> None:
        self.positions: dict[ast.stmt, StatementPosition] = {}
        self._record(None, body)
        self._statements = list(self.positions)

    def _record(self, parent: ast.stmt | None, block: list[ast.stmt]) -> None:
        for number, statement in enumerate(block):
            self.positions[statement] = StatementPosition(parent, block, number)
            for inner in blocks(statement):
                self._record(statement, inner)

    def statement_of(self, node: Located) -> ast.stmt:
        """The innermost statement that holds a node of this scope."""
        statement = self._statements[max(bisect_right(self._statements, start(node), key=start) - 1, 0)]
        return next((outer for outer in self.outwards(statement) if within(node, outer)), statement)

    def outwards(self, statement: ast.stmt) -> Iterator[ast.stmt]:
        """The statement, then each one around it."""
        current: ast.stmt | None = statement
        while current:
            yield current
            current = self.positions[current].parent

    def tests_around(self, statements: Iterable[ast.stmt]) -> list[ast.expr]:
        tests, seen = [], set()
        for inner in statements:
            for statement in takewhile(lambda outer: outer not in seen, self.outwards(inner)):
                seen.add(statement)
                if isinstance(statement, ast.If | ast.While):
                    tests.append(statement.test)
                elif isinstance(statement, ast.Match):
                    tests.append(statement.subject)
        return tests

    def following(self, statement: ast.stmt) -> list[ast.stmt]:
        """What runs after a statement, up to the end of the scope or of one turn of the loop around it."""
        found: list[ast.stmt] = []
        for current in self.outwards(statement):
            parent, block, number = self.positions[current]
            found += block[number + 1 :]
            if isinstance(parent, ast.Try) and block is parent.body:
                found += parent.orelse
            if isinstance(parent, LOOPS) or terminates(found):
                break
        return found

    def conditions(self, statement: ast.stmt) -> Iterator[tuple[ast.expr, bool]]:
        """Tests known to have come out one way at a statement: those around it, and earlier ones that leave."""
        for current in self.outwards(statement):
            parent, block, number = self.positions[current]
            for earlier in block[:number]:
                if isinstance(earlier, ast.If) and terminates(earlier.body) != terminates(earlier.orelse):
                    yield from conjuncts(earlier.test, not terminates(earlier.body))
                elif isinstance(earlier, ast.Assert):
                    yield from conjuncts(earlier.test)
            if isinstance(parent, ast.If):
                yield from conjuncts(parent.test, block is parent.body)
