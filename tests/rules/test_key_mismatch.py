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
        part_overwritten=(memo("(name, lang)", "(name, lang)", between="lang = None"), "_cache[key] = page"),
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
                save(name, lang, page)
                return page
            """,
            "save(name, given_lang, page)",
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
