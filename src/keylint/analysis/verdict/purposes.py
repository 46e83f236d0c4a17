"""What a site is for. Much code has the shape of a cache and reuses no result, so its key cannot be too short."""

import ast
from collections.abc import Callable
from typing import Literal, NamedTuple

from keylint.analysis.coverage.key_coverage import KeyCoverage
from keylint.analysis.models import file_io
from keylint.analysis.models.vocabulary import CHECKING, ONCE_PER_LIFE, is_cache_name, says, starts_with
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import (
    among,
    atoms,
    dotted,
    flatten,
    is_empty,
    last_name,
    targets,
    unwrap,
    work,
)
from keylint.analysis.sites.candidates import is_empty_cell
from keylint.analysis.sites.site import (
    FileSite,
    FlagSite,
    SeenSetSite,
    Site,
    SlotSite,
    StampSite,
    TableSite,
    UnkeyedSite,
)

PurposeName = Literal["cache", "scratch", "registry", "builder", "throttle", "state"]
Test = Callable[[KeyCoverage], bool]


class Purpose(NamedTuple):
    name: PurposeName
    reason: str


CACHE = Purpose("cache", "a hit stands in for work")
_OTHERS: list[tuple[Purpose, Test]] = []


def purpose_of(coverage: KeyCoverage) -> Purpose:
    return next((purpose for purpose, applies in _OTHERS if applies(coverage)), CACHE)


def _is(name: PurposeName, reason: str) -> Callable[[Test], Test]:
    def add(test: Test) -> Test:
        _OTHERS.append((Purpose(name, reason), test))
        return test

    return add


def is_named_cache(site: Site) -> bool:
    """Whether a library, or the name of the store or of its method, says that it is a cache."""
    node, store = site.lookup.expr.node, site.lookup.store
    names = (store.node, store.resolved().node, *([node.func] if isinstance(node, ast.Call) else []))
    return bool(site.library or site.decoration) or any(is_cache_name(last_name(name)) for name in names)


def has_check(coverage: KeyCoverage) -> bool:
    """Whether the guarded work can refuse its input, itself or in a function that it calls for nothing else."""
    site = coverage.site
    statements = flatten(site.miss)
    for node in work(statement for statement in statements if isinstance(statement, ast.Expr)):
        if isinstance(call := unwrap(node), ast.Call):
            callee = coverage.facts.resolver.resolve(site.function, call.func)
            if isinstance(callee, Function) and not callee.statement_index.written:
                statements = [*statements, *callee.statements]
            elif not callee and starts_with(last_name(call), CHECKING):
                return True
    return any(isinstance(statement, ast.Raise | ast.Assert) for statement in statements)


@_is("scratch", "the store does not outlive the call")
def _local_store(coverage: KeyCoverage) -> bool:
    site = coverage.site
    return site.lifetime == "call" or (site.function.is_constructor and site.lifetime == "instance")


@_is("throttle", "the set only keeps something from being done twice for one key")
def _seen_set(coverage: KeyCoverage) -> bool:
    return isinstance(coverage.site, SeenSetSite)


@_is("state", "the slot belongs to an object that the caller passed in or got elsewhere")
def _foreign_slot(coverage: KeyCoverage) -> bool:
    site = coverage.site
    is_foreign = site.lifetime in ("argument", "elsewhere") and not is_named_cache(site)
    return isinstance(site, UnkeyedSite) and (is_foreign or bool(site.place.keys))


@_is("state", "a hit writes the slot too, so it holds changing state")
def _written_on_hit(coverage: KeyCoverage) -> bool:
    site = coverage.site
    name = last_name(site.lookup.store.node)
    assigned = (target for statement in flatten(site.hit) for target in targets(statement))
    written = (target for target in assigned if not site.function.binds(dotted(target)) or "." in dotted(target))
    return isinstance(site, SlotSite | FlagSite) and any(last_name(target) == name for target in written)


@_is("state", "the flag marks a phase or an event, and guards no check")
def _state_flag(coverage: KeyCoverage) -> bool:
    site = coverage.site
    if not isinstance(site, FlagSite):
        return False
    name, tree, inside = last_name(site.lookup.store.node), site.function.statement_tree, set(flatten(site.miss))
    around = ([s for s in tree.outwards(tree.statement_of(write.node)) if s in inside] for write in site.writes)
    is_event = all(
        any(isinstance(s, ast.If) and name not in map(last_name, atoms(s.test)) for s in own) for own in around
    )
    return is_event or (says(name, ONCE_PER_LIFE) and not coverage.hit.is_returned)


