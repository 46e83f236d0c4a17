"""Caches in the forms that real programs give them. Each leaves `style` out, and is seen with that omission."""

import pytest
from rule_support import Program

from keylint.engine.analyzer import Analyzer
from keylint.source.text import Source

TABLE = "TABLE = {}\ndef get(item, style):\n    if item not in TABLE:\n        %s\n    return TABLE[item]"
FORMS = {
    "an entry with an expiry time": """
        def get(item, style):
            value, expires = TABLE.get(item, (None, 0))
            if expires - 30 > time.time():
                return value
            TABLE[item] = (make(item, style), time.time() + 60)
            return TABLE[item][0]
    """,
    "a value saved into a buffer": TABLE % "out = BytesIO(); draw(item, style).save(out); TABLE[item] = out.getvalue()",
    "a value painted on": TABLE % "image = load(item); Painter(image).fill(style); TABLE[item] = image",
    "a value shuffled": TABLE % "rows = load(item); rng = Random(style); rng.shuffle(rows); TABLE[item] = rows",
    "a shared generator that is seeded": "import random\n"
    + TABLE % "random.seed(style); TABLE[item] = random.sample(item, 3)",
    "an answer that branches store": """
        def get(item, style):
            if item in TABLE:
                return TABLE[item]
            if allows(item, style):
                TABLE[item] = True
            else:
                TABLE[item] = False
            return TABLE[item]
    """,
    "an item of a global dict as a slot": """
        LAST = {"rows": None}
        def get(style):
            if LAST["rows"] is None:
                LAST["rows"] = fetch(style)
            return LAST["rows"]
    """,
    "a file that is loaded, or else built": """
        def get(item, style):
            path, rows = OUT / item, None
            if path.exists():
                rows = json.loads(path.read_text())
            if rows is None:
                rows = make(item, style)
                path.write_text(json.dumps(rows))
            return rows
    """,
    "a prefetched tier above the cache": """
        def get(item, style):
            key = f"page:{item}"
            if key in local_cache:
                return local_cache[key]
            page = make(item, style)
            shared_cache.set(key, page)
            return page
    """,
    "a decorator of the project's own with a template": """
        def cached(template):
            def decorate(function):
                def call(**named):
                    key = template.format(**named)
                    if key not in TABLE:
                        TABLE[key] = function(**named)
                    return TABLE[key]
                return call
            return decorate
        @cached("page:{item}")
        def get(*, item, style):
            return make(item, style)
    """,
}


def missing(program):
    return {name for finding in program.findings() for name in finding.missing}


@pytest.mark.parametrize("title", FORMS)
def test_the_omission_is_seen(title, tmp_path):
    assert "style" in missing(Program(tmp_path, FORMS[title]))


def test_a_base_class_in_another_module_looks_up_and_stores(tmp_path):
    base = """
        import json, redis
        pool = redis.Redis()
        class Service:
            def peek(self, name):
                raw = pool.get(name)
                return None if raw is None else json.loads(raw)
            def stash(self, name, value):
                pool.set(name, json.dumps(value))
    """
    text = """
        from base import Service
        class Pages(Service):
            def get(self, item, style):
                page = self.peek(f"page:{item}")
                if page is not None:
                    return page
                page = make(item, style)
                self.stash(f"page:{item}", page)
                return page
    """
    assert missing(Program(tmp_path, text, base=base)) == {"style"}


@pytest.mark.parametrize(("key", "expected"), [("{folder}", {"self.pk"}), ("{self.pk}:{folder}", set())])
def test_a_database_row_is_an_input_of_a_shared_cache(key, expected, tmp_path):
    text = f"""
        from django.core.cache import cache
        from django.db import models
        class Mailbox(models.Model):
            address = models.EmailField()
            def unread(self, folder):
                return cache.get_or_set(f"unread:{key}", lambda: count(self.pk, folder))
    """
    assert missing(Program(tmp_path, text)) == expected


def test_a_view_is_cached_in_the_table_of_urls(tmp_path):
    text = """
        from django.urls import path
        from django.views.decorators.cache import cache_page
        from django.views.decorators.vary import vary_on_cookie
        import views
        urlpatterns = [
            path("shared/", cache_page(60)(views.home)),  # high: KEY205 request.user
            path("private/", cache_page(60)(vary_on_cookie(views.home))),
        ]
    """
    Program(tmp_path, text, views="def home(request):\n    return reply(request.user.username)").assert_marks()


def test_a_memo_that_lasts_one_request_may_read_the_request(tmp_path):
    text = """
        from flask import g, session
        def memoize_request(function):
            def call(*args):
                table = g.memo = getattr(g, "memo", {})
                if (function, args) not in table:
                    table[function, args] = function(*args)
                return table[function, args]
            return call
        @memoize_request
        def greeting(word):
            return word + session["user"]
    """
    assert missing(Program(tmp_path, text)) == set()


def test_a_read_of_what_other_code_stores_is_listed_and_not_judged(tmp_path):
    text = "from django.core.cache import cache\ndef get(item, style):\n    return cache.get(f'page:{item}')"
    program = Program(tmp_path, text)
    (site,) = Analyzer().check(Source.read(program.paths[0]), program.conventions, wants_sites=True).sites
    assert (site.kind, site.covered, site.omitted) == ("read", ("item",), ())


def test_a_finding_stands_at_the_call_of_a_function_that_looks_for_a_file(tmp_path):
    files = """
        def get_cached(name):
            path = FOLDER / name
            if path.exists():
                return path.read_text()
        def save_cached(name, text):
            (FOLDER / name).write_text(text)
    """
    text = """
        from files import get_cached, save_cached
        def get(item, style):
            key = f"page-{item}"
            page = get_cached(key)  # high: KEY201 style
            if page is None:
                page = make(item, style)
                save_cached(key, page)
            return page
    """
    Program(tmp_path, text, files=files).assert_marks()
