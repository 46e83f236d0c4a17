"""The value was made from a file. Can that file change while the entry lasts?"""

import ast

from keylint.analysis.coverage.file_inputs import files_written, reader_of
from keylint.analysis.coverage.file_writers import file_writers
from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import DependenceSet, Role, merge
from keylint.analysis.dataflow.inliner import components, pattern
from keylint.analysis.models import file_io
from keylint.analysis.models.vocabulary import FOLDERS, ends_in, says
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import (
    among,
    arguments,
    flatten,
    is_logging,
    last_name,
    string,
    terminates,
    unwrap,
    work,
)
from keylint.analysis.sites.lookups import tested_path
from keylint.analysis.sites.site import FileSite, FlagSite, Site, SlotSite, StampSite
from keylint.analysis.sites.version_fields import tests_before_work, version_fields
from keylint.analysis.verdict.base import Signals
from keylint.analysis.verdict.evidence import Weight

signal = Signals("content")

_FINGERPRINT = frozenset({"digest", "hash", "checksum", "fingerprint", "mtime", "etag", "sha", "md", "revision"})
_COMPARING = _FINGERPRINT | {"cmp", "samefile"}
_IN_THE_PACKAGE = ("__file__", "importlib.resources", "resource_filename")
_INPUT = frozenset({"source", "src", "input", "inputs", "data", "dataset", "paths", "files"})
_LONGEST_STEP = 40
"""Statements."""
_FETCHING = frozenset({"download", "urlretrieve", "urlopen", "unpack", "unzip", "untar", "extractall"})
_NOT_ON_DISK = frozenset({"BytesIO", "StringIO"})


def is_on_disk(site: Site) -> bool:
    return isinstance(site, FileSite) or bool(site.library and site.library.outside_process)


def _pattern(omission: MissingInput, path: ScopedExpr) -> tuple[str, ...]:
    return pattern(omission.coverage.facts.resolver, path)


@signal(Weight.ACCEPTS, "what is opened is an object in memory, not a file")
def not_a_path(omission: MissingInput) -> bool:
    reads = omission.coverage.dependencies.of(omission.use)
    is_self = any(read.input.is_receiver and not read.input.path and not read.role for read in reads)
    return is_self or last_name(omission.use.resolved().node) in _NOT_ON_DISK


@signal(Weight.ACCEPTS, "the file lies in the package itself")
def packaged_data(omission: MissingInput) -> bool:
    resolver = omission.coverage.facts.resolver
    globals_read = (read.input for read in omission.coverage.dependencies.of(omission.use) if read.input.owner)
    made = [
        expr.text for each in globals_read if each.owner for expr in resolver.values(each.owner, ast.Name(each.name))
    ]
    spelled = " ".join(
        [*made, *_pattern(omission, omission.use), *(expr.text for expr in omission.use.definition_chain())]
    )
    return any(word in spelled for word in _IN_THE_PACKAGE) and not file_writers(omission)


@signal(Weight.ACCEPTS, "it is one fixed file, read once for each run or object, and nothing here writes it")
def fixed_path(omission: MissingInput) -> bool:
    reads = omission.coverage.dependencies.of(omission.use)
    varies = any(read.input.kind == "parameter" and not read.input.is_receiver for read in reads)
    return not varies and not is_on_disk(omission.site) and not file_writers(omission)


@signal(Weight.ACCEPTS, "the file is the store itself, or is made by the same work")
def own_output(omission: MissingInput) -> bool:
    return _is_written(omission, omission.use)


def _is_written(omission: MissingInput, path: ScopedExpr) -> bool:
    facts, site = omission.coverage.facts, omission.site
    same = facts.accesses.value_numbers.of
    if str(same(path)) == site.place.name:
        return True
    beside = (file_io.written_path(path.scope, call) for _, call in path.scope.statement_index.calls)
    written = [*files_written(facts.resolver, site), *(path.to(node) for node in beside if node)]
    own = components(facts.resolver, path)
    return any(same(other) == same(path) or (own and own == components(facts.resolver, other)) for other in written)


@signal(Weight.ACCEPTS, "the work only looks at the file's size or age, or holds it to a known checksum")
def content_is_beside_the_point(omission: MissingInput) -> bool:
    if not isinstance(omission.site, FileSite):
        return False
    reader = reader_of(omission.use)
    if reader and file_io.is_stamp(reader):
        return True
    refusals = (s for s in flatten(omission.site.miss) if isinstance(s, ast.If) and isinstance(s.body[-1], ast.Raise))
    return any(says(last_name(node), _FINGERPRINT) for refusal in refusals for node in ast.walk(refusal.test))


