"""Puts a plain function in front of a cached one, to hand it one more argument that only the key needs."""

import ast
import re

from keylint.analysis.semantic.scopes import Class, Function
from keylint.analysis.sites.site import Site
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.editing.parameters import add_parameters
from keylint.fixes.editing.statements import indent_of, is_annotated
from keylint.fixes.plan import NoFix
from keylint.source.positions import Position, Span

_BINDERS = ("staticmethod", "classmethod")


def delegate(builder: FixBuilder, site: Site, wish: str, value: str) -> None:
    """The new function takes over the name, the signature and the docstring."""
    function, decoration = site.function, site.decoration
    others = [name for name in function.decorators if name in _BINDERS]
    if not decoration or decoration.option or decoration.row.store or function.is_property:
        raise NoFix
    source, bare = function.module.source, function.name.strip("_")
    inner = f"_{bare}_by_{wish}" if "cached" in bare else f"_cached_{bare}"
    if len(function.decorators) != len(others) + 1 or inner in source.text:
        raise NoFix
    outer_indent, indent = indent_of(function, function.node), indent_of(function, function.body[0])
    header = _header(function)
    call = f"{_holder(function)}{inner}({', '.join([value, *_passed_on(function)])})"
    awaited = "await " * isinstance(function.node, ast.AsyncFunctionDef)
    front = "".join(f"{outer_indent}@{name}\n" for name in others) + f"{header}{indent}return {awaited}{call}\n"
    builder.insert(
        source, Position(function.node.decorator_list[0].lineno, 1), front + "\n" * (1 if outer_indent else 2)
    )
    _rename_and_extend(builder, function, inner, builder.fresh_name(function, wish))
    for scope, node, parent in builder.facts.call_graph.references(function):
        # `load.cache_clear()` and the like belong to the function that keeps the decorator.
        if isinstance(parent, ast.Attribute) and not parent.attr.startswith("__"):
            if scope.module is not function.module:
                raise NoFix
            builder.replace(scope, node, lambda old: old.removesuffix(function.name) + inner)


def _header(function: Function) -> str:
    lines, first = function.module.source.lines, function.body[0]
    last = first.end_lineno if ast.get_docstring(function.node) else first.lineno - 1
    rows = [line.rstrip("\r\n") for line in lines[function.node.lineno - 1 : last]]
    while not rows[-1].strip() or (rows[-1].lstrip().startswith("#") and not ast.get_docstring(function.node)):
        rows.pop()
    return "".join(f"{row}\n" for row in rows)


def _holder(function: Function) -> str:
    if function.receiver:
        return f"{function.receiver}."
    return f"{function.parent.qualified_name}." if isinstance(function.parent, Class) else ""


def _passed_on(function: Function) -> list[str]:
    own = function.node.args
    found = [parameter.arg for parameter in own.posonlyargs + own.args][bool(function.receiver) :]
    found += [f"*{own.vararg.arg}"] if own.vararg else []
    found += [f"{parameter.arg}={parameter.arg}" for parameter in own.kwonlyargs]
    return found + ([f"**{own.kwarg.arg}"] if own.kwarg else [])


def _rename_and_extend(builder: FixBuilder, function: Function, name: str, parameter: str) -> None:
    """The new parameter comes first, where it suits any signature."""
    source, row = function.module.source, function.node.lineno
    named = re.search(rf"\bdef\s+({function.name})\s*\(", source.lines[row - 1])
    if not named:
        raise NoFix
    builder.replace_span(
        source, Span(source.path, Position(row, named.start(1) + 1), Position(row, named.end(1) + 1)), name
    )
    add_parameters(builder, function, [parameter + ": str" * is_annotated(function.module)], is_leading=True)
    if ast.get_docstring(function.node):
        first, last = function.body[0].lineno, function.body[0].end_lineno or 0
        builder.replace_span(source, Span(source.path, Position(first, 1), Position(last + 1, 1)), "")
