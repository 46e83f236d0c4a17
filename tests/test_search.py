"""The search for a word over a project, with and without its index."""

import os
import random

import pytest
from samples import write

from keylint.source import search as search_module
from keylint.source.files import FileQuery, Files
from keylint.source.search import FolderSearch, Searches
from keylint.source.text import Source
from keylint.source.word_index import WordIndex

PIECES = ["load", "get", "_", "key", "größe", "2", "x", "def ", ".", "(", " ", "\n", "😀", "Cache"]


def random_text(generator, most):
    return "".join(generator.choices(PIECES, k=generator.randint(1, most)))


def mentions(files, root, word):
    return [os.path.relpath(path, root) for path in files.answer(FileQuery("mention", str(root), word)).splitlines()]


@pytest.fixture
def reads(monkeypatch):
    paths, read = [], search_module.read_bytes
    monkeypatch.setattr(search_module, "read_bytes", lambda path: paths.append(os.path.basename(path)) or read(path))
    return paths


def write_long_ago(path, text):
    os.utime(write(path, text), (1e9, 1e9))


@pytest.mark.parametrize("indexes_at_once", [False, True])
def test_answers_equal_a_plain_scan_while_files_come_change_and_go(tmp_path, indexes_at_once):
    generator, texts = random.Random(7), {}
    search = FolderSearch(str(tmp_path), indexes_at_once=indexes_at_once)
    for _ in range(8):
        for number in generator.sample(range(40), 12):
            path = write(tmp_path / f"m{number}.py", text := random_text(generator, 12))
            texts[str(path)] = text
        os.remove(gone := generator.choice(sorted(texts)))
        del texts[gone]
        search.expire()
        for _ in range(150):
            word = random_text(generator, 4)[generator.randint(0, 1) :]
            assert search.paths_with(word) == {path for path, text in texts.items() if word in text}, word


def test_the_index_narrows_by_where_a_name_starts_and_ends():
    index = WordIndex({"whole": b"def load(x)", "start": b"a.loader", "end": b"def reload(x)", "none": b"save"})
    assert index.candidates(b"load") == {"whole", "start", "end"}
    assert index.candidates(b".load") == {"whole", "start"}
    assert index.candidates(b"def load(") == {"whole"}
    assert index.candidates(b"42") is None


def test_only_changed_files_are_read_again_and_only_once_expired(tmp_path, reads):
    write_long_ago(tmp_path / "same.py", "load")
    write_long_ago(tmp_path / "edited.py", "save")
    searches = Searches()
    assert mentions(Files({}, searches), tmp_path, "load") == ["same.py"]
    reads.clear()
    write(tmp_path / "edited.py", "load")
    assert mentions(Files({}, searches).with_buffers({}), tmp_path, "load") == ["same.py"]
    searches.below(str(tmp_path)).expire()
    assert mentions(Files({}, searches), tmp_path, "load") == ["edited.py", "same.py"]
    assert reads == ["edited.py"]


def test_a_nested_project_does_not_make_the_outer_one_be_read_again(tmp_path, reads):
    for name in ("outer.py", "one/a.py", "two/b.py"):
        write(tmp_path / name, "load")
    files = Files()
    for root, word in ((tmp_path, "l"), (tmp_path / "one", "l"), (tmp_path / "two", "l"), (tmp_path, "lo")):
        assert mentions(files, root, word)
    assert reads.count("outer.py") == 1


def test_a_buffer_counts_only_where_its_file_would(tmp_path):
    write(tmp_path / "env/pyvenv.cfg", "")
    for name in ("emptied.py", "env/lib/a.py", ".tox/b.py"):
        write(tmp_path / name, "load")
    texts = dict.fromkeys(("new/new.py", "env/lib/a.py", ".tox/b.py", "notes.ipynb"), "load") | {"emptied.py": ""}
    files = Files({tmp_path / name: Source(tmp_path / name, text) for name, text in texts.items()})
    assert mentions(files, tmp_path, "load") == [os.path.join("new", "new.py")]
