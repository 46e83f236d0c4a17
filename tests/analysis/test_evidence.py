"""Each piece of evidence on a small program that shows it, as `keylint sites` reports it."""

import textwrap

import pytest
from rule_support import Program

from keylint.config.conventions import CacheClass, CacheDecorator, Conventions
from keylint.engine.analyzer import Analyzer
from keylint.source.text import Source


def verdict(folder, text, name, conventions=None, **others):
    program = Program(folder, text, conventions, **others)
    sites = Analyzer().check(Source.read(program.paths[0]), program.conventions, wants_sites=True).sites
    (found,) = [omission for site in sites for omission in site.omitted if omission.name == name]
    shown = {finding.confidence for finding in program.findings() if name in finding.missing}
    assert shown == {found.verdict} - {"accepted"}
    return found.verdict, " ".join(found.reasons)


def memo(signature, value, key="item", before="", after="return TABLE[{key}]", test="{key} not in TABLE", top=""):
    lines = [before, f"if {test}:", f"    TABLE[{{key}}] = {value}", after]
    body = "\n".join(lines).replace("{key}", key)
    return f"{top}\nTABLE = {{}}\ndef {signature}:\n{textwrap.indent(body, '    ')}\n"


def slot(signature, value, after="return self._kept", test="self._kept is None", more=""):
    body = f"if {test}:\n    self._kept = {value}\n{after}"
    methods = f"def __init__(self, own):\n    self._kept = None\n    self.own = own\ndef {signature}:\n"
    return "class Owner:\n" + textwrap.indent(methods + textwrap.indent(body, "    ") + f"\n{more}\n", "    ")


def flag(name, work, after):
    body = f"if not self.{name}:\n{textwrap.indent(work, '    ')}\n    self.{name} = True\n{after}"
    methods = f"def __init__(self):\n    self.{name} = False\ndef take(self, rows):\n{textwrap.indent(body, '    ')}"
    return "class Owner:\n" + textwrap.indent(methods, "    ")


SHARED = """
class Owner:
    table = {{}}

    def __init__(self, name, zone):
        self.{keyed} = name
        self.zone = {zone}

    def get(self, item):
        key = (self.{keyed}, item)
        if key not in self.table:
            self.table[key] = make(item, self.zone)
        return self.table[key]
"""
ON_DISK = """
def export(item, style="plain", overwrite=False):
    path = OUT / f"{{item}}.txt"
    if path.exists(){condition}:
        {hit}
    path.write_text(make(item, style))
"""

