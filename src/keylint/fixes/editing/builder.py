"""The changes of one fix while it is being planned."""

import ast
import re
import sys
from collections.abc import Callable, Sequence
from itertools import count, pairwise, takewhile

from keylint.analysis.facts import Facts
from keylint.analysis.semantic.scopes import Function, Module, Scope, imported_name
from keylint.analysis.semantic.syntax import Located, string
from keylint.analysis.semantic.unparsing import quote_of
from keylint.fixes.editing.folding import folded
from keylint.fixes.plan import NoFix, Plan, PlannedEdit, Safety, applicability
from keylint.source.positions import Edit, Position, Span
from keylint.source.text import Source

Text = Callable[[], str]
"""Source text that is only worked out once the fix is built."""


def quoted(source: Source, text: str) -> str:
    return f"{quote_of(source)}{text}{quote_of(source)}" if re.fullmatch(r"[^'\"\\\n\r]*", text) else repr(text)


def formatted(source: Source, body: str) -> str:
    """An f-string. Before Python 3.12, its fields cannot use its own quotation mark."""
    quote = quote_of(source)
    inner = body.replace(quote, "'" if quote == '"' else '"')
    return f"f{quote}{inner}{quote}"


def text_of(scope: Scope, node: ast.expr | ast.keyword) -> str:
    source = scope.module.source
    return _with_lf(source.text_at(source.span(node)))


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


class FixBuilder:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.gained: dict[Function, set[ast.Call]] = {}
        """The functions that get a new parameter, each with the calls that now pass it."""
        self.new_parameters: dict[tuple[Scope, str], tuple[str, str]] = {}
        """Each with its declaration and the default that it had where it came from."""
        self.dropped: list[tuple[Scope, ast.expr]] = []
        """Repeats of an expression, which a name now stands for."""
        self._changes: dict[tuple[Span, object], PlannedEdit] = {}
        self._names: dict[Scope, set[str]] = {}

    def replace(self, scope: Scope, node: ast.expr | ast.keyword, new: str | Callable[[str], str]) -> None:
        """The first change of a node stands: a helper that two ways lead to is edited once."""
        source = scope.module.source
        self.replace_span(source, source.span(node), folded(source, source.span(node), new))

    def replace_span(self, source: Source, span: Span, new: str | Callable[[str], str]) -> None:
        self._changes.setdefault((span, None), PlannedEdit(source, span, new))

    def add(self, change: PlannedEdit) -> None:
        """Takes over an edit of another plan."""
        self._changes.setdefault((change.span, change.new), change)

    def is_edited(self, scope: Scope, node: ast.expr) -> bool:
        return (scope.module.source.span(node), None) in self._changes

    def insert(self, source: Source, place: Position, text: str) -> None:
        span = Span(source.path, place, place)
        self._changes.setdefault((span, text), PlannedEdit(source, span, text))

    def insert_before(self, scope: Scope, statement: ast.stmt, line: str | Text) -> None:
        source = scope.module.source
        place = source.span(statement).start
        indent = source.lines[place.row - 1][: place.column - 1]
        ending = "; " if indent.strip() else f"\n{indent}"
        span = Span(source.path, place, place)
        new = line + ending if isinstance(line, str) else lambda _: line() + ending
        self._changes.setdefault((span, line), PlannedEdit(source, span, folded(source, span, new)))

    def take(self, scope: Scope, node: ast.expr) -> Text:
        """The node's text with the changes made to it so far, which no longer apply where it stands."""
        source = scope.module.source
        whole = source.span(node)
        inside = [key for key, (_, span, _) in self._changes.items() if _holds(whole, span)]
        changes = [self._changes.pop(key) for key in inside]

        def text() -> str:
            edits = [
                Edit(span, new if isinstance(new, str) else new(_with_lf(source.text_at(span))))
                for _, span, new in changes
            ]
            pieces, done = [], source.offset(whole.start)
            for edit in sorted(edits, key=lambda edit: edit.span):
                pieces += [source.text[done : source.offset(edit.span.start)], edit.content]
                done = source.offset(edit.span.end)
            return _with_lf("".join(pieces) + source.text[done : source.offset(whole.end)])

        return text

    def fresh_name(self, function: Scope, *wishes: str) -> str:
        """The first name that means nothing yet in the function."""
        taken = self._names.setdefault(function, set())
        if not taken:
            nodes = ast.walk(function.node) if isinstance(function, Function) else ()
            taken.update(
                getattr(node, "id", None) or getattr(node, "arg", "")
                for node in nodes
                if not isinstance(node, ast.keyword)
            )
        numbered = (f"{wishes[-1]}{number}" for number in count(2))
        name = next(n for names in (wishes, numbered) for n in names if n not in taken and not function.owner_of(n))
        taken.add(name)
        return name

    def need_builtins(self, scope: Scope, text: str) -> None:
        """Raises if a variable hides a builtin that the text calls."""
        for name in re.findall(r"(?<![\w.])(tuple|sorted|repr|frozenset|str|type|map|getattr)\(", text):
            if owner := scope.owner_of(name):
                raise _name_is_taken(owner, name)

    def need_import(self, scope: Scope, full_name: str, *, is_member: bool = False) -> str:
        """Returns the name to use for a module, or for a member of one."""
        module = scope.module
        for name, found in module.bindings.items():
            is_there = imported_name(found[0]) == full_name and found[0].statement in module.body
            if is_there and scope.owner_of(name) is module and (is_member or name == full_name):
                return name
        holder, _, name = full_name.rpartition(".") if is_member else ("", "", full_name)
        if owner := scope.owner_of(name.partition(".")[0]):
            raise _name_is_taken(owner, name.partition(".")[0])
        if is_member and _join_import(self, module, holder, name):
            return name
        _add_import(self, module, f"from {holder} import {name}" if is_member else f"import {name}")
        return name

    def plan(self, message: str, safety: Safety | None = None) -> Plan:
        """The fix is unsafe unless the caller shows all conditions of `safety`."""
        changes = sorted(self._changes.values(), key=lambda change: change.span)
        if not changes or any(a.span.path == b.span.path and a.span.end > b.span.start for a, b in pairwise(changes)):
            raise NoFix("the edits that it needs would overlap" if changes else "there is nothing to edit here")
        return Plan(message, applicability(safety), changes)


