"""Variables named or used as keys that their function binds again."""

import ast
import re

from keylint.analysis.coverage.takeovers import fills_default
from keylint.analysis.facts import Facts
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.occurrences import Occurrence, is_read_by_name, occurrences
from keylint.analysis.semantic.reaching_definitions import Definition
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import expressions, is_logging, last_name, start, within

_KEY_PARAMETER = re.compile(r"key\s*[,:=)#\\]")
_REFLECTION = re.compile("locals|vars|dir|eval|exec|frame|query")
_OPTIONAL = (ast.IfExp, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Rebinding:
    def __init__(self, function: Function, name: str) -> None:
        self.function, self.name = function, name
        self.occurrences = occurrences(function, name)
        self.bindings = [occurrence for occurrence in self.occurrences if occurrence.use == "bind"]
        self.reads = [occurrence for occurrence in self.occurrences if occurrence.use == "read"]

    @lazy
    def text(self) -> str:
        node = self.function.node
        return "".join(self.function.module.source.lines[node.lineno - 1 : node.end_lineno])

    @lazy
    def is_read_by_name(self) -> bool:
        return bool(_REFLECTION.search(self.text)) and is_read_by_name(self.function, self.name)

    @lazy
    def definitions(self) -> list[Definition]:
        """The function's own bindings of the name."""
        return [definition for definition in self.function.reaching.definitions(self.name) if definition.binding]

    @lazy
    def overwrites(self) -> list[Definition]:
        """The assignments that replace the caller's value, if nothing ever reads that value."""
        if any(self._may_get_callers_value(occurrence) for occurrence in self.occurrences):
            return []
        flow = self.function.reaching
        first = [
            definition
            for definition in self.definitions
            if definition.binding and flow.at(self.name, definition.binding.target) in self._callers_value
        ]
        return first if all(map(_is_assignment, first)) and not self.is_read_by_name else []

    @property
    def only_fills_default(self) -> bool:
        """Whether a key that the caller gives always stays as it is."""
        own = [definition.binding for definition in self.definitions if definition.binding]
        return len(own) == len(self.bindings) and all(fills_default(self.function, binding) for binding in own)

    def origins(self, read: Occurrence) -> list[Definition]:
        return self.function.reaching.at(self.name, read.anchor).origins()

    @lazy
    def _callers_value(self) -> set[Definition]:
        """The definitions in which the variable may still hold what the caller passed."""
        parameter, *later = self.function.reaching.definitions(self.name)
        following: dict[Definition, list[Definition]] = {}
        for definition in later:
            for earlier in () if definition.binding else definition.previous:
                following.setdefault(earlier, []).append(definition)
        found, pending = set(), [parameter]
        while pending:
            found.add(definition := pending.pop())
            pending += following.pop(definition, ())
        return found

    def _may_get_callers_value(self, occurrence: Occurrence) -> bool:
        """`del key` counts, as it says that the value is not wanted."""
        if occurrence.is_deferred and start(occurrence.anchor) < start(self.bindings[0].anchor):
            return True
        is_use = occurrence.use in ("read", "delete") and not self._is_logged(occurrence)
        return is_use and self.function.reaching.at(self.name, occurrence.anchor) in self._callers_value

    def _is_logged(self, occurrence: Occurrence) -> bool:
        """What a function prints may be its purpose; what it logs is not."""
        statement = self.function.statement_tree.statement_of(occurrence.anchor)
        return isinstance(statement, ast.Expr) and is_logging(statement.value) and last_name(statement.value) != "print"


def rebindings(facts: Facts) -> list[Rebinding]:
    if not _KEY_PARAMETER.search(facts.module.source.text):
        return []
    found = []
    for function in facts.module.functions:
        own = function.node.args
        for parameter in (*own.posonlyargs, *own.args, own.vararg, *own.kwonlyargs):
            if parameter and parameter.arg.endswith("key") and _may_be_rebound(function, parameter.arg):
                found.append(Rebinding(function, parameter.arg))
    return [rebinding for rebinding in found if rebinding.bindings and not rebinding.only_fills_default]


def _may_be_rebound(function: Function, name: str) -> bool:
    if name != "key" and not name.endswith("_key"):
        return False
    return name in function.bindings or bool(function.children and "nonlocal" in function.module.source.text)


def _is_assignment(definition: Definition) -> bool:
    """As opposed to a loop's target, a `with`, or a walrus that may be skipped."""
    binding = definition.binding
    if not binding:
        return False
    if not isinstance(binding.target, ast.NamedExpr):
        return isinstance(binding.statement, ast.Assign | ast.AnnAssign)
    for expression in expressions(binding.statement):
        for node in ast.walk(expression):
            skipped = node.values[1:] if isinstance(node, ast.BoolOp) else [node] if isinstance(node, _OPTIONAL) else []
            if any(within(binding.target, part) for part in skipped):
                return False
    return True
