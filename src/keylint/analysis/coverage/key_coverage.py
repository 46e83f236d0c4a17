"""The subtraction at the heart of most rules: what a site's value depends on, less what its key covers."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from keylint.analysis.coverage.ambient import Ambient, ambient
from keylint.analysis.coverage.derived_inputs import watched_locals
from keylint.analysis.coverage.file_inputs import files_read
from keylint.analysis.dataflow.access_paths import WHOLE_VIEWS, Input, Read, Reads, Role, merge
from keylint.analysis.dataflow.dependence import Dependencies
from keylint.analysis.dataflow.mutations import State
from keylint.analysis.dataflow.types import sort_of
from keylint.analysis.facts import Facts
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.expressions import Term
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.sites.hits import Hit
from keylint.analysis.sites.key_components import parts
from keylint.analysis.sites.site import Site

OmissionKind = Literal["parameter", "field", "lossy", "instance", "state", "ambient", "content"]
"""`instance`: one instance's attribute, in a store that instances share. `state`: an attribute that changes later."""

_NAME_STEPS = (".__name__", ".__qualname__")
_COARSE_VIEWS = ("none", "truth", "len", "position")


class Omission(NamedTuple):
    balance: "Balance"
    kind: OmissionKind
    input: Input
    reads: Reads
    """How the value reads it."""
    ambient: Ambient | None = None

    @property
    def site(self) -> Site:
        return self.balance.site

    @property
    def use(self) -> Term:
        """The read that says most about the value."""
        return self.reads[min(self.reads, key=lambda read: read.role >= Role.TEST)]

    @property
    def roles(self) -> set[Role]:
        return {read.role for read in self.reads}

    @property
    def in_key(self) -> Reads:
        """What the key does take from the same argument."""
        return self.balance.key_by_root.get(self.input.root, {})

    @property
    def attribute(self) -> str:
        return self.input.path[0][1:] if self.input.is_receiver and self.input.path else ""

    @property
    def name(self) -> str:
        """As the source spells it."""
        if self.ambient:
            return self.ambient.name
        if self.kind == "field" and any(step == ELEMENT or step[1:-1].isdigit() for step in self.input.path):
            return self.use.text if not self.use.via else self.input.name
        return self.input.text.removesuffix(f"{ELEMENT}").replace(".get()", "")


