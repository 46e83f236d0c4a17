"""Puts more into a site's key, in every place that spells it."""

import ast
from collections.abc import Sequence

from keylint.analysis.facts import Facts
from keylint.analysis.site import Site
from keylint.fixes.addition import Addition
from keylint.fixes.plan import Change, Plan

__all__ = ["Addition", "widen"]


def widen(facts: Facts, site: Site, additions: Sequence[Addition]) -> Plan | None:
    """Nothing where no edit would be right."""
    keys = {term.resolved() for access in (site.lookup, *site.writes) for term in access.key}
    key = keys.pop() if len(keys) == 1 else None
    if not key or key.via or not isinstance(key.node, ast.Tuple):
        return None
    source = facts.module.source
    items = [*map(ast.unparse, key.node.elts), *(addition.text for addition in additions)]
    message = f"Add {' and '.join(f'`{addition.name}`' for addition in additions)} to the key"
    return Plan(message, "unsafe", [Change(source, source.span(key.node), f"({', '.join(items)})")])
