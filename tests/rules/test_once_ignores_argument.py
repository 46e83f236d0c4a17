"""KEY501: a flag or a single slot guards work that depends on each call's arguments."""

import textwrap

import pytest
from rule_support import Program

HEAD = """\
import threading
from dataclasses import dataclass, field
from typing import Optional

calls = []


def make(*given):
    calls.append(given)
    return [*given]

"""

TWO_VALUES = """
    import asyncio, inspect
    for name in ("east", "east", "west", "west"):
        result = get(name)
        result = asyncio.run(result) if inspect.iscoroutine(result) else result
        assert result == [name]
    assert len(calls) == 2
"""

SLOTS = {
    "fill if absent": """
        class Pool:
            def __init__(self):
                self._client = None

            def get(self, region):
                if self._client is None:
                    self._client = make(region)
                return self._client
    """,
    "early return, async": """
        class Pool:
            _client: Optional[list] = None

            async def get(self, region: str) -> list:
                if self._client is not None:
                    return self._client
                self._client = make(region)
                return self._client
    """,
    "through a variable": """
        class Pool:
            def __init__(self): self._client = None

            def get(self, region: str):
                client = self._client
                if not client:
                    client = self._client = make(region)
                return client
    """,
    "hasattr": """
        class Pool:
            def get(self, region: str):
                if not hasattr(self, "_client"):
                    self._client = make(region)
                return self._client
    """,
    "AttributeError": """
        class Pool:
            def get(self, region: str):
                try:
                    return self._client
                except AttributeError:
                    self._client = make(region)
                    return self._client
    """,
    "or": """
        class Pool:
            def __init__(self):
                self._client = None

            def get(self, region: str):
                self._client = self._client or make(region)
                return self._client
    """,
    "second check under a lock": """
        class Pool:
            _client = None
            _lock = threading.Lock()

            @classmethod
            def get(cls, region: str):
                if cls._client is None:
                    with cls._lock:
                        if cls._client is None:
                            cls._client = make(region)
                return cls._client
    """,
    "one condition of two": """
        class Pool:
            def __init__(self):
                self._client = None
                self.enabled = True

            def get(self, region: str):
                if self.enabled and self._client is None:
                    self._client = make(region)
                return self._client
    """,
    "dataclass": """
        @dataclass
        class Pool:
            _client: Optional[list] = field(default=None, init=False)

            def get(self, region: str):
                if self._client is None:
                    self._client = make(region)
                return self._client
    """,
    "argument rebound": """
        class Pool:
            def __init__(self):
                self._client = None

            def get(self, region: str):
                if self._client is None:
                    region = region.upper()
                    self._client = make(region.lower())
                return self._client
    """,
    "flag with a result": """
        class Pool:
            def __init__(self):
                self._loaded = False

            def get(self, region: str):
                if not self._loaded:
                    self.client = make(region)
                    self._loaded = True
                return self.client
    """,
    "stamp that lacks it": """
        class Pool:
            def __init__(self):
                self._client = None
                self._made_for = None

            def get(self, region: str, zone: int = 0):
                if self._client is None or self._made_for != zone:
                    self._client = make(region, zone)[:1]
                    self._made_for = zone
                return self._client
    """,
}

OUTSIDE_CLASSES = {
    "global": """
        _client = None

        def get(region):
            global _client
            if _client is None:
                _client = make(region)
            return _client

        def reset():
            global _client
            _client = None
    """,
    "global table": """
        _client: Optional[list] = None

        def get(region: str) -> list:
            global _client
            if _client is None:
                _client = make(region)
            return _client
    """,
    "nonlocal flag": """
        def pool():
            is_made, client = False, None

            def get(region: str):
                nonlocal is_made, client
                if not is_made:
                    client = make(region)
                    is_made = True
                return client

            return get

        get = pool()
    """,
}


def program(folder, text, **others):
    return Program(folder, HEAD + textwrap.dedent(text), **others)


def found(checked):
    return [finding for finding in checked.findings() if finding.code == "KEY501"]


@pytest.mark.parametrize("name", [*SLOTS, *OUTSIDE_CLASSES])
def test_reports_and_mends(tmp_path, name):
    text = OUTSIDE_CLASSES.get(name) or textwrap.dedent(SLOTS[name]) + "\nget = Pool().get\n"
    checked = program(tmp_path, text)
    assert [finding.missing for finding in found(checked)] == [("region",)]
    checked.assert_fix_mends(TWO_VALUES)
    assert checked.findings() == []


def test_a_private_slot_keyed_by_a_name_becomes_a_table(tmp_path):
    checked = program(tmp_path, OUTSIDE_CLASSES["global table"])
    checked.assert_fix_mends("assert get('a') is not get('b')\nget('a')\nassert len(calls) == 2")
    assert "_client: dict[str, list] = {}" in checked.text


def test_carries_the_stamp_through_slots_copies_and_shortcuts(tmp_path):
    text = """
        class Style:
            __slots__ = ("_codes", "colour")

            def __init__(self, colour):
                self.colour = colour
                self._codes = None

            def copy(self):
                other = Style.__new__(Style)
                other.colour = self.colour
                other._codes = self._codes
                return other

            def codes(self, bits: int):
                if self._codes is None:
                    self._codes = make(self.colour, bits)
                return self._codes

            def render(self, bits):
                return self._codes or self.codes(bits)
    """
    script = """
        style = Style("red")
        assert style.copy().render(1) == ["red", 1]
        assert style.render(24) == style.copy().render(24) == ["red", 24]
        assert style.render(4) == ["red", 4]
        assert len(calls) == 3
    """
    program(tmp_path, text).assert_fix_mends(script)


