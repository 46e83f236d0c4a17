import json
import os
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import jsonschema
import pytest
from samples import DOUBTFUL, KEYS, REPORTS, SAFE, SAFE_FIXED, findings_in, write

from keylint.cli.formats import github, gitlab, sarif
from keylint.config.catalog import page
from keylint.reporting.findings import Finding
from keylint.source.positions import Position
from keylint.source.text import Source

Json = dict[str, Any]

AWKWARD_NAME = "pkg/größe, 100%: a#b.py"
WIDE = SAFE.replace("    key =", "    _ = 'é😀'; key =")


def found(root: Path, text: str = SAFE, name: str = "pkg/kernels.py") -> list[Finding]:
    return findings_in(Source.read(write(root / name, text)), fixes=True)


def in_a_notebook(root: Path) -> list[Finding]:
    return findings_in(Source(root / "book.ipynb", SAFE), fixes=True)


def results(findings: list[Finding], root: Path) -> list[Json]:
    return json.loads(sarif.render(findings, root))["runs"][0]["results"]


def bounds(text: str, region: Json) -> slice:
    starts = [0, *(index + 1 for index, character in enumerate(text) if character == "\n")]
    start, end = (starts[region[f"{side}Line"] - 1] + region[f"{side}Column"] - 1 for side in ("start", "end"))
    return slice(start, end)


def test_sarif_is_valid_by_the_schema(tmp_path: Path) -> None:
    if not (schema_path := os.environ.get("KEYLINT_SARIF_SCHEMA")):
        pytest.skip("KEYLINT_SARIF_SCHEMA does not name the SARIF 2.1.0 schema")
    schema = json.loads(Path(schema_path).read_bytes())
    write(tmp_path / "keys.py", KEYS)
    findings = found(tmp_path, WIDE, AWKWARD_NAME) + found(tmp_path, DOUBTFUL) + found(tmp_path, REPORTS, "main.py")
    findings += [findings[0]._replace(related=findings[0].related * 2), *in_a_notebook(tmp_path)]
    log = json.loads(sarif.render(findings, tmp_path))
    assert len(log["runs"][0]["results"]) == 5
    jsonschema.validate(log, schema)
    jsonschema.validate(json.loads(sarif.render([], tmp_path)), schema)


def test_sarif_marks_the_key_and_the_use_in_characters(tmp_path: Path) -> None:
    log = json.loads(sarif.render(found(tmp_path, WIDE, AWKWARD_NAME), tmp_path))
    [run] = log["runs"]
    [result] = run["results"]
    place = result["locations"][0]["physicalLocation"]
    assert run["columnKind"] == "unicodeCodePoints"
    assert place["artifactLocation"]["uri"] == "pkg/gr%C3%B6%C3%9Fe%2C%20100%25%3A%20a%23b.py"
    assert WIDE[bounds(WIDE, place["region"])] == "(name, size)"
    assert "dtype" in [WIDE[bounds(WIDE, use["physicalLocation"]["region"])] for use in result["relatedLocations"]]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["help"]["markdown"] == page("KEY201")
    assert str(tmp_path) not in json.dumps(log)


def test_a_sarif_fix_gives_the_fixed_file(tmp_path: Path) -> None:
    [change] = results(found(tmp_path), tmp_path)[0]["fixes"][0]["artifactChanges"]
    text = SAFE
    for replacement in reversed(change["replacements"]):
        deleted = bounds(SAFE, replacement["deletedRegion"])
        text = text[: deleted.start] + replacement["insertedContent"]["text"] + text[deleted.stop :]
    assert text == SAFE_FIXED


def test_a_sarif_fix_names_each_file_that_it_edits(tmp_path: Path) -> None:
    write(tmp_path / "keys.py", KEYS)
    [result] = results(found(tmp_path, REPORTS, "main.py"), tmp_path)
    assert "keys.py" in [unquote(change["artifactLocation"]["uri"]) for change in result["fixes"][0]["artifactChanges"]]


def test_quoted_code_is_neither_placeholder_nor_link_in_sarif(tmp_path: Path) -> None:
    finding = found(tmp_path)[0]._replace(message="`f'{0}'` and `makers[kind](1)`", collision="", remedy="")
    assert results([finding], tmp_path)[0]["message"]["text"] == r"`f'{{0}}'` and `makers\[kind\](1)`."


def fingerprints(root: Path, text: str) -> list[str]:
    findings = found(root, text)
    in_gitlab = [issue["fingerprint"] for issue in json.loads(gitlab.render(findings, root))]
    assert in_gitlab == [result["partialFingerprints"]["keylint/v1"] for result in results(findings, root)]
    return in_gitlab


def test_fingerprints_outlive_moved_lines_checkouts_and_releases(tmp_path: Path) -> None:
    moved = "import os\n\n" + SAFE.replace("(name, size)", "name,size")
    assert (
        fingerprints(tmp_path / "one", SAFE)
        == fingerprints(tmp_path / "two", moved)
        == ["00cbf39d86be853e9b9d3b64ca2adf9c"]
    )


def test_findings_alike_get_fingerprints_of_their_own(tmp_path: Path) -> None:
    issues = json.loads(gitlab.render(found(tmp_path) * 2 + found(tmp_path, name="other.py"), tmp_path))
    assert len({issue["fingerprint"] for issue in issues}) == 3


def test_gitlab_issue(tmp_path: Path) -> None:
    [finding] = found(tmp_path, name=AWKWARD_NAME)
    [issue, doubtful] = json.loads(gitlab.render([finding, *found(tmp_path, DOUBTFUL)], tmp_path))
    assert issue["description"] == f"KEY201: {finding.message}"
    assert issue["check_name"] == "KEY201"
    assert issue["location"] == {"path": AWKWARD_NAME, "lines": {"begin": 5, "end": 5}}
    assert (issue["severity"], doubtful["severity"]) == ("major", "minor")


def test_github_annotation_keeps_quoted_text_on_one_line(tmp_path: Path) -> None:
    finding = found(tmp_path, name=AWKWARD_NAME)[0]._replace(message="5%\r\n::notice::a", collision="B.", remedy="C.")
    assert github.render([finding], tmp_path) == (
        "::error title=keylint (KEY201),file=pkg/größe%2C 100%25%3A a#b.py,line=5,endLine=5,col=11,endColumn=23"
        "::pkg/größe, 100%25: a#b.py:5:11: KEY201 5%25%0D%0A::notice::a%0AB.%0AC.\n"
    )


def test_github_gets_no_columns_for_several_lines(tmp_path: Path) -> None:
    [finding] = found(tmp_path, DOUBTFUL)
    longer = finding._replace(span=finding.span._replace(end=Position(3, 5)))
    assert github.render([longer], tmp_path).startswith(
        "::warning title=keylint (KEY102),file=pkg/kernels.py,line=2,endLine=3::"
    )


def test_a_cell_row_is_never_passed_off_as_a_line_of_the_notebook_file(tmp_path: Path) -> None:
    findings = in_a_notebook(tmp_path)
    [result] = results(findings, tmp_path)
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 1}
    assert "fixes" not in result
    assert "row 5" in result["message"]["text"]
    assert "file=book.ipynb,line=1::" in github.render(findings, tmp_path)
    assert json.loads(gitlab.render(findings, tmp_path))[0]["location"]["lines"]["begin"] == 1


def test_no_findings_is_still_a_report(tmp_path: Path) -> None:
    assert results([], tmp_path) == json.loads(gitlab.render([], tmp_path)) == []
    assert github.render([], tmp_path) == ""
    assert json.loads(sarif.render([], tmp_path))["$schema"].endswith("/sarif-2.1.0.json")
