"""What the tests of the rules about keys share: programs by name, and the standard that a fix is held to."""

import pytest
from rule_support import Program

SEPARATES = """
    first = get("tea", "en")
    assert get("tea", "fr") == ["tea", "fr"]
    assert get("tea", "en") is first
"""
"""For a `get` that should return a new list of its two arguments, once for each pair."""


def named(**cases):
    return [pytest.param(*(case if isinstance(case, tuple) else [case]), id=name) for name, case in cases.items()]


def mend(folder, code, text, script, *expected, **others):
    """The program has that finding, its fix mends it, and the fixed files hold the expected text."""
    program = Program(folder, text, **others)
    assert code in {finding.code for finding in program.findings()}
    fixes = program.assert_fix_mends(script)
    fixed = "".join(path.read_text(encoding="utf-8") for path in program.paths)
    for part in expected:
        assert part in fixed
    return fixes


def assert_no_fix(folder, code, text, **others):
    findings = [finding for finding in Program(folder, text, **others).findings() if finding.code == code]
    assert findings
    assert [finding.fix for finding in findings] == [None] * len(findings)


def assert_quiet(folder, text, **others):
    """Nothing shows by default."""
    findings = Program(folder, text, **others).findings()
    assert [finding.message for finding in findings if finding.confidence == "high"] == []
