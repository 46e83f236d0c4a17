"""The result cache must not have the bug that keylint hunts."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from runs import COMMAND, Keylint, configure, modules_imported_by, put, run
from samples import DOUBTFUL, KEYS, KEYS_FIXED, REPORTS, SAFE, SAFE_FIXED, UNSAFE

import keylint as package

CACHE = Path(".keylint_cache")
PASSING_ON = "from base import report_key as inner\n\n\ndef report_key(a, m, c):\n    return inner(a, m, c)\n"
AMBIENT = """\
import os

_urls = {}


def url(name):
    if name not in _urls:
        _urls[name] = os.environ["REGION"] + name
    return _urls[name]
"""
HELPERS = [None, KEYS, KEYS_FIXED, "from base import report_key\n", PASSING_ON, "def ("]
VERSIONS: dict[str, list[str | None]] = {
    "reports.py": [REPORTS, REPORTS, "\n" + REPORTS, REPORTS.replace("from keys", "from app.keys")],
    "keys.py": HELPERS,
    "keys/__init__.py": [None, None, KEYS, KEYS_FIXED],
    "base.py": [None, KEYS, KEYS_FIXED, "from keys import report_key\n"],
    "app/__init__.py": [None, ""],
    "app/keys.py": HELPERS,
    "app/reports.py": [None, REPORTS, REPORTS.replace("from keys", "from .keys")],
    "app/kernels.py": [SAFE, UNSAFE, SAFE_FIXED, DOUBTFUL, SAFE.replace("# one", "# noqa one")],
    "app/urls.py": [AMBIENT],
    "user.py": [None, "import os\nos.environ['REGION'] = 'eu'\n", "from app.kernels import _kernels\n_kernels[1, 2]\n"],
    "pyproject.toml": ["", "[tool.keylint]\nnever-in-key = ['currency']", "[tool.keylint]\nignore = ['KEY1']"],
}


@pytest.mark.parametrize("seed", range(3))
def test_cached_results_equal_fresh_ones_under_random_edits(keylint: Keylint, seed: int) -> None:
    chance = random.Random(seed)
    outputs = set()
    for name in [*VERSIONS, *chance.choices(list(VERSIONS), k=40)]:
        if (text := chance.choice(VERSIONS[name])) is None:
            Path(name).unlink(missing_ok=True)
        else:
            put({name: text})
            os.utime(name, (0, 0))
        flags = ["--strict", *chance.choice([[], [], ["reports.py"], ["--output-format=json"]])]
        fresh = keylint("check", "--no-cache", *flags)
        assert keylint("check", *flags) == fresh
        assert "internal error" not in fresh.err
        outputs.add(fresh.out)
    assert len(outputs) > 5


def test_a_module_that_was_looked_for_in_vain_counts(keylint: Keylint) -> None:
    put({"reports.py": REPORTS})
    statuses = [keylint("check", "reports.py").status]
    for keys in (KEYS, KEYS_FIXED):
        put({"keys.py": keys})
        statuses.append(keylint("check", "reports.py").status)
    assert statuses == [0, 1, 0]


def test_conventions_count(keylint: Keylint) -> None:
    put({"a.py": SAFE})
    assert keylint("check").status == 1
    configure("never-in-key = ['dtype']")
    assert keylint("check").status == 0


def test_keylint_s_own_source_counts(project: Path) -> None:
    shutil.copytree(Path(package.__file__).parent, "copy/keylint")
    put({"a.py": SAFE})
    environment = {**os.environ, "PYTHONPATH": str(project / "copy")}
    assert run(*COMMAND, "check", "a.py", env=environment).status == 1
    with open("copy/keylint/engine/analyzer.py", "a") as engine:
        engine.write("\n\nAnalyzer.check = lambda *_, **__: Outcome([], [], {})\n")
    assert run(*COMMAND, "check", "a.py", env=environment).status == 0


def test_checking_imports_little_and_an_unchanged_run_less() -> None:
    put({"a.py": SAFE, "keys.py": KEYS, "reports.py": REPORTS})
    configure("never-in-key = ['a', 'b', 'c', 'd']")
    cold, warm = (modules_imported_by("keylint", "check") for _ in range(2))
    assert "keylint.engine.analyzer" in cold and "keylint.engine.analyzer" not in warm
    assert not (cold | warm) & {"libcst", "pygls", "flake8", "pathspec", "tqdm", "multiprocessing"}


def test_fixes_are_imported_only_for_a_rule_that_reports() -> None:
    put({"a.py": SAFE, "b.py": SAFE_FIXED})
    faulty, clean = (modules_imported_by("keylint", "check", "--no-cache", name) for name in ("a.py", "b.py"))
    assert "keylint.fixes.keys" in faulty - clean
    assert "keylint.fixes.langgraph" not in faulty


def test_a_damaged_cache_costs_only_time(keylint: Keylint) -> None:
    put({"a.py": SAFE})
    expected = keylint("check")
    [shelf] = (path for path in CACHE.iterdir() if path.name not in (".gitignore", "CACHEDIR.TAG"))
    saved = shelf.read_bytes()
    for damaged in (b"", b"\xff\0", saved[:-9], saved.replace(b"KEY201", b"KEY202")):
        shelf.write_bytes(damaged)
        assert keylint("check") == expected
        assert shelf.read_bytes() == saved
    shelf.unlink()
    shelf.mkdir()
    assert keylint("check") == expected


def test_a_cache_that_cannot_be_written_costs_only_time(keylint: Keylint) -> None:
    put({"a.py": SAFE, str(CACHE): "a file in the way"})
    assert keylint("check") == keylint("check", "--no-cache")


def test_concurrent_runs_agree(keylint: Keylint) -> None:
    put({f"m{number}.py": SAFE for number in range(6)})
    runs = [subprocess.Popen([*COMMAND, "check"], stdout=subprocess.PIPE) for _ in range(3)]
    assert {each.communicate()[0] for each in runs} == {keylint("check").raw, keylint("check", "--no-cache").raw}
    assert len(os.listdir(CACHE)) == 3


def test_no_cache_writes_nothing_and_git_ignores_the_cache(keylint: Keylint) -> None:
    put({"a.py": SAFE})
    keylint("check", "--no-cache")
    assert not CACHE.exists()
    keylint("check")
    run("git", "init", "-q")
    assert run("git", "ls-files", "--others", "--exclude-standard").out.split() == ["a.py", "pyproject.toml"]
