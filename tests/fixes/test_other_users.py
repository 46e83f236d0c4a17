"""The other users of a key come along, or the fix is declined with a reason and a place."""

import subprocess
import sys

import pytest
from fix_support import assert_declined, assert_mended, fix, values
from rule_support import Program
from rules.key_support import named

MEMO = """
_cache = {}
def get(name: str, lang: str):
    key = KEY
    if key not in _cache:
        _cache[key] = [name, lang]
    return _cache[key]
"""
BARE = MEMO.replace("KEY", "name")
SEPARATES = "first = get('a', 'en'); get('a', 'fr') == ['a', 'fr'] and get('a', 'en') is first"
DJANGO = """
from django.core.cache import cache
def page_key(name):
    return f"page:{name}"
def get(name: str, lang: str):
    key = page_key(name)
    page = cache.get(key)
    if page is None:
        page = render(name, lang)
        cache.set(key, page)
    return page
"""
CASHEWS = """
from cashews import cache
@cache("1h", key="page:{name}")
async def get(name, lang):
    return [name, lang]
"""
STAMP = """
class Tables:
    def __init__(self):
        self.SAVED = self._table = None
    def table(self, size, device):
        if self.SAVED != size:
            self._table = make(size, device)
            self.SAVED = size
        return self._table
"""
HISTORY = """
_cache = {}
def add(name: str, step: int, data):
    steps, lowest = _cache.get(name, ([], None))
    steps = append(steps, step)
    if lowest is None:
        lowest = min(data)
    else:
        lowest = min(lowest, min(data))
    _cache[name] = steps, lowest
    return steps, lowest
"""
SESSIONS = """
from django.core.cache import cache
class Session:
    def __init__(self, topic):
        self.topic = topic
    def load(self, lang):
        data = cache.get(self.cache_key)
        if data is None:
            data = translate(self.topic, lang)
            cache.set(self.cache_key, data)
        return data
    @property
    def cache_key(self):
        return 's:' + self.topic
"""
SQL = """
import sqlite3
db = sqlite3.connect(":memory:")
db.execute("CREATE TABLE pages (key TEXT PRIMARY KEY, body TEXT)")
def get(name: str, lang: str):
    key = f"page:{name}"
    row = db.execute("SELECT body FROM pages WHERE key = ?", (key,)).fetchone()
    if row:
        return row[0]
    body = name + lang
    db.execute("INSERT INTO pages VALUES (?, ?)", (key, body))
    return body
"""


