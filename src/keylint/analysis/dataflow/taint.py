"""Follows values that are not a function's inputs, such as one assignment's result, into other expressions."""

from collections.abc import Mapping

from keylint.analysis.dataflow.access_paths import Input, Read, Reads
from keylint.analysis.dataflow.dependence import Dependencies
from keylint.analysis.semantic.expressions import Term
from keylint.analysis.semantic.reaching_definitions import Definition
from keylint.analysis.semantic.resolver import Names
from keylint.analysis.semantic.scopes import Function


def tracer(label: str) -> Input:
    """An input that stands for a followed value. No real global is without a module."""
    return Input("global", label, None)


def is_tracer(found: Input) -> bool:
    return found.kind == "global" and found.owner is None


class Tracing(Dependencies):
    """Each of the given definitions counts as its tracer, and what it was made from is not looked at."""

    def __init__(self, names: Names, tracers: Mapping[Definition, Input]) -> None:
        super().__init__(names)
        self._tracers = tracers

    def _definition(self, definition: Definition, function: Function, here: Term) -> Reads:
        if definition in self._tracers:
            return {Read(self._tracers[definition]): here}
        return super()._definition(definition, function, here)
