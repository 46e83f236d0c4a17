import ast
import copy
import random
import textwrap

import pytest
from graph_support import cases, load
from rule_support import Program

ARGUMENTS = [(key, flag) for key in ("Ab", "", None, ["x"], ("p", "q")) for flag in (0, 1, 2)]


def function(body):
    return (
        "import contextlib\n\ndef f(key, flag):\n" + textwrap.indent(textwrap.dedent(body).strip("\n"), "    ") + "\n"
    )


def behaviour(program):
    """What each call returns or raises, and what it does to its argument."""
    f, seen = load(program)["f"], []
    for key, flag in copy.deepcopy(ARGUMENTS):
        try:
            seen.append((repr(f(key=key, flag=flag)), key))
        except Exception as error:
            seen.append((type(error), key))
    return seen


def assert_only_renames(program):
    before = behaviour(program)
    assert [fix.applicability for fix in program.fix()] == ["safe"]
    assert behaviour(program) == before, program.text
    assert program.findings() == []


@pytest.mark.parametrize(
    "body",
    **cases(
        plain="key = str(key)\nreturn key",
        twice="key = str(key)\nkey = key.lower()\nreturn key",
        conditional="if flag:\n    key = str(key)\nreturn key",
        in_an_elif="if flag == 1:\n    return key\nelif flag:\n    key = 2\nelse:\n    print(key)\nreturn key",
        one_line="if flag: key += key\nreturn key",
        augmented_in_place="key += ['y']\nreturn key",
        in_a_loop="for _ in range(flag):\n    key = (key,)\nreturn key",
        in_a_while="while flag:\n    flag -= 1\n    seen = key\n    key = flag\nreturn key, seen",
        loop_target="for key in range(flag):\n    pass\nreturn key",
        loop_over_itself="out = []\nfor key in key:\n    out.append(key)\nreturn out",
        loop_with_else="for key in range(flag):\n    pass\nelse:\n    return key",
        with_target="with contextlib.nullcontext([key]) as key:\n    pass\nreturn key",
        walrus="if flag and (key := flag):\n    pass\nreturn key",
        walrus_in_a_comprehension="[key := n for n in range(flag)]\nreturn key",
        unpacking="key, rest = key\nreturn key, rest",
        target_that_reads_it="table = {}\nkey = table[key] = str(key)\nreturn table",
        earlier_closure="later = lambda: key\nkey = str(key)\nreturn later()",
        closure_in_the_value="key = [lambda: key]\nreturn type(key[0]())",
        generator="later = (key for _ in 'a')\nkey = str(key)\nreturn list(later)",
        decorated_closure="@staticmethod\ndef later():\n    return key\nkey = str(key)\nreturn later()",
        nonlocal_name="def change():\n    nonlocal key\n    key = [key]\nchange()\nreturn key",
        shadowed="key = str(key)\nreturn [key for key in key], (lambda key: key)(1), (lambda key=key: key)()",
        inner_class="key = str(key)\nclass A:\n    key = 1\n    def m(self): return key\nreturn A.key, A().m()",
        keyword_and_attribute="key = str(key)\nreturn dict(key=key), f'{dict(key=key)} {key.upper()}'",
        deleted="key = str(key)\nif flag:\n    del key\nreturn key",
        echoed="key = str(key)\nreturn f'{key=} {key = !s} {key=:>9} {len(key)=} { {key}=}'",
        long_text="key = str(key)\nreturn (f'{key}'\n    f'''\n  {flag} {key}\n{key:{flag + 1}}''')",
        caught="try:\n    key = key.lower()\n    1 / flag\nexcept Exception:\n    return [key]\nreturn key",
        finally_block="try:\n    key = str(key)\n    return 1\nfinally:\n    return key",
        suppressed="with contextlib.suppress(Exception):\n    key = str(key)\n    raise ValueError\nreturn key",
        handler_name="try:\n    1 / flag\nexcept Exception as key:\n    return type(key)\nreturn key",
        pattern="match key:\n    case [key]: pass\n    case [_, *key]: pass\nreturn key",
        name_is_taken="new_key = 1\nkey = str(key)\nreturn key, new_key",
        wide_characters="text = 'é'; key = 'ü' + str(key); return 'ß' + key",
    ),
)
def test_renaming_keeps_behaviour(tmp_path, body):
    program = Program(tmp_path, function(body))
    assert [(finding.code, finding.confidence) for finding in program.findings()] == [("KEY102", "low")]
    assert_only_renames(program)