@pytest.mark.parametrize(
    ("text", "reason", "line", "others"),
    named(
        another_reader=(BARE + "def peek(name):\n    return _cache[name]", "does not have `lang`", "_cache[name]", {}),
        keys_read=(
            BARE + "def show():\n    return [k.title() for k, _ in _cache.items()]",
            "reads the store's keys",
            "title",
            {},
        ),
        filled_in_bulk=(BARE + "def warm(d):\n    _cache.update(d)", "fills the store", "update", {}),
        invalidation_elsewhere=(
            DJANGO,
            "old one",
            "cache.delete",
            {"signals": "from main import cache, page_key\ndef saved(page):\n    cache.delete(page_key(page.name))"},
        ),
        invalidation_of_a_template=(
            CASHEWS + "async def sold(n):\n    await cache.delete(f'page:{n}')",
            "old one",
            "delete",
            {},
        ),
        invalidation_by_a_decorator=(
            CASHEWS + "@cache.invalidate('page:{title}')\nasync def edit(title): ...",
            "old one",
            "invalidate",
            {},
        ),
        invalidation_by_a_pattern=(
            DJANGO.replace("{name}", "{name}:v1"),
            "old one",
            "delete_pattern",
            {"jobs": "def drop(server):\n    server.delete_pattern('page:*:v1')"},
        ),
        invalidation_in_sql=(
            SQL + "def drop(k):\n    db.execute('DELETE FROM pages WHERE key = ?', (k,))",
            "another statement",
            "DELETE",
            {},
        ),
        key_that_the_object_offers=(
            SESSIONS,
            "`self.cache_key`",
            "cache.get",
            {},
        ),
        unhashable_keys_bypass_the_cache=(
            "_cache = {}\ndef get(name, style):\n    try:\n        return _cache[name]\n"
            "    except (KeyError, TypeError):\n        found = _cache[name] = [name, style]\n        return found",
            "unnoticed",
            "TypeError",
            {},
        ),
        stamp_compared_by_identity=(STAMP.replace("!=", "is not").replace("SAVED", "_for"), "identity", "is not", {}),
        stamp_that_is_the_public_value=(STAMP.replace("SAVED", "size"), "would get a tuple", "!=", {}),
        entry_that_each_call_adds_to=(HISTORY, "adds to the entry", "= steps, lowest", {}),
        idempotency_key=(
            MEMO.replace("KEY", "(name, 1)").replace("name", "idempotency_key"),
            "a client's retry",
            "key = ",
            {},
        ),
        store_of_a_decorator=(
            "from cachetools import cached\nstore = {}\n@cached(store, key=lambda name, lang: name)\n"
            "def get(name, lang):\n    return [name, lang]\ndef drop(name):\n    del store[name]",
            "same entries",
            "del store",
            {},
        ),
        key_function_of_another=(
            "from cachetools import cached\ndef first(name, lang):\n    return name\n@cached({}, key=first)\n"
            "def get(name, lang):\n    return [name, lang]\n"
            "@cached({}, key=first)\ndef size(name, _):\n    return name",
            "also serves other code",
            "key=first",
            {},
        ),
    ),
)
def test_a_declined_fix_says_why_and_where(tmp_path, text, reason, line, others):
    assert_declined(tmp_path, text, reason, line, **others)


def test_a_shared_builder_is_not_changed_for_one_caller(tmp_path):
    text = MEMO.replace("KEY", "make_key(name, lang)") + "def make_key(name, lang):\n    return f'page:{name}'\n"
    program = assert_mended(tmp_path, text + "def anchor(name):\n    return '#' + make_key(name, 'en')", SEPARATES)
    assert values(program, "anchor('a')") == ["'#page:a'"]


def test_a_key_in_an_sql_table_grows(tmp_path):
    assert_mended(tmp_path, SQL, "get('a', 'en'); get('a', 'fr') == 'afr'")


def test_a_cache_class_that_builds_the_key_inside_is_handed_the_new_part(tmp_path):
    text = """
        import hashlib, sqlite3
        class Replies:
            def __init__(self):
                self.db = sqlite3.connect(":memory:")
                self.db.execute("CREATE TABLE replies (key TEXT PRIMARY KEY, body TEXT)")
            def make_key(self, model, prompt):
                return hashlib.sha256(f"{model}|{prompt}".encode()).hexdigest()
            def get(self, model, prompt):
                found = self.db.execute("SELECT body FROM replies WHERE key = ?", (self.make_key(model, prompt),))
                row = found.fetchone()
                return row[0] if row else None
            def set(self, model, prompt, body):
                self.db.execute("REPLACE INTO replies VALUES (?, ?)", (self.make_key(model, prompt), body))
        cache = Replies()
        def ask(model, prompt, system=None):
            reply = cache.get(model, prompt)
            if reply is None:
                reply = f"{model} {prompt} {system}"
                cache.set(model, prompt, reply)
            return reply
    """
    program = assert_mended(tmp_path, text, "ask('m', 'hi'); ask('m', 'hi', 'terse') == 'm hi terse'")
    assert values(program, "ask('m', 'hi'); cache.get('m', 'hi')") == ["'m hi None'"]


def test_a_batch_gets_a_table_for_each_option(tmp_path):
    text = """
        _cache: dict[str, list[str]] = {}
        def embed(texts: list[str], model: str):
            missing = [text for text in texts if text not in _cache]
            for text in missing:
                _cache[text] = [text, model]
            return [_cache[text] for text in texts]
    """
    script = "first = embed(['a'], 'm'); embed(['a'], 'n') == [['a', 'n']] and embed(['a'], 'm')[0] is first[0]"
    assert "dict[str, dict[str, list[str]]]" in assert_mended(tmp_path, text, script).text


