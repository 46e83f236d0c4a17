"""Memos put together at random from keys, stores, inputs and other uses, each run before and after its fixes."""

import random
import textwrap
from typing import NamedTuple

import pytest
from fix_support import fix, observe, sites
from rule_support import Program

SEED, PROGRAMS, CALLS = 1, 240, 14

KEYS = [
    "name",
    "(name, 1)",
    "name, len(name)",
    "name.strip('!')",
    'f"page:{name}"',
    'f"{name}-v1"',
    '"page/" + name',
    '"%s_1" % name',
    '"{}|1".format(name)',
    '":".join(["page", name])',
    "json.dumps([name, 1])",
    'json.dumps({"name": name})',
    "hashlib.md5(name.encode()).hexdigest()",
    "make_key(name)",
]
LOOKUPS = [
    "if KEY not in STORE:\n    MISS\n    STORE[KEY] = VALUE\nreturn STORE[KEY]",
    "if KEY in STORE:\n    return STORE[KEY]\nMISS\nfound = STORE[KEY] = VALUE\nreturn found",
    "found = STORE.get(KEY)\nif found is None:\n    MISS\n    found = VALUE\n    STORE[KEY] = found\nreturn found",
    "if (found := STORE.get(KEY)) is not None:\n    return found\nMISS\nSTORE[KEY] = found = VALUE\nreturn found",
    "try:\n    return STORE[KEY]\nexcept KeyError:\n    MISS\n    STORE[KEY] = VALUE\n    return STORE[KEY]",
]
INPUTS = [
    ("mode: str", ["b", "a:b", "", "a-b", "None", "1"]),
    ("mode: int", [1, -1, 11]),
    ("mode: bool", [True, False]),
    ("mode: int | bool", [1, True, 0]),
    ("mode: str | None", [None, "None", ""]),
    ("mode: list[str]", [["a", "b"], ["b", "a"], ["a, b"], []]),
    ("mode: list[str] | None", [None, [], ["a"]]),
    ("mode: list[list[int]]", [[[1], [2]], [[1, 2]]]),
    ("mode: tuple[int, ...]", [(1, 2), (2, 1), ()]),
    ("mode: set[int]", [{1}, {1, 2}]),
    ("mode: dict[str, int]", [{"a": 1, "b": 2}, {"b": 2, "a": 1}, {}]),
    ("mode: dict[str, list[int]]", [{"a": [1]}, {"a": [2]}]),
    ("mode", [1, "1", None]),
    ("password: str", ["hunter2", "hunter3"]),
]
NAMES = ["a", "a:a", "a-", "a-a"]
"""With the inputs above, these run together in a key that is joined carelessly."""
TABLES = ["{}", "dict()", "collections.OrderedDict()", "cachetools.LRUCache(99)"]
ON_A_MISS = [
    *["pass"] * 5,
    'logging.warning("miss %s", KEY)',
    'print(f"building {KEY}")',
    'print("building " + str(KEY).upper())',
    "print(sorted(locals().items(), key=str)[-1:] and name)",
    "assert isinstance(KEY, type(name)) or len(KEY) == 2",
    "if len(STORE) > 50: del STORE[next(iter(STORE))]",
]
OTHER_USES = [
    *["return None"] * 8,
    "STORE.clear()",
    "return bool(STORE)",
    "STORE.pop(SPELLED, None)",
    "return (SPELLED) in STORE",
    "return STORE.get(SPELLED) is None",
    "return sorted({str(each)[:6] for each in STORE})",
    "table = STORE; return (SPELLED) in table",
    "return (SPELLED) in dict(STORE)",
    "STORE[SPELLED] = 'given'",
]
HOMES = {
    "_cache": "_cache = TABLE\n{functions}",
    "CACHE": "CACHE = TABLE\n{functions}",
    "_seen": "def make():\n    _seen = TABLE\n{inner}\n    return get, other, forget\nget, other, forget = make()",
    "self._memo": "class Pages:\n    def __init__(self):\n        self._memo = TABLE\n{inner}\n"
    "get, other, forget = (pages := Pages()).get, pages.other, pages.forget",
}
HEAD = "import collections, hashlib, json, logging\nimport cachetools\ndef make_key(name):\n    return (name, 1)\n"


class Memo(NamedTuple):
    text: str
    input: str
    script: list[str]


def generated(rng):
    (declared, samples), store, key = rng.choice(INPUTS), rng.choice(list(HOMES)), rng.choice(KEYS)
    name, is_named = declared.partition(":")[0], rng.random() < 0.6
    receiver = "self, " * store.startswith("self")
    body = f"key = {key}\n" * is_named + rng.choice(LOOKUPS).replace("MISS", rng.choice(ON_A_MISS))
    spelled = f"({key})" if key.startswith("name,") else key
    functions = (
        f"def get({receiver}name: str, {declared}):\n{textwrap.indent(body, '    ')}\n"
        f"def other({receiver}name: str):\n    {rng.choice(OTHER_USES)}\n"
        f"def forget({receiver}):\n    STORE.clear()"
    )
    text = HOMES[store].format(functions=functions, inner=textwrap.indent(functions, "    "))
    inline = "key" if is_named else spelled.replace('"', "'")
    parts = {"KEY": inline, "SPELLED": spelled, "STORE": store, "VALUE": f"repr([name, {name}])"}
    for hole, part in {**parts, "TABLE": rng.choice(TABLES)}.items():
        text = text.replace(hole, part)
    calls = (f"get({rng.choice(NAMES)!r}, {rng.choice(samples)!r})" for _ in range(CALLS))
    return Memo(HEAD + text, name, [each if rng.random() < 0.8 else f"other({rng.choice(NAMES)!r})" for each in calls])


def check(folder, memo):
    """Returns how the memo was fixed: `safe`, `unsafe` or not at all."""
    program, script = Program(folder, memo.text), "\n".join(memo.script)
    before = observe(program, script)
    uncached = observe(program, "\n".join(f"forget(); {call}" for call in memo.script))
    files = set(folder.iterdir())
    kind = "safe" if fix(program) else "unsafe" if fix(program, unsafe=True) else ""
    after = observe(program, script)
    said = {line for _, output in before + uncached for line in output.splitlines()}
    is_given = "'given'" in memo.text
    for call, old, right, (outcome, output) in zip(memo.script, before, uncached, after, strict=True):
        context = f"{call} after this {kind} fix:\n{program.text}"
        assert not outcome.startswith("raises") or outcome in (old[0], right[0]), context
        assert "hunter" not in output, context
        if kind == "safe":
            assert outcome in (old[0], right[0]), context
            assert set(output.splitlines()) <= said, context
        if kind and call.startswith("get") and not is_given:
            assert outcome == right[0], context
    assert set(folder.iterdir()) == files
    assert not kind or any(memo.input in site.covered for site in sites(program)), program.text
    return kind


@pytest.mark.parametrize("part", range(4))
def test_a_fix_removes_the_bug_and_a_safe_one_changes_nothing_else(tmp_path_factory, part):
    rng = random.Random(f"{SEED}/{part}")
    kinds = [check(tmp_path_factory.mktemp("memo"), generated(rng)) for _ in range(PROGRAMS // 4)]
    assert min(kinds.count("safe"), kinds.count("unsafe")) >= len(kinds) // 10
