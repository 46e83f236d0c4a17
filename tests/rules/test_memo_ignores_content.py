"""KEY402: a result in memory is found by path, while the file can change."""

import textwrap

import pytest
from rule_support import Program

HEAD = """\
import functools
import json
import os
from pathlib import Path

_known = {}

"""
SAVE = """
def save(path, value):
    Path(path).write_text(json.dumps(value))
"""

# The second value has the size of the first, and is written within the same tick of the clock.
REWRITE = """
    for value in ([1], [2], [1]):
        save("data.json", value)
        assert load("data.json") == value
        assert load("data.json") is load("data.json")
"""

LOUD = {
    "fill if absent": SAVE
    + textwrap.dedent("""
        def load(path):
            if path not in _known:
                with open(path) as file:
                    _known[path] = json.load(file)
            return _known[path]
    """),
    "get, with a key variable": SAVE
    + textwrap.dedent("""
        def load(path):
            key = os.path.abspath(path)
            value = _known.get(key)
            if value is None:
                value = _known[key] = json.loads(Path(path).read_text())
            return value
    """),
    "lru_cache": SAVE
    + textwrap.dedent('''
        @functools.lru_cache(maxsize=8)
        def load(path, *, encoding="utf-8"):
            """Parses a file."""
            return json.loads(Path(path).read_text(encoding))

        def forget():
            load.cache_clear()
    '''),
    "method, by name": """
        class Store:
            def __init__(self, root):
                self.root = root
                self._parsed = {}

            def _path(self, name):
                return self.root / name

            def load(self, name):
                try:
                    return self._parsed[name]
                except KeyError:
                    value = self._parsed[name] = json.loads(self._path(name).read_text())
                    return value

            def save(self, target, value):
                with open(os.path.join(self.root, target), "w") as file:
                    json.dump(value, file)

        store = Store(Path())
        load, save = store.load, store.save
    """,
    "cached method": """
        class Store:
            @functools.cache
            def load(self, path: str) -> list:
                return json.loads(Path(path).read_text())

            def save(self, path: str, value: list) -> None:
                Path(path).write_text(json.dumps(value))

        store = Store()
        load, save = store.load, store.save
    """,
    "slot": """
        class Settings:
            def __init__(self, path):
                self.path = path
                self._values = None

            def values(self):
                if self._values is None:
                    self._values = json.loads(self.path.read_text())
                return self._values

            def replace(self, value):
                self.path.write_text(json.dumps(value))

        settings = Settings(Path("data.json"))
        load, save = lambda _: settings.values(), lambda _, value: settings.replace(value)
    """,
    "cached property": """
        class Settings:
            def __init__(self, path):
                self.path = path

            @functools.cached_property
            def values(self):
                return json.loads(self.path.read_text())

            def replace(self, value):
                with self.path.open("w") as file:
                    json.dump(value, file)

        settings = Settings(Path("data.json"))
        load, save = lambda _: settings.values, lambda _, value: settings.replace(value)
    """,
    "one fixed file": """
        FILE = Path("data.json")

        @functools.cache
        def settings():
            return json.loads(FILE.read_text())

        def save(_, value):
            FILE.write_text(json.dumps(value))

        load = lambda _: settings()
    """,
}


def program(folder, text, **others):
    return Program(folder, HEAD + textwrap.dedent(text), **others)


def confidences(checked):
    return [finding.confidence for finding in checked.findings() if finding.code == "KEY402"]


@pytest.mark.parametrize("name", LOUD)
def test_reports_and_mends(tmp_path, name):
    checked = program(tmp_path, LOUD[name])
    assert confidences(checked) == ["high"]
    checked.assert_fix_mends(REWRITE)
    assert checked.findings() == []


def test_the_cache_can_still_be_cleared_after_the_fix(tmp_path):
    checked = program(tmp_path, LOUD["lru_cache"])
    checked.fix()
    assert checked.run('forget()\nassert load.__doc__ == "Parses a file."') == ""


