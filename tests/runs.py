"""Running keylint's command line, and reading what it printed."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple, Protocol

COMMAND = [sys.executable, "-m", "keylint"]


class Ran(NamedTuple):
    status: int
    raw: bytes
    err: str

    @property
    def out(self) -> str:
        return self.raw.decode()

    @property
    def json(self) -> Any:
        return json.loads(self.raw)

    @property
    def found(self) -> list[str]:
        """Each finding of text output, as `path:row:column code`."""
        return [" ".join(pair) for pair in re.findall(r"^(\S.*?:\d+:\d+): (KEY\d+)", self.out, re.MULTILINE)]

    @property
    def files(self) -> list[str]:
        return [finding.split(":")[0] for finding in self.found]


class Keylint(Protocol):
    def __call__(self, *arguments: str, stdin: bytes = b"") -> Ran: ...


def run(*command: str, stdin: bytes = b"", **options: Any) -> Ran:
    """In a process of its own."""
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=120, **options)
    return Ran(done.returncode, done.stdout, done.stderr.decode())


def put(files: dict[str, str | bytes]) -> None:
    """Writes files, exactly as given, below the working directory."""
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def configure(settings: str) -> None:
    put({"pyproject.toml": f"[tool.keylint]\n{settings}\n"})


def text_of(name: str) -> str:
    return Path(name).read_bytes().decode()


def modules_imported_by(*arguments: str) -> set[str]:
    ran = run(sys.executable, "-X", "importtime", "-m", *arguments)
    assert ran.status in (0, 1), ran.err
    return {line.rpartition("|")[2].strip() for line in ran.err.splitlines()}
