import pytest
from key_support import SEPARATES, assert_no_fix, assert_quiet, mend, named
from rule_support import Program

BY_KEYWORD = """
    first = get("tea")
    assert get("tea", lang="fr") == ["tea", "fr"]
    assert get("tea") is first
"""


def cached(key, head="", signature='name, lang="en"'):
    return f"""
from cachetools import cached, keys
{head}

@cached({{}}, key={key})
def get({signature}):
    return [name, lang]
"""


@pytest.mark.parametrize(
    ("text", "fixed"),
    named(
        bare=(cached('lambda name, lang="en": name'), 'lang="en": (name, lang))'),
        hashkey=(cached('lambda n, lang="en": keys.hashkey(n)'), "keys.hashkey(n, lang)"),
        string=(cached('lambda name, lang="en": f"page:{name}"'), 'f"page:{name}:{lang!r}"'),
        swallowed=(cached("lambda name, *a, **k: name"), 'lambda name, lang="en", *a, **k: (name, lang)'),
        keyword_only=(
            cached("lambda name, **_: name", signature='name, *, lang="en"'),
            'lambda name, *, lang="en", **_: (name, lang)',
        ),
        named=(cached("by_name", 'def by_name(name, lang="en"):\n    return (name,)'), "return (name, lang)"),
        named_and_swallowed=(
            cached("by_name", "def by_name(name, **rest):\n    return name"),
            'def by_name(name, lang="en", **rest):\n    return (name, lang)',
        ),
        picks_from_keywords=(
            cached('lambda name, **k: (name, k.get("size"))', signature='name, *, size=1, lang="en"'),
            'k.get("size"), k.get("lang", "en"))',
        ),
        method=(
            """
            from cachetools import cachedmethod
            class Pages:
                def __init__(self):
                    self.cache = {}
                @cachedmethod(lambda self: self.cache, key=lambda self, name, lang="en": name)
                def get(self, name, lang="en"):
                    return [name, lang]
            get = Pages().get
            """,
            'lang="en": (name, lang)\n',
        ),
    ),
)
def test_the_key_function_takes_the_argument(tmp_path, text, fixed):
    mend(tmp_path, "KEY205", text, BY_KEYWORD, fixed)


@pytest.mark.parametrize(
    ("text", "fixed"),
    named(
        anonymous=(cached("lambda name: name"), 'lambda name, lang="en": (name, lang)'),
        named=(cached("by_name", "def by_name(name):\n    return name"), 'def by_name(name, lang="en"):'),
    ),
)
def test_a_key_function_that_refuses_the_argument_gains_it(tmp_path, text, fixed):
    program = Program(tmp_path, text)
    assert program.run(BY_KEYWORD).startswith("TypeError")
    program.fix()
    assert program.run(BY_KEYWORD) == ""
    assert fixed in program.text


def memoizer(key, made="results = {}", shared=""):
    return f"""
{shared}
def memoize(function):
    {made}
    def wrapper(*args, **kwargs):
        key = {key}
        if key not in results:
            results[key] = function(*args, **kwargs)
        return results[key]
    return wrapper

get = memoize(lambda name, lang="en": [name, lang])
"""


@pytest.mark.parametrize(
    ("key", "script", "fixed"),
    named(
        keywords=("args", BY_KEYWORD, "(args, tuple(sorted(kwargs.items())))"),
        printed=("str(args)", BY_KEYWORD, "str((args, sorted(kwargs.items())))"),
        string=('f"{function.__name__}:{args}"', BY_KEYWORD, ':{args}:{sorted(kwargs.items())}"'),
        positional=("frozenset(kwargs.items())", SEPARATES, "(frozenset(kwargs.items()), args)"),
    ),
)
def test_a_home_made_memoizer_keys_on_all_arguments(tmp_path, key, script, fixed):
    mend(tmp_path, "KEY205", memoizer(key), script, fixed)


def test_functions_that_share_a_memoizers_store_are_kept_apart(tmp_path):
    text = memoizer("(args, frozenset(kwargs.items()))", "", "results = {}")
    script = 'first = get("a")\nassert memoize(str.upper)("a") == "A"\nassert get("a") is first'
    mend(tmp_path, "KEY205", text, script, "frozenset(kwargs.items()), function)")