LOAD = """
@functools.cache
def load(path):
    return json.loads(Path(path).read_text())
"""


def test_is_doubtful_where_nothing_is_seen_to_write_the_file(tmp_path):
    other = "def report(out, text):\n    out.write_text(text)\n"
    assert confidences(program(tmp_path, LOAD + other)) == ["low"]


def test_a_twin_with_the_same_subject_is_a_writer(tmp_path):
    twin = "def store_settings(target, text):\n    target.write_text(text)\n"
    assert confidences(program(tmp_path, LOAD.replace("def load", "def load_settings") + twin)) == ["high"]


def test_sees_a_writer_in_another_module(tmp_path):
    editor = """
        from main import load

        def bump(file):
            file.write_text(str(load(file) + 1))
    """
    assert confidences(program(tmp_path, LOAD, editor=editor)) == ["high"]


def test_a_writer_that_clears_the_cache_is_no_evidence(tmp_path):
    assert confidences(program(tmp_path, LOAD + SAVE + "    load.cache_clear()\n")) == ["low"]


def test_sees_a_reader_in_another_module(tmp_path):
    text = """
        from files import read_json

        def load(path):
            if path not in _known:
                _known[path] = read_json(path)
            return _known[path]
    """
    files = "import json\ndef read_json(name):\n    with open(name) as file:\n        return json.load(file)\n"
    checked = program(tmp_path, SAVE + textwrap.dedent(text), files=files)
    assert confidences(checked) == ["high"]
    checked.assert_fix_mends(REWRITE)


def test_another_module_can_still_clear_the_cache(tmp_path):
    fixed = program(tmp_path, LOAD, other="from main import load\nload.cache_clear()\n")
    assert fixed.fix()
    assert fixed.run("import other") == ""


def test_new_names_do_not_clash(tmp_path):
    checked = program(tmp_path, "_content_digest = digest = None\n" + SAVE + LOAD)
    checked.assert_fix_mends(REWRITE + "    import main\n    assert main._content_digest is None\n")


QUIET = {
    "time in the key": """
        def load(path):
            key = (path, os.stat(path).st_mtime_ns)
            if key not in _known:
                _known[key] = Path(path).read_text()
            return _known[key]
    """,
    "time in the entry": """
        def load(path):
            modified = os.path.getmtime(path)
            entry = _known.get(path)
            if entry and entry[0] == modified:
                return entry[1]
            _known[path] = modified, Path(path).read_text()
            return _known[path][1]
    """,
    "times in a second table": """
        _times = {}

        def load(path):
            modified = os.path.getmtime(path)
            if path not in _known or _times[path] != modified:
                _known[path] = Path(path).read_text()
                _times[path] = modified
            return _known[path]
    """,
    "spare argument": """
        @functools.cache
        def load(path, modified):
            return Path(path).read_text()
    """,
    "keyed by content": """
        def load(path):
            text = Path(path).read_text()
            if text not in _known:
                _known[text] = json.loads(text)
            return _known[text]
    """,
    "packaged data": """
        DATA = Path(__file__).parent / "data"

        @functools.cache
        def load(name):
            return (DATA / name).read_text()
    """,
    "one fixed file": """
        @functools.cache
        def load():
            return Path("/etc/machine-id").read_text()
    """,
    "the object's own file": """
        class Document:
            def __init__(self, path):
                self.path = path

            @functools.cached_property
            def text(self):
                return self.path.read_text()
    """,
    "bytes in memory": """
        import io
        from PIL import Image

        @functools.cache
        def load(data):
            return Image.open(io.BytesIO(data))
    """,
    "table of one call": """
        def load_all(paths):
            texts = {}
            for path in paths:
                if path not in texts:
                    texts[path] = Path(path).read_text()
            return texts
    """,
    "no file": """
        @functools.cache
        def load(entry_point):
            return entry_point.load()
    """,
}


@pytest.mark.parametrize("name", QUIET)
def test_stays_quiet(tmp_path, name):
    assert confidences(program(tmp_path, QUIET[name])) == []
