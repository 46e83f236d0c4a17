"""`keylint sites`: every reuse site, what its key covers, what it does not, and why that is or is not reported."""

import json
from argparse import Namespace
from collections.abc import Iterator

from keylint.cli.execution.analysing import audit_file
from keylint.cli.execution.running import run_all
from keylint.cli.formats.json_list import place_fields
from keylint.cli.formats.text import address
from keylint.cli.inputs.configuration import Configuration
from keylint.cli.inputs.discovery import discover
from keylint.cli.terminal import BOLD, Problems, counted, painted
from keylint.documents.document import Place
from keylint.documents.opening import open_document
from keylint.reporting.findings import SiteRecord
from keylint.reporting.selection import with_suppressions
from keylint.source.files import Files
from keylint.source.printable import printable

_VERDICTS = {"high": "reported", "low": "reported with --strict", "accepted": "accepted"}


def sites(options: Namespace) -> int:
    problems = Problems()
    configuration = Configuration(options, problems)
    tasks = discover(options, configuration, problems)
    found: list[tuple[Place, SiteRecord]] = []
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
    found.sort(key=lambda pair: pair[1].span)
    if options.output_format == "json":
        print(json.dumps([_fields(place, site) for place, site in found], indent=2))
    else:
        for place, site in found:
            print(painted(address(place), BOLD) + ":", "\n".join(map(printable, _description(site))), end="\n\n")
        print(f"{counted(len(found), 'reuse site')} in {counted(len({site.span.path for _, site in found}), 'file')}.")
    return 2 if problems else 0


def _description(site: SiteRecord) -> Iterator[str]:
    yield f"in {site.id.scope}" if site.id.scope else "at module level"
    yield f"  store:   {' '.join(site.id.store.split())}"
    yield f"  key:     {' '.join(site.key.split()) or 'none'}"
    yield f"  covers:  {', '.join(site.covered) or 'nothing'}"
    if not site.omitted:
        yield "  omits:   nothing"
    for omission in site.omitted:
        hidden = f", suppressed by {omission.suppressed}" if omission.suppressed else ""
        yield f"  omits:   {omission.name} ({omission.code}, {_VERDICTS[omission.verdict]}{hidden})"
        yield from (f"           - {reason}" for reason in omission.reasons)


def _fields(place: Place, site: SiteRecord) -> dict[str, object]:
    fields = {name: value for name, value in site._asdict().items() if name not in ("id", "span")}
    return {
        **place_fields(place),
        **site.id._asdict(),
        **fields,
        "omitted": [omission._asdict() for omission in site.omitted],
    }
