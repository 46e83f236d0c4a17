"""What a key determines, as opposed to what it merely mentions."""

import ast
from collections.abc import Callable, Iterator

from keylint.analysis.dataflow.access_paths import LOSSLESS_PROJECTIONS, AccessPath, Dependence, Role, type_of
from keylint.analysis.dataflow.dependence import DependenceAnalysis
from keylint.analysis.models import operations
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.syntax import arguments, last_name
from keylint.analysis.sites.key_components import expansion

_COARSE = ("none", "truth", "len", "position")
_DECIDED_BY_CASE = ("len", "comparison")


def is_declared_mapping(held: AccessPath) -> bool:
    return type_of(held) == "mapping"


def covers(key: Dependence, value: Dependence, is_mapping: Callable[[AccessPath], bool] = is_declared_mapping) -> bool:
    """Whether two calls that agree on what the key reads also agree on what the value reads."""
    held = key.input
    if held.path[-1:] == (ELEMENT,) and not is_mapping(held._replace(path=held.path[:-1])):
        held = held._replace(path=held.path[:-1])
    if not held.holds(value.input):
        return value.projection in _COARSE and value.input.holds(held)
    if key.projection == "iteration":
        is_a_key = value.input.path[len(held.path) :][:1] == (ELEMENT,) and value.role is not Role.RECEIVER
        return is_a_key or value.projection in ("iteration", *_COARSE) or not is_mapping(held)
    # Branches that build the key case by case may well list every value.
    if key.projection in LOSSLESS_PROJECTIONS or (key.projection == "comparison" and key.role is Role.TEST):
        return True
    if key.projection in ("truth", "comparison") and type_of(held) == "bool":
        return True
    if key.projection == "case" and value.projection in _DECIDED_BY_CASE:
        return True
    return held == value.input and (key.projection == value.projection or value.projection in ("none", "truth"))


def unordered(dependencies: DependenceAnalysis, key: tuple[ScopedExpr, ...]) -> set[AccessPath]:
    """The sequences that a key holds only as `sorted` or a set leaves them."""
    found: set[AccessPath] = set()
    for expr, call in _calls(dependencies, key):
        if last_name(call.func) in operations.UNORDERING and len(call.args) == 1:
            reads = dependencies.of(expr.to(call.args[0]))
            found.update(read.input for read in reads if read.role is Role.SAME and not read.projection)
    return {each for each in found if type_of(each) in ("list", "tuple")}


def assumed(dependencies: DependenceAnalysis, key: tuple[ScopedExpr, ...]) -> set[AccessPath]:
    """The inputs that reach a key through a call out of sight, which is trusted to lose nothing."""
    known = operations.EXACT.union(operations.METHODS, (name.rpartition(".")[2] for name in operations.FUNCTIONS))
    found: set[AccessPath] = set()
    for expr, call in _calls(dependencies, key):
        if last_name(call.func) not in known and not dependencies.resolver.resolve(expr.scope, call.func):
            found.update(read.input for read in dependencies.of_all(map(expr.to, arguments(call))))
    return found


def _calls(dependencies: DependenceAnalysis, key: tuple[ScopedExpr, ...]) -> Iterator[tuple[ScopedExpr, ast.Call]]:
    return ((expr, expr.node) for expr in expansion(dependencies.resolver, key) if isinstance(expr.node, ast.Call))
