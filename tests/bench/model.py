#!/usr/bin/env python3
"""Fits the verdict model's weights to the labelled omissions, and scores it on packages that the fit left out.

It needs no download: each row carries its features. `omissions.py` brings those up to date.
"""

import argparse
import hashlib
import math
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from harness import HERE, rows, share

from keylint.analysis.verdict import weights as shipped
from keylint.analysis.verdict.evidence import Weight, judge
from keylint.analysis.verdict.model import FEATURES, counted, weighed

POINTS = 3  # for each unit of log-odds
DEFAULT_ODDS = -0.2  # the log-odds from which a finding shows by default
STRICT_ODDS = -3.0  # and with --strict
SHRINKAGE = 1.0
FOLDS = 5
SOURCE_WEIGHTS = {"sample": 1, "finding": 1, "bug": 1, "cut": 0.7, "case": 1.5}
MADE_UP = ("cut", "case")


class Table(NamedTuple):
    base: dict[str, int]
    weights: dict[str, int]
    floor: int

    def verdict(self, row):
        if row["proof"]:
            return row["verdict"]
        return judge(weighed(row["code"], [name for name in row["features"] if name in self.weights], *self))


SHIPPED = Table(shipped.BASE, shipped.WEIGHTS, shipped.FLOOR)


def labelled():
    return rows(HERE / "omissions.jsonl")


def is_true(row):
    return row["label"] != "benign"


def terms(row, names):
    return [row["code"], *(each.name for each in counted(name for name in row["features"] if name in names))]


def log_odds(data, names, start=None, rounds=40):
    """Logistic regression by coordinate descent. A feature's weight keeps the sign that its reason argues for."""
    fitted = defaultdict(
        float, {name: value for name, value in (start or {}).items() if name in names or name[:3] == "KEY"}
    )
    data = [row for row in data if not row["proof"]]
    holders = defaultdict(list)
    for index, row in enumerate(data):
        for name in terms(row, names):
            holders[name].append(index)
    sums = [sum(fitted[name] for name in terms(row, names)) for row in data]
    truths, counts = [is_true(row) for row in data], [SOURCE_WEIGHTS[row["source"]] for row in data]
    for _ in range(rounds):
        for name, indexes in holders.items():
            # A rule's base rate shrinks towards that of the others.
            centre = 0 if name in FEATURES else sum(fitted[code] for code in shipped.BASE) / len(shipped.BASE)
            slope, curvature = SHRINKAGE * (centre - fitted[name]), SHRINKAGE
            for index in indexes:
                chance = 1 / (1 + math.exp(-sums[index]))
                slope += counts[index] * (truths[index] - chance)
                curvature += counts[index] * chance * (1 - chance)
            new = fitted[name] + max(-1, min(1, slope / curvature))
            new = 0 if name in FEATURES and new * FEATURES[name].sign < 0 else new
            for index in indexes:
                sums[index] += new - fitted[name]
            fitted[name] = new
    return fitted


def table(fitted, names, default_odds=DEFAULT_ODDS):
    """In whole points, shifted so that the threshold for a default finding is `Weight.SUPPORTS`."""
    shift = Weight.SUPPORTS - 0.5 - POINTS * default_odds
    base = {code: max(Weight.CAPS + 1, round(POINTS * fitted[code] + shift)) for code in shipped.BASE}
    weights = {name: max(Weight.CAPS + 1, round(POINTS * fitted[name])) for name in names}
    return Table(base, weights, round(POINTS * STRICT_ODDS + shift))


def fold(row):
    return hashlib.sha256(row["package"].encode()).digest()[0] % FOLDS


def left_out_fits(data, names, starts=None, rounds=40):
    rest = ([row for row in data if fold(row) != number] for number in range(FOLDS))
    return [log_odds(own, names, starts and starts[number], rounds) for number, own in enumerate(rest)]


def left_out_loss(data, names, fits):
    """The log loss of each row under the fit that did not see its package."""
    loss = 0
    for row in (row for row in data if not row["proof"]):
        odds = sum(fits[fold(row)][name] for name in terms(row, names))
        loss += SOURCE_WEIGHTS[row["source"]] * math.log1p(math.exp(-odds if is_true(row) else odds))
    return loss


def gains(data, names):
    """How much each feature lowers the loss on packages left out."""
    fits = left_out_fits(data, names)
    whole = left_out_loss(data, names, fits)
    rests = {name: [other for other in names if other != name] for name in names}
    return {name: left_out_loss(data, rest, left_out_fits(data, rest, fits, 5)) - whole for name, rest in rests.items()}


def packages(data):
    """In how many real packages each feature fires."""
    pairs = {(name, row["package"]) for row in data if row["source"] not in MADE_UP for name in row["features"]}
    return Counter(name for name, _ in pairs)


def tally(data, verdict):
    """For each source, its rows counted by truth and verdict."""
    found = defaultdict(Counter)
    for row in data:
        found[row["source"]][is_true(row), verdict(row)] += 1
    return found


def summary(counts):
    true, shown = sum(n for (truth, _), n in counts.items() if truth), counts[True, "high"]
    return (
        f"default true {share(shown, shown + counts[False, 'high'])}, "
        f"found {share(shown, true)}, with --strict {share(shown + counts[True, 'low'], true)}"
    )


def write(fitted):
    lines = [
        '"""The points of each rule and feature. `tests/bench/model.py --write` fits them; do not edit by hand."""',
        "",
    ]
    lines += ["BASE = {", *(f'    "{code}": {points},' for code, points in fitted.base.items()), "}", "WEIGHTS = {"]
    lines += [f'    "{name}": {points},' for name, points in sorted(fitted.weights.items(), key=lambda pair: -pair[1])]
    lines += ["}", f"FLOOR = {fitted.floor}", '"""Below this sum, and without a witness, an input is accepted."""', ""]
    Path(shipped.__file__).write_text("\n".join(lines), encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the shipped table")
    parser.add_argument("--features", action="store_true", help="what each feature gains; takes a minute")
    parser.add_argument("--curve", action="store_true", help="precision against recall, by threshold")
    options = parser.parse_args()
    data, names = labelled(), list(FEATURES)
    fitted = table(log_odds(data, names), names)
    if options.write:
        write(fitted)
    if options.features:
        spread = packages(data)
        for name, gain in sorted(gains(data, names).items(), key=lambda pair: -pair[1]):
            print(f"{name:28}{fitted.weights[name]:3} points{spread[name]:5} packages{gain:8.2f} gained")
    fits = left_out_fits(data, names)
    for odds in (-1.4, -1, -0.6, -0.2, 0.2, 0.6, 1) if options.curve else (DEFAULT_ODDS,):
        tables = [table(each, names, odds) for each in fits]
        for source, counts in sorted(tally(data, lambda row, own=tables: own[fold(row)].verdict(row)).items()):
            print(f"left out, from log-odds {odds}, {source}: {summary(counts)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
