import pytest
from key_support import assert_quiet, mend, named
from rule_support import Program

RECORD = """
from dataclasses import dataclass, field
from types import SimpleNamespace

@dataclass
class Style:
    font: str = "serif"
    size: int = 1
    colour: str = "red"
    features: list[str] = field(default_factory=list)

_cache = {}
"""


def memo(key, value, declared="style: Style"):
    return f"""{RECORD}
def shape(style):
    return [style.font, style.colour]

def get({declared}):
    key = {key}
    if key not in _cache:
        _cache[key] = {value}
    return _cache[key]
"""


FIELDS = "(style.font, style.size)"
ITEMS = '(style["font"], style["size"])'
COLOURS = ("Style()", "Style(colour='blue')")
ENTRIES = ("dict(font=1, size=2, colour=3)", "dict(font=1, size=2, colour=4)")


@pytest.mark.parametrize(
    ("text", "arguments", "fixed"),
    named(
        attribute=(memo(FIELDS, "[style.colour]"), COLOURS, "style.size, style.colour)"),
        read_in_a_helper=(memo(FIELDS, "shape(style)"), COLOURS, "style.size, style.colour)"),
        string_key=(memo('f"{style.font}-{style.size}"', "[style.colour]"), COLOURS, '-{style.colour!r}"'),
        list=(
            memo(FIELDS, "[*style.features]"),
            ("Style()", "Style(features=['bold'])"),
            "style.size, tuple(style.features))",
        ),
        item=(memo(ITEMS, '[style["colour"]]', "style"), ENTRIES, 'style["size"], style["colour"])'),
        item_that_may_be_absent=(
            memo(ITEMS, '[style.get("colour", 0)]', "style"),
            ("dict(font=1, size=2)", ENTRIES[1]),
            'style["size"], style.get("colour", 0))',
        ),
        attribute_that_may_be_absent=(
            memo(FIELDS, '[getattr(style, "weight", 400)]'),
            ("Style()", "SimpleNamespace(font='serif', size=1, weight=700)"),
            'style.size, getattr(style, "weight", 400))',
        ),
        field_of_each_item=(
            memo("tuple((s.font, s.size) for s in styles)", "[s.colour for s in styles]", "styles"),
            ("[Style()]", "[Style(colour='blue')]"),
            "tuple(item.colour for item in styles)",
        ),
        unpacked=(
            memo("(rows, columns)", "[rows * columns * depth]", "shape").replace(
                "    key =", "    rows, columns, depth = shape\n    key ="
            ),
            ("(1, 1, 1)", "(1, 1, 2)"),
            "(rows, columns, depth)",
        ),
        builder=(
            memo("key_of(style)", "[style.colour]") + "def key_of(look):\n    return look.font, look.size",
            COLOURS,
            "return look.font, look.size, look.colour",
        ),
    ),
)
def test_the_field_joins_the_key(tmp_path, text, arguments, fixed):
    one, other = arguments
    mend(tmp_path, "KEY202", text, f"a = get({one})\nassert get({other}) != a\nassert get({one}) is a", fixed)


def test_the_collision_names_what_agrees_and_what_differs(tmp_path):
    [finding] = Program(tmp_path, memo(FIELDS, "[style.colour]")).findings()
    assert "agree in `style.font` and `style.size` but differ in `style.colour`" in finding.collision
    assert finding.fix.applicability == "unsafe"


@pytest.mark.parametrize(
    "text",
    named(
        every_field=memo("(style.font, style.colour)", "shape(style)"),
        fewer_fields_used=memo(FIELDS, "[style.font]"),
        whole_object=memo("style", "shape(style)"),
        printed_object=memo("repr(style)", "shape(style)"),
        all_attributes=memo("tuple(sorted(style.__dict__.items()))", "shape(style)"),
        as_a_tuple=memo("dataclasses.astuple(style)", "shape(style)"),
        identifier=memo("style.id", "shape(style)"),
        part_of_a_keyed_field=memo(FIELDS, "[style.font.family]"),
        method_of_a_keyed_field=memo(FIELDS, "[style.font.upper()]"),
        item_read_two_ways=memo('(style.get("font"), style.get("size"))', '[style["font"]]', "style"),
        all_items=memo("frozenset(style.items())", '[style["colour"]]', "style"),
        through_getattr=memo('(style.font, getattr(style, "colour", None))', "shape(style)"),
    ),
)
def test_a_key_that_covers_what_is_read_is_quiet(tmp_path, text):
    assert_quiet(tmp_path, text)
