"""Every omission of a module, with its evidence."""

import ast
from typing import NamedTuple

from keylint.analysis.coverage.key_coverage import KeyCoverage, MissingInput, coverages
from keylint.analysis.coverage.prefilter import may_omit_something
from keylint.analysis.facts import Facts
from keylint.analysis.models.vocabulary import KEY, ends_in, says
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.syntax import arguments, last_name
from keylint.analysis.sites.key_components import parts
from keylint.analysis.verdict.evidence import Evidence, judge
from keylint.analysis.verdict.lookalikes import no_memo
from keylint.analysis.verdict.weigh import evidence

_LOADING = frozenset({"read", "load", "parse"})
_PATHS = frozenset({"path", "file", "filename", "filepath", "fname", "dir", "folder", "directory"})


class Weighed(NamedTuple):
    omission: MissingInput
    evidence: list[Evidence]


def weighed(facts: Facts) -> list[Weighed]:
    """Other modules are opened only for a site that builds its key there, or where the near view shows a gap."""
    found = []
    for coverage in facts.once(coverages):
        if may_omit_something(coverage) and not no_memo(coverage):
            near = None if _needs_far_view(coverage) else _weigh(coverage)
            if near is None or any(map(_is_worth_a_far_view, near)):
                found += _weigh(KeyCoverage(facts, coverage.site, facts.dependencies))
            else:
                found += near
    return found


def _is_worth_a_far_view(found: Weighed) -> bool:
    """It may clear a finding that would show by default, or tell which fields of an object are read."""
    kind, verdict = found.omission.kind, judge(found.evidence)
    return kind not in ("state", "ambient") and (
        verdict == "high" or (verdict == "low" and kind in ("field", "content"))
    )


def _weigh(coverage: KeyCoverage) -> list[Weighed]:
    return [Weighed(omission, evidence(omission)) for omission in coverage.omissions]


def _needs_far_view(coverage: KeyCoverage) -> bool:
    site = coverage.site
    if site.shape == "file" or (site.decoration and site.decoration.key_function):
        return True
    if any(says(last_name(expr.resolved().node), _LOADING) for expr in site.value) and any(
        ends_in(read.input.last_name, _PATHS) for read in coverage.key
    ):
        return True
    if site.key and any(map(_asks_the_surroundings, site.value)):
        return True
    return any(_may_drop_something(part.resolved().node) for expr in site.key for part in (expr, *parts((expr,))))


def _asks_the_surroundings(value: ScopedExpr) -> bool:
    """An imported function that takes no arguments can only answer from state of its own."""
    whole = value.resolved()
    calls = (node for node in ast.walk(whole.node) if isinstance(node, ast.Call) and not arguments(node))
    return any("." in whole.scope.qualify(call.func) and last_name(call).islower() for call in calls)


def _may_drop_something(key: ast.expr) -> bool:
    is_builder = isinstance(key, ast.Call | ast.Attribute) and says(last_name(key), KEY)
    return is_builder or (isinstance(key, ast.Call) and len(arguments(key)) > 1)
