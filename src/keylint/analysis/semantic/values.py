"""What an expression may stand for: through variables, choices and the functions that return it."""

import ast

from keylint.analysis.semantic.expressions import Term
from keylint.analysis.semantic.resolver import Names
from keylint.analysis.semantic.scopes import Class, Function, Module
from keylint.analysis.semantic.syntax import dotted, end, last_name, start, string, unwrap

_MOST_STEPS = 200
_DEEPEST_CALL = 3
_WRAPPING_TYPES = frozenset({"Annotated", "Optional", "Required", "NotRequired", "ReadOnly", "Final"})


def alternatives(names: Names, term: Term) -> list[Term]:
    """Never empty. What cannot be followed any further stands for itself."""
    found, seen, pending = [], set(), [term]
    while pending:
        current = pending.pop()
        current = current.to(unwrap(current.node))
        place = (current.node, *(call.node for call in current.via))
        if place not in seen:
            seen.add(place)
            following = sources(names, current) if len(seen) < _MOST_STEPS else []
            pending += reversed(following)
            found += [] if following else [current]
    return found or [term]


def sources(names: Names, term: Term) -> list[Term]:
    """One step of `alternatives`."""
    match term.node:
        case ast.IfExp(body=one, orelse=other):
            return [term.to(one), term.to(other)]
        case ast.BoolOp(values=values):
            return [term.to(value) for value in values]
        case ast.Call() as node if len(term.via) < _DEEPEST_CALL and (call := names.call(term.scope, node)):
            returns = [statement for statement in call.callee.statements if isinstance(statement, ast.Return)]
            return [Term(each.value, call.callee, (call, *term.via)) for each in returns if each.value]
        case ast.Name() | ast.Attribute():
            return _assigned(names, term)
    return []


def strings(names: Names, term: Term) -> frozenset[str]:
    """The texts that an expression can be, or none if any of them is out of sight."""
    found = [_text(names, each) for each in alternatives(names, term)]
    return frozenset(found) if all(found) else frozenset()


def declared_type(names: Names, term: Term, schema: Class | None = None) -> Term | None:
    """Also for a field of a typed dict. An argument without an annotation is taken to have the given schema."""
    holder, field = term.node, ""
    match term.node:
        case ast.Subscript(value=holder, slice=key) | ast.Call(func=ast.Attribute(holder, "get"), args=[key, *_]):
            field = string(key)
        case ast.Attribute(value=holder, attr=field):
            pass
    found = names.annotation(term.scope, term.node)
    if field and not found:
        definition = term.to(holder).definition()
        is_argument = definition and definition.kind == "parameter"
        cls = names.class_of(term.scope, holder) or (schema if is_argument else None)
        declaring = (above for above in (names.lineage(cls) if cls else []) if field in above.annotations)
        found = next((Term(above.annotations[field], above) for above in declaring), None)
    return found and found.to(_bare_type(found.node))


def _bare_type(node: ast.expr) -> ast.expr:
    match node:
        case ast.BinOp(left=inner, right=ast.Constant(value=None)):
            return _bare_type(inner)
        case ast.Subscript(value=outer, slice=inner) if last_name(outer) in _WRAPPING_TYPES:
            return _bare_type(inner.elts[0] if isinstance(inner, ast.Tuple) and inner.elts else inner)
    return node


def _assigned(names: Names, term: Term) -> list[Term]:
    if definition := term.definition():
        found = []
        for origin in definition.origins():
            if origin.value:
                found.append(term.to(origin.value))
            elif origin.kind == "parameter" and (given := term.argument() or _default(term)):
                found.append(given)
            elif origin.kind != "outer":
                return []
        return found
    values = names.values(term.scope, term.node)
    if isinstance(term.scope, Module):
        # A script or a notebook reuses its names from one graph to the next.
        earlier = [value for value in values if value.scope is term.scope and end(value.node) <= start(term.node)]
        if earlier and term.scope.layout.statement_of(earlier[-1].node) in term.scope.body:
            return earlier[-1:]
    return values


def _default(term: Term) -> Term | None:
    function, name = term.scope, dotted(term.node)
    if isinstance(function, Function) and term.via and name not in term.via[0].arguments and name in function.defaults:
        return Term(function.defaults[name], function.parent or function)
    return None


def _text(names: Names, term: Term) -> str:
    match term.node:
        case ast.Attribute(value=member, attr="value"):
            return names.constant(term.scope, member)
        case ast.Attribute(value=named, attr="__name__"):
            meaning = names.meaning(term.scope, named)
            return meaning.name if isinstance(meaning, Function | Class) else ""
    return string(term.node)
