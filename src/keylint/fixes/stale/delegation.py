"""Puts a plain function in front of a cached one, to hand it arguments that its key lacks."""

import ast
import re
from collections.abc import Sequence
from typing import NamedTuple

from keylint.analysis.semantic.scopes import Class, Function
from keylint.analysis.semantic.syntax import last_name, within
from keylint.analysis.sites.site import Site
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.editing.parameters import add_parameters
from keylint.fixes.editing.statements import indent_of
from keylint.fixes.plan import NoFix
from keylint.source.positions import Position, Span

_BINDERS = ("staticmethod", "classmethod")
_CONTROLS = ("cache_clear", "cache_info", "cache_parameters", "clear")


class Argument(NamedTuple):
    name: str
    annotation: str
    value: str


def delegate(builder: FixBuilder, site: Site, added: Sequence[Argument]) -> None:
    """The new function takes over the name, the signature and the docstring."""
    function, decoration = site.function, site.decoration
    others = [name for name in function.decorators if name in _BINDERS]
    if not decoration or decoration.option or decoration.row.store or function.is_property:
        raise NoFix("the decorator would not put a new argument in its key", function, site.node)
    source, bare = function.module.source, function.name.strip("_")
    inner = f"_{bare}_by_{added[0].name}" if "cached" in bare else f"_cached_{bare}"
    if not any(within(site.node, each) for each in function.node.decorator_list):
        raise NoFix("the cache is applied apart from the function's definition", function, site.node)
    if len(function.decorators) != len(others) + 1:
        raise NoFix(
            "another decorator would have to move to a function in front", function, function.node.decorator_list[0]
        )
    if inner in source.text:
        raise NoFix(f"the name `{inner}` is taken", function, function.node)
    outer_indent, indent = indent_of(function, function.node), indent_of(function, function.body[0])
    call = f"{_holder(function)}{inner}({', '.join([*(each.value for each in added), *_passed_on(function)])})"
    awaited = "await " * isinstance(function.node, ast.AsyncFunctionDef)
    front = (
        "".join(f"{outer_indent}@{name}\n" for name in others) + f"{_header(function)}{indent}return {awaited}{call}\n"
    )
    gap = "\n" * (1 if outer_indent else 2)
    builder.insert(source, Position(function.node.decorator_list[0].lineno, 1), front + gap)
    _rename_and_extend(builder, function, inner, added)
    if forwarded := _carry_controls(builder, site, inner):
        lines = "".join(f"\n{outer_indent}{function.name}.{name} = {inner}.{name}" for name in forwarded)
        last = function.node.end_lineno or 0
        builder.insert(source, Position(last, len(source.lines[last - 1].rstrip("\r\n")) + 1), gap + lines)


def _carry_controls(builder: FixBuilder, site: Site, inner: str) -> list[str]:
    """`cache_clear` and the like stay with the decorator. Returns those that the new function must offer too."""
    function = site.function
    has_controls = bool(site.library) and last_name(site.node) in ("cache", "lru_cache", "alru_cache", "ttl_cache")
    has_controls &= not (site.library and site.library.outside_process)
    forwarded: dict[str, None] = {}
    for scope, node, parent in builder.facts.call_graph.references(function):
        if isinstance(parent, ast.Call) and parent.func is node:
            continue
        name = parent.attr if isinstance(parent, ast.Attribute) else ""
        if name in _CONTROLS and scope.module is function.module:
            builder.replace(scope, node, lambda old: old.removesuffix(function.name) + inner)
        elif name == "__wrapped__" or (name not in _CONTROLS and name and not name.startswith("__")):
            raise NoFix(f"`{name}` would need the new argument too", scope, node)
        elif not name.startswith("__"):
            # Whoever is handed the function may ask it for its controls.
            if not has_controls or set(function.decorators) & set(_BINDERS):
                raise NoFix("other code needs the function itself to be the cached one", scope, node)
            forwarded |= dict.fromkeys([name] if name else ["cache_clear", "cache_info"])
    return list(forwarded)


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


def _rename_and_extend(builder: FixBuilder, function: Function, name: str, added: Sequence[Argument]) -> None:
    """The new parameter comes first, where it suits any signature."""
    source, row = function.module.source, function.node.lineno
    named = re.search(rf"\bdef\s+({function.name})\s*\(", source.lines[row - 1])
    if not named:
        raise NoFix("the signature does not start on the line of its `def`", function, function.node)
    builder.replace_span(
        source, Span(source.path, Position(row, named.start(1) + 1), Position(row, named.end(1) + 1)), name
    )
    declarations = [f"{each.name}: {each.annotation}" if each.annotation else each.name for each in added]
    add_parameters(builder, function, declarations, is_leading=True)
    if ast.get_docstring(function.node):
        first, last = function.body[0].lineno, function.body[0].end_lineno or 0
        while last < len(source.lines) and not source.lines[last].strip():
            last += 1
        builder.replace_span(source, Span(source.path, Position(first, 1), Position(last + 1, 1)), "")
