"""What checking one file gives, before selection."""

from typing import NamedTuple

from keylint.reporting.findings import Finding
from keylint.source.files import FileQuery, Files


class Result(NamedTuple):
    findings: list[Finding]
    problems: list[str]
    file_dependencies: dict[FileQuery, str]
    digest: str = ""
    """Of the file's bytes. Empty if the result is not to be saved."""
    data: bytes = b""
    """The very bytes that were checked, if there are findings to show in them."""

    def holds_in(self, files: Files) -> bool:
        """Whether all that the analysis read or looked for, beyond the file itself, is as it was."""
        return all(files.answer(query) == answer for query, answer in self.file_dependencies.items())
