"""Keys that a function cuts down to some of their parts before a memo uses them."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from keylint.analysis.dataflow.access_paths import LOSSLESS_PROJECTIONS, AccessPath, Dependence, Role, taint_source
from keylint.analysis.facts import Facts
from keylint.analysis.rebound.rebinding import Rebinding
from keylint.analysis.semantic.bindings import ELEMENT, Binding
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.reaching_definitions import Definition
from keylint.analysis.semantic.syntax import last_name
from keylint.analysis.sites.site import Site

_CUT_KEY = taint_source("cut key")
_KEPT_PART = taint_source("kept part")
_SPLITS = frozenset({"split", "rsplit", "partition", "rpartition"})
_ANY_LENGTH = 1000


class Cut(NamedTuple):
    definition: Definition
    binding: Binding
    site: Site
    dropped: dict[str, ScopedExpr]
    """The parts that are cut off and still feed the stored value."""
    others: dict[str, ScopedExpr]
    """The other parameters that feed the value, and for which the parts that are cut off may have stood."""


def cut_of(facts: Facts, rebinding: Rebinding) -> Cut | None:
    """Nothing if the stored value is made from the cut key alone, as it is then right for every caller."""
    for definition in rebinding.definitions:
        binding = definition.binding
        if not binding or not binding.value or definition.previous or not _is_assignment(binding):
            continue
        selection = _Selection(rebinding, binding)
        if not selection.is_partial:
            continue
        for site in facts.sites:
            if site.function is rebinding.function and (cut := _used_by(facts, site, definition, selection)):
                return cut
    return None


def _is_assignment(binding: Binding) -> bool:
    return isinstance(binding.statement, ast.Assign | ast.AnnAssign) or isinstance(binding.target, ast.NamedExpr)


class _Selection:
    """The parts of the caller's key that one assignment keeps."""

    def __init__(self, rebinding: Rebinding, binding: Binding) -> None:
        self.rebinding, self.binding = rebinding, binding
        self.steps: set[str] = set()
        self.variables: list[Definition] = []
        """Locals that hold a kept part."""
        self.is_partial = bool(binding.value and self._take(binding.value, binding.steps) and self._drops_a_part())

    def keeps(self, read: Dependence) -> bool:
        return bool(read.input.path) and read.input.path[0] in self.steps - {ELEMENT}

    @property
    def is_plain(self) -> bool:
        """Under a test or by attribute, picking a part usually tells one kind of key from another."""
        parent = self.rebinding.function.statement_tree.positions[self.binding.statement].parent
        return not isinstance(parent, ast.If | ast.Try | ast.Match) and not any(s[0] == "." for s in self.steps)

    def _take(self, node: ast.expr, steps: tuple[str, ...] = ()) -> bool:
        """Whether an expression is made of nothing but parts of the key."""
        if steps:
            self.steps.update(self._aliases(steps[0]) if self._is_key(node) else ())
            return self._is_key(node) or self._is_split(node)
        match node:
            case ast.Subscript(value=whole, slice=index) if self._is_key(whole):
                self.steps.update(self._indexed(index))
                return not isinstance(index, ast.Slice) or bool(index.lower or index.upper)
            case ast.Subscript(value=whole):
                return self._is_split(whole)
            case ast.Attribute(value=whole) if self._is_key(whole):
                self.steps.add(f".{node.attr}")
                return True
            case ast.Tuple(elts=parts) | ast.JoinedStr(values=parts):
                taken = [self._take(part) for part in parts if not isinstance(part, ast.Constant)]
                return bool(taken) and all(taken)
            case ast.FormattedValue(value=inner) | ast.Starred(value=inner):
                return self._take(inner)
            case ast.Call(func=func, args=[inner]) if last_name(func) in ("tuple", "str", "repr", "hash", "join"):
                return self._take(inner)
            case ast.Name() if definition := ScopedExpr(node, self.rebinding.function).definition():
                binding = definition.binding
                if binding and binding.value and not definition.previous and _is_assignment(binding):
                    self.variables.append(definition)
                    return self._take(binding.value, binding.steps)
        return False

    def _is_key(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Call) and last_name(node.func) in ("tuple", "list") and len(node.args) == 1:
            node = node.args[0]
        definition = ScopedExpr(node, self.rebinding.function).definition()
        return bool(definition and definition.kind == "parameter" and definition.name == self.rebinding.name)

    def _is_split(self, node: ast.expr) -> bool:
        match ScopedExpr(node, self.rebinding.function).resolved().node:
            case ast.Call(func=ast.Attribute(value=whole, attr=method)):
                return method in _SPLITS and self._is_key(whole)
        return False

    def _indexed(self, index: ast.expr) -> Iterator[str]:
        try:
            if not isinstance(index, ast.Slice):
                yield from self._aliases(f"[{ast.literal_eval(index)!r}]")
                return
            spelled = (index.lower, index.upper, index.step)
            bounds = slice(*(ast.literal_eval(bound) if bound else None for bound in spelled))
            length = self._length() or _ANY_LENGTH
            for position in range(length)[bounds]:
                yield from (f"[{position}]", f"[{position - length}]")
        except (ValueError, TypeError):
            return

    def _aliases(self, step: str) -> list[str]:
        """With a known length, each position has two indexes."""
        length = self._length()
        if length and step.strip("[-]").isdigit():
            position = int(step[1:-1]) % length
            return [f"[{position}]", f"[{position - length}]"]
        return [step]

    def _length(self) -> int:
        """From an unpacking of the key, if there is one."""
        for read in self.rebinding.reads:
            match read.parent:
                case ast.Assign(targets=[ast.Tuple(elts=parts) | ast.List(elts=parts)], value=whole):
                    if self._is_key(whole) and not any(isinstance(part, ast.Starred) for part in parts):
                        return len(parts)
        return 0

    def _drops_a_part(self) -> bool:
        length = self._length()
        return not length or any(f"[{position}]" not in self.steps for position in range(length))


def _used_by(facts: Facts, site: Site, definition: Definition, selection: _Selection) -> Cut | None:
    function, name = selection.rebinding.function, selection.rebinding.name
    # After a cut under a test, the variable holds the caller's whole key only where nothing was cut.
    after = [each for each in function.reaching.definitions(name) if definition in each.origins()]
    sources: dict[Definition | ast.expr, AccessPath] = dict.fromkeys(selection.variables, _KEPT_PART)
    sources.update(dict.fromkeys(after, _CUT_KEY))
    tracking = facts.dependencies.with_sources(sources, opaque=True)
    key = tracking.of_all((*site.key, *site.place.keys))
    if not any(read.input == _CUT_KEY for read in key):
        return None
    covered = [read.input for read in key if read.projection in LOSSLESS_PROJECTIONS]
    dropped: dict[str, ScopedExpr] = {}
    others: dict[str, ScopedExpr] = {}
    for read, expr in tracking.of_all((*site.value, *site.choices)).items():
        found = read.input
        if found.kind != "parameter" or found.owner is not function or any(part.holds(found) for part in covered):
            continue
        if found.name == name:
            if not selection.keeps(read):
                dropped.setdefault(expr.text if expr.scope is function else found.text, expr)
        elif selection.is_plain and not found.is_receiver and read.role not in (Role.NOT_IN_RESULT, Role.RECEIVER):
            others.setdefault(found.name, expr)
    return Cut(definition, selection.binding, site, dropped, others) if dropped or others else None
