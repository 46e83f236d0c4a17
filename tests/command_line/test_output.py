"""What the commands print, and their exit status."""

import re
from pathlib import Path

import pytest
from runs import Keylint, put
from samples import DOUBTFUL, KEYS, REPORTS, SAFE, SAFE_FIXED, SAVED_AS, UNSAFE

from keylint import __version__
from keylint.config.catalog import RULES, page


def marked(output: str, sign: str) -> list[str]:
    """The source text above each underline."""
    pieces, source = [], ""
    for line in output.splitlines():
        if re.match(r" *\d+ \|", line):
            source = line
        elif underline := re.match(rf" +\| +({re.escape(sign)}+)", line):
            pieces.append(source[slice(*underline.span(1))])
    return pieces


def test_full_output_marks_the_key_and_the_forgotten_use(keylint: Keylint) -> None:
    put({"a.py": SAFE})
    ran = keylint("check")
    assert (ran.status, ran.found, ran.err) == (1, ["a.py:5:11 KEY201"], "")
    assert marked(ran.out, "^") == ["(name, size)"]
    assert "dtype" in marked(ran.out, "-")
    assert re.search(r"= why: .*`dtype`.*\n *= help: .+\n *= fix: safe, applied by --fix\n", ran.out)
    assert ran.out.endswith("1 finding in 1 file.\n[*] 1 can be fixed with --fix.\n")


@pytest.mark.parametrize(
    "text",
    [SAFE.replace("    ", "\t"), SAFE.replace("key = (", f"_ = '{'x' * 5000}'; key = (").replace("# one", "#" * 5000)],
    ids=["tabs", "long line"],
)
def test_marks_stay_under_their_text(keylint: Keylint, text: str) -> None:
    put({"a.py": text})
    ran = keylint("check")
    assert marked(ran.out, "^") == ["(name, size)"]
    assert max(map(len, ran.out.splitlines())) < 300


def test_marks_allow_for_wide_characters(keylint: Keylint) -> None:
    put({"a.py": SAFE.replace("key = (", "_ = '名前'; key = (")})
    ran = keylint("check")
    assert ran.found == ["a.py:5:21 KEY201"]
    assert "  | " + " " * 22 + "^" * 12 + "\n" in ran.out


def test_a_related_place_in_another_file_is_shown_from_that_file(keylint: Keylint) -> None:
    put({"keys.py": KEYS, "reports.py": REPORTS})
    [finding] = keylint("check", "reports.py", "--output-format=json").json
    out = keylint("check", "reports.py").out
    for place in (finding, *finding["related"]):
        assert Path(place["filename"]).read_text().splitlines()[place["location"]["row"] - 1] in out


def test_json_is_the_public_contract(keylint: Keylint, project: Path) -> None:
    put({"a.py": SAFE})
    [finding] = keylint("check", "--output-format", "json").json
    assert list(finding) == [
        *("code", "message", "filename", "location", "end_location", "confidence", "missing", "related", "fix"),
        "declined",
    ]
    assert (finding["code"], finding["confidence"], finding["missing"]) == ("KEY201", "high", ["dtype"])
    assert finding["filename"] == str(project / "a.py")
    assert (finding["location"], finding["end_location"]) == ({"row": 5, "column": 11}, {"row": 5, "column": 23})
    assert list(finding["related"][0]) == ["message", "filename", "location"]
    assert list(finding["fix"]) == ["message", "applicability", "edits"]
    [edit] = finding["fix"]["edits"]
    assert list(edit) == ["content", "filename", "location", "end_location"]
    line = SAFE.splitlines()[edit["location"]["row"] - 1]
    edited = line[: edit["location"]["column"] - 1] + edit["content"] + line[edit["end_location"]["column"] - 1 :]
    assert SAFE.replace(line, edited) == SAFE_FIXED


def test_json_is_a_list_even_if_nothing_could_be_checked(keylint: Keylint) -> None:
    put({"broken.py": "def ("})
    ran = keylint("check", "--output-format=json", "broken.py", "absent.py")
    assert (ran.status, ran.json) == (2, [])
    assert "broken.py: syntax error on line 1" in ran.err
    assert "absent.py: cannot read: No such file" in ran.err


