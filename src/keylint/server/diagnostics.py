"""Findings as the editor shows them."""

from collections.abc import Iterable, Iterator
from functools import cache

from lsprotocol import types

from keylint.reporting.findings import Finding
from keylint.server.abilities import Abilities
from keylint.server.documents import Buffer
from keylint.server.notebooks import OpenDocument
from keylint.server.workspace import Workspace
from keylint.source.positions import Position, Span
from keylint.source.text import SourceError

_SEVERITY = {"high": types.DiagnosticSeverity.Warning, "low": types.DiagnosticSeverity.Information}


def diagnostics(
    findings: Iterable[Finding], document: OpenDocument, workspace: Workspace, abilities: Abilities
) -> Iterator[tuple[str, types.Diagnostic]]:
    """Each with the URI of the file or cell that it lies in."""
    document_at = cache(workspace.document_at)

    def location(span: Span) -> types.Location:
        part, where = (document if span.path == document.path else document_at(span.path)).locate(span)
        return types.Location(uri=part.uri, range=where)

    for finding in findings:
        place = location(finding.span)
        diagnostic = types.Diagnostic(
            range=place.range,
            message="\n".join(filter(None, (finding.message, finding.collision, finding.remedy))),
            severity=_SEVERITY[finding.confidence],
            code=finding.code,
            source="keylint",
        )
        if abilities.related_locations:
            diagnostic.related_information = [
                types.DiagnosticRelatedInformation(location=location(related.span), message=related.message)
                for related in finding.related
            ]
        yield place.uri, diagnostic


def refusal_diagnostic(refusal: SourceError, part: Buffer) -> types.Diagnostic:
    """Marks the line of a syntax error, or else the first line."""
    cause = refusal.__cause__
    row = (cause.lineno or 1) if isinstance(cause, SyntaxError) else 1
    span = Span(part.path, Position(row, 1), Position(row, len(part.line(row)) + 1))
    return types.Diagnostic(
        range=part.range(span), message=str(refusal), severity=types.DiagnosticSeverity.Error, source="keylint"
    )
