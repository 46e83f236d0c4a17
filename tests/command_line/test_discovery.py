"""Which files a run checks."""

import os
from pathlib import Path

import pytest
from runs import Keylint, configure, put, run
from samples import KEYS, REPORTS, SAFE, SAFE_FIXED


def put_faulty(*names: str) -> None:
    put(dict.fromkeys(names, SAFE))


def test_folders_give_python_files_and_named_files_may_be_called_anything(keylint: Keylint) -> None:
    put_faulty("a.py", "script", "b/c.py", "b/d.txt", "e.py/f.py", "-g.py")
    assert keylint("check").files == ["-g.py", "a.py", "b/c.py", "e.py/f.py"]
    assert keylint("check", "script", "--strict", "b", "./b/c.py").files == ["b/c.py", "script"]
    assert keylint("check", "--", "-g.py").files == ["-g.py"]


def test_environments_are_skipped_unless_named(keylint: Keylint) -> None:
    put_faulty("a.py", ".venv/lib/site-packages/pkg/a.py", "py311/a.py", "node_modules/a.py")
    put({"py311/pyvenv.cfg": "", ".gitignore": ".venv/\n", ".venv/.gitignore": "*\n"})
    assert keylint("check").files == ["a.py"]
    assert keylint("check", ".venv/lib/site-packages/pkg").files == [".venv/lib/site-packages/pkg/a.py"]


@pytest.mark.parametrize("pattern", ["gen", "gen/", "src/gen", "./src/gen/", "src/gen/*", "**/gen/**", "*_pb2.py"])
def test_exclusion(keylint: Keylint, pattern: str) -> None:
    put_faulty("src/a.py", "src/gen/deep/b_pb2.py")
    assert keylint("check", "--exclude", pattern).files == ["src/a.py"]
    configure(f"extend-exclude = ['{pattern}']")
    assert keylint("check").files == ["src/a.py"]
    assert keylint("check", "src/gen/deep/b_pb2.py").status == 1
    assert keylint("check", "--force-exclude", "src/gen/deep/b_pb2.py")[::2] == (0, "")


def test_patterns_start_at_the_settings_whatever_the_working_directory(
    keylint: Keylint, monkeypatch: pytest.MonkeyPatch
) -> None:
    put_faulty("dist/[x]/src/a.py", "dist/[x]/src/gen/a.py")
    put({"dist/[x]/pyproject.toml": "[tool.keylint]\nextend-exclude = ['src/gen']"})
    monkeypatch.chdir("dist/[x]/src")
    assert keylint("check").files == keylint("check", "--force-exclude", "a.py", "gen/a.py").files == ["a.py"]


def test_ignore_files_are_read_as_git_reads_them(keylint: Keylint) -> None:
    put_faulty("a.py", "top.py", "local.py", "x_gen.py", "out/a.py", "out/keep.py", "docs/a.py", "docs/keep.py")
    put_faulty("sub/top.py", "sub/x_gen.py", "sub/y_gen.py", "sub/out/a.py", "sub/own.py", "own.py", "sub/local.py")
    assert run("git", "init", "-q").status == 0
    put(
        {
            ".gitignore": "\ufeff/top.py\r\n# note\r\n*_gen.py\r\nout/\r\n!out/keep.py\r\ndocs/*\r\n!docs/keep.py\r\n",
            "sub/.gitignore": "!y_gen.py\nown.py\n!\nbad\\\n[z-a]\n",
            ".git/info/exclude": "local.py\n",
        }
    )
    listed = run("git", "ls-files", "--others", "--exclude-standard", "*.py").out.split()
    assert keylint("check").files == listed == ["a.py", "docs/keep.py", "own.py", "sub/top.py", "sub/y_gen.py"]
    assert keylint("check", "sub").files == ["sub/top.py", "sub/y_gen.py"]


def test_links(keylint: Keylint) -> None:
    put_faulty("src/real.py", "outside/target.txt")
    Path("src/again.py").symlink_to("real.py")
    Path("src/only.py").symlink_to("../outside/target.txt")
    Path("src/up").symlink_to("..")
    Path("src/loop.py").symlink_to("loop.py")
    Path("src/.#real.py").symlink_to("someone@host.1234")
    ran = keylint("check", "src")
    assert (ran.status, ran.files) == (2, ["src/only.py", "src/real.py"])
    assert ran.err == "error: src/loop.py: cannot read: Too many levels of symbolic links\n"


def test_a_named_pipe_does_not_hang_the_run(keylint: Keylint) -> None:
    put({"reports.py": REPORTS})
    os.mkfifo("keys.py")
    assert keylint("check").err == "error: keys.py: cannot read: not a regular file\n"


def test_an_empty_folder_gets_a_warning(keylint: Keylint) -> None:
    assert keylint("check")[::2] == (0, "warning: no Python files found\n")


def test_standard_input_counts_over_the_file_of_its_name(keylint: Keylint) -> None:
    put({"pkg/a.py": SAFE_FIXED, "pkg/keys.py": KEYS})
    assert keylint("check", "-", stdin=SAFE.encode()).found == ["-:5:11 KEY201"]
    assert keylint("check", "--stdin-filename=pkg/a.py", stdin=SAFE.encode()).files == ["pkg/a.py"]
    assert keylint("check", "--stdin-filename=pkg/new.py", "-", stdin=REPORTS.encode()).status == 1
    assert keylint("check", "pkg/a.py").status == 0
