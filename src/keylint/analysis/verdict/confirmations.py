"""Proofs from the source that two calls collide. Each one makes a default finding, whatever the features say."""

from keylint.analysis.coverage.counters import own_counter, stamp_counters
from keylint.analysis.coverage.invalidation import invalidations, learned, store_name
from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import Role
from keylint.analysis.sites.site import FlagSite
from keylint.analysis.verdict.evidence import Evidence, Weight
from keylint.analysis.verdict.file_checks import is_rewritten
from keylint.analysis.verdict.inputs import is_variadic
from keylint.analysis.verdict.purposes import has_check

CHECKED_ONCE = Evidence(
    "checked-once", Weight.PROVES, "only the first call's value is checked, and every call's is used"
)
PER_REQUEST = Evidence("varies-by-request", Weight.PROVES, "it differs between requests that share the store")
NOT_COMPARED = Evidence("not-compared", Weight.PROVES, "the key is an object whose equality skips a field that is read")
COUNTED_APART = Evidence(
    "counted-apart", Weight.PROVES, "the stamp is made of counters, and this change raises another"
)
LEARNED = Evidence("learned-weights", Weight.PROVES, "training changes these weights, and nothing resets the store")
WRITTEN_HERE = Evidence("written-here", Weight.PROVES, "the project writes that file and leaves the entry in place")


def confirmation(omission: MissingInput) -> Evidence | None:
    tests = (
        (CHECKED_ONCE, _is_checked_once),
        (PER_REQUEST, _varies_by_request),
        (NOT_COMPARED, _is_not_compared),
        (COUNTED_APART, _is_counted_apart),
        (LEARNED, _is_learned),
        (WRITTEN_HERE, _is_written_here),
    )
    return next((proof for proof, holds in tests if holds(omission)), None)


def _is_checked_once(omission: MissingInput) -> bool:
    """A hit only skips the check, and goes on to use the input."""
    coverage, site = omission.coverage, omission.site
    if omission.kind != "parameter" or not isinstance(site, FlagSite) or not has_check(coverage):
        return False
    if is_variadic(omission) or len(site.hit) > len(site.shared) or site.lifetime == "closure":
        return False
    others = sum(other.kind == "parameter" for other in coverage.omissions)
    return others <= 2 and any(omission.input.holds(read.input) for read in coverage.hit.afterwards)


def _varies_by_request(omission: MissingInput) -> bool:
    found = omission.ambient
    if not found or not found.varies or not found.per_request:
        return False
    is_framework = found.description not in ("context variable", "thread-local")
    return min(omission.roles) < Role.NOT_IN_RESULT and (found.is_identity or is_framework)


def _is_not_compared(omission: MissingInput) -> bool:
    if omission.kind != "field" or len(omission.input.path) != 1 or Role.NOT_IN_RESULT in omission.roles:
        return False
    # A private field is mostly worked out from those that are compared.
    if not omission.input.path[0].startswith(".") or omission.input.path[0].startswith("._"):
        return False
    site = omission.site
    whole = omission.coverage.dependencies.of_all(site.key)
    return any(read.input == omission.input.root and read.role <= Role.PART and not read.projection for read in whole)


def _is_counted_apart(omission: MissingInput) -> bool:
    state = omission.coverage.state if omission.kind == "state" else None
    if not state or not stamp_counters(omission.coverage):
        return False
    return bool(own_counter(state, invalidations(omission).unanswered(omission)))


def _is_learned(omission: MissingInput) -> bool:
    if omission.kind != "state" or not learned(omission):
        return False
    writes = invalidations(omission).state_of(omission).later_changes(store_name(omission.site))
    return not any(write.kind == "reset" for write in writes)


def _is_written_here(omission: MissingInput) -> bool:
    return omission.kind == "content" and is_rewritten(omission)