def random_block(chance, depth, in_loop):
    simple = ["key = (key, 1)", "key = flag", "key += key", "log.append(key)", "late.append(lambda: key)", "1 / flag"]
    leaving = ["return log, key", "raise ValueError", *["break", "continue"] * in_loop]
    shapes = ["if flag:", "if flag == 1:|else:", "for _ in range(flag):", "for key in range(flag):|else:"]
    shapes += ["try:|except Exception:", "try:|finally:", "with contextlib.suppress(Exception):"]
    lines = []
    for _ in range(chance.randint(1, 3)):
        if not depth or chance.random() < 0.6:
            lines.append(chance.choice(simple))
            continue
        for header in chance.choice(shapes).split("|"):
            inner = random_block(chance, depth - 1, header.startswith("for"))
            lines += [header, *(f"    {line}" for line in inner)]
    return lines + [chance.choice(leaving)] * (depth < 2 and chance.random() < 0.3)


def test_renaming_keeps_the_behaviour_of_random_functions(tmp_path):
    chance, fixed = random.Random(1), 0
    for _ in range(150):
        end = chance.choice(["return log, [each() for each in late]", "return log, key"])
        program = Program(tmp_path, function("\n".join(["log, late = [], []", *random_block(chance, 2, False), end])))
        if [finding.code for finding in program.findings()] == ["KEY102"]:
            assert_only_renames(program)
            fixed += 1
    assert fixed > 80


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("key = key.lower()\nreturn key", "new_key = key.lower()\nreturn new_key"),
        ("if flag:\n key = -key\n return key\nreturn key", "if flag:\n new_key = -key\n return new_key\nreturn key"),
        ("if flag:\n    key = 1\nreturn key", "new_key = key\nif flag:\n    new_key = 1\nreturn new_key"),
        ("for key in key:\n    print(key)", "for each_key in key:\n    print(each_key)"),
    ],
)
def test_a_copy_is_made_only_where_it_is_needed(tmp_path, before, after):
    program = Program(tmp_path, function(before))
    program.fix()
    assert ast.dump(ast.parse(program.text)) == ast.dump(ast.parse(function(after)))


@pytest.mark.parametrize(
    "body",
    [
        "key = str(key)\nreturn '{key}'.format(**locals())",
        "key = str(key)\nreturn eval('key')",
        "key = str(key)\nreturn flag.query('name == @key')",
        "if flag:\n    def key(item): return item\nreturn key",
    ],
)
def test_no_fix_where_the_name_can_be_seen(tmp_path, body):
    program = Program(tmp_path, function(body))
    [finding] = program.findings()
    assert (finding.code, finding.fix) == ("KEY102", None)
    assert "name" in finding.declined


@pytest.mark.parametrize(
    "body",
    [
        "if key is None:\n    key = flag",
        "if not key:\n    key = flag",
        "if key is not None:\n    return key\nkey = flag",
        "if key is None and flag:\n    def key(item): return item",
        "key = key or flag",
        "key = flag if key is None else key",
        "key = key if key else flag",
    ],
)
def test_filling_in_a_default_is_no_finding(tmp_path, body):
    assert Program(tmp_path, function(body + "\nreturn key")).findings() == []


@pytest.mark.parametrize(
    "body", ["if key is not None:\n    key = flag", "key = flag or key", "key = key or flag\nkey = str(key)"]
)
def test_replacing_a_key_that_was_given_is_no_default(tmp_path, body):
    assert [finding.code for finding in Program(tmp_path, function(body + "\nreturn key")).findings()] == ["KEY102"]


MEMO = """
    if key not in PAGES:
        PAGES[key] = [name, theme]
    return PAGES[key]
"""


