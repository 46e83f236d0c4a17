"""A small editor that speaks to the real server over standard input and output. It needs no pygls."""

import json
import queue
import re
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, Any

Json = dict[str, Any]

SERVER = [sys.executable, "-m", "keylint", "server"]
PUBLISH = "textDocument/publishDiagnostics"
CAPABLE: Json = {
    "workspace": {
        "applyEdit": True,
        "workspaceEdit": {"documentChanges": True},
        "workspaceFolders": True,
        "didChangeWatchedFiles": {"dynamicRegistration": True},
    },
    "notebookDocument": {"synchronization": {}},
    "textDocument": {
        "publishDiagnostics": {"relatedInformation": True},
        "codeAction": {"dataSupport": True, "disabledSupport": True, "resolveSupport": {"properties": ["edit"]}},
    },
}
_PATIENCE_SECONDS = 60


class Client:
    def __init__(
        self,
        *folders: Path,
        capabilities: Json = CAPABLE,
        options: object = None,
        command: Sequence[str] = SERVER,
        log: IO[bytes] | None = None,
    ) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        self.unread: list[Json] = []
        self.versions: dict[str, int] = {}
        self._incoming: queue.SimpleQueue[Json | None] = queue.SimpleQueue()
        self._last_id = 0
        threading.Thread(target=self._read, daemon=True).start()
        self.capabilities = self.request(
            "initialize",
            processId=None,
            rootUri=folders[0].as_uri() if folders else None,
            workspaceFolders=[{"uri": folder.as_uri(), "name": folder.name} for folder in folders],
            capabilities=capabilities,
            initializationOptions=options,
        )["capabilities"]
        self.notify("initialized")

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        with self.process:
            self.process.kill()

    def write(self, *bodies: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies))
        self.process.stdin.flush()

    def notify(self, method: str, **params: object) -> None:
        self.write(encode(method=method, params=params))

    def response(self, method: str, **params: object) -> Json:
        self._last_id += 1
        self.write(encode(id=self._last_id, method=method, params=params or None))
        return self.wait(lambda message: message.get("id") == self._last_id and "method" not in message)

    def request(self, method: str, **params: object) -> Any:
        response = self.response(method, **params)
        assert "error" not in response, response
        return response.get("result")

    def wait(self, wanted: Callable[[Json], bool]) -> Json:
        while not (found := next(filter(wanted, self.unread), None)):
            message = self._incoming.get(timeout=_PATIENCE_SECONDS)
            assert message, "the server ended"
            self.unread.append(message)
            if "id" in message and "method" in message:
                applied = {"applied": True} if message["method"] == "workspace/applyEdit" else None
                self.write(encode(id=message["id"], result=applied))
        self.unread.remove(found)
        return found

    def received(self, method: str) -> Json:
        return self.wait(lambda message: message.get("method") == method)["params"]

    def published(self, file: Path | str) -> Json:
        return self.wait(lambda m: m.get("method") == PUBLISH and m["params"]["uri"] == uri(file))["params"]

    def diagnostics(self, file: Path | str) -> list[Json]:
        return self.published(file)["diagnostics"]

    def open(self, file: Path | str, text: str) -> list[Json]:
        self.versions[uri(file)] = 1
        document = {"uri": uri(file), "languageId": "python", "version": 1, "text": text}
        self.notify("textDocument/didOpen", textDocument=document)
        return self.diagnostics(file)

    def type(self, file: Path | str, *texts: str) -> None:
        """One change for each text, all in one write."""
        bodies = []
        for text in texts:
            self.versions[uri(file)] += 1
            params = {"textDocument": self.versioned(file), "contentChanges": [{"text": text}]}
            bodies.append(encode(method="textDocument/didChange", params=params))
        self.write(*bodies)

    def change(self, file: Path | str, text: str) -> list[Json]:
        self.type(file, text)
        return self.diagnostics(file)

    def close(self, file: Path | str) -> list[Json]:
        del self.versions[uri(file)]
        self.notify("textDocument/didClose", textDocument={"uri": uri(file)})
        return self.diagnostics(file)

    def versioned(self, file: Path | str) -> Json:
        return {"uri": uri(file), "version": self.versions[uri(file)]}

    def actions(self, file: Path | str, diagnostic: Json, only: list[str] | None = None) -> list[Json]:
        context = {"diagnostics": [diagnostic]} | ({"only": only} if only else {})
        return self.request(
            "textDocument/codeAction", textDocument={"uri": uri(file)}, range=diagnostic["range"], context=context
        )

    def edit_of(self, action: Json) -> Json:
        return action.get("edit") or self.request("codeAction/resolve", **action)["edit"]

    def _read(self) -> None:
        output = self.process.stdout
        assert output
        length = 0
        try:
            for header in output:
                if header.startswith(b"Content-Length:"):
                    length = int(header.split(b":")[1])
                elif header == b"\r\n":
                    self._incoming.put(json.loads(output.read(length)))
        except ValueError:  # The pipe was closed on our side.
            pass
        self._incoming.put(None)


def encode(**fields: object) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **fields}).encode()


def uri(file: Path | str) -> str:
    return file.as_uri() if isinstance(file, Path) else file


def offset(text: str, position: Json, encoding: str = "utf-16") -> int:
    """Counts character by character, unlike the server, so that the two do not share a mistake."""
    index = [0, *(match.end() for match in re.finditer(r"\r\n|\r|\n", text))][position["line"]]
    units = 0
    while units < position["character"]:
        character = text[index]
        units += {"utf-8": len(character.encode()), "utf-16": 1 + (ord(character) > 0xFFFF), "utf-32": 1}[encoding]
        index += 1
    assert units == position["character"], "a position inside a character"
    return index


def marked(text: str, where: Json, encoding: str = "utf-16") -> str:
    return text[offset(text, where["start"], encoding) : offset(text, where["end"], encoding)]


def edited(file: Path | str, text: str, workspace_edit: Json, encoding: str = "utf-16") -> str:
    changes = workspace_edit.get("changes") or {
        change["textDocument"]["uri"]: change["edits"] for change in workspace_edit["documentChanges"]
    }
    pieces, done = [], 0
    for edit in changes.get(uri(file), []):
        pieces += text[done : offset(text, edit["range"]["start"], encoding)], edit["newText"]
        done = offset(text, edit["range"]["end"], encoding)
    return "".join(pieces) + text[done:]
