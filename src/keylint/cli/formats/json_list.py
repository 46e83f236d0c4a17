"""Findings as a JSON list."""

import json
from collections.abc import Sequence

from keylint.cli.execution.checker import FileReport
from keylint.documents.document import Document, Place
from keylint.reporting.findings import Finding


def render_json(reports: Sequence[FileReport]) -> str:
    return json.dumps([_finding(each, report.document) for report in reports for each in report.shown], indent=2)


def place_fields(place: Place) -> dict[str, object]:
    span, cell = place
    return {
        "filename": str(span.path),
        **({} if cell is None else {"cell": cell}),
        "location": span.start._asdict(),
        "end_location": span.end._asdict(),
    }


def _finding(finding: Finding, document: Document) -> dict[str, object]:
    fix = finding.fix and {
        "message": finding.fix.message,
        "applicability": finding.fix.applicability,
        "edits": [{"content": edit.content, **place_fields(document.place(edit.span))} for edit in finding.fix.edits],
    }
    return {
        "code": finding.code,
        "message": finding.message,
        **place_fields(document.place(finding.span)),
        "confidence": finding.confidence,
        "missing": finding.missing,
        "related": [_related(each.message, document.place(each.span)) for each in finding.related],
        "fix": fix,
        "declined": finding.declined or None,
    }


def _related(message: str, place: Place) -> dict[str, object]:
    fields = place_fields(place)
    del fields["end_location"]
    return {"message": message, **fields}
