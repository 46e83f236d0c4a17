"""Follows values that are not a function's inputs, such as one assignment's result, into other expressions."""

from collections.abc import Mapping

from keylint.analysis.dataflow.access_paths import AccessPath, Dependence, DependenceSet
from keylint.analysis.dataflow.dependence import DependenceAnalysis
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.reaching_definitions import Definition
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function


def taint_source(label: str) -> AccessPath:
    """An input that stands for a followed value. No real global is without a module."""
    return AccessPath("global", label, None)


def is_taint_source(found: AccessPath) -> bool:
    return found.kind == "global" and found.owner is None


class TaintTracking(DependenceAnalysis):
    """Each of the given definitions counts as its tracer, and what it was made from is not looked at."""

    def __init__(self, resolver: Resolver, tracers: Mapping[Definition, AccessPath]) -> None:
        super().__init__(resolver)
        self._tracers = tracers

    def _definition(self, definition: Definition, function: Function, here: ScopedExpr) -> DependenceSet:
        if definition in self._tracers:
            return {Dependence(self._tracers[definition]): here}
        return super()._definition(definition, function, here)
