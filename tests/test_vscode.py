"""Builds the extension as the manual says, and runs its tests in the real editor."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MISSING = [program for program in ("code-server", "chromium", "npm") if not shutil.which(program)]


@pytest.mark.skipif(bool(MISSING), reason=f"the test in VS Code needs {', '.join(MISSING)} on PATH")
def test_the_extension_in_code_server():
    manual = (ROOT / "docs" / "editors.md").read_text(encoding="utf-8")
    [build] = re.findall(r"^npm .*", manual, re.MULTILINE)
    environment = {**os.environ, "KEYLINT_PYTHON": sys.executable, "KEYLINT_CHROMIUM": shutil.which("chromium")}
    for command in (build, "npm --prefix editors/vscode test"):
        subprocess.run(command.split(), cwd=ROOT, env=environment, check=True)
