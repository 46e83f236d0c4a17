"""Code that reaches a store outside the process needs no name for it: a string of the same form is enough."""

import ast
import re
from collections.abc import Collection
from fnmatch import fnmatchcase

from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import above, parents_in, scopes_saying
from keylint.analysis.semantic.scopes import Scope
from keylint.analysis.semantic.syntax import is_logging, string
from keylint.analysis.semantic.templates import template
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.plan import NoFix

_SHORTEST_TAG = 4


def check_spelled_nowhere_else(builder: FixBuilder, key: ScopedExpr, edited: Collection[Scope]) -> None:
    own = _form(key.node)
    tag = max(own.split("{}"), key=len)
    # A bare file extension says nothing about whose file it is.
    if len(tag) < _SHORTEST_TAG or tag.startswith("."):
        return
    spellings = [f'"{tag}', f"'{tag}"] if own.startswith(tag) else [tag]
    for module in dict.fromkeys(module for each in spellings for module in builder.facts.project.mentioning(each)):
        for scope in scopes_saying(module, tag):
            parents = {} if any(scope.body is each.body for each in edited) else parents_in(scope)
            for node, parent in parents.items():
                if not isinstance(node, ast.expr) or isinstance(parent, ast.JoinedStr | ast.Expr) or node is key.node:
                    continue
                if _names_old_keys(_form(node), own) and not any(map(is_logging, above(parents, node))):
                    raise NoFix("other code spells the same key, and would go on using the old one", scope, node)


def _form(node: ast.expr) -> str:
    """The same for a template that a library fills in as for the f-string that spells it."""
    return re.sub(r"\{[\w.]+(?::[^{}]*)?\}", "{}", string(node)) or template(node)


def _names_old_keys(other: str, own: str) -> bool:
    """A pattern that ends in `*` matches the longer keys too."""
    is_closed_pattern = "*" in other and not other.endswith("*")
    return other == own or (is_closed_pattern and fnmatchcase(own, other.replace("{}", "*")))
