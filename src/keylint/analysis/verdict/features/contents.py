"""Features of a file that a value was made from: can it change while the entry lasts?"""

import ast

from keylint.analysis.coverage.file_writers import file_writers
from keylint.analysis.coverage.invalidation import store_name
from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import AccessPath, Role
from keylint.analysis.dataflow.inliner import pattern
from keylint.analysis.semantic.scopes import Scope
from keylint.analysis.semantic.syntax import arguments, dotted, is_logging, last_name, unwrap, work
from keylint.analysis.sites.lookups import tested_path
from keylint.analysis.sites.site import SlotSite
from keylint.analysis.verdict.features.base import AGAINST, FOR, Features

feature = Features("input", "content")


def _path_sources(omission: MissingInput) -> list[AccessPath]:
    reads = omission.coverage.dependencies.of(omission.use)
    return [read.input for read in reads if read.input.kind in ("parameter", "option") and read.role < Role.TEST]


@feature(FOR, "the project writes that file and leaves the entry in place", nature="witness")
def written_here(omission: MissingInput) -> bool:
    site = omission.site
    if site.lifetime == "disk":
        return False
    is_picked = any(not source.is_receiver for source in _path_sources(omission))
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


@feature(FOR, "what picks the entry also picks the file, so the file is what the result is about")
def picked_by_key(omission: MissingInput) -> bool:
    keyed = [read.input for read in omission.coverage.key]
    own = (source for source in _path_sources(omission) if not source.is_receiver)
    return any(held.holds(source) or source.holds(held) for source in own for held in keyed)


@feature(AGAINST, "it is one fixed file, such as a configuration")
def fixed_path(omission: MissingInput) -> bool:
    return all(source.is_receiver for source in _path_sources(omission))


@feature(AGAINST, "the work makes the path, or hands it to a call first, and so may make the file")
def made_on_the_way(omission: MissingInput) -> bool:
    use, made = omission.use, omission.use.resolved()
    if omission.site.lifetime != "disk":
        return False
    if isinstance(made.node, ast.Call) and not pattern(omission.coverage.facts.resolver, use):
        return True
    earlier = (call for statement, call in use.scope.statement_index.calls if statement.lineno < use.node.lineno)
    handed = (call for call in earlier if not is_logging(call) and not tested_path(call) and len(arguments(call)) > 1)
    return isinstance(use.node, ast.Name) and any(dotted(n) == use.node.id for call in handed for n in arguments(call))


@feature(AGAINST, "the cached function takes an argument that it never uses, which is there to key it", nature="site")
def keyed_by_spare_argument(omission: MissingInput) -> bool:
    site = omission.site
    if not site.decoration or site.decoration.option:
        return False
    used = {node.id for each in site.function.body for node in ast.walk(each) if isinstance(node, ast.Name)}
    return bool(site.function.parameters.keys() - used - site.decoration.declared - {site.function.receiver})
