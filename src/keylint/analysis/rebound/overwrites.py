"""What is lost when a function replaces the key that it was given."""

import ast
from typing import NamedTuple

from keylint.analysis.coverage.determination import covers
from keylint.analysis.dataflow.access_paths import AccessPath, DependenceSet, Role, taint_source
from keylint.analysis.facts import Facts
from keylint.analysis.models.vocabulary import READING, WRITING, says
from keylint.analysis.rebound.rebinding import Rebinding
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.occurrences import Occurrence

_NEW_KEY = taint_source("new key")


class Caller(NamedTuple):
    call: Call
    key: ScopedExpr | None
    """What it passes for the key."""
    lost: list[str]
    """The inputs of its key that the new one lacks."""
    gained: list[str]
    """The inputs of the new key that its own lacks."""
    is_rebuilt: bool
    """Whether the two keys have an input in common."""


def lookup_with_new_key(facts: Facts, rebinding: Rebinding) -> ast.expr | None:
    """A place where the overwritten key finds or stores something."""
    for read in rebinding.reads:
        if is_lookup(read) and isinstance(read.parent, ast.expr):
            return read.parent
    function = rebinding.function
    accesses = [site.lookup for site in facts.sites if site.function is function]
    accesses += facts.effects.writes(function, function.body)
    tracking = facts.dependencies.with_sources(dict.fromkeys(rebinding.overwrites, _NEW_KEY), opaque=True)
    for access in accesses:
        if any(read.input.root == _NEW_KEY for read in tracking.of_all(access.key)):
            return access.node
    return None


def callers(facts: Facts, rebinding: Rebinding, *, far: bool) -> list[Caller]:
    return [_compare(facts, rebinding, call) for call in facts.call_graph.callers(rebinding.function, in_project=far)]


def is_lookup(read: Occurrence) -> bool:
    """Whether the variable is read only to name an entry."""
    match read.parent:
        case ast.Subscript(slice=key) | ast.Compare(left=key, ops=[ast.In() | ast.NotIn()]):
            return key is read.node
        case ast.Call(func=ast.Attribute(attr=method), args=[key, *_]):
            return key is read.node and (method in ("setdefault", "pop") or says(method, READING | WRITING))
    return False


def _compare(facts: Facts, rebinding: Rebinding, call: Call) -> Caller:
    given = call.arguments.get(rebinding.name, [])
    key = ScopedExpr(given[0], call.caller) if len(given) == 1 else None
    theirs = facts.dependencies.of(key) if key else {}
    values = (definition.binding.value for definition in rebinding.overwrites if definition.binding)
    ours = facts.dependencies.of_all(ScopedExpr(value, rebinding.function, (call,)) for value in values if value)
    is_rebuilt = not {read.input.root for read in ours}.isdisjoint(read.input.root for read in theirs)
    return Caller(call, key, _beyond(theirs, ours), _beyond(ours, theirs), is_rebuilt)


def _beyond(reads: DependenceSet, others: DependenceSet) -> list[str]:
    """The inputs of one key that the other does not hold."""
    found = [
        _named(read.input)
        for read in reads
        if read.input.kind != "global" and read.role is not Role.NOT_IN_RESULT
        if not any(covers(other, read) for other in others)
    ]
    return list(dict.fromkeys(found))


def _named(found: AccessPath) -> str:
    return found.text.partition(ELEMENT)[0]
