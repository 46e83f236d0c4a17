import pytest
from key_support import SEPARATES, assert_no_fix, assert_quiet, mend, named
from rule_support import Program


def memo(read, written, before="", between=""):
    return f"""
_cache = {{}}

def get(name, lang):
    {before}
    if {read} in _cache:
        return _cache[{read}]
    page = [name, lang]
    {between}
    _cache[{written}] = page
    return page
"""


@pytest.mark.parametrize(
    ("text", "fixed"),
    named(
        write_lacks_a_part=(memo("(name, lang)", "name"), "key = (name, lang)\n    if key in _cache"),
        lookup_lacks_a_part=(memo("name", "name, lang"), "key = (name, lang)\n    if key in _cache"),
        named_key_not_used=(memo("key", "name", "key = (name, lang)"), "_cache[key] = page"),
        named_key_not_looked_up=(memo("name", "key", "key = (name, lang)"), "return _cache[key]"),
        poorer_key_named=(memo("key", "(name, lang)", "key = (name,)"), "key = (name, lang)\n"),
        fuller_key_named_late=(memo("name", "key", between="key = (name, lang)"), "if key in _cache"),
        other_order=(memo("(name, lang)", "(lang, name)"), "_cache[key] = page"),
        strings=(memo('f"{name}:{lang}"', 'f"{name}"'), 'key = f"{name}:{lang}"'),
        part_overwritten=(
            memo("(name, lang)", "(name, lang)", between="lang = None"),
            "_cache[(name, given_lang)]",
        ),
        part_overwritten_before_a_helper=(
            """
            _cache = {}
            def load(name, lang):
                return _cache.get((name, lang))
            def save(name, lang, page):
                _cache[name, lang] = page
            def get(name, lang):
                page = load(name, lang)
                if page is not None:
                    return page
                page = [name, lang]
                lang = "none"
                print(lang)
                save(name, lang, page)
                return page
            """,
            "print(new_lang)\n    save(name, lang, page)",
        ),
    ),
)
def test_both_use_the_fuller_key(tmp_path, text, fixed):
    mend(tmp_path, "KEY204", text, SEPARATES, fixed)


@pytest.mark.parametrize(
    "text",
    named(
        neither_is_fuller=memo("(name, lang)", "(name, len(page))"),
        other_code_uses_the_poorer_key=memo("(name, lang)", "name") + "def forget(name):\n    del _cache[name]",
        part_known_only_after_the_work=memo("name", "(name, size)", between="size = len(page)"),
    ),
)
def test_there_is_no_fix_where_no_key_suits_both(tmp_path, text):
    assert_no_fix(tmp_path, "KEY204", text)


def test_the_message_says_how_the_keys_differ(tmp_path):
    [finding] = Program(tmp_path, memo("(name, lang)", "name")).findings()
    assert finding.message == "`_cache` is read under one key and filled under another: the write lacks `lang`"


@pytest.mark.parametrize(
    "text",
    named(
        same=memo("(name, lang)", "(name, lang)"),
        without_brackets=memo("(name, lang)", "name, lang"),
        named_on_one_side=memo("key", "(name, lang)", "key = (name, lang)"),
        two_names=memo("key", "slot", "key = name, lang", "slot = key"),
        part_named=memo("(name, lang)", "(word, lang)", between="word = name"),
        strings=memo('f"{name}:{lang}"', "f'{name}:{lang}'"),
        filed_under_both=memo("(name, lang)", "name", between="_cache[name, lang] = page"),
        normalised_first=memo("(name, lang)", "(name, lang)", "name = name.strip()"),
        builder=memo("make(name, lang)", "make(name, lang)") + "def make(a, b):\n    return a, b",
        builder_by_keyword=memo("make(name, lang)", "make(name, b=lang)") + "def make(a, b):\n    return a, b",
    ),
)
def test_two_spellings_of_one_key_are_quiet(tmp_path, text):
    assert_quiet(tmp_path, text)


def taken_over(between, head="key = (name, lang)", parameters="name, lang", result="page"):
    return f"""
_cache, seen = {{}}, []

def get({parameters}):
    {head}
    if key in _cache:
        return _cache[key]
    page = [name, lang]
    {between}
    _cache[key] = page
    return {result}
"""


