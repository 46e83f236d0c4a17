import subprocess
import sys

import pytest
from key_support import SEPARATES, assert_no_fix, assert_quiet, mend, named
from rule_support import Program


def keyed_by(key, store="{}", head="", signature="name, lang"):
    return f"""
{head}
_cache = {store}

def get({signature}):
    key = {key}
    if key not in _cache:
        _cache[key] = [name, lang]
    return _cache[key]
"""


@pytest.mark.parametrize(
    ("key", "fixed"),
    named(
        bare=("name", "(name, lang)"),
        one_item=("(name,)", "(name, lang)"),
        no_brackets=('"page", name', '"page", name, lang'),
        one_item_no_brackets=("name,", "name, lang"),
        starred=("(*name,)", "(*name, lang)"),
        lines=(
            "(\n        1,\n        name,  # who\n    )",
            "(\n        1,\n        name,  # who\n        lang,\n    )",
        ),
        fstring=('f"page:{name}"', 'f"page:{name}:{lang!r}"'),
        own_separator=("f'page/{name}'", "f'page/{name}/{lang!r}'"),
        adjacent_strings=('(f"page:{name}"\n           ":{}")', '(f"page:{name}"\n           f":{{}}:{lang!r}")'),
        percent=('"page:%s" % name', '"page:%s:%r" % (name, lang)'),
        percent_tuple=('"%s|%s" % (name, 1)', '"%s|%s|%r" % (name, 1, lang)'),
        percent_names=('"page:%(n)s" % {"n": name}', '"page:%(n)s" % {"n": name} + f":{lang!r}"'),
        format=('"page:{}".format(name)', '"page:{}:{!r}".format(name, lang)'),
        format_names=('"page:{n}".format(n=name)', '"page:{n}".format(n=name) + f":{lang!r}"'),
        plus=('"page:" + name', '"page:" + name + f":{lang!r}"'),
        join=('"|".join(["page", name])', '"|".join(["page", name, repr(lang)])'),
        method=("name.strip()", "(name.strip(), lang)"),
        choice=('name or "none"', '(name or "none", lang)'),
        printed=("str((name, 1))", "str((name, 1, lang))"),
        hashed=(
            "hashlib.md5(name.encode()).hexdigest()[:12]",
            'hashlib.md5(f"{name}:{lang!r}".encode()).hexdigest()[:12]',
        ),
        joined_tuples=("(name,) + (1,)", "((name,) + (1,), lang)"),
        hashed_bytes=(
            "hashlib.md5(bytes(name, 'ascii')).digest()",
            "hashlib.md5(bytes(name, 'ascii') + repr([lang]).encode()).digest()",
        ),
        json=(
            'json.dumps({"name": name}, sort_keys=True)',
            'json.dumps({"name": name, "lang": repr(lang)}, sort_keys=True)',
        ),
    ),
)
def test_the_key_grows_in_its_own_style(tmp_path, key, fixed):
    mend(tmp_path, "KEY201", keyed_by(key, head="import hashlib, json"), SEPARATES, f"key = {fixed}\n")


