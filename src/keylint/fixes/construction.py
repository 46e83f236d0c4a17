"""What can happen to an object before its constructor has finished."""

import ast

from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import dotted, end, start


def runs_methods_before(constructor: Function, statement: ast.stmt) -> bool:
    """Whether any code may get the object before that statement is done: a method, a property, a base or a callee."""
    cls = constructor.owner_class
    has_bases = bool(cls and any(dotted(base) not in ("object", "ABC", "abc.ABC") for base in cls.node.bases))
    parents = parents_in(constructor)
    for node, parent in parents.items():
        if isinstance(node, ast.Name) and start(node) < end(statement):
            if node.id == "super" and has_bases:
                return True
            if node.id == constructor.receiver:
                if not isinstance(parent, ast.Attribute):
                    return True
                is_member = bool(cls and any(method.name in (parent.attr, "__setattr__") for method in cls.methods))
                if is_member or getattr(parents[parent], "func", None) is parent:
                    return True
    return False
