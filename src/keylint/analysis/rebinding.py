"""Parameters named as keys that their function binds again."""

import ast
from collections.abc import Iterator

from keylint.analysis.facts import Facts
from keylint.analysis.flow import Definition
from keylint.analysis.lazy import lazy
from keylint.analysis.occurrences import Occurrence, is_read_by_name, occurrences
from keylint.analysis.scopes import Function
from keylint.analysis.syntax import expressions, start, within

_OPTIONAL = (ast.IfExp, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Rebinding:
    def __init__(self, function: Function, name: str) -> None:
        self.function, self.name = function, name
        self.occurrences = occurrences(function, name)
        self.bindings = [occurrence for occurrence in self.occurrences if occurrence.use == "bind"]
        self.reads = [occurrence for occurrence in self.occurrences if occurrence.use == "read"]

    @lazy
    def is_read_by_name(self) -> bool:
        return is_read_by_name(self.function, self.name)

    @lazy
    def definitions(self) -> list[Definition]:
        """The function's own bindings of the name."""
        return [definition for definition in self.function.flow.definitions(self.name) if definition.binding]

    @lazy
    def overwrites(self) -> list[Definition]:
        """The assignments that replace the caller's value, if nothing ever reads that value."""
        if any(self._may_get_callers_value(occurrence) for occurrence in self.occurrences):
            return []
        flow = self.function.flow
        first = [
            definition
            for definition in self.definitions
            if definition.binding and _holds_parameter(flow.at(self.name, definition.binding.target))
        ]
        return first if all(map(_is_assignment, first)) and not self.is_read_by_name else []

    def origins(self, read: Occurrence) -> list[Definition]:
        return self.function.flow.at(self.name, read.anchor).origins()

    def _may_get_callers_value(self, occurrence: Occurrence) -> bool:
        """`del key` counts, as it says that the value is not wanted."""
        if occurrence.is_deferred and start(occurrence.anchor) < start(self.bindings[0].anchor):
            return True
        is_use = occurrence.use in ("read", "delete")
        return is_use and _holds_parameter(self.function.flow.at(self.name, occurrence.anchor))


def rebindings(facts: Facts) -> list[Rebinding]:
    text = facts.module.source.text
    if "key" not in text:
        return []
    found = []
    for function in facts.module.functions:
        for name in _key_parameters(function):
            if name in function.bindings or (function.children and "nonlocal" in text):
                found.append(Rebinding(function, name))
    return [rebinding for rebinding in found if rebinding.bindings]


def _key_parameters(function: Function) -> Iterator[str]:
    own = function.node.args
    for parameter in own.posonlyargs + own.args + own.kwonlyargs:
        if parameter.arg[-3:] == "key" and parameter.arg[-4:-3] in "_":
            yield parameter.arg
    if own.vararg and own.vararg.arg.rpartition("_")[2] == "key":
        yield own.vararg.arg


def _holds_parameter(definition: Definition) -> bool:
    return any(origin.kind == "parameter" for origin in definition.origins())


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
