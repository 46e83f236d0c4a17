"""`keylint sites`: every reuse site, what its key covers, what it does not, and why that is or is not reported."""

from argparse import Namespace

from keylint.cli import terminal
from keylint.cli.execution.analysing import audit_file
from keylint.cli.execution.running import run_all
from keylint.cli.formats.sites import PlacedSite, render_json, render_text
from keylint.cli.inputs.configuration import Configuration
from keylint.cli.inputs.discovery import discover
from keylint.cli.terminal import Problems
from keylint.documents.opening import open_document
from keylint.reporting.findings import SiteRecord
from keylint.reporting.selection import with_suppressions
from keylint.source.files import Files


def sites(options: Namespace) -> int:
    problems = Problems()
    configuration = Configuration(options, problems)
    tasks = discover(options, configuration, problems)
    found: list[PlacedSite] = []
    for task, result in zip(tasks, run_all(audit_file, tasks, options.jobs, Files()), strict=True):
        if isinstance(result, str):
            problems.add(result, task.path)
            continue
        for fault in result.faults:
            problems.add(fault, task.path)
        if result.sites:
            document, baseline = open_document(task.path, result.data), configuration.baseline(task.settings)
            marked = with_suppressions(result.sites, result.findings, document.source, task.settings, baseline)
            found += ((document.place(site.span), site) for site in marked)
    found.sort(key=lambda pair: (pair[1].role != "cache", pair[1].role, pair[1].span))
    kinds = sorted({site.kind for _, site in found})
    for kind in options.kind:
        if kinds and kind not in kinds:
            terminal.warning(f"no site is of kind `{kind}`; the kinds here are {', '.join(kinds)}")
    kept = [(place, site) for place, site in found if _is_wanted(site, options)]
    print(render_json(kept) if options.output_format == "json" else render_text(kept, len(found) - len(kept)))
    return 2 if problems else 0


def _is_wanted(site: SiteRecord, options: Namespace) -> bool:
    filters = ((options.kind, {site.kind}), (options.role, {site.role}), (options.verdict, _verdicts(site)))
    return all(not wanted or own.intersection(wanted) for wanted, own in filters)


def _verdicts(site: SiteRecord) -> set[str]:
    """The values of `--verdict` that it answers to."""
    found: set[str] = {each.verdict for each in site.omitted} or {"complete"}
    found.update("acknowledged" for each in site.omitted if each.acknowledgement is not None)
    found.update("suppressed" for each in site.omitted if each.suppressed)
    return found