CASES = {
    "high is-optional": (memo("get(item, style='a')", "make(item, style)"), "style"),
    "high returns-entry": (memo("get(item, style)", "make(item, style)"), "style"),
    "high is-an-account": (memo("get(item, tenant)", "make(item, tenant)"), "tenant"),
    "high key-lists-parts": (memo("_get(item, size, style)", "make(item, size, style)", "(item, size)"), "style"),
    "high skips-only-the-read": (
        memo("get(item, pin=None)", "make(item, pin)", test="pin is not None or item not in TABLE"),
        "pin",
    ),
    "high dropped-by-builder": (
        memo("get(a, b)", "make(a, b)", "key", "key = name(a, b)", top="def name(a, b):\n    return a"),
        "b",
    ),
    "high is-optional, in the key on one branch only": (
        memo(
            "get(item, lang=None, local=True)",
            "make(item, lang, local)",
            "(item, lang)",
            "if local and lang is None:\n    lang = current()",
        ),
        "local",
    ),
    "high key-lists-parts, one name of an unpacking": (
        memo("get(text)", "make(a, b, c)", "(a, b)", "a, b, c = parse(text)"),
        "c",
    ),
    "high key-lists-parts, some of the keywords": (
        memo("get(item, **named)", "make(item, **named)", "(item, named.get('name'))"),
        "named",
    ),
    "high truncated": (memo("get(secret)", "login(secret)", "secret[:8]"), "secret"),
    "high identity-is-reused": (memo("get(item)", "measure(item)", "id(item)"), "item"),
    "high chosen-by-caller": (SHARED.format(keyed="kind", zone="zone"), "self.zone"),
    "high checked-once": (flag("_checked", "if not rows:\n    raise ValueError", "self.rows = rows"), "rows"),
    "high returns-entry, a choice among an enum's members": (
        "from enum import Enum\nclass Palette(Enum):\n    LOW = 1\n"
        + slot("_codes(self, palette: Palette)", "make(palette)"),
        "palette",
    ),
    "low required-of-private": (memo("_get(item, style)", "make(item, style)"), "style"),
    "low required-object": (memo("get(item, page: Page)", "make(item, page)"), "page"),
    "low is-a-handle": (memo("get(item, session=None)", "make(item, session)"), "session"),
    "low mostly-how": (memo("get(item, depth=0)", "make(item, depth)"), "depth"),
    "low only-authenticates": (memo("get(item, api_key=None)", "probe(item, api_key)"), "api_key"),
    "high is-an-account, for a client": (memo("get(item, api_key)", "Client(item, api_key)"), "api_key"),
    "low is-a-work-folder": (memo("get(item, cache_dir=None)", "make(item, cache_dir)"), "cache_dir"),
    "low many-left-out": (memo("get(item, a, b, c)", "make(item, a, b, c)"), "a"),
    "low configures-once": (slot("_get(self, uri=None)", "make(uri)"), "uri"),
    "low get-or-create": (memo("get_or_make(item, size)", "make(item, size)"), "size"),
    "low comes-with-the-object": (memo("get(node, kids)", "(node, make(kids))", "id(node)"), "kids"),
    "accepted singleton": (slot("__new__(self, *args)", "make(*args)"), "args"),
    "high returns-entry, sorting is work": (memo("get(item, tags)", "sorted(tags)"), "tags"),
    "low required-and-untyped": (memo("get(item, page)", "make(item, page)", before="step()\n" * 8), "page"),
    "low derived-by-callers": (
        memo("get(path, short)", "make(path, short)", "path")
        + "def use(path):\n    return list(get(path, shorten(path)))",
        "short",
    ),
    "low store-of-a-batch": (
        memo("get(item, deep=False, TABLE=None)", "[get(kid, deep, TABLE) for kid in item], deep"),
        "deep",
    ),
    "low keyed-where-used": (
        memo("get(item, near=None)", "make(item, near)", "key", "key = (item,)\nif MODE:\n    key = (item, near)"),
        "near",
    ),
    "low compares-state": (
        "class View:\n def sort(self, by, up=True):\n  if self.by != by:\n   self.by = by\n   redo(by, up)",
        "up",
    ),
    "low keywords-of-private": (memo("_get(item, **named)", "make(item, **named)"), "named"),
    "high returns-entry, a private function that a public one hands a user's choice": (
        memo("_get(item, size: int)", "make(item, size)") + "def draw(items, size):\n    return _get(items[0], size)",
        "size",
    ),
    "low required-and-untyped, an object beside its id": (
        memo("get(font_id, spec)", "make(spec)", "font_id", "check(spec.kind)"),
        "spec",
    ),
    "low more-than-a-getter": (slot("get(self, size=1)", "make(size)", after="return wrap(self._kept)"), "size"),
    "low identity-may-be-held": (memo("get(item)", "Wrapper(item)", "id(item)"), "item"),
    "low names-known-to-callers": (memo("_get(kind)", "fields(kind)", "kind.__name__"), "kind"),
    "low working-state": (SHARED.format(keyed="kind", zone="self.connect()"), "self.zone"),
    "low changed-in-passing": (
        slot(
            "get(self)", "make(self.own)", more="def dispatch(self, own):\n    self.own = own\n    super().dispatch()"
        ),
        "self.own",
    ),
    "low is-a-callable": (memo("get(item, miss_fn)", "Loader(miss_fn)"), "miss_fn"),
    "low records-arguments": (slot("get(self, a: int, b: int, c: int)", "{'a': a, 'b': b, 'c': c}"), "a"),
    "accepted singleton, by a class method": (
        "class App:\n @classmethod\n def get(cls, size=1):\n"
        "  if cls.one is None:\n   cls.one = cls(size)\n  return cls.one",
        "size",
    ),
    "accepted entry-unused, but for a comparison": (
        memo("get(item, size)", "make(size)", after="if TABLE[item] != size:\n    warn()"),
        "size",
    ),
    "low is-a-label": (memo("get(item, doc=None)", "make(item, doc)"), "doc"),
    "low is-a-permission": (memo("get(item, allow_remote=False)", "make(item, allow_remote)"), "allow_remote"),
    "low is-internal": (memo("get(item, _parent_size=0)", "make(item, _parent_size)"), "_parent_size"),
    "low applied-on-hit": (
        memo("get(item, unit='m')", "make(item, unit)", after="return TABLE[item].to(unit)"),
        "unit",
    ),
    "low defaults-to-key": (
        memo("get(item, kind=None)", "make(item, kind)", before="if kind is None:\n    kind = kind_of(item)"),
        "kind",
    ),
    "low key-passed-in": (memo("get(cache_key, style='a')", "make(style)", "cache_key"), "style"),
    "low registers": (memo("register(item, style='a')", "make(item, style)"), "style"),
    "low shares-state": (memo("get(item, size=1)", "Semaphore(size)"), "size"),
    "low store-passed-in": (memo("get(TABLE, item, style)", "make(item, style)"), "style"),
    "low passed-whole": (memo("get(box)", "make(box)", "(box.width, box.height)"), "box"),
    "low keyed-by-name": (memo("get(box)", "make(box.width)", "box.name"), "box.width"),
    "low neighbours-not-listed": (memo("get(box)", "make(box.width)", "box.height"), "box.width"),
    "low instance-identified": (SHARED.format(keyed="alias", zone="zone"), "self.zone"),
    "low fixed-by-callers": (
        slot("_get(self, size=1)", "make(size)", more="def use(self):\n    return self._get(self.own)"),
        "size",
    ),
    "low slot-is-settable": (
        slot("get(self, size=1)", "make(size)", more="def put(self, v):\n    self._kept = v"),
        "size",
    ),
    "low redone-otherwise": (slot("get(self, size=1)", "make(size)", test="self._kept is None or self.own"), "size"),
    "low file-may-be-no-cache": (ON_DISK.format(condition="", hit="return"), "style"),
    "accepted how-not-what": (memo("get(item, timeout=1)", "make(item, timeout)"), "timeout"),
    "accepted stored-as-is": (memo("get(item, value)", "value"), "value"),
    "accepted is-the-work": (memo("get(item, build)", "build(item)"), "build"),
    "accepted only-receives": (memo("get(item, shop)", "shop.find(item)"), "shop"),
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
    "accepted switches-lookup": (
        memo("get(item, live=False)", "make(item, live)", test="live or item not in TABLE"),
        "live",
    ),
    "accepted validated-on-hit": (
        memo("get(item, digits)", "make(item, digits)", test="item not in TABLE or TABLE[item].digits < digits"),
        "digits",
    ),
    "accepted keyed-by-identifier": (memo("get(user)", "greet(user.title)", "user.id"), "user.title"),
    "accepted identity-is-pinned": (memo("get(item)", "(item, measure(item))", "id(item)"), "item"),
    "accepted identity-is-pinned, by a closure": (memo("get(item)", "wrap(lambda: item.size)", "id(item)"), "item"),
    "accepted same-in-every-instance": (SHARED.format(keyed="kind", zone="Parser()"), "self.zone"),
    "accepted follows-from-key": (SHARED.format(keyed="kind", zone="zone_of(name)"), "self.zone"),
    "accepted entry-unused": (memo("put(item, size)", "make(size)", after=""), "size"),
    "accepted accumulates": (memo("put(item, size)", "Box(size)", after="TABLE[item].append(size)"), "size"),
    "accepted once-by-name": (slot("run_once(self, size)", "make(size)"), "size"),
    "accepted sets-up-owner": (slot("step(self, seed)", "make(seed)", after="self._kept.advance()"), "seed"),
    "accepted lifecycle-flag": (flag("started", "self.job = start(rows)", "return self.job"), "rows"),
    "accepted first-time-effect": (flag("_has_head", "write_head(rows)", "write(rows)"), "rows"),
    "accepted spares-existing-file": (ON_DISK.format(condition=" and not overwrite", hit="return"), "style"),
}


