"""Edits to statements that the fixes for stale results share."""

import ast
from collections.abc import Callable, Iterator

from keylint.analysis.semantic.scopes import Function, Scope
from keylint.analysis.semantic.syntax import among, start
from keylint.analysis.sites.site import Site
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.plan import NoFix, Plan
from keylint.source.positions import Position


def planned(builder: FixBuilder, message: str, edit: Callable[[], object]) -> Plan:
    """An unsafe fix of that one edit."""
    edit()
    return builder.plan(message)


def indent_of(scope: Scope, statement: ast.stmt) -> str:
    """Only for a statement that begins its line."""
    source = scope.module.source
    row, column = source.span(statement).start
    if (indent := source.lines[row - 1][: column - 1]).strip() or is_elif(scope, statement):
        raise NoFix("the statement does not begin its line, so no line can go before it", scope, statement)
    return indent


def is_elif(scope: Scope, statement: ast.stmt) -> bool:
    source = scope.module.source
    row, column = source.span(statement).start
    return isinstance(statement, ast.If) and source.lines[row - 1].startswith("elif", column - 1)


def insertion_point(function: Function, *nodes: ast.expr | ast.stmt) -> ast.stmt:
    """The innermost statement before which a new line runs ahead of all these nodes. It is never an `elif`."""
    tree = function.statement_tree
    first = min(nodes, key=start)
    for statement in tree.outwards(first if isinstance(first, ast.stmt) else tree.statement_of(first)):
        _, block, number = tree.positions[statement]
        if not is_elif(function, statement) and all(among(node, block[number:]) for node in nodes):
            return statement
    raise NoFix("no statement runs ahead of all the code that needs the new line", function, first)


def indent_step(function: Function) -> str:
    return indent_of(function, function.body[0]).removeprefix(indent_of(function, function.node))


def lines_before(builder: FixBuilder, scope: Scope, statement: ast.stmt, *lines: str) -> None:
    """Above the comment that belongs to the statement."""
    indent, source = indent_of(scope, statement), scope.module.source
    row = statement.lineno
    while row > 1 and source.lines[row - 2].startswith(f"{indent}#"):
        row -= 1
    builder.insert(source, Position(row, 1), "".join(f"{indent}{line}\n" for line in lines))


def line_after(builder: FixBuilder, scope: Scope, statement: ast.stmt, line: str) -> None:
    source = scope.module.source
    _, first, last = source.span(statement)
    indent, ending = source.lines[first.row - 1][: first.column - 1], source.lines[last.row - 1].rstrip("\r\n")
    if indent.strip() or ending[last.column - 1 :].lstrip().startswith(";"):
        builder.insert(source, last, f"; {line}")
    else:
        builder.insert(source, Position(last.row, len(ending) + 1), f"\n{indent}{line}")


def declare(builder: FixBuilder, function: Scope, name: str, keyword: str) -> None:
    """Lets a function assign to an outer variable."""
    if not isinstance(function, Function) or name in function.statement_index.declared:
        return
    kind = ast.Global if keyword == "global" else ast.Nonlocal
    source = function.module.source
    if name in function.bindings or name in function.parameters:
        raise NoFix(f"`{name}` is a local variable of `{function.name}`", function, function.node)
    first = function.body[bool(ast.get_docstring(function.node))]
    if earlier := next((statement for statement in function.statements if isinstance(statement, kind)), None):
        builder.insert(source, source.span(earlier).end, f", {name}")
    else:
        lines_before(builder, function, first, f"{keyword} {name}")


def literals(test: ast.expr, truth: bool, parent: ast.expr | None = None) -> Iterator[tuple[ast.expr, bool, bool]]:
    """The operands of a test with their `not`, each with its share in that outcome and whether `and` joins it."""
    if isinstance(test, ast.BoolOp):
        for value in test.values:
            yield from literals(value, truth, test)
    elif isinstance(test, ast.UnaryOp) and isinstance(test.operand, ast.BoolOp):
        yield from literals(test.operand, not truth)
    else:
        yield test, truth, isinstance(parent.op, ast.And) if isinstance(parent, ast.BoolOp) else truth


def narrow_hit(
    builder: FixBuilder, site: Site, branch: ast.If, is_lookup: Callable[[ast.expr], bool], current: str, stale: str
) -> None:
    """Makes a branch count a lookup as a hit only where `current` holds, which is the opposite of `stale`."""
    is_hit_in_body = not any(among(write.node, branch.body) for write in site.writes)
    found = next((each for each in literals(branch.test, is_hit_in_body) if is_lookup(each[0])), None)
    if not found:
        raise NoFix("the test for a hit has a form that cannot take one more condition", site.function, branch.test)
    literal, is_true_on_hit, is_in_and = found
    more = f" and {current}" if is_true_on_hit else f" or {stale}"
    frame = "{}{}" if is_in_and == is_true_on_hit else "({}{})"
    builder.replace(site.function, literal, lambda old: frame.format(_operand(old, literal), more))


def _operand(text: str, node: ast.expr) -> str:
    return f"({text})" if isinstance(node, ast.NamedExpr | ast.IfExp) else text
