"""KEY502: a stamp or a lazily filled attribute survives a change to what it stands for."""

import textwrap

import pytest
from rule_support import Program

WORDS = """\
import functools


class Words:
    def __init__(self):
        self._words = []
        {start}

    def add(self, word):
        self._words.append(word)
        {reset}

    def remove(self, word):
        {change}

{memo}
"""
LAZY = """
    @property
    def text(self):
        if self._text is None:
            self._text = " ".join(self._words)
        return self._text
"""
CACHED = """
    @functools.cached_property
    def text(self):
        return " ".join(self._words)
"""
HELPER = """
    def _forget(self):
        self._text = None
"""
TEXT = """
    text = property(lambda self: self.joined(" "))
"""
REMOVE = """
    words = Words()
    for word in ("a", "b", "c"):
        words.add(word)
    assert words.text == "a b c"
    words.remove("c")
    assert words.text == "a b" and words.text is words.text
"""


def words(folder, memo=LAZY, start="self._text = None", reset="self._text = None", change="self._words.remove(word)"):
    return Program(folder, WORDS.format(start=start, reset=reset, change=change, memo=memo))


FORGOTTEN = {
    "slot": {},
    "assignment": {"change": "self._words = [other for other in self._words if other != word]"},
    "deletion": {"change": "del self._words[-1]"},
    "change in the result": {"change": "return self._words.pop()"},
    "change on one line with its test": {"change": "if word in self._words: self._words.remove(word)"},
    "helper": {"memo": LAZY + HELPER, "reset": "self._forget()"},
    "cached_property": {"memo": CACHED, "start": "", "reset": 'self.__dict__.pop("text", None)'},
    "cached_property, deleted": {"memo": CACHED, "start": "", "reset": 'if "text" in vars(self): del self.text'},
    "hasattr": {
        "memo": LAZY.replace("self._text is None", 'not hasattr(self, "_text")'),
        "start": "",
        "reset": 'if hasattr(self, "_text"): del self._text',
    },
    "lru_cache": {
        "memo": TEXT
        + """
    @functools.lru_cache
    def joined(self, glue):
        return glue.join(self._words)
""",
        "start": "",
        "reset": "self.joined.cache_clear()",
    },
    "table": {
        "memo": TEXT
        + """
    def joined(self, glue):
        if glue not in self._texts:
            self._texts[glue] = glue.join(self._words)
        return self._texts[glue]
""",
        "start": "self._texts = {}",
        "reset": "self._texts.clear()",
    },
    "dirty flag": {
        "memo": """
    @property
    def text(self):
        if self._dirty:
            self._text = " ".join(self._words)
            self._dirty = False
        return self._text
""",
        "start": "self._dirty = True",
        "reset": "self._dirty = True",
    },
    "version": {
        "memo": """
    @property
    def text(self):
        if self._seen != self._version:
            self._text = " ".join(self._words)
            self._seen = self._version
        return self._text
""",
        "start": "self._version, self._seen = 0, None",
        "reset": "self._version += 1",
    },
}


@pytest.mark.parametrize("name", FORGOTTEN)
def test_reports_the_method_that_forgets(tmp_path, name):
    checked = words(tmp_path, **FORGOTTEN[name])
    found = [(each.code, each.confidence, each.scope, each.missing) for each in checked.findings()]
    # That a caller chooses what changes is part of the evidence.
    confidence = "low" if name in ("deletion", "change in the result") else "high"
    assert found == [("KEY502", confidence, "Words.remove", ("self._words",))]
    checked.assert_fix_mends(REMOVE)
    assert checked.findings() == []


def test_only_a_reset_as_the_sibling_spells_it_is_safe(tmp_path):
    assert [fix.applicability for fix in words(tmp_path).fix()] == ["safe"]
    assert [fix.applicability for fix in words(tmp_path, reset="").fix()] == ["unsafe"]


@pytest.mark.parametrize("memo", [LAZY, CACHED])
def test_reports_the_memo_where_nothing_resets_it(tmp_path, memo):
    checked = words(tmp_path, memo, reset="")
    assert [each.scope for each in checked.findings()] == ["Words.text"]
    checked.assert_fix_mends(REMOVE + "    words.add('d')\n    assert words.text == 'a b d'")