@_is("builder", "the stamp only spares a repeated command; nothing is computed and kept with it")
def _repeated_command(coverage: KeyCoverage) -> bool:
    site = coverage.site
    if not isinstance(site, StampSite) or has_check(coverage):
        return False
    writes = coverage.facts.effects.writes(site.function, site.miss)
    kept = (write for write in writes if write.medium == "slot" and write.place.identity != site.place.identity)
    return not any(not is_empty(expr.node) for write in kept for expr in write.value)


@_is("registry", "a class hands out one object of its own, which its first caller builds")
def _singleton(coverage: KeyCoverage) -> bool:
    site, function = coverage.site, coverage.site.function
    made = (
        [expr.resolved().node for expr in site.value] if isinstance(site, SlotSite) and function.receives_class else []
    )
    if made and all(isinstance(node, ast.Call) and dotted(node.func) == function.receiver for node in made):
        return True
    bases = function.owner_class.node.bases if function.owner_class else []
    is_metaclass = any(last_name(base).endswith(("type", "Meta")) for base in bases)
    makes_instances = function.name == "__new__" or (function.name == "__call__" and is_metaclass)
    return makes_instances and all(dotted(expr.node) == function.receiver for expr in site.key)


@_is("registry", "the table is the interpreter's own")
def _interpreter_table(coverage: KeyCoverage) -> bool:
    store = coverage.site.lookup.store
    return store.scope.qualify(store.node) in ("sys.modules", "os.environ")


@_is("builder", "a fixed key in a mapping fills in a default or a field")
def _fills_default(coverage: KeyCoverage) -> bool:
    site = coverage.site
    if not isinstance(site, TableSite) or not all(map(_is_fixed, site.key)):
        return False
    is_cell = is_empty_cell(site.function, site.lookup.store.node, site.key[0].node) if site.key else False
    return bool(site.place.keys) or not (is_named_cache(site) or is_cell)


def _is_fixed(key: ScopedExpr) -> bool:
    node = key.resolved().node
    return isinstance(node, ast.Constant) or (
        last_name(node).isupper() and not isinstance(node, ast.Call | ast.Subscript)
    )


@_is("registry", "a hit never uses the entry, so the store keeps the first registration")
def _entry_unused(coverage: KeyCoverage) -> bool:
    site = coverage.site
    is_in_memory = isinstance(site, TableSite | SlotSite) and site.lifetime != "disk"
    return is_in_memory and not is_named_cache(site) and not coverage.hit.is_used


@_is("builder", "each call adds to the entry, or makes the new one from the old")
def _accumulates(coverage: KeyCoverage) -> bool:
    return coverage.hit.feeds_its_successor or coverage.hit.is_added_to


@_is("builder", "the entry becomes the next table, as in a walk down a tree")
def _walks_down(coverage: KeyCoverage) -> bool:
    site = coverage.site
    root: ast.expr = site.lookup.store.node
    while isinstance(root, ast.Attribute | ast.Subscript):
        root = root.value
    moves = site.function.bindings.get(dotted(root), ()) if not site.lookup.expr.call_stack else ()
    later = (move.value for move in moves if move.value and site.guard and move.statement.lineno >= site.guard.lineno)
    return isinstance(site, TableSite) and any(map(coverage.hit.is_the_entry, later))


@_is("throttle", "a file that exists is refused or added to, and not taken for the result")
def _file_is_no_result(coverage: KeyCoverage) -> bool:
    site = coverage.site.inner or coverage.site
    if not isinstance(site, FileSite) or coverage.hit.is_returned:
        return False
    opened = (file_io.appended_path(site.function, call) for _, call in site.function.statement_index.calls)
    paths = (ScopedExpr(path, site.function) for path in opened if path and among(path, site.hit))
    if any(coverage.facts.effects.file(path) == site.place for path in paths):
        return True
    own = site.hit[: len(site.hit) - len(site.shared)]
    return bool(own) and isinstance(own[-1], ast.Expr) and last_name(own[-1].value) in ("exit", "abort", "fail")
