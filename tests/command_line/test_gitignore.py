"""Discovery skips exactly what the real git ignores."""

import os
import random
from pathlib import Path

import pytest
from runs import put, run

from keylint.cli.arguments import parse_arguments
from keylint.cli.inputs.configuration import Configuration
from keylint.cli.inputs.discovery import discover
from keylint.cli.inputs.gitignore import is_ignored
from keylint.cli.terminal import Problems

FOLDERS = ["", "a/", "b/", "a/a/", "a/b/", "a/b/a/", "a.py/", "b c/"]
NAMES = ["m.py", "ab.py", "B1.py", "é.py", "#x.py", "!x.py", "[a].py", "-.py"]
PARTS = [
    *("a", "b", "a", "b", "*", "*", "**", "**", "***", "?", "*.py", "m.py", "a*", "*b*.py", "a.py", "b c", "b\\ c", ""),
    *("?.py", "??.py", "é.py", "[ab]", "[!a]", "[^m]*", "[a-c]*.py", "[m-a].py", "[]a]", "[a", "[a-]*", "[[]a].py"),
    *("[[:upper:]][[:digit:]].py", "[[:punct:]]*", "[[:nope:]m]*", "\\#x.py", "#x.py", "\\!x.py", "\\[a\\].py", "a\\"),
    *("**.py", "[\\]m].py", "[+--].py", "A"),
]


def found(*paths):
    options, problems = parse_arguments(["check", *paths]), Problems()
    tasks = discover(options, Configuration(options, problems), problems)
    return sorted(task.path.relative_to(Path.cwd()).as_posix() for task in tasks)


def kept_by_git():
    ran = run("git", "-c", f"core.excludesFile={os.devnull}", "ls-files", "-z", "--others", "--exclude-standard")
    assert ran.status == 0
    return sorted(name for name in ran.out.split("\0") if name.endswith(".py"))


@pytest.fixture(autouse=True)
def repository(project):
    assert run("git", "init", "-q").status == 0
    put({folder + name: "" for folder in FOLDERS for name in NAMES})


def pattern(choose):
    body = "/".join(choose.choices(PARTS, k=choose.choice([1, 1, 1, 2, 2, 3])))
    return (
        choose.choice(["", "", "!"]) + choose.choice(["", "", "/"]) + body + choose.choice(["", "", "", "/", " ", "\r"])
    )


def test_generated_ignore_files():
    choose, outcomes = random.Random(1), set()
    for _ in range(150):
        files = {
            name: "\n".join(pattern(choose) for _ in range(choose.randrange(most)))
            for name, most in ((".gitignore", 8), ("a/.gitignore", 4), (".git/info/exclude", 3))
        }
        put(files)
        kept = kept_by_git()
        assert found() == kept, files
        sample = choose.choice(FOLDERS) + choose.choice(NAMES)
        assert is_ignored(Path(sample).absolute()) == (sample not in kept), files
        outcomes.add(tuple(kept))
    assert len(outcomes) > 50


@pytest.mark.parametrize("text", ["*\n!*/\n!*.py", "a/**\n!a/m.py", "*\n!a/\n!a/m.py", "/*\n!/a\n/a/*\n!/a/m.py"])
def test_what_is_included_again_is_checked(text):
    put({".gitignore": text})
    assert "a/m.py" in found() == kept_by_git()
    assert found("a") == [name for name in kept_by_git() if name.startswith("a/")]


def test_many_stars_do_not_hang():
    put({".gitignore": "*a" * 30 + "*b\n" + "**/a/" * 30 + "b", "a/" * 60 + "a" * 200 + ".py": ""})
    assert len(found()) == len(FOLDERS) * len(NAMES) + 1


def test_a_link_or_a_named_pipe_is_no_ignore_file():
    put({"everything": "*"})
    os.symlink("everything", ".gitignore")
    assert found() == kept_by_git() != []
    os.mkfifo("a/.gitignore")
    assert len(found()) == len(FOLDERS) * len(NAMES)
