"""`# keylint: ignore[input] reason`, the flags around it, and KEY001."""

import ast
import json
import re
import sys
from pathlib import Path

import pytest
from runs import put, run, text_of
from samples import DOUBTFUL, SAFE, SAFE_FIXED, SAVED_AS

from keylint.config.catalog import page
from keylint.rules.registry import CHECKS

KEY = "key = (name, size)"
PLAIN = SAFE.replace("  # one entry per kernel", "")
TWO = PLAIN.replace("dtype: str", "dtype: str, device: str").replace("dtype]", "dtype, device]")
INLINE = TWO.replace(f"    {KEY}\n", "").replace("key", "(name, size)")
SETTERS = """\
class Box:
    def __init__(self):
        self._area = None
        self._width = self._height = 1

    def area(self):
        if self._area is None:
            self._area = self._width * self._height
        return self._area

    def scale(self, by):
        self._width *= by
        self._height *= by
        self._area = None

    def resize(self, width, height):
        self._width = width
        self._height = height
"""
OVERWRITTEN = """\
_graphs = {}


def compile_graph(workflow, model, scopes, tenant):
    return build(workflow, model, scopes, tenant, (workflow, model, scopes, tenant))


def build(workflow, model, scopes, tenant, key):
    key = (workflow, model)
    if key not in _graphs:
        _graphs[key] = [workflow, model, scopes, tenant]
    return _graphs[key]
"""


@pytest.fixture
def check(keylint):
    def findings(text, *flags):
        put({"a.py": text})
        ran = keylint("check", "--strict", "--output-format=json", *flags)
        assert ran.err == ""
        return ran.json

    return findings


def summary(findings):
    return [" ".join([each["code"], *sorted(each["missing"])]) for each in findings]


@pytest.mark.parametrize(
    "line",
    [
        f"{KEY}  # keylint: ignore[dtype]",
        f"{KEY}  #keylint:ignore[ `dtype`, ] any [reason], see #12",
        f"{KEY}  # type: ignore  # keylint: ignore[dtype] why  # noqa: E501",
        f"# keylint: ignore[dtype] why\n    {KEY}",
        "key = (name, \\\n size)  # keylint: ignore[dtype]",
        f"# keylint: ignore[dtype]\n    '''\n'''; {KEY}",
        "key = (\n        name,\n        size,\n    )  # keylint: ignore[dtype] where a formatter leaves it",
    ],
)
def test_a_comment_accepts_its_input_and_no_other(check, line):
    assert check(PLAIN.replace(KEY, line)) == []
    [finding] = check(TWO.replace(KEY, line))
    assert finding["missing"] == ["device"]
    assert finding["message"].startswith("`device` changes") and "dtype" not in json.dumps(finding)


@pytest.mark.parametrize(
    ("line", "unused"),
    [
        (f"{KEY}; '# keylint: ignore[dtype]'", False),
        (f"{KEY}  # write `# keylint: ignore[dtype]` here", False),
        (f"# keylint: ignore[dtype]\n\n    {KEY}", True),
        (f"# keylint: ignore[dtype]\n    # a note\n    {KEY}", True),
        (f"print()  # keylint: ignore[dtype]\n    {KEY}", True),
        *((f"{KEY}  # keylint: ignore{rest}", True) for rest in ("", "[]", "[dtype", " dtype", "[KEY201]", "[*]")),
    ],
)
def test_what_accepts_nothing(check, line, unused):
    assert sorted(summary(check(PLAIN.replace(KEY, line)))) == ["KEY001"] * unused + ["KEY201 dtype"]


def test_comments_can_be_stacked_to_give_each_input_its_reason(check, keylint):
    assert check(TWO.replace(KEY, f"# keylint: ignore[dtype] one\n    # keylint: ignore[device] two\n    {KEY}")) == []
    [site] = keylint("sites", "--output-format=json").json
    assert {each["name"]: (each["verdict"], each["acknowledgement"]) for each in site["omitted"]} == {
        "dtype": ("accepted", "one"),
        "device": ("accepted", "two"),
    }


def test_a_comment_is_for_its_own_site(check):
    text = PLAIN.replace(KEY, f"{KEY}  # keylint: ignore[dtype]") + PLAIN.replace("kernel", "plan")
    assert [each["location"]["row"] for each in check(text)] == [13]


@pytest.mark.parametrize(
    "text",
    [
        TWO.replace(KEY, f"{KEY}  # keylint: ignore[dtype]"),
        INLINE.replace("not in _kernels:", "not in _kernels:  # keylint: ignore[dtype]"),
        INLINE.replace("    if ", "    # keylint: ignore[dtype]\n    if "),
        INLINE.replace("(name, size)", "name")
        .replace("size, ", "")
        .replace(":\n    if", ":\n    # keylint: ignore[dtype]\n    if"),
    ],
)
def test_the_fix_leaves_the_input_out_and_the_comment_in_force(check, keylint, text):
    put({"a.py": text})
    assert keylint("check", "--strict", "--fix", "--unsafe-fixes").status == 0
    assert "# keylint: ignore[dtype]" in text_of("a.py")
    exec(text_of("a.py"), names := {})
    first = names["get_kernel"]("a", 1, "f2", "cpu")
    assert names["get_kernel"]("a", 1, "f4", "cpu") is first
    assert names["get_kernel"]("a", 1, "f2", "gpu") is not first


