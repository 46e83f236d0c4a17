"""Turns a notebook cell into plain Python, row for row, by masking what IPython's input transformer would rewrite."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from keylint.source.lexing import COMMENT, LINE_END, STRING
from keylint.source.text import Source, SourceError

_CELL_MAGICS_WITH_PYTHON = {"capture", "debug", "ipytest", "prun", "pypy", "python", "python3", "time", "timeit"}
# Line magics and aliases that take arguments. IPython runs them without the `%` too.
_AUTOMAGICS = """
    aimport alias alias_magic autoawait autocall automagic autoreload bookmark cat cd clear colors conda config copy cp
    debug dhist dir echo ed edit env gui hist history ldir less lf lk ll load load_ext loadpy logstart ls lx macro
    magic mamba man matplotlib micromamba mkdir more mv notebook page pastebin pdb pdef pdoc pfile pinfo pinfo2 pip
    precision prun psearch psource pushd pwd pycat pylab recall reload_ext ren rep rerun reset reset_selective rm rmdir
    run save sc set_env store sx system tb time timeit unalias unload_ext uv who who_ls whos xdel xmode
"""

_CELL_MAGIC = re.compile(r"%%(\w++|!)(?!\?)")
_ESCAPE = re.compile(r"[%!?/,;]")
_AUTOMAGIC = re.compile(rf"(?:{'|'.join(_AUTOMAGICS.split())})[ \t]+[^=(\s]")
_TOKEN = re.compile(rf"{COMMENT}|{STRING}|\\?{LINE_END}|[][(){{}}]|=[ \t]*(?=!|%[ \t]*\w)|\?(?=[ \t]*[\r\n])")
_IPYTHON_PROMPT = re.compile(r"[ \t]*(?:(?:\[nav\] |\[ins\] )?In \[\d+\]: |\.{3,}: ?)")
_DOCTEST_PROMPT = re.compile(r"[ \t]*(?:>>>|\.\.\.)[ \t]?")


class Row(NamedTuple):
    """A line of a cell is its margin and then its text."""

    margin: str
    """A prompt, and the indentation that the whole cell has."""
    text: str
    python: str
    """The text, or a statement that stands in for a magic."""


def rows_of(cell: str) -> list[Row]:
    """The cell ends with a line end. No rows if it is in another language. Raises `SourceError`."""
    rows = [Row("", line, line) for line in Source(Path(), cell).lines]
    first = next((index for index, row in enumerate(rows) if row.text.strip()), 0)
    if any(_IPYTHON_PROMPT.match(row.text) for row in rows[first : first + 2]):
        rows = _without(_IPYTHON_PROMPT, rows)
    try:
        return _translated(rows)
    except SourceError:
        # Only now, since a docstring may hold such prompts too.
        if not any(row.text.lstrip().startswith(">>>") for row in rows):
            raise
    return _translated(_without(_DOCTEST_PROMPT, rows))


def python_of(rows: Sequence[Row]) -> str:
    return "".join(row.python for row in rows)


def _translated(rows: list[Row]) -> list[Row]:
    header = []
    # A cell magic that runs Python treats its body as a cell, which may open with another.
    for index, row in enumerate(rows):
        code = row.text.strip()
        if magic := _CELL_MAGIC.match(code):
            if magic[1] not in _CELL_MAGICS_WITH_PYTHON:
                return []
            header.append(row._replace(python=_masked(row.text, 0, "")))
        elif code and not code.startswith("#"):
            indent = re.compile(row.text[: len(row.text) - len(row.text.lstrip(" \t"))])
            rows = header + _with_masks(_without(indent, rows[index:]))
            Source(Path(), python_of(rows)).parse()
            return rows
        else:
            header.append(row)
    return header


def _without(margin: re.Pattern[str], rows: Sequence[Row]) -> list[Row]:
    ends = (found.end() if (found := margin.match(row.text)) else 0 for row in rows)
    return [
        Row(row.margin + row.text[:end], row.text[end:], row.text[end:]) for row, end in zip(rows, ends, strict=True)
    ]


def _with_masks(rows: list[Row]) -> list[Row]:
    text, index, offset = python_of(rows), 0, 0
    while index < len(rows):
        line = rows[index].text
        indent = len(line) - len(line.lstrip(" \t\f"))
        end, magic = _logical_line(text, offset + indent)
        if magic is None:
            while offset < end:
                offset, index = offset + len(rows[index].text), index + 1
            continue
        statement = "pass  " if magic == offset + indent else "get_ipython()  "
        while offset + len(rows[index].text) <= magic:
            offset, index = offset + len(rows[index].text), index + 1
        column, is_continued = magic - offset, True
        while is_continued and index < len(rows):
            line = rows[index].text
            rows[index] = rows[index]._replace(python=_masked(line, column, statement))
            column, statement, is_continued = 0, "", line.rstrip("\r\n").endswith("\\")
            offset, index = offset + len(line), index + 1
    return rows


def _logical_line(text: str, start: int) -> tuple[int, int | None]:
    """Where the logical line ends, and where in it a magic starts, if one does."""
    if _ESCAPE.match(text, start):
        return start, start
    depth, end = 0, len(text)
    for token in _TOKEN.finditer(text, start):
        sign = text[token.start()]
        depth = max(0, depth + (sign in "([{") - (sign in ")]}"))
        if sign in "=?" and not depth:
            return start, token.end() if sign == "=" else start
        if sign in "\r\n" and not depth:
            end = token.end()
            break
    if _AUTOMAGIC.match(text, start):
        try:
            Source(Path(), text[start:end]).parse()
        except SourceError:
            return start, start
    return end, None


def _masked(line: str, column: int, statement: str) -> str:
    line_end = line[len(line.rstrip("\r\n")) :]
    return f"{line[:column]}{statement}# magic{line_end}"
