"""A variable of the key that gets another value between the lookup and the write."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.dataflow.value_numbers import ValueNumbering
from keylint.analysis.semantic.bindings import Binding
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.reaching_definitions import Definition
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import conjuncts, dotted, is_none, spelling, start, within, work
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


def loses_key(site: Site, takeover: Takeover, numbers: ValueNumbering) -> bool:
    """Whether some new value can reach the write, differs from the old ones, and is not looked up in its turn."""
    function = site.function

    def number(definition: Definition) -> int | None:
        return numbers.of(ScopedExpr(definition.value, function)) if definition.value else None

    before = function.reaching.at(takeover.name, takeover.looked_up).origins()
    old = {numbers.of(ScopedExpr(takeover.looked_up, function)), *map(number, before)} - {None}
    keys = (key for key in lookup_keys(site, takeover.written) if dotted(key) == takeover.name)
    looked_up = {origin for key in keys for origin in function.reaching.at(takeover.name, key).origins()}
    return any(
        definition.binding
        and not fills_default(function, definition.binding)
        and not _is_ruled_out(function, definition, takeover.written)
        for definition in takeover.definitions
        if number(definition) not in old and definition not in looked_up
    )


def lookup_keys(site: Site, before: ast.expr) -> Iterator[ast.expr]:
    """The keys of every `in` test and `get` call on the site's store, up to some place in its function."""
    store = site.lookup.store.text
    for node in (node for expression in work(site.function.body) for node in ast.walk(expression)):
        match node:
            case (
                ast.Compare(left=key, ops=[ast.In() | ast.NotIn()], comparators=[table])
                | ast.Call(func=ast.Attribute(value=table, attr="get"), args=[key, *_])
            ) if spelling(table) == store and start(node) < start(before):
                yield key


def _is_ruled_out(function: Function, definition: Definition, written: ast.Name) -> bool:
    """Whether the value is a constant, and a test on the way to the write says that the variable is not that."""
    value, tree = definition.value, function.statement_tree
    for test, truth in tree.conditions(tree.statement_of(written)) if isinstance(value, ast.Constant) else ():
        match test:
            case ast.Compare(left=ast.Name(id=written.id) as name, ops=[op], comparators=[ast.Constant(value=other)]):
                is_unequal = isinstance(op, (ast.NotEq, ast.IsNot) if truth else (ast.Eq, ast.Is))
                is_later = definition in function.reaching.at(name.id, name).origins()
                if is_unequal and is_later and other == getattr(value, "value", None):
                    return True
    return False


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
