"""The work on one file, in whichever process. A run with every result cached never imports this, nor the engine."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from keylint.cli.execution.results import Result
from keylint.cli.inputs.discovery import Task
from keylint.documents.document import Document
from keylint.documents.opening import open_document, read_data
from keylint.engine.analyzer import Analyzer
from keylint.reporting.findings import Finding, SiteRecord
from keylint.reporting.selection import is_enabled
from keylint.source.files import Files
from keylint.source.text import SourceError

T = TypeVar("T")


def check_file(
    task: Task, analyzer: Analyzer, *, with_fixes: bool, digest: Callable[[bytes], str] | None
) -> Result | str:
    """Text in place of a result is the reason why there is none."""

    def is_wanted(finding: Finding) -> bool:
        return is_enabled(finding, task.settings)

    def check(document: Document, analyzer: Analyzer) -> Result:
        wants_fix = is_wanted if with_fixes else None
        outcome = analyzer.check(
            document.source,
            task.settings.conventions,
            wants_plan=is_wanted,
            wants_fix=wants_fix,
            ignores_comments=task.settings.ignore_noqa,
        )
        has_edits = any(finding.fix for finding in outcome.findings)
        problems = document.problems + outcome.faults
        stamp = digest(document.data) if digest and not problems and not has_edits else ""
        data = document.data if outcome.findings else b""
        return Result(outcome.findings, problems, outcome.file_dependencies, stamp, data)

    return _attempt(check, task, analyzer)


class AuditedFile(NamedTuple):
    data: bytes
    findings: list[Finding]
    sites: Sequence[SiteRecord]
    faults: list[str]


def audit_file(task: Task, analyzer: Analyzer) -> AuditedFile | str:
    def audit(document: Document, analyzer: Analyzer) -> AuditedFile:
        outcome = analyzer.check(document.source, task.settings.conventions, wants_sites=True)
        problems = document.problems + outcome.faults
        return AuditedFile(document.data if outcome.sites else b"", outcome.findings, outcome.sites, problems)

    return _attempt(audit, task, analyzer)


def _attempt(work: Callable[[Document, Analyzer], T], task: Task, analyzer: Analyzer) -> T | str:
    try:
        if task.piped is None:
            return work(open_document(task.path, read_data(task.path)), analyzer)
        document = open_document(task.path, task.piped)
        return work(document, analyzer.with_files(Files({task.path: document.source})))
    except SourceError as error:
        return str(error)
    except MemoryError:
        return "out of memory"
    except Exception as error:
        return f"internal error, which is a bug in keylint: {error!r}"
