"""What is known of a file whose content a stored value was made from."""

import ast

from keylint.analysis.coverage.file_inputs import files_written, reader_of
from keylint.analysis.coverage.file_writers import file_writers
from keylint.analysis.coverage.invalidation import store_name
from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import AccessPath, DependenceSet, Role, merge
from keylint.analysis.dataflow.inliner import components, pattern
from keylint.analysis.models import file_io
from keylint.analysis.models.vocabulary import FINGERPRINTS, ends_in, says
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Scope
from keylint.analysis.semantic.syntax import arguments, flatten, last_name, terminates, unwrap, work
from keylint.analysis.sites.site import FileSite, SlotSite
from keylint.analysis.sites.version_fields import tests_before_work, version_fields


def _pattern(omission: MissingInput, path: ScopedExpr) -> tuple[str, ...]:
    return pattern(omission.coverage.facts.resolver, path)


def reads_no_content(omission: MissingInput) -> bool:
    """Whether it is an object in memory, a file that is only kept open, or one whose size or age alone is read."""
    reads = omission.coverage.dependencies.of(omission.use)
    is_self = any(read.input.is_receiver and not read.input.path and not read.role for read in reads)
    if is_self or last_name(omission.use.resolved().node) in file_io.IN_MEMORY:
        return True
    if all(last_name(expr.resolved().node) == "open" for expr in omission.site.value):
        return True
    reader = reader_of(omission.use) if isinstance(omission.site, FileSite) else None
    return bool(reader and file_io.is_stamp(reader))


def is_packaged(omission: MissingInput) -> bool:
    resolver = omission.coverage.facts.resolver
    globals_read = (read.input for read in omission.coverage.dependencies.of(omission.use) if read.input.owner)
    made = (expr for each in globals_read if each.owner for expr in resolver.values(each.owner, ast.Name(each.name)))
    spelled = [*(expr.text for expr in (*made, *omission.use.definition_chain())), *_pattern(omission, omission.use)]
    return any(word in text for word in file_io.IN_THE_PACKAGE for text in spelled)


def is_written(omission: MissingInput, path: ScopedExpr) -> bool:
    facts, site = omission.coverage.facts, omission.site
    same = facts.effects.value_numbers.of
    if str(same(path)) == site.place.name:
        return True
    beside = (file_io.written_path(path.scope, call) for _, call in path.scope.statement_index.calls)
    written = [*files_written(facts.resolver, site), *(path.to(node) for node in beside if node)]
    own = components(facts.resolver, path)
    return any(same(other) == same(path) or (own and own == components(facts.resolver, other)) for other in written)


def is_content_checked(omission: MissingInput) -> bool:
    coverage, site = omission.coverage, omission.site
    checked: DependenceSet = merge(dict(coverage.key), coverage.hit.validated)
    for expr in _deciding(omission):
        merge(checked, (coverage.dependencies if isinstance(site, FileSite) else coverage.facts.dependencies).of(expr))
    same, needed = coverage.facts.effects.value_numbers.of, _pattern(omission, omission.use)
    own = {site.place.name, *(str(same(path)) for path in (site.backing.location if site.backing else ()))}
    for read, path in checked.items():
        if read.input.kind == "file" and str(same(path)) not in own:
            held = _pattern(omission, path)
            is_record = isinstance(site, FileSite) and is_written(omission, path)
            if not is_record and (not held or not needed or not _differ(held, needed)):
                return True
    return False


def _differ(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Only written-out components tell two paths apart."""
    return any(a != b and "{" not in a + b for a, b in zip(one, other, strict=False))


def _deciding(omission: MissingInput) -> list[ScopedExpr]:
    """The tests that a hit has to pass: the guard's, those within it, and earlier ones that drop the entry."""
    site = omission.site
    store = last_name(site.lookup.store.node)
    found = [version.current for version in version_fields(site)]
    for branch in tests_before_work(site):
        is_earlier = bool(site.guard and branch.lineno < site.guard.lineno)
        mentioned = (last_name(node) for each in branch.body for node in ast.walk(each)) if is_earlier else ()
        if branch is site.guard or store in mentioned:
            found.append(ScopedExpr(branch.test, site.function))
    shared = set(flatten(site.shared))
    for inner in flatten(site.hit):
        if isinstance(inner, ast.If) and inner not in shared and terminates(inner.body):
            found.append(ScopedExpr(inner.test, site.function))
    return found


def has_named_fingerprint(omission: MissingInput) -> bool:
    """Whether a name in the key, or in a test of the hit, says that it stands for the content."""
    site, coverage = omission.site, omission.coverage
    if any(ends_in(read.input.last_name, FINGERPRINTS) for read in (*coverage.key, *coverage.hit.validated)):
        return True
    for expr in (*site.key, *_deciding(omission)):
        parts = (expr.to(node).resolved() for node in ast.walk(expr.resolved().node) if isinstance(node, ast.expr))
        for part in parts if expr.resolved().scope is expr.scope else ():
            if isinstance(call := part.node, ast.Call) and _is_unseen_digest(omission, part, call):
                return True
    return False


def _is_unseen_digest(omission: MissingInput, expr: ScopedExpr, call: ast.Call) -> bool:
    """A function out of sight, such as `file_hash(path)`, which may well open the file that it is given."""
    name = last_name(call.func)
    if not says(name, FINGERPRINTS) or name == "hash" or expr.scope.qualify(call.func).startswith("hashlib."):
        return False
    return bool(arguments(call)) and not omission.coverage.facts.resolver.call(expr.scope, call)


def path_sources(omission: MissingInput) -> list[AccessPath]:
    reads = omission.coverage.dependencies.of(omission.use)
    return [read.input for read in reads if read.input.kind in ("parameter", "option") and read.role < Role.TEST]


def is_rewritten(omission: MissingInput) -> bool:
    """Whether the project writes the file, and leaves an entry in memory in place."""
    site = omission.site
    if site.lifetime == "disk":
        return False
    is_picked = any(not source.is_receiver for source in path_sources(omission))
    writes = file_writers(omission) or (file_writers(omission, far=True) if is_picked else [])
    return any(not _saves_the_entry(omission, write.scope) for write in writes)


def _saves_the_entry(omission: MissingInput, writer: Scope) -> bool:
    """Whether what a function writes is the cached object, which it has from the store or from the cached function."""
    site = omission.site
    if isinstance(site, SlotSite) and any(
        last_name(n) == store_name(site) for e in work(writer.body) for n in ast.walk(e)
    ):
        return True
    index = writer.statement_index
    loaded = (
        name for name, values in index.assigned.items() if site.function.name in map(last_name, map(unwrap, values))
    )
    updated = {last_name(call.func.value) for _, call in index.calls if isinstance(call.func, ast.Attribute)}
    return any(name in index.written or name in updated for name in loaded)


def has_spare_argument(omission: MissingInput) -> bool:
    """Whether a cached function takes an argument that it never uses, which can only be there to key it."""
    site = omission.site
    if not site.decoration or site.decoration.option:
        return False
    used = {node.id for each in site.function.body for node in ast.walk(each) if isinstance(node, ast.Name)}
    return bool(site.function.parameters.keys() - used - site.decoration.declared - {site.function.receiver})
