"""One face for pygls 1.3, which ruff-lsp needs, and for pygls 2 and 3."""

import logging
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import version
from typing import Any

from lsprotocol import types
from lsprotocol.converters import get_converter
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol

from keylint import __version__

_OLD = version("pygls").startswith("1.")
_NOTEBOOK_METHODS = (
    types.NOTEBOOK_DOCUMENT_DID_OPEN,
    types.NOTEBOOK_DOCUMENT_DID_CHANGE,
    types.NOTEBOOK_DOCUMENT_DID_CLOSE,
)

CodeActionDisabled = getattr(types, "CodeActionDisabledType" if _OLD else "CodeActionDisabled")


class StaleRequest(JsonRpcException):
    """The request is about a text that has since changed. The editor drops it without a word."""

    def __init__(self) -> None:
        super().__init__("the document has changed", types.LSPErrorCodes.ContentModified.value)


def is_worth_logging(record: logging.LogRecord) -> bool:
    """pygls logs a traceback for every error that a handler answers with."""
    return not (record.exc_info and isinstance(record.exc_info[1], StaleRequest))


class _Protocol(LanguageServerProtocol):
    """Answers the requests that pygls leaves unanswered, for which the editor would wait for ever."""

    exit_status = 0

    def handle_message(self, message: Any) -> None:
        method = getattr(message, "method", None)
        if method == types.EXIT:
            # pygls works this out too, and then swallows its own `SystemExit`.
            self.exit_status = 0 if self._shutdown else 1
        elif method == types.CANCEL_REQUEST:
            # Each request is answered before the next message is read, and pygls would warn that it is unknown.
            return
        elif method and (refusal := self._refusal(method)):
            if hasattr(message, "id"):
                self._send_response(message.id, None, refusal.to_response_error())
            return
        getattr(super(), "_procedure_handler" if _OLD else "handle_message")(message)

    _procedure_handler = handle_message

    def _refusal(self, method: str) -> JsonRpcException | None:
        if self._shutdown:
            return JsonRpcException("the server was shut down", types.ErrorCodes.InvalidRequest.value)
        if self._workspace is None and method != types.INITIALIZE:
            return JsonRpcException("`initialize` must come first", types.ErrorCodes.ServerNotInitialized.value)
        return None

    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return getattr(super(), "_deserialize_message" if _OLD else "structure_message")(data)
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                self._send_response(data["id"], None, error.to_response_error())
            raise

    _deserialize_message = structure_message

    def data_received(self, data: bytes) -> None:
        """Only pygls 1 calls this, with one whole message. After a body that is no object it would never read on."""
        self._message_buf: list[bytes] = []
        super().data_received(data)  # type: ignore[misc]


class Connection:
    """The editor at the other end of standard input and output."""

    def __init__(self, notebook_sync: object) -> None:
        self._server = import_module("pygls.server" if _OLD else "pygls.lsp.server").LanguageServer(
            "keylint",
            __version__,
            protocol_cls=_Protocol,
            # pygls applies ranged changes by `str.splitlines`, which takes a form feed for a line end.
            text_document_sync_kind=types.TextDocumentSyncKind.Full,
            notebook_document_sync=get_converter().structure(notebook_sync, types.NotebookDocumentSyncOptions),
        )
        self._protocol: _Protocol = self._server.lsp if _OLD else self._server.protocol
        # A cell's changes are always ranged, and the server keeps the cells itself.
        for method in _NOTEBOOK_METHODS:
            del self._protocol.fm.builtin_features[method]

    @property
    def position_encoding(self) -> str:
        return types.PositionEncodingKind(self._server.workspace.position_encoding).value

    def on(self, method: str, handler: Callable[[Any], object], options: object = None) -> None:
        # pygls sets attributes on a handler, which a bound method does not allow.
        self._server.feature(method, options)(lambda params: handler(params))

    def on_command(self, name: str, handler: Callable[[list[Any]], None]) -> None:
        self._server.command(name)(lambda *arguments: handler((arguments[0] or []) if _OLD else list(arguments)))

    def notify(self, method: str, params: object) -> None:
        self._protocol.notify(method, params)

    def request(self, method: str, params: object) -> None:
        """The answer is not awaited."""
        self._protocol.send_request(method, params)

    def serve(self) -> int:
        """Runs until the editor says `exit` or closes the input, and returns the exit status."""
        # pygls closes its output at the end, which must not close `sys.stdout` under our caller.
        with open(sys.stdout.fileno(), "wb", closefd=False) as output:
            self._server.start_io(sys.stdin.buffer, output)
        return self._protocol.exit_status
