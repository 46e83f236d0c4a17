"""The graphs that a project builds: their nodes, their edges and their caches."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.actions import Action, action_of, annotated_input, defined
from keylint.analysis.langgraph.loops import Placed, calls_in, own_calls
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class, Function, Module, Scope
from keylint.analysis.semantic.syntax import argument, is_none, last_name, spelling
from keylint.analysis.semantic.values import alternatives, sources, strings

START, END = "__start__", "__end__"

_CHAINING = frozenset(
    {
        *("add_node", "add_sequence", "add_edge", "add_conditional_edges", "set_node_defaults"),
        *("set_entry_point", "set_conditional_entry_point", "set_finish_point"),
    }
)
_MOST_HOPS = 200


class Edge(NamedTuple):
    targets: frozenset[str]
    """Empty for a conditional edge that does not list them."""
    router: Action | None = None
    is_conditional: bool = False


@dataclass(eq=False)
class Graph:
    origin: ScopedExpr
    """The call that made the `StateGraph`, or else the variable that holds one from out of sight."""
    schema: Class | None
    nodes: list["Node"] = field(default_factory=list)
    named: dict[str, list["Node"]] = field(default_factory=dict)
    edges: dict[str, list[Edge]] = field(default_factory=dict)
    """By the name of the node that they leave."""
    default_policy: ScopedExpr | None = None
    caches: list[ScopedExpr | None] = field(default_factory=list)
    """What each `compile` in view is given as its cache."""

    @property
    def has_cache(self) -> bool:
        """A graph that is compiled out of sight is taken to get one."""
        return any(self.caches) or not self.caches

    def find(self, names: Iterable[str]) -> list["Node"]:
        return [node for name in sorted(names) for node in self.named.get(name, ())]


class Node(NamedTuple):
    names: frozenset[str]
    graph: Graph
    action: Action | None
    call: ScopedExpr
    """The call that adds it."""
    given: ScopedExpr
    """The function, runnable or subgraph that it runs."""
    own_policy: ScopedExpr | None
    own_schema: Class | None

    @property
    def policy(self) -> ScopedExpr | None:
        return self.own_policy or self.graph.default_policy

    @property
    def is_cached(self) -> bool:
        return bool(self.policy) and self.graph.has_cache

    @property
    def schema(self) -> Class | None:
        """The class whose fields the node gets when an edge starts it."""
        return self.own_schema or self.graph.schema

    @property
    def edges(self) -> list[Edge]:
        return [edge for name in sorted(self.names) for edge in self.graph.edges.get(name, ())]


class Graphs:
    """Starts with the checked module. The rest of the project is read only for a node that is not there."""

    def __init__(self, facts: Facts) -> None:
        self._facts, self._resolver = facts, facts.resolver
        self.nodes: list[Node] = []
        self._named: dict[str, list[Node]] = {}
        self._graphs: dict[object, Graph] = {}
        self._users: dict[Scope, dict[Graph, None]] = {}
        self._modules = {facts.module}
        self._searches: set[tuple[str, ...]] = set()
        self._read(facts.once(own_calls))

    def running(self, function: Scope) -> list[Graph]:
        """The graphs that are seen to have a function as a node or a router."""
        return list(self._users.get(function, ()))

    def called(self, names: Iterable[str]) -> list[Node]:
        """The nodes of these names, in any graph."""
        return [node for name in sorted(names) for node in self._named.get(name, ())]

    def schema(self, router: Scope) -> Class | None:
        return next((graph.schema for graph in self.running(router) if graph.schema), None)

    def compiled(self, expr: ScopedExpr) -> Graph | None:
        """The graph that an expression is the compiled form of."""
        for each in alternatives(self._resolver, expr):
            match each.node:
                case ast.Call(func=ast.Attribute(value=inner, attr="with_config")):
                    return self.compiled(each.to(inner)) if isinstance(inner, ast.Call) else None
                case ast.Call(func=ast.Attribute(value=builder, attr="compile")):
                    self._include([each.scope.module])
                    graph = self._graph(each.to(builder))
                    return graph if graph.nodes else None
        return None

    def targets(self, router: Scope, names: frozenset[str]) -> list[Node]:
        """The nodes that a function reaches under these names, or under any name if none is known."""
        own = [("add_node", router.name)] if router.name.isidentifier() else []
        for words in [*own, ("cache_policy",), *(("add_node", name) for name in sorted(names) if name.isidentifier())]:
            if found := self._targets(router, names):
                return found
            if words not in self._searches:
                self._searches.add(words)
                self._include(self._facts.project.mentioning(*words))
        return self._targets(router, names)

    def _targets(self, router: Scope, names: frozenset[str]) -> list[Node]:
        """Projects reuse node names, so a graph that is seen to run the function comes before any other."""
        graphs = self.running(router)
        if not names:
            own = (node for graph in graphs for node in graph.nodes)
            return [node for node in own if not node.action or node.action.function is not router]
        in_own_graph = [node for graph in graphs for node in graph.find(names)]
        return in_own_graph or [node for node in self.called(names) if _is_near(router.module, node)]

    def _include(self, modules: Iterable[Module]) -> None:
        for module in modules:
            if module not in self._modules:
                self._modules.add(module)
                self._read(calls_in(self._resolver, module))

    def _read(self, calls: Iterable[Placed]) -> None:
        for call, scope, _ in calls:
            if isinstance(call.func, ast.Attribute) and (call.func.attr in _CHAINING or call.func.attr == "compile"):
                graph = self._graph(ScopedExpr(call.func.value, scope))
                self._note(ScopedExpr(call, scope), call, call.func.attr, graph)

    def _note(self, expr: ScopedExpr, call: ast.Call, method: str, graph: Graph) -> None:
        if method == "add_node" and (first := argument(call, 0, "node")):
            for name, action in _each_turn(self._resolver, expr, [first, argument(call, 1, "action") or first]):
                self._add(expr, call, graph, None if name == action else name, action)
        elif method == "add_sequence" and (steps := argument(call, 0, "nodes")):
            before: frozenset[str] = frozenset()
            for step in _elements(self._resolver, expr.to(steps)):
                pair = [step.to(part) for part in step.node.elts] if isinstance(step.node, ast.Tuple) else []
                node = self._add(expr, call, graph, pair[0] if pair else None, pair[-1] if pair else step)
                _connect(graph, before, Edge(node.names))
                before = node.names
        elif method == "set_node_defaults":
            graph.default_policy = self._option(expr, call, "cache_policy") or graph.default_policy
        elif method == "compile":
            spread = next((expr.to(keyword.value) for keyword in call.keywords if keyword.arg is None), None)
            graph.caches.append(self._option(expr, call, "cache") or spread)
        elif method == "add_edge":
            after = self._names(expr, argument(call, 1, "end_key"))
            _connect(graph, self._names(expr, argument(call, 0, "start_key")), Edge(after))
        elif method == "set_entry_point":
            _connect(graph, [START], Edge(self._names(expr, argument(call, 0, "key"))))
        elif "conditional" in method:
            has_source = method == "add_conditional_edges"
            path = argument(call, int(has_source), "path")
            router = action_of(self._resolver, expr.to(path)) if path else None
            edge = Edge(self._names(expr, argument(call, has_source + 1, "path_map")), router, True)
            _connect(graph, self._names(expr, argument(call, 0, "source")) if has_source else [START], edge)
            if router:
                self._users.setdefault(router.function, {})[graph] = None

    def _names(self, call: ScopedExpr, given: ast.expr | None) -> frozenset[str]:
        """The nodes that an argument names, alone, in a list or as a dict's values."""
        match given:
            case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Dict(values=parts):
                return frozenset(name for part in parts for name in self._names(call, part))
        return node_names(self._resolver, call.to(given)) if given else frozenset()

    def _add(self, expr: ScopedExpr, call: ast.Call, graph: Graph, name: ScopedExpr | None, given: ScopedExpr) -> Node:
        action = action_of(self._resolver, given)
        names = strings(self._resolver, name) if name else _own_name(self._resolver, given)
        schema = self._class(expr, argument(call, None, "input_schema") or argument(call, None, "input"))
        schema = schema or (annotated_input(self._resolver, action) if action else None)
        node = Node(names, graph, action, expr, given, self._option(expr, call, "cache_policy"), schema)
        self.nodes.append(node)
        graph.nodes.append(node)
        for each in names:
            self._named.setdefault(each, []).append(node)
            graph.named.setdefault(each, []).append(node)
        if action:
            self._users.setdefault(action.function, {})[graph] = None
        return node

    def _class(self, call: ScopedExpr, given: ast.expr | None) -> Class | None:
        found = defined(self._resolver, call.to(given)) if given else None
        return found if isinstance(found, Class) else None

    def _option(self, expr: ScopedExpr, call: ast.Call, name: str) -> ScopedExpr | None:
        given = argument(call, None, name)
        is_set = given and not all(is_none(each.node) for each in alternatives(self._resolver, expr.to(given)))
        return expr.to(given) if given and is_set else None

    def _graph(self, expr: ScopedExpr) -> Graph:
        for _ in range(_MOST_HOPS):
            node = expr.node
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in _CHAINING:
                expr = expr.to(node.func.value)
            elif following := [each for each in sources(self._resolver, expr) if not is_none(each.node)]:
                expr = following[0]
            else:
                break
        made = expr.node if isinstance(expr.node, ast.Call) else None
        identity = made or (expr.scope.owner_of(last_name(expr.node)), spelling(expr.node))
        if identity not in self._graphs:
            self._graphs[identity] = Graph(expr, self._class(expr, made and argument(made, 0, "state_schema")))
        return self._graphs[identity]