@pytest.mark.parametrize(
    ("text", "fixed"),
    named(
        spelled_three_times=(
            """
            _cache = {}
            def get(name, lang):
                if name not in _cache:
                    _cache[name] = [name, lang]
                return _cache[name]
            """,
            "key = (name, lang)\n    if key not in _cache:\n        _cache[key] = [name, lang]\n    return _cache[key]",
        ),
        tuple_in_place=(
            """
            _cache = {}
            def get(name, lang):
                try:
                    return _cache[name, 1]
                except KeyError:
                    key = _cache[name, 1] = [name, lang]
                    return key
            """,
            "cache_key = (name, 1, lang)\n    try:\n        return _cache[cache_key]",
        ),
        walrus_on_the_entry=(
            """
            _cache = {}
            def get(name, lang):
                if (found := _cache.get(name)) is None:
                    found = _cache[name] = [name, lang]
                return found
            """,
            "(found := _cache.get(key))",
        ),
        walrus_on_the_key=(
            """
            _cache = {}
            def get(name, lang):
                if (key := (name, 1)) not in _cache:
                    _cache[key] = [name, lang]
                return _cache[key]
            """,
            "(key := (name, 1, lang))",
        ),
        setdefault=(
            """
            _cache = {}
            def get(name, lang):
                return _cache.setdefault(name, list((name, lang)))
            """,
            "setdefault((name, lang), ",
        ),
        checked_twice_under_a_lock=(
            """
            import threading
            class Pages:
                def __init__(self):
                    self._cache, self._lock = {}, threading.Lock()
                def get(self, name, lang):
                    cache = self._cache
                    if name in cache:
                        return cache[name]
                    with self._lock:
                        if name not in self._cache:
                            self._cache[name] = [name, lang]
                        return cache[name]
            get = Pages().get
            """,
            "self._cache[key] = [name, lang]",
        ),
        asynchronous=(
            """
            import asyncio
            _cache = {}
            async def load(name, lang):
                return [name, lang]
            async def fetch(name, lang):
                if name in _cache:
                    return _cache[name]
                _cache[name] = page = await load(name, lang)
                return page
            def get(*given):
                return asyncio.run(fetch(*given))
            """,
            "key = (name, lang)",
        ),
        variable_that_the_work_uses_too=(
            """
            _cache = {}
            def get(name, lang):
                word = name.strip()
                if word not in _cache:
                    _cache[word] = [word, lang]
                return _cache[word]
            """,
            "_cache[key] = [word, lang]",
        ),
        key_built_on_two_ways=(
            """
            _cache = {}
            def get(name, lang):
                key = f"page:{name}"
                if name.isupper():
                    key += "!"
                if key not in _cache:
                    _cache[key] = [name, lang]
                return _cache[key]
            """,
            'cache_key = f"{key}:{lang!r}"',
        ),
        rebound_between_lookup_and_write=(
            """
            _cache = {}
            def get(name, lang):
                if name in _cache:
                    return _cache[name]
                page = [name, lang]
                lang = lang.upper()
                _cache[name] = page
                return page
            """,
            "_cache[key] = page",
        ),
        after_elif=(
            """
            _cache = {}
            def get(name, lang):
                if not name:
                    return []
                elif name in _cache:
                    return _cache[name]
                else:
                    _cache[name] = [name, lang]
                    return _cache[name]
            """,
            "key = (name, lang)\n    if not name",
        ),
        in_a_loop=(
            """
            _cache = {}
            def get_all(names, lang):
                for name in names:
                    if name not in _cache:
                        _cache[name] = [name, lang]
                    yield _cache[name]
            def get(name, lang):
                return next(get_all([name], lang))
            """,
            "        key = (name, lang)\n",
        ),
        table_of_tables=(
            """
            _cache = {}
            def get(name, lang):
                pages = _cache.setdefault(len(name), {})
                if name not in pages:
                    pages[name] = [name, lang]
                return pages[name]
            """,
            "pages[key] = ",
        ),
        filled_by_a_closure=(
            """
            _cache = {}
            def get(name, lang):
                key = (name,)
                def fill():
                    _cache[key] = [name, lang]
                if key not in _cache:
                    fill()
                return _cache[key]
            """,
            "key = (name, lang)",
        ),
        hash_fed_in_steps=(
            """
            import hashlib
            _cache = {}
            def get(name, lang):
                hasher = hashlib.sha256()
                hasher.update(name.encode())
                key = hasher.hexdigest()
                if key not in _cache:
                    _cache[key] = [name, lang]
                return _cache[key]
            """,
            "hasher.update(repr([lang]).encode())\n    key",
        ),
        digest_behind_a_prefix=(
            """
            import hashlib, json
            _cache = {}
            def get(name: str, lang: str):
                payload = {"name": name}
                digest = hashlib.sha256(json.dumps(payload).encode()).hexdigest()
                key = f"page:{digest}"
                if key not in _cache:
                    _cache[key] = [name, lang]
                return _cache[key]
            """,
            'payload = {"name": name, "lang": lang}',
        ),
        builder_that_drops_it=(
            """
            _cache = {}
            def slot(word: str, tongue: str) -> tuple[str, int]:
                return word, 1
            def get(name: str, lang: str):
                key = slot(name, tongue=lang)
                if key not in _cache:
                    _cache[key] = [name, lang]
                return _cache[key]
            """,
            "-> tuple[str, int, str]:\n    return word, 1, tongue",
        ),
        builder_that_is_not_given_it=(
            """
            _cache = {}
            def make_key(name, lang=None):
                return (name, lang)
            def get(name, lang):
                key = make_key(name)
                if key not in _cache:
                    _cache[key] = [name, lang]
                return _cache[key]
            """,
            "return (name, lang)\ndef get(name, lang):\n    key = make_key(name, lang=lang)",
        ),
        builder_that_does_not_take_it=(
            """
            _cache = {}
            def _key(name: str) -> str:
                return f"page:{name}"
            def get(name: str, lang: str):
                if _key(name) not in _cache:
                    _cache[_key(name)] = [name, lang]
                return _cache[_key(name)]
            """,
            'def _key(name: str, lang: str) -> str:\n    return f"page:{name}:{lang!r}"',
        ),
        builder_that_others_call=(
            """
            _cache = {}
            def make_key(name):
                return f"page:{name}"
            HOME = make_key("home")
            def get(name, lang):
                key = make_key(name)
                if key not in _cache:
                    _cache[key] = [name, lang]
                return _cache[key]
            """,
            'key = f"{make_key(name)}:{lang!r}"',
        ),
        builder_of_any_parts=(
            """
            _cache = {}
            def make_key(*parts, glue=":"):
                return glue.join(parts)
            def get(name: str, lang: str):
                key = make_key("page", name, glue="/")
                if key not in _cache:
                    _cache[key] = [name, lang]
                return _cache[key]
            """,
            'make_key("page", name, repr(lang), glue="/")',
        ),
        helpers_that_take_the_key=(
            """
            class Pages:
                def __init__(self):
                    self._cache = {}
                def _lookup(self, key):
                    return self._cache.get(key)
                def _remember(self, key, value):
                    self._cache[key] = value
                def get(self, name, lang):
                    page = self._lookup((name,))
                    if page is None:
                        page = [name, lang]
                        self._remember((name,), page)
                    return page
            get = Pages().get
            """,
            "self._remember(key, page)",
        ),
        helpers_that_make_the_key=(
            """
            _cache = {}
            def _load(name):
                return _cache.get(f"page:{name}")
            def _save(name, page):
                _cache[f"page:{name}"] = page
            def get(name, lang):
                page = _load(name)
                if page is None:
                    page = [name, lang]
                    _save(name, page)
                return page
            """,
            'def _save(name, page, lang):\n    _cache[f"page:{name}:{lang!r}"] = page',
        ),
        helper_shared_with_a_twin=(
            """
            _cache = {}
            def _get_cached(name):
                return _cache.get(("page", name))
            def get(name, lang):
                page = _get_cached(name)
                if page is not None:
                    return page
                page = [name, lang]
                _cache["page", name] = page
                return page
            async def aget(name, lang):
                page = _get_cached(name)
                if page is not None:
                    return page
                page = [name, lang]
                _cache["page", name] = page
                return page
            """,
            "async def aget(name, lang):\n    page = _get_cached(name, lang)",
        ),
        helper_that_is_the_memo=(
            """
            _cache = {}
            def cached(key, compute):
                if key not in _cache:
                    _cache[key] = compute()
                return _cache[key]
            def get(name, lang):
                return cached(("page", name), lambda: [name, lang])
            def size(name):
                return cached(("size", name), lambda: len(name))
            """,
            'cached(("page", name, lang), ',
        ),
        cache_class_of_the_project=(
            """
            class Cache:
                def __init__(self):
                    self._entries = {}
                def get(self, key: str):
                    return self._entries.get(key)
                def set(self, key: str, value):
                    self._entries[key.lower()] = value
            cache = Cache()
            def get(name, lang):
                page = cache.get(name)
                if page is None:
                    page = [name, lang]
                    cache.set(name, page)
                return page
            """,
            'key = f"{name}:{lang!r}"',
        ),
        store_that_is_saved_as_json=(
            """
            import json
            _cache = {}
            def get(name, lang):
                if name not in _cache:
                    _cache[name] = [name, lang]
                    json.dumps(_cache)
                return _cache[name]
            """,
            'key = f"{name}:{lang!r}"',
        ),
        expiry_times_beside_it=(
            """
            _cache, _born = {}, {}
            def get(name, lang):
                if name in _cache and _born[name] >= 0:
                    return _cache[name]
                if len(_cache) > 1:
                    oldest = min(_born, key=_born.get)
                    del _cache[oldest], _born[oldest]
                _born[name] = len(_cache)
                _cache[name] = [name, lang]
                return _cache[name]
            """,
            "_born[key] = len(_cache)",
        ),
        oldest_entry_evicted=(
            """
            from collections import OrderedDict
            _cache = OrderedDict()
            def get(name, lang):
                if name in _cache:
                    _cache.move_to_end(name)
                    return _cache[name]
                _cache[name] = page = [name, lang]
                if len(_cache) > 9:
                    del _cache[next(iter(_cache))]
                return page
            """,
            "_cache.move_to_end(key)",
        ),
        annotated_store=(
            """
            _cache: dict[str, list[str]] = {}
            def get(name: str, lang: str):
                if name not in _cache:
                    _cache[name] = [name, lang]
                return _cache[name]
            """,
            "_cache: dict[tuple[str, str], list[str]] = {}",
        ),
    ),
)
def test_every_way_of_writing_the_memo_is_mended(tmp_path, text, fixed):
    mend(tmp_path, "KEY201", text, SEPARATES, fixed)


