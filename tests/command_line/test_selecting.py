"""Which findings are shown: flags, settings, comments and the baseline."""

import os

import pytest
from runs import Keylint, configure, put, text_of
from samples import DOUBTFUL, SAFE, SAFE_FIXED, SAVED_AS


@pytest.mark.parametrize(
    ("settings", "flags", "expected"),
    [
        ("", "", "high"),
        ("", "--strict", "high low"),
        ("strict = true", "", "high low"),
        ("strict = true", "--no-strict", "high"),
        ("strict = true", "--isolated", "high"),
        ("", "--select KEY1", ""),
        ("", "--select KEY102", "low"),
        ("", "--select key102,KEY2", "high low"),
        ("", "--extend-select KEY102", "high low"),
        ("", "--ignore KEY2", ""),
        ("", "--select KEY201 --ignore KEY2", "high"),
        ("", "--select KEY201 --ignore KEY201", ""),
        ("select = ['ALL']", "", "high"),
        ("select = []", "", ""),
        ("select = ['KEY201']", "--ignore KEY", ""),
        ("ignore = ['KEY201']", "--select KEY2", "high"),
        ("ignore = ['KEY102']", "--extend-select KEY102", "high low"),
        ("extend-select = ['KEY102']", "--select KEY", "high"),
        ("per-file-ignores = {'high.py' = ['KEY2']}", "--strict", "low"),
        ("per-file-ignores = {'pkg/*' = ['KEY102']}", "--strict", "high"),
        ("per-file-ignores = {'pkg' = ['ALL']}", "--select KEY201", ""),
        ("never-in-key = ['dtype']", "", ""),
    ],
)
def test_selection(keylint: Keylint, settings: str, flags: str, expected: str) -> None:
    put({"pkg/high.py": SAFE, "pkg/low.py": DOUBTFUL})
    configure(settings)
    assert keylint("check", *flags.split()).files == [f"pkg/{name}.py" for name in expected.split()]


def test_each_file_follows_its_nearest_settings(keylint: Keylint) -> None:
    configure("strict = true")
    put({"a.py": DOUBTFUL, "own/a.py": DOUBTFUL, "other/a.py": DOUBTFUL})
    put({"own/pyproject.toml": "[tool.keylint]", "other/pyproject.toml": "[project]\nname = 'other'"})
    assert keylint("check").files == ["a.py", "other/a.py"]


def test_faulty_settings_stop_only_their_own_files(keylint: Keylint) -> None:
    put({"a.py": SAFE, "sub/a.py": SAFE, "sub/b.py": SAFE, "sub/pyproject.toml": "[tool.keylint]\nstrcit = true"})
    ran = keylint("check", "a.py", "sub/a.py", "sub/b.py")
    assert (ran.status, ran.files) == (2, ["a.py"])
    assert ran.err.count("sub/pyproject.toml: unknown setting `strcit`; did you mean `strict`?") == 1


def test_strict_count_leaves_out_what_would_stay_hidden(keylint: Keylint) -> None:
    put({"a.py": DOUBTFUL.replace("lower()", "lower()  # noqa: KEY102"), "b.py": DOUBTFUL})
    assert "would show 1 more" in keylint("check").out
    assert "--strict" not in keylint("check", "--ignore=KEY1").out


@pytest.mark.parametrize("form", SAVED_AS)
def test_add_noqa_silences_and_changes_nothing_else(keylint: Keylint, form: str) -> None:
    put({"a.py": SAVED_AS[form](SAFE)})
    ran = keylint("check", "--add-noqa")
    assert (ran.status, ran.out.splitlines()[0]) == (0, "Added a suppression comment for 1 finding in 1 file.")
    with open("a.py", "rb") as file:
        assert file.read() == SAVED_AS[form](SAFE.replace("per kernel", "per kernel  # noqa: KEY201"))
    assert keylint("check", "--add-noqa").out == "All checks passed!\n"


def test_a_baseline_hides_old_findings_from_reports_and_fixes(keylint: Keylint) -> None:
    put({"old.py": SAFE})
    ran = keylint("check", "--write-baseline", "known.json")
    assert (ran.status, ran.err) == (0, "Recorded 1 finding in known.json.\n")
    put({"old.py": "\n\n" + SAFE, "new.py": SAFE})
    assert keylint("check", "--baseline", "known.json").files == ["new.py"]
    configure("baseline = 'known.json'")
    assert keylint("check", "--fix").status == 0
    assert text_of("old.py") == "\n\n" + SAFE
    assert "Recorded 1 finding" in keylint("check", "--write-baseline", "known.json").err


def test_a_faulty_baseline_is_an_error_with_or_without_findings(keylint: Keylint) -> None:
    put({"a.py": "x = 1\n", "b.py": SAFE})
    for name in ("a.py", "b.py"):
        ran = keylint("check", "--baseline=absent.json", name)
        assert ran.status == 2 and "absent.json" in ran.err
    assert keylint("check", "--write-baseline=absent/known.json").status == 2


def test_stale_baseline_entries_are_named_without_failing_the_run(keylint: Keylint) -> None:
    two = SAFE.replace("dtype: str", "dtype: str, device: str").replace("dtype]", "dtype, device]")
    names = ["kept.py", "fixed.py", "gone.py", "silenced.py", "broken.py", "sub/gone.py"]
    put({**dict.fromkeys(names, SAFE), "partly.py": two, "low.py": DOUBTFUL})
    keylint("check", "--strict", "--write-baseline=known.json")
    configure("baseline = 'known.json'")
    assert keylint("check")[::2] == keylint("check", "--select=KEY3")[::2] == (0, "")

    put({"fixed.py": SAFE_FIXED, "partly.py": SAFE, "silenced.py": SAFE.replace("# one", "# noqa: KEY201 one")})
    os.remove("gone.py")
    os.remove("sub/gone.py")
    for ran in (keylint("check"), keylint("check")):
        assert (ran.status, ran.err.splitlines()) == (
            0,
            [
                "warning: fixed.py: stale baseline entry: KEY201 in get_kernel (dtype)",
                "warning: gone.py: stale baseline entry: KEY201 in get_kernel (dtype)",
                "warning: partly.py: stale baseline entry: KEY201 in get_kernel (device)",
                "warning: silenced.py: stale baseline entry: KEY201 in get_kernel (dtype)",
                "warning: sub/gone.py: stale baseline entry: KEY201 in get_kernel (dtype)",
                "warning: known.json is out of date; edit it, or run --write-baseline again",
            ],
        )
    put({"broken.py": "def ("})
    assert "stale" not in keylint("check", "kept.py", "broken.py").err
