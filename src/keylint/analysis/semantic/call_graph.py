"""The call graph, built lazily: a function's callers are looked for only when they are asked for."""

import ast
from collections.abc import Iterator

from keylint.analysis.semantic.expressions import Call
from keylint.analysis.semantic.mentions import mentions, modules_saying
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class, Function, Module, Scope


class CallGraph:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._callers: dict[tuple[Function, Module], list[Call]] = {}

    def callers(self, callee: Function, *, in_project: bool = False) -> list[Call]:
        """The calls of a function in its module and the checked one. `in_project` searches every file: ask last."""
        project, name = self._resolver.project, _called_as(callee)
        modules = project.mentioning(name) if in_project else (project.module, callee.module)
        return [call for module in dict.fromkeys(modules) for call in self._calls_in(module, callee)]

    def references(self, function: Function) -> Iterator[tuple[Scope, ast.expr, ast.AST]]:
        """What may refer to a function, each with its scope and its parent. A method is taken by its name alone."""
        for module in modules_saying(self._resolver.project, function.parent or function.module, function.name):
            for scope, node, parent in mentions(module, function.name):
                symbol = self._resolver.resolve(scope, node)
                if symbol is function or (symbol is None and isinstance(node, ast.Attribute) and function.receiver):
                    yield scope, node, parent

    def is_overridden(self, method: Function) -> bool:
        """Whether a class above or below has a method of that name."""
        cls, resolver = method.parent, self._resolver
        if not isinstance(cls, Class):
            return False
        modules = resolver.project.mentioning(f"def {method.name}(", cls.name)
        below = [other for module in modules for other in module.classes if cls in resolver.mro(other)]
        return any(other is not cls and other.binds(method.name) for other in (*resolver.mro(cls), *below))

    def _calls_in(self, module: Module, callee: Function) -> list[Call]:
        if (callee, module) not in self._callers:
            named = mentions(module, _called_as(callee))
            nodes = [(scope, call) for scope, node, call in named if isinstance(call, ast.Call) and call.func is node]
            self._callers[callee, module] = [call for each in nodes if (call := self._call_of(callee, *each))]
        return self._callers[callee, module]

    def _call_of(self, callee: Function, scope: Scope, node: ast.Call) -> Call | None:
        if _called_as(callee) != callee.name:
            is_its_class = self._resolver.resolve(scope, node.func) is callee.parent
            return Call(node, scope, callee, node.func) if is_its_class else None
        call = self._resolver.call(scope, node)
        return call if call and call.callee is callee else None


def _called_as(function: Function) -> str:
    return function.parent.name if function.name == "__init__" and function.parent else function.name
