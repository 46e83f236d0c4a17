"""Each proof, doubt and purpose on a small program that shows it, as `keylint sites` reports it."""

import pytest
from analysis.evidence_support import ON_DISK, SHARED, flag, judged, memo, slot
from rule_support import Program

from keylint.config.conventions import CacheClass, CacheDecorator, CacheHelper, Conventions

CASES = {
    "high checked-once": (flag("_checked", "if not rows:\n    raise ValueError", "self.rows = rows"), "rows"),
    "high built-key, one name of an unpacking": (
        memo("get(text)", "make(a, b, c)", "(a, b)", "a, b, c = parse(text)"),
        "c",
    ),
    "high built-key, in the key on one branch only": (
        memo(
            "get(item, lang=None, local=True)",
            "make(item, lang, local)",
            "(item, lang)",
            "if local and lang is None:\n    lang = current()",
        ),
        "local",
    ),
    "high built-key, dropped by the key's maker": (
        memo("get(a, b)", "make(a, b)", "key", "key = name(a, b)", top="def name(a, b):\n    return a"),
        "b",
    ),
    "high cut-short": (memo("get(secret)", "login(secret)", "secret[:8]"), "secret"),
    "high direct-operand, of an instance": (SHARED.format(keyed="kind", zone="zone"), "self.zone"),
    "low replay": (memo("get(shop, idempotency_key, amount)", "pay(amount)", "(shop, idempotency_key)"), "amount"),
    "low by-id": (memo("get(item, size)", "measure(item, size)", "(id(item), size)"), "item"),
    "low fetched": (
        "def get(folder):\n    mark = folder / '.done'\n    if mark.exists():\n        return\n"
        "    download(folder)\n    index((folder / 'list').read_text())\n    mark.touch()",
        "folder / 'list'",
    ),
    "low case-folded": (memo("get(item, size)", "make(item, size)", "(item.lower(), size)"), "item"),
    "low not-seen-to-vary": (memo("get(item)", "make(item, os.getenv('MODE'))", top="import os"), "MODE"),
    "accepted unlikely": (memo("get(TABLE, item, timeout, size)", "make(item, timeout, size)"), "timeout"),
    "accepted registry, a singleton": (slot("__new__(self, *args)", "make(*args)"), "args"),
    "accepted registry, by a class method": (
        "class App:\n @classmethod\n def get(cls, size=1):\n"
        "  if cls.one is None:\n   cls.one = cls(size)\n  return cls.one",
        "size",
    ),
    "accepted registry, whose entry is only compared": (
        memo("get(item, size)", "make(size)", after="if TABLE[item] != size:\n    warn()"),
        "size",
    ),
    "accepted registry, whose entry is not used": (memo("put(item, size)", "make(size)", after=""), "size"),
    "accepted builder": (memo("put(item, size)", "Box(size)", after="TABLE[item].append(size)"), "size"),
    "accepted state": (flag("started", "self.job = start(rows)", "tell(self.job)"), "rows"),
    "accepted first-time-effect": (flag("_has_head", "write_head(rows)", "write(rows)"), "rows"),
    "accepted throttle": (
        ON_DISK.format(condition="", hit="sys.exit(1)\n        return")
        .replace("\n        return", "")
        .replace("    path.write", "    else:\n        path.write"),
        "style",
    ),
    "accepted stored-as-is": (memo("get(item, value)", "value"), "value"),
    "accepted judged-at-callers": (memo("get(item, build)", "build(item)"), "build"),
    "accepted reaches-no-result": (
        memo("get(item, note)", "make(item, note)", top="def make(item, note):\n    send(note)\n    return [item]"),
        "note",
    ),
    "accepted pinned-by-test": (
        memo("get(item, pin=None)", "make(item, pin)", before="if pin is not None:\n    return make(item, pin)"),
        "pin",
    ),
    "accepted pinned-by-test, through a local": (
        memo("get(item, pin=None)", "make(item, pin)", before="plain = pin is None\nif not plain:\n    return 0"),
        "pin",
    ),
    "accepted pinned-by-test, where there is a key at all": (
        memo("get(item, pin=None)", "make(item, pin)", "key", "key = (item,) if pin is None else None"),
        "pin",
    ),
    "accepted switches-lookup": (
        memo("get(item, live=False)", "make(item, live)", test="live or item not in TABLE"),
        "live",
    ),
    "accepted validated-on-hit": (
        memo("get(item, digits)", "make(item, digits)", test="item not in TABLE or TABLE[item].digits < digits"),
        "digits",
    ),
    "accepted identified": (memo("get(user)", "greet(user.title)", "user.id"), "user.title"),
    "accepted shortened-digest": (memo("get(file_hash)", "fetch(file_hash)", "file_hash[:16]"), "file_hash"),
    "accepted identity-is-pinned": (memo("get(item)", "(item, measure(item))", "id(item)"), "item"),
    "accepted identity-is-pinned, by a closure": (memo("get(item)", "wrap(lambda: item.size)", "id(item)"), "item"),
    "accepted same-in-every-instance": (SHARED.format(keyed="kind", zone="Parser()"), "self.zone"),
    "accepted follows-from-key": (SHARED.format(keyed="kind", zone="zone_of(name)"), "self.zone"),
}


