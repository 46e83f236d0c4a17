"""Adds parameters to a function or a lambda, laid out like those that it has."""

import ast
import re
from collections.abc import Sequence

from keylint.analysis.semantic.scopes import Function
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.plan import NoFix
from keylint.source.positions import Position


def add_parameters(
    builder: FixBuilder,
    function: Function,
    positional: Sequence[str] = (),
    keyword_only: Sequence[str] = (),
    *,
    vararg: str = "",
    kwarg: str = "",
    is_leading: bool = False,
) -> None:
    """Each declaration goes after the others of its kind; `is_leading` puts the positional ones before them."""
    own = function.node.args
    ordered = [*own.posonlyargs, *own.args]
    is_star_bare = bool(own.kwonlyargs) and not own.vararg
    if (own.posonlyargs and not own.args and not is_leading) or (vararg and is_star_bare):
        raise NoFix(f"the signature of `{function.name}` has no place for the new parameter", function, function.node)
    starred = [*ordered, *filter(None, [own.vararg]), *own.kwonlyargs]
    star = [f"*{vararg}"] if vararg else ["*"] * (bool(keyword_only) and starred == ordered)
    groups = (
        (ordered[: bool(function.receiver)] if is_leading else ordered, positional),
        (ordered, star),
        (starred, keyword_only),
        (list(function.parameters.values()), [f"**{kwarg}"] * bool(kwarg)),
    )
    after: dict[ast.arg | None, list[str]] = {}
    for earlier, declarations in groups:
        after.setdefault(earlier[-1] if earlier else None, []).extend(declarations)
    for last, new in after.items():
        if new and last:
            _insert_after(builder, function, last, new)
        elif new:
            _insert_first(builder, function, new)


def _insert_after(builder: FixBuilder, function: Function, last: ast.arg, declarations: list[str]) -> None:
    source, default = function.module.source, function.defaults.get(last.arg)
    first, end = source.span(last).start, source.span(default or last).end
    if default and source.text[: source.offset(source.span(default).start)].endswith("("):
        raise NoFix("a default in brackets hides where its parameter ends", function, default)
    indent = source.lines[first.row - 1][: first.column - 1].rstrip("*")
    rest = source.lines[end.row - 1][end.column - 1 :]
    if not indent.strip() and rest.partition("#")[0].strip() == ",":
        builder.insert(source, Position(end.row + 1, 1), "".join(f"{indent}{each},\n" for each in declarations))
    else:
        builder.insert(source, end, "".join(f", {each}" for each in declarations))


def _insert_first(builder: FixBuilder, function: Function, declarations: list[str]) -> None:
    source = function.module.source
    row, column = source.span(function.node).start
    opening = re.compile(r"lambda ?|[^(]*\(").match(source.lines[row - 1], column - 1)
    if not opening:
        raise NoFix(f"the signature of `{function.name}` does not start on its first line", function, function.node)
    text = ", ".join(declarations)
    if not function.parameters:
        builder.insert(source, Position(row, opening.end() + 1), f" {text}" if opening[0] == "lambda" else text)
    elif source.lines[row - 1][opening.end() :].partition("#")[0].strip():
        builder.insert(source, Position(row, opening.end() + 1), f"{text}, ")
    else:
        line = source.lines[row]
        indent = line[: len(line) - len(line.lstrip())]
        is_one_a_line = len({parameter.lineno for parameter in function.parameters.values()}) == len(
            function.parameters
        )
        new = "".join(f"{each},\n{indent}" for each in declarations) if is_one_a_line else f"{text}, "
        builder.insert(source, Position(row + 1, len(indent) + 1), new)
