"""What checking one file gives, before selection."""

from typing import NamedTuple

from keylint.reporting.findings import Finding
from keylint.source.files import Files, Question


class Result(NamedTuple):
    findings: list[Finding]
    problems: list[str]
    consulted: dict[Question, str]
    digest: str = ""
    """Of the file's bytes. Empty if the result is not to be saved."""
    data: bytes = b""
    """The very bytes that were checked, if there are findings to show in them."""

    def holds_in(self, files: Files) -> bool:
        """Whether all that the analysis read or looked for, beyond the file itself, is as it was."""
        return all(files.answer(question) == answer for question, answer in self.consulted.items())