@pytest.mark.parametrize("title", CASES)
def test_evidence(title, tmp_path):
    expected, piece = title.partition(",")[0].split()
    found, reasons = verdict(tmp_path, *CASES[title])
    assert (found, f"({piece})" in reasons) == (expected, True), reasons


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
    "a saved file beside a setting of the system": """
        from pathlib import Path
        def install(name):
            unit = Path("units") / name  # low: KEY401 Path("/proc/version")
            if unit.exists():
                return
            unit.write_text(render(name, Path("/proc/version").read_text()))
    """,
}


@pytest.mark.parametrize("title", LOUD)
def test_is_reported(title, tmp_path):
    Program(tmp_path, LOUD[title]).assert_marks()


def test_ambient_state_behind_an_imported_function(tmp_path):
    locales = "_now = 'en'\ndef switch(to):\n    global _now\n    _now = to\ndef language():\n    return _now"
    program = memo("get(item)", "make(item, language())", top="from locales import language")
    assert verdict(tmp_path, program, "_now", locales=locales)[0] == "high"


@pytest.mark.parametrize("title", NOT_MEMOS)
def test_nothing_is_reported(title, tmp_path):
    assert Program(tmp_path, NOT_MEMOS[title]).findings() == []


def test_a_setting_names_parameters_that_never_belong_in_a_key(tmp_path):
    program = memo("get(item, style='a')", "make(item, style)")
    assert verdict(tmp_path, program, "style", Conventions(never_in_key=frozenset({"style"})))[0] == "accepted"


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
