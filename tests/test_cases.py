"""The worked cases, through the installed command: the right findings, and a fix that makes a failing check pass."""

import sys
import sysconfig
from pathlib import Path

import pytest

HERE = Path(__file__).parent
sys.path.append(str(HERE / "bench"))

import cases  # noqa: E402
import harness  # noqa: E402


@pytest.mark.parametrize("case", sorted((HERE / "cases").glob("[ko]*")), ids=lambda case: case.stem)
def test_case(case, tmp_path, monkeypatch):
    monkeypatch.setattr(harness, "KEYLINT", str(Path(sysconfig.get_path("scripts"), "keylint")))
    assert cases.fault(case, tmp_path.resolve()) == ""
