import os
import subprocess
import sys
from pathlib import Path

import libcst
import pytest
from libcst.codemod import CodemodContext, SkipFile
from samples import DOUBTFUL, KEYS, REPORTS, SAFE, SAFE_FIXED, SAVED_AS, UNSAFE, UNSAFE_FIXED, findings_in, write

from keylint.codemod import FixCommand
from keylint.reporting.baseline import write_baseline
from keylint.source.text import Source


def run(folder: Path, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "libcst.tool", "codemod", "-x", "keylint.codemod.FixCommand", "--no-format"]
    return subprocess.run([*command, *arguments], cwd=folder, input=stdin, capture_output=True, text=True)


def transformed(path: Path) -> str:
    return FixCommand(CodemodContext(filename=str(path))).transform_module(libcst.parse_module(path.read_bytes())).code


def test_the_runner_changes_the_keys_and_no_other_byte_or_file(tmp_path: Path) -> None:
    deep = "total = " + " + ".join(["1"] * 900) + "\n"
    untouched = {"unsafe": UNSAFE.encode(), "doubtful": DOUBTFUL.encode(), "deep": deep.encode()}
    for way, save in SAVED_AS.items():
        (tmp_path / f"{way}.py").write_bytes(save(SAFE))
        untouched[f"clean-{way}"] = save(SAFE_FIXED)
    for name, content in untouched.items():
        (tmp_path / f"{name}.py").write_bytes(content)
        os.utime(tmp_path / f"{name}.py", (0, 0))

    result = run(tmp_path, "--jobs=2", ".")

    assert result.returncode == 0, result.stderr
    assert f"Transformed {len(SAVED_AS)} files" in result.stderr
    for way, save in SAVED_AS.items():
        assert (tmp_path / f"{way}.py").read_bytes() == save(SAFE_FIXED)
    assert [name for name in untouched if (tmp_path / f"{name}.py").stat().st_mtime] == []


def test_options_and_a_fix_that_spans_files(tmp_path: Path) -> None:
    texts = {"unsafe.py": UNSAFE, "doubtful.py": DOUBTFUL, "keys.py": KEYS, "main.py": REPORTS}
    for name, text in texts.items():
        write(tmp_path / name, text)
    result = run(tmp_path, "--unsafe-fixes", "--strict", "--select", "key2", ".")
    assert {name: (tmp_path / name).read_text() for name in texts} == texts | {"unsafe.py": UNSAFE_FIXED}
    assert f"it edits {tmp_path / 'keys.py'}; `keylint check --fix` applies it" in result.stderr


def test_a_diff_writes_nothing(tmp_path: Path) -> None:
    path = write(tmp_path / "kernels.py", SAFE)
    assert "\n+    key = (name, size, dtype)" in run(tmp_path, ".", "--unified-diff").stdout
    assert path.read_text() == SAFE


def test_an_unknown_code_is_a_wrong_call(tmp_path: Path) -> None:
    result = run(tmp_path, "--select", "KEY2O1", ".")
    assert result.returncode == 2
    assert "did you mean `KEY201`" in result.stderr


def test_standard_input_always_gives_code_back(tmp_path: Path) -> None:
    assert run(tmp_path, "-", stdin=SAFE).stdout.rstrip() == SAFE_FIXED.rstrip()
    assert FixCommand(CodemodContext()).transform_module(libcst.parse_module(SAFE_FIXED)).code == SAFE_FIXED


@pytest.mark.parametrize("setting", ["ignore = ['KEY201']", "exclude = ['kernels.py']", "baseline = 'accepted.json'"])
def test_the_projects_settings_apply(tmp_path: Path, setting: str) -> None:
    source = Source.read(write(tmp_path / "kernels.py", SAFE))
    assert transformed(source.path) == SAFE_FIXED
    write_baseline(tmp_path / "accepted.json", [(source, findings_in(source))])
    write(tmp_path / "pyproject.toml", f"[tool.keylint]\n{setting}\n")
    with pytest.raises(SkipFile):
        transformed(source.path)


def test_a_tree_that_is_not_the_files_is_not_replaced(tmp_path: Path) -> None:
    command = FixCommand(CodemodContext(filename=str(write(tmp_path / "kernels.py", SAFE))))
    with pytest.raises(SkipFile, match="changed since it was read"):
        command.transform_module(libcst.parse_module("import os\n" + SAFE))
