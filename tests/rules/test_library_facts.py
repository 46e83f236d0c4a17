"""The table of cache libraries, against the libraries themselves."""

import ast
import asyncio
import inspect
import pkgutil

import pytest
from key_support import named
from library_support import assert_agrees
from rule_support import Program

from keylint.analysis.models.cache_libraries import LIBRARIES, signature

OBJECTS = {
    "aiocache": "aiocache:BaseCache",
    "cashews": "cashews:Cache",
    "diskcache": "diskcache:Cache",
    "django": "django.core.cache.backends.base:BaseCache",
    "dogpile": "dogpile.cache:CacheRegion",
    "flask_caching": "cachelib:BaseCache",
    "joblib": "joblib:Memory",
    "redis": "redis:Redis",
}
"""The class that has each library's methods. Flask-Caching passes its arguments on to cachelib."""
DECORATORS = {
    "aiocache": ["aiocache"],
    "async_lru": ["async_lru"],
    "asyncache": ["asyncache"],
    "cachetools": ["cachetools", "cachetools.func"],
    "cachier": ["cachier"],
    "cashews": ["cashews:Cache"],
    "diskcache": ["diskcache:Cache", "diskcache"],
    "django": ["django.views.decorators.cache"],
    "dogpile": ["dogpile.cache:CacheRegion"],
    "fastapi_cache": ["fastapi_cache.decorator"],
    "flask_caching": ["flask_caching:Cache"],
    "joblib": ["joblib:Memory"],
}
ROWS = {row.package: row for row in LIBRARIES}


def parameters(package, holders, name):
    pytest.importorskip(package)
    function = next(found for holder in holders if (found := getattr(pkgutil.resolve_name(holder), name, None)))
    return [each for each in inspect.signature(function).parameters.values() if each.name != "self"]


@pytest.mark.parametrize("package", OBJECTS)
def test_methods_have_the_parameters_that_the_table_says(package):
    row = ROWS[package]
    for known in map(signature, (*row.reads, *row.writes, *row.fills, *row.invalidates)):
        real = parameters(package, [OBJECTS[package], *DECORATORS.get(package, ())], known.name)
        spelled = ["*" * (each.kind is each.VAR_POSITIONAL) + each.name for each in real]
        assert [name for name, _ in known.parameters] == spelled[: len(known.parameters)], known.name


@pytest.mark.parametrize("package", DECORATORS)
def test_decorators_take_their_options_where_the_table_says(package):
    for row in ROWS[package].decorators:
        options = [*row.options, *row.backends, *filter(None, (row.store, row.namespace))]
        for name in row.names:
            real = parameters(package, DECORATORS[package], name)
            if real[-1].kind is real[-1].VAR_KEYWORD and name == "cached_stampede":
                assert {option.position for option in options} == {None}
                continue
            names = [each.name for each in real]
            assert not row.ignore or row.ignore in names
            for option in options:
                assert option.name in names if option.position is None else names[option.position] == option.name


@pytest.mark.parametrize(
    ("text", "call", "keys", "values"),
    [
        ("get_many(*keys)", "get_many(a, *rest)", ["a", "rest"], []),
        ("set_many(data:items, timeout, version:key)", "set_many(rows, version=2)", ["rows", "2"], ["rows"]),
        ("clear()", "clear(True)", [], []),
    ],
)
def test_a_batch_gives_its_collection_as_key_and_value(text, call, keys, values):
    known, node = signature(text), ast.parse(call, mode="eval").body
    assert [[ast.unparse(each) for each in known.given(node, role)] for role in ("key", "value")] == [keys, values]
    assert known.is_batch == bool(keys)


def answers(module):
    async def both():
        calls = (eval(text, vars(module)) for text in module.CALLS)
        return [await result if inspect.isawaitable(result) else result for result in calls]

    return asyncio.run(both())


def function(head, decorator, kind="def"):
    return f"""
{head}
@{decorator}
{kind} get(name, lang):
    return [name, lang]
CALLS = "get('tea', 'en')", "get('tea', 'fr')"
"""


def closure(head, decorator, kind="def"):
    return f"""
{head}
def make(lang):
    @{decorator}
    {kind} get(name):
        return [name, lang]
    return get
CALLS = "make('en')('tea')", "make('fr')('tea')"
"""


