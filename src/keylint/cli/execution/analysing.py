"""The work on one file, in whichever process. A run with every result cached never imports this, nor the engine."""

from collections.abc import Callable
from typing import TypeVar

from keylint.cli.execution.results import Result
from keylint.cli.inputs.discovery import Task
from keylint.documents.document import Document, Place
from keylint.documents.opening import open_document, read_data
from keylint.engine import analyzer
from keylint.reporting.findings import Finding, SiteVerdict
from keylint.reporting.selection import is_enabled
from keylint.source.files import Files
from keylint.source.text import SourceError

T = TypeVar("T")


def check_file(task: Task, files: Files, *, with_fixes: bool, digest: Callable[[bytes], str] | None) -> Result | str:
    """Text in place of a result is the reason why there is none."""

    def is_wanted(finding: Finding) -> bool:
        return is_enabled(finding, task.settings)

    def check(document: Document, files: Files) -> Result:
        wants_fix = is_wanted if with_fixes else None
        outcome = analyzer.check(
            document.source, files, task.settings.conventions, wants_plan=is_wanted, wants_fix=wants_fix
        )
        has_edits = any(finding.fix for finding in outcome.findings)
        stamp = digest(document.data) if digest and not outcome.faults and not has_edits else ""
        data = document.data if outcome.findings else b""
        return Result(outcome.findings, outcome.faults, outcome.file_dependencies, stamp, data)

    return _attempt(check, task, files)


def find_sites(task: Task, files: Files) -> list[tuple[Place, SiteVerdict]] | str:
    def find(document: Document, files: Files) -> list[tuple[Place, SiteVerdict]]:
        sites = analyzer.sites(document.source, files, task.settings.conventions)
        return [(document.place(site.span), site) for site in sites]

    return _attempt(find, task, files)


def _attempt(work: Callable[[Document, Files], T], task: Task, files: Files) -> T | str:
    try:
        if task.piped is None:
            return work(open_document(task.path, read_data(task.path)), files)
        document = open_document(task.path, task.piped)
        return work(document, Files({task.path: document.source}))
    except SourceError as error:
        return str(error)
    except MemoryError:
        return "out of memory"
    except Exception as error:
        return f"internal error, which is a bug in keylint: {error!r}"
