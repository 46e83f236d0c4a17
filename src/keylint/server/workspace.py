"""The open buffers and folders, and what keylint finds in them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from keylint.engine.analyzer import Analyzer
from keylint.engine.fixing import Target
from keylint.engine.planning import FindingFilter
from keylint.reporting.baseline import Baseline
from keylint.reporting.findings import Finding
from keylint.reporting.selection import select
from keylint.server.documents import Buffer, path_of
from keylint.server.incremental_parser import IncrementalParser
from keylint.server.notebooks import NotebookBuffer, OpenDocument
from keylint.server.options import EditorOptions, Options
from keylint.source.files import FileQuery, Files
from keylint.source.search import Searches
from keylint.source.text import Source, SourceError

_SEARCHED_FOLDERS_KEPT = 8


class CheckedBuffer(NamedTuple):
    """What is shown for one version of a document."""

    findings: list[Finding]
    faults: list[str]
    file_dependencies: dict[FileQuery, str]
    refused: Mapping[Buffer, SourceError] = {}
    """The texts that could not be checked."""

    def depends_on(self, path: Path, text: str) -> bool:
        """Whether the findings may change now that another file has this text. Reads nothing."""
        return any(
            path.is_relative_to(query.path)
            and (query.kind != "mention" or query.word in text or str(path) in answer.split("\n"))
            for query, answer in self.file_dependencies.items()
        )


class Workspace:
    def __init__(self) -> None:
        self.position_encoding = "utf-16"
        self.folders: list[Path] = []
        self.options = EditorOptions(Options(), {})
        self.documents: dict[str, OpenDocument] = {}
        self.settings_files: set[Path] = set()
        """The baselines and named configuration files that checks have needed so far."""
        self.searches = Searches(_SEARCHED_FOLDERS_KEPT, indexes_at_once=True)
        self._analyzer = Analyzer()
        self._parsers: defaultdict[str, IncrementalParser] = defaultdict(IncrementalParser)
        self._baselines: dict[Path, tuple[bytes | None, Baseline]] = {}

    def new_buffer(self, uri: str, version: int, text: str) -> Buffer:
        return Buffer(uri, version, self._path(uri, ".py"), text, self.position_encoding)

    def new_notebook(self, uri: str, version: int) -> NotebookBuffer:
        return NotebookBuffer(uri, version, self._path(uri, ".ipynb"), self.position_encoding)

    def close(self, uri: str) -> OpenDocument | None:
        self._parsers.pop(uri, None)
        return self.documents.pop(uri, None)

    def find(self, uri: str) -> tuple[OpenDocument | None, Buffer | None]:
        """The open document that is or holds the URI, and the Python text that the URI names, if it names one."""
        document = self.documents.get(uri) or next((each for each in self.documents.values() if each.holds(uri)), None)
        return document, next((part for part in document.parts if part.uri == uri), None) if document else None

    def buffers(self) -> dict[Path, Source]:
        """The open files that other files can import."""
        return {each.path: each.source for each in self.documents.values() if isinstance(each, Buffer)}

    def document_at(self, path: Path) -> OpenDocument:
        """The open buffer, or else the file."""
        for document in self.documents.values():
            if document.path == path:
                return document
        source = Files().source(path)
        return Buffer(path.as_uri(), None, path, source.text if source else "", self.position_encoding)

    def options_for(self, document: OpenDocument) -> Options:
        folder = _innermost(self.options.by_folder, document.path)
        return self.options.by_folder[folder] if folder else self.options.general

    def target(self, document: OpenDocument) -> Target | None:
        """Nothing if the document is not to be checked. Raises `SettingsError` and `BaselineError`."""
        path, options = document.path, self.options_for(document)
        if not options.enabled:
            return None
        folder = _innermost(self.folders, path) or next(iter(self.folders), path.parent)
        if configuration := options.configuration_file(folder):
            self.settings_files.add(configuration)
        settings = options.settings_for(path, folder)
        if settings.excludes(path):
            return None
        return Target(document.source, settings, self._baseline(settings.baseline) if settings.baseline else None)

    def check(
        self,
        document: OpenDocument,
        wants_fix: FindingFilter | None = None,
        wants_plan: FindingFilter | None = None,
    ) -> CheckedBuffer:
        if not (target := self.target(document)):
            return CheckedBuffer([], [], {})
        source, settings, baseline = target
        try:
            tree = self._parsers[document.uri].parse(source)
            outcome = self._analyzer.with_files(Files(self.buffers(), self.searches)).check(
                source, settings.conventions, tree=tree, wants_plan=wants_plan or wants_fix, wants_fix=wants_fix
            )
        except SourceError as error:
            return CheckedBuffer([], [], {}, dict.fromkeys(document.parts[:1], error))
        shown = select(outcome.findings, source, settings, baseline).shown
        return CheckedBuffer(shown, outcome.faults, outcome.file_dependencies, document.refused)

    def _path(self, uri: str, suffix: str) -> Path:
        """A document without a file is checked as if it lay in the first folder."""
        return path_of(uri) or next(iter(self.folders), Path.cwd()) / f"{quote(uri, safe='')[-100:]}{suffix}"

    def _baseline(self, path: Path) -> Baseline:
        self.settings_files.add(path)
        content = None
        with suppress(OSError):  # Loading names the cause.
            content = path.read_bytes()
        if path not in self._baselines or self._baselines[path][0] != content:
            self._baselines[path] = content, Baseline.load(path)
        return self._baselines[path][1]


def _innermost(folders: Collection[Path], path: Path) -> Path | None:
    return next((parent for parent in path.parents if parent in folders), None)
