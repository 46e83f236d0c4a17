"""Each feature of the verdict model, on a program that shows it and a near one that does not."""

import pytest
from analysis.evidence_support import ON_DISK, judged, memo, slot

from keylint.analysis.verdict.model import FEATURES

PLAIN = memo("get(item, style)", "make(item, style)")
LAZY = "get(self)", "make(self.own)"
MUTATED = slot(*LAZY, more="def step(self):\n    self.own = other()")
READ_BACK = ON_DISK.format(condition="", hit="return path.read_text()")
SETTING = "LANG = 'en'\ndef switch(to):\n    global LANG\n    LANG = to"
FILED = (
    "class Owner:\n  def __init__(self, folder, zone):\n    self.folder, self.zone = folder, zone\n"
    "  def get(self, item):\n    path = {} / item\n    if path.exists():\n      return path.read_text()\n"
    "    path.write_text(make(item, self.zone))"
)
RESUMED = """
def run(task):
    out, source = RUNS / task, TASKS / task
    if out.exists():
        return out.read_text()
    {}
    out.write_text(solve(source.read_text()))
"""
ON_SELF = """
class Owner:
    def __init__(self):
        self.table = {}
    def get(self, item, style):
        if item not in self.table:
            self.table[item] = make(item, style)
        return self.table[item]
"""


def with_change(more):
    return slot(*LAZY, more=more)


# The input's name, a program that has the feature, and one that lacks it.
PROGRAMS = {
    "built-key": ("style", memo("get(item, size, style)", "make(item, size, style)", "(item, size)"), PLAIN),
    "named-cache": ("style", PLAIN.replace("TABLE", "CACHE"), PLAIN),
    "store-on-instance": ("style", ON_SELF, PLAIN),
    "store-passed-in": ("style", memo("get(TABLE, item, style)", "make(item, style)"), PLAIN),
    "key-passed-in": ("style", memo("get(cache_key, style)", "make(style)", "cache_key"), PLAIN),
    "entry-not-used": ("style", memo("get(item, style)", "make(style)", after="").replace("TABLE", "CACHE"), PLAIN),
    "file-left-alone": ("style", ON_DISK.format(condition="", hit="return"), READ_BACK),
    "first-caller-wins": ("style", memo("get(item, style)", "Semaphore(style)"), PLAIN),
    "conditional-lookup": (
        "style",
        PLAIN.replace("    if item not in TABLE:\n    ", "    if item:\n      if item not in TABLE:\n    "),
        PLAIN,
    ),
    "entry-is-checked": (
        "style",
        memo("get(item, style, size)", "make(style)", test="item not in TABLE or TABLE[item].size != size"),
        PLAIN,
    ),
    "entries-expire": (
        "self.own",
        MUTATED.replace("self._kept is None", "self._kept is None or time() > DEADLINE"),
        MUTATED,
    ),
    "whole-object": ("style", memo("get(item, style: Style)", "make(item, style)"), PLAIN),
    "direct-operand": ("style", PLAIN, memo("get(item, style)", "make(item) if style else other(item)")),
    "applied-on-hit": ("style", memo("get(item, style)", "make(style)", after="return TABLE[item].to(style)"), PLAIN),
    "callers-agree": (
        "style",
        PLAIN + "def use(item):\n    return get(item, style_of(item))",
        PLAIN + "def use(item, style):\n    return get(item, style)",
    ),
    "only-omission": (
        "style",
        memo("get(item, style, timeout)", "make(item, style, timeout)"),
        memo("get(item, style, size)", "make(item, style, size)"),
    ),
    "keys-the-rest": (
        "style",
        memo("get(item, style, verbose)", "make(item, style)"),
        memo("get(item, style, size)", "make(item, style)"),
    ),
    "cut-short": ("text", memo("get(text)", "make(text)", "text[:8]"), memo("get(text)", "make(text)", "round(text)")),
    "own-location": ("self.zone", FILED.format("self.folder"), FILED.format("OUT")),
    "read-directly": ("self.own", MUTATED, MUTATED.replace("make(self.own)", "make() if self.own else other()")),
    "read-far-away": (
        "self.own",
        MUTATED.replace("make(self.own)", "self.a()")
        + "    def a(self):\n        return self.b()\n    def b(self):\n        return make(self.own)",
        MUTATED,
    ),
    "seen-to-change": (
        "LANG",
        memo("get(item)", "make(item, LANG)", top=SETTING),
        memo("get(item)", "make(item, os.getenv('LANG'))", top="import os"),
    ),
    "takes-nothing": (
        "LANG",
        "import functools, os\n@functools.cache\ndef get():\n    return make(os.getenv('LANG'))",
        "import functools, os\n@functools.cache\ndef get(item):\n    return make(item, os.getenv('LANG'))",
    ),
    "set-by-caller": ("self.own", with_change("def step(self, own):\n    self.own = own"), MUTATED),
    "has-a-setter": ("self.own", MUTATED.replace("def step", "def switch"), MUTATED),
    "assignable": (
        "self.own",
        with_change("@size.setter\ndef size(self, own):\n    self.own = own"),
        with_change("def set_size(self, own):\n    self.own = own"),
    ),
    "reset-elsewhere": (
        "self.own",
        MUTATED + "    def put(self, own):\n        self.own = own\n        self._kept = None",
        MUTATED,
    ),
    "entries-kept-up": (
        "self.own",
        with_change("def step(self):\n    self.own = other()\n    retune(self._kept)"),
        MUTATED,
    ),
    "fixed-path": (
        "source",
        memo("get(item)", "make(item, source.read_text())", before="source = Path('rules.txt')"),
        memo("get(item)", "make(item, source.read_text())", before="source = Path(item)"),
    ),
    "made-on-the-way": ("source", RESUMED.format("prepare(task, source)"), RESUMED.format("")),
    "how-not-what": ("timeout", PLAIN.replace("style", "timeout"), None),
    "mostly-how": ("depth", PLAIN.replace("style", "depth"), None),
    "variant": ("dtype", PLAIN.replace("style", "dtype"), None),
    "connection": ("session", PLAIN.replace("style", "session"), None),
    "keyed-by-identifier": (
        "page.title",
        memo("get(page)", "make(page.title)", "page.slug"),
        memo("get(page)", "make(page.title)", "page.height"),
    ),
}


@pytest.mark.parametrize("feature", FEATURES)
def test_a_feature_tells_two_programs_apart(feature, tmp_path):
    name, having, lacking = PROGRAMS[feature]
    assert feature in judged(tmp_path, having, name).features
    # A word is told from a neutral one.
    name, lacking = (name, lacking) if lacking else ("other", having.replace(name, "other"))
    without = judged(tmp_path, lacking, name)
    assert "base-rate" in without.reasons[0] and feature not in without.features


def test_a_memo_alone_does_not_show_that_an_input_matters(tmp_path):
    text = memo("get(item, size, odd, even)", "make(item) if odd else other(size, even)", "(item, size)")
    found = judged(tmp_path, text.replace("TABLE", "CACHE"), "odd")
    assert (found.verdict, set(found.features)) == ("low", {"built-key", "named-cache"})


def test_a_word_does_not_overrule_a_setter(tmp_path):
    text = with_change("@timeout.setter\ndef timeout(self, own):\n    self.own = own").replace("own", "_timeout")
    found = judged(tmp_path, text, "self._timeout")
    assert (found.verdict, "how-not-what" in found.features) == ("high", True)