def test_a_comment_holds_wherever_a_formatter_moves_it(check):
    text = PLAIN.replace("[key] = [name, size, dtype]", "[name] = build(name)  # keylint: ignore[size] " + "why " * 8)
    assert summary(check(text.replace("keylint:", ""))) == ["KEY204 size"]
    formatted = run(sys.executable, "-m", "ruff", "format", "--isolated", "-", stdin=text.encode()).out
    assert formatted.count("\n") > text.count("\n") and check(formatted) == check(text) == []


def test_sites_in_one_statement_have_a_comment_each(check):
    text = """\
from langgraph.cache.memory import InMemoryCache
from langgraph.graph import StateGraph
from langgraph.types import CachePolicy


def answer(state):
    return {"answer": translate(state["text"], state["language"])}


graph = (
    StateGraph(dict)
    .add_node("a", answer, cache_policy=CachePolicy(key_func=lambda s: s["text"]))  # keylint: ignore[NAME]
    .add_node("b", answer, cache_policy=CachePolicy(key_func=lambda s: s["text"]))
    .compile(cache=InMemoryCache())
)
"""
    first, second = (each for each in check(text) if each["code"] == "KEY304")
    assert [each["location"] for each in check(text.replace("NAME", *first["missing"]))] == [second["location"]]


def test_a_finding_that_moves_to_the_next_statement_meets_its_comment(check):
    assert summary(check(SETTERS)) == ["KEY502 self._height self._width"]
    text = SETTERS.replace("= width", "= width  # keylint: ignore[self._width]")
    assert summary(check(text)) == ["KEY502 self._height"]
    assert check(text.replace("= height", "= height  # keylint: ignore[self._height]")) == []


def test_a_finding_about_no_site_is_narrowed_too(check, keylint):
    line = "key = (workflow, model)"
    [finding] = check(OVERWRITTEN.replace(line, f"{line}  # keylint: ignore[tenant]"))
    assert (finding["code"], finding["missing"], finding["fix"]) == ("KEY101", ["scopes"], None)
    assert "tenant" not in finding["message"] and "`tenant`" in finding["declined"]
    assert f"= fix: none, because {finding['declined']}\n" in keylint("check").out
    assert check(OVERWRITTEN.replace(line, f"{line}  # keylint: ignore[tenant, scopes]")) == []


def test_a_name_may_hold_brackets_commas_and_quotes(check):
    text = PLAIN.replace("dtype]", 'options["a], #"]]').replace("dtype: str", "options")
    text = text.replace(KEY, 'key = (name, size, options["b"])')
    [[name]] = [each["missing"] for each in check(text)]
    assert "a], #" in name
    for quote in "'\"":
        assert (
            check(text.replace("    key =", f"    # keylint: ignore[options[{quote}a], #{quote}]] why\n    key ="))
            == []
        )


@pytest.mark.parametrize("code", CHECKS)
def test_every_rule_is_settled_by_the_comment_in_its_help_and_by_the_flag(check, keylint, code):
    example = re.search(r"^## Example\n.*?^```python\n(.*?)^```", page(code), re.MULTILINE | re.DOTALL)[1]
    [finding] = check(example)
    comment = re.search(r"= help: .*: `(# .*)`\.", keylint("check", "--strict").out)[1]
    lines = example.split("\n")
    lines[finding["location"]["row"] - 1] += f"  {comment}"
    assert check("\n".join(lines)) == []

    put({"a.py": example})
    ran = keylint("check", "--strict", "--acknowledge")
    assert (ran.status, ran.out) == (0, "Acknowledged 1 finding in 1 file.\nAll checks passed!\n")
    assert ast.dump(ast.parse(text_of("a.py"))) == ast.dump(ast.parse(example))
    assert ("keylint: ignore[" in text_of("a.py")) >= bool(finding["missing"])


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{KEY}  ", f"{KEY}  # keylint: ignore[dtype]"),
        (f"{KEY}  # why", f"# keylint: ignore[dtype]\n    {KEY}  # why"),
    ],
)
def test_acknowledge_changes_no_other_byte(keylint, form, before, after):
    put({"a.py": SAVED_AS[form](PLAIN.replace(KEY, before))})
    assert keylint("check", "--acknowledge").status == 0
    assert keylint("check", "--acknowledge", "--strict").out == "All checks passed!\n"
    assert Path("a.py").read_bytes() == SAVED_AS[form](PLAIN.replace(KEY, after))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{KEY}  # keylint: ignore[dtype]", f"{KEY}  # keylint: ignore[dtype, device]"),
        (f"{KEY}  # keylint: ignore[dtype] why", f"# keylint: ignore[device]\n    {KEY}  # keylint: ignore[dtype] why"),
        (f"{KEY}; '{'x' * 60}'", f"# keylint: ignore[dtype, device]\n    {KEY}; '{'x' * 60}'"),
        ("key = name, \\\n size", "# keylint: ignore[dtype, device]\n    key = name, \\\n size"),
    ],
)
def test_where_acknowledge_writes(keylint, before, after):
    ran = keylint("check", "--acknowledge", "-", stdin=TWO.replace(KEY, before).encode())
    assert (ran.status, ran.out.replace("device, dtype]\n", "dtype, device]\n")) == (0, TWO.replace(KEY, after))