@pytest.mark.parametrize("title", CASES)
def test_evidence(title, tmp_path):
    expected, piece = title.partition(",")[0].split()
    found = judged(tmp_path, *CASES[title])
    assert (found.verdict, f"({piece})" in " ".join(found.reasons)) == (expected, True), found.reasons


NOT_MEMOS = {
    "an update": memo("get(item, n)", "grow(TABLE[item], n)", test="item in TABLE"),
    "a refused duplicate": memo("get(item, n)", "make(n)", before="if item in TABLE:\n    raise KeyError", test="True"),
    "a local path or a download": """
        import os
        def f(source, revision=None):
            if os.path.isfile(source):
                return source
            return download(source, revision=revision)
    """,
    "a helper that is a memo itself": """
        LOCKS = {}
        def lock_for(name):
            if name not in LOCKS:
                LOCKS[name] = Lock()
            return LOCKS[name]
        def f(name, size):
            if lock_for(name):
                return None
            return make(size)
    """,
    "a flag that a cache holds": """
        def f(cache_flags, rows, size=1):
            if cache_flags.get("fast"):
                return quick(rows)
            return slow(rows, size)
    """,
    "the interpreter's modules": """
        import sys
        def f(name, source=None):
            if name not in sys.modules:
                sys.modules[name] = build(name, source)
            return sys.modules[name]
    """,
    "state that only a callback reads": """
        class Panel:
            def __init__(self):
                self.rows, self._button = [], None
            def add(self, row):
                self.rows.append(row)
            def button(self):
                if self._button is None:
                    self._button = Button(on_click=lambda: show(self.rows))
                return self._button
    """,
    "a descriptor that says it stores nothing": """
        class Panel:
            def __init__(self):
                self.rows = []
            def add(self, row):
                self.rows.append(row)
            @non_memoized_property
            def size(self):
                return len(self.rows)
    """,
    "two assignments in one statement": """
        STATE = {}
        def is_paused(path):
            global seen
            if path in STATE:
                return STATE[path]
            seen, STATE[path] = other(path, seen), load(path)
            return STATE[path]
    """,
    "a key that is None where nothing is cached": memo(
        "get(a, b)", "make(a, b)", "key", "key = name(a, b) if ON else None"
    ),
    "every field of a record": memo(
        "get(at: Point)", "make(at)", "(at.x, at.y)", top="class Point(NamedTuple):\n    x: int\n    y: int"
    ),
    "a key made from all the locals": memo("get(a, b)", "make(a, b)", "key", "key = digest(locals())"),
    "a derived value that is keyed whole": memo("get(text)", "make(size)", "size", "size = len(text)"),
    "a default from another argument": memo("get(a=None, b=1)", "make(a)", "a", "if a is None:\n    a = guess(b)"),
    "an option added to the key when set": memo(
        "get(a, loud: bool)", "make(a, loud)", "key", "key = a\nif loud:\n    key += '!'"
    ),
}


