"""SARIF 2.1.0, the format of code-scanning services."""

import json
import os
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from keylint import __version__
from keylint.cli.formats.ci import fingerprinted, headline, in_notebook
from keylint.config.catalog import RULES, page
from keylint.reporting.findings import Finding, Fix
from keylint.source.paths import relative_path
from keylint.source.positions import Span

Json = dict[str, object]

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_BRACE_ESCAPES = str.maketrans({"{": "{{", "}": "}}"})
_LINK_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]"})


def render(findings: Sequence[Finding], root: Path) -> str:
    codes = sorted({finding.code for finding in findings})
    run = {
        "tool": {"driver": {"name": "keylint", "version": __version__, "rules": [_rule(code) for code in codes]}},
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "results": [
            _result(finding, codes.index(finding.code), fingerprint, root)
            for finding, fingerprint in fingerprinted(findings, root)
        ],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(code: str) -> Json:
    text = page(code)
    return {
        "id": code,
        "name": RULES[code],
        "shortDescription": {"text": RULES[code].replace("-", " ").capitalize()},
        "fullDescription": {"text": " ".join(text.split("\n\n")[1].split())},
        "help": {"text": text, "markdown": text},
    }


def _result(finding: Finding, rule_index: int, fingerprint: str, root: Path) -> Json:
    text = " ".join(filter(None, (f"{headline(finding)}.", finding.collision, finding.remedy)))
    result: Json = {
        "ruleId": finding.code,
        "ruleIndex": rule_index,
        "level": "warning" if finding.confidence == "high" else "note",
        "message": _message(text),
        "locations": [_location(finding.span, root)],
        "relatedLocations": [
            {"id": number, "message": _message(related.message), **_location(related.span, root)}
            for number, related in enumerate(dict.fromkeys(finding.related), 1)
        ],
        "partialFingerprints": {"keylint/v1": fingerprint},
        "properties": {"confidence": finding.confidence, "missing": finding.missing},
    }
    if finding.fix and not any(in_notebook(edit.span) for edit in finding.fix.edits):
        result["fixes"] = [_fix(finding.fix, root)]
    return result


def _fix(fix: Fix, root: Path) -> Json:
    changes = [
        {
            "artifactLocation": _artifact(path, root),
            "replacements": [
                {"deletedRegion": _region(edit.span), "insertedContent": {"text": edit.content}} for edit in edits
            ],
        }
        for path, edits in groupby(sorted(fix.edits, key=lambda edit: edit.span), key=lambda edit: edit.span.path)
    ]
    return {
        "description": _message(fix.message),
        "artifactChanges": changes,
        "properties": {"applicability": fix.applicability},
    }


def _message(text: str) -> Json:
    """In a message, `{0}` is a placeholder and `[text](0)` a link; quoted code must become neither."""
    if "](" in text:
        text = text.translate(_LINK_ESCAPES)
    return {"text": text.translate(_BRACE_ESCAPES)}


def _location(span: Span, root: Path) -> Json:
    region = {"startLine": 1} if in_notebook(span) else _region(span)
    return {"physicalLocation": {"artifactLocation": _artifact(span.path, root), "region": region}}


def _artifact(path: Path, root: Path) -> Json:
    name = relative_path(path, root)
    return {"uri": path.as_uri() if os.path.isabs(name) else quote(os.fsencode(name))}


def _region(span: Span) -> dict[str, int]:
    start, end = span.start, span.end
    return {"startLine": start.row, "startColumn": start.column, "endLine": end.row, "endColumn": end.column}
