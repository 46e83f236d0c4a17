import json
import os
import shutil
from pathlib import Path

import pytest
from samples import SAFE, SAVED_AS, findings_in

from keylint.reporting.baseline import Baseline, write_baseline
from keylint.reporting.baseline_file import BaselineError
from keylint.source.text import Source

VERSION_1 = Path(__file__).parent / "fixtures" / "baseline-version-1.json"
TWO_MISSING = SAFE.replace("dtype: str", "dtype: str, device: str").replace("dtype]", "dtype, device]")
TWO_STORES = """\
_kernels = {}
_plans = {}


def get_kernel(name: str, size: int, dtype: str):
    key = (name, size)
    if key not in _kernels:
        _kernels[key] = [name, size, dtype]
    plan_key = (name, size)
    if plan_key not in _plans:
        _plans[plan_key] = [name, size, dtype]
    return _kernels[key], _plans[plan_key]
"""


def accept(folder: Path, text: str, name: str = "pkg/kernels.py") -> Path:
    source = Source(folder / name, text)
    findings = findings_in(source)
    assert findings
    write_baseline(folder / "baseline.json", [(source, findings)])
    return folder / "baseline.json"


def still_shown(baseline: Path, text: str | bytes, name: str = "pkg/kernels.py") -> list[tuple[str, ...]]:
    source = Source.from_bytes(baseline.parent / name, text.encode() if isinstance(text, str) else text)
    findings = findings_in(source)
    assert findings
    return [finding.missing for finding in Baseline.load(baseline).new(findings, source)]


def test_a_version_1_file_still_opens_and_hides_its_finding(tmp_path: Path) -> None:
    """Users have committed such files. Never regenerate this one."""
    baseline = Path(shutil.copy(VERSION_1, tmp_path))
    assert still_shown(baseline, SAFE) == []


def test_moved_lines_stay_hidden(tmp_path: Path) -> None:
    assert still_shown(accept(tmp_path, SAFE), "import os\n\n\n" + SAFE.replace("    key =", "\n    key =")) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("name,size", "(\n        name,  # it's first\n        size,\n    )"),
        ("(name, size, u'a#b')", '(name, size, "a#b")'),
        ("(name, size, 'it\\'s' 'x')", '(name, size, "it\'sx")'),
        ("(name, size, .5, 1., 0XFF)", "(name, size, 0.5, 1.0, 0xFF)"),
        ("F'{name}:{size}'", 'f"{name}:{size}"'),
    ],
)
def test_reformatting_stays_hidden(tmp_path: Path, before: str, after: str) -> None:
    baseline = accept(tmp_path, SAFE.replace("(name, size)", before))
    assert still_shown(baseline, SAFE.replace("(name, size)", after)) == []


@pytest.mark.parametrize("way", sorted(SAVED_AS.keys() - {"latin-1"}))
def test_source_saved_another_way_stays_hidden(tmp_path: Path, way: str) -> None:
    assert still_shown(accept(tmp_path, SAFE), SAVED_AS[way](SAFE)) == []


def test_a_reworded_message_stays_hidden(tmp_path: Path) -> None:
    source = Source(tmp_path / "pkg/kernels.py", SAFE)
    reworded = [finding._replace(message="new", remedy="new", collision="new") for finding in findings_in(source)]
    assert Baseline.load(accept(tmp_path, SAFE)).new(reworded, source) == []


def test_a_second_finding_alike_is_shown(tmp_path: Path) -> None:
    assert still_shown(accept(tmp_path, SAFE), TWO_STORES) == [("dtype",)]
    assert still_shown(accept(tmp_path, TWO_STORES), TWO_STORES) == []


def test_a_further_missing_input_is_shown(tmp_path: Path) -> None:
    [missing] = still_shown(accept(tmp_path, SAFE), TWO_MISSING)
    assert set(missing) == {"dtype", "device"}


def test_fewer_missing_inputs_stay_hidden(tmp_path: Path) -> None:
    assert still_shown(accept(tmp_path, TWO_MISSING), SAFE) == []


