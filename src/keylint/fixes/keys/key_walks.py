"""Code that walks a store's keys, and whether it would notice that they have grown."""

import ast
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import above, parents_in
from keylint.analysis.semantic.syntax import dotted, is_logging, last_name
from keylint.analysis.sites.store_uses import StoreIndex, StoreUse
from keylint.fixes.keys.steps import Step

_PICKING = frozenset({"next", "min", "max"})
_PASSING = frozenset({"list", "sorted", "iter", "tuple", "set", "reversed", "islice"}) | _PICKING


class Exposure(IntEnum):
    """Whether the form of the keys matters to some code."""

    NONE = 0
    POSSIBLE = 1
    CERTAIN = 2


class Walks(NamedTuple):
    exposure: Exposure
    worst: StoreUse | None
    returned: set[ast.expr]
    """The keys that come out of a store only to pick one of its entries."""


def walks(facts: Facts, stores: Sequence[StoreIndex], step: Step | None) -> Walks:
    """What becomes of the keys that leave the stores. The step is what was done to the outside of the key."""
    growth = step.kind if step and step.keeps_old_parts else ""
    known, identity = facts.once(_known), (growth, *(store.identity for store in stores))
    if identity not in known:
        keys = set().union(*(store.keys for store in stores))
        found, worst, returned = Exposure.NONE, None, set[ast.expr]()
        for use in (use for store in stores for use in store.of_kind("keys")):
            walk = _Walk(use, keys, growth)
            method = last_name(use.operation.func) if isinstance(use.operation, ast.Call) else ""
            own = walk.follow(use.operation, is_one=method.startswith("pop"), is_pair=method in ("items", "popitem"))
            found, worst = (own, use) if own > found else (found, worst)
            returned |= keys & walk.seen
        known[identity] = Walks(found, worst, returned)
    return known[identity]


def _known(_: Facts) -> dict[object, Walks]:
    return {}


class _Walk:
    """Follows keys from where they leave a store to where they are used."""

    def __init__(self, use: StoreUse, keys: set[ast.expr], growth: str) -> None:
        self._parents, self._keys, self._growth = use.parents, keys, growth
        self.seen: set[ast.AST] = set()

    def follow(self, node: ast.AST, *, is_one: bool, is_pair: bool = False) -> Exposure:
        """The node gives one key or several, alone or each paired with its value."""
        is_done = node in self._keys or node in self.seen
        self.seen.add(node)
        if is_done:
            return Exposure.NONE
        match parent := self._parents.get(node):
            case ast.For(target=target) | ast.comprehension(target=target) if not is_one:
                return self._bound(target, is_one=True, is_pair=is_pair)
            case ast.Assign(targets=[target]):
                return self._bound(target, is_one=is_one, is_pair=is_pair)
            case ast.Subscript(slice=ast.Constant(value=int(index))) if is_one and is_pair:
                return Exposure.NONE if index else self.follow(parent, is_one=True)
            case ast.Subscript(slice=ast.Constant(value=int())) if is_one and self._growth == "items":
                return Exposure.NONE
            case ast.Attribute(attr="startswith") if is_one and self._growth == "suffix":
                return Exposure.NONE
            case ast.Subscript(value=value, slice=index) if not is_one and value is node:
                return self.follow(parent, is_one=not isinstance(index, ast.Slice), is_pair=is_pair)
            case ast.Call(func=func, keywords=keywords) if not is_one and last_name(func) in _PASSING:
                found = self.follow(parent, is_one=last_name(func) in _PICKING, is_pair=is_pair)
                # Ordering compares the new parts too, or hands them to a function.
                is_ordered = last_name(func) in ("sorted", "min", "max") or bool(keywords)
                return max(found, Exposure(is_ordered))
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                return self.follow(parent, is_one=False, is_pair=is_pair)
            case ast.Call(func=ast.Name(id="len")) if not is_one:
                return Exposure.NONE
            case ast.If() | ast.While() | ast.UnaryOp(op=ast.Not()) | ast.Compare(ops=[ast.Is() | ast.IsNot()]):
                return Exposure.NONE
            case ast.Expr():
                return Exposure.POSSIBLE
            case ast.DictComp() | ast.Call(func=ast.Attribute(attr="append")):
                is_returned = any(isinstance(outer, ast.Return) for outer in above(self._parents, node))
                return Exposure.CERTAIN if is_returned else Exposure.POSSIBLE
        # Any key can be printed, but an operator, a method or a format's width may need the old type.
        is_worked_on = isinstance(parent, ast.BinOp | ast.Attribute) or getattr(parent, "format_spec", None)
        is_shown = not is_worked_on and any(map(is_logging, above(self._parents, node)))
        return Exposure.POSSIBLE if is_shown else Exposure.CERTAIN

    def _bound(self, target: ast.expr, *, is_one: bool, is_pair: bool) -> Exposure:
        if is_one and is_pair and isinstance(target, ast.Tuple):
            target, is_pair = target.elts[0], False
        if not isinstance(target, ast.Name):
            return Exposure.CERTAIN
        holder = self._parents.get(self._parents[target])
        is_local = isinstance(self._parents[target], ast.comprehension)
        nodes = ast.walk(holder) if is_local and holder else self._parents
        reads = (n for n in nodes if isinstance(n, ast.Name) and n.id == target.id and isinstance(n.ctx, ast.Load))
        return max((self.follow(read, is_one=is_one, is_pair=is_pair) for read in reads), default=Exposure.NONE)


def comes_from(key: ScopedExpr, stores: set[str], hops: int = 3) -> bool:
    """Whether a key was taken out of one of those stores, as for evicting the oldest entry."""
    for node in ast.walk(key.node):
        if isinstance(node, ast.Name | ast.Attribute) and last_name(node) in stores:
            return True
        if isinstance(node, ast.Name) and hops:
            if node is key.node and not key.scope.owner_of(node.id):
                # A lambda's own variable, as in a sort key, or a comprehension's.
                loops = (each for each in parents_in(key.scope) if isinstance(each, ast.comprehension))
                walked = next((each.iter for each in loops if node.id in map(dotted, ast.walk(each.target))), None)
                return not walked or comes_from(key.to(walked), stores, hops - 1)
            definition = key.to(node).definition()
            bindings = [origin.binding for origin in definition.origins()] if definition else []
            if any(each and each.value and comes_from(key.to(each.value), stores, hops - 1) for each in bindings):
                return True
            filled = definition.previous if definition and definition.kind == "merge" else ()
            if any(comes_from(key.to(part), stores, hops - 1) for each in filled for part in each.operands):
                return True
    return False