def pages(body, parameters="key"):
    return f"PAGES = {{}}\n\ndef page({parameters}):\n    {body}"


@pytest.mark.parametrize(
    "body",
    **cases(
        sliced="name, theme = key\n    key = key[:1]  # high: KEY102 theme" + MEMO,
        from_the_end="name, theme = key\n    key = key[:-1]  # high: KEY102 theme" + MEMO,
        indexed="name, theme = key[0], key[1]\n    key = key[0]  # high: KEY102 key[1]" + MEMO,
        rebuilt="name, theme = key\n    key = (name,)  # high: KEY102 theme" + MEMO,
        as_text="name, theme = key\n    key = f'page:{name}'  # high: KEY102 theme" + MEMO,
        unpacked="key, theme = key  # high: KEY102 theme\n    name = key" + MEMO,
        under_a_test="name, theme = key\n    if name:\n        key = key[:1]  # high: KEY102 theme\n        print()"
        + MEMO,
        alone_under_a_test="name, theme = key\n    if name:\n        key = key[:1]  # high: KEY102 theme" + MEMO,
        early_return="""name, theme = key
    key = key[:1]  # high: KEY102 theme
    if (known := PAGES.get(key)) is not None:
        return known
    PAGES[key] = made = [*key, theme]
    return made
""",
    ),
)
def test_a_cut_key_is_made_whole(tmp_path, body):
    program = Program(tmp_path, pages(body))
    program.assert_marks()
    program.assert_fix_mends(
        """
        first = page(("home", "light"))
        assert page(("home", "dark")) == ["home", "dark"]
        assert page(("home", "light")) is first
        """
    )


def test_a_cut_text_key(tmp_path):
    program = Program(tmp_path, pages("name, theme = key.split('@')\n    key = name  # high: KEY102 key" + MEMO))
    program.assert_marks()
    program.assert_fix_mends("page('a@x'); assert page('a@y') == ['a', 'y']")


def test_a_cut_key_that_stood_for_other_arguments(tmp_path):
    program = Program(tmp_path, pages("key = key[:1]  # high: KEY102 name theme" + MEMO, "key, name, theme"))
    program.assert_marks()
    program.assert_fix_mends("page(('a', 'x'), 'a', 'x'); assert page(('a', 'y'), 'a', 'y') == ['a', 'y']")


@pytest.mark.parametrize(
    "body",
    **cases(
        the_value_needs_only_what_is_left="key = key[:2]\n    name, theme = key" + MEMO,
        only_kept_parts_are_used="name, theme, trace = key\n    key = key[:2]" + MEMO,
        the_cut_part_is_only_logged="name, theme, trace = key\n    print(trace)\n    key = (name, theme)" + MEMO,
        every_part_is_kept="name, theme = key\n    key = (theme, name)" + MEMO,
        a_prefix_is_dropped="if key.startswith('x-'):\n        key = key[2:]\n    name = theme = key" + MEMO,
        a_name_is_split_off="name, trace = key.split('@')\n    theme = 1\n    key = name" + MEMO,
        the_cut_part_picks_the_table="""name, theme = key
    key = key[0]
    if (key, theme) not in PAGES:
        PAGES[key, theme] = [name, theme]
    return PAGES[key, theme]
""",
        no_memo="name, theme = key\n    key = key[:1]\n    return PAGES[key], theme\n",
        normalised="name, theme = key\n    key = tuple(part.lower() for part in key)" + MEMO,
    ),
)
def test_low_where_nothing_that_matters_is_cut(tmp_path, body):
    findings = Program(tmp_path, pages(body)).findings()
    assert [finding.confidence for finding in findings if finding.code == "KEY102"] == ["low"]


@pytest.mark.parametrize(
    "body",
    ["return [key for key in flag]", "key.name = 1", "key[0] = 1", "def inner(key): return key", "key: str", "del key"],
)
def test_quiet_where_the_parameter_is_not_bound(tmp_path, body):
    assert Program(tmp_path, function(body)).findings() == []
