"""Settings, a baseline and `# noqa` comments from the first release still work.

That release wrote the fixtures, with `--write-baseline` and then `--add-noqa`, for the examples on its rule pages.
Users have committed such files, so never regenerate them. Their suffix keeps linters away.
"""

import json
import re
import sys
from pathlib import Path

import pytest
from runs import put, run, text_of

FIXTURES = Path(__file__).parents[1] / "fixtures" / "first_release"


@pytest.fixture(autouse=True)
def committed(project):
    put({path.stem: path.read_bytes() for path in FIXTURES.iterdir()})
    put({"empty.json": '{"version": 1, "findings": []}'})


def test_the_settings_ask_for_the_same_findings(keylint):
    put(dict.fromkeys(["vendored/a.py", "a_pb2.py", "legacy/a.py"], text_of("key201.py")))
    found = keylint("check", "--ignore-noqa", "--baseline=empty.json", "--output-format=json").json
    recorded = json.loads(text_of("accepted.json"))["findings"]
    assert sorted((Path(each["filename"]).name, each["code"]) for each in found) == [
        (each["path"], each["code"]) for each in recorded
    ]
    assert [each["missing"] for each in found if "own_caches" in each["filename"]] == [["currency"], ["region"]]


@pytest.mark.parametrize("flag", ["--ignore-noqa", "--baseline=empty.json"], ids=["baseline", "comments"])
def test_each_alone_still_hides_every_finding_and_none_is_stale(keylint, flag):
    assert keylint("check", flag, "--extend-select=KEY001") == (0, b"All checks passed!\n", "")


def test_the_baseline_under_flake8():
    assert run(sys.executable, "-m", "flake8", "--select=KEY", "--disable-noqa", "-j1") == (0, b"", "")


def test_the_baseline_does_not_hide_a_new_input(keylint):
    put(
        {
            "key201.py": text_of("key201.py")
            .replace("name: str", "name: str, size: int")
            .replace(", dtype)", ", size, dtype)")
        }
    )
    [finding] = keylint("check", "--ignore-noqa", "--output-format=json").json
    assert "size" in finding["missing"]


def test_an_entry_holds_with_a_warning_where_more_of_an_object_s_state_is_traced(keylint):
    text = text_of("key203.py")
    wider = re.sub(r"self\.endpoint(?! =)", "self.endpoint + self.region", text)
    put({"key203.py": wider.replace("self.endpoint = endpoint", "self.endpoint, self.region = endpoint")})
    ran = keylint("check", "--ignore-noqa")
    assert ran.status == 0 and "hides more than it names: KEY203 in Registry.schema (self.region)" in ran.err


def test_an_entry_follows_its_finding_to_another_method_of_the_class(keylint):
    put({"accepted.json": text_of("accepted.json").replace("Phrase.remove", "Phrase.text")})
    assert keylint("check", "--ignore-noqa")[::2] == (0, "")
    put({"accepted.json": text_of("accepted.json").replace("Phrase.text", "Other.text")})
    assert keylint("check", "--ignore-noqa").files == ["key502.py"]