def node_names(resolver: Resolver, expr: ScopedExpr) -> frozenset[str]:
    """Like `strings`, and also for LangGraph's `START` and `END`."""
    constant = {"START": START, "END": END}.get(last_name(expr.node))
    return frozenset([constant]) if constant else strings(resolver, expr)


def _connect(graph: Graph, sources: Iterable[str], edge: Edge) -> None:
    for source in sources:
        graph.edges.setdefault(source, []).append(edge)


def _own_name(resolver: Resolver, action: ScopedExpr) -> frozenset[str]:
    """`add_node(f)` goes by the name in `f`'s own definition, and an object by that of its class."""
    last = alternatives(resolver, action)[0]
    meaning = defined(resolver, last) or resolver.class_of(last.scope, last.node)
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


def _is_near(module: Module, node: Node) -> bool:
    return bool(node.action and node.action.function.module is module) or are_related(module, node.call.scope.module)


def are_related(one: Module, other: Module) -> bool:
    """Whether they are one module, or either imports the other."""
    return one is other or _imports(one, other) or _imports(other, one)


def _imports(importer: Module, imported: Module) -> bool:
    """By name alone, and also where the module is taken through its package."""
    path = imported.source.path
    is_neighbour = path.parent == importer.source.path.parent
    own = {path.stem} if is_neighbour and path.stem != "__init__" else {path.stem, path.parent.name}
    statements = (each for each in importer.statements if isinstance(each, ast.Import | ast.ImportFrom))
    return any(not own.isdisjoint(re.split(r"\W+", ast.unparse(statement))) for statement in statements)