@pytest.mark.parametrize(
    ("declared", "one", "other", "fixed"),
    named(
        list=("lang: list[str]", "['a']", "['b']", "tuple(lang)"),
        optional_list=("lang: 'list[str] | None' = None", "[]", "None", "None if lang is None else tuple(lang)"),
        set=("lang: set[int]", "{1, 2}", "{1}", "frozenset(lang)"),
        dict=("lang: dict[str, int]", "{'a': 1}", "{'a': 2}", "tuple(lang.items())"),
        dict_of_anything=("lang: dict", "{'a': [1]}", "{'a': [2]}", "repr(lang)"),
        list_of_dicts=("lang: list[dict]", "[{'a': 1}]", "[{'a': 2}]", "repr(lang)"),
        text_or_list=("lang: str | list[str]", "'ab'", "['a', 'b']", "repr(lang)"),
        list_by_default=("lang=[]", "['a']", "['b']", "tuple(lang)"),
        alias=("lang: Tags", "['a']", "['b']", "tuple(lang)"),
        dataclass=("lang: Style", "Style(1)", "Style(2)", "repr(lang)"),
        positional_rest=("*lang", "1, 2", "1", "lang"),
        keywords=("**lang", "a=[1], b=2", "a=[2]", "repr(lang)"),
    ),
)
def test_an_unhashable_argument_is_frozen(tmp_path, declared, one, other, fixed):
    head = "from dataclasses import dataclass\nTags = list[str]\n@dataclass\nclass Style:\n    size: int"
    script = f"""
        first = get("tea", {one})
        assert get("tea", {other}) is not first
        assert get("tea", {one}) is first
    """
    mend(tmp_path, "KEY201", keyed_by("(name,)", head=head, signature=f"name, {declared}"), script, f"(name, {fixed})")


