"""Adds a small function to a module, once, for the fixes that call it."""

import ast
import re
from collections.abc import Callable
from itertools import count, takewhile

from keylint.analysis.facts import Facts
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.scopes import Function, Module, Scope
from keylint.analysis.semantic.syntax import among
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.editing.imports import first_row, is_import
from keylint.source.positions import Position


def is_annotated(module: Module) -> bool:
    return any(function.node.returns for function in module.functions)


def define_helper(
    builder: FixBuilder, user: Scope, wish: str, summary: str, write: Callable[[], tuple[str, str]]
) -> str:
    """Returns the name of the function with that docstring, which is added if the module lacks it.

    `write` gives the rest of the `def` line and the body. The edit depends on the module alone, so that fixes which are
    applied together add the function once.
    """
    module = user.module
    place = builder.facts.once(_places).setdefault(module, _Place(builder.facts, module))
    if summary in place.summaries:
        return place.summaries[summary]
    name = place.free_name(wish)
    signature, body = write()
    row, gap = place.row
    text = f'{gap}def {name}{signature}:\n    """{summary}"""\n{body.replace(wish, name)}\n\n'
    builder.insert(module.source, Position(row, 1), text)
    return name


class _Place:
    """Where one module takes new functions."""

    def __init__(self, facts: Facts, module: Module) -> None:
        self._facts, self._module = facts, module
        self._names: dict[str, str] = {}

    @lazy
    def summaries(self) -> dict[str | None, str]:
        functions = (child for child in self._module.children.values() if isinstance(child, Function))
        return {ast.get_docstring(function.node): function.name for function in functions}

    def free_name(self, wish: str) -> str:
        if wish not in self._names:
            numbered = (f"{wish}{number if number > 1 else ''}" for number in count(1))
            text = self._module.source.text
            self._names[wish] = next(each for each in numbered if not re.search(rf"(?<![\w.]){each}\b", text))
        return self._names[wish]

    @lazy
    def row(self) -> tuple[int, str]:
        """Before the first definition, or the first code if a cache is at the top level; and the blank lines to add."""
        module = self._module
        code = [each for each in module.body[bool(ast.get_docstring(module.tree)) :] if not is_import(each)]
        own = (site for site in self._facts.sites if site.function.module is module)
        if module.children and not any(module.scope_at(site.node) is module for site in own):
            code = [each for each in code if among(module.ordered_children[0].node, [each])]
        row = first_row(module, code[0])
        if code[0] is module.body[0]:
            # The import that the function needs goes in the same place, and brings its own blank lines.
            return row, "" if code[0] in module.children else "\n"
        blank = [not line.strip() for line in module.source.lines[max(row - 3, 0) : row - 1]]
        return row, "\n" * (2 - sum(takewhile(bool, reversed(blank))))


def _places(_: Facts) -> dict[Module, _Place]:
    return {}
