"""A wider key never breaks a call that worked, and is safe only where that is shown."""

import pytest
from fix_support import assert_fixes_keep, assert_mended, fix
from rule_support import Program
from rules.key_support import named


def memo(declared="mode: str", key="name", before="", miss="pass", value="[name, mode]", head="", store="{}"):
    return f"""
import json, logging, time
{head}
_cache = {store}
def get(name: str, {declared}):
    {before}
    key = {key}
    if key not in _cache:
        {miss}
        _cache[key] = {value}
    return _cache[key]
"""


MEMO = memo()
LOADER = """
class Loader:
    def __init__(self):
        self._cache = {}
    def get(self, name: str, mode: str):
        if name not in self._cache:
            self._cache[name] = [name, mode]
        return self._cache[name]
"""
SHARED = """
class Client:
    _cache = {{}}
    def __init__(self, host: str):
        {}
    def get(self, name: str):
        if name not in self._cache:
            self._cache[name] = 1 if name == "version" else [name, self.host]
        return self._cache[name]
"""
GET = "get('a', 'x')"


@pytest.mark.parametrize("unsafe", [False, True], ids=["safe", "unsafe"])
@pytest.mark.parametrize(
    ("text", "script"),
    named(
        key_in_a_log=(memo(key="(name, 1)", miss='logging.warning("%s at %d" % key)'), GET),
        key_printed=(memo(key="name.strip()", miss='print("building " + key)'), GET),
        key_in_an_error=(memo(key="(name, 1)", miss='if name == "": raise ValueError("%s %d" % key)'), "get('', 'x')"),
        key_in_an_assertion=(memo(key="name.strip()", miss='assert name, "bad " + key'), "get('', 'x')"),
        key_through_locals=(memo(key="name.strip()", miss='print("%(key)s" % locals())'), GET),
        key_unpacked=(memo(key="(name, 1)", miss="word, number = key"), GET),
        key_in_a_closure=(memo(key="name.strip()", miss="print((lambda: key.upper())())"), GET),
        secret_beside_a_log=(memo("password: str", "(name,)", "", "logging.warning(key)", "[name, password]"), GET),
        rebound_to_a_list=(memo(before='mode = mode.split(",")'), GET),
        rebound_to_json=(memo(before="mode = json.loads(mode)"), "get('a', '{}')"),
        rebound_to_none=(memo("mode: list[str]", before="mode = mode or None"), "get('a', [])"),
        sentinel_default=(
            memo("mode: list[str] = UNSET", value="[name, mode is UNSET or mode]", head="UNSET = object()"),
            "get('a')",
        ),
        default_from_a_call=(memo("mode: list[str] = Query(None)", head="def Query(x): return x"), "get('a')"),
        default_of_another_type=(memo("mode: str = []"), "get('a')"),
        caller_passes_another_type=(MEMO + "def use():\n    return get('a', ['x'])", "use()"),
        own_class_named_path=(
            memo("mode: Path", head="import dataclasses\n@dataclasses.dataclass\nclass Path:\n    points: list"),
            "get('a', Path([1]))",
        ),
        frozen_record_with_a_list=(
            memo("mode: Mode", head="import typing\nclass Mode(typing.NamedTuple):\n    flags: list[int]"),
            "get('a', Mode([1]))",
        ),
        attribute_rebound_first=(SHARED.format("host = host.split(); self.host = host"), "Client('a b').get('a')"),
        attribute_assigned_again=(
            SHARED.format("self.host = host") + "    def fan_out(self):\n        self.host = [self.host]",
            "c = Client('a'); c.fan_out(); c.get('a')",
        ),
        one_and_true=(
            memo("mode: int | bool", "(name, type(mode).__name__)", value="[name, str(mode)]"),
            "get('a', 1)\nget('a', True)",
        ),
        equal_items_by_address=(
            memo("mode: tuple[float, ...]", "(name, id(mode))", value="[name, repr(mode)]"),
            "a = (1,); b = (1.0,); get('a', a)\nget('a', b)",
        ),
        order_of_a_mapping=(
            memo("mode: dict[str, int]", "(name, tuple(mode))", value="[name, list(mode.items())]"),
            "get('a', {'x': 1, 'y': 2})\nget('a', {'y': 2, 'x': 1})",
        ),
        negative_number_after_a_dash=(memo("mode: int", 'f"img-{name}"'), "get('a', -1)\nget('a-', 1)"),
        texts_that_run_together=(memo(key='f"img:{name}"'), "get('a:b', 'c')\nget('a', 'b:c')"),
        shape_of_another_key=(
            MEMO + "def pair(a: str, b: str):\n    return _cache.setdefault((a, b), 'pair')",
            f"pair('a', 'x')\n{GET}",
        ),
        alias_at_the_top=(MEMO + "TABLE = _cache\ndef peek(name):\n    return TABLE[name]", f"{GET}\npeek('a')"),
        bound_method=(MEMO + "forget = _cache.pop", f"{GET}\nforget('a')"),
        popped_with_its_key=(MEMO + "def close():\n    k, v = _cache.popitem()\n    print('' + k)", f"{GET}\nclose()"),
        keys_spread=(MEMO + "def text():\n    return ', '.join([*_cache])", f"{GET}\ntext()"),
        keys_yielded=(MEMO + "def names():\n    yield from _cache", f"{GET}\n','.join(names())"),
        keys_in_a_set_operation=(MEMO + "def new(n):\n    return n - _cache.keys()", f"{GET}\nnew({{'a'}})"),
        read_in_a_comprehension=(MEMO + "def many(ns):\n    return [_cache[n] for n in ns]", f"{GET}\nmany('a')"),
        merged_into=(MEMO + "def warm(d):\n    global _cache\n    _cache |= d", f"warm({{'a': 1}})\n{GET}"),
        mixin=(
            f"{LOADER}class Drop:\n    def drop(self, name):\n        del self._cache[name]\n"
            "class Both(Drop, Loader): ...",
            "b = Both(); b.get('a', 'x')\nb.drop('a')",
        ),
        reached_by_getattr=(
            LOADER + "def drop(loader, name):\n    del getattr(loader, '_cache')[name]",
            "b = Loader(); b.get('a', 'x')\ndrop(b, 'a')",
        ),
        ends_a_recursion=(
            memo(value="node = [name, mode]").replace("    return", "        get(name, mode + '.')\n    return"),
            GET,
        ),
        ends_a_mutual_recursion=(
            memo(value="[name, mode]").replace("    return", "        walk(name, mode)\n    return")
            + "def walk(name, mode):\n    get(name, mode + '.')",
            GET,
        ),
        registry_that_must_be_set_up=(
            memo("mode: str | None = None", miss="if mode is None: raise LookupError(name)"),
            f"{GET}\nget('a')",
        ),
    ),
)
def test_calls_that_worked_go_on_working(tmp_path, text, script, unsafe):
    assert_fixes_keep(tmp_path, text, script, unsafe=unsafe)


