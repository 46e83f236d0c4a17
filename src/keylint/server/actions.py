"""Code actions: fix a finding, acknowledge an input, silence the line, or fix them all."""

import logging
from collections.abc import Iterator, Sequence

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from keylint.engine.fixing import fix_all
from keylint.reporting.acknowledgements import acknowledging_edits, input_names
from keylint.reporting.findings import Finding
from keylint.reporting.noqa import Noqa
from keylint.reporting.selection import can_fix, is_enabled
from keylint.server.abilities import Abilities
from keylint.server.compat import CodeActionDisabled, StaleRequest
from keylint.server.diagnostics import diagnostics
from keylint.server.documents import Buffer, Changes
from keylint.server.notebooks import OpenDocument
from keylint.server.workspace import Workspace
from keylint.source.positions import Edit
from keylint.source.text import SourceError

QUICK_FIX = "quickfix"
FIX_ALL = "source.fixAll.keylint"
NOTEBOOK_FIX_ALL = f"notebook.{FIX_ALL}"

_logger = logging.getLogger(__name__)


class Actions:
    def __init__(self, workspace: Workspace, abilities: Abilities) -> None:
        self._workspace = workspace
        self._abilities = abilities

    def offered(
        self, document: OpenDocument, part: Buffer | None, findings: Sequence[Finding], params: types.CodeActionParams
    ) -> Iterator[types.CodeAction]:
        """Editors ask at every move of the cursor, so a fix is built only for a finding on the cursor's lines."""
        only = params.context.only
        if part and _is_wanted(QUICK_FIX, only) and (cursor := document.span(part, params.range)):
            first, last = cursor.start.row, cursor.end.row
            here = [each for each in findings if each.span.start.row <= last and first <= each.span.end.row]
            yield from self._quick_fixes(document, here)
        kind = _fix_all_kind(document, part, findings, only)
        if kind and self._workspace.options_for(document).offers_fix_all:
            yield from self._fix_all_action(document, part or document, kind, asked_for=bool(only))

    def resolved(self, action: types.CodeAction) -> types.CodeAction:
        if action.edit is None and action.disabled is None:
            action.edit = self.fix_all_edit(self.document_named_by(action.data))
        return action

    def document_named_by(self, reference: object) -> OpenDocument:
        """A cell stands for its notebook. Refuses a reference to any version but the present one."""
        if not isinstance(reference, dict) or not isinstance(uri := reference.get("uri"), str):
            raise JsonRpcInvalidParams("expected a document's `uri` and `version`")
        document, part = self._workspace.find(uri)
        if document is None or reference.get("version") not in (None, (part or document).version):
            raise StaleRequest
        return document

    def fix_all_edit(self, document: OpenDocument) -> types.WorkspaceEdit | None:
        if not (target := self._workspace.target(document)):
            return None
        result = fix_all([target], self._workspace.buffers(), lambda path: not target.settings.excludes(path))
        for path, fault in result.faults:
            _logger.warning("%s: %s", path, fault)
        changes: Changes = {}
        try:
            for path, change in result.changes.items():
                changes |= self._workspace.document_at(path).changes_to(change.after)
        except SourceError as error:
            _logger.warning("%s: not fixed: %s", document.path, error)
            return None
        return self._edit(changes) if changes else None

    def _quick_fixes(self, document: OpenDocument, findings: list[Finding]) -> Iterator[types.CodeAction]:
        options = self._workspace.options_for(document)
        if options.offers_fix and findings:
            spans = {finding.span for finding in findings}
            for finding in self._workspace.check(document, wants_fix=lambda finding: finding.span in spans).findings:
                if fix := finding.fix:
                    safe = fix.applicability == "safe"
                    title = fix.message if safe else f"{fix.message} (unsafe)"
                    yield from self._quick_fix(document, finding, title, fix.edits, preferred=safe)
                elif finding.declined:
                    yield from self._declined(document, finding, "No automatic fix", finding.declined)
        if options.offers_noqa:
            comments = Noqa(document.source)
            for finding in findings:
                for name in input_names(finding):
                    edits = acknowledging_edits(document.source, [finding._replace(inputs=(), missing=(name,))])
                    yield from self._quick_fix(document, finding, f"Acknowledge `{name}`", edits)
                yield from self._quick_fix(document, finding, "Disable for this line", comments.edits([finding]))

    def _quick_fix(
        self, document: OpenDocument, finding: Finding, title: str, edits: Sequence[Edit], *, preferred: bool = False
    ) -> Iterator[types.CodeAction]:
        changes: Changes = {}
        try:
            for path in sorted({edit.span.path for edit in edits}):
                changes |= self._workspace.document_at(path).changes(edit for edit in edits if edit.span.path == path)
        except SourceError as error:
            yield from self._declined(document, finding, title, str(error))
            return
        if changes:
            action = self._action(document, finding, title)
            action.is_preferred, action.edit = preferred, self._edit(changes)
            yield action

    def _declined(
        self, document: OpenDocument, finding: Finding, title: str, reason: str
    ) -> Iterator[types.CodeAction]:
        if self._abilities.disabled_actions:
            action = self._action(document, finding, title)
            action.disabled = CodeActionDisabled(reason=reason)
            yield action

    def _action(self, document: OpenDocument, finding: Finding, title: str) -> types.CodeAction:
        shown = [diagnostic for _, diagnostic in diagnostics([finding], document, self._workspace, self._abilities)]
        return types.CodeAction(title=f"keylint ({finding.code}): {title}", kind=QUICK_FIX, diagnostics=shown)

    def _fix_all_action(
        self, document: OpenDocument, named: OpenDocument, kind: str, *, asked_for: bool
    ) -> Iterator[types.CodeAction]:
        if not (target := self._workspace.target(document)):
            return
        planned = self._workspace.check(document, wants_plan=lambda finding: is_enabled(finding, target.settings))
        if not any(can_fix(finding, target.settings) for finding in planned.findings):
            return
        action = types.CodeAction(title="keylint: Fix all auto-fixable problems", kind=kind)
        if self._abilities.resolves_edits and not asked_for:
            action.data = {"uri": named.uri, "version": named.version}
        else:
            action.edit = self.fix_all_edit(document)
        if action.data or action.edit:
            yield action

    def _edit(self, changes: Changes) -> types.WorkspaceEdit:
        if not self._abilities.versioned_edits:
            return types.WorkspaceEdit(changes={part.uri: edits for part, edits in changes.items()})
        # With the version, the editor refuses an edit that arrives after further typing.
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(
                    text_document=types.OptionalVersionedTextDocumentIdentifier(uri=part.uri, version=part.version),
                    edits=[*edits],
                )
                for part, edits in changes.items()
            ]
        )


def _fix_all_kind(
    document: OpenDocument, part: Buffer | None, findings: Sequence[Finding], only: Sequence[str] | None
) -> str | None:
    if only and part is not document and _is_wanted(NOTEBOOK_FIX_ALL, only):
        return NOTEBOOK_FIX_ALL
    # On saving, VS Code may ask every cell at once.
    has_finding = any(document.locate(finding.span)[0] is part for finding in findings)
    return FIX_ALL if has_finding and _is_wanted(FIX_ALL, only) else None


def _is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    return not only or any(f"{kind}.".startswith(wanted + ".") for wanted in only)