def test_setter_of_another_input_shows_the_way(tmp_path):
    text = """
        class Box:
            def __init__(self):
                self._width = self._height = 1
                self._area = None

            def set_width(self, width):
                self._width = width
                self._area = None

            def set_height(self, height):
                self._height = height  # high: KEY502 self._height

            def area(self):
                if self._area is None:
                    self._area = self._width * self._height
                return self._area

        class Square(Box):
            def grow(self):
                self._width += 1  # low: KEY502 self._width
    """
    checked = Program(tmp_path, text)
    checked.assert_marks()
    checked.assert_fix_mends("s = Square(); s.area(); s.set_height(2); s.area(); s.grow(); assert s.area() == 4")


def test_index_that_results_are_looked_up_in(tmp_path):
    memo = """
    def position(self, word):
        if self._text is None:
            self._text = {each: number for number, each in enumerate(self._words)}
        return self._text.get(word)
"""
    checked = words(tmp_path, memo)
    assert [(each.scope, each.confidence) for each in checked.findings()] == [("Words.remove", "low")]
    checked.assert_fix_mends("w = Words(); w.add('a'); w.position('a'); w.remove('a'); assert w.position('a') is None")


def test_globals(tmp_path):
    text = """
        _words = []
        _text = None

        def add(word):
            global _text
            _words.append(word)
            _text = None

        def remove(word):
            _words.remove(word)  # high: KEY502 _words

        def text():
            global _text
            if _text is None:
                _text = " ".join(_words)
            return _text
    """
    checked = Program(tmp_path, text)
    checked.assert_marks()
    checked.assert_fix_mends("add('a'); add('b'); text(); remove('b'); assert text() == 'a'")


CLOCK = """
    class Machine:
        def __init__(self):
            self._builds, self._checked, self.checks = 0, None, []
            self.build()

        def build(self):
            self._builds += 1
            self._traces = 0

        def trace(self):
            self._traces += 1

        def step(self, state):
            now = {stamp}
            if self._checked == now:
                return
            self.checks.append(state)
            self._checked = now
"""


@pytest.mark.parametrize(("held", "missing"), [("self._builds", "self._traces"), ("self._traces", "self._builds")])
def test_half_of_a_clock(tmp_path, held, missing):
    checked = Program(tmp_path, CLOCK.format(stamp=held))
    assert [(each.code, each.missing) for each in checked.findings()] == [("KEY502", (missing,))]
    script = """
        machine = Machine()
        for number, event in enumerate((machine.build, machine.build, machine.trace)):
            event(), machine.step(number), machine.step(number)
        assert machine.checks == [0, 1, 2]
    """
    checked.assert_fix_mends(script)


def test_whole_clock(tmp_path):
    assert Program(tmp_path, CLOCK.format(stamp="self._builds, self._traces")).findings() == []


def test_a_whole_clock_needs_no_other_counter_that_restarts_with_it(tmp_path):
    text = CLOCK.format(stamp="self._builds, self._traces").replace(
        "self._traces = 0", "self._traces = self._scans = 0"
    )
    assert Program(tmp_path, text + "\n        def scan(self):\n            self._scans += 1\n").findings() == []


def test_no_reset_is_offered_for_a_slot_that_also_holds_given_values(tmp_path):
    checked = words(tmp_path, LAZY + method("rename(self, text)", "self._text = text"))
    assert [each.fix for each in checked.findings()] == [None]


def test_stamp_that_lacks_the_counter_of_a_change(tmp_path):
    text = """
        class Grid:
            def __init__(self):
                self.rows, self.columns = [1], [1]
                self._row_edits = self._column_edits = 0
                self._seen = None

            def add_row(self):
                self.rows.append(1)
                self._row_edits += 1

            def add_column(self):
                self.columns.append(1)
                self._column_edits += 1

            def size(self):
                if self._seen != self._row_edits:  # high: KEY502 self._column_edits
                    self._size = len(self.rows) * len(self.columns)
                    self._seen = self._row_edits
                return self._size
    """
    checked = Program(tmp_path, text)
    checked.assert_marks()
    checked.assert_fix_mends("grid = Grid(); grid.size(); grid.add_column(); assert grid.size() == 2")


def test_flag_that_outlives_what_it_set_up(tmp_path):
    text = """
        class Client:
            def __init__(self):
                self._resolved = False

            def server(self):
                if not self._resolved:  # low: KEY502 self._server
                    self._server = object()
                    self._resolved = True
                return self._server

            def close(self):
                self._server = None
    """
    checked = Program(tmp_path, text)
    checked.assert_marks()
    checked.assert_fix_mends("c = Client(); c.server(); c.close(); assert c.server() is c.server() is not None")


