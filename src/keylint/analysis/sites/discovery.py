"""Finds all the reuse sites of a module."""

import ast
from collections.abc import Iterator

from keylint.analysis.dataflow.dependence import DependenceAnalysis
from keylint.analysis.models import cache_libraries
from keylint.analysis.models.vocabulary import is_cache_name
from keylint.analysis.semantic.call_graph import CallGraph
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Function, Module
from keylint.analysis.semantic.syntax import arguments, dotted, expressions, is_empty, is_logging, last_name, unwrap
from keylint.analysis.sites.batches import Batches
from keylint.analysis.sites.decorators import decorated_sites, wrapped_sites
from keylint.analysis.sites.effects import StoreEffects
from keylint.analysis.sites.guards import Guards
from keylint.analysis.sites.ledgers import Ledgers
from keylint.analysis.sites.lifting import key_parameter, lifted_site, memoizing_site, work_parameter
from keylint.analysis.sites.lookups import LARGEST_HELPER
from keylint.analysis.sites.reads import read_sites
from keylint.analysis.sites.sharing import with_sharing
from keylint.analysis.sites.site import Site

_MOST_HELPERS = 3
"""Between a site and the call that supplies its key."""
_HANDS_OVER_WORK = ("lambda", "partial(", "ache", "memo", "get_or_", "setdefault")
"""A statement with none of these is searched no deeper than its outermost call."""


class SiteFinder:
    def __init__(
        self, effects: StoreEffects, dependencies: DependenceAnalysis, local_resolver: Resolver, call_graph: CallGraph
    ) -> None:
        self._effects = effects
        self._dependencies = dependencies
        self._resolver = dependencies.resolver
        self._local = local_resolver
        self._call_graph = call_graph
        self._guards = Guards(effects, local_resolver)
        self._batches = Batches(effects, local_resolver)
        self._ledgers = Ledgers(effects, dependencies)
        self._memos: dict[Function, list[Site]] = {}

    def sites(self, module: Module) -> list[Site]:
        found = list(wrapped_sites(self._resolver, module))
        calls = self._calls_by_function(module)
        for function in (*module.functions, module.script):
            found += self._own_sites(function, calls.get(function, []))
            if function.node.decorator_list:
                found += decorated_sites(self._resolver, function)
        found += self._lifted_to_callers(found)
        found += list(read_sites(self._effects, self._local, module, found))
        return [with_sharing(self._dependencies, site) for site in found]

    def _own_sites(self, function: Function, calls: list[ast.Call]) -> list[Site]:
        index = function.statement_index
        found = self._guards.sites(function) if index.branches else []
        if index.calls or index.filters or index.written:
            for site in (*self._batches.sites(function), *self._ledgers.sites(function)):
                claimed = {write.node for other in found for write in other.writes}
                found += [site] if any(write.node not in claimed for write in site.writes) else []
        if calls:
            claimed = {write.node for site in found for write in site.writes}
            found += [site for call in calls if call not in claimed for site in self._sites_at(function, call)]
        return found

    def _sites_at(self, function: Function, node: ast.Call) -> list[Site]:
        """For a call that memoizes: as another module's source shows it, or else as a library's row does."""
        direct = self._effects.direct
        if not direct.is_declared(node) and _may_hand_over_work(function, node) and not self._is_near(function, node):
            call = self._resolver.call(function, node)
            if call and (memos := self._memos_of(call.callee)):
                return [lifted_site(self._local, site, function, call) for site in memos]
        effect = direct.memoization(function, node) if last_name(node.func) in direct.memoizers else None
        if not effect or not effect.key or not effect.value or is_empty(effect.value[0].node):
            return []
        statement = function.statement_tree.statement_of(node)
        if isinstance(statement, ast.Expr) and unwrap(statement.value) is node:
            return []
        is_builtin = last_name(node.func) == "setdefault"
        library = None if is_builtin else cache_libraries.library_of(self._local, function, effect.store.node)
        return [memoizing_site(function, self._effects.located(effect), library)]

    def _is_near(self, function: Function, call: ast.Call) -> bool:
        is_checked = function.module is self._resolver.project.module
        return is_checked and isinstance(self._local.resolve(function, call.func), Function)

    def _memos_of(self, helper: Function) -> list[Site]:
        """The summary of a function that memoizes for its callers: its sites that they hand a key or the work."""
        if helper not in self._memos:
            self._memos[helper] = []
            if len(helper.statements) <= LARGEST_HELPER and not helper.node.decorator_list[1:]:
                calls = [call for statement in helper.statements for call in _calls_in(statement)]
                self._memos[helper] = list(filter(self._is_supplied, self._own_sites(helper, calls)))[:1]
        return self._memos[helper]

    def _is_supplied(self, site: Site) -> bool:
        if site.place.lifetime == "call" or site.decoration:
            return False
        return bool(key_parameter(site) or work_parameter(self._dependencies, site))

    def _lifted_to_callers(self, sites: list[Site]) -> list[Site]:
        found: list[Site] = []
        taken = {site.node for site in sites}
        for _ in range(_MOST_HELPERS):
            lifted = []
            for site in filter(self._is_supplied, sites):
                for call in self._call_graph.callers(site.function):
                    caller = call.caller.script if isinstance(call.caller, Module) else call.caller
                    if isinstance(caller, Function) and caller is not site.function and call.node not in taken:
                        call.caller = caller
                        lifted.append(lifted_site(self._local, site, caller, call))
            taken.update(site.node for site in lifted)
            found += (sites := lifted)
        return found

    def _calls_by_function(self, module: Module) -> dict[Function, list[ast.Call]]:
        """The calls that may memoize, wherever they stand in their statements."""
        found: dict[Function, dict[ast.Call, None]] = {}
        seen: set[ast.stmt] = set()
        words = (*_HANDS_OVER_WORK, *(f"{name}(" for name in self._effects.direct.memoizers if "get_or_" not in name))
        for row, line in sorted({each for word in words for each in module.source.lines_with(word)}):
            place = ast.Pass(lineno=row, col_offset=len(line.rstrip()) - 1)
            scope = module.scope_at(place)
            function = module.script if scope is module else scope
            if not isinstance(function, Function) or not function.body or row < function.body[0].lineno:
                continue
            if (statement := function.statement_tree.statement_of(place)) not in seen:
                seen.add(statement)
                found.setdefault(function, {}).update(dict.fromkeys(_calls_in(statement)))
        for function in module.functions:
            for statement, call in function.statement_index.calls:
                if len(call.args) > 1 and type(statement) is not ast.Expr and _is_key(call.args[0]):
                    found.setdefault(function, {})[call] = None
        return {function: list(calls) for function, calls in found.items()}


