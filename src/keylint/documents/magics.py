"""Turns a notebook cell into plain Python by masking IPython's own syntax, in a way that can be undone."""

import re
from pathlib import Path

from keylint.source.text import Source, SourceError

MARK = "# keylint magic"

_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*%%(\w+)")
_CELL_MAGICS_WITH_PYTHON = {"capture", "debug", "ipytest", "prun", "pypy", "python", "python3", "time", "timeit"}
_COMMANDS = "cat|cd|conda|cp|env|load_ext|ls|mamba|matplotlib|mkdir|mv|pip|pwd|rm|run|time|timeit|uv"
_MAGIC = re.compile(
    rf"""(?x)
      (?P<target>[\w.,()\[\] \t]+=[ \t]*)[%!]
    | [%!?/,;]
    | [\w.*]+\?\??\s*$
    | (?:{_COMMANDS})[ \t]+[^=(\s]
    """
)


def holds_python(cell: str) -> bool:
    magic = _CELL_MAGIC.match(cell)
    return magic is None or magic[1] in _CELL_MAGICS_WITH_PYTHON


def mask(cell: str, masks: dict[str, str]) -> str:
    """Python with the same rows. `masks` gains what each mask stands for. Raises `SourceError`."""
    lines = Source(Path(), cell).lines
    while True:
        # Only the parser can tell a magic from a `%` that continues an expression or lies in a string.
        try:
            Source(Path(), "".join(lines)).parse()
            return "".join(lines)
        except SourceError as error:
            row = getattr(error.__cause__, "lineno", None) or 0
            magic = _MAGIC.match(lines[row - 1].strip()) if 0 < row <= len(lines) else None
            if magic is None or MARK in lines[row - 1]:
                raise
        statement = f"{magic['target']}get_ipython()  " if magic["target"] else "pass  "
        for index in range(row - 1, len(lines)):
            original = lines[index].strip()
            if not original:
                break
            replacement = f"{statement}{MARK} {len(masks)}."
            masks[replacement] = original
            lines[index] = lines[index].replace(original, replacement, 1)
            if not original.endswith("\\"):
                break
            statement = ""


def unmask(text: str, masks: dict[str, str]) -> str:
    return re.sub(rf"\S[^\r\n]*{MARK} \d+\.|{MARK} \d+\.", lambda found: masks.get(found[0], found[0]), text)
