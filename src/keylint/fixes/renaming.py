"""Gives the later values of a rebound variable a name of their own, and keeps what the function does.

From some statement to the end of its block, every mention gets the new name. Unless that statement always assigns to
it, the new variable starts as a copy of the parameter.
"""

import ast
import re
from bisect import bisect_left
from collections.abc import Collection
from functools import partial
from itertools import chain, count, pairwise
from typing import NamedTuple

from keylint.analysis.rebound.rebinding import Rebinding
from keylint.analysis.semantic.occurrences import Occurrence
from keylint.analysis.semantic.statement_tree import LOOPS
from keylint.analysis.semantic.syntax import FunctionNode, Located, end, start, string, targets, within
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.plan import NoFix
from keylint.source.positions import Position, Span
from keylint.source.text import Source

_MOST_REGIONS = 50
"""With more bindings than this, one copy at the top serves them all."""
_SELF_NAMING = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


class _Region(NamedTuple):
    statement: ast.stmt
    renamed: list[Occurrence]
    needs_copy: bool


def fresh_name(rebinding: Rebinding, prefix: str) -> str:
    name = rebinding.name
    stem = name.lstrip("_")
    prefix = "final" if stem.startswith(prefix) else prefix
    first = f"{name.removesuffix(stem)}{prefix}_{stem}"
    candidates = chain([first], (f"{first}{number}" for number in count(2)))
    return next(candidate for candidate in candidates if not _is_in(candidate, rebinding.text))


def _is_in(name: str, text: str) -> bool:
    return name in text and name in re.findall(r"\w+", text)


def rename(builder: FixBuilder, rebinding: Rebinding, new: str) -> None:
    function = rebinding.function
    if rebinding.is_read_by_name:
        raise NoFix("the function can reach its variables by name, as through `locals()` or `eval`")
    regions: list[_Region] = []
    done: set[Occurrence] = set()
    for binding in rebinding.bindings:
        if binding not in done:
            region = _region(rebinding, binding)
            done.update(region.renamed)
            regions = [*(inner for inner in regions if start(inner.statement) < start(region.statement)), region]
    deleted = [start(occurrence.anchor) for occurrence in rebinding.occurrences if occurrence.use == "delete"]
    copied = [region.statement for region in regions if region.needs_copy]
    if deleted and copied and deleted[0] < start(copied[-1]):
        raise NoFix("the variable is deleted before it could be copied", function, copied[-1])
    for statement in copied:
        builder.insert(*_line_before(function.module.source, statement, f"{new} = {rebinding.name}"))
    rename_each(builder, rebinding, [occurrence for region in regions for occurrence in region.renamed], new)


def rename_each(builder: FixBuilder, rebinding: Rebinding, renamed: Collection[Occurrence], new: str) -> None:
    function, old = rebinding.function, rebinding.name
    source = function.module.source
    for anchor in dict.fromkeys(occurrence.anchor for occurrence in renamed):
        if isinstance(anchor, ast.JoinedStr):
            if not _can_rewrite(anchor, old, {occurrence.node for occurrence in renamed}):
                raise NoFix("an f-string holds the name in a way that cannot be rewritten", function, anchor)
            builder.replace_span(source, source.span(anchor), partial(_rename_in_text, old=old, new=new))
        elif span := _name_span(source, anchor, old):
            builder.replace_span(source, span, new)
        else:
            statement = function.statement_tree.statement_of(anchor)
            raise NoFix("the name is also that of a definition, an import or a template", function, statement)


def _rename_in_text(text: str, old: str, new: str) -> str:
    from keylint.fixes.editing.fstrings import rename_in_fstring

    return rename_in_fstring(text, old, new)


def _region(rebinding: Rebinding, binding: Occurrence) -> _Region:
    """The smallest stretch of code around a binding, outside of which nothing can see the new value."""
    function, everywhere = rebinding.function, rebinding.occurrences
    layout, source = function.statement_tree, function.module.source
    earlier = _between(everywhere, 0, start(binding.anchor) + binding.is_deferred)
    first = next((each for each in earlier if each.is_deferred), None)
    outwards = list(layout.outwards(layout.statement_of((first or binding).anchor)))
    may_be_small = not first and len(rebinding.bindings) <= _MOST_REGIONS
    if may_be_small and (region := _without_copy(rebinding, binding, outwards[0])):
        return region
    for statement in outwards[:-1] if may_be_small else ():
        renamed = _between(everywhere, start(statement), end(layout.positions[statement].block[-1]))
        if not _is_elif(source, statement) and _is_closed(rebinding, statement, renamed, is_copied=True):
            return _Region(statement, renamed, True)
    last = outwards[-1]
    return _Region(last, _between(everywhere, _top(last), end(function.body[-1])), True)


