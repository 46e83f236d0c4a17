"""The analysis's only way to the disk, so that a saved result can be checked against all that it read."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple
from weakref import WeakValueDictionary

from keylint.source.search import Searches
from keylint.source.text import Source, SourceError


class FileQuery(NamedTuple):
    """`exists` or `content` of a path, or which Python files below a folder `mention` a word."""

    kind: Literal["exists", "content", "mention"]
    path: str
    word: str = ""


class Files:
    """A view of the disk that holds still: make a new one when files change. Buffers count over their files."""

    def __init__(self, buffers: Mapping[Path, Source] | None = None, searches: Searches | None = None) -> None:
        self._buffers = buffers or {}
        self._answers: dict[FileQuery, str] = {}
        self._in_use: WeakValueDictionary[Path, Source] = WeakValueDictionary()
        """Many files import the same module, which is read only once while its tree is kept."""
        self._searches = searches or Searches()

    def with_buffers(self, buffers: Mapping[Path, Source]) -> "Files":
        """The same disk under other buffers. What was searched is not read again."""
        return Files(buffers, self._searches)

    def source(self, path: Path) -> Source | None:
        if source := self._in_use.get(path):
            return source
        try:
            source = self._in_use[path] = self._buffers.get(path) or Source.read(path)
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
                self._answers[query] = "\n".join(self._paths_with(query.path, query.word))
        return self._answers[query]

    def _paths_with(self, root: str, word: str) -> list[str]:
        search = self._searches.below(root)
        buffers = {str(path): source.text for path, source in self._buffers.items() if search.covers(path)}
        unsaved = (path for path, text in buffers.items() if word in text)
        return sorted([*search.paths_with(word).difference(buffers), *unsaved])
