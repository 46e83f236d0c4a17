"""From all of a file's findings to those that are shown."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from keylint.config import patterns
from keylint.config.settings import Settings
from keylint.reporting.findings import Finding, InputRecord, SiteRecord
from keylint.reporting.noqa import Noqa
from keylint.source.text import Source

if TYPE_CHECKING:
    from keylint.reporting.baseline import Baseline


class Selection(NamedTuple):
    shown: list[Finding]
    silenced: list[Finding]
    """Those that only a suppression comment hides."""
    more_with_strict: int


def select(
    findings: Sequence[Finding], source: Source, settings: Settings, baseline: "Baseline | None" = None
) -> Selection:
    noqa = Noqa(source)
    selected = [finding for finding in findings if _is_selected(finding, settings)]
    silenced, with_strict = [], []
    for finding in selected:
        if settings.ignore_noqa or not noqa.hides(finding):
            with_strict.append(finding)
        elif _is_certain_enough(finding, settings):
            silenced.append(finding)
    shown = [finding for finding in with_strict if _is_certain_enough(finding, settings)]
    if baseline is not None and with_strict:
        shown, with_strict = baseline.new(shown, source), baseline.new(with_strict, source)
    return Selection(shown, silenced, len(with_strict) - len(shown))


def is_enabled(finding: Finding, settings: Settings) -> bool:
    """Whether the settings ask for this finding, comments and baseline aside."""
    return _is_certain_enough(finding, settings) and _is_selected(finding, settings)


def can_fix(finding: Finding, settings: Settings) -> bool:
    return finding.fixable == "safe" or (finding.fixable == "unsafe" and settings.unsafe_fixes)


def _is_certain_enough(finding: Finding, settings: Settings) -> bool:
    return finding.confidence == "high" or settings.strict or finding.code in settings.select + settings.extend_select


def _is_selected(finding: Finding, settings: Settings) -> bool:
    def longest(prefixes: tuple[str, ...]) -> int:
        return max((len(prefix) for prefix in prefixes if finding.code.startswith(prefix)), default=0)

    if settings.ignore_noqa and finding.code == "KEY001":
        return False
    if longest(settings.select + settings.extend_select) <= longest(settings.ignore):
        return False
    ignored_in = tuple(pattern for pattern, codes in settings.per_file_ignores if longest(codes))
    return not (ignored_in and patterns.matches_below(ignored_in, finding.span.path, settings.root))


def with_suppressions(
    sites: Sequence[SiteRecord],
    findings: Sequence[Finding],
    source: Source,
    settings: Settings,
    baseline: "Baseline | None" = None,
) -> list[SiteRecord]:
    """The records, with `suppressed` set on each input that `--strict` would report but for a suppression."""
    selection = select(findings, source, settings._replace(strict=True), baseline)
    # An input may be in several findings. Later entries win, so it counts as shown if one of them is.
    groups = (
        (findings, "settings"),
        ([finding for finding in findings if _is_selected(finding, settings)], "baseline"),
        (selection.silenced, "noqa"),
        (selection.shown, ""),
    )
    hidden_by = {
        (finding.code, *each): cause for group, cause in groups for finding in group for each in finding.inputs
    }

    def marked(site: SiteRecord) -> Iterator[InputRecord]:
        for each in site.omitted:
            yield each._replace(suppressed=hidden_by.get((each.code, site.id, each.name), ""))

    return [site._replace(omitted=tuple(marked(site))) for site in sites]