CACHED = """
import functools
current = "en"
def switch(lang):
    global current
    current = lang
@functools.lru_cache
def get(name):
    return [name, current]
"""


@pytest.mark.parametrize(
    ("text", "other"),
    named(
        here=(CACHED + "def reset():\n    get.cache_clear()", "from main import reset"),
        elsewhere=(CACHED, "import main\ndef reset():\n    main.get.cache_clear()"),
        in_a_loop=(
            CACHED + "def reset():\n    for each in (get,):\n        each.cache_clear()",
            "from main import reset",
        ),
    ),
)
def test_cache_clear_follows_a_wrapped_function(tmp_path, text, other):
    program = assert_mended(tmp_path, text, "get('a'); switch('fr'); get('a') == ['a', 'fr']", other=other)
    assert values(program, "import other; first = get('a'); other.reset(); get('a') is first") == ["False"]


def test_a_file_that_git_ignores_is_not_edited(tmp_path):
    keys = "def page_key(name, lang):\n    return f'page:{name}'\n"
    program = Program(tmp_path, "from keys import page_key\n" + MEMO.replace("KEY", "page_key(name, lang)"), keys=keys)
    (tmp_path / ".git").mkdir()
    command = [sys.executable, "-m", "keylint", "check", "--no-cache", "--fix", "--unsafe-fixes", "."]
    (tmp_path / ".gitignore").write_text("keys.py\n")
    subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert program.paths[1].read_text() == keys
    (tmp_path / ".gitignore").unlink()
    assert fix(program, unsafe=True)
    assert program.paths[1].read_text() != keys


def test_ignore_noqa_fixes_what_a_comment_accepted(tmp_path):
    program = Program(tmp_path, BARE.replace("not in _cache:", "not in _cache:  # keylint: ignore[lang]"))
    assert not fix(program)
    assert fix(program, ignore_noqa=True)
    assert values(program, SEPARATES) == ["True"]


def test_a_method_that_takes_part_of_a_key_is_not_handed_a_wider_one(tmp_path):
    text = """
        _cache = {}
        class Session:
            def __init__(self, topic):
                self.topic = topic
            def load(self, lang):
                key = "s:" + self.topic
                if key not in _cache:
                    _cache[key] = [self.topic, lang]
                return _cache[key]
            def delete(self, session_key):
                _cache.pop("s:" + session_key, None)
                return session_key
            def flush(self, lang):
                return self.delete(self.topic)
    """
    program = assert_mended(tmp_path, text, "Session('a').load('en'); Session('a').load('fr') == ['a', 'fr']")
    script = "own = Session('a'); first = own.load('en'); own.flush('en'), own.load('en') is first"
    assert values(program, script) == ["('a', False)"]


def test_the_write_gets_the_key_that_was_looked_up_however_often_it_changes(tmp_path):
    text = """
        _cache = {}
        def parse(text):
            if text in _cache:
                return _cache[text]
            for step in (str.upper, str.swapcase):
                text = step(text)
            text = text.replace("-", " ")
            found = _cache[text] = text.split()
            return found
    """
    assert_mended(tmp_path, text, "parse('A-b') is parse('A-b')")


def test_a_class_of_key_builders_and_a_wrapped_dict_take_plain_parts(tmp_path):
    helpers = """
        class CacheKeys:
            @staticmethod
            def page(name):
                return f"page:{name}"
        class MemoryCache:
            def __init__(self):
                self._data = {}
            def get(self, key):
                return self._data.get(key)
            def set(self, key, value):
                self._data[key] = value
        cache = MemoryCache()
    """
    text = """
        from helpers import CacheKeys, cache
        def get(name, lang="en"):
            key = CacheKeys.page(name)
            if (page := cache.get(key)) is None:
                page = [name, lang]
                cache.set(key, page)
            return page
    """
    program = assert_mended(tmp_path, text, SEPARATES, helpers=helpers)
    assert "key = CacheKeys.page(name, lang)" in program.text
    assert "hashlib" not in program.paths[1].read_text()
