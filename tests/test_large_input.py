"""Below the limits, a large or deeply nested file is checked and fixed like any other."""

import json

import pytest
from growing import MANY_FINDINGS, ONE_FINDING, functions_on_one_store
from rule_support import Program

from keylint.cli import main

CHECK = ["check", "--isolated", "--no-cache"]


@pytest.mark.parametrize("program", ONE_FINDING + MANY_FINDINGS, ids=lambda program: program.__name__)
def test_found_and_fixed(program, tmp_path, capsys):
    size, findings = (1000, 1) if program in ONE_FINDING else (30, 30)
    path = str(Program(tmp_path, program(size)).paths[0])
    assert main([*CHECK, "--output-format", "concise", path]) == 1
    assert capsys.readouterr().out.count(" KEY") == findings
    assert main([*CHECK, "--fix", "--unsafe-fixes", path]) == 0


def test_a_key_that_too_many_functions_spell_is_reported_without_a_fix(tmp_path, capsys):
    path = str(Program(tmp_path, functions_on_one_store(41)).paths[0])
    assert main([*CHECK, "--output-format", "json", path]) == 1
    findings = json.loads(capsys.readouterr().out)
    assert len(findings) == 41
    assert all(not each["fix"] and "more than 40 functions" in json.dumps(each) for each in findings)
