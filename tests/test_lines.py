"""Finding the lines that hold a piece of text, without splitting the text."""

from pathlib import Path

import pytest

from keylint.source.text import Source


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("ending", [[], [""]])
def test_each_line_comes_once_under_pythons_own_row(newline, ending):
    lines = ["key = key", "", "\f# \u2028 key", "other", "key"]
    source = Source(Path("a.py"), newline.join(lines + ending))
    assert list(source.lines_with("key")) == [(1, lines[0]), (3, lines[2]), (5, lines[4])]
