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
        spec.loader.exec_module(module)
    return module


def assert_agrees(folder, text, missing, answers):
    """`answers` runs two calls that should differ. They collide just where keylint names something as missing."""
    program = Program(folder, text)
    module = load(program)
    with chdir(folder):
        first, second = answers(module)
    del sys.modules[module.__name__]
    assert (first == second) == bool(missing), (first, second)
    findings = program.findings()
    named = [name for finding in findings for name in finding.missing]
    assert named == ([missing] if missing else []), [(finding.confidence, finding.message) for finding in findings]
    return findings
