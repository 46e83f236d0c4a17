"""The plugin, under the real flake8."""

import sys
from collections.abc import Callable
from pathlib import Path

import pytest
from flake8.main.cli import main as flake8_main
from runs import Keylint, Ran, configure, modules_imported_by, put, run
from samples import DOUBTFUL, KEYS, REPORTS, SAFE, SAFE_FIXED, SAVED_AS, findings_in

from keylint.engine import analyzer
from keylint.reporting.noqa import Noqa
from keylint.source.text import Source

Flake8 = Callable[..., Ran]


@pytest.fixture
def flake8(capsysbinary: pytest.CaptureFixture[bytes]) -> Flake8:
    def in_process(*arguments: str) -> Ran:
        status = flake8_main(["--jobs=1", "--select=KEY", *arguments])
        out, err = capsysbinary.readouterr()
        return Ran(status, out.replace(b"./", b""), err.decode())

    return in_process


def test_it_is_on_by_default_and_imports_neither_libcst_nor_pygls() -> None:
    put({"a.py": SAFE})
    assert run(sys.executable, "-m", "flake8", "a.py").found == ["a.py:5:11 KEY201"]
    assert not modules_imported_by("flake8", "a.py") & {"libcst", "pygls"}
    assert "keylint.engine.analyzer" not in modules_imported_by("flake8", "--version")


def test_it_agrees_with_the_command_line_on_files_however_saved(flake8: Flake8, keylint: Keylint) -> None:
    put({f"{form}.py": save(SAFE) for form, save in SAVED_AS.items()})
    put({"keys.py": KEYS, "reports.py": REPORTS, "wide.py": SAFE.replace("key = (", "'é😀'; key = (")})
    found = flake8().found
    assert found == keylint("check").found and "wide.py:5:17 KEY201" in found


def test_options_reach_spawned_workers() -> None:
    put({"a.py": SAFE, "b.py": DOUBTFUL, "setup.cfg": "[flake8]\nkeylint-strict = true\n"})
    script = "import multiprocessing as m, flake8.main.cli as c; m.set_start_method('spawn'); c.main()"
    assert run(sys.executable, "-c", script, "-j2", "--select=KEY", "a.py", "b.py").files == ["a.py", "b.py"]


def test_standard_input_counts_over_the_file_of_its_name() -> None:
    put({"a.py": SAFE_FIXED})
    ran = run(sys.executable, "-m", "flake8", "--stdin-display-name=a.py", "-", stdin=SAVED_AS["bom-crlf"](SAFE))
    assert "a.py:5:11 KEY201" in ran.found


@pytest.mark.parametrize(
    ("settings", "flags", "expected"),
    [
        ("", "--ignore=E501", "high"),
        ("", "--extend-select=KEY", "high"),
        ("", "--keylint-strict", "high low"),
        ("", "--extend-select=KEY102", "high low"),
        ("", "--select=KEY102", "low"),
        ("", "--select=E9", ""),
        ("strict = true", "--extend-ignore=KEY201", "low"),
        ("ignore = ['KEY2']", "", ""),
        ("extend-exclude = ['pkg']", "", ""),
        ("extend-exclude = ['pkg']", "pkg/high.py", "high"),
        ("per-file-ignores = {'low.py' = ['KEY']}", "--keylint-strict", "high"),
        ("never-in-key = ['dtype']", "", ""),
    ],
)
def test_selection(flake8: Flake8, settings: str, flags: str, expected: str) -> None:
    put({"pkg/high.py": SAFE, "pkg/low.py": DOUBTFUL})
    configure(settings)
    assert flake8(*flags.split()).files == [f"pkg/{name}.py" for name in expected.split()]


def test_the_baseline_setting(flake8: Flake8, keylint: Keylint) -> None:
    put({"old.py": SAFE})
    configure("baseline = 'known.json'")
    assert flake8().found == ["old.py:1:1 KEY000", "old.py:5:11 KEY201"]
    keylint("check", "--write-baseline=known.json")
    put({"new.py": SAFE})
    assert flake8().files == ["new.py"]


