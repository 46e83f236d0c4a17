"""The changes of one fix while it is being planned."""

import ast
import re
from collections.abc import Callable
from itertools import count, pairwise

from keylint.analysis.facts import Facts
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.scopes import Function, Module, Scope, imported_name
from keylint.analysis.semantic.unparsing import quote_of
from keylint.fixes.editing.imports import joined_import, new_imports
from keylint.fixes.editing.precedence import in_place_of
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
        self._imports: dict[Module, set[str]] = {}
        self._names: dict[Scope, set[str]] = {}

    def replace(self, scope: Scope, node: ast.expr | ast.keyword, new: str | Callable[[str], str]) -> None:
        """The first change of a node stands: a helper that two ways lead to is edited once."""
        source = scope.module.source

        def text(old: str) -> str:
            made = new if isinstance(new, str) else new(old)
            if isinstance(node, ast.keyword) or made.isidentifier():
                return made
            return in_place_of(node, parents_in(scope).get(node), made)

        self.replace_span(source, source.span(node), text)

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
        self._changes.setdefault((span, line), PlannedEdit(source, span, new))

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
        if is_member and (insertion := joined_import(module, holder, name)):
            self.insert(module.source, *insertion)
        else:
            line = f"from {holder} import {name}" if is_member else f"import {name}"
            self._imports.setdefault(module, set()).add(line)
        return name

    def plan(self, message: str, safety: Safety | None = None) -> Plan:
        """The fix is unsafe unless the caller shows all conditions of `safety`."""
        imports = [
            PlannedEdit(module.source, Span(module.source.path, place, place), text)
            for module, lines in self._imports.items()
            for place, text in new_imports(module, lines)
        ]
        changes = sorted(dict.fromkeys([*imports, *self._changes.values()]), key=lambda change: change.span)
        if not changes or any(a.span.path == b.span.path and a.span.end > b.span.start for a, b in pairwise(changes)):
            raise NoFix("the edits that it needs would overlap" if changes else "there is nothing to edit here")
        return Plan(message, applicability(safety), changes)


def _name_is_taken(owner: Scope, name: str) -> NoFix:
    bound = owner.bindings.get(name)
    place = bound[0].statement if bound else getattr(owner, "parameters", {}).get(name)
    return NoFix(f"the new code needs the name `{name}`, which means something else here", owner, place)


def _holds(outer: Span, inner: Span) -> bool:
    return outer.path == inner.path and outer.start <= inner.start < inner.end <= outer.end
