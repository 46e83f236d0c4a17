"""What happens to an entry once it is found: whether it is checked, adapted, changed or handed on."""

import ast
from collections.abc import Iterator

from keylint.analysis.dataflow.access_paths import DependenceSet, merge
from keylint.analysis.dataflow.dependence import DependenceAnalysis
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.reaching_definitions import Definition
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import (
    among,
    arguments,
    atoms,
    dotted,
    expressions,
    flatten,
    is_empty,
    is_logging,
    last_name,
    targets,
    unwrap,
    work,
)
from keylint.analysis.sites.site import DecoratorSite, Site, SlotSite, TableSite, UnkeyedSite

_MOST_WRAPPERS = 3
_ACCUMULATING = frozenset({"append", "extend", "add", "update", "insert", "setdefault", "appendleft"})


class HitPath:
    def __init__(self, site: Site, dependencies: DependenceAnalysis) -> None:
        self._site = site
        self._function = site.function
        self._dependencies = dependencies
        self._carriers: dict[Definition, bool] = {}

    @lazy
    def _stores(self) -> set[str]:
        """The names that hold the entry. Without a key, that is all that a miss assigns outside the function."""
        site = self._site
        found = {last_name(site.lookup.store.node), *(last_name(write.store.node) for write in site.writes)}
        found -= {self._function.receiver}
        if isinstance(site, UnkeyedSite):
            declared = self._function.statement_index.declared
            assigned = (target for statement in flatten(site.miss) for target in targets(statement))
            found.update(
                last_name(target) for target in assigned if not isinstance(target, ast.Name) or target.id in declared
            )
        return found

    def holds_entry(self, node: ast.expr) -> bool:
        """Whether the entry goes into an expression of the site's function."""
        return any(self._is_entry(inner) for inner in ast.walk(node))

    def _is_entry(self, node: ast.AST) -> bool:
        if node is self._site.node and not isinstance(node, ast.Compare):
            return True
        if isinstance(node, ast.Name | ast.Attribute) and last_name(node) in self._stores:
            return True
        if not isinstance(node, ast.Name | ast.Attribute) or not self._function.reaching.tracks(dotted(node)):
            return False
        return self._carries(self._function.reaching.at(dotted(node), node))

    def _carries(self, definition: Definition) -> bool:
        if definition not in self._carriers:
            self._carriers[definition] = False
            binding = definition.binding
            sources = [binding.value] if binding and binding.value else []
            sources += binding.statement.targets[1:] if binding and isinstance(binding.statement, ast.Assign) else []
            sources += definition.operands if definition.kind == "mutation" else ()
            self._carriers[definition] = any(map(self._carries, definition.previous)) or any(
                map(self.holds_entry, sources)
            )
        return self._carriers[definition]

    @lazy
    def statements(self) -> list[ast.stmt]:
        return flatten(self._site.hit)

    @lazy
    def is_used(self) -> bool:
        """Whether a hit does anything with the entry."""
        site = self._site
        if isinstance(site, DecoratorSite) or (site.inner and not isinstance(site.guard, ast.Expr)):
            return True
        if isinstance(site.guard, ast.Return | ast.Assign | ast.AnnAssign):
            return True
        # An entry that is only compared is a record of how things were, not a result.
        tests = {statement.test for statement in self.statements if isinstance(statement, ast.If)}
        return any(self.holds_entry(node) for node in work(site.hit) if node not in tests)

    @lazy
    def is_returned(self) -> bool:
        """Whether the entry is the function's result, at most wrapped or unwrapped."""
        site = self._site
        if isinstance(site, DecoratorSite) or isinstance(site.guard, ast.Return):
            return True
        results = (result for result in self._function.results if among(result, site.hit))
        return any(self._is_about_entry(result, _MOST_WRAPPERS) for result in results)

    def _is_about_entry(self, node: ast.expr, steps: int) -> bool:
        if self.is_the_entry(node):
            return True
        definition = ScopedExpr(node, self._function).definition()
        origins = [origin.binding for origin in definition.origins()] if definition else []
        inner = [origin.value for origin in origins if origin and origin.value]
        # An entry that is called, or asked about something, is a tool for the result rather than the result.
        tool = node.func if isinstance(node, ast.Call) and any(not is_empty(each) for each in arguments(node)) else None
        inner += (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr) and child is not tool)
        inner += (keyword.value for keyword in getattr(node, "keywords", ()))
        return steps > 0 and any(self._is_about_entry(child, steps - 1) for child in inner)

    @lazy
    def is_added_to(self) -> bool:
        """Whether a hit goes on to put something into the entry, as when grouping or counting."""
        for statement in self._site.hit:
            match statement:
                case ast.Expr(value=ast.Call(func=ast.Attribute(value=holder, attr=method))) if method in _ACCUMULATING:
                    if self.is_the_entry(holder) and not self._is_the_table(holder):
                        return True
                case ast.AugAssign(target=ast.Subscript() | ast.Attribute() as target) if self.is_the_entry(target):
                    return True
                case ast.Assign(targets=[ast.Subscript(value=holder)]):
                    if self.is_the_entry(holder) and not self._is_the_table(holder):
                        return True
        return False

    def _is_the_table(self, node: ast.expr) -> bool:
        return isinstance(self._site, TableSite) and bool(dotted(node)) and last_name(node) in self._stores

    def is_the_entry(self, node: ast.expr, aliases: int = 2) -> bool:
        """The entry or a part of it, as opposed to something computed from it."""
        node = unwrap(node)
        if self._is_lookup(node) or (dotted(node) and last_name(node) in self._stores):
            return True
        if isinstance(node, ast.Attribute | ast.Subscript):
            return self.is_the_entry(node.value, aliases)
        definition = ScopedExpr(node, self._function).definition()
        origins = [origin.binding for origin in definition.origins()] if definition and aliases else []
        return any(
            self.is_the_entry(source, aliases - 1)
            for origin in origins
            if origin and origin.value
            for source in (origin.value, *(t for t in targets(origin.statement) if not isinstance(t, ast.Name)))
        )

    @lazy
    def validated(self) -> DependenceSet:
        """The inputs that a hit is compared with before it counts, which makes them as good as key."""
        found: DependenceSet = {}
        site = self._site
        own = flatten(site.hit[: len(site.hit) - len(site.shared)])
        branches = [site.guard, *own] if site.guard and not site.inner else []
        for test in (branch.test for branch in branches if isinstance(branch, ast.If | ast.Assert)):
            for atom in atoms(test):
                check = ScopedExpr(atom, self._function).resolved().node
                for part in atoms(check):
                    if self._checks_entry(part):
                        merge(found, self._beside_entry(part))
        for call in site.lookup.expr.call_stack:
            merge(found, self._dependencies.of_all(_comparisons(call.callee, site.lookup.expr)))
        return found

    def _checks_entry(self, node: ast.expr) -> bool:
        node = unwrap(node)
        if node is self._site.node or not isinstance(node, ast.Compare | ast.Call):
            return False
        is_found_test = isinstance(node, ast.Compare) and isinstance(node.comparators[0], ast.Constant)
        return not is_found_test and self.holds_entry(node)

    @lazy
    def applied(self) -> DependenceSet:
        """The inputs that are worked into the entry after a hit."""
        found: DependenceSet = {}
        shared = set(flatten(self._site.shared))
        for statement in self.statements:
            own = [node for node in expressions(statement) if not is_logging(unwrap(node))]
            changed = (t.value for t in targets(statement) if isinstance(t, ast.Attribute | ast.Subscript))
            changes_entry = any(self.is_the_entry(holder) and not self._is_the_table(holder) for holder in changed)
            steers = isinstance(statement, ast.If) and any(map(self.holds_entry, work(statement.body[:3])))
            for node in own:
                if changes_entry or steers or statement not in shared or self.holds_entry(node):
                    merge(found, self._beside_entry(node))
        return found

    @lazy
    def afterwards(self) -> DependenceSet:
        """The inputs that the function goes on to use, hit or not."""
        found: DependenceSet = {}
        for node in work(self._site.hit):
            merge(found, self._beside_entry(node))
        return found

    def _beside_entry(self, node: ast.expr) -> DependenceSet:
        """What an expression reads, other than through the entry."""
        if not self.holds_entry(node):
            return self._dependencies.of(ScopedExpr(node, self._function))
        found: DependenceSet = {}
        if self._is_lookup(node):
            return found
        if not isinstance(node, ast.Attribute | ast.Name):
            inner = [node.func, *arguments(node)] if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
            for child in inner:
                if isinstance(child, ast.expr):
                    merge(found, self._beside_entry(child))
        elif isinstance(node, ast.Attribute) and last_name(node) not in self._stores:
            merge(found, self._beside_entry(node.value))
        return found

    def _is_lookup(self, node: ast.expr) -> bool:
        match node:
            case ast.Subscript(value=store) | ast.Call(func=ast.Attribute(value=store, attr="get" | "move_to_end")):
                if self._is_the_table(store) or (last_name(store) in self._stores and self._site.place.keys):
                    return True
        return node is self._site.node

    @lazy
    def feeds_its_successor(self) -> bool:
        """Whether the new value is computed from the old one, as a counter's or a merge's is."""
        values = (write.value[0] for write in self._site.writes if write.value and not write.expr.call_stack)
        return isinstance(self._site, TableSite | SlotSite) and any(map(self._is_made_from_entry, values))

    def _is_made_from_entry(self, expr: ScopedExpr) -> bool:
        definition = expr.definition()
        origins = [origin.binding for origin in definition.origins()] if definition else []
        made = (
            [b.value for b in origins if b and b.value and among(b.statement, self._site.miss)]
            if definition
            else [expr.node]
        )
        for node in made:
            if isinstance(node, ast.BinOp) and any(inner is self._site.node for inner in ast.walk(node)):
                return True
            if isinstance(node, ast.BinOp) and any(
                isinstance(side, ast.Name) and self._is_entry(side) for side in (node.left, node.right)
            ):
                return True
        return False


def _comparisons(helper: Function, lookup: ScopedExpr) -> Iterator[ScopedExpr]:
    """The equality tests in a helper that does the lookup."""
    call_stack = lookup.call_stack[[call.callee for call in lookup.call_stack].index(helper) :]
    for expression in work(helper.body):
        for node in ast.walk(expression):
            if isinstance(node, ast.Compare) and not isinstance(node.ops[0], ast.Is | ast.IsNot | ast.In | ast.NotIn):
                yield from (ScopedExpr(side, helper, call_stack) for side in (node.left, *node.comparators))
