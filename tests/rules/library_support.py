"""Holds what keylint says of a program against what the real library does when that program runs."""

import importlib.util
import sys
from contextlib import chdir

import pytest
from rule_support import Program


def load(program):
    """Runs the program in this process, as a module with a name of its own."""
    for text in program.text.splitlines():
        if text.startswith(("import ", "from ")):
            pytest.importorskip(text.split()[1].partition(".")[0].rstrip(","))
    spec = importlib.util.spec_from_file_location(f"program_{program.folder.name}", program.paths[0])
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    with chdir(program.folder):
        # From its text, since Python's own cache misses an edit that keeps the size within one second.
        exec(compile(program.text, spec.origin, "exec"), vars(module))
    return module


def answers_of(program, answers):
    module = load(program)
    with chdir(program.folder):
        found = list(answers(module))
    del sys.modules[module.__name__]
    return found


def assert_agrees(folder, text, missing, answers):
    """`answers` runs two calls that should differ. They collide just where keylint names something as missing.

    The fix keeps them apart, or is declined with a reason.
    """
    program = Program(folder, text)
    first, second = answers_of(program, answers)
    assert (first == second) == bool(missing), (first, second)
    findings = program.findings()
    named = [name for finding in findings for name in finding.missing]
    assert named == ([missing] if missing else []), [(finding.confidence, finding.message) for finding in findings]
    assert all(finding.fix or finding.declined for finding in findings)
    if program.fix():
        fixed = answers_of(program, answers)
        assert fixed[0] == first != fixed[1], program.text
    return findings
