"""What the formats for CI services share: paths, places and fingerprints that are the same in every checkout."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from keylint.reporting.findings import Finding
from keylint.source.paths import relative_path
from keylint.source.positions import Span


def in_notebook(span: Span) -> bool:
    """Its rows count within a cell, so they say nothing about the JSON file that a CI service shows."""
    return span.path.suffix == ".ipynb"


def headline(finding: Finding) -> str:
    where = f" (row {finding.span.start.row} of that cell)" if in_notebook(finding.span) else ""
    return finding.message + where


def fingerprinted(findings: Sequence[Finding], root: Path) -> Iterator[tuple[Finding, str]]:
    """A fingerprint holds no row and no wording. Findings that are otherwise alike are numbered."""
    seen: Counter[str] = Counter()
    for finding in findings:
        path = relative_path(finding.span.path, root)
        identity = json.dumps([path, finding.code, finding.scope, sorted(finding.missing)])
        seen[identity] += 1
        yield finding, hashlib.blake2b(f"{identity}{seen[identity]}".encode(), digest_size=16).hexdigest()
