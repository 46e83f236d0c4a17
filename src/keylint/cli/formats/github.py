"""GitHub Actions annotations: one workflow command per finding."""

from collections.abc import Sequence
from pathlib import Path

from keylint.cli.formats.ci import headline, in_notebook
from keylint.reporting.findings import Finding
from keylint.source.paths import relative_path
from keylint.source.positions import Span

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def render(findings: Sequence[Finding], root: Path) -> str:
    return "".join(_annotation(finding, root) for finding in findings)


def _annotation(finding: Finding, root: Path) -> str:
    path = relative_path(finding.span.path, root)
    level = "error" if finding.confidence == "high" else "warning"
    properties = {"title": f"keylint ({finding.code})", "file": path, **_place(finding.span)}
    listed = ",".join(f"{name}={str(value).translate(_PROPERTY_ESCAPES)}" for name, value in properties.items())
    # The job's log shows the message alone, so it repeats the place.
    place = path if in_notebook(finding.span) else f"{path}:{finding.span.start.row}:{finding.span.start.column}"
    lines = f"{place}: {finding.code} {headline(finding)}", finding.collision, finding.remedy
    message = "\n".join(filter(None, lines))
    return f"::{level} {listed}::{message.translate(_MESSAGE_ESCAPES)}\n"


def _place(span: Span) -> dict[str, int]:
    if in_notebook(span):
        return {"line": 1}
    rows = {"line": span.start.row, "endLine": span.end.row}
    # GitHub takes columns only for a range within one line.
    return rows if span.start.row != span.end.row else rows | {"col": span.start.column, "endColumn": span.end.column}
