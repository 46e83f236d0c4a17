"""`keylint sites`: every reuse site, what its key covers, what it does not, and why that is or is not reported."""

import json
from argparse import Namespace
from collections.abc import Iterator

from keylint.cli.execution.analysing import find_sites
from keylint.cli.execution.running import run_all
from keylint.cli.formats.json_list import place_fields
from keylint.cli.formats.text import address
from keylint.cli.inputs.configuration import Configuration
from keylint.cli.inputs.discovery import discover
from keylint.cli.terminal import BOLD, Problems, counted, painted
from keylint.documents.document import Place
from keylint.reporting.findings import SiteVerdict
from keylint.source.files import Files
from keylint.source.printable import printable

_VERDICTS = {"high": "reported", "low": "reported with --strict", "accepted": "accepted"}


def sites(options: Namespace) -> int:
    problems = Problems()
    tasks = discover(options, Configuration(options, problems), problems)
    found: list[tuple[Place, SiteVerdict]] = []
    for task, result in zip(tasks, run_all(find_sites, tasks, options.jobs, Files()), strict=True):
        if isinstance(result, str):
            problems.add(result, task.path)
        else:
            found += result
    found.sort(key=lambda pair: pair[1].span)
    if options.output_format == "json":
        print(json.dumps([_fields(place, site) for place, site in found], indent=2))
    else:
        for place, site in found:
            print(painted(address(place), BOLD) + ":", "\n".join(map(printable, _description(site))), end="\n\n")
        print(f"{counted(len(found), 'reuse site')} in {counted(len({site.span.path for _, site in found}), 'file')}.")
    return 2 if problems else 0


def _description(site: SiteVerdict) -> Iterator[str]:
    yield f"in {site.scope}" if site.scope else "at module level"
    yield f"  store:   {' '.join(site.store.split())}"
    yield f"  key:     {' '.join(site.key.split()) or 'none'}"
    yield f"  covers:  {', '.join(site.covered) or 'nothing'}"
    if not site.omitted:
        yield "  omits:   nothing"
    for omission in site.omitted:
        yield f"  omits:   {omission.name} ({omission.code}, {_VERDICTS[omission.verdict]})"
        yield from (f"           - {reason}" for reason in omission.reasons)


def _fields(place: Place, site: SiteVerdict) -> dict[str, object]:
    fields = {name: value for name, value in site._asdict().items() if name != "span"}
    return {**place_fields(place), **fields, "omitted": [omission._asdict() for omission in site.omitted]}
