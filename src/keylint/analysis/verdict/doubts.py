"""Signs that an input is left out on purpose. Each keeps its finding behind `--strict`."""

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.models.vocabulary import is_idempotency_key
from keylint.analysis.verdict.evidence import Evidence, Weight

UNDERSCORED = Evidence(
    "underscored", Weight.CAPS, "its underscore keeps it out of the key, on purpose or only because it cannot be hashed"
)
REPLAY = Evidence("replay", Weight.CAPS, "the key is a client's mark for a repeat, which is to get the first answer")
CASE_FOLDED = Evidence("case-folded", Weight.CAPS, "the key only drops its case, which is mostly meant not to count")


def doubt(omission: MissingInput) -> Evidence | None:
    decoration = omission.site.decoration
    if decoration and decoration.row.skips_underscored and omission.input.name.startswith("_"):
        return UNDERSCORED
    if any(is_idempotency_key(read.input.last_name) for read in omission.coverage.key):
        return REPLAY
    is_folded = omission.kind == "lossy" and all(read.projection == "case" for read in omission.in_key)
    return CASE_FOLDED if is_folded else None