@pytest.mark.parametrize(
    ("text", "script"),
    named(
        rebound_in_a_loop=(memo(before="for mode in [[mode]]: pass"), GET),
        entry_that_each_call_sets_up=(
            memo("mode: int").replace("    return", "    if mode:\n        _cache[key].insert(mode, 0)\n    return"),
            "get('a', 1)\nget('a', 2)",
        ),
        copied=(MEMO + "def snapshot():\n    return _cache.copy()", f"{GET}\nsnapshot()"),
        united=(MEMO + "def everything():\n    return {} | _cache", f"{GET}\neverything()"),
        logged=(MEMO + "def show():\n    print(_cache)", f"{GET}\nshow()"),
        formatted=(MEMO + "def show():\n    return f'{_cache}'", f"{GET}\nshow()"),
        compared=(MEMO + "def same(other):\n    return _cache == other", f"{GET}\nsame({{'a': ['a', 'x']}})"),
        through_globals=(MEMO + "def table(n):\n    return globals()['_' + n]", f"{GET}\ntable('cache')"),
        through_the_instance=(
            f"import json\n{LOADER}    def dump(self):\n        return json.dumps(self.__dict__)",
            "b = Loader(); b.get('a', 'x')\nb.dump()",
        ),
        subclass_of_dict=(
            memo(store="Dict()", head="class Dict(dict):\n    def __contains__(s, k): return k.lower() in s.keys()"),
            GET,
        ),
        replaced_by_a_caller=(
            MEMO + "def use(table):\n    global _cache\n    _cache = table",
            f"use({{'a': 1}})\n{GET}",
        ),
        used_before_it_is_set=(SHARED.format("self.get('version'); self.host = host"), "Client('a').get('a')"),
        heir_that_does_not_set_it=(
            SHARED.format("self.host = host") + "class Local(Client):\n    def __init__(self):\n        pass",
            "Local().get('version')",
        ),
        helper_that_shows_its_key=(
            """
            _cache = {}
            def _lookup(key):
                print("%s" % key)
                return _cache.get(key)
            def get(name: str, mode: str):
                found = _lookup(name)
                if found is None:
                    found = _cache[name] = [name, mode]
                return found
            """,
            GET,
        ),
        registry_read_by_name=(memo('mode: str = ""').replace("_cache", "_clients"), f"{GET}\nget('a')"),
    ),
)
def test_what_is_not_recognised_makes_the_fix_unsafe(tmp_path, text, script):
    assert_fixes_keep(tmp_path, text, script)


