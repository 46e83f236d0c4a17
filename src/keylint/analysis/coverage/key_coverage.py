"""The subtraction at the heart of most rules: what a site's value depends on, less what its key covers."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from keylint.analysis.coverage.ambient import Ambient, ambient
from keylint.analysis.coverage.derived_inputs import watched_locals
from keylint.analysis.coverage.determination import covers, unordered
from keylint.analysis.coverage.file_inputs import files_read
from keylint.analysis.coverage.key_objects import compared, compared_fields
from keylint.analysis.coverage.requests import RequestCoverage
from keylint.analysis.dataflow.access_paths import (
    LOSSLESS_PROJECTIONS,
    AccessPath,
    Dependence,
    DependenceSet,
    Role,
    merge,
    type_of,
)
from keylint.analysis.dataflow.dependence import DependenceAnalysis, Sources
from keylint.analysis.dataflow.inliner import Inliner, NotInlinable
from keylint.analysis.dataflow.mutations import MutationIndex
from keylint.analysis.facts import Facts
from keylint.analysis.models import orm
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.reaching_definitions import Definition
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.unparsing import spelled
from keylint.analysis.sites.hits import HitPath
from keylint.analysis.sites.key_components import parts, when_given
from keylint.analysis.sites.site import BatchSite, FileSite, Site, TableSite

MissingKind = Literal["parameter", "field", "lossy", "instance", "state", "ambient", "content"]
"""`instance`: one instance's attribute, in a store that instances share. `state`: an attribute that changes later."""

_LONGEST_FILE_NAME = 60
_NAME_STEPS = (".__name__", ".__qualname__")
_CLASS_STEPS = ((".__class__",), *((step,) for step in _NAME_STEPS))
_NO_LOSS = (*LOSSLESS_PROJECTIONS, "none", "truth", "len", "position", "subset", "comparison")
"""Of an attribute, the last five pick a branch of the key rather than stand for it."""


class MissingInput(NamedTuple):
    coverage: "KeyCoverage"
    kind: MissingKind
    input: AccessPath
    reads: DependenceSet
    """How the value reads it."""
    ambient: Ambient | None = None

    @property
    def site(self) -> Site:
        return self.coverage.site

    @property
    def use(self) -> ScopedExpr:
        """The read that says most about the value."""
        return self.reads[min(self.reads, key=lambda read: read.role >= Role.TEST)]

    @property
    def roles(self) -> set[Role]:
        return {read.role for read in self.reads}

    @property
    def in_key(self) -> DependenceSet:
        """What the key does take from the same argument."""
        return self.coverage.key_by_root.get(self.input.root, {})

    @property
    def attribute(self) -> str:
        return self.input.path[0][1:] if self.input.is_receiver and self.input.path else ""

    @property
    def name(self) -> str:
        """As the source spells it."""
        if self.ambient:
            return self.ambient.name
        if self.kind == "content":
            return self._file_name()
        if self.kind == "field" and any(step == ELEMENT or step[1:-1].isdigit() for step in self.input.path):
            return self.use.text if not self.use.call_stack else self.input.name
        return self.input.text.removesuffix(f"{ELEMENT}").replace(".get()", "")

    def _file_name(self) -> str:
        """In the names that the function has at the lookup, if that is short; else as its reader spells it."""
        function = self.site.function
        inliner = Inliner(self.coverage.facts.resolver, function, self.site.guard or function.body[0])
        try:
            text = spelled(function, inliner.spell(self.use))
        except NotInlinable:
            return self.input.name
        return text if len(text) <= _LONGEST_FILE_NAME else self.input.name


