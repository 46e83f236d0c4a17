import pytest
from key_support import assert_no_fix, assert_quiet, mend, named
from rule_support import Program


def memo(declared, key, value="[repr(x)]"):
    return f"""
import hashlib

_cache = {{}}

def get({declared}):
    key = {key}
    if key not in _cache:
        _cache[key] = {value}
    return _cache[key]
"""


CLASSES = ('type("Row", (), {"n": 1})', 'type("Row", (), {"n": 2})')
MAPPINGS = ('{"a": 1}', '{"a": 2}')
TEXTS = ('"abc"', '"abd"')


@pytest.mark.parametrize(
    ("text", "arguments", "fixed"),
    named(
        name=(memo("x", "x.__name__", "[x.n]"), CLASSES, "key = x\n"),
        name_in_a_tuple=(memo("x: type", "(1, x.__name__)", "[x.n]"), CLASSES, "key = (1, x)\n"),
        name_in_a_string=(memo("x", 'f"row:{x.__name__}"', "[x.n]"), CLASSES, 'key = (f"row:{x.__name__}", x)\n'),
        name_of_the_class=(
            memo("x", "type(x).__name__", "[type(x).n]"),
            tuple(f"{made}()" for made in CLASSES),
            "key = type(x)\n",
        ),
        keys=(memo("x: dict[str, int]", "frozenset(x)"), MAPPINGS, "key = tuple(x.items())\n"),
        keys_method=(memo("x", "tuple(x.keys())", "[*x.values()]"), MAPPINGS, "key = repr(x)\n"),
        joined_keys=(memo("x: dict[str, int]", '",".join(sorted(x))'), MAPPINGS, '+ f",{x}"'),
        length=(memo("x: list[int]", "(len(x), 0)"), ("[1]", "[2]"), "key = (tuple(x), 0)\n"),
        length_undeclared=(memo("x", "len(x)", "[sum(x)]"), ("[1]", "[2]"), "key = repr(x)\n"),
        slice=(memo("x: str", "x[:2]"), TEXTS, "key = x\n"),
        slice_in_a_string=(memo("x: str", 'f"text:{x[:2]}"'), TEXTS, 'key = f"text:{x}"\n'),
        hashed_slice=(memo("x: str", "hashlib.md5(x[:2].encode()).hexdigest()"), TEXTS, "md5(x.encode())"),
    ),
)
def test_the_whole_takes_the_place_of_its_view(tmp_path, text, arguments, fixed):
    script = f"one, other = {', '.join(arguments)}\na = get(one)\nassert get(other) != a\nassert get(one) is a"
    mend(tmp_path, "KEY206", text, script, fixed)


def test_a_list_is_keyed_by_its_items_and_not_by_its_address(tmp_path):
    script = "x = [1]\nget(x)\nx[0] = 2\nassert get(x) == [2]\nassert get([2]) is get(x)"
    mend(tmp_path, "KEY206", memo("x: list[int]", "id(x)", "[sum(x)]"), script, "key = tuple(x)\n")


@pytest.mark.parametrize(
    "text",
    named(
        address_of_anything=memo("x", "id(x)", "[x.size]"),
        length_of_a_table=memo("x: 'DataFrame'", "len(x)", "[x.mean()]"),
    ),
)
def test_there_is_no_fix_where_a_key_cannot_hold_the_whole(tmp_path, text):
    assert_no_fix(tmp_path, "KEY206", text)


@pytest.mark.parametrize(
    ("key", "view"),
    [
        ("x.__name__", "the name"),
        ("len(x)", "the length"),
        ("x[:9]", "a slice"),
        ("tuple(x)", "the keys"),
        ("id(x)", "the `id`"),
    ],
)
def test_the_message_names_the_view(tmp_path, key, view):
    [finding] = Program(tmp_path, memo("x: dict", key)).findings()
    assert finding.message == f"The key holds only {view} of `x`, but the cached value depends on more"


@pytest.mark.parametrize(
    "text",
    named(
        whole=memo("x", "x"),
        whole_beside_a_view=memo("x", "(len(x), x)"),
        items=memo("x: dict", "tuple(sorted(x.items()))"),
        frozen_items=memo("x: dict", "frozenset(x.items())"),
        items_of_a_list=memo("x: list", "tuple(x)"),
        members_of_a_set=memo("x: set", "frozenset(x)"),
        only_the_name_is_used=memo("x", "x.__name__", "[x.__name__.lower()]"),
        only_the_length_is_used=memo("x", "len(x)", "[0] * len(x)"),
        only_the_keys_are_used=memo("x: dict", "tuple(x)", "[name for name in x]"),
        only_the_slice_is_used=memo("x", "x[:2]", "[x[:2]]"),
        only_the_class_is_used=memo("x", "type(x)", "[type(x).__mro__]"),
        shortened_digest=memo("x", "hashlib.md5(x).hexdigest()[:16]"),
        address_of_an_object_kept_alive=memo("x", "id(x)", "(x, x.size)"),
        truth_of_a_switch=memo("x: bool", "bool(x)"),
        full_copy=memo("x", "x[:]"),
    ),
)
def test_a_view_that_loses_nothing_needed_is_quiet(tmp_path, text):
    assert_quiet(tmp_path, text)
