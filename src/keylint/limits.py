"""How large and how deeply nested a file may be. The limits are the same on every Python."""

import ast
from itertools import accumulate
from typing import Any

MAX_BYTES = 5_000_000
MAX_NOTEBOOK_BYTES = 100_000_000
"""Outputs make up most of a notebook. Its code is held to `MAX_BYTES`."""
MAX_DEPTH = 2_000
"""Levels of the syntax tree. Each `elif`, each term of a sum and each link of a chain of calls adds one or two."""


def is_too_deep(tree: ast.Module, text: str) -> bool:
    """Each level takes at least a byte of source, so only the few nodes that are long enough are entered."""
    if len(text) <= MAX_DEPTH:
        return False
    starts = [0, *accumulate(map(len, text.encode(errors="replace").splitlines(keepends=True)))]
    level: list[Any] = tree.body
    for room in range(MAX_DEPTH, 0, -1):
        below: list[Any] = []
        for node in level:
            try:
                short = starts[node.end_lineno] - starts[node.lineno - 1] <= room
            except (AttributeError, IndexError):
                short = False
            if not short:
                below += ast.iter_child_nodes(node)
            elif "decorator_list" in node._fields:
                # Decorators lie above the rows of their definition.
                below += node.decorator_list
        if not below:
            return False
        level = below
    return any(hasattr(node, "lineno") for node in level)