def test_the_same_fault_elsewhere_is_shown(tmp_path: Path) -> None:
    baseline = accept(tmp_path, SAFE)
    assert still_shown(baseline, SAFE, "other/kernels.py") == [("dtype",)]
    assert still_shown(baseline, SAFE.replace("get_kernel", "get_plan")) == [("dtype",)]
    assert still_shown(baseline, SAFE.replace("_kernels", "_plans")) == [("dtype",)]


DECORATED = """\
from cachetools import TTLCache, cached


@cached(TTLCache(10, ttl=5), key=lambda name, dtype: name)
def get_kernel(name: str, dtype: str):
    return [name, dtype]
"""


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (SAFE, "(name, size)", "(size, name, 2)"),
        (SAFE, "(name, size)", 'f"{name}:{size}"'),
        (SAFE, "dtype: str", "dtype: str, timeout: int = 3"),
        (SAFE, "    key =", "    if size in _kernels:\n        return _kernels[size]\n    key ="),
        (DECORATED, "ttl=5)", "ttl=len(')')), info=True"),
    ],
)
def test_edits_that_leave_site_and_input_alone_stay_hidden(tmp_path: Path, text: str, old: str, new: str) -> None:
    source = Source(tmp_path / "pkg/kernels.py", text.replace(old, new))
    findings = [each for each in findings_in(source) if each.missing == ("dtype",)]
    baseline = Baseline.load(accept(tmp_path, text))
    assert findings and baseline.new(findings, source) == baseline.compare(findings, source).stale == []


def test_of_two_findings_alike_the_unchanged_one_keeps_its_entry(tmp_path: Path) -> None:
    text = TWO_STORES.replace("_plans", "_kernels").replace(" key = (name, size)", " key = (0, name, size)")
    source = Source(tmp_path / "pkg/kernels.py", text)
    findings = findings_in(source)
    assert len(findings) == 2 and Baseline.load(accept(tmp_path, SAFE)).new(findings, source) == findings[:1]


@pytest.mark.parametrize(
    ("recorded", "shown"),
    [
        ([{"missing": ["device", "dtype"]}], False),
        ([{"missing": ["dtype"]}, {"missing": ["device"]}], False),
        ([{"missing": ["device", "dtype", "gone"]}], False),
        ([{"missing": ["device.index", "dtype['kind']"]}], False),
        ([{"missing": ["device", "dtype"], "code": "KEY205"}], False),
        ([{"missing": ["device", "dtype"], "source": "_kernels.get(key, timeout=1)"}], False),
        ([{"missing": []}], False),
        ([{"missing": ["dtype"]}], True),
        ([{"missing": ["dtype", "devices"]}], True),
        ([{"missing": [], "code": "KEY102"}], True),
        ([{"missing": ["device", "dtype"], "scope": "other"}], True),
    ],
)
def test_version_1_allows_for_how_its_release_named_and_grouped_inputs(tmp_path, recorded, shown) -> None:
    [fields] = json.loads(VERSION_1.read_bytes())["findings"]
    (tmp_path / "old.json").write_text(json.dumps({"version": 1, "findings": [fields | each for each in recorded]}))
    assert bool(still_shown(tmp_path / "old.json", TWO_MISSING)) == shown


def test_a_finding_that_is_partly_new_says_what_the_baseline_has(tmp_path: Path) -> None:
    source = Source(tmp_path / "pkg/kernels.py", TWO_MISSING)
    [finding] = Baseline.load(accept(tmp_path, SAFE)).new(findings_in(source), source)
    assert finding.remedy.endswith("The baseline has only `dtype`.")


def test_checking_does_not_use_entries_up(tmp_path: Path) -> None:
    baseline = Baseline.load(accept(tmp_path, SAFE))
    source = Source(tmp_path / "pkg/kernels.py", SAFE)
    assert baseline.new(findings_in(source), source) == baseline.new(findings_in(source), source) == []