def test_an_undeclared_argument_with_a_plural_name_may_be_a_list(tmp_path):
    text = keyed_by("name", signature="name, lang=None").replace("lang", "columns")
    script = 'first = get("a", ["id"])\nassert get("a") == ["a", None]\nassert get("a", ["id"]) is first'
    mend(tmp_path, "KEY201", text, script, "key = (name, repr(columns))")


def test_the_keys_of_a_shelf_stay_text(tmp_path):
    text = """
        import shelve
        def get(name, lang):
            with shelve.open("pages") as cache:
                if name not in cache:
                    cache[name] = [name, lang]
                return cache[name]
    """
    mend(tmp_path, "KEY201", text, 'assert get("a", "en") != get("a", "fr")', 'key = f"{name}:{lang!r}"')


def test_other_methods_of_a_cache_object_keep_their_arguments(tmp_path):
    text = """
        def get(cache, name, lang, now):
            key = name.strip()
            if (page := cache.get(key)) is not None:
                return page
            page = load(name, lang)
            cache.set(key, page)
            cache.has_not_expired(now)
            return page
    """
    program = Program(tmp_path, text)
    program.fix()
    assert 'key = f"{name.strip()}:{_key_digest(lang)}"' in program.text
    assert "has_not_expired(now)" in program.text


