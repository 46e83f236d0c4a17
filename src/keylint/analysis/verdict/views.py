"""The key takes something from the argument. Does that stand for the rest?"""

import ast

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import Role
from keylint.analysis.models.vocabulary import IDENTIFIERS, NAMES, ends_in
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.syntax import dotted, last_name, work
from keylint.analysis.verdict.base import Signals
from keylint.analysis.verdict.evidence import Weight

signal = Signals("field", "lossy")


def _keyed_by(omission: MissingInput, vocabulary: frozenset[str]) -> bool:
    is_keyed = any(read.input.path and ends_in(read.input.last_name, vocabulary) for read in omission.in_key)
    return is_keyed and not _is_forwarded_mapping(omission)


def _is_forwarded_mapping(omission: MissingInput) -> bool:
    return any(read.projection == "items" for read in omission.reads)


@signal(Weight.ACCEPTS, "the key holds a field that identifies the object", "field")
def keyed_by_identifier(omission: MissingInput) -> bool:
    return _keyed_by(omission, IDENTIFIERS)


@signal(
    Weight.ACCEPTS, "it is the path of a file that is keyed by its name; what counts is the file's content", "field"
)
def path_keyed_by_name(omission: MissingInput) -> bool:
    files = (other.use.node for other in omission.coverage.omissions if other.kind == "content")
    is_named = any(read.input.path[-1:] in ((".stem",), (".name",)) for read in omission.in_key)
    return is_named and omission.use.text in map(dotted, files)


@signal(Weight.CAPS, "the key holds the object's name, which may well identify it", "field")
def keyed_by_name(omission: MissingInput) -> bool:
    return _keyed_by(omission, NAMES) and len({read.input for read in omission.in_key}) == 1


@signal(Weight.CAPS, "the whole object goes to code out of sight, which may read only what the key holds", "field")
def passed_whole(omission: MissingInput) -> bool:
    return any(omission.input.holds(read.input) for read in omission.in_key) and not _is_forwarded_mapping(omission)


@signal(Weight.CAPS, "the key does not list this field's neighbours, and what it holds may determine the rest", "field")
def neighbours_not_listed(omission: MissingInput) -> bool:
    missing = omission.input
    if missing.kind == "parameter" and not missing.path and _is_forwarded_mapping(omission):
        return False
    listed = {
        read.input.path for read in omission.in_key if read.input.path[:-1] == missing.path[:-1] and not read.projection
    }
    parent = missing._replace(path=missing.path[:-1])
    left_out = [other for other in omission.coverage.omissions if other.kind == "field" and parent.holds(other.input)]
    return not missing.path or len(listed - {()}) < max(2, len(left_out))


@signal(Weight.CAPS, "the entry is constructed from the object, and may well keep it alive", "lossy")
def identity_may_be_held(omission: MissingInput) -> bool:
    calls = (node for each in work(omission.site.miss) for node in ast.walk(each) if isinstance(node, ast.Call))
    constructors = (call for call in calls if last_name(call) == "type" or last_name(call).lstrip("_")[:1].isupper())
    given = (dotted(inner) for node in constructors for inner in ast.walk(node))
    return _by_identity(omission) and not omission.input.is_receiver and omission.input.text in given


@signal(Weight.CAPS, "a private function's callers may know that the names differ", "lossy")
def names_known_to_callers(omission: MissingInput) -> bool:
    return omission.site.function.is_private and names_repeat(omission)


def _by_identity(omission: MissingInput) -> bool:
    return any(read.projection == "id" for read in omission.in_key)


@signal(Weight.ACCEPTS, "the entry keeps the object alive, or dies with it, so its `id` is not used again", "lossy")
def identity_is_pinned(omission: MissingInput) -> bool:
    site = omission.site
    if not _by_identity(omission):
        return False
    is_held = any(read.role <= Role.PART and read.input.holds(omission.input) for read in omission.reads)
    inside = (node for statement in site.function.body for node in ast.walk(statement))
    closures = [node for node in inside if isinstance(node, ast.Lambda | ast.FunctionDef)]
    is_held = is_held or any(dotted(node) == omission.input.text for inner in closures for node in ast.walk(inner))
    text = ast.dump(site.function.node)
    return (
        is_held
        or (site.place.lifetime in ("argument", "closure") and not site.decoration)
        or "'weakref'" in text
        or "'finalize'" in text
    )


@signal(
    Weight.SUPPORTS, "an `id` is given to a new object once the old one is gone, and the store outlives both", "lossy"
)
def identity_is_reused(omission: MissingInput) -> bool:
    return _by_identity(omission) and omission.site.place.lifetime in ("module", "class", "elsewhere", "disk")


@signal(Weight.SUPPORTS, "the key has the mapping's keys, and the value reads its values", "lossy")
def keys_without_values(omission: MissingInput) -> bool:
    return any(read.projection == "iteration" or read.input.path[-1:] == (ELEMENT,) for read in omission.in_key)


@signal(
    Weight.SUPPORTS, "different classes and functions can have one name, and the store is the whole program's", "lossy"
)
def names_repeat(omission: MissingInput) -> bool:
    steps = {read.input.path[-1] for read in omission.in_key if read.input.path}
    is_wide = omission.site.place.lifetime in ("module", "class", "elsewhere", "disk")
    return is_wide and ".__name__" in steps and steps <= {".__name__", ".__class__"}


@signal(Weight.SUPPORTS, "the key has only a stretch or the length of what the value uses whole", "lossy")
def truncated(omission: MissingInput) -> bool:
    sure = [read for read in omission.in_key if not read.conditional] or list(omission.in_key)
    return all(read.projection in ("slice", "len") and not read.input.path for read in sure)
