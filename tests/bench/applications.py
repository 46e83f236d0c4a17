#!/usr/bin/env python3
"""How many of the caches that a reader listed in public applications `keylint sites` sees, with the right key."""

import argparse
import ast
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

from harness import CACHE, HERE, KEYLINT, functions, rows, share

NEAR = 12  # rows between a listed cache and a site outside any function


def checkout(cache, folder):
    """The application's source at the listed commit, cloned on first use and never run."""
    path = folder / cache["application"]
    if not path.exists():
        subprocess.run(["git", "clone", "-q", f"https://github.com/{cache['repository']}", path], check=True)
        subprocess.run(["git", "-C", path, "checkout", "-q", cache["commit"]], check=True)
    return path


def spellings(part, path, function):
    """The names in a part of a key, and in what the function assigns to them: `sites` prints a local's value."""
    names = set(re.findall(r"\w+", part))
    bodies = [node for name, node in functions(ast.parse(path.read_bytes())) if name == function]
    for node in (node for body in bodies for node in ast.walk(body) if isinstance(node, ast.Assign)):
        if ast.unparse(node.targets[0]) == part:
            names.update(re.findall(r"\w+", ast.unparse(node.value)))
    return names - {"self", "cls"}


def held(site):
    """The names in a site's key, and in the inputs that a hit is compared with."""
    compared = [each["name"] for each in site["omitted"] if "validated-on-hit" in each["reasons"][0]]
    return set(re.findall(r"\w+", " ".join([site["key"], *site["covered"], *compared])))


def outcome(cache, path, sites):
    here = [site for site in sites if site["scope"] == cache["function"]]
    here = [site for site in here if cache["function"] or abs(site["location"]["row"] - cache["line"]) <= NEAR]
    if not here:
        return "unseen"
    wanted = [spellings(part, path, cache["function"]) for part in cache["key"]]
    return "seen" if any(all(not part or part & held(site) for part in wanted) for site in here) else "other key"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--caches", type=Path, default=HERE / "application-caches.jsonl")
    parser.add_argument("--folder", type=Path, default=CACHE / "applications", help="where the clones are")
    parser.add_argument("--at-least", type=float, default=0)
    options = parser.parse_args()
    caches = [(cache, checkout(cache, options.folder) / cache["path"]) for cache in rows(options.caches)]
    command = [KEYLINT, "sites", "--isolated", "--output-format", "json", *sorted({path for _, path in caches})]
    sites = defaultdict(list)
    for site in json.loads(subprocess.run(command, capture_output=True, encoding="utf-8").stdout):
        sites[Path(site["filename"])].append(site)
    results = defaultdict(Counter)
    for cache, path in caches:
        result = outcome(cache, path, sites[path.resolve()])
        for group in (cache["application"], cache["kind"], "all"):
            results[group][result] += 1
        if result != "seen":
            print(
                f"{result:10}{cache['kind']:10}{cache['application']}/{cache['path']}:{cache['line']} {cache['note']}"
            )
    for group in sorted(results, key=lambda group: group == "all"):
        print(f"seen with the right key, {group}: {share(results[group]['seen'], results[group].total())}")
    return 0 if results["all"]["seen"] >= options.at_least * len(caches) else 1


if __name__ == "__main__":
    sys.exit(main())
