"""The command line, flake8, the server and the codemod are thin drivers over one core."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from lsp_client import Client, edited
from samples import DOUBTFUL, KEYS, REPORTS, SAFE, SAFE_FIXED, SAVED_AS, UNSAFE, findings_in, write

from keylint.reporting.baseline import write_baseline
from keylint.source.text import Source

SETTINGS = """\
[tool.keylint]
strict = true
baseline = "accepted.json"
extend-exclude = ["generated"]
per-file-ignores = { "ignored.py" = ["KEY2"] }
"""
LOUD = {
    "unsafe.py": UNSAFE,
    "doubtful.py": DOUBTFUL,
    "wide.py": SAFE.replace("    key =", "    _ = 'é😀'; key ="),
    "two.py": SAFE + SAFE.replace("kernel", "plan"),
    "main.py": REPORTS,
    "unused.py": SAFE_FIXED.replace("# one entry", "# keylint: ignore[dtype] one entry"),
    "partly.py": SAFE.replace("size)  #", ")  # keylint: ignore[size]"),
}
QUIET = {
    "keys.py": KEYS,
    "silenced.py": SAFE.replace("# one entry", "# noqa: KEY201 one entry"),
    "acknowledged.py": SAFE.replace("# one entry", "# keylint: ignore[dtype] one entry"),
    "accepted.py": SAFE,
    "ignored.py": SAFE,
    "generated/kernels.py": SAFE,
}


def make_project(root: Path) -> None:
    write(root / "pyproject.toml", SETTINGS)
    for name, text in (LOUD | QUIET).items():
        write(root / name, text)
    for way, save in SAVED_AS.items():
        (root / f"{way}.py").write_bytes(save(SAFE))
    accepted = Source.read(root / "accepted.py")
    write_baseline(root / "accepted.json", [(accepted, findings_in(accepted))])


def output_of(root: Path, command: str) -> str:
    arguments = [sys.executable, "-X", "utf8", "-m", *command.split()]
    result = subprocess.run(arguments, cwd=root, capture_output=True, encoding="utf-8")
    assert result.returncode in (0, 1) and "Traceback" not in result.stderr, result.stderr
    return result.stdout


def contents(root: Path) -> dict[Path, bytes]:
    return {path.relative_to(root): path.read_bytes() for path in root.rglob("*.py")}


def test_all_four_report_and_fix_the_same(tmp_path: Path) -> None:
    make_project(root := tmp_path / "project")
    command_line = sorted(
        (Path(each["filename"]), each["location"]["row"], each["location"]["column"], each["code"], each["message"])
        for each in json.loads(output_of(root, "keylint check --no-cache --output-format json"))
    )
    assert {path.name for path, *_ in command_line} == {*LOUD, *(f"{way}.py" for way in SAVED_AS)}

    lines = re.findall(r"(?m)^(.+?):(\d+):(\d+): (\w+) (.*)", output_of(root, "flake8 --select=KEY"))
    flake8 = [(root / name, int(row), int(column), code, message) for name, row, column, code, message in lines]
    assert sorted(flake8) == command_line

    server, fixed_in_editor = [], contents(root)
    with Client(root, capabilities={"general": {"positionEncodings": ["utf-32"]}}) as client:
        for name in contents(root):
            source = Source.read(path := root / name)
            diagnostics = client.open(path, source.text)
            for each in diagnostics:
                start, headline = each["range"]["start"], each["message"].split("\n")[0]
                server.append((path, start["line"] + 1, start["character"] + 1, each["code"], headline))
            for action in client.actions(path, diagnostics[0], ["source.fixAll"]) if diagnostics else ():
                fixed_in_editor[name] = edited(path, source.text, action["edit"], "utf-32").encode(source.encoding)
    assert sorted(server) == command_line

    # The codemod leaves out a fix that edits another file, so none is asked for here.
    (root / "main.py").unlink()
    del fixed_in_editor[Path("main.py")]
    before, copy = contents(root), Path(shutil.copytree(root, tmp_path / "copy"))
    output_of(root, "keylint check --no-cache --fix")
    output_of(copy, "libcst.tool codemod -x keylint.codemod.FixCommand --no-format .")
    assert contents(root) == contents(copy) == fixed_in_editor != before
