"""Finds where a project's code spells a name, with the syntax around each place."""

import ast
import re
from collections.abc import Iterator

from keylint.analysis.semantic.project import Project
from keylint.analysis.semantic.scopes import Class, Function, Module, Scope
from keylint.analysis.semantic.syntax import FunctionNode

Parents = dict[ast.AST, ast.AST]
_LOCAL_SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def parents_in(scope: Scope) -> Parents:
    """Every node of a scope's own code in source order, with the node that holds it. The result is shared."""
    return scope.once(_parents)


def _parents(scope: Scope) -> Parents:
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


def modules_saying(project: Project, owner: Scope, name: str) -> list[Module]:
    """Those that can reach something of that name in a module, a class or a function."""
    if isinstance(owner, Function):
        return [owner.module]
    path = owner.module.source.path
    holder = owner.name or (path.parent.name if path.stem == "__init__" else path.stem)
    word = f".{name}" if isinstance(owner, Class) else name
    return list(dict.fromkeys([owner.module, project.module, *project.mentioning(word, holder)]))


def mentions(module: Module, name: str) -> Iterator[tuple[Scope, ast.expr, ast.AST]]:
    """Each variable or attribute of that name in a module, with its scope and its parent node."""
    for scope in scopes_saying(module, name):
        for node, parent in parents_in(scope).items():
            if (type(node) is ast.Name and node.id == name) or (type(node) is ast.Attribute and node.attr == name):
                yield scope, node, parent
