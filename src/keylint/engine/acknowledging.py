"""Applies a file's acknowledgements to the rules' reports, and finds those that hide nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from keylint.analysis.facts import Facts
from keylint.analysis.verdict.evidence import Evidence, Weight
from keylint.analysis.verdict.records import JudgedInput, JudgedSite, judged_sites
from keylint.engine.records import site_record
from keylint.fixes.plan import NoFix, Plan
from keylint.reporting.acknowledgements import Acknowledgement, Acknowledgements, normalized, split
from keylint.reporting.findings import Finding, Related, SiteRecord
from keylint.reporting.unused import likely_meant, unused_acknowledgement
from keylint.rules.omitted import key_node
from keylint.rules.report import Report, listed

_ACKNOWLEDGED = Evidence("acknowledged", Weight.ACCEPTS, "a comment accepts it")


class Acknowledger:
    """A comment counts at a report's line and at its site's lookup, since a fix may move the report between them."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._comments = Acknowledgements(facts.module.source)
        self._placed: set[Acknowledgement] = set()
        """Those that stand right at a report or a site, and so are not for the rest of their statement."""
        self._used: defaultdict[Acknowledgement, set[str]] = defaultdict(set)
        self._reasons: dict[JudgedInput, str] = {}
        self._still_reported: defaultdict[Acknowledgement, dict[str, None]] = defaultdict(dict)
        self._known: defaultdict[Acknowledgement, set[str]] = defaultdict(set)
        """The inputs of its site, reported or not."""

    def apply(self, run_rules: Callable[[], list[Report]]) -> list[Report]:
        """The reports that remain. The rules run again, so that messages and fixes leave the accepted inputs out."""
        reports = run_rules()
        if not self._comments.all:
            return reports
        self._survey(reports)
        # A finding about several statements moves on to the next, which may have a comment of its own.
        while sum(map(self._accept_inputs, reports)):
            reports = run_rules()
        remaining = [narrowed for report in reports if (narrowed := self._narrowed(report))]
        for report in remaining:
            for comment in self._comments_for(report):
                self._still_reported[comment].update(dict.fromkeys(report.missing))
        return remaining

    def misspellings(self, report: Report) -> Iterator[Related]:
        """Notes on the comments that were probably meant for this report, and miss it."""
        for comment in self._comments_for(report) if self._comments.all else ():
            for name, meant in self._meant(comment).items():
                if meant in report.missing:
                    yield Related(f"This names `{name}`; did you mean `{meant}`?", comment.names_span)

    def unused(self) -> Iterator[Finding]:
        for comment in self._comments.all:
            if (names := self._unused_names(comment)) or not comment.names:
                reported = self._still_reported[comment]
                yield unused_acknowledgement(self._comments.layout, comment, names, self._meant(comment), reported)

    def site_record(self, judged: JudgedSite) -> SiteRecord:
        """With the reasons that comments give."""
        record = site_record(judged)
        reasons = {(each.code, each.name): self._reasons[each] for each in judged.inputs if each in self._reasons}
        omitted = (each._replace(acknowledgement=reasons.get((each.code, each.name))) for each in record.omitted)
        return record._replace(omitted=tuple(omitted))

    def _survey(self, reports: Sequence[Report]) -> None:
        self._placed.update(comment for report in reports for comment in self._comments.at(report.node.lineno))
        for site, judged in self._facts.once(judged_sites).items():
            if site.function.module is not self._facts.module:
                continue
            if comments := self._comments.at(site.node.lineno) + self._comments.at(key_node(site).lineno):
                record = site_record(judged)
                names = {normalized(name) for name in (*record.covered, *(each.name for each in record.omitted))}
                self._placed.update(comments)
                for comment in comments:
                    self._known[comment] |= names

    def _accept_inputs(self, report: Report) -> bool:
        """Whether any input was newly accepted."""
        before = len(self._reasons)
        for each in report.inputs:
            comments = self._naming(each.name, self._comments_at(report, [each]))
            if comments and each not in self._reasons:
                self._reasons[each] = next((comment.reason for comment in comments if comment.reason), "")
                # Inputs may share one list.
                each.evidence = [*each.evidence, _ACKNOWLEDGED]
        return len(self._reasons) > before

    def _narrowed(self, report: Report) -> Report | None:
        """Without the acknowledged names that its rule cannot be told of: it is about no site, or about whole keys."""
        comments = self._comments_for(report)
        accepted = [name for name in report.missing if self._naming(name, comments)]
        if not accepted:
            return report
        if not (rest := [name for name in report.missing if name not in accepted]):
            return None

        def reworded(text: str) -> str:
            for conjunction in ("and", "or"):
                text = text.replace(listed(report.missing, conjunction), listed(rest, conjunction))
            return text

        def refuse() -> Plan:
            raise NoFix(f"it would also take in {listed(accepted)}, which a comment accepts as left out")

        quoted = tuple(f"`{name}`" for name in accepted)
        return report._replace(
            message=reworded(report.message),
            collision=reworded(report.collision),
            remedy=reworded(report.remedy),
            missing=rest,
            notes=[note for note in report.notes if not note.message.startswith(quoted)],
            plan=refuse,
        )

    def _naming(self, name: str, comments: Sequence[Acknowledgement]) -> list[Acknowledgement]:
        """The comments that accept the input, which then count as used."""
        parts = set(map(normalized, split(name)))
        named = {comment: own for comment in comments if (own := parts.intersection(map(normalized, comment.names)))}
        if set().union(*named.values()) != parts:
            return []
        for comment, own in named.items():
            self._used[comment] |= own
        return list(named)

    def _comments_for(self, report: Report) -> list[Acknowledgement]:
        return self._comments_at(report, report.inputs)

    def _comments_at(self, report: Report, inputs: Iterable[JudgedInput]) -> list[Acknowledgement]:
        own = (each.site for each in inputs if each.site.function.module is self._facts.module)
        found = []
        for row in dict.fromkeys([report.node.lineno, *(site.node.lineno for site in own)]):
            found += self._comments.at(row)
            found += (comment for comment in self._comments.around(row) if comment not in self._placed)
        return list(dict.fromkeys(found))

    def _unused_names(self, comment: Acknowledgement) -> list[str]:
        return [name for name in comment.names if normalized(name) not in self._used[comment]]

    def _meant(self, comment: Acknowledgement) -> dict[str, str]:
        unknown = (name for name in self._unused_names(comment) if normalized(name) not in self._known[comment])
        return {name: meant for name in unknown if (meant := likely_meant(name, self._still_reported[comment]))}