def _calls_in(statement: ast.stmt) -> Iterator[ast.Call]:
    """Those with two arguments or more that the statement itself evaluates."""
    pending: list[ast.AST] = list(expressions(statement))
    for node in pending:
        if type(node) is ast.Call and len(node.args) + len(node.keywords) > 1:
            yield node
        if type(node) is not ast.Lambda and type(node) is not ast.Name and type(node) is not ast.Constant:
            pending += ast.iter_child_nodes(node)


def _is_key(node: ast.expr) -> bool:
    return type(node) is ast.JoinedStr or (type(node) is ast.Name and node.id.endswith("key"))


def _may_hand_over_work(function: Function, call: ast.Call) -> bool:
    """Whether a call of something that may be the project's own gets a function, or a key and more."""
    name = last_name(call.func)
    if name[:1].isupper() or name in ("get", "pop", "setdefault") or is_logging(call):
        return False
    if isinstance(call.func, ast.Name) and not function.owner_of(name):
        return False
    given = arguments(call)
    if any(_is_function(function, node) for node in given):
        return True
    is_named = is_cache_name(dotted(call.func)) or name.startswith("get_or_")
    return is_named or (any(_is_key(node) for node in given[:1]) and any(map(dotted, given[1:])))


def _is_function(function: Function, node: ast.expr) -> bool:
    is_assigned = function.binds(dotted(node)) and dotted(node) in function.bindings
    made = ScopedExpr(node, function).resolved().node if is_assigned else node
    if isinstance(made, ast.Lambda) or (isinstance(made, ast.Call) and last_name(made) == "partial"):
        return True
    return bool(dotted(node)) and last_name(node) in function.module.functions_by_name
