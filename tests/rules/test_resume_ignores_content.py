"""KEY401: a result on disk is found by id or path, while the files that the work reads can change."""

import textwrap

import pytest
from rule_support import Program

HEAD = """\
import glob
import hashlib
import json
import os
import shutil
import sys
from pathlib import Path

sys.path.insert(0, "lib")
calls = []


def solve(text):
    calls.append(text)
    return text.upper()

"""

# The inputs go A, B and A again, and each is asked for twice.
THERE_AND_BACK = """
    import asyncio, inspect
    Path("tasks/t").mkdir(parents=True)
    Path("runs").mkdir()
    for text in ("one", "one", "two", "two", "one", "one"):
        Path("tasks/t/in.txt").write_text(text)
        answer = run("t")
        answer = asyncio.run(answer) if inspect.iscoroutine(answer) else answer
        assert (answer or Path("runs/t.out").read_text()) == text.upper()
    assert calls[:2] == ["one", "two"] and len(calls) <= 3, calls
"""

LOUD = {
    "early return": """
        def run(task):
            saved = Path("runs") / f"{task}.json"
            if saved.exists():
                return json.loads(saved.read_text())
            result = solve((Path("tasks") / task / "in.txt").read_text())
            saved.write_text(json.dumps(result))
            return result
    """,
    "os.path and open, fill if absent": """
        def run(task):
            saved = os.path.join("runs", task + ".json")
            if not os.path.exists(saved):
                source = os.path.join("tasks", task, "in.txt")
                with open(source) as file:
                    result = solve(file.read())
                with open(saved, "w") as file:
                    json.dump(result, file)
            with open(saved) as file:
                return json.load(file)
    """,
    "async, with a switch": """
        async def run(task, force=False):
            saved = Path("runs", task)
            if force or not saved.is_file():
                saved.write_text(solve(Path("tasks", task, "in.txt").read_text()))
            return saved.read_text()
    """,
    "try": """
        def run(task):
            saved = Path("runs") / task
            try:
                return saved.read_text()
            except FileNotFoundError:
                result = solve((Path("tasks") / task / "in.txt").read_text())
                saved.write_text(result)
                return result
    """,
    "return inside with": """
        def run(task):
            saved = Path("runs") / task
            if saved.exists():
                return saved.read_text()
            result = solve((Path("tasks") / task / "in.txt").read_text())
            with saved.open("w") as file:
                file.write(result)
                return result
    """,
    "loop with continue, and a procedure": """
        def process(task):
            folder = Path("tasks") / task
            texts = [path.read_text() for path in sorted(folder.iterdir())]
            Path(f"runs/{task}.out").write_text(solve("".join(texts)))

        def run(*tasks):
            for task in tasks:
                marker = Path("runs") / f"{task}.done"
                if marker.exists():
                    continue
                process(task)
                marker.touch()
    """,
    "marker in the folder that is read": """
        def run(task):
            folder = Path("tasks") / task
            if (folder / "DONE").exists():
                return None
            text = "".join(path.read_text() for path in folder.glob("*.txt"))
            Path(f"runs/{task}.out").write_text(solve(text))
            (folder / "DONE").touch()
    """,
    "folder made by the work": """
        def run(task):
            out = Path("runs") / task
            if not (out / "answer").exists():
                out.mkdir()
                (out / "answer").write_text(solve(Path("tasks", task, "in.txt").read_text()))
            return (out / "answer").read_text()
    """,
    "the folder is the marker": """
        def run(task):
            out = Path("runs") / task
            if not out.exists():
                out.mkdir()
                (out / "answer").write_text(solve(Path("tasks", task, "in.txt").read_text()))
            return (out / "answer").read_text()
    """,
    "glob pattern": """
        def run(task):
            saved = f"runs/{task}.out"
            if os.path.isfile(saved):
                return Path(saved).read_text()
            result = solve("".join(open(name).read() for name in glob.glob(f"tasks/{task}/*.txt")))
            Path(saved).write_text(result)
            return result
    """,
    "list of files": """
        def run(task, names=("in.txt",)):
            saved = Path("runs") / task / "-".join(names)
            if not saved.exists():
                text = ""
                for name in names:
                    text += Path("tasks", task, name).read_text()
                saved.parent.mkdir(exist_ok=True)
                saved.write_text(solve(text))
            return saved.read_text()
    """,
    "methods that load and save": """
        class Runner:
            def __init__(self, root):
                self.root = root

            def _path(self, task):
                return self.root / "runs" / f"{task}.json"

            def _load(self, task):
                path = self._path(task)
                if not path.exists():
                    return None
                return json.loads(path.read_text())

            def _save(self, task, result):
                self._path(task).write_text(json.dumps(result))

            def _prompt(self, task):
                return (self.root / "tasks" / task / "in.txt").read_text()

            def run(self, task):
                saved = self._load(task)
                if saved is not None:
                    return saved
                result = solve(self._prompt(task))
                self._save(task, result)
                return result

        run = Runner(Path()).run
    """,
    "two layers": """
        def execute(task):
            marker = Path("runs") / f"{task}.done"
            if not marker.exists():
                Path(f"runs/{task}.out").write_text(solve(Path("tasks", task, "in.txt").read_text()))
                marker.touch()

        def run(task):
            summary = Path("runs") / f"{task}.json"
            if summary.exists():
                return json.loads(summary.read_text())
            execute(task)
            result = Path(f"runs/{task}.out").read_text()
            summary.write_text(json.dumps(result))
            return result
    """,
    "joblib": """
        from joblib import Memory

        memory = Memory("cache")

        @memory.cache
        def run(task):
            return solve(Path("tasks", task, "in.txt").read_text())
    """,
    "diskcache": """
        from diskcache import Cache

        cache = Cache("cache")

        def run(task):
            result = cache.get(task)
            if result is None:
                result = solve(Path("tasks", task, "in.txt").read_text())
                cache.set(task, result)
            return result
    """,
}