def test_a_value_given_from_outside_still_serves_every_call(tmp_path):
    text = """
        class Pool:
            def __init__(self, client=None):
                self._client = client

            def get(self, region: str):
                if self._client is None:
                    self._client = make(region)
                return self._client
    """
    script = "assert Pool('given').get('east') == 'given'\nget = Pool().get\n" + textwrap.dedent(TWO_VALUES)
    program(tmp_path, text).assert_fix_mends(script)


def test_twins_share_one_stamp(tmp_path):
    text = """
        class Pool:
            def __init__(self):
                self._client = None

            def get(self, region: str):
                if self._client is None:
                    self._client = make(region)
                return self._client

            async def aget(self, region: str):
                if self._client is None:
                    self._client = make(region)
                return self._client
    """
    script = """
        import asyncio
        pool = Pool()
        assert pool.get("a") is asyncio.run(pool.aget("a"))
        assert asyncio.run(pool.aget("b")) == ["b"] and pool.get("a") == ["a"]
    """
    assert len(program(tmp_path, text).assert_fix_mends(script)) == 1


CHECK = """
    class Sink:
        def __init__(self):
            self._checked = False

        def write(self, rows):
            if not self._checked:
                make(rows)
                if len(rows) > 2:
                    raise ValueError
                self._checked = True
            return sum(rows)

    def refuses(sink, rows):
        try:
            sink.write(rows)
        except ValueError:
            return True
"""


def test_the_stamp_is_not_fooled_by_a_list_that_changes_in_place(tmp_path):
    script = """
        sink, rows = Sink(), [1, 2]
        assert not refuses(sink, rows) and not refuses(sink, [1, 2]) and len(calls) == 1
        rows.append(3)
        assert refuses(sink, rows) and refuses(sink, rows)
    """
    program(tmp_path, CHECK).assert_fix_mends(script)


def test_the_stamp_never_compares_arrays(tmp_path):
    script = """
        class Array(bytes):
            shape = ()
            def __eq__(self, other): raise TypeError("ambiguous")
            __ne__ = __eq__
        sink, first = Sink(), Array(2)
        assert not refuses(sink, first) and not refuses(sink, first) and len(calls) == 1
        assert refuses(sink, Array(3))
    """
    program(tmp_path, CHECK).assert_fix_mends(script)


def test_work_that_overwrites_its_input_starts_from_the_original(tmp_path):
    text = """
        class Reader:
            def __init__(self, labels):
                self._labels = labels
                self._selected = False

            def select(self, columns: list[int]):
                if not self._selected:
                    self._labels = [self._labels[column] for column in columns]
                    self._selected = True
                return dict(zip(columns, self._labels))
    """
    script = """
        reader = Reader(["a", "b"])
        assert reader.select([0]) == reader.select([0]) == {0: "a"}
        assert reader.select([1]) == {1: "b"}
    """
    program(tmp_path, text).assert_fix_mends(script)


UNFIXABLE = {
    "the argument is deleted first": SLOTS["fill if absent"]
    .replace("if self._client", "name = region.upper(); del region\n                if self._client")
    .replace("make(region)", "make(name)"),
    "the stamp is read for its own sake": textwrap.dedent(SLOTS["stamp that lacks it"])
    + "\n    def zone(self):\n        return self._made_for\n",
    "a caller tests the slot itself": textwrap.dedent(SLOTS["fill if absent"])
    + "\n    def use(self):\n        if self._client is None:\n            self.get('east')\n",
    "the class takes no new attribute": SLOTS["dataclass"].replace("@dataclass", "@dataclass(slots=True)"),
}


@pytest.mark.parametrize("name", UNFIXABLE)
def test_offers_no_fix_that_would_be_wrong(tmp_path, name):
    findings = [finding for finding in found(program(tmp_path, UNFIXABLE[name])) if finding.scope == "Pool.get"]
    assert [finding.fix for finding in findings] == [None]


QUIET = {
    "no argument": "if self._client is None:\n    self._client = make(self.region)\nreturn self._client",
    "argument used afterwards only": "if self._client is None:\n    self._client = make()\nreturn self._client + [a]",
    "stored as it came": "if self._client is None:\n    self._client = a\nreturn self._client",
    "timeout": "if self._client is None:\n    self._client = make(timeout)\nreturn self._client",
    "stamped": (
        "if not self._client or self._a != a:\n    self._client = make(a)\n    self._a = a\nreturn self._client"
    ),
    "stamp alone": "if self._a != a:\n    self._client = make(a)\n    self._a = a\nreturn self._client",
    "dropped first": (
        "if a != self._a:\n    self._client, self._a = None, a\n"
        "if self._client is None:\n    self._client = make(a)\nreturn self._client"
    ),
    "checked on a hit": (
        "if self._client is None or self._client[0] != a:\n    self._client = make(a)\nreturn self._client"
    ),
    "grows as needed": (
        "if self._client is None or a > self._a:\n    self._client = make(a)\n    self._a = a\nreturn self._client"
    ),
    "lifecycle": "if self.closed:\n    return\nmake(a)\nself.closed = True",
    "refuses a second call": "if self._client is not None:\n    raise RuntimeError\nself._client = make(a)",
    "warns once": "if not self._warned:\n    print(a)\n    self._warned = True",
}


@pytest.mark.parametrize("name", QUIET)
def test_stays_quiet(tmp_path, name):
    text = "class Pool:\n    def get(self, a, timeout=1):\n" + textwrap.indent(QUIET[name], " " * 8) + "\n"
    assert found(program(tmp_path, text)) == []


def test_a_function_that_is_only_called_is_doubtful(tmp_path):
    text = "class Pool:\n def get(self, a):\n  if self._one is None:\n   self._one = a()\n  return self._one"
    assert [finding.confidence for finding in found(program(tmp_path, text))] == ["low"]