def test_an_option_popped_before_the_lookup_is_keyed_by_its_variable(tmp_path):
    text = """
        _cache = {}
        def get(name, **options):
            key = (name,)
            lang = options.pop("lang", "en")
            if key not in _cache:
                _cache[key] = [name, lang]
            return _cache[key]
    """
    script = 'first = get("a")\nassert get("a", lang="fr") == ["a", "fr"]\nassert get("a") is first'
    mend(tmp_path, "KEY201", text, script, "cache_key = (*key, lang)")


def test_an_object_that_is_new_on_each_call_is_keyed_by_the_field_that_counts(tmp_path):
    text = """
        from types import SimpleNamespace
        _cache = {}
        def page(name, options=None):
            if name not in _cache:
                _cache[name] = [name, options.lang if options else "en"]
            return _cache[name]
        def get(name, lang):
            return page(name, SimpleNamespace(lang=lang))
    """
    mend(tmp_path, "KEY201", text, f"{SEPARATES}\n    page('tea')", 'getattr(options, "lang", None)')


def test_a_field_deep_in_an_optional_argument_is_not_read_for_the_key(tmp_path):
    text = """
        from dataclasses import dataclass
        from types import SimpleNamespace
        @dataclass
        class Options:
            locale: SimpleNamespace
        _cache = {}
        def page(name, options: Options | None = None):
            if name not in _cache:
                _cache[name] = [name, options.locale.lang if options else "en"]
            return _cache[name]
        def get(name, lang):
            return page(name, Options(SimpleNamespace(lang=lang)))
    """
    mend(tmp_path, "KEY201", text, f"{SEPARATES}\n    page('tea')", "key = (name, repr(options))")


def test_weak_keys_get_a_dict_of_entries_and_an_iterator_is_read_once(tmp_path):
    text = """
        from collections.abc import Iterable
        from weakref import WeakKeyDictionary
        class Page: ...
        _links: WeakKeyDictionary[Page, list[str]] = WeakKeyDictionary()
        def links(page: Page, tags: Iterable[str] = ("a",)):
            "Find the links."
            if page not in _links:
                _links[page] = [tag.lower() for tag in tags]
            return _links[page]
    """
    script = """
        import main
        page = Page()
        first = links(page)
        assert links(page, iter(["b"])) == ["b"]
        assert links(page, ["a"]) is first
        del page
        assert not main._links
    """
    fixed = "    tags = tuple(tags)\n    by_tags = _links.setdefault(page, {})\n    if tags not in by_tags:"
    mend(tmp_path, "KEY201", text, script, fixed, "[Page, dict[tuple[str, ...], list[str]]]")


