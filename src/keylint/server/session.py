"""One conversation with an editor: which message leads to what, and when documents are checked."""

import asyncio
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lsprotocol import types

from keylint.config.settings import SettingsError
from keylint.reporting.baseline_file import BaselineError
from keylint.reporting.findings import Finding
from keylint.server.abilities import Abilities
from keylint.server.actions import FIX_ALL, NOTEBOOK_FIX_ALL, QUICK_FIX, Actions
from keylint.server.collector import collect_while_idle
from keylint.server.compat import Connection
from keylint.server.diagnostics import diagnostics, refusal_diagnostic
from keylint.server.documents import Buffer, path_of
from keylint.server.hover import declined_fixes, rule_page
from keylint.server.notebooks import NotebookBuffer, OpenDocument
from keylint.server.options import read_editor_options
from keylint.server.workspace import CheckedBuffer, Workspace

_logger = logging.getLogger(__name__)


class Session:
    """Everything runs on the event loop, so no document changes during a check."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._workspace = Workspace()
        self._abilities = Abilities()
        self._reports: dict[str, CheckedBuffer] = {}
        self._stale: dict[str, None] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._watched: set[str] = set()
        self._settings_errors: dict[str, str] = {}

    def listen(self) -> None:
        on = self._connection.on
        on(types.INITIALIZE, self._initialize)
        on(types.INITIALIZED, lambda _: self._watch(["pyproject.toml", "*.py"]))
        on(types.TEXT_DOCUMENT_DID_OPEN, self._opened)
        on(types.TEXT_DOCUMENT_DID_CHANGE, self._changed)
        on(types.TEXT_DOCUMENT_DID_SAVE, lambda params: self._saved(params.text_document.uri))
        on(types.TEXT_DOCUMENT_DID_CLOSE, lambda params: self._closed(params.text_document.uri))
        on(types.NOTEBOOK_DOCUMENT_DID_OPEN, self._notebook_opened)
        on(types.NOTEBOOK_DOCUMENT_DID_CHANGE, self._notebook_changed)
        on(types.NOTEBOOK_DOCUMENT_DID_SAVE, lambda params: self._saved(params.notebook_document.uri))
        on(types.NOTEBOOK_DOCUMENT_DID_CLOSE, lambda params: self._closed(params.notebook_document.uri))
        on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, self._files_changed)
        on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._folders_changed)
        on(types.WORKSPACE_DID_CHANGE_CONFIGURATION, self._configuration_changed)
        on(types.TEXT_DOCUMENT_HOVER, self._hover)
        kinds = types.CodeActionOptions(code_action_kinds=[QUICK_FIX, FIX_ALL, NOTEBOOK_FIX_ALL], resolve_provider=True)
        on(types.TEXT_DOCUMENT_CODE_ACTION, self._code_actions, kinds)
        on(types.CODE_ACTION_RESOLVE, lambda action: self._actions.resolved(action))
        self._connection.on_command("keylint.applyAutofix", self._apply_autofix)

    @property
    def _actions(self) -> Actions:
        return Actions(self._workspace, self._abilities)

    def _initialize(self, params: types.InitializeParams) -> None:
        self._abilities = Abilities.of(params.capabilities)
        self._workspace.position_encoding = self._connection.position_encoding
        self._workspace.folders = _paths([each.uri for each in params.workspace_folders or ()] or [params.root_uri])
        self._configure(params.initialization_options)

    def _opened(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        if item.language_id == "python" or item.uri.endswith(".py"):
            self._open(self._workspace.new_buffer(item.uri, item.version, item.text))

    def _changed(self, params: types.DidChangeTextDocumentParams) -> None:
        item = params.text_document
        if isinstance(document := self._workspace.documents.get(item.uri), Buffer) and params.content_changes:
            self._edit(document.changed(item.version, params.content_changes[-1]))

    def _notebook_opened(self, params: types.DidOpenNotebookDocumentParams) -> None:
        item = params.notebook_document
        self._open(self._workspace.new_notebook(item.uri, item.version).opened(params))

    def _notebook_changed(self, params: types.DidChangeNotebookDocumentParams) -> None:
        if not isinstance(old := self._workspace.documents.get(params.notebook_document.uri), NotebookBuffer):
            return
        new = self._workspace.documents[old.uri] = old.changed(params)
        # Running a cell is a change too, but to no text.
        if new.parts != old.parts:
            kept = {cell.uri for cell in new.parts}
            self._publish([cell for cell in old.parts if cell.uri not in kept], [])
            self._edit(new)

    def _saved(self, uri: str) -> None:
        # For editors that watch no files, this is when changed settings and modules are noticed.
        self._disk_may_have_changed()
        if uri in self._workspace.documents:
            self._stale[uri] = None
            self._check_after(0)
        else:
            self._check_all()

    def _closed(self, uri: str) -> None:
        if document := self._workspace.close(uri):
            for by_uri in (self._reports, self._stale, self._settings_errors):
                by_uri.pop(uri, None)
            self._publish(document.parts, [])
            self._disk_may_have_changed()
            if isinstance(document, Buffer):
                self._mark_dependents(self._workspace.document_at(document.path))
            self._check_after(0)

    def _files_changed(self, params: types.DidChangeWatchedFilesParams) -> None:
        paths = set(_paths(change.uri for change in params.changes)) - self._workspace.buffers().keys()
        if paths:
            self._disk_may_have_changed()
        # After a switch of branches, checking what is open is quicker than reading all that changed.
        if len(paths) > len(self._reports) or any(path.suffix != ".py" for path in paths):
            self._check_all()
        elif paths:
            for path in paths:
                self._mark_dependents(self._workspace.document_at(path))
            self._check_after(0)

    def _folders_changed(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        removed = _paths(folder.uri for folder in params.event.removed)
        kept = [folder for folder in self._workspace.folders if folder not in removed]
        self._workspace.folders = kept + _paths(folder.uri for folder in params.event.added)
        self._check_all()

    def _configuration_changed(self, params: types.DidChangeConfigurationParams) -> None:
        # Editors also send this with nothing, or with other servers' sections, which must not reset ours.
        if isinstance(params.settings, dict) and "keylint" in params.settings:
            self._configure({"settings": params.settings["keylint"]})
            self._check_all()

    def _hover(self, params: types.HoverParams) -> types.Hover | None:
        document, part = self._workspace.find(params.text_document.uri)
        if not document or not part:
            return None
        if page := rule_page(part, params.position):
            return page
        pointer = document.span(part, types.Range(start=params.position, end=params.position))
        return declined_fixes(self._workspace, document, self._findings(document), pointer.start) if pointer else None

    def _code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        document, part = self._workspace.find(params.text_document.uri)
        if not document or not (findings := self._findings(document)):
            return []
        return list(self._actions.offered(document, part, findings, params))

    def _findings(self, document: OpenDocument) -> list[Finding]:
        if document.uri in self._stale:
            self._check(document)
        return self._reports[document.uri].findings

    def _apply_autofix(self, arguments: list[Any]) -> None:
        for document in [self._actions.document_named_by(reference) for reference in arguments]:
            if edit := self._actions.fix_all_edit(document):
                params = types.ApplyWorkspaceEditParams(edit=edit, label="keylint: Fix all auto-fixable problems")
                self._connection.request(types.WORKSPACE_APPLY_EDIT, params)

    def _configure(self, sent: object) -> None:
        try:
            self._workspace.options = read_editor_options(sent)
        except SettingsError as error:
            self._show_error(f"the editor's settings were not applied: {error}")

    def _disk_may_have_changed(self) -> None:
        for search in self._workspace.searches:
            search.expire()

    def _open(self, document: OpenDocument) -> None:
        self._disk_may_have_changed()
        self._edit(document)
        self._check_after(0)

    def _edit(self, document: OpenDocument) -> None:
        self._workspace.documents[document.uri] = document
        self._stale[document.uri] = None
        self._mark_dependents(document)
        self._check_after(self._workspace.options_for(document).debounce_ms)

    def _mark_dependents(self, changed: OpenDocument) -> None:
        if isinstance(changed, NotebookBuffer):  # Nothing imports a notebook.
            return
        for uri, report in self._reports.items():
            if uri not in self._stale and report.depends_on(changed.source.path, changed.source.text):
                self._stale[uri] = None

    def _check_all(self) -> None:
        self._stale |= dict.fromkeys(self._workspace.documents)
        self._check_after(0)

    def _check_after(self, milliseconds: int) -> None:
        """Each call replaces the one before, so a burst of edits is checked once."""
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(milliseconds / 1000, self._check_next)

    def _check_next(self) -> None:
        """One document a turn, which lets the editor's messages in between."""
        if self._stale:
            self._check_after(0)
            self._check(self._workspace.documents[next(iter(self._stale))])
        else:
            # Now, so that the next edit does not wait for it.
            for search in self._workspace.searches:
                search.refresh()
            collect_while_idle()

    def _check(self, document: OpenDocument) -> None:
        del self._stale[document.uri]
        report = self._reports[document.uri] = self._report(document)
        for fault in report.faults:
            message = types.LogMessageParams(type=types.MessageType.Error, message=f"{document.path}: {fault}")
            self._connection.notify(types.WINDOW_LOG_MESSAGE, message)
        shown = list(diagnostics(report.findings, document, self._workspace, self._abilities))
        if self._workspace.options_for(document).shows_syntax_errors:
            shown += ((part.uri, refusal_diagnostic(error, part)) for part, error in report.refused.items())
        self._watch(path.name for path in self._workspace.settings_files)
        self._publish(document.parts, shown)

    def _report(self, document: OpenDocument) -> CheckedBuffer:
        try:
            report = self._workspace.check(document)
        except (SettingsError, BaselineError) as error:
            if str(error) not in self._settings_errors.values():
                self._show_error(f"{error} (nothing is checked until this is mended)")
            self._settings_errors[document.uri] = str(error)
            return CheckedBuffer([], [], {})
        except Exception as error:
            _logger.exception("checking %s failed", document.path)
            return CheckedBuffer([], [f"keylint failed: {error!r}"], {})
        self._settings_errors.pop(document.uri, None)
        return report

    def _publish(self, parts: list[Buffer], shown: list[tuple[str, types.Diagnostic]]) -> None:
        for part in parts:
            own = [diagnostic for uri, diagnostic in shown if uri == part.uri]
            params = types.PublishDiagnosticsParams(uri=part.uri, diagnostics=own, version=part.version)
            self._connection.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def _show_error(self, text: str) -> None:
        message = types.ShowMessageParams(type=types.MessageType.Error, message=f"keylint: {text}")
        self._connection.notify(types.WINDOW_SHOW_MESSAGE, message)

    def _watch(self, names: Iterable[str]) -> None:
        new = sorted(set(names) - self._watched)
        if new and self._abilities.watches_files:
            self._watched.update(new)
            registration = types.Registration(
                id=f"keylint-watch-{len(self._watched)}",
                method=types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
                register_options={"watchers": [{"globPattern": f"**/{name}"} for name in new]},
            )
            params = types.RegistrationParams(registrations=[registration])
            self._connection.request(types.CLIENT_REGISTER_CAPABILITY, params)


def _paths(uris: Iterable[str | None]) -> list[Path]:
    return [path for uri in uris if uri and (path := path_of(uri))]