def test_acknowledge_follows_the_selection_and_leaves_unused_comments_to_be_deleted(keylint):
    stale = SAFE_FIXED.replace("# one", "# keylint: ignore[dtype] one")
    put({"low.py": DOUBTFUL, "stale.py": stale})
    assert keylint("check", "--acknowledge").status == 0 and text_of("low.py") == DOUBTFUL
    for flag in ("--acknowledge", "--add-noqa"):
        assert keylint("check", "--strict", flag).found == ["stale.py:5:32 KEY001"]
    assert "# noqa: KEY102" in text_of("low.py") and text_of("stale.py") == stale


def test_acknowledge_in_a_notebook(keylint):
    def saved(text):
        return json.dumps({"cells": [{"cell_type": "code", "source": f"%%time\n{text}"}]})

    put({"n.ipynb": saved(SAFE)})
    assert keylint("check", "--acknowledge").status == 0
    assert text_of("n.ipynb") == saved(SAFE.replace("    key =", "    # keylint: ignore[dtype]\n    key ="))


def test_ignore_noqa_shows_what_comments_hide(keylint):
    comments = {"a.py": "keylint: ignore[dtype]", "b.py": "noqa: KEY201", "c.py": "noqa: KEY202, KEY201"}
    put({name: PLAIN.replace(KEY, f"{KEY}  # {comment}") for name, comment in comments.items()})
    flake8 = [sys.executable, "-m", "flake8", "--select=KEY", "--keylint-strict", "-j1", *comments]
    everything = [f"{name}:5:11 KEY201" for name in comments]
    for _ in range(2):
        assert keylint("check", "--strict").found == ["c.py:5:25 KEY001"]
        assert keylint("check", "--strict", "--ignore-noqa").found == everything
    assert run(*flake8).found == ["c.py:5:25 KEY001"]
    assert run(*flake8, "--disable-noqa").found == everything


@pytest.mark.parametrize("slip", ["dtpye", "DType", "self.dtype"])
def test_a_misspelt_input_gets_the_nearest_name(check, keylint, slip):
    finding, unused = check(TWO.replace(KEY, f"{KEY}  # keylint: ignore[{slip}]"))
    assert unused["message"].endswith("did you mean `dtype`?") and unused["fix"]["applicability"] == "unsafe"
    assert sorted(finding["missing"]) == ["device", "dtype"]
    assert f"This names `{slip}`; did you mean `dtype`?" in keylint("check").out


def test_an_input_that_is_now_in_the_key_is_no_misspelling(check):
    _, unused = check(PLAIN.replace("size", "type").replace("(name, type)", "(name, type)  # keylint: ignore[type]"))
    assert unused["message"] == "Acknowledging `type` hides nothing"


@pytest.mark.parametrize("form", ["plain", "bom-crlf"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("  # keylint: ignore[old, dtype] why", "  # keylint: ignore[dtype] why"),
        ("  # keylint: ignore[old] why, see #12  # noqa: KEY201", "  # noqa: KEY201"),
        ("  # keylint: ignore[dtype]  # noqa: KEY201 why", "  # keylint: ignore[dtype]"),
        ("  # noqa: E501,KEY202, KEY2 why", "  # noqa: E501, KEY2 why"),
        ("  # noqa: key201, KEY201, KEY999", "  # noqa: KEY201"),
        ("  # noqa: KEY201\n    # keylint: ignore[old]\n    pass", "  # noqa: KEY201\n    pass"),
        (
            "  # noqa: KEY201\n    pass  # note  # keylint: ignore[old]  # noqa: KEY101",
            "  # noqa: KEY201\n    pass  # note",
        ),
        ("  # noqa: KEY201  # noqa: KEY201", "  # noqa: KEY201"),
    ],
)
def test_an_unused_suppression_is_deleted(keylint, form, before, after):
    put({"a.py": SAVED_AS[form](PLAIN.replace(KEY, KEY + before))})
    assert keylint("check", "--fix").out.startswith("All checks passed!\n--strict would show")
    assert keylint("check", "--fix", "--select=KEY001").status == 0
    assert Path("a.py").read_bytes() == SAVED_AS[form](PLAIN.replace(KEY, KEY + after))


@pytest.mark.parametrize(
    "line",
    [
        "# noqa",
        "# noqa: E501, KEYS1",
        "# noqa: KEY201, KEY001",
        "# keylint: ignore[x]  # noqa: KEY001",
        "'# noqa: KEY2'",
    ],
)
def test_what_is_no_unused_suppression(check, line):
    assert check(f"{SAFE_FIXED}{line}") == []
