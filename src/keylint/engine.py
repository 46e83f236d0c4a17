"""The one core behind every front end: from a file's text to its findings."""

import ast
from collections.abc import Callable
from typing import NamedTuple

from keylint.analysis.conventions import Conventions
from keylint.analysis.files import Files, Question
from keylint.findings import Finding, SiteVerdict
from keylint.source import Source


class Outcome(NamedTuple):
    findings: list[Finding]
    """Of every rule and both confidences, in source order, before selection, noqa and baseline."""
    faults: list[str]
    """Rules that failed on this file, each as a sentence. The other rules' findings stand."""
    consulted: dict[Question, str]
    """All that the result depends on besides the text and the conventions; see `Files.answer`."""


def check(
    source: Source,
    files: Files,
    conventions: Conventions,
    *,
    tree: ast.Module | None = None,
    wants_fix: Callable[[Finding], bool] | None = None,
) -> Outcome:
    """Raises `SourceError` if the text cannot be checked. Only a fix that is wanted imports libcst."""
    raise NotImplementedError


def sites(source: Source, files: Files, conventions: Conventions) -> list[SiteVerdict]:
    raise NotImplementedError