@pytest.mark.parametrize(
    ("text", "other", "script"),
    named(
        imported_under_another_name=(MEMO, "from main import _cache as t\ndef drop(n):\n    del t[n]", GET),
        through_an_instance=(
            LOADER + "loader = Loader()",
            "from main import loader\ndef drop(n):\n    del loader._cache[n]",
            "loader.get('a', 'x')",
        ),
        through_an_object_of_unknown_class=(
            LOADER + "loader = Loader()",
            "import sys\ndef drop(n):\n    del sys.modules['m' + 'ain'].loader._cache[n]",
            "loader.get('a', 'x')",
        ),
        heir_of_an_heir=(
            LOADER + "class Middle(Loader): ...",
            "from main import Middle\nclass Leaf(Middle):\n    def drop(self, n):\n        del self._cache[n]\n"
            "leaf = Leaf()\ndrop = leaf.drop",
            "other.leaf.get('a', 'x')",
        ),
    ),
)
def test_uses_in_other_modules_count(tmp_path, text, other, script):
    assert_fixes_keep(tmp_path, text, f"import other; {script}\nother.drop('a')", other=other)


@pytest.mark.parametrize(
    "text",
    named(
        bare=MEMO,
        with_a_default=memo('mode: str = "r"', "(name, 1)").replace("_cache", "_kernels"),
        optional=memo("mode: str | None = None"),
        normalised=memo(before="mode = mode.strip()"),
        key_in_a_log=memo(key="(name, 1)", miss='logging.debug("%s at %d" % key)'),
        text_key=memo(key='f"page:{name}"'),
        cleared_and_counted=MEMO + "def reset():\n    print(len(_cache))\n    _cache.clear()",
        oldest_evicted=memo(miss="if len(_cache) > 9: del _cache[next(iter(_cache))]"),
        ordered=memo(store="OrderedDict()", head="from collections import OrderedDict"),
        method=LOADER + "get = Loader().get",
    ),
)
def test_the_textbook_fixes_are_safe(tmp_path, text):
    assert [finding.fixable for finding in Program(tmp_path, text).findings()] == ["safe"]
    assert_mended(tmp_path, text, f"first = {GET}; get('a', 'y') == ['a', 'y'] and {GET} is first")


def test_a_secret_enters_a_safe_key_as_a_digest(tmp_path):
    program = Program(tmp_path, memo("password: str", value="[name, len(password), password[0]]"))
    assert fix(program)
    assert program.run("import main; get('a', 'hunter2'); assert 'hunter2' not in repr(main._cache)") == ""
