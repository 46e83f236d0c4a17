"""Parsed modules, kept between checks while their text stays the same."""

import ast
from pathlib import Path

from keylint.analysis.semantic.scopes import Module
from keylint.source.text import Source

_BUDGET = 4_000_000
"""Characters of source to keep. A tree takes about 35 bytes for each."""


class ParsedModules:
    """A module holds facts about its own text alone, so nothing else can make it stale."""

    def __init__(self) -> None:
        self._kept: dict[Path, Module] = {}
        self._retired: list[Module] = []
        self._just_used: set[Path] = set()
        self._size = 0

    def tree(self, source: Source) -> ast.Module:
        module = self._kept.get(source.path)
        return module.tree if module and module.source.text == source.text else source.parse()

    def get(self, source: Source, tree: ast.Module | None = None, *, keep: bool = True) -> Module:
        self._just_used.add(source.path)
        module = self._kept.pop(source.path, None)
        if module and module.source.text == source.text:
            self._kept[source.path] = module
            return module
        if module:
            self._retire(module)
        module = Module(source, tree or source.parse())
        if keep:
            self._kept[source.path] = module
            self._size += len(source.text)
        else:
            self._retired.append(module)
        return module

    def trim(self) -> None:
        """Only between checks: this empties the modules that it drops.

        Those of the last check stay even over the budget, or each edit of that file would parse them again.
        """
        while self._size > _BUDGET and (oldest := next(iter(self._kept))) not in self._just_used:
            self._retire(self._kept.pop(oldest))
        self._just_used.clear()
        while self._retired:
            self._retired.pop().release()

    def _retire(self, module: Module) -> None:
        self._size -= len(module.source.text)
        self._retired.append(module)
