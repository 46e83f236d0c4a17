"""Text for people to read. Whatever comes from a user's files or their names goes through `printable`."""

import os
import sys
from pathlib import Path

from keylint.source.printable import printable

BOLD, RED, YELLOW, BLUE = "1", "1;31", "1;33", "1;34"


def painted(text: str, style: str) -> str:
    wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{style}m{text}\x1b[0m" if wanted else text


def write_verbatim(data: bytes) -> None:
    """A program gets the very bytes. On a terminal, control characters are spelled out."""
    if sys.stdout.isatty():
        lines = data.decode(errors="replace").split("\n")
        print("\n".join(printable(line.removesuffix("\r").expandtabs()) for line in lines), end="")
    else:
        sys.stdout.buffer.write(data)


def shown_path(path: Path) -> str:
    """Relative to the working directory, if it lies below it."""
    return printable(str(path).removeprefix(os.path.join(os.getcwd(), "")))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def error(message: str) -> None:
    print(f"error: {printable(message)}", file=sys.stderr)


def warning(message: str) -> None:
    print(f"warning: {printable(message)}", file=sys.stderr)


class Problems:
    """What went wrong in a run that goes on. Each is said once, and any of them makes the exit status 2."""

    def __init__(self) -> None:
        self._messages: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._messages)

    def add(self, cause: object, path: Path | None = None) -> None:
        message = f"{shown_path(path)}: {cause}" if path else str(cause)
        if message not in self._messages:
            self._messages.add(message)
            error(message)