# Off the import path that keylint sees, as installed libraries are.
STAND_INS = {
    "lib__joblib": "import functools\nclass Memory:\n    def __init__(self, folder): self.cache = functools.cache\n",
    "lib__diskcache": "class Cache(dict):\n    def __init__(self, folder): self.set = self.__setitem__\n",
}


def program(folder, text, **others):
    return Program(folder, HEAD + textwrap.dedent(text), **others)


def found(program):
    return [finding for finding in program.findings() if finding.code == "KEY401"]


@pytest.mark.parametrize("name", LOUD)
def test_reports_and_mends(tmp_path, name):
    checked = program(tmp_path, LOUD[name], **STAND_INS)
    assert {finding.confidence for finding in found(checked)} == {"high"}
    assert mends(checked, THERE_AND_BACK)
    assert checked.findings() == []
    assert checked.text.count("def _content_digest") == 1


def mends(checked, script):
    """Each run starts in a folder without the last one's files."""
    return checked.assert_fix_mends(f"import tempfile\nos.chdir(tempfile.mkdtemp(dir='.'))\n{textwrap.dedent(script)}")


def test_marker_kept_by_another_module(tmp_path):
    text = """
        from markers import finish, is_finished

        def run(task):
            if is_finished("runs", task):
                return None
            Path(f"runs/{task}.out").write_text(solve(Path("tasks", task, "in.txt").read_text()))
            finish("runs", task)
    """
    markers = """
        import os.path

        SUFFIX = ".ok"

        def marker_path(folder, task):
            return os.path.join(folder, task + SUFFIX)

        def is_finished(folder, task):
            return os.path.exists(marker_path(folder, task))

        def finish(folder, task):
            with open(marker_path(folder, task), "w") as file:
                file.write("ok")
    """
    assert mends(program(tmp_path, text, markers=markers), THERE_AND_BACK)


