#!/usr/bin/env python3
"""Brings the features in `omissions.jsonl` up to date with the analysis, and makes its rows of known bugs anew.

Rows from `sample` and `finding` keep their labels. The others follow from their benchmarks.
"""

import argparse
import ast
import json
import os
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import bugs
import cases
import cuts
from harness import CACHE, HERE, corpus, names, release, rows

from keylint.analysis.verdict.weights import BASE
from keylint.config.conventions import Conventions
from keylint.engine.analyzer import Analyzer
from keylint.source.text import Source, SourceError

LABELS = HERE / "omissions.jsonl"
MADE = ("bug", "cut", "case", "program")
RANKS = {"high": 0, "low": 1, "accepted": 2}


def omissions(analyzer, path):
    """By function and input. Of several sites that omit one input, the one that the model weighs comes first."""
    try:
        sites = analyzer.check(Source.read(path), Conventions(), wants_sites=True).sites
    except SourceError:
        return {}
    found = defaultdict(list)
    for site in sites:
        for each in (each for each in site.omitted if each.code in BASE and each.acknowledgement is None):
            first = each.reasons[0].rpartition("(")[2].rstrip(")")
            proof = "" if first == "base-rate" else first
            verdict = each.verdict if proof else ""
            found[site.id.scope, each.name].append(
                {"code": each.code, "proof": proof, "verdict": verdict, "features": list(each.features)}
            )
    return {place: min(own, key=lambda row: RANKS.get(row["verdict"], 1)) for place, own in found.items()}


def example(source, package, path, place, found, label="bug"):
    function, name = place
    return {
        "source": source,
        "package": package,
        "path": path,
        "function": function,
        "input": name,
        "label": label,
        **found,
    }


def refreshed(labelled):
    """An omission that the analysis no longer has counts as accepted."""
    by_file = defaultdict(list)
    for row in labelled:
        by_file[row["package"], row["version"], row["path"]].append(row)
    analyzer = Analyzer()
    for (package, version, path), own in sorted(by_file.items()):
        found = omissions(analyzer, release(f"{package}=={version}") / path)
        for row in own:
            yield row | found.get(
                (row["function"], row["input"]), {"proof": "gone", "verdict": "accepted", "features": []}
            )


def from_bugs():
    analyzer = Analyzer()
    for bug in (bug for bug in rows(HERE / "bugs.jsonl") if bug["reach"] != "not-static"):
        named = {}
        for site, (path, function) in zip(bug["sites"], bugs.places(bug, "buggy"), strict=True):
            for place, found in omissions(analyzer, path).items():
                if place[0] == function and any(names({"missing": [place[1]]}, name) for name in bug["missing"]):
                    named.setdefault(place[1], example("bug", bug["package"], site["path"], place, found))
        yield from list(named.values())[:2]


def from_cuts():
    for pins in ("corpus.txt", "applications.txt"):
        for package, folder in corpus(HERE / pins).items():
            pool = cuts.cuts_of(folder)
            if not pool:
                continue
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                copy = shutil.copytree(folder, Path(scratch, "copy"), copy_function=os.link)
                analyzer = Analyzer()
                before = {}
                for cut in pool[:: len(pool) // cuts.PER_PACKAGE + 1]:
                    path = cut["path"]
                    if path not in before:
                        before[path] = omissions(analyzer, folder / path)
                    cuts.write(folder / path, copy / path, [cut])
                    after = omissions(Analyzer(), copy / path)
                    cuts.write(folder / path, copy / path, [])
                    new = [place for place in after if place[0] == cut["function"] and place not in before[path]]
                    subject = cuts.subject(ast.parse(cut["part"], mode="eval").body)
                    for place in sorted(new, key=lambda place: not place[1].startswith(subject))[:1]:
                        yield example("cut", package, path, place, after[place])


def from_cases(source, cases_folder):
    """What a case expects is true. Whatever else it holds, and does not allow, is benign."""
    for case in sorted(cases_folder.glob("[ko]*")):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch).resolve()
            marks, _, _ = cases.lay_out(case, folder)
            expected = [mark for mark in marks if mark.kind != "may"]
            for path in sorted(folder.glob("*.py")):
                for place, found in omissions(Analyzer(), path).items():
                    codes = [mark for mark in marks if found["code"] in mark.codes]
                    wanted = [mark for mark in expected if mark in codes and mark.kind != "expect-strict"]
                    words = re.findall(r"\w+", place[1])
                    if any(not mark.missing or set(mark.missing) & set(words) for mark in wanted):
                        yield example(source, case.stem, path.name, place, found)
                    elif not any(mark.kind == "may" or not mark.missing for mark in codes):
                        yield example(source, case.stem, path.name, place, found, "benign")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", default=["labelled", *MADE], help="which rows to renew")
    sources = parser.parse_args().sources
    old = rows(LABELS)
    read = [row for row in old if row["source"] in ("sample", "finding")]
    new = list(refreshed(read)) if "labelled" in sources else read
    makers = {
        "bug": from_bugs,
        "cut": from_cuts,
        "case": lambda: from_cases("case", HERE.parent / "cases"),
        "program": lambda: from_cases("program", HERE / "programs"),
    }
    for source, make in makers.items():
        new += make() if source in sources else (row for row in old if row["source"] == source)
    LABELS.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in new), encoding="utf-8")
    print(dict(Counter(row["source"] for row in new)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
