"""The ingredients of a key."""

import ast

from keylint.analysis.semantic.expressions import Term
from keylint.analysis.semantic.syntax import arguments


def parts(key: tuple[Term, ...]) -> list[Term]:
    """With tuples, f-strings and the calls that build keys taken apart."""
    found = []
    for term in key:
        whole = term.resolved()
        match whole.node:
            case ast.Tuple(elts=items):
                found += parts(tuple(map(whole.to, items)))
            case ast.JoinedStr(values=items):
                found += parts(tuple(whole.to(item.value) for item in items if isinstance(item, ast.FormattedValue)))
            case ast.Call(func=ast.Attribute() | ast.Name()) as call if len(arguments(call)) > 1:
                found += parts(tuple(map(whole.to, arguments(call))))
            case _ if term.via:
                found.append([term, *(step for step in term.trail() if not step.via)][:2][-1])
            case _:
                found.append(term)
    return found


def is_made_for_the_purpose(key: tuple[Term, ...]) -> bool:
    """A tuple or an f-string, or a variable that is called a key and assigned here."""
    for term in key:
        trail = list(term.trail())
        is_named = any(isinstance(step.node, ast.Name) and step.node.id.lower().endswith("key") for step in trail[:-1])
        if is_named or isinstance(trail[-1].node, ast.Tuple | ast.JoinedStr):
            return True
    return False
