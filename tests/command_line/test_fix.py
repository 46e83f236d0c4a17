"""`--fix` and `--diff`."""

import os
from pathlib import Path

import pytest
from runs import Keylint, configure, put, run, text_of
from samples import KEYS, KEYS_FIXED, REPORTS, SAFE, SAFE_FIXED, SAVED_AS, UNSAFE, UNSAFE_FIXED

from keylint.cli.writing.saving import Rewrite, SaveError, save_together


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_fix_leaves_other_bytes_alone_and_settles(keylint: Keylint, form: str) -> None:
    put({"a.py": SAVED_AS[form](SAFE)})
    assert keylint("check", "--fix")[:2] == (0, b"Fixed 1 finding in 1 file.\nAll checks passed!\n")
    assert Path("a.py").read_bytes() == SAVED_AS[form](SAFE_FIXED)
    assert keylint("check", "--fix")[:2] == (0, b"All checks passed!\n")


def test_unsafe_fixes_are_applied_only_on_request(keylint: Keylint) -> None:
    put({"a.py": UNSAFE, "b.py": UNSAFE})
    assert keylint("check", "--fix").files == ["a.py", "b.py"]
    assert keylint("check", "--fix", "--unsafe-fixes", "a.py").status == 0
    assert (text_of("a.py"), text_of("b.py")) == (UNSAFE_FIXED, UNSAFE)
    configure("unsafe-fixes = true")
    assert keylint("check", "--fix").status == 0


def test_what_remains_is_reported_where_it_now_is(keylint: Keylint) -> None:
    put({"a.py": SAFE + UNSAFE.replace("kernel", "other")})
    assert keylint("check", "--fix").found == keylint("check", "--no-cache").found == ["a.py:13:11 KEY201"]


def test_a_silenced_finding_is_not_fixed(keylint: Keylint) -> None:
    silenced = SAFE.replace("kernel", "other").replace("# one", "# noqa: KEY201 one")
    put({"a.py": SAFE + silenced})
    assert keylint("check", "--fix").status == 0
    assert text_of("a.py") == SAFE_FIXED + silenced


def test_a_key_builder_that_serves_two_modules_is_left_alone(keylint: Keylint) -> None:
    put({"keys.py": KEYS, "a.py": REPORTS, "b.py": REPORTS})
    assert keylint("check", "--fix", "--unsafe-fixes", "a.py", "b.py").status == 0
    call = "report_key(account, month, currency)"
    widened = REPORTS.replace(call, f'f"{{{call}}}:{{currency!r}}"')
    assert [text_of(name) for name in ("keys.py", "a.py", "b.py")] == [KEYS, widened, widened]


def test_a_fix_never_reaches_into_an_excluded_file(keylint: Keylint) -> None:
    put({"keys.py": KEYS, "a.py": REPORTS})
    assert keylint("check", "--fix", "--unsafe-fixes", "--exclude=keys.py").status == 1
    assert text_of("keys.py") == KEYS


def test_mode_and_links_are_kept(keylint: Keylint) -> None:
    put({"real/tool": SAFE})
    os.chmod("real/tool", 0o751)
    Path("link.py").symlink_to("real/tool")
    assert keylint("check", "--fix").status == 0
    assert Path("link.py").is_symlink() and text_of("real/tool") == SAFE_FIXED
    assert (os.stat("real/tool").st_mode & 0o777, os.listdir("real")) == (0o751, ["tool"])


def test_a_read_only_file_is_left_and_named(keylint: Keylint) -> None:
    put({"a.py": SAFE, "b.py": SAFE})
    os.chmod("a.py", 0o444)
    ran = keylint("check", "--fix")
    assert (ran.status, ran.files) == (2, ["a.py"])
    assert "a.py: cannot write: the file is read-only" in ran.err
    assert (text_of("a.py"), text_of("b.py")) == (SAFE, SAFE_FIXED)


def test_no_file_of_a_group_is_written_if_one_changed_since_it_was_read() -> None:
    put({"a.py": "old", "b.py": "typed meanwhile"})
    with pytest.raises(SaveError, match="changed while"):
        save_together([Rewrite(Path("a.py"), b"old", b"new"), Rewrite(Path("b.py"), b"old", b"new")])
    assert (text_of("a.py"), text_of("b.py")) == ("old", "typed meanwhile")
    assert sorted(os.listdir()) == ["a.py", "b.py", "pyproject.toml"]


def test_git_applies_the_diff(keylint: Keylint, monkeypatch: pytest.MonkeyPatch) -> None:
    assert run("git", "init", "-q").status == 0
    os.mkdir("sub")
    monkeypatch.chdir("sub")
    before = {f"{form}.py": save(SAFE) for form, save in SAVED_AS.items()}
    after = {f"{form}.py": save(SAFE_FIXED) for form, save in SAVED_AS.items()}
    for name in ("with space/größe.py", 'odd"\t.py'):
        before[name], after[name] = SAFE.encode(), SAFE_FIXED.encode()
    put({**before, "keys.py": KEYS, "reports.py": REPORTS})
    ran = keylint("check", "--diff", "--unsafe-fixes")
    assert ran.status == 1 and ran.err.startswith("Would fix")
    assert {name: Path(name).read_bytes() for name in before} == before
    assert run("git", "apply", stdin=ran.raw).status == 0
    assert {name: Path(name).read_bytes() for name in after} == after
    assert text_of("keys.py") == KEYS_FIXED
    assert keylint("check", "--diff")[:2] == (0, b"")


def test_standard_input_comes_back_fixed(keylint: Keylint) -> None:
    put({"a.py": SAFE, "keys.py": KEYS})
    save = SAVED_AS["latin-1"]
    assert keylint("check", "--fix", "--stdin-filename=a.py", stdin=save(SAFE))[:2] == (0, save(SAFE_FIXED))
    assert text_of("a.py") == SAFE


@pytest.mark.parametrize(
    ("text", "flags", "status"),
    [(REPORTS, ["--unsafe-fixes"], 1), ("def (", [], 2), (SAFE, ["--force-exclude", "--exclude=a.py"], 0)],
    ids=["the fix lies in another file", "syntax error", "excluded"],
)
def test_standard_input_comes_back_unfixed(keylint: Keylint, text: str, flags: list[str], status: int) -> None:
    put({"keys.py": KEYS})
    ran = keylint("check", "--fix", "--stdin-filename=a.py", *flags, stdin=text.encode())
    assert (ran.status, ran.out, text_of("keys.py")) == (status, text, KEYS)


def test_fixes_that_touch_each_other_take_turns(keylint: Keylint) -> None:
    text = SAFE.replace("name: str", "row_key: str").replace("name", "row_key")
    put({"a.py": text.replace("    key = (", "    row_key = row_key.lower()\n    key = (")})
    assert [found.split()[1] for found in keylint("check", "--strict").found] == ["KEY102", "KEY201"]
    ran = keylint("check", "--strict", "--fix", "--unsafe-fixes")
    assert ran[:2] == (0, b"Fixed 2 findings in 1 file.\nAll checks passed!\n")
