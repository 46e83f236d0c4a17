"""Code that has the shape of a memo and is something else. Nothing that its key leaves out is a fault."""

import ast
from collections.abc import Callable

from keylint.analysis.coverage.key_coverage import KeyCoverage
from keylint.analysis.models.vocabulary import ONCE_PER_LIFE, is_cache_name, says
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.syntax import atoms, dotted, flatten, is_logging, last_name, targets, unwrap, words
from keylint.analysis.sites.site import FileSite, FlagSite, SeenSetSite, Site, SlotSite, TableSite, UnkeyedSite
from keylint.analysis.verdict.evidence import Evidence, Weight

Test = Callable[[KeyCoverage], bool]
_LOOKALIKES: list[tuple[Evidence, Test]] = []


def no_memo(coverage: KeyCoverage) -> Evidence | None:
    return next((evidence for evidence, applies in _LOOKALIKES if applies(coverage)), None)


def _lookalike(reason: str) -> Callable[[Test], Test]:
    def add(test: Test) -> Test:
        _LOOKALIKES.append((Evidence(test.__name__.replace("_", "-"), Weight.ACCEPTS, reason), test))
        return test

    return add


def is_named_cache(site: Site) -> bool:
    node, store = site.lookup.expr.node, site.lookup.store
    names = (store.node, store.resolved().node, *([node.func] if isinstance(node, ast.Call) else []))
    return bool(site.library or site.decoration) or any(is_cache_name(last_name(name)) for name in names)


@_lookalike("the store does not outlive the call")
def local_store(coverage: KeyCoverage) -> bool:
    return coverage.site.place.lifetime == "call"


@_lookalike("the set only keeps something from being done twice for one key")
def deduplicates(coverage: KeyCoverage) -> bool:
    return isinstance(coverage.site, SeenSetSite)


@_lookalike("the slot belongs to an object that the caller passed in or got elsewhere")
def fills_foreign_slot(coverage: KeyCoverage) -> bool:
    site = coverage.site
    is_slot = isinstance(site, UnkeyedSite)
    return is_slot and (site.place.lifetime in ("argument", "elsewhere") or bool(site.place.keys))


@_lookalike("the flag marks a phase of the object's life")
def lifecycle_flag(coverage: KeyCoverage) -> bool:
    return isinstance(coverage.site, FlagSite) and says(last_name(coverage.site.lookup.store.node), ONCE_PER_LIFE)


@_lookalike("the function's name says that it is meant to run once")
def once_by_name(coverage: KeyCoverage) -> bool:
    return isinstance(coverage.site, SlotSite | FlagSite) and "once" in words(coverage.site.function.qualified_name)


@_lookalike("a singleton is meant to be built by its first caller")
def singleton(coverage: KeyCoverage) -> bool:
    site = coverage.site
    cls = site.function.owner_class
    made = (
        [expr.resolved().node for expr in site.value]
        if isinstance(site, SlotSite) and site.function.receives_class
        else []
    )
    if made and all(isinstance(node, ast.Call) and dotted(node.func) == site.function.receiver for node in made):
        return True
    is_metaclass = cls is not None and any(last_name(base).endswith(("type", "Meta")) for base in cls.node.bases)
    makes_instances = site.function.name == "__new__" or (site.function.name == "__call__" and is_metaclass)
    is_declared = cls is not None and "singleton" in words(cls.name)
    return makes_instances and (is_declared or all(dotted(expr.node) == site.function.receiver for expr in site.key))


@_lookalike("the table is the interpreter's own")
def interpreter_table(coverage: KeyCoverage) -> bool:
    store = coverage.site.lookup.store
    return last_name(store.node) in ("modules", "environ") and store.scope.qualify(store.node) in (
        "sys.modules",
        "os.environ",
    )


@_lookalike("a constructor runs once for its object")
def runs_once(coverage: KeyCoverage) -> bool:
    return coverage.site.function.is_constructor and coverage.site.place.lifetime == "instance"


@_lookalike("a fixed key in a mapping fills in a default or a field; it saves no work")
def fills_default(coverage: KeyCoverage) -> bool:
    site = coverage.site
    if not isinstance(site, TableSite) or not all(map(_is_fixed, site.key)):
        return False
    return bool(site.place.keys) or not is_named_cache(site)


def _is_fixed(key: ScopedExpr) -> bool:
    node = key.resolved().node
    return isinstance(node, ast.Constant) or (
        last_name(node).isupper() and not isinstance(node, ast.Call | ast.Subscript)
    )


@_lookalike("a hit writes the slot too, so it holds changing state rather than a result")
def overwritten_on_hit(coverage: KeyCoverage) -> bool:
    site = coverage.site
    name = last_name(site.lookup.store.node)
    written = (target for statement in flatten(site.hit) for target in targets(statement))
    return isinstance(site, SlotSite | FlagSite) and any(last_name(target) == name for target in written)


@_lookalike("a hit never uses the entry, so this keeps the first registration rather than a result")
def entry_unused(coverage: KeyCoverage) -> bool:
    site = coverage.site
    return isinstance(site, TableSite | SlotSite) and not is_named_cache(site) and not coverage.hit.is_used


@_lookalike("the new entry is computed from the old one")
def updates_entry(coverage: KeyCoverage) -> bool:
    return coverage.hit.feeds_its_successor


@_lookalike("the entry collects something on every call")
def accumulates(coverage: KeyCoverage) -> bool:
    return coverage.hit.is_added_to


@_lookalike("an existing file is left alone or refused, rather than taken for the result")
def spares_existing_file(coverage: KeyCoverage) -> bool:
    site = coverage.site.inner or coverage.site
    if not isinstance(site, FileSite) or not isinstance(site.guard, ast.If) or coverage.hit.is_returned:
        return False
    calls = (unwrap(statement.value) for statement in site.hit[:2] if isinstance(statement, ast.Expr))
    is_refused = any(is_logging(call) and last_name(call) in ("error", "warning", "warn") for call in calls)
    return is_refused or any("overwrite" in last_name(atom) for atom in atoms(site.guard.test))
