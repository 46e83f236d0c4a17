"""Changes that spoil a stored result in other ways than a method changing what its value reads."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.coverage.key_coverage import KeyCoverage
from keylint.analysis.dataflow.mutations import Mutation
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import dotted, flatten, is_none, last_name, targets
from keylint.analysis.sites.site import FlagSite, Site, SlotSite
from keylint.analysis.sites.store_locations import store_location


class ExternalWrite(NamedTuple):
    """An assignment to an object's attribute from outside its class."""

    attribute: str
    function: Function
    statement: ast.stmt


def teardowns(coverage: KeyCoverage) -> Iterator[Mutation]:
    """Where a method takes down what flagged work set up, and leaves the flag saying that it is there."""
    site, state = coverage.site, coverage.state
    if not isinstance(site, FlagSite) or site.place.lifetime != "instance" or not state or site.function.is_constructor:
        return
    made = (each for each in flatten(site.miss) if not isinstance(getattr(each, "value", None), ast.Constant))
    assigned = (target for each in made for target in targets(each) if isinstance(target, ast.Attribute))
    places = (store_location(coverage.facts.local_resolver, ScopedExpr(target, site.function)) for target in assigned)
    for path in dict.fromkeys(place.path for place in places if place.lifetime == "instance"):
        for change in state.later_changes(path[0][1:]):
            method = change.method
            is_undone = change.steps == path[1:] and is_none(getattr(change.statement, "value", None))
            is_other = not method.is_private and not method.name.startswith("__") and method is not site.function
            if is_undone and is_other and not state.resets(method, site.place.attribute, site.function):
                yield change


def external_writes(coverage: KeyCoverage) -> Iterator[ExternalWrite]:
    """Outside code that sets an input and resets the slot by hand, as every other assignment would have to."""
    site, module = coverage.site, coverage.facts.module
    if not isinstance(site, SlotSite) or site.place.lifetime != "instance":
        return
    inputs = (read.input for read in coverage.value if read.input.is_receiver and read.input.path)
    for name in dict.fromkeys(each.path[0][1:] for each in inputs):
        if name.startswith("_") or name == site.place.attribute:
            continue
        for function in (writer for writer in module.writers.get(name, ()) if not writer.owner_class):
            for statement in function.statement_index.written[name]:
                holders = (target.value for target in targets(statement) if isinstance(target, ast.Attribute))
                if any(_resets(function, dotted(holder), site) for holder in holders):
                    yield ExternalWrite(name, function, statement)


def _resets(function: Function, holder: str, site: Site) -> bool:
    if holder not in function.parameters:
        return False
    slot = f"{holder}.{last_name(site.lookup.store.node)}"
    return any(dotted(target) == slot for statement in function.statements for target in targets(statement))
