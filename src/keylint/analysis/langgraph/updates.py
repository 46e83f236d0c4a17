"""What a node or a router returns: the fields that it writes, and where it goes next."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.reaching_definitions import Definition
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class, Function
from keylint.analysis.semantic.statement_tree import LOOPS
from keylint.analysis.semantic.syntax import argument, blocks, dotted, is_none, last_name, terminates
from keylint.analysis.semantic.values import alternatives

_MOST_PATHS = 64


class Update(NamedTuple):
    """One way for a node to end."""

    function: Function
    place: ast.expr | ast.stmt
    """In `function`."""
    fields: dict[str, ScopedExpr]
    is_open: bool = False
    """Whether it may write other fields too."""
    display: ScopedExpr | None = None
    """The expression that spells `fields`, apart from those that are assigned to it afterwards."""
    goto: ScopedExpr | None = None


class Updates:
    def __init__(self, facts: Facts) -> None:
        self._resolver = facts.resolver
        self._known: dict[Function, list[Update]] = {}

    def of(self, function: Function) -> list[Update]:
        if function not in self._known:
            self._known[function] = list(self._updates(function))
        return self._known[function]

    def _updates(self, function: Function) -> Iterator[Update]:
        for statement in function.statements:
            if isinstance(statement, ast.Return):
                ending = Update(function, statement, {})
                yield from self._given(ending, ScopedExpr(statement.value, function)) if statement.value else [ending]
        if _falls_through(function.body):
            yield Update(function, function.body[-1], {})

    def _given(self, ending: Update, value: ScopedExpr) -> Iterator[Update]:
        last = value.resolved()
        is_changed = bool((definition := last.definition()) and definition.previous and _is_changed(last))
        filled = _filled(self._resolver, last) if is_changed else None
        later = dict(_assigned_fields(self._resolver, last)) if is_changed else {}
        for made in alternatives(self._resolver, value):
            node = made.node
            if isinstance(node, ast.Call) and last_name(node.func) in ("Command", "Send"):
                goto = argument(node, None, "goto") if last_name(node.func) == "Command" else node
                going = ending._replace(goto=made.to(goto) if goto else None)
                update = argument(node, None, "update")
                yield from self._given(going, made.to(update)) if update and not ending.goto else [going]
            elif is_none(node):
                yield ending
            else:
                fields, is_open = self._fields(made)
                if filled is None:
                    display = None if is_changed else made
                    yield ending._replace(fields=fields | later, is_open=is_open or is_changed, display=display)
                else:
                    yield from (ending._replace(fields=fields | more, is_open=is_open, display=made) for more in filled)

    def _fields(self, made: ScopedExpr) -> tuple[dict[str, ScopedExpr], bool]:
        pairs: list[tuple[str, ast.expr]] = [("", made.node)]
        match made.node:
            case ast.Dict(keys=keys, values=values):
                names = [self._resolver.constant(made.scope, key) if key else "" for key in keys]
                pairs = list(zip(names, values, strict=True))
            case ast.Call(func=func, args=[], keywords=keywords):
                if dotted(func) == "dict" or isinstance(self._resolver.resolve(made.scope, func), Class):
                    pairs = [(keyword.arg or "", keyword.value) for keyword in keywords]
        return {name: made.to(value) for name, value in pairs if name}, not all(name for name, _ in pairs)


def _is_changed(name: ScopedExpr) -> bool:
    """Whether the function changes the variable's object in place."""
    assert isinstance(name.scope, Function)
    found = name.scope.reaching.definitions(dotted(name.node))
    return any(each.kind in ("mutation", "removal") or (each.binding and each.previous) for each in found)


def _filled(resolver: Resolver, name: ScopedExpr) -> list[dict[str, ScopedExpr]] | None:
    """The fields that each path assigns to a local dict. Nothing if the dict is also changed in another way."""
    scope, last = name.scope, name.definition()
    assert last
    values = {value.node: field for field, value in _assigned_fields(resolver, name)}
    found: dict[tuple[ast.expr, ...], None] = {}
    pending: list[tuple[Definition, tuple[ast.expr, ...]]] = [(last, ())]
    seen = set(pending)
    while pending and len(seen) < _MOST_PATHS and len(last.origins()) == 1:
        definition, assigned = pending.pop()
        if definition.kind == "mutation":
            statement = scope.statement_tree.statement_of(definition.operands[0]) if definition.operands else None
            if not isinstance(statement, ast.Assign) or statement.value not in values:
                return None
            assigned = assigned if statement.value in assigned else (statement.value, *assigned)
        elif not definition.previous:
            found[assigned] = None
        elif definition.kind not in ("branch", "merge"):
            return None
        earlier = [(each, assigned) for each in definition.previous if (each, assigned) not in seen]
        seen.update(earlier)
        pending += earlier
    return None if pending else [{values[each]: name.to(each) for each in assigned} for assigned in found]


def assigned_items(name: ScopedExpr) -> Iterator[tuple[ScopedExpr, ScopedExpr]]:
    """The keys and values that a function assigns to a dict in one of its variables."""
    for statement in name.scope.statement_index.written.get(dotted(name.node), ()) if name.definition() else ():
        match statement:
            case ast.Assign(targets=[ast.Subscript(value=ast.Name(), slice=key)], value=value):
                yield name.to(key), name.to(value)


def _assigned_fields(resolver: Resolver, name: ScopedExpr) -> list[tuple[str, ScopedExpr]]:
    return [(field, value) for key, value in assigned_items(name) if (field := resolver.constant(name.scope, key.node))]


def _falls_through(block: list[ast.stmt]) -> bool:
    """A closing loop or `match` is taken to return on every path, as retry loops and exhaustive matches do."""
    if not block:
        return True
    last = block[-1]
    if terminates(block) or isinstance(last, (*LOOPS, ast.Match)):
        return False
    if isinstance(last, ast.Try):
        return any(map(_falls_through, [last.body + last.orelse, *(handler.body for handler in last.handlers)]))
    return not blocks(last) or any(map(_falls_through, blocks(last)))
