"""GitLab's Code Quality report."""

import json
from collections.abc import Sequence
from pathlib import Path

from keylint.cli.formats.ci import fingerprinted, headline, in_notebook
from keylint.reporting.findings import Finding
from keylint.source.paths import relative_path


def render(findings: Sequence[Finding], root: Path) -> str:
    issues = [_issue(finding, fingerprint, root) for finding, fingerprint in fingerprinted(findings, root)]
    return json.dumps(issues, indent=2) + "\n"


def _issue(finding: Finding, fingerprint: str, root: Path) -> dict[str, object]:
    span = finding.span
    begin, end = (1, 1) if in_notebook(span) else (span.start.row, span.end.row)
    return {
        "description": f"{finding.code}: {headline(finding)}",
        "check_name": finding.code,
        "fingerprint": fingerprint,
        "severity": "major" if finding.confidence == "high" else "minor",
        "location": {"path": relative_path(span.path, root), "lines": {"begin": begin, "end": end}},
    }