CLOSURES = """
    assert reader("en")("tea") == ["tea", "en"]
    assert reader("fr")("tea") == ["tea", "fr"]
    assert reader("en")("tea") == ["tea", "en"]
    assert calls == ["en", "fr"]
"""


def closure(head, decorator):
    return f"""
{head}
calls = []

def reader(lang):
    @{decorator}
    def get(name):
        calls.append(lang)
        return [name, lang]
    return get
"""


@pytest.mark.parametrize(
    ("text", "fixed"),
    named(
        cachetools=(
            closure("from cachetools import cached\n\nshared = {}", "cached(shared)"),
            "key=lambda *args, **kwargs: hashkey(lang, *args, **kwargs)",
        ),
        key_function=(
            closure("from cachetools import cached\n\nshared = {}", "cached(shared, key=lambda name: name)"),
            "key=lambda name: (name, lang)",
        ),
        diskcache=(
            closure('import diskcache\n\ncache = diskcache.Cache("entries")', "cache.memoize()"),
            'memoize(name=f"{__name__}.reader.get:{lang}")',
        ),
    ),
)
def test_closures_that_share_entries_are_kept_apart(tmp_path, text, fixed):
    mend(tmp_path, "KEY205", text, CLOSURES, fixed)


FLASK = "from flask import request\nfrom flask_caching import Cache\n\ncache = Cache()\n"
DJANGO = "from django.views.decorators.cache import cache_page\n"
VARY = "from django.views.decorators.vary import vary_on_cookie\n"
PAGE = "\nasync def get(name, lang='en'):\n    return [name, lang]\n"
SEARCH = '\ndef search():\n    return find(request.args["q"])\n'
PROFILE = "\ndef profile(request):\n    return render(request.user)\n"


@pytest.mark.parametrize(
    ("text", "fixed"),
    named(
        template=(
            'from cashews import cache\n@cache(ttl=60, key="page:{name}")' + PAGE,
            'key="page:{name}:{lang:hash(sha256)}"',
        ),
        constant=(
            'from aiocache import cached\n@cached(ttl=60, key="page:{name}")' + PAGE,
            """key_builder=lambda _, name, lang='en': f"page:{name}:{_key_digest(lang)}"\n)""",
        ),
        builder_given_the_function_first=(
            'from aiocache import cached\n@cached(key_builder=lambda f, name, **k: f"page:{name}")' + PAGE,
            """lambda f, name, lang='en', **k: f"page:{name}:{_key_digest(lang)}")""",
        ),
        arguments_by_name=(
            'from prefect import task\n@task(cache_key_fn=lambda context, given: given["name"])' + PAGE,
            """f":{_key_digest(given['lang'])}\"""",
        ),
        query_string=(
            FLASK + '@app.route("/")\n@cache.cached(\n    timeout=60,  # a minute\n)' + SEARCH,
            "(\n    timeout=60,  # a minute\n    query_string=True,\n)",
        ),
        view_with_a_constant_key=(
            FLASK + '@app.route("/<name>")\n@cache.cached(key_prefix="pages")\ndef page(name):\n    return load(name)',
            'key_prefix="pages/%s"',
        ),
        function_cached_as_a_view=(
            FLASK + '@cache.cached(60, key_prefix="pages")\ndef page(name):\n    return load(name)',
            "@cache.memoize(60)\n",
        ),
        cookie=(DJANGO + "\n@cache_page(60)" + PROFILE, DJANGO + VARY + "\n@cache_page(60)\n@vary_on_cookie\ndef"),
        cookie_too_late=(
            DJANGO + VARY + "\n@vary_on_cookie\n@cache_page(60)" + PROFILE,
            VARY + "\n@cache_page(60)\n@vary_on_cookie\ndef",
        ),
    ),
)
def test_each_library_is_told_in_its_own_way(tmp_path, text, fixed):
    program = Program(tmp_path, text)
    assert [finding.code for finding in program.findings()] == ["KEY205"]
    program.fix()
    assert fixed in program.text


