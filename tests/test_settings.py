"""Reading `[tool.keylint]`."""

from pathlib import Path

import pytest

from keylint.config.conventions import CacheClass, CacheDecorator, Conventions
from keylint.config.finder import load_settings
from keylint.config.settings import Settings, SettingsError

EVERYTHING = """\
[tool.keylint]
select = ["KEY2", " key301, KEY302"]
extend-select = ["KEY102"]
ignore = ["KEY207"]
strict = true
unsafe-fixes = true
exclude = ["build/"]
extend-exclude = ['src\\gen']
per-file-ignores = { "tests/*" = ["KEY2"] }
baseline = "ci/known.json"
cache-classes = [{ name = "app.Store", read = [" fetch( key ) "], write = ["put(key,ttl,value)"] }]
cache-decorators = ["app.memo", { name = "app.cached", key = "key_fn", ignore = "skip" }]
never-in-key = ["logger"]
"""


def load(folder: Path, content: str | bytes) -> Settings:
    (folder / "pyproject.toml").write_bytes(content.encode() if isinstance(content, str) else content)
    return load_settings(folder / "pyproject.toml")


@pytest.mark.parametrize("text", [EVERYTHING, "\ufeff" + EVERYTHING.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_every_setting(tmp_path: Path, text: str) -> None:
    assert load(tmp_path, text) == Settings(
        root=tmp_path,
        select=("KEY2", "KEY301", "KEY302"),
        extend_select=("KEY102",),
        ignore=("KEY207",),
        strict=True,
        unsafe_fixes=True,
        exclude=("build",),
        extend_exclude=(f"{tmp_path}/src/gen",),
        per_file_ignores=((f"{tmp_path}/tests/*", ("KEY2",)),),
        baseline=tmp_path / "ci/known.json",
        conventions=Conventions(
            (CacheClass("app.Store", ("fetch(key)",), ("put(key, ttl, value)",)),),
            (CacheDecorator("app.memo"), CacheDecorator("app.cached", "key_fn", "skip")),
            frozenset({"logger"}),
        ),
    )


@pytest.mark.parametrize("text", ["", "[project]\ndependencies = ['keylint']", "tool = 'keylint'", "not [ ours"])
def test_a_file_without_our_table_gives_the_defaults(tmp_path: Path, text: str) -> None:
    assert load(tmp_path, text) == Settings(tmp_path)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("extend_select = []", "unknown setting `extend_select`; did you mean `extend-select`?"),
        ("Strict = true", "did you mean `strict`?"),
        ("ignore = ['KEY2O1']", "`ignore`: unknown rule code `KEY2O1`; did you mean `KEY201`?"),
        ("select = ['lossy-key']", "did you mean `KEY206`?"),
        ("select = 'KEY201'", "expected a list"),
        ("strict = 'true'", "expected true or false"),
        ("strict = True", "invalid TOML"),
        ('baseline = "a\\u0000"', "expected some text"),
        ("per-file-ignores = ['KEY201']", "expected a table"),
        ("per-file-ignores = {'a.py' = ['KEY6']}", "unknown rule code `KEY6`"),
        ("per-file-ignores = {'!a.py' = ['KEY2']}", "cannot be negated"),
        ("never-in-key = ['a b']", "not a parameter's name"),
        ("cache-decorators = ['@memo']", "not a dotted import name"),
        ("cache-decorators = [{name = 'a.b', keys = 'k'}]", "did you mean `key`?"),
        ("cache-helpers = [{name = 'a.keep', call = 'keep(key, work)'}]", "needs a parameter called `value`"),
        ("cache-classes = [{name = 'a.B', read = []}]", "lacks `write`"),
        ("cache-classes = [{name = 'a.B', read = ['get'], write = []}]", "not a signature"),
        ("cache-classes = [{name = 'a.B', read = ['get(self, key)'], write = []}]", "leave out `self`"),
        ("cache-classes = [{name = 'a.B', read = [], write = ['put(key, v)']}]", "a parameter called `value`"),
    ],
)
def test_a_faulty_setting_is_explained(tmp_path: Path, line: str, message: str) -> None:
    with pytest.raises(SettingsError) as error:
        load(tmp_path, f"[tool.keylint]\n{line}\n")
    assert str(error.value).startswith(f"{tmp_path}/pyproject.toml: ") and message in str(error.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[tool.KeyLint]", r"did you mean `\[tool.keylint\]`"),
        ("[keylint]", r"did you mean `\[tool.keylint\]`"),
        ("[[tool.keylint]]", "expected a table"),
        (EVERYTHING.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_table_that_would_go_unread_is_an_error(tmp_path: Path, content: str | bytes, message: str) -> None:
    with pytest.raises(SettingsError, match=message):
        load(tmp_path, content)