def test_what_stops_a_check_is_reported_and_the_run_goes_on(flake8: Flake8, monkeypatch: pytest.MonkeyPatch) -> None:
    put({"a.py": SAFE, "sub/a.py": SAFE, "sub/pyproject.toml": "[tool.keylint]\nstrikt = true"})
    ran = flake8()
    assert ran.found == ["a.py:5:11 KEY201", "sub/a.py:1:1 KEY000"] and "did you mean `strict`" in ran.out
    monkeypatch.setattr(analyzer.Analyzer, "check", lambda *_, **__: 1 / 0)
    assert "a.py:1:1: KEY000 internal error, which is a bug in keylint: ZeroDivisionError" in flake8("a.py").out


KEY_LINE = "key = (name, size)  # one entry per kernel"
HIDING = [
    *(
        f"key = (name, size)  {comment}"
        for comment in (
            *("# noqa", "# NOQA", "# NoQa: KEY201", "# noqa:KEY201", "# noqa: KEY201 reason", "# noqa: E501,KEY201"),
            *("# noqa: E501 KEY201", "# type: ignore # noqa: KEY201", "# noqa E501", "# noqa: KEY2", "# noqa: KEY"),
            *("# noqa: XYZ", "# noqa : E501", "# noqa:  E501"),
        )
    ),
    "key = (name, size); '# noqa'",
    "key = (name,  # noqa\n size)",
    "key = (name, \\\n size)  # noqa",
    "key = (name, size); '''\n'''  # noqa",
    "'''\n# noqa\n'''; key = (name, size)",
    "key = (name, size); 'a\\\nb'  # noqa",
    "key = (name, size)\n# flake8: noqa",
    "key = (name, size)\n    # flake8: noqa: E501",
]
NOT_HIDING = [
    *(
        f"key = (name, size)  {comment}"
        for comment in (
            *("", "# noqa: key201", "# noqa: KEY202", "# noqa: E501 # noqa: KEY201", "#noqa", "#noqa: KEY201"),
            *("#  noqa", "# flake8: noqa", "# noqa: E501, because", "# noqa:E1,E2,", "# ends in \\\n    pass  # noqa"),
        )
    ),
    "key = (name,\n size)  # noqa",
    "key = (name, \\\n size)",
    "key = (name, size); '''\n#'''",
    "key = (name, size); \"'''\"\n    \"'''\"  # noqa",
    "# noqa\n    key = (name, size)",
    "key = (name, size)\n# ruff: noqa",
]


@pytest.mark.parametrize("form", ["plain", "bom-crlf", "cr"])
def test_noqa_is_read_and_written_as_flake8_reads_it(flake8: Flake8, keylint: Keylint, form: str) -> None:
    for prefix, lines in (("hidden", HIDING), ("shown", NOT_HIDING)):
        put({f"{prefix}{n:02}.py": SAVED_AS[form](SAFE.replace(KEY_LINE, line)) for n, line in enumerate(lines)})
    assert keylint("check").files == flake8().files == [f"shown{n:02}.py" for n in range(len(NOT_HIDING))]
    assert len(flake8("--disable-noqa").files) == len(HIDING + NOT_HIDING)
    assert keylint("check", "--add-noqa").status == 0
    assert flake8().found == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("  ", "  # noqa: KEY201"),
        ("  # noqa: E501", "  # noqa: E501, KEY201"),
        ("  # NOQA:E1,E2, why", "  # NOQA:E1,E2, KEY201, why"),
        ("; '# noqa: E501'", "; '# noqa: E501'"),
    ],
)
def test_a_comment_is_added_or_extended_but_a_string_is_never_changed(project: Path, before: str, after: str) -> None:
    source = Source(project / "a.py", SAFE.replace(KEY_LINE, f"key = (name, size){before}"))
    edited = source.edited(Noqa(source).edits(findings_in(source)))
    assert edited.text == SAFE.replace(KEY_LINE, f"key = (name, size){after}")


def test_no_comment_follows_a_backslash_that_ends_the_file(project: Path) -> None:
    [finding] = findings_in(Source(project / "a.py", SAFE))
    assert Noqa(Source(project / "a.py", "\n" * 4 + "key \\\r\n")).edits([finding]) == []
