"""Finds where a project's code spells a name, with the syntax around each place."""

import ast
import re
from collections.abc import Iterator

from keylint.analysis.facts import Facts
from keylint.analysis.semantic.scopes import Class, Function, Module, Scope
from keylint.analysis.semantic.syntax import FunctionNode

Parents = dict[ast.AST, ast.AST]
_LOCAL_SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def parents_in(scope: Scope) -> Parents:
    """Every node of a scope's own code in source order, with the node that holds it."""
    found: Parents = {}
    root = scope.node if isinstance(scope, Function | Class) else scope.module.tree
    pending: list[tuple[ast.AST, ast.AST]] = [(statement, root) for statement in reversed(scope.body)]
    while pending:
        node, parent = pending.pop()
        found[node] = parent
        is_definition = isinstance(node, FunctionNode | ast.ClassDef)
        children = getattr(node, "decorator_list", []) if is_definition else list(ast.iter_child_nodes(node))
        pending += ((child, node) for child in reversed(children))
    return found


def above(parents: Parents, node: ast.AST) -> Iterator[ast.AST]:
    """The nodes around an expression, up to and with its statement."""
    while not isinstance(node, ast.stmt) and node in parents:
        node = parents[node]
        yield node


def is_in_local_scope(parents: Parents, node: ast.AST) -> bool:
    return any(isinstance(outer, _LOCAL_SCOPES) for outer in above(parents, node))


def scopes_saying(module: Module, word: str) -> list[Scope]:
    pattern = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)" if word.isidentifier() else re.escape(word))
    found: dict[Scope, None] = {}
    for row in module.rows_saying(word):
        if match := pattern.search(module.source.lines[row - 1]):
            scope = module.scope_at(ast.Pass(lineno=row, col_offset=match.start()))
            found[scope] = None
            if scope.parent and isinstance(scope, Function | Class) and row < scope.node.lineno:
                found[scope.parent] = None
    return list(found)


def modules_saying(facts: Facts, owner: Scope, name: str) -> list[Module]:
    """Those that can reach something of that name in a module, a class or a function."""
    if isinstance(owner, Function):
        return [owner.module]
    path = owner.module.source.path
    holder = owner.name or (path.parent.name if path.stem == "__init__" else path.stem)
    word = f".{name}" if isinstance(owner, Class) else name
    return list(dict.fromkeys([owner.module, facts.module, *facts.project.mentioning(word, holder)]))


def references(facts: Facts, function: Function) -> Iterator[tuple[Scope, ast.expr, ast.AST]]:
    """What may refer to a function, each with its scope and its parent. A method is taken by its name alone."""
    owner = function.parent or function.module
    for module in modules_saying(facts, owner, function.name):
        for scope in scopes_saying(module, function.name):
            for node, parent in parents_in(scope).items():
                if isinstance(node, ast.Name | ast.Attribute) and function.name == getattr(
                    node, "attr", getattr(node, "id", "")
                ):
                    meaning = facts.resolver.resolve(scope, node)
                    if meaning is function or (
                        meaning is None and isinstance(node, ast.Attribute) and function.receiver
                    ):
                        yield scope, node, parent


def is_overridden(facts: Facts, method: Function) -> bool:
    """Whether a class above or below has a method of that name, whose signature must stay the same."""
    cls = method.parent
    if not isinstance(cls, Class):
        return False
    modules = facts.project.mentioning(f"def {method.name}(", cls.name)
    below = [other for module in modules for other in module.classes if cls in facts.resolver.mro(other)]
    return any(other is not cls and other.binds(method.name) for other in (*facts.resolver.mro(cls), *below))
