"""Is a write under another key than the lookup's a slip, or is the entry filed elsewhere on purpose?"""

import ast

from keylint.analysis.coverage.mismatches import Mismatch
from keylint.analysis.facts import Facts
from keylint.analysis.models import cache_libraries
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.syntax import among, dotted, last_name, within
from keylint.analysis.sites.hits import HitPath
from keylint.analysis.sites.key_components import parts
from keylint.analysis.sites.site import StampSite
from keylint.analysis.verdict.evidence import Evidence, Weight
from keylint.analysis.verdict.purposes import is_named_cache

TAKEN_OVER = Evidence("key-taken-over", Weight.PROVES, "the key's name gets another value between lookup and write")
_EXTRA = Evidence("extra-entry", Weight.ACCEPTS, "the function also stores under the one key or looks up the other")
_BULK = Evidence("filled-in-bulk", Weight.ACCEPTS, "a miss stores many entries, each under its own key")
_PASSED_ON = Evidence("passed-on", Weight.ACCEPTS, "a helper spells the same key, from what is passed on to it")
_OWN_IDENTITY = Evidence("own-identity", Weight.ACCEPTS, "the entry is stored under fields of the value that was found")
_NO_MEMO = Evidence("entry-unused", Weight.ACCEPTS, "a hit does not stand in for the work")
_UNRELATED = Evidence("unrelated-keys", Weight.ACCEPTS, "the two keys share nothing, so these are different entries")
_PART_LOST = Evidence("part-lost", Weight.SUPPORTS, "one key is the other with a part left out, or in another order")
_CLOBBERED = Evidence("key-clobbered", Weight.SUPPORTS, "a name in the key gets an unrelated value before the write")


def mismatch_evidence(facts: Facts, mismatch: Mismatch) -> list[Evidence]:
    site, write, only_read, only_written, takeover, is_extra = mismatch
    hit = HitPath(site, facts.dependencies)
    if is_extra:
        return [_EXTRA]
    # A count of uses inside the entry does not make a memo any less of one.
    is_memo = hit.is_returned or (hit.is_used and not hit.is_added_to and is_named_cache(site))
    if takeover and not takeover.is_by_loop:
        if among(write.node, site.hit) and site.guard not in site.miss:
            return [_NO_MEMO]
        if all(_is_field_of_value(part, mismatch) for part in only_written) and only_written:
            return [_OWN_IDENTITY]
    if takeover and is_memo and (takeover.is_whole_key or takeover.is_by_loop):
        return [TAKEN_OVER]
    if not hit.is_returned or hit.is_added_to:
        return [_NO_MEMO]
    if not takeover and (_is_in_own_loop(mismatch) or _is_batch(facts, write.expr.node)):
        return [_BULK]
    is_spelled_alike = [part.text for part in only_read] == [part.text for part in only_written]
    if not takeover and only_read and is_spelled_alike and (write.expr.call_stack or site.lookup.expr.call_stack):
        return [_PASSED_ON]
    if only_read and only_written and all(_is_field_of_value(part, mismatch) for part in only_written):
        return [_OWN_IDENTITY]
    if isinstance(site, StampSite) and only_read and only_written:
        return []
    if write.expr.call_stack and all(isinstance(part.node, ast.Constant) for part in only_read + only_written):
        return [_UNRELATED]
    if not only_read or not only_written:
        is_spelled_out = not isinstance(write.expr.node, ast.Call) or len(write.key) == len(site.key)
        callees = [
            [last_name(node) for expr in key if isinstance(node := expr.resolved().node, ast.Call)]
            for key in (site.key, write.key)
        ]
        return [_PART_LOST] if is_spelled_out and callees[0] == callees[1] else [_UNRELATED]

    def inputs(exprs: list[ScopedExpr]) -> set[object]:
        return {read.input.root for read in facts.dependencies.of_all(exprs) if read.input.kind == "parameter"}

    shares_a_part = len(parts(site.key)) > len(only_read)
    if is_spelled_alike:
        definitions = [part.definition() for part in only_written]
        origins = [origin for definition in definitions if definition for origin in definition.origins()]
        constants = any(isinstance(origin.value, ast.Constant) for origin in origins)
        return [_CLOBBERED] if constants and shares_a_part else []
    return [] if shares_a_part or inputs(only_read) & inputs(only_written) else [_UNRELATED]


def _is_batch(facts: Facts, write: ast.expr) -> bool:
    offers = cache_libraries.offering(facts.project.conventions, "writes", last_name(write))
    return isinstance(write, ast.Call) and any(signature.is_batch for signature in offers.values())


def _is_in_own_loop(mismatch: Mismatch) -> bool:
    """Whether the write's key comes from the target of a loop that runs after the lookup."""
    write, lookup = mismatch.write.expr, mismatch.site.node
    tree = write.scope.statement_tree
    loops = [each for each in tree.outwards(tree.statement_of(write.node)) if isinstance(each, ast.For | ast.AsyncFor)]
    later = [loop for loop in loops if write.scope is not mismatch.site.function or not within(lookup, loop)]
    bound = {node.id for loop in later for node in ast.walk(loop.target) if isinstance(node, ast.Name)}
    spelled = (
        node for part in mismatch.only_written for step in part.definition_chain() for node in ast.walk(step.node)
    )
    return any(dotted(node) in bound for node in spelled)


def _is_field_of_value(part: ScopedExpr, mismatch: Mismatch) -> bool:
    field = part.resolved()
    holder = field.node
    while isinstance(holder, ast.Attribute | ast.Subscript):
        holder = holder.value
    values = {value.resolved().node for value in mismatch.write.value}
    names = {dotted(value.node) for value in mismatch.write.value if value.scope is field.scope}
    return isinstance(field.node, ast.Attribute) and (
        field.to(holder).resolved().node in values or dotted(holder) in names - {""}
    )
