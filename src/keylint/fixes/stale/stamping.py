"""Gives a slot or a flag a stamp: a record of what it was filled for, which a hit has to match."""

import ast
from collections.abc import Callable, Iterable, Sequence
from itertools import count

from keylint.analysis.dataflow.mutations import fills_lazily
from keylint.analysis.semantic.scopes import Class, Function, Scope
from keylint.analysis.semantic.syntax import (
    among,
    atoms,
    dotted,
    end,
    flatten,
    is_empty,
    is_none,
    last_name,
    spelling,
    start,
    unwrap,
)
from keylint.analysis.sites.lookups import probes
from keylint.analysis.sites.site import FlagSite, Site, SlotSite
from keylint.analysis.sites.store_uses import StoreUse
from keylint.analysis.sites.version_fields import tests_before_work
from keylint.fixes.editing.builder import FixBuilder, quoted, text_of
from keylint.fixes.editing.statements import (
    declare,
    indent_step,
    insertion_point,
    line_after,
    lines_before,
    literals,
    narrow_hit,
)
from keylint.fixes.keys.passing import append_items
from keylint.fixes.plan import NoFix
from keylint.fixes.stale.slots import slot_of, uses_of

_CLOSED_CLASSES = ("slots", "define", "frozen")
"""In a decorator, these mean that instances take no new attribute."""

_SPENT = "the work overwrites what it reads, and its first values cannot be restored"

Parts = Callable[[Site, ast.stmt], Sequence[str]]
"""The expressions that make up the stamp, as a site's function can spell them just before a statement."""


def add_stamp(builder: FixBuilder, site: Site, parts: Parts) -> None:
    _Stamping(builder, site).apply(parts)


