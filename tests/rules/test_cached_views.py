"""Each view is run on its real framework for two requests, and reported just if the second gets the first's page."""

from types import SimpleNamespace

import pytest
from key_support import named
from library_support import assert_agrees

DJANGO = """
from django.http import HttpResponse
from django.urls import path
from django.utils.cache import patch_cache_control, patch_vary_headers
from django.utils.decorators import method_decorator
from django.utils.translation import get_language
from django.views import View
from django.views.decorators.cache import cache_control, cache_page, never_cache
from django.views.decorators.vary import vary_on_cookie, vary_on_headers
"""


def function_view(*decorators, read="request.user.username", then="pass", name="request"):
    head = "".join(f"@{each}\n" for each in decorators)
    return f"{head}def view({name}):\n    response = HttpResponse({read})\n    {then}\n    return response\n"


def class_view(on_class="", on_method="", read="request.user.username", more=""):
    return f"""
{on_class}
class Page(View):
    {on_method}
    def get(self, request):
        return HttpResponse({read})
    {more}
view = Page.as_view()
"""


PAGE = "cache_page(60)"
GENERIC = """
from django.views.generic import ListView

class Rows(ListView):
    {}
    def get(self, request):
        return super().get(request)

    def get_queryset(self):
        return [self.request.user.username]

    def render_to_response(self, context):
        return HttpResponse(context["object_list"])

view = Rows.as_view()
"""
DISPATCH = f"""@method_decorator({PAGE})
    def dispatch(self, *args, **kwargs):
        return super().dispatch(*args, **kwargs)"""


@pytest.fixture
def django_settings():
    import django
    from django.conf import settings

    if not settings.configured:
        settings.configure(ALLOWED_HOSTS=["testserver"])
        django.setup()


def django_pages(module):
    from django.core.cache import cache
    from django.test import RequestFactory
    from django.utils.translation import override

    cache.clear()
    for name, language in (("ann", "en"), ("bob", "de")):
        is_by_query = "GET[" in module.__loader__.get_source(module.__name__)
        is_by_language = "(get_language())" in module.__loader__.get_source(module.__name__)
        headers = {"Cookie": f"sessionid={name}", "X-Team": name, "User-Agent": "one"}
        request = RequestFactory().get("/", {"q": name if is_by_query else ""}, headers=headers)
        request.user, request.session = SimpleNamespace(username=name), {"cart": name}
        with override(language if is_by_language else "en"):
            yield module.view(request).content


@pytest.mark.parametrize(
    ("text", "missing"),
    named(
        user=(function_view(PAGE), "request.user"),
        any_name=(function_view(PAGE, read="incoming.user.username", name="incoming"), "incoming.user"),
        session=(function_view(PAGE, read="request.session['cart']"), "request.session"),
        header=(function_view(PAGE, read="request.headers['X-Team']"), "request.headers['X-Team']"),
        varied_header=(function_view(PAGE, "vary_on_headers('x-team')", read="request.META['HTTP_X_TEAM']"), ""),
        query=(function_view(PAGE, read="request.GET['q']"), ""),
        language=(function_view(PAGE, read="get_language()"), ""),
        cookie=(function_view(PAGE, "vary_on_cookie"), ""),
        cookie_by_name=(function_view(PAGE, "vary_on_headers('User-Agent', 'Cookie')"), ""),
        cookie_too_late=(function_view("vary_on_cookie", PAGE), "request.user"),
        another_header=(function_view(PAGE, "vary_on_headers('User-Agent')"), "request.user"),
        patched=(function_view(PAGE, then="patch_vary_headers(response, ['Cookie'])"), ""),
        assigned=(function_view(PAGE, then="response['Vary'] = 'Accept, Cookie'"), ""),
        private=(function_view(PAGE, "cache_control(private=True)"), ""),
        public=(function_view(PAGE, "cache_control(public=True)"), "request.user"),
        private_in_body=(function_view(PAGE, then="patch_cache_control(response, private=True)"), ""),
        never=(function_view(PAGE, "never_cache"), ""),
        method=(class_view(on_method=f"@method_decorator({PAGE})"), "request.user"),
        method_list=(class_view(on_method=f"@method_decorator([{PAGE}, vary_on_cookie])"), ""),
        method_list_reversed=(class_view(on_method=f"@method_decorator([vary_on_cookie, {PAGE}])"), "request.user"),
        whole_class=(class_view(f"@method_decorator({PAGE}, name='dispatch')"), "request.user"),
        of_the_instance=(
            class_view(f"@method_decorator({PAGE}, name='get')", read="self.request.user.username"),
            "self.request.user",
        ),
        class_and_method=(
            class_view(f"@method_decorator({PAGE}, 'dispatch')", "@method_decorator(vary_on_cookie)"),
            "",
        ),
        dispatch=(class_view(more=DISPATCH), "request.user"),
        hook=(GENERIC.format(f"@method_decorator({PAGE})"), "self.request.user"),
        hook_with_cookie=(GENERIC.format(f"@method_decorator([{PAGE}, vary_on_cookie])"), ""),
        by_call=(function_view().replace("view", "plain") + f"view = {PAGE}(plain)", "request.user"),
        by_calls=(function_view().replace("view", "plain") + f"view = {PAGE}(vary_on_cookie(plain))", ""),
        url_pattern=(
            class_view() + f"urlpatterns = [path('', {PAGE}(Page.as_view()))]\nview = urlpatterns[0].callback",
            "request.user",
        ),
    ),
)
@pytest.mark.usefixtures("django_settings")
def test_django(tmp_path, text, missing):
    for finding in assert_agrees(tmp_path, DJANGO + text, missing, django_pages):
        assert (finding.code, finding.confidence) == ("KEY205", "high")