def _without_copy(rebinding: Rebinding, binding: Occurrence, statement: ast.stmt) -> _Region | None:
    """For a statement that always binds the name, after its own reads of the old value."""
    if binding.is_deferred or not isinstance(binding.node, ast.Name) or isinstance(binding.parent, ast.NamedExpr):
        return None
    everywhere, block = rebinding.occurrences, rebinding.function.statement_tree.positions[statement].block
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        header, last = end(statement), block[-1]
    elif isinstance(statement, ast.For | ast.AsyncFor):
        header, last = end(statement.iter), statement.body[-1]
    elif isinstance(statement, ast.With | ast.AsyncWith) and len(statement.items) == 1:
        header, last = start(statement.body[0]), block[-1]
    else:
        return None
    own = [each for each in _between(everywhere, start(statement), header) if each is not binding]
    for each in own:
        is_in_target = any(within(each.anchor, target) for target in targets(statement))
        if each.use != "read" or is_in_target or each.is_deferred:
            return None
    renamed = [binding, *_between(everywhere, header, end(last))]
    if isinstance(statement, LOOPS) and _between(everywhere, end(last), end(block[-1])):
        return None
    return _Region(statement, renamed, False) if _is_closed(rebinding, statement, renamed, is_copied=False) else None


def _is_closed(rebinding: Rebinding, statement: ast.stmt, renamed: list[Occurrence], *, is_copied: bool) -> bool:
    """Whether no other mention can run once the block of this statement has been left."""
    layout, everywhere = rebinding.function.statement_tree, rebinding.occurrences
    outwards = list(layout.outwards(statement))
    loops = [outer for outer in outwards[1:] if isinstance(outer, LOOPS)]
    if loops and (is_copied or len(_between(everywhere, start(loops[-1]), end(loops[-1]))) > len(renamed)):
        return False
    if not all(isinstance(outer, ast.If) for outer in outwards[1:]):
        return start(everywhere[-1].anchor) < end(layout.positions[statement].block[-1])
    for outer in outwards:
        block = layout.positions[outer].block
        if outer is not statement and _between(everywhere, end(outer), end(block[-1])):
            return False
        if isinstance(block[-1], ast.Return | ast.Raise):
            break
    return True


def _between(everywhere: list[Occurrence], first: int, last: int) -> list[Occurrence]:
    low, high = (bisect_left(everywhere, place, key=lambda each: start(each.anchor)) for place in (first, last))
    return everywhere[low:high]


def _top(statement: ast.stmt) -> int:
    decorators = statement.decorator_list if isinstance(statement, FunctionNode | ast.ClassDef) else []
    return start(decorators[0] if decorators else statement)


def _is_elif(source: Source, statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and source.lines[statement.lineno - 1].lstrip().startswith("elif")


def _line_before(source: Source, statement: ast.stmt, text: str) -> tuple[Source, Position, str]:
    """The insertion that puts a line before a statement and its decorators."""
    row, column = source.span(statement).start
    indent = source.lines[row - 1][: column - 1]
    return source, Position(_top(statement) >> 32, column), f"{text}; " if indent.strip() else f"{text}\n{indent}"


def _name_span(source: Source, node: Located, name: str) -> Span | None:
    """Nothing for a definition, whose `__name__` would change, or for a template string, which keeps its source."""
    if isinstance(node, ast.Name):
        return source.span(node)
    if isinstance(node, (*_SELF_NAMING, ast.expr)):
        return None
    if isinstance(node, ast.ExceptHandler):
        row, column = (node.type.end_lineno, node.type.end_col_offset) if node.type else (None, None)
    else:
        row, column = node.end_lineno, node.end_col_offset
    if row is None or column is None:
        return None
    place, line = source.position(row, column), source.lines[row - 1]
    words = [match.start() + 1 for match in re.finditer(rf"\b{name}\b", line)]
    if isinstance(node, ast.ExceptHandler):
        columns = [word for word in words if word >= place.column][:1]
    else:
        columns = [word for word in words if word < place.column][-1:]
    return Span(source.path, Position(row, columns[0]), Position(row, columns[0] + len(name))) if columns else None


def _can_rewrite(text: ast.JoinedStr, name: str, renamed: set[Located]) -> bool:
    """Every such name in it must be ours, and `{...=}` must be fit to be spelled out as plain text."""
    for node in ast.walk(text):
        if isinstance(node, ast.Name) and node.id == name and node not in renamed:
            return False
        if isinstance(node, ast.JoinedStr):
            for label, field in pairwise(node.values):
                is_echo = string(label).rstrip().endswith("=") and isinstance(field, ast.FormattedValue)
                if is_echo and re.search(rf"\b{name}\b", string(label)) and re.search(r"['\"\\\n]", string(label)):
                    return False
    return True
