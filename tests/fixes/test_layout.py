"""A file that ruff's formatter leaves alone is still left alone after its fixes."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from fix_support import fix
from rule_support import Program
from rules.key_support import named

from keylint.cli import main

CASES = Path(__file__).parent.parent / "cases"


def ruff_format(folder, *options):
    command = [sys.executable, "-m", "ruff", "format", "--no-cache", "--quiet", *options, "."]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("width", [72, 88, 110])
def test_the_worked_cases_stay_formatted(tmp_path, width):
    (tmp_path / "ruff.toml").write_text(f"line-length = {width}")
    for case in CASES.glob("key*"):
        folder = tmp_path / case.stem
        shutil.copytree(case, folder) if case.is_dir() else folder.mkdir() or shutil.copy(case, folder)
        (folder / "pyproject.toml").touch()
    for path in tmp_path.rglob("*.py"):
        path.write_text(re.sub(r"  # (expect|may|keylint).*", "", path.read_text().partition("# --- check")[0]))
    assert ruff_format(tmp_path).returncode == 0
    before = {path: path.read_text() for path in tmp_path.rglob("*.py")}
    main(["check", "--no-cache", "--jobs", "1", "--strict", "--fix", "--unsafe-fixes", str(tmp_path)])
    assert sum(path.read_text() != text for path, text in before.items()) > len(before) / 2
    assert ruff_format(tmp_path, "--diff").stdout == ""


LONG = """
_cache = {}


def get(name_of_the_page: str, number_of_columns: int, language_of_the_reader: str):
    key = (name_of_the_page, number_of_columns, "some constant")COMMENT
    if key not in _cache:
        _cache[key] = [name_of_the_page, number_of_columns, language_of_the_reader]
    return _cache[key]
"""
PLAIN = LONG.replace("COMMENT", "").replace("some constant", "some longer constant")


@pytest.mark.parametrize(
    ("text", "settings", "is_broken"),
    named(
        by_default=(PLAIN, "", True),
        ruff=(PLAIN, "[tool.ruff]\nline-length = 100", False),
        black=(PLAIN, "[tool.black]\nline-length = 100", False),
        broken_settings=(PLAIN, "[tool", True),
        other_long_lines=(PLAIN + f"print(1, '{'x' * 85}')", "", False),
        a_long_comment=(PLAIN + f"# print(1, '{'x' * 85}')", "", True),
        a_comment_that_belongs_to_the_line=(LONG.replace("COMMENT", "  # type: ignore[misc]"), "", False),
    ),
)
def test_a_line_is_broken_at_the_projects_length(tmp_path, text, settings, is_broken):
    program = Program(tmp_path, text)
    (tmp_path / "pyproject.toml").write_text(settings)
    assert fix(program)
    assert ("key = (\n" in program.text) == is_broken


def test_a_statement_that_now_fits_is_joined_and_line_ends_are_kept(tmp_path):
    text = """
        _cache = {}
        def get(name_of_the_page: str, number_of_columns: int, lang: str):
            if (name_of_the_page, number_of_columns) not in _cache:
                _cache[name_of_the_page, number_of_columns] = dict(
                    a=name_of_the_page, b=number_of_columns, c=lang
                )
            return _cache[name_of_the_page, number_of_columns]
    """
    program = Program(tmp_path, text)
    program.paths[0].write_bytes(program.text.replace("\n", "\r\n").encode())
    assert fix(program)
    data = program.paths[0].read_bytes()
    assert b"_cache[key] = dict(a=name_of_the_page, b=number_of_columns, c=lang)\r\n" in data
    assert data.count(b"\n") == data.count(b"\r\n") == data.count(b"\r")


def test_another_style_is_left_as_it_is(tmp_path):
    aligned = "= [name_of_the_page,\n                       number_of_columns, language_of_the_reader]"
    text = PLAIN.replace("key]", "name_of_the_page]").replace("if key", "if name_of_the_page")
    program = Program(tmp_path, re.sub(r"= \[name.*", aligned, text))
    assert fix(program)
    assert aligned in program.text
