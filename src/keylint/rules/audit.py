"""Every reuse site with the reasons for each verdict, so that users can see why something was not reported."""

from collections.abc import Iterator

from keylint.analysis.coverage.key_coverage import KeyCoverage
from keylint.analysis.facts import Facts
from keylint.analysis.verdict.evidence import Evidence, Weight, judge
from keylint.analysis.verdict.weigh import evidence
from keylint.reporting.findings import OmissionVerdict, SiteVerdict
from keylint.rules.omitted import code_of


def site_verdicts(facts: Facts) -> Iterator[SiteVerdict]:
    for site in sorted(facts.sites, key=lambda site: (site.node.lineno, site.node.col_offset)):
        coverage = KeyCoverage(facts, site, facts.dependencies)
        omitted = []
        for omission in coverage.omissions:
            found = evidence(omission, in_full=True)
            reasons = tuple(map(_sentence, found)) or ("nothing shows that two calls differ in it alone",)
            omitted.append(OmissionVerdict(omission.name, code_of(omission), judge(found), reasons))
        covered = (read.input.text for read in coverage.key if read.input.kind != "global")
        yield SiteVerdict(
            facts.module.source.span(site.node),
            site.function.qualified_name,
            site.lookup.store.text,
            ", ".join(expr.resolved().text for expr in (*site.place.keys, *site.key)),
            tuple(dict.fromkeys(covered)),
            tuple(omitted),
        )


def _sentence(piece: Evidence) -> str:
    effect = "accepted" if piece.weight is Weight.ACCEPTS else "for" if piece.weight > 0 else "against"
    return f"{effect}: {piece.reason} ({piece.name})"
