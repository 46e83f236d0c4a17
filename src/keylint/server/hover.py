"""What the editor shows under the pointer: a rule's page, or why a finding has no fix."""

import re
from collections.abc import Sequence

from lsprotocol import types

from keylint.config.catalog import RULES, page
from keylint.reporting import noqa
from keylint.reporting.findings import Finding
from keylint.server.documents import Buffer
from keylint.server.notebooks import OpenDocument
from keylint.server.workspace import Workspace
from keylint.source.positions import Position, Span


def rule_page(part: Buffer, pointer: types.Position) -> types.Hover | None:
    """For a code in a suppression comment."""
    row, column = part.position(pointer)
    line = part.line(row)
    comment = noqa.INLINE.search(line)
    if not comment or not comment["codes"]:
        return None
    for code in re.compile(r"\w+").finditer(line, *comment.span("codes")):
        span = Span(part.path, Position(row, code.start() + 1), Position(row, code.end() + 1))
        if span.start.column <= column < span.end.column and code[0] in RULES:
            contents = types.MarkupContent(kind=types.MarkupKind.Markdown, value=page(code[0]))
            return types.Hover(contents=contents, range=part.range(span))
    return None


def declined_fixes(
    workspace: Workspace, document: OpenDocument, findings: Sequence[Finding], pointer: Position
) -> types.Hover | None:
    """Planning a fix costs too much for every edit, so the diagnostics cannot say this."""
    spans = {finding.span for finding in findings if finding.span.start <= pointer < finding.span.end}
    if not spans:
        return None
    planned = workspace.check(document, wants_plan=lambda finding: finding.span in spans).findings
    if not (declined := [finding for finding in planned if finding.declined]):
        return None
    # Plain text, since a reason quotes the user's code.
    text = "\n\n".join(_explanation(workspace, finding) for finding in declined)
    contents = types.MarkupContent(kind=types.MarkupKind.PlainText, value=text)
    return types.Hover(contents=contents, range=document.locate(declined[0].span)[1])


def _explanation(workspace: Workspace, finding: Finding) -> str:
    text, obstacle = f"keylint has no fix for {finding.code}, because {finding.declined}.", finding.related[-1].span
    if obstacle == finding.span:
        return text
    holder = workspace.document_at(obstacle.path)
    part, where = holder.locate(obstacle)
    row = where.start.line + 1
    place = f"{part.path.name}:{row}" if part is holder else f"line {row} of its cell"
    return f"{text}\nIn the way ({place}): {part.line(row).strip()}"
