#!/usr/bin/env python3
"""Fits the verdict model's weights to the labelled omissions, and scores it on packages that the fit left out.

It needs no download: each row carries its features. `omissions.py` brings those up to date.
"""

import argparse
import hashlib
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness import HERE, rows, share

from keylint.analysis.verdict import weights as shipped
from keylint.analysis.verdict.evidence import Weight, judge
from keylint.analysis.verdict.model import FEATURES, counted, weighed

POINTS = 5  # for each unit of log-odds
DEFAULT_ODDS = 0.3  # the log-odds from which a finding shows by default
STRICT_ODDS = -1.8  # and with --strict
FOLDS = 5
# Real code holds few bugs, so known ones count for more. The worked cases are what the rules promise to find.
SOURCE_WEIGHTS = {"sample": 1, "finding": 1, "program": 2, "cut": 3, "bug": 5, "case": 10}
MADE_UP = ("cut", "program", "case")
CODES = list(shipped.BASE)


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


def fold(row):
    return hashlib.sha256(row["package"].encode()).digest()[0] % FOLDS


class Regression:
    """Logistic, with shrinkage, on the rows that no proof decides."""

    def __init__(self, data):
        data = [row for row in data if not row["proof"]]
        terms = [{row["code"], *(each.name for each in counted(row["features"]))} for row in data]
        self.columns = {name: np.array([name in own for own in terms], float) for name in (*CODES, *FEATURES)}
        self.truths = np.array(list(map(is_true, data)), float)
        self.folds = np.array(list(map(fold, data)))
        # One input that several functions of a file leave out counts once.
        places = [(row["source"], row["package"], row["path"], row["input"]) for row in data]
        copies = Counter(places)
        self.counts = np.array([SOURCE_WEIGHTS[place[0]] / copies[place] for place in places])

    def matrix(self, names):
        return np.column_stack([np.ones(len(self.truths)), *(self.columns[name] for name in (*CODES, *names))])

    def fit(self, names, left_out=None):
        """The log-odds of the constant, the rules and the features. A feature keeps the sign of its reason."""
        rest = self.folds != left_out
        matrix, truths, counts = self.matrix(names)[rest], self.truths[rest], self.counts[rest]
        signs = np.array([0] * (1 + len(CODES)) + [FEATURES[name].sign for name in names])
        shrinkage = np.array([0.01] + [1] * (len(signs) - 1))
        odds, free = np.zeros(len(signs)), np.ones(len(signs), bool)
        while True:
            part = matrix[:, free]
            for _ in range(7):  # Newton's method
                chances = 1 / (1 + np.exp(-part @ odds[free]))
                curvature = (part.T * (counts * chances * (1 - chances))) @ part + np.diag(shrinkage[free])
                slope = part.T @ (counts * (truths - chances)) - shrinkage[free] * odds[free]
                odds[free] += np.linalg.solve(curvature, slope)
            wrong = odds * signs < 0
            if not wrong.any():
                return odds
            free[wrong], odds[wrong] = False, 0

    def left_out_loss(self, names):
        """The log loss of the rows, each under the fit that did not see its package."""
        matrix, odds = self.matrix(names), np.zeros(len(self.truths))
        for number in range(FOLDS):
            odds[self.folds == number] = matrix[self.folds == number] @ self.fit(names, number)
        return float(self.counts @ np.log1p(np.exp(np.where(self.truths, -odds, odds))))

    def gains(self, names):
        """How much each feature lowers that loss."""
        whole = self.left_out_loss(names)
        return {name: self.left_out_loss([other for other in names if other != name]) - whole for name in names}

    def table(self, names, left_out=None, default_odds=DEFAULT_ODDS):
        """In whole points, shifted so that the threshold for a default finding is `Weight.SUPPORTS`."""
        constant, *odds = self.fit(names, left_out)
        fitted = dict(zip((*CODES, *names), odds, strict=True))
        shift = Weight.SUPPORTS - 0.5 - POINTS * default_odds
        base = {code: round(POINTS * (constant + fitted[code]) + shift) for code in CODES}
        weights = {name: round(POINTS * fitted[name]) for name in names}
        return Table(base, weights, round(POINTS * STRICT_ODDS + shift))


def packages(data):
    """In how many real packages each feature fires."""
    pairs = {(name, row["package"]) for row in data if row["source"] not in MADE_UP for name in row["features"]}
    return Counter(name for name, _ in pairs)


def left_out_tally(data, default_odds=DEFAULT_ODDS):
    """For each source, its rows counted by truth, and by the verdict of the fit that did not see their package."""
    regression, found = Regression(data), defaultdict(Counter)
    tables = [regression.table(list(FEATURES), number, default_odds) for number in range(FOLDS)]
    for row in data:
        found[row["source"]][is_true(row), tables[fold(row)].verdict(row)] += 1
    return found


def summary(counts):
    true, shown = sum(n for (truth, _), n in counts.items() if truth), counts[True, "high"]
    return (
        f"default true {share(shown, shown + counts[False, 'high'])}, "
        f"found {share(shown, true)}, with --strict {share(shown + counts[True, 'low'], true)}"
    )


def write(fitted):
    lines = [
        '"""The points of each rule and feature. `tests/bench/model.py --write` fits them; do not edit by hand."""'
    ]
    lines += ["", "BASE = {", *(f'    "{code}": {points},' for code, points in fitted.base.items()), "}", "WEIGHTS = {"]
    lines += [f'    "{name}": {points},' for name, points in sorted(fitted.weights.items(), key=lambda pair: -pair[1])]
    lines += ["}", f"FLOOR = {fitted.floor}", '"""Below this sum, and without a witness, an input is accepted."""', ""]
    Path(shipped.__file__).write_text("\n".join(lines), encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the shipped table")
    parser.add_argument("--features", action="store_true", help="what each feature gains")
    parser.add_argument("--curve", action="store_true", help="precision against recall, by threshold")
    options = parser.parse_args()
    data, names = labelled(), list(FEATURES)
    regression = Regression(data)
    fitted = regression.table(names)
    if options.write:
        write(fitted)
    if options.features:
        spread = packages(data)
        for name, gain in sorted(regression.gains(names).items(), key=lambda pair: -pair[1]):
            print(f"{name:28}{fitted.weights[name]:4} points{spread[name]:5} packages{gain:8.2f} gained")
    for odds in (-1, -0.5, 0, DEFAULT_ODDS, 1) if options.curve else (DEFAULT_ODDS,):
        for source, counts in sorted(left_out_tally(data, odds).items()):
            print(f"left out, from log-odds {odds}, {source}: {summary(counts)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
