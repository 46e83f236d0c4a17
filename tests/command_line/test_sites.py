"""`keylint sites`: its order, its filters and its fields."""

import re
from pathlib import Path

import pytest
from runs import put
from samples import SAFE, SAFE_FIXED

from keylint.engine.acknowledging import Acknowledger

FILES = {
    "acknowledged.py": SAFE.replace("# one", "# keylint: ignore[dtype] one"),
    "complete.py": SAFE_FIXED,
    "decorated.py": "from cachetools import cached\n@cached({}, key=lambda a: a)\ndef f(a):\n return [a]\n",
    "high.py": SAFE,
    "silenced.py": SAFE.replace("# one", "# noqa: KEY201 one"),
}


def listed(keylint, *flags):
    return [Path(site["filename"]).stem for site in keylint("sites", "--output-format=json", *flags).json]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--verdict high", "high silenced"),
        ("--verdict low", ""),
        ("--verdict accepted", "acknowledged"),
        ("--verdict acknowledged,suppressed", "acknowledged silenced"),
        ("--verdict complete", "complete decorated"),
        ("--kind decorator", "decorated"),
        ("--verdict complete --verdict high --kind TABLE", "complete high silenced"),
    ],
)
def test_filters(keylint, flags, expected):
    put(FILES)
    assert listed(keylint, *flags.split()) == expected.split()
    assert f"the filters leave out {len(FILES) - len(expected.split())} more." in keylint("sites", *flags.split()).out


def test_a_misspelt_filter_is_named(keylint):
    put(FILES)
    ran = keylint("sites", "--verdict=hihg")
    assert ran.status == 2 and "choose from high, low" in ran.err
    assert "the kinds here are decorator, table" in keylint("sites", "--kind=tabel").err


def test_an_acknowledgement_shows_its_reason(keylint):
    put(FILES)
    out = keylint("sites", "acknowledged.py").out
    assert "  omits:   dtype (KEY201, acknowledged)\n           - one entry per kernel\n" in out


def test_caches_come_first_and_the_others_say_what_they_are(keylint, monkeypatch):
    record = Acknowledger.site_record

    def with_role(self, judged):
        site = record(self, judged)
        omitted = tuple(each._replace(features=("one", "two")) for each in site.omitted)
        return site._replace(role="registry" if site.span.path.stem == "a" else "cache", omitted=omitted)

    monkeypatch.setattr(Acknowledger, "site_record", with_role)
    put({"a.py": SAFE, "b.py": SAFE})
    assert (listed(keylint), listed(keylint, "--role=registry")) == (["b", "a"], ["a"])
    out = keylint("sites").out
    assert out.count("  role:    registry, not a cache\n") == 1
    assert out.endswith("2 reuse sites in 2 files (cache: 1, registry: 1).\n")


def test_the_manual_has_every_json_field(keylint):
    put({"a.py": SAFE})
    [site], [finding] = (keylint(command, "--output-format=json").json for command in ("sites", "check"))
    manual = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text("utf-8")
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"^\| (`.*?) \|", manual, re.MULTILINE))))
    assert {*site, *site["omitted"][0], *finding} - documented == set()