def test_paths_follow_the_file_when_the_project_moves_or_is_linked(tmp_path: Path) -> None:
    (tmp_path / "old").mkdir()
    accept(tmp_path / "old", SAFE)
    baseline = (tmp_path / "old").rename(tmp_path / "new") / "baseline.json"
    (tmp_path / "link").symlink_to("new")
    assert still_shown(baseline, SAFE) == []
    assert still_shown(baseline, SAFE, "../link/pkg/kernels.py") == []


@pytest.mark.parametrize("name", ["größe, 100%.py", os.fsdecode(b"caf\xe9.py")], ids=["unicode", "bytes"])
def test_any_file_name_can_be_accepted(tmp_path: Path, name: str) -> None:
    source, findings = Source(tmp_path / name, SAFE), findings_in(Source(tmp_path / "plain.py", SAFE))
    write_baseline(tmp_path / "baseline.json", [(source, findings)])
    assert findings and Baseline.load(tmp_path / "baseline.json").new(findings, source) == []


def test_the_order_of_checking_does_not_change_the_file(tmp_path: Path) -> None:
    sources = [Source(tmp_path / name, SAFE) for name in ("b.py", "a.py")]
    checked = [(source, findings_in(source)) for source in sources]
    write_baseline(tmp_path / "one.json", checked)
    write_baseline(tmp_path / "two.json", reversed(checked))
    assert (tmp_path / "one.json").read_bytes() == (tmp_path / "two.json").read_bytes()


def test_a_baseline_of_no_findings_hides_nothing(tmp_path: Path) -> None:
    write_baseline(tmp_path / "baseline.json", [])
    assert still_shown(tmp_path / "baseline.json", SAFE) == [("dtype",)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_baseline_saved_by_an_editor_reads_the_same(tmp_path: Path, encoding: str) -> None:
    baseline = accept(tmp_path, SAFE)
    text = json.dumps(json.loads(baseline.read_bytes()), indent="\t", sort_keys=True)
    baseline.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert still_shown(baseline, SAFE) == []


def entry(**changes: object) -> bytes:
    fields = {"path": "a.py", "code": "KEY201", "scope": "f", "source": "x", "missing": []}
    return json.dumps({"version": 1, "findings": [fields, fields | changes]}).encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not JSON on line 1"),
        (b'{\n"version": 1,\n<<<<<<< HEAD\n', "not JSON on line 3"),
        (b'{"version": 1, "findings": ["caf\xe9"]}', "can't decode"),
        (b"[]", '"version"'),
        (b'{"version": true, "findings": []}', '"version"'),
        (b'{"version": 3}', "format version 3, and this keylint reads versions 1 to 2"),
        (entry().replace(b"1,", b"2,"), 'finding 1 needs a string as "store"'),
        (b'{"version": 1}', 'a list as "findings"'),
        (b'{"version": 1, "findings": [3]}', "finding 1 is not an object"),
        (entry(scope=None), 'finding 2 needs a string as "scope"'),
        (entry(missing="dtype"), 'finding 2 needs a list of strings as "missing"'),
        pytest.param(b"[" * 200_000, "nested too deeply", id="deep"),
        pytest.param(b'{"version": ' + b"1" * 5000 + b"}", "digits", id="long-number"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path: Path, content: bytes, cause: str) -> None:
    path = tmp_path / "baseline.json"
    path.write_bytes(content)
    with pytest.raises(BaselineError) as raised:
        Baseline.load(path)
    assert str(raised.value).startswith(f"{path}: ")
    assert cause in str(raised.value)


def test_a_path_that_cannot_be_used_is_named_with_the_cause(tmp_path: Path) -> None:
    path = tmp_path / "absent" / "baseline.json"
    with pytest.raises(BaselineError, match=r"absent.baseline\.json: cannot read the baseline: No such file"):
        Baseline.load(path)
    with pytest.raises(BaselineError, match=r"absent.baseline\.json: cannot write the baseline: No such file"):
        write_baseline(path, [])
