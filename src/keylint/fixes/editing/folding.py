"""Lays a tuple that has outgrown its line out with one item on each."""

import ast
from collections.abc import Callable
from weakref import WeakKeyDictionary

from keylint.source.positions import Span
from keylint.source.text import Source

_NARROWEST, _WIDEST = 88, 120

New = str | Callable[[str], str]


_widths: WeakKeyDictionary[Source, int] = WeakKeyDictionary()


def line_length(source: Source) -> int:
    """The length that the file's lines seem to be kept to."""
    if source not in _widths:
        _widths[source] = min(_WIDEST, max(_NARROWEST, *(len(each.rstrip()) for each in source.lines)))
    return _widths[source]


def folded(source: Source, span: Span, new: New) -> Callable[[str], str]:
    """For new text that is a tuple or assigns one; any other is left as it is."""

    def text(old: str) -> str:
        line = source.lines[span.start.row - 1]
        indent = line[: len(line) - len(line.lstrip())]
        made = new if isinstance(new, str) else new(old)
        first, _, rest = made.partition("\n")
        after = source.lines[span.end.row - 1][span.end.column - 1 :].partition("#")[0]
        ends_line = bool(rest) or made.endswith("\n") or not after.strip()
        if rest.strip() or not ends_line or span.start.column - 1 + len(first) <= line_length(source):
            return made
        return _fold(first, indent) + made[len(first) :]

    return text


def _fold(line: str, indent: str) -> str:
    try:
        node = getattr(ast.parse(line).body[0], "value", None)
    except SyntaxError:
        return line
    whole = ast.get_source_segment(line, node) if isinstance(node, ast.Tuple) else None
    if not isinstance(node, ast.Tuple) or not whole or not line.endswith(whole):
        return line
    items = [ast.get_source_segment(line, item) for item in node.elts]
    if whole != f"({', '.join(map(str, items))})":
        return line
    step = "\t" if "\t" in indent else "    "
    return line.removesuffix(whole) + "(\n" + "".join(f"{indent}{step}{item},\n" for item in items) + f"{indent})"
