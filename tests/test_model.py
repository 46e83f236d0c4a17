"""The verdict model against the committed labels. `bench/omissions.py` keeps their features up to date."""

import sys
from pathlib import Path

import pytest

from keylint.analysis.verdict.model import FEATURES

sys.path.append(str(Path(__file__).parent / "bench"))

import model

ROWS = model.labelled()


def test_the_shipped_table_is_the_fit_to_the_labels():
    assert model.Regression(ROWS).table(list(FEATURES)) == model.SHIPPED


def test_the_sample_is_large_and_spread():
    sample = [row for row in ROWS if row["source"] == "sample"]
    assert len(sample) >= 600 and len({row["package"] for row in sample}) >= 60
    assert {name for row in ROWS for name in row["features"]} == FEATURES.keys()


def test_each_feature_fires_in_five_packages_and_helps_on_those_left_out():
    spread, gains = model.packages(ROWS), model.Regression(ROWS).gains(list(FEATURES))
    assert [name for name in FEATURES if spread[name] < 5 or gains[name] <= 0 or not model.SHIPPED.weights[name]] == []


@pytest.mark.parametrize(
    ("source", "default", "strict"), [("bug", 0.3, 0.85), ("cut", 0.65, 0.9), ("sample", 0.14, 0.85)]
)
def test_true_omissions_are_found_in_packages_left_out(source, default, strict):
    counts = model.left_out_tally(ROWS)[source]
    true = counts[True, "high"] + counts[True, "low"] + counts[True, "accepted"]
    assert counts[True, "high"] >= default * true and true - counts[True, "accepted"] >= strict * true


def test_default_findings_are_true_more_often_than_the_rest_in_packages_left_out():
    counts = model.left_out_tally(ROWS)["sample"]
    high, low, accepted = (
        counts[True, verdict] / (counts[True, verdict] + counts[False, verdict])
        for verdict in ("high", "low", "accepted")
    )
    assert high > low > 2 * accepted
