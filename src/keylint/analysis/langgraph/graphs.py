"""The nodes of the graphs that a project builds, and which of them are cached."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.loops import Placed, calls_in, own_calls
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class, Function, Module, Scope
from keylint.analysis.semantic.syntax import argument, is_none, last_name, spelling
from keylint.analysis.semantic.values import alternatives, sources, strings

_CHAINING = frozenset(
    {
        *("add_node", "add_sequence", "add_edge", "add_conditional_edges", "set_node_defaults"),
        *("set_entry_point", "set_conditional_entry_point", "set_finish_point"),
    }
)
_WRAPPERS = frozenset({"partial", "RunnableLambda", "RunnableCallable"})
_MOST_HOPS = 200


class Builder(NamedTuple):
    """The call that made a `StateGraph`, or else the variable that holds one from out of sight."""

    scope: Scope | None
    origin: ast.Call | str


class Action(NamedTuple):
    function: Function
    state: str
    """The parameter that gets the node's input."""


class Node(NamedTuple):
    names: frozenset[str]
    builder: Builder
    action: Action | None
    call: ScopedExpr
    """The call that adds it."""
    own_policy: ScopedExpr | None


class Graphs:
    """Starts with the checked module. The rest of the project is read only for a node that is not there."""

    def __init__(self, facts: Facts) -> None:
        self._facts, self._names = facts, facts.resolver
        self.nodes: list[Node] = []
        self._named: dict[str, list[Node]] = {}
        self._defaults: dict[Builder, ScopedExpr] = {}
        self._compiled: dict[Builder, list[bool]] = {}
        self._users: dict[Scope, set[Builder]] = {}
        self._has_read_project = False
        self._read(facts.once(own_calls))

    def policy(self, node: Node) -> ScopedExpr | None:
        return node.own_policy or self._defaults.get(node.builder)

    def has_cache(self, node: Node) -> bool:
        """A graph that is compiled out of sight is taken to get one."""
        return any(self._compiled.get(node.builder, [True]))

    def schema(self, router: Scope) -> Class | None:
        for builder in self._users.get(router, ()):
            if builder.scope and isinstance(builder.origin, ast.Call):
                given = argument(builder.origin, 0, "state_schema")
                if given and isinstance(schema := self._names.resolve(builder.scope, given), Class):
                    return schema
        return None

    def targets(self, router: Scope, names: frozenset[str]) -> list[Node]:
        """The nodes that a function reaches under these names, or under any name if none is known."""
        found = self._targets(router, names)
        if not self._has_read_project and not found:
            self._has_read_project = True
            for module in self._facts.project.mentioning("cache_policy"):
                if module is not self._facts.module:
                    self._read(calls_in(self._names, module))
            found = self._targets(router, names)
        return found

    def _targets(self, router: Scope, names: frozenset[str]) -> list[Node]:
        """Projects reuse node names, so a graph that is seen to run the function comes before any other."""
        builders = self._users.get(router, set())
        if not names:
            own = (node for node in self.nodes if node.builder in builders)
            return [node for node in own if not node.action or node.action.function is not router]
        named = [node for name in sorted(names) for node in self._named.get(name, ())]
        own_graph = [node for node in named if node.builder in builders]
        return own_graph or [node for node in named if _are_related(router.module, node)]

    def _read(self, calls: Iterable[Placed]) -> None:
        for call, scope, _ in calls:
            if isinstance(call.func, ast.Attribute) and (call.func.attr in _CHAINING or call.func.attr == "compile"):
                self._note(
                    ScopedExpr(call, scope), call, call.func.attr, self._builder(ScopedExpr(call.func.value, scope))
                )

    def _note(self, expr: ScopedExpr, call: ast.Call, method: str, builder: Builder) -> None:
        if method == "add_node" and (first := argument(call, 0, "node")):
            policy = self._option(expr, call, "cache_policy")
            for name, action in _each_turn(self._names, expr, [first, argument(call, 1, "action") or first]):
                self._add(expr, builder, None if name == action else name, action, policy)
        elif method == "add_sequence" and (steps := argument(call, 0, "nodes")):
            for step in _elements(self._names, expr.to(steps)):
                pair = [step.to(part) for part in step.node.elts] if isinstance(step.node, ast.Tuple) else []
                self._add(expr, builder, pair[0] if pair else None, pair[-1] if pair else step, None)
        elif method == "set_node_defaults" and (policy := self._option(expr, call, "cache_policy")):
            self._defaults[builder] = policy
        elif method == "compile":
            is_open = any(keyword.arg is None for keyword in call.keywords)
            self._compiled.setdefault(builder, []).append(is_open or bool(self._option(expr, call, "cache")))
        elif "conditional" in method:
            path = argument(call, int(method == "add_conditional_edges"), "path")
            if path and (router := action_of(self._names, expr.to(path))):
                self._users.setdefault(router.function, set()).add(builder)

    def _add(
        self, call: ScopedExpr, builder: Builder, name: ScopedExpr | None, place: ScopedExpr, policy: ScopedExpr | None
    ) -> None:
        action = action_of(self._names, place)
        resolver = strings(self._names, name) if name else _own_name(self._names, place)
        node = Node(resolver, builder, action, call, policy)
        self.nodes.append(node)
        for each in resolver:
            self._named.setdefault(each, []).append(node)
        if action:
            self._users.setdefault(action.function, set()).add(builder)

    def _option(self, expr: ScopedExpr, call: ast.Call, name: str) -> ScopedExpr | None:
        given = argument(call, None, name)
        is_set = given and not all(is_none(each.node) for each in alternatives(self._names, expr.to(given)))
        return expr.to(given) if given and is_set else None

    def _builder(self, expr: ScopedExpr) -> Builder:
        for _ in range(_MOST_HOPS):
            node = expr.node
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in _CHAINING:
                expr = expr.to(node.func.value)
            elif following := [each for each in sources(self._names, expr) if not is_none(each.node)]:
                expr = following[0]
            else:
                break
        if isinstance(expr.node, ast.Call):
            return Builder(expr.scope, expr.node)
        return Builder(expr.scope.owner_of(last_name(expr.node)), spelling(expr.node))


