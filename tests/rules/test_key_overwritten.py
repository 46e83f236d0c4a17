import pytest
from graph_support import cases
from rule_support import Program

from keylint.source.text import Source

CALLER = """
    PLANS = {}

    def plan(flow, scopes):
        key = (flow, tuple(scopes))
        if key in PLANS:
            return PLANS[key]
        return build(flow, scopes, key)

    def build(flow, scopes, key):
"""
SCOPES_MATTER = """
    assert plan("a", ["x"]) == ["a", "x"]
    assert plan("a", ["y"]) == ["a", "y"]
    assert plan("a", ["x"]) is plan("a", ["x"])
"""
MEMO = """
        if key not in PLANS:
            PLANS[key] = [flow, *scopes]
        return PLANS[key]
"""


@pytest.mark.parametrize(
    "body",
    **cases(
        plain="        key = (flow,)  # high: KEY101 scopes" + MEMO,
        annotated="        key: tuple = (flow,)  # high: KEY101 scopes" + MEMO,
        several_lines="        key = (  # high: KEY101 scopes\n            flow,\n        )" + MEMO,
        after_a_semicolon="        size = 1; key = (flow,)  # high: KEY101 scopes" + MEMO,
        before_a_semicolon="        key = (flow,); size = 1  # high: KEY101 scopes" + MEMO,
        chained="        key = other = (flow,)  # high: KEY101 scopes" + MEMO.replace("key", "other"),
        in_a_tuple="        key, size = (flow,), 1  # high: KEY101 scopes" + MEMO,
        in_both_branches="""\
        if flow:
            key = (flow,)  # high: KEY101 scopes
        else:
            key = ()"""
        + MEMO,
        walrus="""\
        if (key := (flow,)) not in PLANS:  # high: KEY101 scopes
            PLANS[key] = [flow, *scopes]
        return PLANS[key]
""",
        setdefault="""\
        key = (flow,)  # high: KEY101 scopes
        return PLANS.setdefault(key, [flow, *scopes])
""",
    ),
)
def test_the_fix_keeps_the_callers_key(tmp_path, body):
    program = Program(tmp_path, CALLER + body)
    program.assert_marks()
    assert program.run(SCOPES_MATTER).startswith("AssertionError")
    (finding,) = program.findings()
    assert finding.fix.applicability == "safe"
    program.paths[0].write_text(Source.read(program.paths[0]).edited(finding.fix.edits).text)
    assert program.run(SCOPES_MATTER) == ""
    assert [finding.code for finding in program.findings() if finding.confidence == "high"] == []


def test_async_method_called_by_keyword_with_a_text_key(tmp_path):
    program = Program(
        tmp_path,
        """
        class Pages:
            def __init__(self):
                self.done = {}

            async def page(self, name, theme):
                return await self._render(name, theme, cache_key=f"{name}:{theme}")

            async def _render(self, name, theme, *, cache_key):
                cache_key = f"{name}"  # high: KEY101 theme
                if cache_key not in self.done:
                    self.done[cache_key] = name + theme
                return self.done[cache_key]
        """,
    )
    program.assert_marks()
    program.assert_fix_mends(
        """
        import asyncio
        pages = Pages()
        assert [asyncio.run(pages.page("a", theme)) for theme in "xy"] == ["ax", "ay"]
        """
    )


def test_the_caller_may_be_in_another_module(tmp_path):
    program = Program(
        tmp_path,
        """
        from store import remember

        def total(user, month):
            return remember(user, [month], (user, month))
        """,
        store="""
        TOTALS = {}

        def remember(user, value, key):
            key = (user,)  # high: KEY101 month
            TOTALS[key] = value
        """,
    )
    program.assert_marks()


def test_deleting_is_unsafe_with_no_caller_in_view(tmp_path):
    program = Program(tmp_path, "def get(table, name, key):\n    key = (name,)  # the key\n    return table[key]\n")
    assert [fix.applicability for fix in program.fix()] == ["unsafe"]
    assert program.text == "def get(table, name, key):\n    # the key\n    return table[key]\n"