MEMO = """
_cache = {}
def get(name, lang):
    if name not in _cache:
        _cache[name] = [name, lang]
    return _cache[name]
"""
TUPLE_MEMO = keyed_by("(name, 1)")


@pytest.mark.parametrize(
    ("text", "call"),
    named(
        by_the_old_key=(MEMO + "def forget(name):\n    _cache.pop(name, None)", 'forget("tea")'),
        with_the_same_arguments=(MEMO + "def forget(name, lang):\n    del _cache[name]", 'forget("tea", "en")'),
        by_the_first_part=(
            TUPLE_MEMO
            + "def forget(name):\n    for key in [k for k in _cache if k[0] == name]:\n        del _cache[key]",
            'forget("tea")',
        ),
        through_the_builder=(
            keyed_by("make_key(name, lang)", head="def make_key(name, lang):\n    return f'page:{name}'")
            + "def forget(word):\n    del _cache[make_key(word, 'en')]",
            'forget("tea")',
        ),
    ),
)
def test_code_that_drops_entries_goes_on_working(tmp_path, text, call):
    mend(tmp_path, "KEY201", text, f'{SEPARATES}    {call}\n    assert get("tea", "en") is not first')


def test_a_builder_in_another_module_is_edited_there(tmp_path):
    text = keyed_by("keys.page(name, lang)", head="import keys")
    mend(
        tmp_path,
        "KEY201",
        text,
        SEPARATES,
        "return 'p', name, lang",
        keys="def page(name, lang):\n    return 'p', name",
    )


@pytest.mark.parametrize(
    ("path", "fixed"),
    named(
        pathlib=('Path("cache") / f"{name}.json"', 'f"{name}-{_key_digest(lang)}.json"'),
        plus=('Path(os.path.join("cache", name + ".json"))', 'name + f"-{_key_digest(lang)}.json"'),
        suffix=('(Path("cache") / name).with_suffix(".json")', '/ f"{name}-{_key_digest(lang)}")'),
        hashed=('Path("cache", hashlib.md5(name.encode()).hexdigest())', 'f"{name}:{lang!r}".encode()'),
    ),
)
def test_a_file_name_stays_a_file_name(tmp_path, path, fixed):
    (tmp_path / "cache").mkdir()
    text = f"""
        {"import hashlib" * ("hashlib" in path)}
        import json
        import os
        from pathlib import Path
        calls = []
        def render(name, lang):
            calls.append(name)
            return [name, lang]
        def get(name, lang):
            cache_file = {path}
            if cache_file.exists():
                return json.loads(cache_file.read_text())
            page = render(name, lang)
            cache_file.write_text(json.dumps(page))
            return page
    """
    script = """
        for lang in ("en", "fr/CA", "en"):
            assert get("tea", lang) == ["tea", lang]
        assert len(calls) == 2
    """
    mend(tmp_path, "KEY201", text, script, fixed)


SHARED_BY_NAME = """
def get(redis, name, lang):
    key = f"page:{name}"
    if (page := redis.get(key)) is not None:
        return page
    page = name + lang
    redis.setex(key, 60, page)
    return page
"""


def test_a_secret_reaches_a_shared_store_only_as_a_digest(tmp_path):
    script = """
        class Redis(dict):
            def setex(self, key, seconds, value):
                self[key] = value
        redis = Redis()
        assert [get(redis, "a", token) for token in ("one", "two", "one")] == ["aone", "atwo", "aone"]
        assert len(redis) == 2 and "one" not in "".join(redis)
    """
    mend(tmp_path, "KEY201", SHARED_BY_NAME.replace("lang", "api_key"), script, "import hashlib\n")