@signal(Weight.ACCEPTS, "the file is added to on every call, and the test only starts it off")
def is_a_log(omission: MissingInput) -> bool:
    site, same = omission.site, omission.coverage.facts.accesses.value_numbers.of
    opened = (file_io.appended_path(site.function, call) for _, call in site.function.statement_index.calls)
    paths = (ScopedExpr(path, site.function) for path in opened if path and among(path, site.hit))
    return isinstance(site, FileSite) and any(str(same(path)) == site.place.name for path in paths)


@signal(Weight.ACCEPTS, "the key, or a test before a hit counts, takes in the file's content or stamp")
def content_checked(omission: MissingInput) -> bool:
    coverage, site = omission.coverage, omission.site
    checked: DependenceSet = merge(dict(coverage.key), coverage.hit.validated)
    for expr in _deciding(omission):
        merge(checked, (coverage.dependencies if isinstance(site, FileSite) else coverage.facts.dependencies).of(expr))
    same, needed = coverage.facts.accesses.value_numbers.of, _pattern(omission, omission.use)
    for read, path in checked.items():
        if read.input.kind == "file" and str(same(path)) != site.place.name:
            held = _pattern(omission, path)
            is_record = isinstance(site, FileSite) and _is_written(omission, path)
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


@signal(Weight.ACCEPTS, "the key holds something whose name says that it stands for the content")
def fingerprinted(omission: MissingInput) -> bool:
    site, coverage = omission.site, omission.coverage
    if any(ends_in(read.input.last_name, _FINGERPRINT) for read in (*coverage.key, *coverage.hit.validated)):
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
    if not says(name, _COMPARING) or name == "hash" or expr.scope.qualify(call.func).startswith("hashlib."):
        return False
    return bool(arguments(call)) and not omission.coverage.facts.resolver.call(expr.scope, call)


@signal(Weight.ACCEPTS, "the cached function takes an argument that it never uses, which is there to key it")
def keyed_by_spare_argument(omission: MissingInput) -> bool:
    site = omission.site
    if not site.decoration or site.decoration.option:
        return False
    used = {node.id for each in site.function.body for node in ast.walk(each) if isinstance(node, ast.Name)}
    return bool(site.function.parameters.keys() - used - site.decoration.declared - {site.function.receiver})


@signal(Weight.ACCEPTS, "the test is about what kind of path was given, not about finished work")
def no_marker(omission: MissingInput) -> bool:
    site = omission.site
    if not isinstance(site, FileSite):
        return False
    statements = (statement.value for statement in flatten(site.hit) if isinstance(statement, ast.Expr))
    complains = any(is_logging(unwrap(node)) and last_name(unwrap(node)) == "error" for node in statements)
    return complains or not any(map(_saves, (write.expr for write in site.writes)))


def _saves(write: ScopedExpr) -> bool:
    """As opposed to a call that was merely handed the path."""
    call = write.node
    if not isinstance(call, ast.Call):
        return False
    return bool(
        file_io.written_path(write.scope, call) or file_io.saved_path(write.scope, call) or file_io.may_save(call)
    )


@signal(Weight.ACCEPTS, "a flag marks a step of setting up, not a result")
def read_for_its_effect(omission: MissingInput) -> bool:
    return isinstance(omission.site, FlagSite | StampSite) and not file_writers(omission)


@signal(Weight.CAPS, "a file that is only copied when absent is a default, which later edits are meant to keep")
def seeds_a_default(omission: MissingInput) -> bool:
    site = omission.site
    calls = {last_name(unwrap(node)) for node in work(site.miss) if isinstance(unwrap(node), ast.Call)}
    is_copy = any(name.startswith("copy") for name in calls)
    return isinstance(site, FileSite) and is_copy and not omission.coverage.hit.is_used


@signal(Weight.CAPS, "the path comes from work out of sight, which may make the file anew")
def path_from_work(omission: MissingInput) -> bool:
    site = omission.site
    made = omission.use.resolved()
    is_made_here = isinstance(made.node, ast.Call) and isinstance(made.scope, Function)
    return is_on_disk(site) and is_made_here and not _pattern(omission, omission.use)


