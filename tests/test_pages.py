"""What the rules' pages and the README show is what keylint does."""

import re
from pathlib import Path

import pytest
from rule_support import Program

from keylint.cli import main
from keylint.config.catalog import RULES, page
from keylint.rules.registry import CHECKS

ROOT = Path(__file__).parent.parent


def block(text, heading):
    return re.search(rf"^## {heading}\n.*?^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)[1]


def test_every_rule_has_a_check_and_a_page():
    assert ["KEY001", *CHECKS] == list(RULES) == sorted(path.stem for path in (ROOT / "rules").glob("*.md"))


@pytest.mark.parametrize("code", RULES)
def test_example_is_reported_and_fixed_as_shown(code, tmp_path):
    text = page(code)
    assert text.startswith(f"# {code}: {RULES[code]}\n\n")
    program = Program(tmp_path, block(text, "Example"))
    (finding,) = program.findings()
    assert finding.code == code
    assert "\n" not in finding.message and not finding.message.endswith(".")
    assert finding.collision.endswith(".") and finding.remedy.endswith(".")
    program.fix(code)
    assert program.text == block(text, "Fixed")
    assert not [left for left in program.findings() if left.code == code or left.confidence == "high"]


def test_readme_shows_real_output(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    shown = re.findall(r"^```console\n\$ keylint (.*)\n((?s:.*?))^```", (ROOT / "README.md").read_text("utf-8"), re.M)
    assert shown
    for command, output in shown:
        main([*command.split(), "--no-cache"])
        captured = capsys.readouterr()
        assert captured.out + captured.err == output
