"""The length to which a project keeps its lines."""

import re
import tomllib
from pathlib import Path
from typing import Any

from keylint.analysis.semantic.project import Project
from keylint.source.text import Source

_DEFAULT, _COMMON = 88, (88, 100, 120)
_CODE_LINE = re.compile(r"""^[^#\r\n]*\w\([^#\r\n]*[,=] [^#\r\n]*[)\]]:?(?=\r?$)""", re.MULTILINE)
"""One that a formatter would have broken if it were too long, unlike a comment or a long string."""


def line_length(project: Project, source: Source) -> int:
    """From the nearest settings of ruff or black, or else from the file's own lines."""
    for folder in source.path.parents:
        if length := _configured(project, folder):
            return length
    longest = max(map(len, _CODE_LINE.findall(source.text)), default=0)
    return next((each for each in _COMMON if each >= longest), longest)


def _configured(project: Project, folder: Path) -> int | None:
    tools = _table(project, folder / "pyproject.toml").get("tool")
    named = [tools.get(name) for name in ("ruff", "black")] if isinstance(tools, dict) else []
    tables = [_table(project, folder / ".ruff.toml"), _table(project, folder / "ruff.toml"), *named]
    given = [each for each in tables if each and isinstance(each, dict)]
    lengths = (each.get("line-length", each.get("line_length")) for each in given)
    is_default = bool(given) and not any("extend" in each for each in given)
    return next((each for each in lengths if isinstance(each, int)), _DEFAULT if is_default else None)


def _table(project: Project, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(project.text_of(path))
    except tomllib.TOMLDecodeError:
        return {}