@pytest.mark.parametrize("name", ["sarif", "github", "gitlab"])
def test_formats_for_ci_carry_no_summary(keylint: Keylint, name: str) -> None:
    put({"a.py": SAFE, "b.py": UNSAFE})
    ran = keylint("check", "--fix", "--output-format", name)
    assert (ran.status, ran.err) == (1, "Fixed 1 finding in 1 file.\n")
    assert ran.out.startswith("::") if name == "github" else ran.json
    assert "b.py" in ran.out and "a.py" not in ran.out


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_gives_the_same_finding_however_it_is_saved(keylint: Keylint, form: str) -> None:
    put({"a.py": SAVED_AS[form](SAFE)})
    ran = keylint("check")
    assert [finding.split()[1] for finding in ran.found] == ["KEY201"]
    assert marked(ran.out, "^") in (["(name, size)"], ["(name, größe)"])


def test_summary_counts_fixes_and_what_strict_would_add(keylint: Keylint) -> None:
    put({"a.py": SAFE, "b.py": UNSAFE, "c.py": DOUBTFUL})
    assert keylint("check", "--output-format=concise").out.splitlines()[2:] == [
        "2 findings in 2 files.",
        "[*] 1 can be fixed with --fix, and 1 more with --fix --unsafe-fixes.",
        "--strict would show 1 more, of low confidence.",
    ]
    assert "(low confidence)" in keylint("check", "--strict", "c.py").out


def test_statistics(keylint: Keylint) -> None:
    put({"a.py": SAFE, "b.py": UNSAFE, "c.py": DOUBTFUL})
    ran = keylint("check", "--strict", "--statistics")
    assert (ran.status, ran.out.splitlines()[0]) == (1, "    2  KEY201  [*] parameter-not-in-key")
    rows = keylint("check", "--strict", "--statistics", "--output-format=json").json
    assert [(row["code"], row["count"]) for row in rows] == [("KEY201", 2), ("KEY102", 1)]


def test_exit_zero_forgives_findings_but_not_errors(keylint: Keylint) -> None:
    put({"a.py": SAFE, "clean.py": SAFE_FIXED})
    assert keylint("check", "clean.py")[:2] == (0, b"All checks passed!\n")
    assert keylint("check", "--exit-zero").status == 0
    assert keylint("check", "--exit-zero", "absent.py").status == 2


@pytest.mark.parametrize("command", [["check"], ["check", "--output-format=concise"], ["sites"]])
def test_control_characters_never_reach_the_terminal(keylint: Keylint, command: list[str]) -> None:
    text = SAFE.replace("one entry", "\x1b[2J\u202e\x9b").replace("(name, size)", "(name, size, '\x1b]0;x\x07')")
    put({"a\x1b[31m\n.py": text, "b\x1b[0m.py": "def ("})
    ran = keylint(*command)
    assert r"a\x1b[31m\n.py:" in ran.out and r"b\x1b[0m.py" in ran.err
    assert (ran.out + ran.err).replace("\n", "").isprintable()


def test_sites_lists_covered_and_omitted_inputs(keylint: Keylint) -> None:
    put({"a.py": SAFE, "b.py": SAFE_FIXED})
    ran = keylint("sites")
    assert ran.status == 0
    assert "omits:   dtype (KEY201, reported)" in ran.out and "omits:   nothing" in ran.out
    faulty, sound = keylint("sites", "--output-format=json", "--jobs=2").json
    assert (faulty["scope"], faulty["store"], sorted(faulty["covered"])) == ("get_kernel", "_kernels", ["name", "size"])
    assert [(each["name"], each["verdict"]) for each in faulty["omitted"]] == [("dtype", "high")]
    assert sound["omitted"] == []
    assert keylint("sites", "absent.py").status == 2


def test_rule_prints_a_page_or_the_list(keylint: Keylint) -> None:
    assert keylint("rule", "key201").out == keylint("rule", "parameter-not-in-key").out == page("KEY201")
    assert re.findall(r"^KEY\d+", keylint("rule").out, re.MULTILINE) == list(RULES)
    ran = keylint("rule", "KEY2O4")
    assert ran.status == 2 and "did you mean `KEY204`" in ran.err


def test_version(keylint: Keylint) -> None:
    assert keylint("--version")[:2] == (0, f"keylint {__version__}\n".encode())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "required"),
        ("check --fixx", "unrecognized arguments: --fixx"),
        ("check --select KEY2011", "did you mean `KEY201`"),
        ("check --jobs 0", "from 1 up"),
        ("check --fix --add-noqa", "cannot be combined"),
        ("check - a.py", "cannot be combined"),
        ("check --stdin-filename a.py b.py", "cannot be combined"),
    ],
)
def test_a_wrong_call_is_explained(keylint: Keylint, arguments: str, message: str) -> None:
    ran = keylint(*arguments.split())
    assert ran.status == 2 and message in ran.err
