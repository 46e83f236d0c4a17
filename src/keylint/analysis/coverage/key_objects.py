"""Objects as keys: a table tells them apart only by the fields that their equality takes in."""

import ast
from collections.abc import Iterator

from keylint.analysis.dataflow.access_paths import DependenceSet, Role, merge, select_field, with_role
from keylint.analysis.dataflow.constructors import kept_fields
from keylint.analysis.dataflow.dependence import DependenceAnalysis
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class, Function
from keylint.analysis.semantic.syntax import argument, dotted, last_name
from keylint.analysis.semantic.types import annotated_kind, bare_type


def compared(dependencies: DependenceAnalysis, key: ScopedExpr) -> DependenceSet:
    """What a dict's comparison of the key depends on."""
    whole = key.resolved()
    if isinstance(whole.node, ast.Tuple) and (items := [whole.to(item) for item in whole.node.elts]):
        if not any(_fields(dependencies, item) for item in items):
            return dependencies.of(key)
        found: DependenceSet = {}
        for item in items:
            merge(found, with_role(compared(dependencies, item), Role.PART))
        return found
    if fields := _fields_of_items(dependencies, whole):
        return _selected(select_field(dependencies.of(key), ELEMENT), fields)
    if not (fields := _fields(dependencies, key)):
        return dependencies.of(key)
    if isinstance(whole.node, ast.Call):
        given = list(_compared_arguments(dependencies.resolver, whole, whole.node, fields))
        return with_role(dependencies.of_all(given), Role.PART) if given else dependencies.of(key)
    return _selected(dependencies.of(key), fields)


def _selected(reads: DependenceSet, fields: list[str]) -> DependenceSet:
    found: DependenceSet = {}
    for field in fields:
        merge(found, with_role(select_field(reads, f".{field}"), Role.PART))
    return found


def _fields(dependencies: DependenceAnalysis, expr: ScopedExpr) -> list[str]:
    whole = expr.resolved()
    is_object = dotted(whole.node) or (isinstance(whole.node, ast.Call) and last_name(whole.node)[:1].isupper())
    cls = dependencies.resolver.class_of(whole.scope, whole.node) if is_object else None
    return compared_fields(dependencies, cls) if cls else []


def _fields_of_items(dependencies: DependenceAnalysis, expr: ScopedExpr) -> list[str]:
    """For a variable that is declared as a tuple or a frozen set of one class."""
    resolver = dependencies.resolver
    declared = resolver.annotation(expr.scope, expr.node) if isinstance(expr.node, ast.Name) else None
    if not declared or not isinstance(container := bare_type(declared.node), ast.Subscript):
        return []
    items = container.slice.elts if isinstance(container.slice, ast.Tuple) else [container.slice]
    is_uniform = annotated_kind(container) == "tuple" and all(isinstance(each, ast.Constant) for each in items[1:])
    cls = resolver.resolve(declared.scope, bare_type(items[0])) if is_uniform and items else None
    return compared_fields(dependencies, cls) if isinstance(cls, Class) else []


def compared_fields(dependencies: DependenceAnalysis, cls: Class) -> list[str]:
    """The fields by which a class's objects are told apart; none if that is by all of them, or by identity."""
    resolver = dependencies.resolver
    methods = [resolver.member(cls, name) for name in ("__eq__", "__hash__")]
    if not isinstance(methods[0], Function):
        declared = _declared_fields(resolver, cls)
        return [name for name, is_compared in declared.items() if is_compared] if not all(declared.values()) else []
    found: dict[str, None] = {}
    for method in (method for method in methods if isinstance(method, Function)):
        for read, expr in dependencies.summary(method).items():
            if read.input.is_receiver and not read.input.path and not _is_identity_test(expr):
                return []
            found.update(dict.fromkeys(step[1:] for step in read.input.path[:1] if read.input.is_receiver))
    fields = [name for name in found if name.isidentifier() and name != "__class__"]
    if any(isinstance(member := resolver.member(cls, name), Function) and not member.is_property for name in fields):
        return []
    return fields + [name[1:] for name in fields if isinstance(resolver.member(cls, name[1:]), Function)]


def _is_identity_test(expr: ScopedExpr) -> bool:
    """`self is other`, which only answers early."""
    tests = (node for node in ast.walk(expr.scope.statement_tree.statement_of(expr.node)) if type(node) is ast.Compare)
    return any(isinstance(test.ops[0], ast.Is) and expr.node in (test.left, *test.comparators) for test in tests)


def _declared_fields(resolver: Resolver, cls: Class) -> dict[str, bool]:
    """A dataclass's or an attrs class's fields in order, each with whether equality takes it in."""
    found = {}
    for above in reversed(resolver.mro(cls)):
        for name in above.annotations if above.node.decorator_list else ():
            made = [binding.value for binding in above.bindings.get(name, ()) if isinstance(binding.value, ast.Call)]
            options = (argument(call, None, option) for call in made for option in ("compare", "eq"))
            found[name] = not any(getattr(option, "value", None) is False for option in options)
    return found


def _compared_arguments(
    resolver: Resolver, expr: ScopedExpr, node: ast.Call, fields: list[str]
) -> Iterator[ScopedExpr]:
    """The arguments of a key object's constructor, less those that it only keeps in a field that is not compared."""
    if call := resolver.constructor_call(expr.scope, node):
        ignored = {dotted(value) for value, field in kept_fields(call.callee).items() if field not in fields}
        ignored -= {dotted(value) for value, field in kept_fields(call.callee).items() if field in fields}
        names = call.arguments.keys() - ignored - {call.callee.receiver}
        yield from (expr.to(given) for name, nodes in call.arguments.items() if name in names for given in nodes)
    elif isinstance(cls := resolver.resolve(expr.scope, node.func), Class):
        declared = enumerate(_declared_fields(resolver, cls) or cls.annotations)
        given = (argument(node, position, name) for position, name in declared if name in fields)
        yield from map(expr.to, filter(None, given))
