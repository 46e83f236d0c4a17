"""A new reset raises nothing, and drops nothing that other code still needs."""

import pytest
from fix_support import assert_declined, assert_fixes_keep, assert_mended
from rule_support import Program
from rules.key_support import named


def phrase(made="self._words = []; self._cache = {}", reset="self._cache.clear()", more=""):
    return f"""
class Phrase:
    def __init__(self):
        {made}
    def add(self, word):
        self._words.append(word)
        {reset}
    def remove(self, word):
        self._words.remove(word)
    def text(self, glue):
        if self._cache is None:
            self._cache = {{}}
        if glue not in self._cache:
            self._cache[glue] = glue.join(self._words)
        return self._cache[glue]
    {more}
"""


CONNECTION = """
class Socket:
    open = 0
    def __init__(self, host):
        Socket.open += 1
        self.host = host
    def close(self):
        Socket.open -= 1
class Client:
    def __init__(self, host):
        self._host = host
        self._socket = None
    def set_host(self, host):
        self._host = host
        if self._socket is not None:
            self._socket.close()
        self._socket = None
    def add_suffix(self, suffix):
        self._host = self._host + suffix
    @property
    def socket(self):
        if self._socket is None:
            self._socket = Socket(self._host)
        return self._socket
"""
IN_CONSTRUCTOR = phrase("self._words = ['a']; self.remove('a'); self._cache = {}")
GUARDED = phrase("self._words = []; self._cache = None", "if self._cache is not None:\n            self._cache.clear()")
STALE = "p = Phrase(); p.add('a'); p.add('b'); p.text('-'); p.remove('a'); p.text('-') == 'b'"


@pytest.mark.parametrize("unsafe", [False, True], ids=["safe", "unsafe"])
@pytest.mark.parametrize(
    ("text", "script"),
    named(
        change_in_the_constructor=(IN_CONSTRUCTOR, "Phrase().text('')"),
        reset_under_a_guard=(GUARDED, "p = Phrase(); p.add('a'); p.remove('a')"),
        old_value_is_closed=(CONNECTION, "c = Client('a'); c.socket; c.add_suffix('b'); c.socket; Socket.open"),
    ),
)
def test_calls_that_worked_go_on_working(tmp_path, text, script, unsafe):
    assert_fixes_keep(tmp_path, text, script, unsafe=unsafe)


def test_a_reset_during_a_walk_over_the_store_is_not_safe(tmp_path):
    text = phrase(more="def strip(self):\n        for glue in self._cache:\n            self.remove(glue)")
    assert_fixes_keep(tmp_path, text, "p = Phrase(); p.add('a'); p.add('b'); p.text('a'); p.text('b'); p.strip()")


@pytest.mark.parametrize("text", named(plain=phrase(), in_the_constructor=IN_CONSTRUCTOR, guarded=GUARDED))
def test_the_reset_drops_the_stale_value(tmp_path, text):
    assert_mended(tmp_path, text, STALE)


def test_the_old_value_is_released_as_the_sibling_does_it(tmp_path):
    script = "c = Client('a'); c.socket; c.add_suffix('b'); (c.socket.host, Socket.open) == ('ab', 1)"
    assert_mended(tmp_path, CONNECTION, script)


def test_a_copy_of_a_plain_reset_is_safe(tmp_path):
    text = phrase().replace("        if self._cache is None:\n            self._cache = {}\n", "")
    assert [finding.fixable for finding in Program(tmp_path, text).findings()] == ["safe"]


def test_a_store_behind_a_setter_is_not_assigned_none(tmp_path):
    text = """
        class App:
            def __init__(self, url):
                self.url, self._kept = url, {}
            @property
            def _parts(self):
                return self._kept.get("parts")
            @_parts.setter
            def _parts(self, parts):
                self._kept["parts"] = tuple(parts)
            def parts(self):
                if self._parts is None:
                    self._parts = self.url.split("/")
                return self._parts
            def move(self, url):
                self.url = url
    """
    assert_declined(tmp_path, text, "setter", "def _parts(self, parts)")


def test_a_sentinel_is_no_value_from_outside(tmp_path):
    text = """
        UNSET = object()
        class Face:
            def __init__(self):
                self._area = UNSET
            def area(self, precision: int):
                if self._area is UNSET:
                    self._area = round(1.26, precision)
                return self._area
    """
    program = assert_mended(tmp_path, text, "face = Face(); face.area(1); face.area(2) == 1.26")
    assert "in (None" not in program.text
