"""Fixes on the real libraries: two calls that collided get an entry each, and a repeated call is still a hit."""

import textwrap

import pytest
from rule_support import Program
from rules.key_support import named

WORK = """
import asyncio, inspect, warnings
warnings.simplefilter("error")
runs = []
def work(*parts):
    runs.append(parts)
    return repr(parts)
"""
CHECK = """
async def answers():
    found = (eval(call) for call in {calls!r} * 2)
    return [await each if inspect.isawaitable(each) else each for each in found]
found = asyncio.run(answers())
assert len(set(found)) == len(runs) == len(found) / 2, (found, runs)
"""
AWKWARD = "'a b\\n' * 99"
"""Too long for memcached, and with characters that it refuses."""
PAIR = ["get('tea', 'en')", f"get('tea', {AWKWARD})"]

DISKCACHE = """
import atexit, diskcache, tempfile
cache = diskcache.Cache(tempfile.mkdtemp(dir='.'))
atexit.register(cache.close)
"""
CASHEWS = "import cashews\ncache = cashews.Cache()\ncache.setup('mem://?check_interval=0')"
AIOCACHE = "from aiocache import Cache, cached\ncache = Cache()"
FLASK = """
from flask import Flask, g, request
from flask_caching import Cache
app = Flask(__name__)
cache = Cache(app, config={"CACHE_TYPE": "SimpleCache"})
@app.before_request
def sign_in():
    g.user_id = request.headers["X-User"]
def visit(url, user="ann"):
    return app.test_client().get(url, headers={"X-User": user}).text
"""
DJANGO = """
import django
from django.conf import settings
settings.configure(ALLOWED_HOSTS=["testserver"], INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes"])
django.setup()
from django.contrib.auth.models import User
from django.core.cache import cache
from django.http import HttpResponse
from django.test import RequestFactory
from django.utils import translation
from django.utils.decorators import method_decorator
from django.views.decorators.cache import cache_page
from rest_framework.authentication import SessionAuthentication
from rest_framework.renderers import JSONRenderer
from rest_framework.response import Response
from rest_framework.views import APIView
def visit(view, url="/", user=1):
    request = RequestFactory().get(url, headers={"Cookie": f"sessionid={user}"})
    request.user = User(pk=user, username=f"user{user}")
    response = view(request)
    return getattr(response, "render", lambda: response)().content
"""
USERS = ["visit(view)", "visit(view, user=2)"]


def decorated(decorator, kind="def", parameters="name, lang"):
    return f"@{decorator}\n{kind} get({parameters}):\n    return work({parameters.replace('*', '')})"


def by_hand(kind="def", wait=""):
    return f"""
    {kind} get(name, lang):
        key = f"page:{{name}}"
        page = {wait}cache.get(key)
        if page is None:
            page = work(name, lang)
            {wait}cache.set(key, page)
        return page
    """


def api_view(decorator, body):
    return f"""
    class Page(APIView):
        authentication_classes = [SessionAuthentication]
        renderer_classes = [JSONRenderer]
        {decorator}
        def get(self, request):
            {body}
    view = Page.as_view()
    """


ASYNC = "async def"