def test_digest_takes_in_names_as_well_as_bytes(tmp_path):
    text = """
        def run(task):
            saved = Path("runs") / task
            if not saved.exists():
                saved.write_text(" ".join(sorted(os.listdir(Path("tasks", task)))))
            return saved.read_text()
    """
    script = """
        Path("tasks/t").mkdir(parents=True)
        Path("runs").mkdir()
        Path("tasks/t/a").touch()
        assert run("t") == "a"
        Path("tasks/t/a").rename("tasks/t/b")
        assert run("t") == "b"
    """
    assert mends(program(tmp_path, text), script)


def test_failed_run_does_not_leave_its_outputs_under_the_old_digest(tmp_path):
    text = """
        def run(task):
            marker = Path("runs") / task
            if marker.exists():
                return
            text = Path("tasks", task).read_text()
            Path("out").write_text(text)
            int(text)
            marker.touch()
    """
    script = """
        import contextlib
        for folder in ("tasks", "runs"):
            Path(folder).mkdir()
        for text in ("1", "bad", "1"):
            Path("tasks/t").write_text(text)
            with contextlib.suppress(ValueError):
                run("t")
            assert Path("out").read_text() == text
    """
    assert mends(program(tmp_path, text), script)


UNFIXABLE = {
    "marker is created exclusively": """
        def run(task):
            saved = Path("runs") / task
            if not saved.exists():
                result = solve(Path("tasks", task).read_text())
                with open(saved, "x") as file:
                    file.write(result)
            return saved.read_text()
    """,
    "every file of the marker's own folder is read": """
        def run(folder):
            if not (folder / "total").exists():
                (folder / "total").write_text(solve("".join(path.read_text() for path in folder.iterdir())))
            return (folder / "total").read_text()
    """,
}


@pytest.mark.parametrize("name", UNFIXABLE)
def test_offers_no_fix_that_would_be_wrong(tmp_path, name):
    (finding,) = found(program(tmp_path, UNFIXABLE[name]))
    assert finding.fix is None


QUIET = {
    "digest in the name": """
        def run(source):
            text = source.read_text()
            saved = Path("runs") / hashlib.sha256(text.encode()).hexdigest()
            if not saved.exists():
                saved.write_text(solve(text))
            return saved.read_text()
    """,
    "digest by a function out of sight": """
        from somewhere import file_hash

        def run(source):
            saved = Path("runs") / file_hash(source)
            if not saved.exists():
                saved.write_text(solve(source.read_text()))
            return saved.read_text()
    """,
    "digest handed in": """
        def run(source, checksum):
            saved = Path("runs") / checksum
            if not saved.exists():
                saved.write_text(solve(source.read_text()))
            return saved.read_text()
    """,
    "newer than its source": """
        def run(source, out):
            if out.exists() and out.stat().st_mtime >= source.stat().st_mtime:
                return
            out.write_text(solve(source.read_text()))
    """,
    "newer, by a helper": """
        def is_fresh(out, source):
            return os.path.exists(out) and os.path.getmtime(out) >= os.path.getmtime(source)

        def run(source, out):
            if not is_fresh(out, source):
                out.write_text(solve(source.read_text()))
    """,
    "removed first when old": """
        def run(source, out):
            if out.exists() and os.path.getmtime(out) < os.path.getmtime(source):
                out.unlink()
            if not out.exists():
                out.write_text(solve(source.read_text()))
            return out.read_text()
    """,
    "digest in the marker": """
        def run(source, marker):
            digest = hashlib.sha256(source.read_bytes()).hexdigest()
            if marker.exists() and marker.read_text() == digest:
                return
            solve(source.read_text())
            marker.write_text(digest)
    """,
    "no file is read": """
        def run(task):
            saved = Path("runs") / task
            if not saved.exists():
                saved.write_text(solve(task))
            return saved.read_text()
    """,
    "reads its own scratch file": """
        def run(task):
            saved, scratch = Path("runs") / task, Path("scratch") / task
            if not saved.exists():
                scratch.write_text(task)
                saved.write_text(solve(scratch.read_text()))
            return saved.read_text()
    """,
    "template of the package": """
        HERE = Path(__file__).parent

        def run(name):
            out = Path("site") / name
            if not out.exists():
                out.write_text((HERE / "templates" / name).read_text())
    """,
    "refuses to overwrite": """
        def run(source, out):
            if out.exists():
                raise FileExistsError(out)
            out.write_text(solve(source.read_text()))
    """,
    "reads either of two files": """
        def run(local, shared):
            if local.exists():
                return local.read_text()
            return solve(shared.read_text())
    """,
    "header of a log": """
        def run(source, log):
            if not log.exists():
                log.write_text("header")
            with log.open("a") as file:
                file.write(solve(source.read_text()))
    """,
    "log that starts with a copy": """
        def run(source, log):
            if not log.exists():
                log.write_text(source.read_text())
            with open(log, "a") as file:
                file.write("ran")
    """,
    "compared with its source": """
        import filecmp

        def run(source, out):
            if not out.exists() or not filecmp.cmp(source, out):
                shutil.copyfile(source, out)
    """,
    "download": """
        def run(url, out, fetch):
            if not out.exists():
                out.write_bytes(fetch(url))
            return out.read_bytes()
    """,
    "atomic write": """
        def run(task):
            out, partial = Path("runs") / task, Path("runs") / f"{task}.part"
            if not out.exists():
                partial.write_text(solve(task))
                shutil.copy(partial, out)
            return out.read_text()
    """,
    "spare argument under joblib": """
        import joblib

        @joblib.Memory("cache").cache
        def run(path, modified):
            return solve(open(path).read())
    """,
}


