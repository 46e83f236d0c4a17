"""Code actions: fix a finding, silence it, or fix them all."""

import logging
from collections.abc import Iterator, Mapping, Sequence

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from keylint.engine.fixing import fix_all
from keylint.reporting.findings import Finding
from keylint.reporting.noqa import Noqa
from keylint.reporting.selection import can_fix, is_enabled
from keylint.server.abilities import Abilities
from keylint.server.compat import StaleRequest
from keylint.server.diagnostics import diagnostics
from keylint.server.documents import Buffer
from keylint.server.workspace import Workspace
from keylint.source.positions import Edit

QUICK_FIX = "quickfix"
FIX_ALL = "source.fixAll.keylint"

_logger = logging.getLogger(__name__)


class Actions:
    def __init__(self, workspace: Workspace, abilities: Abilities) -> None:
        self._workspace = workspace
        self._abilities = abilities

    def offered(
        self, document: Buffer, findings: Sequence[Finding], params: types.CodeActionParams
    ) -> Iterator[types.CodeAction]:
        """Editors ask at every move of the cursor, so a fix is built only for a finding on the cursor's lines."""
        only = params.context.only
        first, last = params.range.start.line + 1, params.range.end.line + 1
        here = [finding for finding in findings if finding.span.start.row <= last and first <= finding.span.end.row]
        if _is_wanted(QUICK_FIX, only):
            yield from self._quick_fixes(document, here)
        if _is_wanted(FIX_ALL, only) and self._workspace.options_for(document).offers_fix_all:
            yield from self._fix_all_action(document, findings, asked_for=bool(only))

    def resolved(self, action: types.CodeAction) -> types.CodeAction:
        if action.edit is None:
            action.edit = self.fix_all_edit(self.document_named_by(action.data))
        return action

    def document_named_by(self, reference: object) -> Buffer:
        """Refuses a reference to any version but the present one."""
        if not isinstance(reference, dict) or not isinstance(reference.get("uri"), str):
            raise JsonRpcInvalidParams("expected a document's `uri` and `version`")
        document = self._workspace.documents.get(reference["uri"])
        if document is None or reference.get("version") not in (None, document.version):
            raise StaleRequest
        return document

    def fix_all_edit(self, document: Buffer) -> types.WorkspaceEdit | None:
        if not (target := self._workspace.target(document)):
            return None
        result = fix_all([target], self._workspace.buffers(), lambda path: not target.settings.excludes(path))
        for path, fault in result.faults:
            _logger.warning("%s: %s", path, fault)
        changed = {self._workspace.document_at(path): change.after for path, change in result.changes.items()}
        return self._edit({each: each.edits_to(after) for each, after in changed.items()}) if changed else None

    def _quick_fixes(self, document: Buffer, findings: list[Finding]) -> Iterator[types.CodeAction]:
        options = self._workspace.options_for(document)
        if options.offers_fix and findings:
            spans = {finding.span for finding in findings}
            rechecked = self._workspace.check(document, wants_fix=lambda finding: finding.span in spans)
            for finding in rechecked.findings:
                if fix := finding.fix:
                    safe = fix.applicability == "safe"
                    title = fix.message if safe else f"{fix.message} (unsafe)"
                    yield self._quick_fix(document, finding, title, fix.edits, preferred=safe)
        if options.offers_noqa:
            comments = Noqa(document.source)
            for finding in findings:
                if edits := comments.edits([finding]):
                    yield self._quick_fix(document, finding, "Disable for this line", edits, preferred=False)

    def _quick_fix(
        self, document: Buffer, finding: Finding, title: str, edits: Sequence[Edit], *, preferred: bool
    ) -> types.CodeAction:
        holders = {path: self._workspace.document_at(path) for path in {edit.span.path for edit in edits}}
        changes: dict[Buffer, list[types.TextEdit]] = {}
        for edit in sorted(edits, key=lambda edit: edit.span):
            holder = holders[edit.span.path]
            changes.setdefault(holder, []).append(types.TextEdit(range=holder.range(edit.span), new_text=edit.content))
        return types.CodeAction(
            title=f"keylint ({finding.code}): {title}",
            kind=QUICK_FIX,
            diagnostics=diagnostics([finding], document, self._workspace, self._abilities),
            is_preferred=preferred,
            edit=self._edit(changes),
        )

    def _fix_all_action(
        self, document: Buffer, findings: Sequence[Finding], *, asked_for: bool
    ) -> Iterator[types.CodeAction]:
        target = self._workspace.target(document)
        if not target or not findings:
            return
        planned = self._workspace.check(document, wants_plan=lambda finding: is_enabled(finding, target.settings))
        if not any(can_fix(finding, target.settings) for finding in planned.findings):
            return
        action = types.CodeAction(title="keylint: Fix all auto-fixable problems", kind=FIX_ALL)
        if self._abilities.resolves_edits and not asked_for:
            action.data = {"uri": document.uri, "version": document.version}
        else:
            action.edit = self.fix_all_edit(document)
        if action.data or action.edit:
            yield action

    def _edit(self, changes: Mapping[Buffer, list[types.TextEdit]]) -> types.WorkspaceEdit:
        if not self._abilities.versioned_edits:
            return types.WorkspaceEdit(changes={document.uri: edits for document, edits in changes.items()})
        # With the version, the editor refuses an edit that arrives after further typing.
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(
                    text_document=types.OptionalVersionedTextDocumentIdentifier(uri=each.uri, version=each.version),
                    edits=[*edits],
                )
                for each, edits in changes.items()
            ]
        )


def _is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    return not only or any(f"{kind}.".startswith(wanted + ".") for wanted in only)
