"""Turns what is known of a missing input into evidence: a proof if there is one, or else its weighed features."""

from collections.abc import Iterable, Mapping

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.verdict.evidence import Evidence, Weight
from keylint.analysis.verdict.features import arguments, changes, contents, parts, sites, words
from keylint.analysis.verdict.features.base import AGAINST, Feature
from keylint.analysis.verdict.weights import BASE, FLOOR, WEIGHTS

FEATURES = {
    each.name: each for module in (sites, arguments, parts, changes, contents, words) for each in module.feature
}

_UNLIKELY = Evidence("unlikely", Weight.ACCEPTS, "omissions with these features are almost never faults")
_NOTHING_ON_THE_INPUT = Evidence("no-sign", Weight.CAPS, "nothing about the input itself suggests that it matters")
_NOT_SEEN_TO_VARY = Evidence("not-seen-to-vary", Weight.CAPS, "nothing in view changes it while the program runs")
_MOSTLY_CONSTANT = ("KEY207", "KEY402")
"""Settings and files mostly stay as they are for the life of a process."""


def features_of(omission: MissingInput) -> tuple[str, ...]:
    """The names of all that apply."""
    return tuple(name for name, each in FEATURES.items() if omission.kind in each.kinds and each.applies(omission))


def counted(names: Iterable[str]) -> list[Feature]:
    """Beside a witness, a word in a name does not count against a finding."""
    found = [FEATURES[name] for name in names]
    has_witness = any(each.nature == "witness" for each in found)
    return [each for each in found if not (has_witness and each.nature == "word" and each.sign == AGAINST)]


def weighed(
    code: str,
    names: Iterable[str],
    base: Mapping[str, int] = BASE,
    weights: Mapping[str, int] = WEIGHTS,
    floor: int = FLOOR,
) -> list[Evidence]:
    """The rule's base rate and each feature's weight, with what follows from their sum."""
    features = counted(names)
    found = [
        Evidence("base-rate", base[code], f"this is where {code} starts"),
        *(Evidence(each.name, weights[each.name], each.reason) for each in features),
    ]
    total, has_witness = sum(piece.weight for piece in found), any(each.nature == "witness" for each in features)
    # Saved work that reads a file of its own is the bug that KEY401 is for, however unlikely it looks.
    is_kept = has_witness or (code == "KEY401" and all(each.name != "fixed-path" for each in features))
    if total < floor and not is_kept:
        return [*found, _UNLIKELY]
    if code in _MOSTLY_CONSTANT and not has_witness:
        return [*found, _NOT_SEEN_TO_VARY]
    # That saved work reads a file is in itself about the input.
    is_supported = code == "KEY401" or any(each.nature != "site" and each.sign != AGAINST for each in features)
    return found if is_supported or total < Weight.SUPPORTS else [*found, _NOTHING_ON_THE_INPUT]