def _name_is_taken(owner: Scope, name: str) -> NoFix:
    bound = owner.bindings.get(name)
    place = bound[0].statement if bound else getattr(owner, "parameters", {}).get(name)
    return NoFix(f"the new code needs the name `{name}`, which means something else here", owner, place)


def _holds(outer: Span, inner: Span) -> bool:
    return outer.path == inner.path and outer.start <= inner.start < inner.end <= outer.end


def _join_import(builder: FixBuilder, module: Module, holder: str, name: str) -> bool:
    """Adds a name to a one-line import from the same module, if there is one."""
    for statement in takewhile(lambda each: is_import(each) or isinstance(each, ast.Expr), module.body):
        if isinstance(statement, ast.ImportFrom) and statement.module == holder and not statement.level:
            source, names = module.source, statement.names
            if statement.lineno != statement.end_lineno or names[0].name == "*":
                return False
            later = next((each for each in names if (each.name.islower(), each.name) > (name.islower(), name)), None)
            column = later.col_offset if later else names[-1].end_col_offset or 0
            builder.insert(source, source.position(statement.lineno, column), f"{name}, " if later else f", {name}")
            return True
    return False


def _add_import(builder: FixBuilder, module: Module, line: str) -> None:
    """In order among the leading imports of its kind, where they are sorted."""
    body = module.body[bool(isinstance(module.body[0], ast.Expr) and string(module.body[0].value)) :]
    leading = next((body[:index] for index, each in enumerate(body) if not is_import(each)), body)
    own = [each for each in leading if getattr(each, "module", "") != "__future__"]
    is_member = line.startswith("from")
    alike = [each for each in own if isinstance(each, ast.ImportFrom) == is_member]
    earlier = [each for each in alike if ast.unparse(each) < line and _is_neighbour(each, line)]
    if earlier or (is_member and own):
        row, text = ((earlier or own)[-1].end_lineno or 0) + 1, f"{line}\n"
    elif own:
        row, text = own[0].lineno, f"{line}\n"
    elif leading:
        row, text = (leading[-1].end_lineno or 0) + 1, f"\n{line}\n"
    else:
        row = first_row(module, body[0])
        text = f"{line}\n\n" + "\n" * (body[0] in module.children)
    builder.insert(module.source, Position(row, 1), text)


def is_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _is_neighbour(statement: ast.stmt, line: str) -> bool:
    """From the same package, or like the new one from the standard library."""
    first, other = (text.split()[1].partition(".")[0] for text in (line, ast.unparse(statement)))
    return first == other or {first, other} <= sys.stdlib_module_names


def first_row(module: Module, statement: ast.stmt) -> int:
    parts: Sequence[Located] = [*getattr(statement, "decorator_list", ()), statement]
    row = parts[0].lineno
    top = row
    while top > 1 and module.source.lines[top - 2].startswith("#"):
        top -= 1
    # Comments at the very top may be a shebang or a coding line, which must stay there.
    return top if top > 1 else row