def method(head, decorator, kind="def"):
    return f"""
{head}
class Pages:
    store = {{}}
    def __init__(self, lang):
        self.lang = lang
    @{decorator}
    {kind} get(self, name):
        return [name, self.lang]
english, french = Pages('en'), Pages('fr')
CALLS = "english.get('tea')", "french.get('tea')"
"""


def pair(head, first, second):
    return f"""
{head}
@{first}
def user(number):
    return ["user", number]
@{second}
def team(number):
    return ["team", number]
CALLS = "user(1)", "team(1)"
"""


ASYNC = "async def"
CASHEWS = "import cashews\ncache = cashews.Cache()\ncache.setup('mem://?check_interval=0')"
DISK = "import diskcache\ncache = diskcache.Cache('entries')"
DOGPILE = "from dogpile.cache import make_region\nregion = make_region().configure('dogpile.cache.memory')"
TOOLS = "from functools import partial\nfrom cachetools import cached, keys\nstore = {}"
CACHIER = "from cachier import cachier"
AIO = "from aiocache import cached, caches\ncaches.set_config({'default': {'cache': 'aiocache.SimpleMemoryCache'}})"
GETTER = """
from operator import attrgetter
from cachetools import cachedmethod
class Api:
    def __init__(self):
        self.store = {}
    @cachedmethod(attrgetter("store"))
    def user(self, number):
        return ["user", number]
    @cachedmethod(attrgetter("store"))
    def team(self, number):
        return ["team", number]
api = Api()
CALLS = "api.user(1)", "api.team(1)"
"""


@pytest.mark.parametrize(
    ("text", "missing"),
    named(
        tagged=(pair(TOOLS, *(f"cached(store, key=partial(keys.hashkey, '{tag}'))" for tag in "ab")), ""),
        same_tag=(pair(TOOLS, *["cached(store, key=partial(keys.hashkey, 'a'))"] * 2), "team"),
        tagged_closure=(closure(TOOLS, "cached(store, key=partial(keys.hashkey, lang))"), ""),
        attrgetter=(GETTER, "team"),
        method_key=(method("import cachetools", "cachetools.cachedmethod(lambda self: self.store)"), "self.lang"),
        disk_name=(pair(DISK, "cache.memoize('x')", "cache.memoize(name='x')"), "team"),
        disk_names=(pair(DISK, "cache.memoize('x')", "cache.memoize('y')"), ""),
        disk_closure=(closure(DISK, "cache.memoize()"), "lang"),
        disk_named_closure=(closure(DISK, "cache.memoize(f'get-{lang}')"), ""),
        dogpile_closure=(closure(DOGPILE, "region.cache_on_arguments()"), "lang"),
        dogpile_namespace=(closure(DOGPILE, "region.cache_on_arguments(lang)"), ""),
        dogpile_method=(method(DOGPILE, "region.cache_on_arguments()"), "self.lang"),
        cashews_closure=(closure(CASHEWS, "cache('1h')", ASYNC), "lang"),
        cashews_prefix=(closure(CASHEWS, "cache('1h', prefix=lang)", ASYNC), ""),
        cashews_hit=(function(CASHEWS, "cache.hit('1h', 100, 50, 'page:{name}')", ASYNC), "lang"),
        aiocache_closure=(closure(AIO, "cached(60)", ASYNC), ""),
        aiocache_alias=(closure(AIO, "cached(60, alias='default')", ASYNC), "lang"),
        asyncache=(function("import asyncache", "asyncache.cached({})", ASYNC), ""),
        asyncache_key=(function("import asyncache", "asyncache.cached({}, lambda name, lang: name)", ASYNC), "lang"),
        asyncache_coroutine=(method("import asyncache", "asyncache.cachedmethod(lambda self: self.store)", ASYNC), ""),
        asyncache_method=(method("import asyncache", "asyncache.cachedmethod(lambda self: self.store)"), "self.lang"),
        cachier=(function(CACHIER, "cachier(backend='memory')"), ""),
        cachier_hash=(function(CACHIER, "cachier(lambda args, given: given['name'], backend='memory')"), "lang"),
        cachier_method=(method(CACHIER, "cachier(backend='memory')"), "self.lang"),
        cachier_closure=(closure(CACHIER, "cachier(cache_dir='entries', pickle_reload=False)"), "lang"),
        by_call=(
            "from cachetools import cached\ndef plain(name, lang):\n    return [name, lang]\n"
            "get = cached({}, key=lambda name, lang: name)(plain)\nCALLS = 'get(1, 2)', 'get(1, 3)'",
            "lang",
        ),
        by_call_with_a_global=(
            "import functools\nlang = 'en'\ndef switch(new):\n    global lang\n    lang = new\n"
            "def plain(name):\n    return [name, lang]\n"
            "get = functools.lru_cache(8)(plain)\nCALLS = 'get(1)', 'switch(2) or get(1)'",
            "lang",
        ),
        by_call_on_an_instance=(
            "import functools\nclass Pages:\n"
            "    def __init__(self):\n        self.lang = 'en'\n        self.get = functools.cache(self._get)\n"
            "    def switch(self, lang):\n        self.lang = lang\n"
            "    def _get(self, name):\n        return [name, self.lang]\n"
            "pages = Pages()\nCALLS = 'pages.get(1)', 'pages.switch(2) or pages.get(1)'",
            "self.lang",
        ),
        by_call_and_cleared=(
            "import functools\nclass Pages:\n"
            "    def __init__(self):\n        self.lang = 'en'\n        self.get = functools.cache(self._get)\n"
            "    def switch(self, lang):\n        self.lang = lang\n        self.get.cache_clear()\n"
            "    def _get(self, name):\n        return [name, self.lang]\n"
            "pages = Pages()\nCALLS = 'pages.get(1)', 'pages.switch(2) or pages.get(1)'",
            "",
        ),
        by_call_with_a_global_and_cleared=(
            "import functools\nlang = 'en'\ndef switch(new):\n    global lang\n    lang = new\n    get.cache_clear()\n"
            "def plain(name):\n    return [name, lang]\n"
            "get = functools.lru_cache(8)(plain)\nCALLS = 'get(1)', 'switch(2) or get(1)'",
            "",
        ),
    ),
)
def test_a_finding_just_where_the_library_mixes_two_calls_up(tmp_path, text, missing):
    assert_agrees(tmp_path, text, missing, answers)