class _Stamping:
    def __init__(self, builder: FixBuilder, site: Site) -> None:
        self._builder, self._site, self._slot = builder, site, slot_of(site)
        self._uses = uses_of(builder.facts, site)
        nodes = {use.store.node for use in self._uses}
        fillers = [use.scope for use in self._uses if isinstance(use.scope, Function)]
        # A sync and an async method may fill one slot, and must then keep one stamp.
        self._sites = [
            other
            for other in dict.fromkeys(
                (site, *(each for fill in fillers for each in builder.facts.sites_in.get(fill, ())))
            )
            if other is site or (type(other) is type(site) and any(w.expr.node in nodes for w in other.writes))
        ]
        self._fills = {write.expr.node for other in self._sites for write in other.writes}
        self._name = self._new_name("for")
        self._others = [use for use in self._uses if use.is_assignment and use.store.node not in self._fills]
        is_public = isinstance(self._slot, ast.Attribute) and not self._slot.attr.startswith("_")
        self._is_supplied = is_public and isinstance(site, SlotSite) and isinstance(site.guard, ast.If)
        self._is_supplied |= not all(self._is_reset(use) or self._is_copy(use) for use in self._others)

    def apply(self, parts: Parts) -> None:
        for site in self._sites:
            self._guard(site, parts)
        for use in self._uses:
            if isinstance(use.store.node, ast.Constant):
                self._carry_string(use)
            elif use in self._others:
                self._carry_write(use)
            elif not use.is_assignment and all(use.scope is not site.function for site in self._sites):
                self._carry_read(use)

    def _new_name(self, suffix: str) -> str:
        wish, text = f"_{last_name(self._slot).strip('_')}_{suffix}", self._site.function.module.source.text
        wish = wish.upper() if last_name(self._slot).isupper() else wish
        return next(name for name in (f"{wish}{n if n > 1 else ''}" for n in count(1)) if name not in text)

    def _beside(self, scope: Scope, node: ast.expr, name: str = "") -> str:
        """The stamp of the same object as a mention of the slot."""
        name = name or self._name
        return f"{text_of(scope, node.value)}.{name}" if isinstance(node, ast.Attribute) else name

    def _is_reset(self, use: StoreUse) -> bool:
        if isinstance(use.parent, ast.AnnAssign) and not use.value:
            return True
        if isinstance(self._site, FlagSite):
            done = self._site.writes[0].value[0].node
            return isinstance(use.value, ast.Constant) and ast.dump(use.value) != ast.dump(done)
        guard = self._site.guard
        tested = set(map(dotted, ast.walk(guard.test))) if isinstance(guard, ast.If) else set()
        if use.value and last_name(use.value).isupper() and dotted(use.value) in tested:
            # A sentinel.
            return True
        return is_empty(use.value) or (isinstance(use.scope, Class) and isinstance(use.value, ast.Call))

    def _is_copy(self, use: StoreUse) -> bool:
        return any(other.store.node is use.value for other in self._uses)

    def _guard(self, site: Site, parts: Parts) -> None:
        function, slot = site.function, slot_of(site)
        fills = site.write_statements
        branches = self._branches(site, fills) if isinstance(site.guard, ast.If) else []
        anchor = insertion_point(function, *branches, *filter(None, [site.guard]), *fills)
        value = self._value(site, anchor, parts(site, anchor))
        stamp = saved = self._beside(function, slot)
        if isinstance(slot, ast.Attribute) and not any(use.value for use in self._others):
            saved = f"getattr({text_of(function, slot.value)}, {quoted(function.module.source, self._name)}, None)"
        current, stale = f"{saved} == {value}", f"{saved} != {value}"
        if self._is_supplied:
            # A value that was put there from outside has no stamp, and serves every call.
            current, stale = f"{saved} in (None, {value})", f"{saved} not in (None, {value})"
        self._declare(function)
        if not branches:
            # `seen = seen or test(item)` that starts as `False` sums up the calls; it is no memo to drop.
            if self._is_supplied or any(use.value and not is_none(use.value) for use in self._others):
                raise NoFix("the slot also gets values from elsewhere, which a stamp would drop", function, site.node)
            step = indent_step(function)
            lines_before(self._builder, function, anchor, f"if {stale}:", step + self._drop(site), f"{stamp} = {value}")
            return
        if len(branches) > 1 and any("isinstance" in map(last_name, atoms(branch.test)) for branch in branches):
            raise NoFix(
                "the slot is tested for several types, which one stamp cannot follow", function, branches[0].test
            )
        for branch in branches:
            narrow_hit(self._builder, site, branch, lambda test: _tests(site, test), current, stale)
        self._restore_inputs(site)
        for fill in fills:
            if isinstance(fill, ast.Return):
                raise NoFix("the slot is filled in a `return`, after which no stamp can be saved", function, fill)
            line_after(self._builder, function, fill, f"{stamp} = {value}")

    def _branches(self, site: Site, fills: list[ast.stmt]) -> list[ast.If]:
        """The guard, and any second check such as one under a lock."""
        return [
            branch
            for branch in tests_before_work(site)
            if any(_tests(site, literal) for literal, _, _ in literals(branch.test, True))
            if branch is site.guard or _returns_on_hit(site, branch) or any(among(fill, [branch]) for fill in fills)
        ]

    def _value(self, site: Site, anchor: ast.stmt, parts: Sequence[str]) -> str:
        function = site.function
        text = f"({', '.join(parts)})" if len(parts) > 1 else f"({parts[0]},)" if self._is_supplied else parts[0]
        if text in function.parameters and text not in function.bindings:
            return text
        name = self._builder.fresh_name(function, "stamp", "wanted")
        lines_before(self._builder, function, anchor, f"{name} = {text}")
        return name

    def _drop(self, site: Site) -> str:
        """For a guard that is no `if`: the statement that makes the next lookup a miss."""
        slot, function = slot_of(site), site.function
        if not isinstance(site.guard, ast.Try | ast.With):
            return f"{text_of(function, slot)} = None"
        if site.place.lifetime != "instance" or any(isinstance(use.scope, Class) for use in self._uses):
            raise NoFix(
                "the slot is not the instance's own, so it cannot be dropped before the lookup", function, site.node
            )
        if last_name(slot).startswith("__"):
            raise NoFix("the slot's name is mangled, so it cannot be dropped by that name", function, site.node)
        return f"{function.receiver}.__dict__.pop({quoted(function.module.source, last_name(slot))}, None)"

    def _restore_inputs(self, site: Site) -> None:
        """Work that overwrites what it reads has to start from the same values each time."""
        function, slot = site.function, slot_of(site)
        spent = ", ".join(_overwritten_inputs(self._builder, site))
        if not spent:
            return
        is_raised = getattr(site.writes[0].value[0].node, "value", None) is True
        is_alone = (
            isinstance(site.guard, ast.If)
            and site.guard in function.body
            and not isinstance(site.guard.test, ast.BoolOp)
        )
        if not is_raised or not is_alone or site.place.lifetime != "instance" or site.lookup.expr.node is not slot:
            raise NoFix(_SPENT, function, site.node)
        kept, step = self._beside(function, slot, self._new_name("from")), indent_step(function)
        lines = f"if {text_of(function, slot)}:", f"{step}{spent} = {kept}", "else:", f"{step}{kept} = {spent}"
        if self._is_supplied or any(
            isinstance(use.store.node, ast.Constant) or self._is_copy(use) for use in self._uses
        ):
            raise NoFix(_SPENT, function, site.node)
        lines_before(self._builder, function, site.miss[0], *lines)

    def _declare(self, scope: Scope) -> None:
        if isinstance(self._slot, ast.Name) and isinstance(scope, Function):
            if not any(use.value and use.scope is scope.owner_of(self._slot.id) for use in self._others):
                raise NoFix(
                    "the slot has no first value beside which the stamp could get one",
                    self._site.function,
                    self._site.node,
                )
            if keyword := scope.statement_index.declared.get(self._slot.id):
                declare(self._builder, scope, self._name, keyword)

    def _carry_write(self, use: StoreUse) -> None:
        is_declared = isinstance(use.parent, ast.AnnAssign)
        if isinstance(use.scope, Class) and use.scope.node.decorator_list:
            if any(word in ast.unparse(each) for each in use.scope.node.decorator_list for word in _CLOSED_CLASSES):
                raise NoFix("the class takes no new attribute", use.scope, use.scope.node.decorator_list[0])
            # With an annotation it would be one more field of the record.
            is_declared = False
        if isinstance(use.parent, ast.AnnAssign) and not use.value:
            return
        if not isinstance(use.statement, ast.Assign | ast.AnnAssign) or self._is_rival_fill(use):
            raise NoFix("other code fills the slot, and would leave no stamp", use.scope, use.statement)
        value = self._beside(use.scope, use.value) if use.value and self._is_copy(use) else "None"
        self._declare(use.scope)
        line = f"{self._beside(use.scope, use.store.node)}{': object' * is_declared} = {value}"
        line_after(self._builder, use.scope, use.statement, line)

    def _is_rival_fill(self, use: StoreUse) -> bool:
        """Another first-use fill, which leaves no stamp and would pass for a value given from outside."""
        cls, facts = self._site.function.owner_class, self._builder.facts
        state = facts.state(cls) if cls and isinstance(self._slot, ast.Attribute) else facts.global_state
        writes = state.changes.get(last_name(self._slot), ())
        return any(write.statement is use.statement and fills_lazily(write) for write in writes)

    def _carry_string(self, use: StoreUse) -> None:
        is_slots = isinstance(use.statement, ast.Assign) and dotted(use.statement.targets[0]) == "__slots__"
        if is_slots and isinstance(use.parent, ast.Tuple | ast.List):
            append_items(self._builder, use.scope, use.parent, [quoted(use.scope.module.source, self._name)])
        elif is_slots or last_name(use.parent) in ("setattr", "__setattr__"):
            raise NoFix("the slot is set or declared by its name, where no stamp can follow", use.scope, use.store.node)

    def _carry_read(self, use: StoreUse) -> None:
        """A caller that looks at the slot first, to spare itself the call, would go round the stamp."""
        own = {site.function.name for site in self._sites}
        match use.parent:
            case ast.BoolOp(op=ast.Or(), values=[first, call]) if (
                first is use.store.node and last_name(unwrap(call)) in own
            ):
                self._builder.replace(use.scope, use.parent, text_of(use.scope, call))
                return
        branch = use.statement
        if isinstance(branch, ast.If) and among(use.store.node, [branch.test]):
            calls = (node for node in ast.walk(branch) if isinstance(node, ast.Call))
            if not own.isdisjoint(last_name(call.func) for call in calls):
                raise NoFix("a caller tests the slot itself, and would go round the stamp", use.scope, use.store.node)