@pytest.mark.parametrize(
    "source",
    **cases(
        the_default_would_be_the_key="""
        def get(table, name, key=None):
            key = (name,)  # high: KEY101
            return table[key]
        """,
        the_callers_key_holds_less="""
        def get(table, name, size, key):
            key = (name, size)  # high: KEY101
            return table[key]

        def use(table, name, size):
            return get(table, name, size, (name,))
        """,
        a_secret_that_finds_nothing="""
        def headers(auth, api_key):
            api_key = auth.token()  # low: KEY101
            return {"Authorization": api_key}
        """,
        a_fixed_key="""
        def get(table, key):
            key = "only"  # low: KEY101
            return table[key]
        """,
    ),
)
def test_no_fix_where_deleting_would_be_wrong(tmp_path, source):
    program = Program(tmp_path, source)
    program.assert_marks()
    assert program.fix() == []


@pytest.mark.parametrize(
    "body",
    **cases(
        extended="key = (key, name)",
        augmented="key += name",
        default="key = key or name",
        tested="if key is None: key = name",
        on_one_branch="if name: key = name",
        read_before="print(key); key = name",
        read_in_a_text="print(f'{key}'); key = name",
        captured="later = lambda: key; key = name",
        read_through_locals="given = dict(locals()); key = name",
        discarded="del key; key = name",
        in_a_loop_that_may_not_run="for part in name: key = part",
        as_a_loop_target="for key in name: print(table[key])",
        in_a_walrus_that_may_not_run="name and (key := name)",
        in_a_try="try: key = name.lower()\n    except AttributeError: pass",
        in_a_comprehension_only="names = [key for key in name]",
        in_an_inner_function_only="def inner(): key = name; return key",
    ),
)
def test_quiet_where_the_callers_value_may_be_read(tmp_path, body):
    program = Program(tmp_path, f"def get(table, name, key):\n    {body}\n    return table[key]\n")
    assert "KEY101" not in [finding.code for finding in program.findings()]


@pytest.mark.parametrize("name", ["monkey", "keys", "key_name"])
def test_quiet_for_other_names(tmp_path, name):
    assert Program(tmp_path, f"def get(table, x, {name}):\n    {name} = x\n    return table[{name}]\n").findings() == []


def test_it_hides_no_finding_about_another_store(tmp_path):
    body = """\
        key = (flow,)  # high: KEY101 scopes
        if key not in PLANS:
            PLANS[key] = [flow, *scopes]
        label = (flow, "label")  # high: KEY201 scopes
        if label not in LABEL_CACHE:
            LABEL_CACHE[label] = describe(flow, scopes)
        return PLANS[key], LABEL_CACHE[label]
    """
    Program(tmp_path, "    LABEL_CACHE = {}" + CALLER + body).assert_marks()


@pytest.mark.parametrize(
    "text",
    **cases(
        the_callers_key_may_not_be_hashable=CALLER.replace("if key in PLANS:", "if not flow:").replace(
            "return PLANS[key]", "return None"
        )
        + "        key = (flow,)"
        + MEMO,
        a_part_is_changed_first=CALLER + "        flow = flow.lower()\n        key = (flow,)" + MEMO,
        the_key_is_unpacked=CALLER + "        key = (flow,)\n        [flow] = key" + MEMO,
        the_key_is_logged=CALLER + "        key = (flow,)\n        print(key)" + MEMO,
        other_code_drops_entries=CALLER
        + "        key = (flow,)"
        + MEMO
        + "    def drop(flow):\n        del PLANS[flow,]",
        other_code_reads_the_keys=CALLER
        + "        key = (flow,)"
        + MEMO
        + "    def flows():\n        return list(PLANS)",
        the_function_is_handed_on=CALLER + "        key = (flow,)" + MEMO + "    BUILDERS = [build]",
    ),
)
def test_deleting_is_unsafe_where_other_code_may_need_the_old_key(tmp_path, text):
    [finding] = [finding for finding in Program(tmp_path, text).findings() if finding.code == "KEY101"]
    assert finding.fix.applicability == "unsafe"