REBUILD = "key = name\n    if lang:\n        key = (name, lang)"
LOOP = "for key in 'ab':\n        seen.append(key)"


@pytest.mark.parametrize(
    ("text", "seen", "fixed"),
    named(
        loop=(taken_over(LOOP), "ab", "for each_key in 'ab':\n        seen.append(each_key)\n    _cache[key]"),
        entry_read_back=(taken_over(LOOP, result="_cache[key]"), "ab", "return _cache[key]"),
        unpacking_loop=(
            taken_over("for key, _ in ('ax', 'by'):\n        seen.append(f'{key}')"),
            "ab",
            "f'{each_key}'",
        ),
        last_value_is_used=(taken_over(LOOP + "\n    seen.append(key)"), "abb", "_cache[given_key] = page"),
        assignment=(taken_over("key = 'a'\n    seen.append(key)"), "a", "seen.append(new_key)"),
        on_one_branch=(taken_over("if name:\n        key = 'a'\n    seen.append(key)"), "a", "_cache[given_key]"),
        rebuilt_with_less=(taken_over("key = (name,)"), "", "page = [name, lang]\n    _cache[key]"),
        with_target=(
            taken_over("with __import__('contextlib').nullcontext('a') as key:\n        seen.append(key)"),
            "a",
            "as new_key",
        ),
        closure=(taken_over("later = lambda: key\n    key = 'a'\n    seen.append(later())"), "a", "_cache[given_key]"),
        part_by_a_loop=(
            memo("(name, lang)", "(name, lang)", between=LOOP.replace("key", "lang")) + "seen = []",
            "ab",
            "",
        ),
    ),
)
def test_a_key_that_is_taken_over_is_restored(tmp_path, text, seen, fixed):
    assert [(finding.code, finding.confidence) for finding in Program(tmp_path, text).findings()] == [
        ("KEY204", "high")
    ]
    mend(tmp_path, "KEY204", text, SEPARATES + f"    assert seen == list({seen!r}) * 2", fixed)


@pytest.mark.parametrize("between", [LOOP, "key = key.upper()\n    seen.append(key)"])
def test_a_parameter_that_is_taken_over_gets_one_finding(tmp_path, between):
    program = Program(tmp_path, taken_over(between, "name = lang = key", "key"))
    assert [(finding.code, finding.confidence) for finding in program.findings()] == [("KEY102", "high")]
    program.assert_fix_mends("assert get('tea') is get('tea') and list(__import__('main')._cache) == ['tea']")
    assert program.findings() == []


def test_a_fuller_key_is_not_given_up_for_the_one_that_was_looked_up(tmp_path):
    assert_no_fix(tmp_path, "KEY204", taken_over("key = key + lang", "key = name"))


@pytest.mark.parametrize(
    "text",
    named(
        default=taken_over("if key is None:\n        key = name", "name = lang = key", "key=None"),
        each_turn_stores_its_own=taken_over("for key in 'ab':\n        _cache[key] = [key]\n    key = (name, lang)"),
        filled_in_bulk=memo("(name, lang)", "(name, other)", between="for other in page:").replace(
            "    _cache[(name, other)]", "        _cache[(name, other)]"
        ),
        under_its_own_fields=memo("(name, lang)", "(page.name, page.lang)"),
        only_cast=taken_over("if name:\n        key = cast(tuple, key)"),
        rebuilt_alike=taken_over(REBUILD, REBUILD),
        ruled_out=taken_over("if name == 'a':\n        key = 'b'\n    if key == 'b':\n        return page"),
        each_form_is_looked_up=taken_over(
            "if name:\n        key = repr(key)\n        if key in _cache:\n            return _cache[key]"
        ),
        stored_under_both=taken_over("_cache[key] = page\n    key = name"),
        both_are_looked_up=taken_over("key = (name.lower(), lang)\n    if key in _cache:\n        return _cache[key]"),
        comprehension=taken_over("seen.extend([key for key in 'ab'])"),
        loop_before_the_lookup=taken_over("", LOOP + "\n    key = (name, lang)"),
    ),
)
def test_a_rebinding_that_loses_no_entry_is_no_finding(tmp_path, text):
    assert [each.message for each in Program(tmp_path, text).findings() if each.code in ("KEY102", "KEY204")] == []
