"""Odd standard streams, and Windows as far as another system can stand in for it."""

import json
import ntpath
import os
import pty
import subprocess
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from runs import COMMAND, put, run
from samples import SAFE

from keylint.source import paths


@pytest.mark.parametrize("arguments", ["check --output-format=github", "check", "sites"])
def test_a_pipe_gets_utf_8_whatever_the_code_page(arguments):
    put({"日本é.py": SAFE, "壊.py": "def ("})
    ran = run(*COMMAND, *arguments.split(), env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "日本é.py" in ran.out and "壊.py" in ran.err


def test_a_path_on_another_drive_stays_absolute(monkeypatch):
    monkeypatch.setattr(paths, "os", SimpleNamespace(path=ntpath))
    assert paths.relative_path(r"C:\work\pkg\a.py", r"c:\work") == "pkg/a.py"
    assert paths.relative_path(r"D:\pkg\a.py", r"C:\work") == "D:/pkg/a.py"


def test_no_output_needs_a_relative_path(keylint, monkeypatch):
    def on_another_drive(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    put({"a.py": SAFE})
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", on_another_drive)
        for flag in ("--diff", "--output-format=github", "--output-format=gitlab"):
            ran = keylint("check", flag)
            assert ran.status == 1 and Path("a.py").absolute().as_posix() in ran.out
        assert Path("a.py").absolute().as_uri() in keylint("check", "--output-format=sarif").out
        assert keylint("check", "--write-baseline=known.json").status == 0
        assert keylint("check", "--baseline=known.json")[::2] == (0, "")


@pytest.mark.parametrize(("arguments", "status"), [("check", 1), ("check --diff", 1), ("sites", 0), ("rule KEY201", 0)])
def test_with_standard_output_closed_the_status_still_tells(arguments, status):
    put({"a.py": SAFE})
    ran = run(*COMMAND, *arguments.split(), preexec_fn=lambda: os.close(1))
    assert ran.status == status and "error" not in ran.err


def test_with_standard_error_closed_errors_stay_out_of_the_output():
    put({"a.py": SAFE, "b.py": "def ("})
    ran = run(*COMMAND, "check", "--output-format=json", preexec_fn=lambda: os.close(2))
    assert (ran.status, len(json.loads(ran.out))) == (2, 1)


def test_closed_standard_input_is_no_empty_file():
    ran = run(*COMMAND, "check", "-", preexec_fn=lambda: os.close(0))
    assert ran.status == 2 and "standard input is closed" in ran.err


def test_a_named_pipe_is_no_baseline(keylint):
    put({"a.py": SAFE})
    os.mkfifo("known.json")
    assert "cannot read the baseline: not a regular file" in keylint("check", "--baseline=known.json").err


def on_a_terminal(arguments, **options):
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as terminal:
        with open(theirs, "wb") as its_end:
            subprocess.run([*COMMAND, *arguments.split()], stdout=its_end, timeout=120, **options)
        shown = b""
        # Linux ends a terminal's output with an error.
        with suppress(OSError):
            while piece := terminal.read(4096):
                shown += piece
    return shown.decode()


@pytest.mark.parametrize("arguments", ["check --diff", "check --fix -"])
def test_code_on_a_terminal_has_its_control_characters_spelled_out(arguments):
    text = SAFE.replace("one entry", "\x1b[2J\u202e\x9b\x08").replace("\n", "\r\n")
    put({"a.py": text})
    shown = on_a_terminal(arguments, input=text.encode())
    assert r"    key = (name, size, dtype)  # \x1b[2J\u202e\x9b\x08" in shown
    assert shown.replace("\r\n", "").isprintable()


def test_a_terminal_keeps_its_narrow_encoding():
    put({"a.py": SAFE.replace("dtype", "型")})
    assert "`\\u578b` changes" in on_a_terminal("check", env=os.environ | {"PYTHONIOENCODING": "ascii"})


def test_folders_may_be_nested_deeper_than_python_recurses(keylint):
    put({"a.py": SAFE})
    folders = ["/".join("d" * depth) for depth in range(1, 1100)]
    try:
        for folder in folders:
            os.mkdir(folder)
        assert keylint("check")[::2] == keylint("check")[::2] == (1, "")
    finally:
        # pytest's own clean-up recurses.
        os.removedirs(folders[-1])
