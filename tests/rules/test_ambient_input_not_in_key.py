import pytest
from key_support import assert_no_fix, assert_quiet, mend, named

SCRIPT = """
    switch("en")
    first = get("tea")
    switch("fr")
    assert get("tea") == ["tea", "fr"]
    switch("en")
    assert get("tea") is first
"""
ENVIRONMENT = 'import os\ndef switch(lang):\n    os.environ["APP_LANG"] = lang'
CONTEXT = 'from contextvars import ContextVar\ncurrent = ContextVar("lang")\ndef switch(lang):\n    current.set(lang)'
GLOBAL = 'current = "en"\ndef switch(lang):\n    global current\n    current = lang'
SETTING = 'SETTINGS = {}\ndef switch(lang):\n    SETTINGS["lang"] = lang'


def memo(head, read, key="name"):
    return f"""
{head}

_cache = {{}}

def get(name):
    key = {key}
    if key not in _cache:
        _cache[key] = [name, {read}]
    return _cache[key]
"""


@pytest.mark.parametrize(
    ("text", "fixed"),
    named(
        environment=(memo(ENVIRONMENT, 'os.environ["APP_LANG"]'), '(name, os.environ.get("APP_LANG"))'),
        getenv=(memo(ENVIRONMENT, 'os.getenv("APP_LANG", "en")'), '(name, os.getenv("APP_LANG"))'),
        in_a_string=(memo(ENVIRONMENT, 'os.getenv("APP_LANG")', 'f"page:{name}"'), ":{os.getenv('APP_LANG')!r}\""),
        in_a_helper=(
            memo(ENVIRONMENT + '\ndef language():\n    return os.environ.get("APP_LANG")', "language()"),
            '(name, os.environ.get("APP_LANG"))',
        ),
        context_variable=(memo(CONTEXT, "current.get()"), "(name, current.get(None))"),
        reassigned_global=(memo(GLOBAL, "current"), "(name, current)"),
        setting=(memo(SETTING, 'SETTINGS["lang"]'), '(name, SETTINGS.get("lang"))'),
        cachetools=(
            f"from cachetools import cached\n{GLOBAL}\n@cached({{}})\ndef get(name):\n    return [name, current]",
            "hashkey(current, *args, **kwargs)",
        ),
    ),
)
def test_the_state_joins_the_key(tmp_path, text, fixed):
    mend(tmp_path, "KEY207", text, SCRIPT, fixed)


def test_the_fix_imports_what_only_a_helper_had_imported(tmp_path):
    head = """'Pages.'
import json
import sys

def switch(lang):
    import os
    os.environ["APP_LANG"] = lang

def language():
    import os
    return os.getenv("APP_LANG")"""
    fixed = "import json\nimport os\nimport sys\n", '(name, os.environ.get("APP_LANG"))'
    mend(tmp_path, "KEY207", memo(head, "language()"), SCRIPT, *fixed)


def under_lru_cache(head, body):
    return f"import functools\n{head}\n@functools.cache\ndef get(name):\n    {body}"


@pytest.mark.parametrize(
    ("text", "fixed"),
    named(
        reassigned_global=(under_lru_cache(GLOBAL, "return [name, current]"), "return _cached_get(current, name)"),
        context_variable=(
            under_lru_cache(CONTEXT, "lang = current.get()\n    return [name, lang]"),
            "def _cached_get(lang, name):\n    return [name, lang]",
        ),
        environment=(
            under_lru_cache(ENVIRONMENT, 'return [name, os.getenv("APP_LANG", "en")]'),
            '_cached_get(os.getenv("APP_LANG", "en"), name)',
        ),
        in_a_string=(under_lru_cache(ENVIRONMENT, "return [name, f\"{os.environ['APP_LANG']}\"]"), 'f"{app_lang}"'),
        through_a_getter=(
            under_lru_cache(f"{CONTEXT}\ndef language():\n    return current.get()", "return [name, language()]"),
            "_cached_get(language(), name)",
        ),
    ),
)
def test_under_a_decorator_without_a_key_the_state_becomes_an_argument(tmp_path, text, fixed):
    mend(tmp_path, "KEY207", text, SCRIPT, fixed)


@pytest.mark.parametrize(
    "text",
    named(
        read_deep_in_the_work=under_lru_cache(
            f"{GLOBAL}\ndef load(n):\n    return read(n, current)", "return load(name)"
        ),
        read_that_may_fail=under_lru_cache(ENVIRONMENT, 'return [name, os.environ["APP_LANG"] if name else ""]'),
    ),
)
def test_state_that_a_caller_cannot_read_for_it_gets_no_fix(tmp_path, text):
    assert_no_fix(tmp_path, "KEY207", text)


@pytest.mark.parametrize(
    "text",
    named(
        environment_in_the_key=memo(ENVIRONMENT, 'os.environ["APP_LANG"]', '(name, os.getenv("APP_LANG"))'),
        environment_never_set=memo("import os", 'os.getenv("APP_LANG")'),
        context_variable_in_the_key=memo(CONTEXT, "current.get()", "(current.get(), name)"),
        global_in_the_key=memo(GLOBAL, "current", 'f"{current}:{name}"'),
        setting_in_the_key=memo(SETTING, 'SETTINGS["lang"]', '(name, SETTINGS["lang"])'),
        another_setting=memo(SETTING, 'SETTINGS["size"]'),
        constant=memo('LANG = "en"', "LANG"),
        setter_clears_the_store=memo(GLOBAL + "\n    _cache.clear()", "current"),
        filled_on_first_use=memo(
            "_db = None\ndef db():\n    global _db\n    if _db is None:\n        _db = connect()\n    return _db",
            "db()",
        ),
        read_after_the_lookup=memo(GLOBAL, "0") + "def show(name):\n    return get(name), current",
    ),
)
def test_state_that_cannot_make_an_entry_stale_is_quiet(tmp_path, text):
    assert_quiet(tmp_path, text)