@signal(Weight.CAPS, "the file is not picked by what picks the result, so it may be a setting or a by-product")
def not_the_subject(omission: MissingInput) -> bool:
    site, coverage = omission.site, omission.coverage
    if not is_on_disk(site):
        return False
    reads = coverage.dependencies.of(omission.use)
    sources = [read.input for read in reads if read.input.kind == "parameter" and read.role < Role.TEST]
    is_picked = any(held.input.holds(source) or source.holds(held.input) for source in sources for held in coverage.key)
    is_given = any(not source.is_receiver and says(source.last_name, _INPUT | FOLDERS) for source in sources)
    is_fixed_name = not any(read.input.kind == "parameter" for read in coverage.key)
    return len(omission.use.call_stack) > 2 or not (
        is_picked or is_given or (is_fixed_name and not omission.use.call_stack and sources)
    )


@signal(Weight.CAPS, "the work hands that path to a call before reading it, which may be what makes the file")
def made_on_the_way(omission: MissingInput) -> bool:
    site, use = omission.site, omission.use
    if not isinstance(site, FileSite) or not isinstance(use.node, ast.Name):
        return False
    earlier = (call for statement, call in use.scope.statement_index.calls if statement.lineno < use.node.lineno)
    handed = (call for call in earlier if not is_logging(call) and not tested_path(call) and len(arguments(call)) > 1)
    return any(last_name(node) == use.node.id for call in handed for node in arguments(call))


@signal(Weight.CAPS, "the test is one step of a long function and gives it no result, so it may be about anything")
def one_step_of_many(omission: MissingInput) -> bool:
    site = omission.site
    return (
        isinstance(site, FileSite)
        and len(site.function.statements) > _LONGEST_STEP
        and not omission.coverage.hit.is_returned
    )


@signal(Weight.CAPS, "the object keeps its one file in memory, and mostly saves that very copy")
def own_file(omission: MissingInput) -> bool:
    site = omission.site
    if not isinstance(site, SlotSite) or is_on_disk(site):
        return isinstance(site, FlagSite)
    store = last_name(site.lookup.store.node)
    saved = (node for write in file_writers(omission) for each in work(write.scope.body) for node in ast.walk(each))
    return any(last_name(node) == store for node in saved)


@signal(Weight.CAPS, "the writer changes the cached object in place, and saves that")
def writes_through(omission: MissingInput) -> bool:
    loader = omission.site.function.name
    for write in () if is_on_disk(omission.site) else file_writers(omission):
        statement_index = write.scope.statement_index
        loaded = [
            name for name, values in statement_index.assigned.items() if any(_calls(value, loader) for value in values)
        ]
        updated = {
            last_name(call.func.value) for _, call in statement_index.calls if isinstance(call.func, ast.Attribute)
        }
        if any(name in statement_index.written or name in updated for name in loaded):
            return True
    return False


@signal(Weight.CAPS, "the function downloads or unpacks files, so the one that it reads is likely to be fixed")
def reads_a_download(omission: MissingInput) -> bool:
    site = omission.site
    if not isinstance(site, FileSite):
        return False
    nodes = [node for each in work(site.function.body) for node in ast.walk(each)]
    has_url = any(string(node).startswith(("http://", "https://", "ftp://")) for node in nodes)
    return has_url or any(isinstance(node, ast.Call) and says(last_name(node), _FETCHING) for node in nodes)


@signal(Weight.ACCEPTS, "what is stored is the open file, not what it holds")
def stores_the_handle(omission: MissingInput) -> bool:
    return all(last_name(expr.resolved().node) == "open" for expr in omission.site.value)


def _calls(node: ast.expr, name: str) -> bool:
    return isinstance(unwrap(node), ast.Call) and last_name(unwrap(node)) == name


@signal(Weight.CAPS, "entries of such a store mostly expire, which bounds how long one is stale")
def may_expire(omission: MissingInput) -> bool:
    library = omission.site.library
    return bool(library and library.outside_process and library.package not in file_io.LASTING_STORES)


@signal(Weight.SUPPORTS, "the stored result outlasts the program, and so any edit of the file")
def outlasts_the_run(omission: MissingInput) -> bool:
    return is_on_disk(omission.site)


@signal(Weight.SUPPORTS, "the project writes that file and leaves the entry in place")
def written_here(omission: MissingInput) -> bool:
    return not is_on_disk(omission.site) and bool(file_writers(omission) or file_writers(omission, far=True))