@pytest.mark.parametrize("name", QUIET)
def test_stays_quiet(tmp_path, name):
    assert found(program(tmp_path, QUIET[name])) == []


DOUBTFUL = {
    "complains of a wrong kind of path": """
        import logging

        def run(source, folder):
            if os.path.isfile(folder):
                logging.error("not a folder")
                return
            save_all(solve(source.read_text()), folder)
    """,
    "held to a checksum": """
        def run(source, out, expected):
            if not out.exists():
                data = source.read_bytes()
                if hashlib.sha256(data).hexdigest() != expected:
                    raise ValueError(source)
                out.write_bytes(data)
            return out
    """,
}


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_file_that_is_only_left_alone_is_doubtful(tmp_path, name):
    assert [finding.confidence for finding in found(program(tmp_path, DOUBTFUL[name]))] == ["low"]


def test_digest_of_one_file_does_not_cover_another(tmp_path):
    text = """
        def run(folder):
            prompt = (folder / "prompt.txt").read_text()
            saved = Path("runs") / hashlib.sha256(prompt.encode()).hexdigest()
            if not saved.exists():
                saved.write_text(solve(prompt + (folder / "data.txt").read_text()))
            return saved.read_text()
    """
    assert [finding.missing for finding in found(program(tmp_path, text))] == [('folder / "data.txt"',)]


def test_default_that_is_copied_once_is_doubtful(tmp_path):
    text = """
        def install(default, settings):
            if not os.path.exists(settings):
                shutil.copy(default, settings)
    """
    assert {finding.confidence for finding in found(program(tmp_path, text))} == {"low"}


def test_each_file_of_a_folder_counts_for_itself(tmp_path):
    text = """
        from pathlib import Path

        done = []

        def convert_all(sources: Path, out: Path):
            for source in sorted(sources.glob("*.md")):
                target = out / (source.name + ".html")
                if target.exists():
                    continue
                done.append(source.name)
                target.write_text(source.read_text().upper())
    """
    Program(tmp_path, text).assert_fix_mends("""
        import tempfile
        sources, out = Path(tempfile.mkdtemp(dir=".")), Path(tempfile.mkdtemp(dir="."))
        (sources / "b.md").write_text("same")
        for content in ("one", "two"):
            (sources / "a.md").write_text(content)
            convert_all(sources, out)
            assert (out / "a.md.html").read_text() == content.upper()
        assert done == ["a.md", "b.md", "a.md"]
    """)
