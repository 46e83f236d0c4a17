"""Below the limits, a large or deeply nested file is checked and fixed like any other."""

import pytest
from growing import PROGRAMS, functions
from rule_support import Program

from keylint.cli import main


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.__name__)
def test_found_and_fixed(program, tmp_path, capsys):
    size = 30 if program is functions else 1000
    path = Program(tmp_path, program(size)).paths[0]
    command = ["check", "--isolated", "--no-cache", "--output-format", "concise", str(path)]
    assert main(command) == 1
    assert capsys.readouterr().out.count("KEY201") == (size if program is functions else 1)
    assert main([*command, "--fix", "--unsafe-fixes"]) == 0