def own_decorator(key):
    return f"""
def cached(size, key):
    def decorate(function):
        store = {{}}
        def wrapper(*args):
            entry = {key}
            if entry not in store:
                store[entry] = function(*args)
            return store[entry]
        return wrapper
    return decorate
"""


PASSES_ON = """
def cached(size, key):
    def decorate(function):
        def wrapper(*args):
            return function(*args)
        return wrapper
    return decorate
"""


@pytest.mark.parametrize(
    ("head", "key", "missing"),
    named(
        key_function=(own_decorator("key(*args)"), "lambda name, lang: name", "lang"),
        given_the_function=(own_decorator("key(function, *args)"), "lambda _, name, lang: (name, lang)", ""),
        given_the_function_and_lacking=(own_decorator("key(function, *args)"), "lambda _, a, b: a", "lang"),
        prefix=(own_decorator("(key(), args)"), "lambda: 'pages'", ""),
        keeps_nothing=(PASSES_ON, "lambda name, lang: name", ""),
    ),
)
def test_a_decorator_with_a_librarys_name_is_read_from_its_source(tmp_path, head, key, missing):
    assert_agrees(tmp_path, function(head, f"cached(8, key={key})"), missing, answers)


def test_prefects_key_function_wins_over_its_policy(tmp_path):
    decorator = "task(cache_key_fn=lambda context, given: given['name'], cache_policy=INPUTS)"
    [finding] = Program(tmp_path, function("from prefect import task", decorator)).findings()
    assert list(finding.missing) == ["lang"]


@pytest.mark.parametrize(
    ("read", "write"), [("hgetall(name)", "hset(name, mapping=found)"), ("getex(name, 9)", "set(name, found)")]
)
def test_other_reads_of_redis(tmp_path, read, write):
    text = f"""
        import redis
        server = redis.Redis()
        def get(name, lang):
            found = server.{read}
            if found:
                return found
            found = build(name, lang)
            server.{write}
            return found
    """
    assert [list(finding.missing) for finding in Program(tmp_path, text).findings()] == [["lang"]]