@pytest.mark.parametrize(
    "text",
    named(
        key_function_of_two_functions=cached("by_name", "def by_name(name, *rest):\n    return name")
        + "@cached({}, key=by_name)\ndef size(name):\n    return len(name)",
        constant_that_other_code_drops='from aiocache import cached\n@cached(key="all")'
        + PAGE
        + 'async def forget():\n    await get.cache.delete("all")',
        closure_of_a_library_without_a_key=closure("import joblib\nmemory = joblib.Memory('.')", "memory.cache"),
    ),
)
def test_there_is_no_fix_where_the_key_cannot_change(tmp_path, text):
    assert_no_fix(tmp_path, "KEY205", text)


@pytest.mark.parametrize(
    "text",
    named(
        tuple=cached('lambda name, lang="en": (name, lang)'),
        renamed=cached("lambda a, b=None: f'{a}:{b}'"),
        all_arguments=cached("lambda *a, **k: keys.hashkey(*a, **k)"),
        first_and_rest=cached("lambda name, *a, **k: keys.hashkey(name, *a, **k)"),
        library_key=cached("keys.typedkey"),
        tagged=cached("partial(keys.hashkey, 'page')", "from functools import partial"),
        named=cached("both", "def both(name, lang=None):\n    return name, lang"),
        out_of_sight=cached("library.key", "import library"),
        unused_argument=cached("lambda name, lang, note: (name, lang)", signature="name, lang, note"),
        default_key="import functools\n@functools.cache" + PAGE,
        ignored_on_purpose="import diskcache\n@diskcache.Cache().memoize(ignore={'lang'})" + PAGE,
        underscored="import streamlit\n@streamlit.cache_data\ndef get(name, _lang):\n    return [name, _lang]",
        full_template='from cashews import cache\n@cache(ttl=60, key="{name}:{lang}")' + PAGE,
        constant_without_arguments='from aiocache import cached\n@cached(key="all")\nasync def get():\n    return f()',
        query_string=FLASK + '@app.route("/")\n@cache.cached(query_string=True)' + SEARCH,
        path_in_the_key=FLASK + '@app.route("/<name>")\n@cache.cached()\ndef page(name):\n    return load(name)',
        cookie=DJANGO + VARY + "@cache_page(60)\n@vary_on_cookie" + PROFILE,
        same_page_for_all=DJANGO + "@cache_page(60)\ndef about(request):\n    return render(request.path)",
        closure_with_its_own_store=closure("from cachetools import cached", "cached({})"),
        closure_under_functools=closure("import functools", "functools.cache"),
        memoizer=memoizer("(args, frozenset(kwargs.items()))"),
        memoizer_by_text=memoizer("str(args) + str(sorted(kwargs.items()))"),
        memoizer_by_pickle=memoizer("pickle.dumps((args, kwargs))", shared="import pickle"),
        memoizer_with_the_function=memoizer("(function, args, frozenset(kwargs.items()))", "", "results = {}"),
    ),
)
def test_a_key_that_takes_all_that_counts_is_quiet(tmp_path, text):
    assert_quiet(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "script"),
    [
        (
            "store = {}\n@cached(store)\ndef user(n): return ['u', n]\n@cached(store)\ndef team(n): return ['t', n]",
            "assert (user(1), team(1)) == (['u', 1], ['t', 1]) and team(1) is team(1)",
        ),
        (
            "class Api:\n def __init__(self): self.store = {}\n"
            " @cachedmethod(lambda self: self.store)\n def user(self, n): return ['u', n]\n"
            " @cachedmethod(lambda self: self.store)\n def team(self, n): return ['t', n]",
            "api = Api(); assert (api.user(1), api.team(1)) == (['u', 1], ['t', 1]) and api.team(1) is api.team(1)",
        ),
    ],
    ids=["functions", "methods"],
)
def test_functions_on_one_cachetools_store_are_kept_apart(tmp_path, text, script):
    assert (
        len(Program(tmp_path, f"from cachetools import cached, cachedmethod\n{text}\n").assert_fix_mends(script)) == 1
    )


def test_functions_with_stores_of_their_own_are_quiet(tmp_path):
    text = "from cachetools import cached\n@cached({})\ndef user(n): return [n]\n@cached({})\ndef team(n): return [n]"
    assert Program(tmp_path, text).findings() == []