@pytest.mark.parametrize(
    ("head", "text", "calls"),
    named(
        diskcache_by_hand=(DISKCACHE, by_hand(), PAIR),
        diskcache_closure=(
            DISKCACHE,
            "def get(name, lang):\n    @cache.memoize()\n    def page(name):\n        return work(name, lang)\n"
            "    return page(name)",
            PAIR,
        ),
        diskcache_stampede=(
            DISKCACHE,
            "def get(name, lang):\n    @diskcache.memoize_stampede(cache, 600)\n    def page(name):\n"
            "        return work(name, lang)\n    return page(name)",
            PAIR,
        ),
        cashews_by_hand=(CASHEWS, by_hand(ASYNC, "await "), PAIR),
        cashews_template=(CASHEWS, decorated("cache('1h', key='page:{name}')", ASYNC), PAIR),
        cashews_parts_that_could_run_together=(
            CASHEWS,
            decorated("cache('1h', key='page:{name}')", ASYNC),
            ["get('a', 'b:c')", "get('a:b', 'c')", "get('a', 'c')"],
        ),
        cashews_variadic=(
            CASHEWS,
            decorated("cache('1h', key='page:{name}')", ASYNC, "name, **options"),
            ["get('tea', lang='en')", "get('tea', lang='fr')"],
        ),
        aiocache_by_hand=(AIOCACHE, by_hand(ASYNC, "await "), PAIR),
        aiocache_one_key=(AIOCACHE, decorated("cached(ttl=60, key='page')", ASYNC), PAIR),
        aiocache_builder=(AIOCACHE, decorated("cached(key_builder=lambda f, name, *_: f'p:{name}')", ASYNC), PAIR),
        flask_by_hand=(FLASK, by_hand(), PAIR),
        flask_one_key=(FLASK, decorated("cache.cached(timeout=60, key_prefix='page')"), PAIR),
        flask_query=(
            FLASK,
            "@app.route('/')\n@cache.cached()\ndef view():\n    return work(request.args['q'])",
            ["visit('/?q=1')", "visit('/?q=2')"],
        ),
        flask_user=(
            FLASK,
            "@app.route('/<topic>')\n@cache.cached()\ndef view(topic):\n    return work(topic, g.user_id)",
            ["visit('/a')", "visit('/a', 'bob')", "visit('/b')"],
        ),
        flask_user_and_query=(
            FLASK,
            "@app.route('/')\n@cache.cached(query_string=True)\ndef view():\n"
            "    return work(request.args['q'], g.user_id)",
            ["visit('/?q=1')", "visit('/?q=1', 'bob')", "visit('/?q=2')"],
        ),
        flask_user_and_prefix=(
            FLASK,
            "@app.route('/')\n@cache.cached(key_prefix='home')\ndef view():\n    return work(g.user_id)",
            ["visit('/')", "visit('/', 'bob')"],
        ),
        flask_memoized_user=(
            FLASK,
            "@cache.memoize(60)\ndef page(topic):\n    return work(topic, g.user_id)\n"
            "app.add_url_rule('/<topic>', 'view', lambda topic: page(topic))",
            ["visit('/a')", "visit('/a', 'bob')"],
        ),
        django_by_hand=(DJANGO, by_hand(), PAIR),
        django_get_or_set=(
            DJANGO,
            "def get(name, lang):\n    return cache.get_or_set(f'page:{name}', lambda: work(name, lang))",
            PAIR,
        ),
        django_row=(
            DJANGO,
            "def get(name, user: User):\n    return cache.get_or_set(f'page:{name}', lambda: work(name, user))",
            ["get('a', User(pk=1, username='a'))", "get('a', User(pk=2, username='b'))"],
        ),
        django_language=(
            DJANGO,
            "def get(name):\n    return cache.get_or_set(f'p:{name}', lambda: work(name, translation.gettext('Yes')))",
            ["translation.activate('en') or get('a')", "translation.activate('de') or get('a')"],
        ),
        django_view=(
            DJANGO,
            "@cache_page(60)\ndef view(request):\n    return HttpResponse(work(request.user.username))",
            USERS,
        ),
        django_user_by_hand=(
            DJANGO,
            "def view(request):\n    return HttpResponse(cache.get_or_set('home', lambda: work(request.user)))",
            USERS,
        ),
        rest_framework_view=(
            DJANGO,
            api_view("@method_decorator(cache_page(60))", "return Response(work(request.user.username))"),
            USERS,
        ),
        rest_framework_query=(
            DJANGO,
            api_view("", "return Response(cache.get_or_set('hits', lambda: work(request.query_params.get('q'))))"),
            ["visit(view, '/?q=a')", "visit(view, '/?q=a+b%0A')"],
        ),
    ),
)
def test_the_fix_parts_the_calls_and_keeps_the_hits(tmp_path, head, text, calls):
    program = Program(tmp_path, f"{head}\n{WORK}\n{textwrap.dedent(text)}\n")
    assert program.assert_fix_mends(CHECK.format(calls=calls))
    assert program.findings() == []
