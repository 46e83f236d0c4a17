"""Findings as the editor shows them."""

from functools import cache

from lsprotocol import types

from keylint.reporting.findings import Finding
from keylint.server.abilities import Abilities
from keylint.server.documents import Buffer
from keylint.server.workspace import Workspace
from keylint.source.positions import Position, Span
from keylint.source.text import SourceError

_SEVERITY = {"high": types.DiagnosticSeverity.Warning, "low": types.DiagnosticSeverity.Information}


def diagnostics(
    findings: list[Finding], document: Buffer, workspace: Workspace, abilities: Abilities
) -> list[types.Diagnostic]:
    document_at = cache(workspace.document_at)

    def location(span: Span) -> types.Location:
        holder = document_at(span.path)
        return types.Location(uri=holder.uri, range=holder.range(span))

    return [
        types.Diagnostic(
            range=document.range(finding.span),
            message="\n".join(filter(None, (finding.message, finding.collision, finding.remedy))),
            severity=_SEVERITY[finding.confidence],
            code=finding.code,
            source="keylint",
            related_information=[
                types.DiagnosticRelatedInformation(location=location(related.span), message=related.message)
                for related in finding.related
            ]
            if abilities.related_locations
            else None,
        )
        for finding in findings
    ]


def refusal_diagnostic(refusal: SourceError, document: Buffer) -> types.Diagnostic:
    """Marks the line of a syntax error, or else the first line."""
    cause = refusal.__cause__
    row = (cause.lineno or 1) if isinstance(cause, SyntaxError) else 1
    span = Span(document.source.path, Position(row, 1), Position(row, len(document.line(row)) + 1))
    return types.Diagnostic(
        range=document.range(span), message=str(refusal), severity=types.DiagnosticSeverity.Error, source="keylint"
    )
