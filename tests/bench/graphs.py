#!/usr/bin/env python3
"""Every KEY3xx finding on public LangGraph projects, counted by rule, confidence and label."""

import argparse
import subprocess
import sys
from collections import Counter
from pathlib import Path

from harness import CACHE, HERE, findings, rows


def checkout(repository, commit, folder):
    """The project at that commit, cloned on first use and never run."""
    path = folder / repository.replace("/", "+")
    if not path.exists():
        subprocess.run(["git", "clone", "-q", f"https://github.com/{repository}", path], check=True)
        subprocess.run(["git", "-C", path, "checkout", "-q", commit], check=True)
    return path.resolve()


def graph_files(project):
    """The modules and notebooks that import LangGraph or LangChain."""
    paths = (path for pattern in ("*.py", "*.ipynb") for path in project.rglob(pattern) if path.is_file())
    return sorted(path for path in paths if any(word in path.read_bytes() for word in (b"langgraph", b"langchain")))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", type=Path, default=HERE / "graphs.txt")
    parser.add_argument("--labels", type=Path, default=HERE / "graph-labels.jsonl")
    parser.add_argument("--folder", type=Path, default=CACHE / "graphs", help="where the clones are")
    parser.add_argument("--jobs", default="1")
    options = parser.parse_args()
    labels = {(r["repository"], r["path"], r["cell"], r["line"], r["code"]): r["label"] for r in rows(options.labels)}
    projects = dict(map(str.split, options.projects.read_text(encoding="utf-8").splitlines()))
    counts: Counter[tuple[str, str, str]] = Counter()
    kinds: Counter[str] = Counter()
    for repository, commit in projects.items():
        project = checkout(repository, commit, options.folder)
        files = graph_files(project)
        kinds.update(path.suffix for path in files)
        for finding in findings("--select", "KEY3", "--jobs", options.jobs, *files, cwd=project):
            path = Path(finding["filename"]).relative_to(project).as_posix()
            place = repository, path, finding.get("cell"), finding["location"]["row"], finding["code"]
            counts[finding["code"], finding["confidence"], labels.get(place, "unlabelled")] += 1
            if place not in labels:
                print("unlabelled", *place, finding["message"], flush=True)
    print(f"{len(projects)} projects, {kinds['.py']} modules, {kinds['.ipynb']} notebooks")
    for (code, confidence, label), count in sorted(counts.items()):
        print(f"{code} {confidence:5}{label:11}{count:4}")
    return any(label == "unlabelled" for *_, label in counts)


if __name__ == "__main__":
    sys.exit(main())
