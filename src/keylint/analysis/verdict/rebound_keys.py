"""The evidence that a rebound key parameter is a fault, and which missing inputs such a fault explains."""

import ast
from typing import NamedTuple

from keylint.analysis.coverage.mismatches import Mismatch, mismatch_of
from keylint.analysis.dataflow.access_paths import AccessPath, taint_source
from keylint.analysis.facts import Facts
from keylint.analysis.rebound.cuts import Cut, cut_of
from keylint.analysis.rebound.overwrites import Caller, callers, lookup_with_new_key
from keylint.analysis.rebound.rebinding import Rebinding, rebindings
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.syntax import is_empty, targets
from keylint.analysis.sites.site import Site
from keylint.analysis.verdict.disagreement import TAKEN_OVER, mismatch_evidence
from keylint.analysis.verdict.evidence import Evidence, Weight, judge

LOOKED_UP = Evidence("looked-up", Weight.SUPPORTS, "the new value finds or stores an entry in the caller's key's place")
REBUILT_WITH_LESS = Evidence("rebuilt-with-less", Weight.SUPPORTS, "a caller builds the same key from more inputs")
CONSTANT = Evidence("constant", Weight.DOUBTS, "a fixed key is chosen on purpose, to give all callers one entry")


class Overwrite(NamedTuple):
    """A key parameter that is assigned before it is read."""

    rebinding: Rebinding
    lookup: ast.expr | None
    """Where the new value finds or stores an entry."""
    callers: list[Caller]
    evidence: list[Evidence]

    @property
    def lost(self) -> list[str]:
        """The inputs of the callers' keys that the new key lacks."""
        return list(dict.fromkeys(lost for caller in self.callers for lost in caller.lost))


def overwritten_keys(facts: Facts) -> list[Overwrite]:
    return [_overwrite(facts, rebinding) for rebinding in facts.once(rebindings) if rebinding.overwrites]


def cut_keys(facts: Facts) -> dict[Rebinding, Cut | None]:
    """Every other rebound key parameter, with the cut that a memo then uses, if there is one."""
    return {each: cut_of(facts, each) for each in facts.once(rebindings) if not each.overwrites}


def lost_keys(facts: Facts) -> dict[Rebinding, Mismatch]:
    """The key parameters whose first rebinding makes a memo store its entry under the wrong key."""
    found: dict[Rebinding, Mismatch] = {}
    for rebinding, cut in facts.once(cut_keys).items():
        for site in () if cut else facts.sites_in.get(rebinding.function, ()):
            mismatch = mismatch_of(facts, site)
            if not mismatch or not mismatch.takeover or not mismatch.takeover.is_whole_key:
                continue
            is_first = any(each.target is rebinding.bindings[0].node for each in mismatch.takeover.bindings)
            if is_first and TAKEN_OVER in mismatch_evidence(facts, mismatch):
                found.setdefault(rebinding, mismatch)
    return found


def _overwrite(facts: Facts, rebinding: Rebinding) -> Overwrite:
    bindings = [definition.binding for definition in rebinding.overwrites if definition.binding]
    lookup = lookup_with_new_key(facts, rebinding)
    known = callers(facts, rebinding, far=bool(lookup))
    evidence = [LOOKED_UP] if lookup else []
    is_used = rebinding.reads or any(len(targets(binding.statement)) > 1 for binding in bindings)
    if is_used and any(caller.lost and caller.is_rebuilt for caller in known):
        evidence.append(REBUILT_WITH_LESS)
    if all(is_empty(binding.value) for binding in bindings):
        evidence.append(CONSTANT)
    return Overwrite(rebinding, lookup, known, evidence)


def explaining_code(facts: Facts, site: Site, missing: AccessPath | None = None) -> str:
    """KEY101 or KEY102 if mending that finding puts the input in the key; without an input, makes the keys agree."""
    for cut in facts.once(cut_keys).values():
        if cut and cut.site is site and (not missing or _was_cut_off(cut, missing)):
            return "KEY102"
    if not missing and any(mismatch.site is site for mismatch in facts.once(lost_keys).values()):
        return "KEY102"
    for overwrite in facts.once(overwritten_keys):
        is_spoilt = judge(overwrite.evidence) == "high" and _uses_new_key(facts, site, overwrite.rebinding)
        if is_spoilt and (not missing or _was_in_callers_key(facts, overwrite, missing)):
            return "KEY101"
    return ""


def _was_cut_off(cut: Cut, missing: AccessPath) -> bool:
    """A local input is a piece of what the key was split into."""
    return missing.kind == "local" or missing.name in (cut.definition.name, *cut.others)


def _uses_new_key(facts: Facts, site: Site, rebinding: Rebinding) -> bool:
    new_key = taint_source("new key")
    # In `key = other = value`, the other name holds the new key too.
    values = (definition.value for definition in rebinding.overwrites if definition.value)
    tracking = facts.dependencies.with_sources(dict.fromkeys((*rebinding.overwrites, *values), new_key), opaque=True)
    keys = (key for access in (site.lookup, *site.writes) for key in (*access.key, *access.place.keys))
    return any(read.input.root == new_key for read in tracking.of_all(keys))


def _was_in_callers_key(facts: Facts, overwrite: Overwrite, missing: AccessPath) -> bool:
    """With no caller's key in view, it may have held anything."""
    if not overwrite.lost or missing.owner is not overwrite.rebinding.function:
        return not overwrite.lost or any(lost.partition(".")[0] == missing.name for lost in overwrite.lost)
    for caller in overwrite.callers:
        given = (ScopedExpr(node, caller.call.caller) for node in caller.call.arguments.get(missing.name, ()))
        roots = {read.input.name for read in facts.dependencies.of_all(given)}
        if any(lost.partition(".")[0] in roots for lost in caller.lost):
            return True
    return False
