import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from samples import SAFE, SAFE_FIXED, SAVED_AS, write

TESTS = Path(__file__).parent


def saved(text: str) -> bytes:
    return SAVED_AS["bom-crlf"](text.replace("    key =", "    _ = 'é😀\f'; key ="))


@pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim (`nvim`, 0.11 or later) is not on PATH")
def test_the_manuals_set_up_shows_a_finding_once_and_fixes_it(tmp_path: Path) -> None:
    manual = (TESTS.parent / "docs" / "editors.md").read_text(encoding="utf-8")
    set_up = write(tmp_path / "init.lua", re.findall(r"```lua\n(.*?)```", manual, re.DOTALL)[0])
    write(tmp_path / "pyproject.toml", "")
    (file := tmp_path / "kernels.py").write_bytes(saved(SAFE))
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])

    result = subprocess.run(
        ["nvim", "--clean", "-n", "--headless", "-l", TESTS / "fixtures" / "drive_neovim.lua", set_up, file],
        env={**os.environ, **homes, "PATH": path},
        capture_output=True,
        text=True,
    )

    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == [{"code": "KEY201", "marked": "(name, size)"}]
    assert file.read_bytes() == saved(SAFE_FIXED)
