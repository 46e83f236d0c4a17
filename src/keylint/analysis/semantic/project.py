"""The other modules of the project that a file belongs to, found and parsed on demand."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from keylint.analysis.semantic.modules import ParsedModules
from keylint.analysis.semantic.scopes import Module
from keylint.config.conventions import Conventions
from keylint.source.files import FileQuery, Files
from keylint.source.text import SourceError

_ROOT_MARKERS = ("pyproject.toml", ".git", "setup.py", "langgraph.json")
_MOST_MENTIONS = 40


class Project:
    """Made anew for each checked file, so that its findings do not depend on which files came before."""

    def __init__(self, module: Module, files: Files, parsed: ParsedModules, conventions: Conventions) -> None:
        self.module = module
        self.conventions = conventions
        self.file_dependencies: dict[FileQuery, str] = {}
        self.has_skipped_modules = False
        """Whether a search matched more modules than it opened, so that not every use of something was seen."""
        self._files = files
        self._parsed = parsed
        self._loaded: dict[str, Module | None] = {str(module.source.path): module}
        self._existing: dict[tuple[str, ...], bool] = {}

    def load(self, path: str) -> Module | None:
        """A module that cannot be read or parsed counts as out of sight."""
        if path not in self._loaded:
            source = self._files.source(Path(path))
            self._ask(FileQuery("content", path))
            try:
                self._loaded[path] = self._parsed.get(source) if source else None
            except SourceError:
                self._loaded[path] = None
        return self._loaded[path]

    def text_of(self, path: Path) -> str:
        """Of a file that is no module, such as another tool's settings. Empty if it cannot be read."""
        source = self._files.source(path) if self._exists(str(path)) else None
        if source:
            self._ask(FileQuery("content", str(path)))
        return source.text if source else ""

    def locate(self, importer: Module, name: str) -> tuple[Module | None, list[str]]:
        """For an imported dotted name, the module that its longest prefix names, and the parts that are left."""
        level = len(name) - len(name.lstrip("."))
        parts = name[level:].split(".")
        folder = os.path.dirname(importer.source.path)
        if level:
            for _ in range(level - 1):
                folder = os.path.dirname(folder)
            return self._descend(folder, parts, os.path.join(folder, "__init__.py"))
        if parts[0] not in sys.stdlib_module_names:
            for root in self._import_roots(folder, parts[0]):
                module, rest = self._descend(root, parts, "")
                if module:
                    return module, rest
        return None, []

    def mentioning(self, *words: str) -> Iterator[Module]:
        """The project's modules whose text holds the words, the checked one first. This reads every file: ask last."""
        if all(word in self.module.source.text for word in words):
            yield self.module
        root = self._search_root()
        paths = set.intersection(*(set(self._ask(FileQuery("mention", root, word)).splitlines()) for word in words))
        self.has_skipped_modules |= len(paths) > _MOST_MENTIONS
        for path in sorted(paths)[:_MOST_MENTIONS]:
            if (module := self.load(path)) and module is not self.module:
                yield module

    def _descend(self, folder: str, parts: list[str], package: str) -> tuple[Module | None, list[str]]:
        best, rest = package, parts
        for index, part in enumerate(parts):
            folder = os.path.join(folder, part)
            if self._exists(folder, "__init__.py"):
                best, rest = os.path.join(folder, "__init__.py"), parts[index + 1 :]
            elif self._exists(f"{folder}.py"):
                return self.load(f"{folder}.py"), parts[index + 1 :]
            elif not self._exists(folder):
                break
        return (self.load(best), rest) if best else (None, [])

    def _import_roots(self, folder: str, first: str) -> Iterator[str]:
        """The folder above the file's package, any folder above one of that name, then the project's root."""
        yield self._package_parent(folder)
        yield from (os.path.dirname(above) for above in _upwards(folder) if os.path.basename(above) == first)
        if root := self._marked_root(folder):
            yield from (root, os.path.join(root, "src"))

    def _package_parent(self, folder: str) -> str:
        return next((above for above in _upwards(folder) if not self._exists(above, "__init__.py")), folder)

    def _marked_root(self, folder: str) -> str:
        for above in _upwards(folder):
            if os.path.basename(above) == "site-packages":
                break
            if any(self._exists(above, marker) for marker in _ROOT_MARKERS):
                return above
        return ""

    def _search_root(self) -> str:
        """The project's root; without one, the file's outermost package or its own folder."""
        folder = os.path.dirname(self.module.source.path)
        packages = [above for above in _upwards(folder) if self._exists(above, "__init__.py")]
        return self._marked_root(folder) or (packages[-1] if packages else folder)

    def _exists(self, *parts: str) -> bool:
        if parts not in self._existing:
            self._existing[parts] = bool(self._ask(FileQuery("exists", os.path.join(*parts))))
        return self._existing[parts]

    def _ask(self, query: FileQuery) -> str:
        answer = self.file_dependencies[query] = self._files.answer(query)
        return answer


def _upwards(folder: str) -> Iterator[str]:
    while (parent := os.path.dirname(folder)) != folder:
        yield folder
        folder = parent
