"""The analysis's only way to the disk, so that a saved result can be checked against all that it read."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from keylint.source.text import Source, SourceError, read_bytes


class FileQuery(NamedTuple):
    """`exists` or `content` of a path, or which Python files below a folder `mention` a word."""

    kind: Literal["exists", "content", "mention"]
    path: str
    word: str = ""


class Files:
    """A view of the disk that holds still: make a new one when files change. Buffers count over their files."""

    def __init__(self, buffers: Mapping[Path, Source] | None = None) -> None:
        self._buffers = buffers or {}
        self._answers: dict[FileQuery, str] = {}
        self._searched: tuple[str, dict[str, bytes]] = ("", {})

    def source(self, path: Path) -> Source | None:
        try:
            source = self._buffers.get(path) or Source.read(path)
        except SourceError:
            source = None
        digest = hashlib.blake2b(source.text.encode(errors="replace"), digest_size=16).hexdigest() if source else ""
        self._answers[FileQuery("content", str(path))] = digest
        return source

    def answer(self, query: FileQuery) -> str:
        """Short text that changes when the truth does."""
        if query not in self._answers:
            if query.kind == "content":
                self.source(Path(query.path))
            elif query.kind == "exists":
                found = os.path.exists(query.path) or (self._buffers and Path(query.path) in self._buffers)
                self._answers[query] = "yes" if found else ""
            else:
                texts, word = self._texts(query.path), _compact(query.word)
                self._answers[query] = "\n".join(path for path, text in texts.items() if word in text)
        return self._answers[query]

    def _texts(self, root: str) -> dict[str, bytes]:
        if self._searched[0] != root:
            self._searched = "", {}
            texts = {
                str(path): _compact(source.text) for path, source in self._buffers.items() if path.is_relative_to(root)
            }
            for folder, subfolders, names in os.walk(root):
                if "pyvenv.cfg" in names or "conda-meta" in subfolders:
                    subfolders.clear()
                    continue
                subfolders[:] = [name for name in subfolders if not name.startswith(".") and name != "node_modules"]
                for path in (os.path.join(folder, name) for name in names if name.endswith(".py")):
                    with suppress(SourceError):
                        texts.setdefault(path, _read_compact(path))
            self._searched = root, dict(sorted(texts.items()))
        return self._searched[1]


def _compact(text: str) -> bytes:
    """One emoji makes a `str` take four bytes for every character, and a whole project is kept."""
    return text.encode(errors="replace")


def _read_compact(path: str) -> bytes:
    data = read_bytes(path)
    return data if data.isascii() else _compact(Source.from_bytes(Path(path), data).text)
