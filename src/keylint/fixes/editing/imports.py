"""Where new imports go: among those of their kind, in the order that isort keeps."""

import ast
import sys
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from keylint.analysis.semantic.scopes import Module
from keylint.analysis.semantic.syntax import Located
from keylint.source.positions import Position


def is_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)


def first_row(module: Module, statement: ast.stmt) -> int:
    """With its decorators and the comments above it."""
    parts: Sequence[Located] = [*getattr(statement, "decorator_list", ()), statement]
    row = parts[0].lineno
    top = row
    while top > 1 and module.source.lines[top - 2].startswith("#"):
        top -= 1
    # Comments at the very top may be a shebang or a coding line, which must stay there.
    return top if top > 1 else row


def joined_import(module: Module, holder: str, name: str) -> tuple[Position, str] | None:
    """What adds a name to a one-line import from the same module, if there is one."""
    for statement in takewhile(lambda each: is_import(each) or isinstance(each, ast.Expr), module.body):
        if isinstance(statement, ast.ImportFrom) and statement.module == holder and not statement.level:
            names = statement.names
            if statement.lineno != statement.end_lineno or names[0].name == "*":
                return None
            later = next((each for each in names if (each.name.islower(), each.name) > (name.islower(), name)), None)
            column = later.col_offset if later else names[-1].end_col_offset or 0
            return module.source.position(statement.lineno, column), f"{name}, " if later else f", {name}"
    return None


def new_imports(module: Module, lines: Collection[str]) -> Iterator[tuple[Position, str]]:
    body = module.body[ast.get_docstring(module.tree) is not None :]
    leading = list(takewhile(is_import, body))
    own = [each for each in leading if getattr(each, "module", "") != "__future__"]
    homeless = []
    for line in sorted(lines, key=_order):
        neighbours = [each for each in own if _section(ast.unparse(each)) == _section(line)]
        if earlier := [each for each in neighbours if _order(ast.unparse(each)) < _order(line)]:
            yield _below(earlier[-1]), f"{line}\n"
        elif neighbours:
            yield Position(neighbours[0].lineno, 1), f"{line}\n"
        elif own and _section(line):
            yield _below(own[-1]), f"{line}\n"
        else:
            homeless.append(f"{line}\n")
    if text := "".join(homeless):
        if own:
            yield Position(own[0].lineno, 1), f"{text}\n"
        elif head := module.body[: len(module.body) - len(body) + len(leading)]:
            yield _below(head[-1]), f"\n{text}"
        else:
            yield Position(first_row(module, body[0]), 1), f"{text}\n" + "\n" * (body[0] in module.children)


def _below(statement: ast.stmt) -> Position:
    return Position((statement.end_lineno or 0) + 1, 1)


def _order(line: str) -> tuple[bool, str]:
    return line.startswith("from"), line.split()[1].lower()


def _section(line: str) -> str:
    """The package that an import is from; nothing for the standard library."""
    package = line.split()[1].partition(".")[0] or "."
    return "" if package in sys.stdlib_module_names else package