class KeyCoverage:
    """One site's key set against its value."""

    def __init__(self, facts: Facts, site: Site) -> None:
        self.facts = facts
        self.site = site
        # A lazy attribute has no inputs but its object's, and only this module's changes to those are judged.
        is_lazy_attribute = site.lifetime == "instance" and list(site.function.parameters) == [site.function.receiver]
        self._analysis = facts.local_dependencies if is_lazy_attribute else facts.dependencies
        self.hit = HitPath(site, self._analysis)

    @lazy
    def _watched(self) -> Sources:
        return watched_locals(self.site, self._analysis) if not self.site.decoration else {}

    @lazy
    def dependencies(self) -> DependenceAnalysis:
        site, given = self.site, self._analysis
        around = site.function.statement_tree.outwards(site.guard) if site.guard and site.lifetime == "disk" else ()
        turns = [loop for loop in around if isinstance(loop, ast.For)]
        return given.with_sources(self._watched, file_loops=turns) if self._watched or turns else given

    @lazy
    def key(self) -> DependenceSet:
        site, backing = self.site, self.site.backing
        # A fuller key at the write is a mismatch, which is another fault than an omission.
        written = [expr for write in site.writes[:1] for expr in write.key if not isinstance(site, BatchSite)]
        is_hashed = site.lifetime not in ("disk", "elsewhere") and not (site.decoration and site.decoration.option)
        found: DependenceSet = {}
        for expr in map(when_given, (*site.key, *site.place.keys, *written)):
            merge(found, compared(self.dependencies, expr) if is_hashed else self.dependencies.of(expr))
        return merge(found, self.dependencies.of_all(backing.key)) if backing else found

    @lazy
    def unordered(self) -> set[AccessPath]:
        """The sequences whose order the key loses and the value may use."""
        dependencies = self.dependencies
        may_be = any(read.projection == "iteration" and type_of(read.input) in ("list", "tuple") for read in self.key)
        lost = unordered(dependencies, self.site.key) if may_be else set()
        return lost - unordered(dependencies, tuple(self.site.value)) if lost else lost

    @lazy
    def value(self) -> DependenceSet:
        found = self.dependencies.of_all(self.site.value)
        for choice in self.site.choices:
            merge(found, self.dependencies.of_test(choice))
        if isinstance(self.site, FileSite):
            merge(found, files_read(self.dependencies, self.site))
        return found

    @lazy
    def key_by_root(self) -> dict[AccessPath, DependenceSet]:
        found: dict[AccessPath, DependenceSet] = {}
        for read, expr in self.key.items():
            found.setdefault(read.input.root, {})[read] = expr
        return found

    @lazy
    def _requests(self) -> RequestCoverage:
        return RequestCoverage(self.facts.resolver, self.site, self.key)

    @lazy
    def state(self) -> MutationIndex | None:
        cls = self.site.function.owner_class
        return self.facts.state(cls) if cls else None

    @lazy
    def omissions(self) -> list[MissingInput]:
        groups: dict[tuple[MissingKind, AccessPath], MissingInput] = {}
        for read, expr in self.value.items():
            for kind, missing, setting in self._uncovered(read, expr):
                groups.setdefault((kind, missing), MissingInput(self, kind, missing, {}, setting)).reads[read] = expr
        return [
            omission
            for (kind, missing), omission in groups.items()
            if not any((kind, missing._replace(path=missing.path[:n])) in groups for n in range(1, len(missing.path)))
        ]

    def _uncovered(
        self, read: Dependence, expr: ScopedExpr
    ) -> Iterator[tuple[MissingKind, AccessPath, Ambient | None]]:
        needed = read.input
        if needed.kind == "file":
            yield "content", needed, None
            return
        if (of_request := self._requests.uncovered(read, expr)) is not None:
            yield from of_request
            return
        in_key = self.key_by_root.get(needed.root, {})
        is_covered = any(
            self._covers(other, read) and (not other.conditional or (read.conditional and at == expr))
            for other, at in in_key.items()
        )
        if needed.is_receiver:
            if kind := self._receiver_kind(needed, is_covered, in_key):
                yield kind, self._receiver_part(kind, needed, in_key), None
        elif (
            is_covered
            or self._is_fixed_for_the_store(needed)
            or (needed.kind == "local" and (not in_key or self._is_determined(needed)))
        ):
            return
        elif needed.kind == "option":
            if self._varies_between_runs(needed):
                yield "field" if needed.path else "parameter", needed._replace(path=needed.path[:1]), None
        elif self._is_tracked_global(needed):
            yield "state", needed.root, None
        elif needed.kind in ("global", "environment"):
            if setting := ambient(self.facts.resolver, self.site, self.key, needed, expr):
                yield "ambient", needed._replace(name=setting.name, path=()), setting
        elif not in_key or all(other.conditional for other in in_key):
            yield "parameter", needed.root, None
        elif lossy := self._lossy_part(needed, in_key):
            yield "lossy", lossy, None
        elif needed.path or not self._holds_every_field(needed, in_key):
            yield "field", needed, None

    def _holds_every_field(self, whole: AccessPath, in_key: DependenceSet) -> bool:
        """Whether the key has all the fields that the object's class declares, or that its equality takes in."""
        cls = self.facts.resolver.class_of(whole.owner, ast.Name(whole.name)) if whole.owner else None
        fields = (compared_fields(self.dependencies, cls) or list(cls.annotations)) if cls else []
        held = {read.input.path for read in in_key if read.projection in LOSSLESS_PROJECTIONS}
        return bool(fields) and all((f".{field}",) in held for field in fields)

    def _is_determined(self, local: AccessPath) -> bool:
        """Whether the key also holds, on their own, all the arguments that a local value is made from."""
        origins = (origin for origin, path in self._watched.items() if path == local.root)
        values = (origin.value if isinstance(origin, Definition) else origin for origin in origins)
        made_from = self._analysis.of_all(ScopedExpr(value, self.site.function) for value in values if value)
        sources = {read.input for read in made_from if read.input.kind == "parameter"}
        own = (self.dependencies.of(part) for part in parts(self.site.key))
        apart = (reads for reads in own if not any(read.input.root == local.root for read in reads))
        held = [read.input for reads in apart for read in reads if read.projection in LOSSLESS_PROJECTIONS]
        return bool(sources) and all(any(each.holds(source) for each in held) for source in sources)

    def _varies_between_runs(self, option: AccessPath) -> bool:
        """A constant counts only beside others that the key holds, which shows that such constants get edited."""
        is_constant = option.owner is not None
        is_listed = any(read.input.kind == "option" and read.input.owner for read in self.key)
        return self.site.lifetime in ("disk", "elsewhere") and (is_listed or not is_constant)

    def _receiver_part(self, kind: MissingKind, needed: AccessPath, in_key: DependenceSet) -> AccessPath:
        if kind == "lossy":
            return self._lossy_part(needed, in_key) or needed
        has_field = kind == "instance" and len(needed.path) > 1 and needed.path[1][1:].isidentifier()
        return needed._replace(path=needed.path[: 1 + has_field])

    def _is_tracked_global(self, needed: AccessPath) -> bool:
        place = self.site.place
        is_beside = needed.kind == "global" and needed.owner is self.facts.module and place.lifetime == "module"
        if not is_beside or needed.name == place.name:
            return False
        return self.facts.global_state.is_kept_in_step(needed.name, place.name, self.site.function)

    def _covers(self, key: Dependence, value: Dependence) -> bool:
        is_order_lost = key.input in self.unordered and key.projection == "iteration" and value.role < Role.TEST
        return covers(key, value, self._is_mapping) and not (is_order_lost and value.projection in LOSSLESS_PROJECTIONS)

    def _is_mapping(self, held: AccessPath) -> bool:
        return type_of(held) == "mapping" or held in self._read_as_mappings

    @lazy
    def _read_as_mappings(self) -> set[AccessPath]:
        return {read.input for read in self.value if read.projection == "items"}

    def _is_fixed_for_the_store(self, needed: AccessPath) -> bool:
        """The store belongs to that argument, or was made in the very call that the input belongs to."""
        place = self.site.place
        if needed.kind != "parameter" or not isinstance(place.owner, Function):
            return False
        if place.lifetime == "argument" and (needed.owner, needed.name) == (place.owner, place.name):
            return True
        scope = place.owner if place.lifetime == "closure" else place.owner.parent
        while scope and scope is not needed.owner:
            scope = scope.parent
        return scope is not None and place.lifetime in ("closure", "argument", "call", "instance")

    def _receiver_kind(self, needed: AccessPath, is_covered: bool, in_key: DependenceSet) -> MissingKind | None:
        site, state, owner = self.site, self.state, needed.owner
        if not state or not isinstance(owner, Function):
            return None
        if not in_key and not owner.receives_class and self._is_part_of_a_row(needed):
            return "instance"
        if not needed.path:
            return None
        attribute = needed.path[0][1:]
        if attribute == site.place.attribute or attribute.startswith("__"):
            return None
        holds_instance = any(not other.input.path for other in in_key)
        holds_class = holds_instance or any(other.input.path[:1] in _CLASS_STEPS for other in in_key)
        if owner.receives_class:
            is_shared = not is_covered and not holds_class and isinstance(site, TableSite) and not site.decoration
            return "instance" if is_shared and self._differs_by_subclass(attribute) else None
        if site.lifetime == "instance" or holds_instance:
            is_in_key = any(other.input.path[:1] == needed.path[:1] for other in in_key)
            return "state" if not is_in_key and state.can_change(attribute) else None
        # A key that lists the instance's attributes shows that the store serves several instances.
        if is_covered or site.lifetime == "closure" or (site.lifetime == "argument" and not in_key):
            return None
        if any(other.projection not in _NO_LOSS and other.input.holds(needed) for other in in_key):
            return "lossy"
        is_own = self._is_instance_data(attribute) or (not holds_class and self._differs_by_subclass(attribute))
        return "instance" if is_own else None

    def _is_part_of_a_row(self, needed: AccessPath) -> bool:
        """Whether it is a database row, or a column of one, in a store that all the rows share."""
        cls = self.site.function.owner_class
        if not cls or self.site.lifetime not in ("class", "module", "elsewhere", "disk"):
            return False
        mro = self.facts.resolver.mro(cls)
        return orm.is_row_class(mro) and (not needed.path or orm.is_column(mro, needed.path[0][1:]))

    def _differs_by_subclass(self, attribute: str) -> bool:
        """Whether several classes of the module that share the store give the attribute a value."""
        cls, resolver = self.site.function.owner_class, self.facts.local_resolver
        family = (other for other in self.facts.module.classes if other.binds(attribute) and cls in resolver.mro(other))
        return sum(other.bindings[attribute][0].value is not None for other in family) > 1

    def _is_instance_data(self, attribute: str) -> bool:
        cls, resolver = self.site.function.owner_class, self.facts.resolver
        if not cls or (self.state and attribute in self.state.changes):
            return bool(cls)
        for above in resolver.mro(cls):
            if attribute in above.annotations:
                return "ClassVar" not in ScopedExpr(above.annotations[attribute], above).text
            if any(
                f"{method.receiver}.{attribute}" in method.bindings for method in above.methods if method.is_constructor
            ):
                return True
        return False

    def _lossy_part(self, needed: AccessPath, in_key: DependenceSet) -> AccessPath | None:
        """The input of which the key holds a view or a name, where the value needs more of it."""
        for other in in_key:
            held = other.input
            if other.role is Role.TEST and any(held.holds(part.input) and held != part.input for part in in_key):
                continue  # How many items there are, or whether there are any, beside the items' own fields.
            if held.path[-1:] and held.path[-1] in (*_NAME_STEPS, ELEMENT):
                held = held._replace(path=held.path[:-1])
            elif other.projection in ("", "items") and not other.conditional and held.path[-1:] != (".__class__",):
                continue
            if held.path[-1:] == (".__class__",):
                held = held._replace(path=held.path[:-1])
            if held.holds(needed):
                return held
        return None