LOUD = {
    "get or setdefault": """
        TABLE = {}
        def get(item, style):
            found = TABLE.get(item) or TABLE.setdefault(item, make(item, style))  # high: KEY201 style
            return found
    """,
    "looked up by a helper": """
        CACHE = {}
        def load(name):
            return CACHE.get(("page", name))
        def get(name, style):
            if page := load(name):  # high: KEY201 style
                return page
            CACHE["page", name] = page = make(name, style)
            return page
    """,
    "a writer that saves the cached object itself": """
        import json
        from functools import cache
        @cache  # low: KEY402 path
        def load(path):
            return json.loads(path.read_text())
        def put(path, name, value):
            data = load(path)
            data[name] = value
            path.write_text(json.dumps(data))
    """,
    "a converted download": """
        def corpus(source):
            table = source.with_suffix(".csv")  # low: KEY401 source
            if not table.exists():
                download_all()
                table.write_text(convert(source.read_text()))
            return table
    """,
    "filled by a closure": """
        TABLE = {}
        def get(item, style):
            key = (item,)  # high: KEY201 style
            def fill():
                TABLE[key] = make(item, style)
            if key not in TABLE:
                fill()
            return TABLE[key]
    """,
    "a part of the key is clobbered by a loop": """
        TABLE = {}
        def get(text, method):
            if (text, method) in TABLE:
                return TABLE[text, method]
            rows = search(text, method)
            for row in rows:
                method = "exact" if row.exact else "fuzzy"
                method = "keyword"
            TABLE[text, method] = rows  # high: KEY204 method
            return rows
    """,
    "the key's maker cuts an argument on one path": """
        TABLE = {}
        def name(function, args):
            if is_method(function):
                args = args[1:]
            return function, args
        def get(function, args):
            key = name(function, args)  # high: KEY206 args
            if key not in TABLE:
                TABLE[key] = run(function, args)
            return TABLE[key]
    """,
    "filled by other code": """
        from registry import KERNEL_CACHE
        def get(function, scale):
            key = (function, "apply")  # high: KEY201 scale
            if key in KERNEL_CACHE:
                return KERNEL_CACHE[key]
            return lambda rows: function(rows) * scale
    """,
    "a helper that is handed key and work": """
        TABLE = {}
        def _remember(key, build):
            if key not in TABLE:
                TABLE[key] = build()
            return TABLE[key]
        def get(item, size, style):
            return _remember((item, size), lambda: make(item, size, style))  # high: KEY201 style
    """,
}


@pytest.mark.parametrize("title", LOUD)
def test_is_reported(title, tmp_path):
    Program(tmp_path, LOUD[title]).assert_marks()


def test_ambient_state_behind_an_imported_function(tmp_path):
    locales = "_now = 'en'\ndef switch(to):\n    global _now\n    _now = to\ndef language():\n    return _now"
    program = memo("get(item)", "make(item, language())", top="from locales import language")
    assert judged(tmp_path, program, "_now", locales=locales).verdict == "high"


@pytest.mark.parametrize("title", NOT_MEMOS)
def test_nothing_is_reported(title, tmp_path):
    assert Program(tmp_path, NOT_MEMOS[title]).findings() == []


def test_a_setting_names_parameters_that_never_belong_in_a_key(tmp_path):
    program = memo("get(item, style='a')", "make(item, style)")
    assert judged(tmp_path, program, "style", Conventions(never_in_key=frozenset({"style"}))).verdict == "accepted"


def test_a_setting_names_a_cache_class(tmp_path):
    shelf = "class Shelf:\n    def peek(self, key): ...\n    def stow(self, days, key, value): ..."
    program = """
        from shelves import Shelf
        SHELF = Shelf()
        def get(item, style, days):
            found = SHELF.peek(item)
            if found is None:
                found = make(item, style)
                SHELF.stow(days, item, found)
            return found
    """
    conventions = Conventions((CacheClass("shelves.Shelf", ("peek(key)",), ("stow(days, key, value)",)),))
    assert Program(tmp_path, program, shelves=shelf).findings() == []
    (finding,) = Program(tmp_path, program, conventions, shelves=shelf).findings()
    assert (finding.confidence, finding.missing) == ("high", ("style",))


def test_a_setting_names_a_cache_decorator(tmp_path):
    program = """
        from tools import keep
        @keep(by=lambda item, style, size: item, but=["size"])
        def get(item, style, size):
            return make(item, style, size)
    """
    conventions = Conventions(cache_decorators=(CacheDecorator("tools.keep", "by", "but"),))
    assert Program(tmp_path, program).findings() == []
    (finding,) = Program(tmp_path, program, conventions).findings()
    assert (finding.code, finding.missing) == ("KEY205", ("style",))


@pytest.mark.parametrize(("value", "given"), [("value", "lambda: make(item, style)"), ("*value", "make, item, style")])
def test_a_setting_names_a_cache_helper(value, given, tmp_path):
    program = f"from tools import keep\ndef get(item, style):\n    return keep(60, ('page', item), {given})"
    conventions = Conventions(cache_helpers=(CacheHelper("tools.keep", f"keep(seconds, key, {value})"),))
    assert Program(tmp_path, program).findings() == []
    (finding,) = Program(tmp_path, program, conventions).findings()
    assert (finding.confidence, finding.missing) == ("high", ("style",))