def test_a_key_that_outgrows_its_line_gets_a_line_for_each_part(tmp_path):
    long = "name_of_the_page_that_is_looked_up_in_the_store"
    text = keyed_by("(name, 1)", signature="name, lang: list[str] | None").replace("name", long)
    program = Program(tmp_path, text)
    program.fix()
    assert (
        f"key = (\n        {long},\n        1,\n        None if lang is None else tuple(lang),\n    )\n" in program.text
    )


@pytest.mark.parametrize(
    ("text", "others"),
    named(
        another_reader=(MEMO + "def peek(name):\n    return _cache[name]", {}),
        keys_and_values_walked=(MEMO + "def show():\n    return {k.title(): v for k, v in _cache.items()}", {}),
        keys_taken_apart=(TUPLE_MEMO + "def show():\n    return [(a, v) for (a, b), v in _cache.items()]", {}),
        mapping_of_the_caller=(MEMO.replace("_cache", "pages").replace("get(", "get(pages, "), {}),
        made_with_entries=(MEMO.replace("{}", '{"tea": []}'), {}),
        filled_in_bulk=(MEMO + "def warm(pages):\n    _cache.update(pages)", {}),
        reader_in_another_module=(MEMO, {"admin": "import main\ndef peek(name):\n    return main._cache.get(name)"}),
        same_string_in_another_module=(
            SHARED_BY_NAME,
            {"admin": "def forget(connection, word):\n    connection.delete('page:' + word)"},
        ),
        key_handed_to_other_code=(SHARED_BY_NAME.replace("    page = name", "    watch(key)\n    page = name"), {}),
        store_of_a_base_class=(
            """
            from library import Base
            class Pages(Base):
                def get(self, name, lang):
                    if name not in self.cache:
                        self.cache[name] = [name, lang]
                    return self.cache[name]
            """,
            {},
        ),
        argument_that_no_key_can_hold=(keyed_by("name", signature="name, lang: 'pandas.DataFrame'"), {}),
        builtin_shadowed=(keyed_by("(name, tuple)", signature="name, tuple, lang: list[str]"), {}),
    ),
)
def test_there_is_no_fix_where_other_code_would_break(tmp_path, text, others):
    assert_no_fix(tmp_path, "KEY201", text, **others)


@pytest.mark.parametrize(
    ("text", "applicability"),
    named(
        all_known=(keyed_by("(name,)", signature="name, lang: str"), "safe"),
        frozen=(keyed_by("(name,)", signature="name, lang: list[int] | None"), "safe"),
        undeclared=(keyed_by("(name,)"), "unsafe"),
        public_store=(keyed_by("(name,)", signature="name, lang: str").replace("_cache", "cache"), "unsafe"),
        store_handed_on=(keyed_by("(name,)", signature="name, lang: str") + "register(_cache)", "unsafe"),
        store_of_unknown_kind=(keyed_by("(name,)", "open_cache()", signature="name, lang: str"), "unsafe"),
        text_in_quotes=(keyed_by('f"page:{name}"', signature="name, lang: str"), "safe"),
        outside_the_process=(SHARED_BY_NAME.replace("lang)", "lang: str)"), "unsafe"),
    ),
)
def test_a_fix_is_safe_only_if_all_is_in_view_and_nothing_can_raise(tmp_path, text, applicability):
    [finding] = [each for each in Program(tmp_path, text).findings() if each.missing == ("lang",)]
    assert finding.fix.applicability == applicability


