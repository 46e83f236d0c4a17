"""Code that walks a store's keys, and whether it would notice that they have grown."""

import ast

from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import above
from keylint.analysis.semantic.syntax import is_logging, last_name
from keylint.analysis.sites.store_uses import StoreUse
from keylint.fixes.keys.steps import Step

_PASSING = frozenset({"list", "sorted", "iter", "tuple", "set", "reversed", "next", "min", "max", "islice"})


def notices(use: StoreUse, keys: set[ast.expr], step: Step | None) -> bool:
    """`keys` are the expressions that pick an entry. The step is what was done to the outside of the key."""
    node: ast.AST = use.operation
    is_pair = isinstance(node, ast.Call) and last_name(node) == "items"
    for outer in above(use.parents, node):
        if isinstance(outer, ast.For | ast.comprehension):
            target = outer.target
            if is_pair and isinstance(target, ast.Tuple):
                target = target.elts[0]
            return not isinstance(target, ast.Name) or _is_looked_at(use, target.id, keys, step)
        if isinstance(outer, ast.Return):
            return True
        if not isinstance(outer, ast.Subscript) and not (isinstance(outer, ast.Call) and last_name(outer) in _PASSING):
            return (
                isinstance(outer, ast.Call) and node not in keys and not is_logging(outer) and last_name(outer) != "len"
            )
        node = outer
    return False


def _is_looked_at(use: StoreUse, name: str, keys: set[ast.expr], step: Step | None) -> bool:
    grown = step.kind if step and step.keeps_old_parts else None
    for node, parent in use.parents.items():
        if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Load) and node not in keys:
            match parent:
                case ast.Subscript(slice=ast.Constant(value=int())) if grown == "items":
                    continue
                case ast.Attribute(attr="startswith") if grown == "suffix":
                    continue
                case ast.ListComp() | ast.DictComp() | ast.Call(func=ast.Attribute(attr="append")):
                    if not any(isinstance(outer, ast.Return) for outer in above(use.parents, node)):
                        continue
            if not any(map(is_logging, above(use.parents, node))):
                return True
    return False


def comes_from(key: ScopedExpr, stores: set[str], hops: int = 3) -> bool:
    """Whether a key was taken out of one of those stores, as for evicting the oldest entry."""
    for node in ast.walk(key.node):
        if isinstance(node, ast.Name | ast.Attribute) and last_name(node) in stores:
            return True
        if isinstance(node, ast.Name) and hops:
            if node is key.node and not key.scope.owner_of(node.id):
                # A comprehension's or a lambda's own variable.
                return True
            definition = key.to(node).definition()
            bindings = [origin.binding for origin in definition.origins()] if definition else []
            if any(each and each.value and comes_from(key.to(each.value), stores, hops - 1) for each in bindings):
                return True
            filled = definition.previous if definition and definition.kind == "merge" else ()
            if any(comes_from(key.to(part), stores, hops - 1) for each in filled for part in each.operands):
                return True
    return False