def _tests(site: Site, test: ast.expr) -> bool:
    found = (probe.store for probe in probes(test, True, site.function.statement_index) if probe.kind == "slot")
    return site.lookup.store.text in map(spelling, found)


def _returns_on_hit(site: Site, branch: ast.If) -> bool:
    found = probes(branch.test, True, site.function.statement_index)
    own = [probe.hit_when for probe in found if spelling(probe.store) == site.lookup.store.text]
    return isinstance(branch.body[-1], ast.Return) and all(own)


def _overwritten_inputs(builder: FixBuilder, site: Site) -> Iterable[str]:
    cls = site.function.owner_class
    state = builder.facts.state(cls) if cls else builder.facts.global_state
    statements = set(flatten(site.miss))
    nodes = [node for each in site.miss for node in ast.walk(each) if isinstance(node, ast.Name | ast.Attribute)]
    first_read: dict[str, int] = {}
    for node in sorted(nodes, key=start):
        if isinstance(node.ctx, ast.Load):
            first_read.setdefault(dotted(node), start(node))
    found = []
    for name, changes in state.changes.items():
        text = f"{site.function.receiver}.{name}" if cls else name
        own = [change for change in changes if change.statement in statements and not change.steps]
        is_replaced = own and own[0].kind == "assign" and name != last_name(site.lookup.store.node)
        if is_replaced and first_read.get(text, end(own[0].statement)) < end(own[0].statement):
            found.append((start(own[0].statement), text))
    return [text for _, text in sorted(found)]
