"""Reuse sites as text and as JSON."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

from keylint.cli.formats.json_list import place_fields
from keylint.cli.formats.text import address
from keylint.cli.terminal import BOLD, counted, painted
from keylint.documents.document import Place
from keylint.reporting.findings import InputRecord, SiteRecord
from keylint.source.printable import printable

PlacedSite = tuple[Place, SiteRecord]

_VERDICTS = {"high": "reported", "low": "reported with --strict", "accepted": "accepted"}


def render_json(sites: Sequence[PlacedSite]) -> str:
    return json.dumps([_fields(place, site) for place, site in sites], indent=2)


def render_text(sites: Sequence[PlacedSite], left_out: int) -> str:
    blocks = [
        f"{painted(address(place), BOLD)}: " + "\n".join(map(printable, _description(site))) for place, site in sites
    ]
    summary = f"{counted(len(sites), 'reuse site')} in {counted(len({site.span.path for _, site in sites}), 'file')}"
    roles = Counter(site.role for _, site in sites)
    if roles.keys() - {"cache"}:
        summary += f" ({', '.join(f'{role}: {count:,}' for role, count in roles.items())})"
    return "\n\n".join([*blocks, summary + (f"; the filters leave out {left_out:,} more." if left_out else ".")])


def _description(site: SiteRecord) -> Iterator[str]:
    yield f"in {site.id.scope}" if site.id.scope else "at module level"
    yield f"  store:   {' '.join(site.id.store.split())}"
    yield f"  kind:    {site.kind}"
    if site.role != "cache":
        yield f"  role:    {site.role}, not a cache"
    yield f"  key:     {' '.join(site.key.split()) or 'none'}"
    yield f"  covers:  {', '.join(site.covered) or 'nothing'}"
    if site.assumed:
        yield f"           {', '.join(site.assumed)} only through a call out of sight, which is trusted to lose nothing"
    if not site.omitted:
        yield "  omits:   nothing"
    for omission in site.omitted:
        yield from _omission(omission)


def _omission(omission: InputRecord) -> Iterator[str]:
    if omission.acknowledgement is not None:
        yield f"  omits:   {omission.name} ({omission.code}, acknowledged)"
        yield f"           - {omission.acknowledgement or 'no reason is given'}"
        return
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