def action_of(resolver: Resolver, expr: ScopedExpr) -> Action | None:
    """The function that runs, behind a bound method, a callable object, a `partial` or a factory."""
    found = alternatives(resolver, expr)
    if len(found) > 1:
        return None
    scope, node, bound = found[0].scope, found[0].node, 0
    if isinstance(node, ast.Call) and last_name(node.func) in _WRAPPERS and node.args:
        bound, node = len(node.args) - 1 if last_name(node.func) == "partial" else 0, node.args[0]
    function = resolver.resolve(scope, node)
    if not isinstance(function, Function | Class) and (cls := resolver.class_of(scope, node)):
        function = resolver.member(cls, "__call__")
    if not isinstance(function, Function):
        return None
    waiting = [name for name in function.parameters if name != function.receiver][bound:]
    return Action(function, waiting[0] if waiting and not function.is_variadic(waiting[0]) else "")


def _own_name(resolver: Resolver, action: ScopedExpr) -> frozenset[str]:
    """`add_node(f)` goes by the name in `f`'s own definition, and an object by that of its class."""
    last = alternatives(resolver, action)[0]
    meaning = resolver.resolve(last.scope, last.node) or resolver.class_of(last.scope, last.node)
    name = meaning.name if isinstance(meaning, Function | Class) else last_name(last.node)
    return frozenset([name] if name else [])


def _elements(resolver: Resolver, expr: ScopedExpr) -> list[ScopedExpr]:
    found = alternatives(resolver, expr)[0]
    match found.node:
        case ast.List(elts=elements) | ast.Tuple(elts=elements):
            return [found.to(element) for element in elements]
        case ast.Call(func=ast.Attribute(value=holder, attr="items")):
            table = alternatives(resolver, found.to(holder))[0]
            if isinstance(table.node, ast.Dict):
                pairs = zip(table.node.keys, table.node.values, strict=True)
                return [table.to(ast.copy_location(ast.Tuple([key, value]), key)) for key, value in pairs if key]
    return []


def _each_turn(resolver: Resolver, call: ScopedExpr, nodes: list[ast.expr]) -> Iterator[list[ScopedExpr]]:
    """The arguments of a call, once for each row if it is made in a loop over a table that is written out."""
    layout = call.scope.statement_tree
    loop = next((each for each in layout.outwards(layout.statement_of(call.node)) if isinstance(each, ast.For)), None)
    rows = _elements(resolver, call.to(loop.iter)) if loop else []
    for row in rows:
        given = {}
        if loop and isinstance(loop.target, ast.Tuple) and isinstance(row.node, ast.Tuple):
            given = dict(zip(map(spelling, loop.target.elts), map(row.to, row.node.elts), strict=False))
        elif loop:
            given = {spelling(loop.target): row}
        yield [given.get(spelling(node)) or call.to(node) for node in nodes]
    if not rows:
        yield [call.to(node) for node in nodes]


def _are_related(module: Module, node: Node) -> bool:
    other = node.call.scope.module
    is_home = module is other or bool(node.action and node.action.function.module is module)
    return is_home or _imports(module, other) or _imports(other, module)


def _imports(importer: Module, imported: Module) -> bool:
    """By name alone, and also where the module is taken through its package."""
    path = imported.source.path
    is_neighbour = path.parent == importer.source.path.parent
    own = {path.stem} if is_neighbour and path.stem != "__init__" else {path.stem, path.parent.name}
    statements = (each for each in importer.statements if isinstance(each, ast.Import | ast.ImportFrom))
    return any(not own.isdisjoint(re.split(r"\W+", ast.unparse(statement))) for statement in statements)