def test_input_that_outside_code_assigns_to(tmp_path):
    text = """
        class Array:
            def keys(self):
                if self._keys is None:  # low: KEY502 self.name
                    self._keys = [(self.name, index) for index in range(self.size)]
                return self._keys

        def rename(array, name):
            array.name = name
            array._keys = None
    """
    Program(tmp_path, text).assert_marks()


def test_one_finding_where_most_methods_leave_the_store_alone(tmp_path):
    more = "".join(method(f"put{number}(self, word)", "self._words.append(word)") for number in range(8))
    assert [each.scope for each in words(tmp_path, LAZY + more).findings()] == ["Words.text"]


def test_a_slot_that_callers_also_set_is_not_reset(tmp_path):
    (finding,) = words(tmp_path, LAZY + method("rename(self, text)", "self._text = text"), reset="").findings()
    assert (finding.confidence, finding.fix) == ("low", None)


def test_table_that_outlasts_the_turns_of_a_loop(tmp_path):
    text = """
        class Parser:
            def parse(self, sources):
                for source in sources:
                    self.folder = source.folder
                    yield [self.resolve(name) for name in source.names]

            def resolve(self, name):
                if name not in self._resolved:  # low: KEY502 self.folder
                    self._resolved[name] = f"{self.folder}/{name}"
                return self._resolved[name]
    """
    Program(tmp_path, text).assert_marks()


LAYER = """
    import functools
    from torch import nn

    class Positions(nn.Module):
        def __init__(self):
            self.layer = nn.{layer}

        @functools.lru_cache
        def forward(self, places):
            return self.layer(places)
"""


def test_learned_weights(tmp_path):
    (finding,) = Program(tmp_path, LAYER.format(layer="Embedding(8, 8)")).findings()
    assert (finding.code, finding.confidence, finding.missing, finding.fix) == ("KEY502", "high", ("self.layer",), None)


def test_learned_weights_are_no_default_finding_where_something_resets_the_store(tmp_path):
    text = LAYER.format(layer="Linear(8, 8)") + "\n        def train(self):\n            self.forward.cache_clear()\n"
    assert "high" not in [each.confidence for each in Program(tmp_path, text).findings()]


def test_layer_without_weights(tmp_path):
    assert Program(tmp_path, LAYER.format(layer="ReLU()")).findings() == []


def method(name, *lines):
    return f"\n    def {name}:\n" + textwrap.indent("\n".join(lines), " " * 8) + "\n"


CHANGE = "self._words.remove(word)"
QUIET = {
    "resets": {"change": f"{CHANGE}; self._text = None"},
    "resets first": {"change": f"self._text = None; {CHANGE}"},
    "resets through a helper": {"memo": LAZY + HELPER, "change": f"{CHANGE}; self._forget()"},
    "recomputes": {"change": f"{CHANGE}; self._text = ' '.join(self._words)"},
    "base class may reset": {"change": f"{CHANGE}; self._invalidate_caches()"},
    "goes through the sibling": {"change": "self.add('-' + word)"},
    "changes a copy": {"change": f"self = self.fresh_copy(); {CHANGE}"},
    "looks at the store itself": {"change": f"{CHANGE}\n        if self._text: self.patch(word)"},
    "changes something else": {"change": "self.removed = word"},
    "changes another field": {"change": "self._words.owner = word"},
    "caller resets": {
        "memo": LAZY + method("_take(self, word)", CHANGE),
        "change": "self._take(word); self._text = None",
    },
    "hook resets": {
        "memo": LAZY + method("__setattr__(self, name, value)", "vars(self).update({'_text': None, name: value})"),
        "change": "self._words = [word]",
    },
    "decorator resets": {"memo": LAZY + "\n    @invalidates" + method("drop(self, word)", CHANGE), "change": "pass"},
    "only while constructing": {
        "memo": LAZY + method("_fill(self)", "self._words.append('a')"),
        "start": "self._text = None; self._fill()",
        "change": "pass",
    },
    "winds up": {"memo": LAZY + method("close(self)", "self._words = None"), "change": "pass"},
    "holds the list itself": {"memo": LAZY.replace('" ".join(self._words)', "self._words"), "reset": ""},
    "input is itself filled lazily": {
        "memo": CACHED + method("load(self)", "if not self._words:", "    self._words = ['a']"),
        "reset": "self.__dict__.clear()",
        "change": "pass",
    },
}


@pytest.mark.parametrize("name", QUIET)
def test_stays_quiet(tmp_path, name):
    assert words(tmp_path, **QUIET[name]).findings() == []
