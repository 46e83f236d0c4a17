"""The worked cases, through the installed command: the right findings, and a fix that makes a failing check pass."""

import sys
import sysconfig
from pathlib import Path

import pytest

from keylint.config.conventions import Conventions
from keylint.engine.analyzer import Analyzer
from keylint.source.text import Source

HERE = Path(__file__).parent
sys.path.append(str(HERE / "bench"))

import cases  # noqa: E402
import harness  # noqa: E402


@pytest.mark.parametrize("case", sorted((HERE / "cases").glob("[ko]*")), ids=lambda case: case.stem)
def test_case(case, tmp_path, monkeypatch, request):
    if case.stem in ("key201_list_argument", "key201_skip_existing_output"):
        request.applymarker(pytest.mark.xfail(strict=True, reason="found with --strict only"))
    monkeypatch.setattr(harness, "KEYLINT", str(Path(sysconfig.get_path("scripts"), "keylint")))
    assert cases.fault(case, tmp_path.resolve()) == ""


@pytest.mark.parametrize("path", sorted((Path(__file__).parent / "cases").rglob("*.py")), ids=lambda path: path.name)
def test_sites_and_check_agree(path):
    outcome = Analyzer().check(Source.read(path), Conventions(), wants_sites=True)
    listed = {
        (each.code, each.verdict, site.id, each.name)
        for site in outcome.sites
        for each in site.omitted
        if each.verdict != "accepted"
    }
    findings = Analyzer().check(Source.read(path), Conventions()).findings
    about_sites = [finding for finding in findings if finding.code[3] in "245"]
    assert listed == {(finding.code, finding.confidence, *each) for finding in findings for each in finding.inputs}
    assert all(finding.inputs for finding in about_sites)
    assert all({each.name for each in finding.inputs} >= set(finding.missing) for finding in about_sites)
