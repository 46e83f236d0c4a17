"""Turns the analysis's judged sites into plain records."""

from keylint.analysis.coverage.determination import assumed
from keylint.analysis.verdict.evidence import Evidence, Weight
from keylint.analysis.verdict.records import JudgedInput, JudgedSite
from keylint.reporting.findings import InputRecord, SiteRecord


def site_record(judged: JudgedSite) -> SiteRecord:
    coverage, site = judged.coverage, judged.coverage.site
    held = [read.input for read in coverage.key if read.input.kind != "global"]
    trusted = assumed(coverage.dependencies, site.key)
    return SiteRecord(
        judged.id,
        site.module.source.span(site.node),
        site.kind,
        ", ".join(expr.resolved().text for expr in (*site.place.keys, *site.key)),
        tuple(dict.fromkeys(each.text for each in held)),
        tuple(dict.fromkeys(map(_input_record, judged.inputs))),
        role=judged.purpose.name,
        assumed=tuple(dict.fromkeys(each.text for each in held if each in trusted)),
    )


def _input_record(judged: JudgedInput) -> InputRecord:
    reasons = tuple(map(_sentence, judged.evidence)) or ("nothing shows that two calls differ in it alone",)
    return InputRecord(judged.name, judged.code, judged.verdict, reasons, features=judged.features)


def _sentence(piece: Evidence) -> str:
    effect = "accepted" if piece.weight == Weight.ACCEPTS else "for" if piece.weight > 0 else "against"
    return f"{effect}: {piece.reason} ({piece.name})"