class Balance:
    """One site's key set against its value."""

    def __init__(self, facts: Facts, site: Site, dependencies: Dependencies) -> None:
        self.facts = facts
        self.site = site
        self._given = dependencies
        self.hit = Hit(site, dependencies)

    @lazy
    def dependencies(self) -> Dependencies:
        watched = watched_locals(self.site, self.facts.near_dependencies) if not self.site.decoration else {}
        site = self.site
        around = site.function.layout.outwards(site.guard) if site.guard and site.shape == "file" else ()
        turns = [loop for loop in around if isinstance(loop, ast.For)]
        return self._given.watching(watched, turns) if watched or turns else self._given

    @lazy
    def key(self) -> Reads:
        site = self.site
        # A fuller key at the write is a mismatch, which is another fault than an omission.
        written = (term for write in site.writes[:1] for term in write.key)
        return self.dependencies.of_all((*site.key, *site.place.keys, *written))

    @lazy
    def value(self) -> Reads:
        found = self.dependencies.of_all(self.site.value)
        for choice in self.site.choices:
            merge(found, self.dependencies.of_test(choice))
        if self.site.shape == "file":
            merge(found, files_read(self.dependencies, self.site))
        return found

    @lazy
    def key_by_root(self) -> dict[Input, Reads]:
        found: dict[Input, Reads] = {}
        for read, term in self.key.items():
            found.setdefault(read.input.root, {})[read] = term
        return found

    @lazy
    def state(self) -> State | None:
        cls = self.site.function.owner_class
        return self.facts.state(cls) if cls else None

    @lazy
    def omissions(self) -> list[Omission]:
        groups: dict[tuple[OmissionKind, Input], Omission] = {}
        for read, term in self.value.items():
            for kind, missing, setting in self._uncovered(read, term):
                groups.setdefault((kind, missing), Omission(self, kind, missing, {}, setting)).reads[read] = term
        return [
            omission
            for (kind, missing), omission in groups.items()
            if not any((kind, missing._replace(path=missing.path[:n])) in groups for n in range(1, len(missing.path)))
        ]

    def _uncovered(self, read: Read, term: Term) -> Iterator[tuple[OmissionKind, Input, Ambient | None]]:
        needed = read.input
        if needed.kind == "file":
            yield "content", needed, None
            return
        if part := self._request_part(needed):
            yield "ambient", needed._replace(name=part.name, path=()), part
            return
        in_key = self.key_by_root.get(needed.root, {})
        is_covered = any(
            self._covers(other, read) and (not other.sometimes or (read.sometimes and at == term))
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
        elif self._is_tracked_global(needed):
            yield "state", needed.root, None
        elif needed.kind in ("global", "environment"):
            if needed.name != self.site.place.name and (setting := ambient(self.facts.names, needed, term)):
                yield "ambient", needed._replace(name=setting.name, path=()), setting
        elif not in_key or all(other.sometimes for other in in_key):
            yield "parameter", needed.root, None
        elif lossy := self._lossy_part(needed, in_key):
            yield "lossy", lossy, None
        else:
            yield "field", needed, None

    def _is_determined(self, local: Input) -> bool:
        """Whether the key also holds, on their own, all the arguments that a local value is made from."""
        sources: set[Input] = set()
        held: list[Read] = []
        for part in parts(self.site.key):
            reads = self.dependencies.of(part)
            if any(read.input.root == local.root for read in reads):
                sources.update(read.input for read in reads if read.input.kind == "parameter")
            else:
                held += (read for read in reads if read.view in WHOLE_VIEWS)
        return all(any(read.input.holds(source) for read in held) for source in sources)

    def _receiver_part(self, kind: OmissionKind, needed: Input, in_key: Reads) -> Input:
        if kind == "lossy":
            return self._lossy_part(needed, in_key) or needed
        has_field = kind == "instance" and len(needed.path) > 1 and needed.path[1][1:].isidentifier()
        return needed._replace(path=needed.path[: 1 + has_field])

    def _is_tracked_global(self, needed: Input) -> bool:
        place = self.site.place
        is_beside = needed.kind == "global" and needed.owner is self.facts.module and place.lifetime == "module"
        if not is_beside or needed.name == place.name:
            return False
        return self.facts.global_state.is_kept_in_step(needed.name, place.name, self.site.function)

    def _request_part(self, needed: Input) -> Ambient | None:
        """For a cached web view: what it reads of the request, which is a parameter or a global, beyond the URL."""
        decoration, function = self.site.decoration, self.site.function
        if not decoration or not needed.path or needed.path[0][1:] not in decoration.ignored_of_request:
            return None
        is_request = needed.name == "request" or [needed.name] == list(function.parameters)[:1]
        return Ambient(f"{needed.name}{needed.path[0]}", "part of the request", []) if is_request else None

    def _covers(self, key: Read, value: Read) -> bool:
        held = key.input
        if held.path[-1:] == (ELEMENT,) and not self._is_mapping(held._replace(path=held.path[:-1])):
            held = held._replace(path=held.path[:-1])
        if not held.holds(value.input):
            return value.view in _COARSE_VIEWS and value.input.holds(held)
        if key.view == "iteration":
            is_a_key = value.input.path[len(held.path) :][:1] == (ELEMENT,) and value.role is not Role.RECEIVER
            return is_a_key or value.view in ("iteration", *_COARSE_VIEWS) or not self._is_mapping(held)
        if key.view in WHOLE_VIEWS:
            return True
        if key.view == "truth" and sort_of(held) == "bool":
            return True
        return held == value.input and (key.view == value.view or value.view in ("none", "truth"))

    def _is_mapping(self, held: Input) -> bool:
        return sort_of(held) == "mapping" or held in self._read_as_mappings

    @lazy
    def _read_as_mappings(self) -> set[Input]:
        return {read.input for read in self.value if read.view == "items"}

    def _is_fixed_for_the_store(self, needed: Input) -> bool:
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

    def _receiver_kind(self, needed: Input, is_covered: bool, in_key: Reads) -> OmissionKind | None:
        site, state = self.site, self.state
        owner = needed.owner
        if not needed.path or not state or not isinstance(owner, Function) or owner.receives_class:
            return None
        attribute = needed.path[0][1:]
        if attribute == site.place.attribute or attribute.startswith("__"):
            return None
        holds_instance = any(not other.input.path for other in in_key)
        if site.place.lifetime == "instance" or holds_instance:
            is_in_key = any(other.input.path[:1] == needed.path[:1] for other in in_key)
            return "state" if not is_in_key and state.can_change(attribute) else None
        # A key that lists the instance's attributes shows that the store serves several instances.
        if is_covered or site.place.lifetime == "closure" or (site.place.lifetime == "argument" and not in_key):
            return None
        if any(other.view in ("id", "source", "slice") and other.input.holds(needed) for other in in_key):
            return "lossy"
        return "instance" if self._is_instance_data(attribute) else None

    def _is_instance_data(self, attribute: str) -> bool:
        cls, names = self.site.function.owner_class, self.facts.names
        if not cls or (self.state and attribute in self.state.changes):
            return bool(cls)
        for above in names.lineage(cls):
            if attribute in above.annotations:
                return "ClassVar" not in Term(above.annotations[attribute], above).text
            if any(
                f"{method.receiver}.{attribute}" in method.bindings for method in above.methods if method.is_constructor
            ):
                return True
        return False

    def _lossy_part(self, needed: Input, in_key: Reads) -> Input | None:
        """The input of which the key holds a view or a name, where the value needs more of it."""
        for other in in_key:
            held = other.input
            if other.role is Role.TEST and any(held.holds(part.input) and held != part.input for part in in_key):
                continue  # How many items there are, or whether there are any, beside the items' own fields.
            if held.path[-1:] and held.path[-1] in (*_NAME_STEPS, ELEMENT):
                held = held._replace(path=held.path[:-1])
            elif other.view in ("", "items") and not other.sometimes and held.path[-1:] != (".__class__",):
                continue
            if held.path[-1:] == (".__class__",):
                held = held._replace(path=held.path[:-1])
            if held.holds(needed):
                return held
        return None


def balances(facts: Facts) -> list[Balance]:
    """For each site whose store outlives a call, as far as its own module shows."""
    return [Balance(facts, site, facts.near_dependencies) for site in facts.sites if site.place.lifetime != "call"]