def test_planning_a_fix_does_not_import_libcst(tmp_path):
    Program(tmp_path, TUPLE_MEMO)
    script = """
import sys
from pathlib import Path
from keylint.engine import analyzer
source = analyzer.Source.read(Path("main.py").resolve())
outcome = analyzer.Analyzer().check(source, analyzer.Conventions(), wants_plan=bool)
print(outcome.findings[0].fixable, "libcst" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "unsafe False\n"


def test_line_ends_and_tabs_are_kept(tmp_path):
    program = Program(tmp_path, "")
    program.paths[0].write_bytes(MEMO.replace("    ", "\t").replace("\n", "\r\n").encode())
    program.fix()
    assert b"\r\n\tkey = (name, lang)\r\n\tif key not in" in program.paths[0].read_bytes()


COMPLETE_KEYS = named(
    tuple="(name, lang)",
    other_order="lang, name",
    nested="((name,), (lang, 1))",
    fstring='f"{name}:{lang!r}"',
    percent='"%s:%s" % (name, lang)',
    percent_names='"%(a)s:%(b)s" % {"a": name, "b": lang}',
    format='"{}:{b}".format(name, b=lang)',
    plus='name + ":" + lang',
    join='":".join((name, lang))',
    hashed="hashlib.md5((name + lang).encode()).hexdigest()[:8]",
    json='json.dumps({"name": name, "lang": lang})',
    pickled="pickle.dumps([name, lang])",
    printed="repr((name, lang))",
    frozen="(name, tuple(lang))",
    frozen_if_given="(name, None if lang is None else tuple(lang))",
    with_a_default='(name, lang or "en")',
    normalised="(name.strip(), str(lang))",
    builder_in_view="make_key(name, second=lang)",
    builder_of_any_parts="join_key(name, lang)",
    builder_out_of_sight="library.key(name, lang)",
    class_of_keys="Key(name=name, lang=lang)",
)
BUILDERS = """import hashlib, json, pickle, library
def make_key(first, second):
    return f"{first}/{second}"
def join_key(*parts):
    return "/".join(map(str, parts))
"""


@pytest.mark.parametrize("key", COMPLETE_KEYS)
@pytest.mark.parametrize(
    "body",
    named(
        fill_if_absent="if key not in _cache:\n        _cache[key] = [name, lang]\n    return _cache[key]",
        early_return="if page := _cache.get(key):\n        return page\n    _cache[key] = [name, lang]",
        key_error="try:\n        return _cache[key]\n    except KeyError:\n        _cache[key] = [name, lang]",
    ),
)
def test_a_complete_key_is_quiet(tmp_path, key, body):
    assert_quiet(tmp_path, f"{BUILDERS}_cache = {{}}\ndef get(name, lang):\n    key = {key}\n    {body}")


@pytest.mark.parametrize(
    "body",
    named(
        only_logged="""
            if name not in _cache:
                logger.info("loading %s for %s", name, lang)
                _cache[name] = load(name)
            return _cache[name]
        """,
        applied_after_the_lookup="""
            if name not in _cache:
                _cache[name] = load(name)
            return translate(_cache[name], lang)
        """,
        picks_the_table="""
            pages = _cache.setdefault(lang, {})
            if name not in pages:
                pages[name] = load(name, lang)
            return pages[name]
        """,
        checked_on_a_hit="""
            page = _cache.get(name)
            if page is not None and page.lang == lang:
                return page
            page = _cache[name] = load(name, lang)
            return page
        """,
        store_lasts_one_call="""
            seen = {}
            for word in name:
                if word not in seen:
                    seen[word] = load(word, lang)
                yield seen[word]
        """,
        grouping="""
            if name not in _cache:
                _cache[name] = []
            _cache[name].append(lang)
        """,
        refuses_a_second_one="""
            if name in _cache:
                raise ValueError(name)
            _cache[name] = lang
        """,
        how_and_not_what="""
            if name not in _cache:
                _cache[name] = load(name, timeout=timeout)
            return _cache[name]
        """,
    ),
)
def test_a_parameter_that_cannot_make_calls_collide_is_quiet(tmp_path, body):
    assert_quiet(tmp_path, f"        _cache = {{}}\n        def get(name, lang, timeout=1):{body}")
