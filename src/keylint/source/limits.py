"""How large and how deeply nested a file may be. The limits are the same on every Python."""

import ast
from itertools import accumulate
from typing import Any

MAX_BYTES = 5_000_000
MAX_NOTEBOOK_BYTES = 100_000_000
"""Outputs make up most of a notebook. Its code is held to `MAX_BYTES`."""
MAX_DEPTH = 2_000
"""Levels of the syntax tree. Each `elif`, each term of a sum and each link of a chain of calls adds one or two."""

# Whatever can nest without end is spelled with an operator, a bracket, or a letter of `if`, `not` or `lambda`.
_FLAT_BYTES = bytes(set(range(256)) - set(b"+-*/%@&|^~<>.([{fob\n"))
_OTHER_LEVELS = 300
"""For what Python itself bounds, such as indentation."""


def is_too_deep(tree: ast.Module, text: str) -> bool:
    """Walking every node would cost as much as parsing, so only those with enough nesting bytes are entered."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    nesting = text.encode(errors="replace").translate(None, _FLAT_BYTES)
    if len(nesting) + _OTHER_LEVELS <= MAX_DEPTH:
        return False
    starts = [0, *accumulate(map(len, nesting.split(b"\n")))]
    level: list[Any] = tree.body
    for room in range(MAX_DEPTH, 0, -1):
        below: list[Any] = []
        for node in level:
            try:
                short = starts[node.end_lineno] - starts[node.lineno - 1] + _OTHER_LEVELS <= room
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
