"""Searches the Python files below a folder for a word, reading each file only once."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from keylint.source.paths import walk
from keylint.source.text import Source, SourceError, read_bytes
from keylint.source.word_index import WordIndex

_SCANS_WORTH_AN_INDEX = 40
"""Building the index costs about as much as scanning every text this many times."""
_MOST_ANSWERS = 256
_CLOCK_TICK_NS = 2_000_000_000
"""On the coarsest file systems, two writes this close together get the same time."""

_Stamp = tuple[int, int, int]


class FolderSearch:
    """The texts below one folder. They are read at the first search, and hold still until `expire`."""

    def __init__(self, root: str, *, indexes_at_once: bool) -> None:
        self._root = root
        self._indexes_at_once = indexes_at_once
        self._is_expired = True
        self._texts: dict[str, bytes] = {}
        self._stamps: dict[str, _Stamp] = {}
        self._skipped_folders: set[str] = set()
        self._answers: dict[str, frozenset[str]] = {}
        self._index: WordIndex | None = None
        self._unindexed: set[str] = set()
        self._scans = 0

    def paths_with(self, word: str) -> frozenset[str]:
        self.refresh()
        if word not in self._answers:
            if len(self._answers) == _MOST_ANSWERS:
                del self._answers[next(iter(self._answers))]
            self._answers[word] = self._search(_compact(word))
        return self._answers[word]

    def covers(self, path: Path) -> bool:
        """Whether a file at this path would be searched, if there were one."""
        self.refresh()
        return (
            path.name.endswith(".py")
            and path.is_relative_to(self._root)
            and self._skipped_folders.isdisjoint(map(str, path.parents))
        )

    def expire(self) -> None:
        self._is_expired = True

    def refresh(self) -> None:
        """Once expired, reads the files that are new or changed, and forgets those that are gone."""
        if not self._is_expired:
            return
        texts, stamps, settled = {}, {}, time.time_ns() - _CLOCK_TICK_NS
        for path in self._walk():
            with suppress(OSError, SourceError):
                status = os.stat(path)
                stamp = status.st_mtime_ns, status.st_ctime_ns, status.st_size
                texts[path] = self._texts[path] if self._stamps.get(path) == stamp else _read_compact(path)
                if status.st_mtime_ns < settled:
                    stamps[path] = stamp
        changed = {path for path, text in texts.items() if self._texts.get(path) != text}
        if changed or len(texts) != len(self._texts):
            self._answers.clear()
        self._unindexed = (self._unindexed & texts.keys()) | changed
        self._texts, self._stamps, self._is_expired = texts, stamps, False

    def _search(self, word: bytes) -> frozenset[str]:
        texts = self._texts
        self._scans += len(self._unindexed)
        if self._scans > _SCANS_WORTH_AN_INDEX * len(texts) or (self._indexes_at_once and not self._index):
            self._index, self._unindexed, self._scans = WordIndex(texts), set(), 0
        candidates = self._index.candidates(word) if self._index else None
        paths = texts if candidates is None else candidates | self._unindexed
        return frozenset(path for path in paths if path in texts and word in texts[path])

    def _walk(self) -> Iterator[str]:
        self._skipped_folders.clear()
        for folder, subfolders, names in walk(self._root):
            if "pyvenv.cfg" in names or "conda-meta" in subfolders:
                self._skipped_folders.add(folder)
                subfolders.clear()
                continue
            prefix = os.path.join(folder, "")
            for name in [name for name in subfolders if name.startswith(".") or name == "node_modules"]:
                self._skipped_folders.add(prefix + name)
                subfolders.remove(name)
            yield from (prefix + name for name in names if name.endswith(".py"))


class Searches:
    """The folders that were searched last. An editor keeps several, and indexes each before the typing starts."""

    def __init__(self, spare_folders: int = 0, *, indexes_at_once: bool = False) -> None:
        self._spare_folders = spare_folders
        self._indexes_at_once = indexes_at_once
        self._kept: dict[str, FolderSearch] = {}

    def __iter__(self) -> Iterator[FolderSearch]:
        return iter(self._kept.values())

    def below(self, root: str) -> FolderSearch:
        search = self._kept.pop(root, None) or FolderSearch(root, indexes_at_once=self._indexes_at_once)
        # A run comes back to the outer project after one that is nested in it.
        others = [other for other in reversed(self._kept) if not root.startswith(os.path.join(other, ""))]
        for other in others[self._spare_folders :]:
            del self._kept[other]
        self._kept[root] = search
        return search


def _compact(text: str) -> bytes:
    """One emoji makes a `str` take four bytes for every character, and a whole project is kept."""
    return text.encode(errors="replace")


def _read_compact(path: str) -> bytes:
    data = read_bytes(path)
    return data if data.isascii() else _compact(Source.from_bytes(Path(path), data).text)