def api_view(authentication):
    return f"""
from types import SimpleNamespace
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.renderers import JSONRenderer
from rest_framework.response import Response
from rest_framework.views import APIView

class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request):
        return SimpleNamespace(username=request.headers["Authorization"]), None

class Me(APIView):
    authentication_classes = [{authentication}]
    renderer_classes = [JSONRenderer]

    @method_decorator(cache_page(60))
    def get(self, request):
        return Response(request.user.username)
"""


@pytest.mark.parametrize(
    ("authentication", "header", "missing"),
    [("SessionAuthentication", "Cookie", "request.user"), ("TokenAuthentication", "Authorization", "")],
)
@pytest.mark.usefixtures("django_settings")
def test_rest_framework(tmp_path, authentication, header, missing):
    def pages(module):
        from django.core.cache import cache
        from django.test import RequestFactory

        cache.clear()
        for name in ("ann", "bob"):
            request = RequestFactory().get("/", headers={header: name})
            request.user = SimpleNamespace(username=name, is_active=True)
            yield module.Me.as_view()(request).render().content

    assert_agrees(tmp_path, DJANGO + api_view(authentication), missing, pages)


def flask_view(options, read):
    return f"""
from flask import Flask, g, request, session
from flask_caching import Cache

app = Flask(__name__)
app.secret_key = "test"
cache = Cache(app, config={{"CACHE_TYPE": "SimpleCache"}})

@app.before_request
def sign_in():
    g.user = session["user"] = request.headers["X-User"]

@app.route("/<topic>")
@cache.cached({options})
def view(topic):
    return {read}
"""


QUERY, TOPIC = "request.args['q']", "topic"
REQUESTS = {
    "query": (("/a?q=1", "ann"), ("/a?q=2", "ann")),
    "page": (("/a?page=1", "ann"), ("/a?page=2", "ann")),
    "path": (("/a?q=1", "ann"), ("/b?q=1", "ann")),
    "user": (("/a?q=1", "ann"), ("/a?q=1", "bob")),
}


@pytest.mark.parametrize(
    ("options", "read", "varied", "missing"),
    named(
        query=("", QUERY, "query", "request.args"),
        query_string=("query_string=True", QUERY, "query", ""),
        path=("", TOPIC, "path", ""),
        constant_prefix=("key_prefix='all'", TOPIC, "path", "topic"),
        prefix_with_path=("key_prefix='all/%s'", TOPIC, "path", ""),
        callable_prefix=("key_prefix=lambda: request.full_path", f"topic + {QUERY}", "query", ""),
        callable_prefix_without_query=("key_prefix=lambda: request.path", QUERY, "query", "request.args"),
        own_key=("make_cache_key=lambda topic: request.url", f"topic + {QUERY}", "path", ""),
        own_key_without_path=("make_cache_key=lambda topic: request.args['q']", TOPIC, "path", "topic"),
        session=("", "session['user']", "user", "session"),
        g=("query_string=True", "g.user", "user", "g.user"),
        user_in_own_key=("make_cache_key=lambda topic: f\"{topic}:{session['user']}\"", "g.user", "user", ""),
        bypassed=("unless=lambda: bool(g.user)", "g.user", "user", ""),
    ),
)
def test_flask(tmp_path, options, read, varied, missing):
    def pages(module):
        return [module.app.test_client().get(url, headers={"X-User": user}).text for url, user in REQUESTS[varied]]

    for finding in assert_agrees(tmp_path, flask_view(options, read), missing, pages):
        assert (finding.code, finding.confidence) == ("KEY205", "high")


def fastapi_view(key, read):
    return f"""
from fastapi import Depends, FastAPI, Request
from fastapi_cache import FastAPICache
from fastapi_cache.backends.inmemory import InMemoryBackend
from fastapi_cache.decorator import cache

app = FastAPI()
FastAPICache.reset()
FastAPICache.init(InMemoryBackend(), prefix=__name__)

def signed_in(request: Request):
    return request.headers["Authorization"]

def build(func, namespace="", *, request=None, response=None, args=(), kwargs=None):
    return f"{{namespace}}:{key}"

@app.get("/{{topic}}")
@cache(60{", key_builder=build" * bool(key)})
async def view(request: Request, topic: str, q: int = 0, user: str = Depends(signed_in)):
    return [{read}]
"""


@pytest.mark.parametrize(
    ("key", "read", "varied", "missing"),
    named(
        arguments=("", "topic, q, user", "user", ""),
        request=("", "request.query_params['page']", "page", "request.query_params"),
        url=("{request.url}", "topic, q", "query", ""),
        url_without_user=("{request.url}", "topic, q, user", "user", "user"),
        path_without_query=("{request.url.path}", "topic, q", "query", "q"),
        query_without_path=("{request.query_params}", "topic, q", "path", "topic"),
        credentials=("{request.url}{request.headers['Authorization']}", "topic, user", "user", ""),
        picked_argument=("{kwargs['topic']}", "topic, q", "query", "q"),
        all_arguments=("{args}{kwargs}", "topic, q, user", "user", ""),
    ),
)
def test_fastapi_cache(tmp_path, key, read, varied, missing):
    def pages(module):
        from fastapi.testclient import TestClient

        return [TestClient(module.app).get(url, headers={"Authorization": user}).text for url, user in REQUESTS[varied]]

    for finding in assert_agrees(tmp_path, fastapi_view(key, read), missing, pages):
        assert finding.code == "KEY205"
