"""A variable of the key that gets another value between the lookup and the write."""

import ast
from typing import NamedTuple

from keylint.analysis.semantic.bindings import Binding
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.reaching_definitions import Definition
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import conjuncts, dotted, is_none, start, within
from keylint.analysis.sites.site import Access, Site


class Takeover(NamedTuple):
    looked_up: ast.Name
    written: ast.Name
    definitions: list[Definition]
    """Those that the write can see and the lookup cannot."""
    is_whole_key: bool

    @property
    def name(self) -> str:
        return self.written.id

    @property
    def bindings(self) -> list[Binding]:
        return [definition.binding for definition in self.definitions if definition.binding]

    @property
    def is_by_loop(self) -> bool:
        return any(isinstance(binding.statement, ast.For | ast.AsyncFor) for binding in self.bindings)


def takeover_of(site: Site, write: Access) -> Takeover | None:
    """Nothing for a write inside the loop that binds the name, which stores one entry for each turn."""
    function = site.function
    looked_up = {node.id: node for key in site.key for node in _variables(function, key)}
    for key in write.key:
        for node in _variables(function, key):
            if not (first := looked_up.get(node.id)):
                continue
            earlier = function.reaching.at(node.id, first).origins()
            later = [
                definition
                for definition in function.reaching.at(node.id, node).origins()
                if definition not in earlier and definition.binding
                if start(first) < start(definition.binding.target) and not within(node, definition.binding.statement)
            ]
            if later:
                is_whole = len(write.key) == 1 and any(each.node is node for each in key.definition_chain())
                return Takeover(first, node, later, is_whole)
    return None


def fills_default(function: Function, binding: Binding) -> bool:
    """Whether it only gives a value to a variable that has none: `if key is None: key = ...` or `key = key or ...`."""
    name = binding.name
    match binding.value:
        case ast.BoolOp(op=ast.Or(), values=[ast.Name(id=first), *_]) if first == name:
            return True
        case ast.IfExp(test=test, body=body, orelse=orelse) if name in (dotted(body), dotted(orelse)):
            if any(_is_unset(name, *known) for known in conjuncts(test, dotted(orelse) == name)):
                return True
    is_assignment = not isinstance(binding.statement, ast.For | ast.AsyncFor)
    conditions = function.statement_tree.conditions(binding.statement)
    default = function.defaults.get(name)
    return is_assignment and any(_is_unset(name, test, truth, default) for test, truth in conditions)


def _is_unset(name: str, test: ast.expr, truth: bool, default: ast.expr | None = None) -> bool:
    match test:
        case ast.Compare(left=ast.Name(id=left), ops=[op], comparators=[right]) if left == name:
            is_marker = is_none(right) or (default is not None and ast.dump(default) == ast.dump(right))
            return is_marker and isinstance(op, (ast.Is, ast.Eq) if truth else (ast.IsNot, ast.NotEq))
    return not truth and dotted(test) == name


def _variables(function: Function, key: ScopedExpr) -> list[ast.Name]:
    """Those with which the site's own function spells a key."""
    own = next((expr for expr in key.definition_chain() if not expr.call_stack), None)
    if own is None:
        inner = (key.to(node) for node in ast.walk(key.resolved().node) if isinstance(node, ast.Name))
        given = (next((each for each in name.definition_chain() if not each.call_stack), None) for name in inner)
        nodes = [node for each in given if each and each.scope is function for node in ast.walk(each.node)]
    else:
        nodes = list(ast.walk(own.node)) if own.scope is function else []
    return [node for node in nodes if isinstance(node, ast.Name) and function.binds(node.id)]
