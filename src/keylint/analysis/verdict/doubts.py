"""Signs that an input is left out on purpose. Each keeps its finding behind `--strict`."""

import ast

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import Role
from keylint.analysis.models.vocabulary import CHECKING, DOWNLOADING, is_idempotency_key, says, starts_with
from keylint.analysis.semantic.syntax import calls_in, last_name
from keylint.analysis.sites.own_decorators import decorator_source
from keylint.analysis.sites.site import FileSite
from keylint.analysis.verdict.evidence import Evidence, Weight
from keylint.analysis.verdict.inputs import is_by_id, is_container_by_id

UNDERSCORED = Evidence(
    "underscored", Weight.CAPS, "its underscore keeps it out of the key, on purpose or only because it cannot be hashed"
)
REPLAY = Evidence("replay", Weight.CAPS, "the key is a client's mark for a repeat, which is to get the first answer")
CASE_FOLDED = Evidence("case-folded", Weight.CAPS, "the key only drops its case, which is mostly meant not to count")
VERIFIED = Evidence("verified", Weight.CAPS, "the project's decorator checks something before it uses an entry")
BY_ID = Evidence("by-id", Weight.CAPS, "an object that is keyed by its `id` mostly outlives the entry")
FETCHED = Evidence("fetched", Weight.CAPS, "the work downloads or unpacks, so the file is mostly its own, and fixed")


def doubt(omission: MissingInput) -> Evidence | None:
    decoration = omission.site.decoration
    if decoration and decoration.row.skips_underscored and omission.input.name.startswith("_"):
        return UNDERSCORED
    if any(is_idempotency_key(read.input.last_name) for read in omission.coverage.key):
        return REPLAY
    if omission.kind == "state" and _is_verified_by_decorator(omission):
        return VERIFIED
    if omission.kind == "content" and _fetches(omission):
        return FETCHED
    if omission.kind == "lossy" and is_by_id(omission) and not is_container_by_id(omission):
        return BY_ID
    held = [read for read in omission.in_key if read.role < Role.TEST]
    is_folded = omission.kind == "lossy" and held and all(read.projection == "case" for read in held)
    return CASE_FOLDED if is_folded else None


def _is_verified_by_decorator(omission: MissingInput) -> bool:
    source = decorator_source(omission.coverage.facts.resolver, omission.site)
    calls = (node for function in source for node in ast.walk(function.node) if isinstance(node, ast.Call))
    return any(starts_with(last_name(call), CHECKING) for call in calls)


def _fetches(omission: MissingInput) -> bool:
    calls = calls_in(omission.site.miss) if isinstance(omission.site, FileSite) else ()
    return any(says(last_name(call), DOWNLOADING) for call in calls)
