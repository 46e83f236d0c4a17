"""Inputs that are no parameter, at caches that the program writes itself."""

import pytest
from key_support import named
from rule_support import Program

from keylint.analysis.coverage.key_coverage import KeyCoverage
from keylint.analysis.facts import Facts
from keylint.analysis.semantic.modules import ParsedModules
from keylint.analysis.semantic.project import Project
from keylint.analysis.semantic.scopes import Module
from keylint.source.files import Files
from keylint.source.text import Source

DJANGO = """
from django.core.cache import cache
from django.utils import timezone, translation
from django.utils.translation import get_language, gettext as _, gettext_lazy
"""
FLASK = """
from flask import g, request, session
from flask_babel import get_locale
from flask_caching import Cache
from flask_login import current_user
cache = Cache()
"""
FASTAPI = """
from typing import Annotated
from fastapi import Depends, Request
CurrentUser = Annotated[User, Depends(signed_in)]
cache = {}
"""
IDENTITY, VARIES, UNSURE = (True, True), (True, False), (False, False)


def memo(head, key, read, parameters="request", before="pass", in_class=False):
    write = "cache[key] = found" if "cache = {}" in head else "cache.set(key, found)"
    text = f"""
def view({parameters}):
    {before}
    key = {key}
    found = cache.get(key)
    if found is None:
        found = load({read})
        {write}
    return found
"""
    return head + ("class Page(View):" + text.replace("\n", "\n    ") if in_class else text)


def ambient_inputs(folder, text, **others):
    """Each with whether it varies and whether it is an identity."""
    program = Program(folder, text, **others)
    source = Source.read(program.paths[0])
    facts = Facts(Project(Module(source, source.parse()), Files(), ParsedModules(), program.conventions))
    assert facts.sites
    found = (each.ambient for site in facts.sites for each in KeyCoverage(facts, site).omissions)
    return {each.name: (each.varies, each.is_identity) for each in found if each}


ZONED = memo(DJANGO, "'all'", "timezone.get_current_timezone()", "")
USER, ID = "request.user", "f'{request.user.id}'"


@pytest.mark.parametrize(
    ("text", "name", "facts"),
    named(
        user=(memo(DJANGO, "'all'", USER), USER, IDENTITY),
        of_a_class_view=(
            memo(DJANGO, "'all'", "self.request.user.pk", "self", in_class=True),
            "self.request.user",
            IDENTITY,
        ),
        of_a_template_tag=(
            memo(DJANGO, "'all'", "context['request'].user", "context"),
            "context['request'].user",
            IDENTITY,
        ),
        one_field_of_the_user=(memo(DJANGO, "request.user.is_staff", USER), USER, IDENTITY),
        only_whether_there_is_a_user=(memo(DJANGO, "bool(request.user)", USER), USER, IDENTITY),
        url_is_not_the_user=(memo(DJANGO, "request.get_full_path()", USER), USER, IDENTITY),
        query_beside_the_user=(memo(DJANGO, ID, "request.user, request.GET.get('q')"), "request.GET['q']", VARIES),
        another_field_of_the_query=(
            memo(DJANGO, "request.GET['page']", "request.GET['q']"),
            "request.GET['q']",
            VARIES,
        ),
        path_is_not_the_query=(memo(DJANGO, "request.path", "request.query_params"), "request.query_params", VARIES),
        session_beside_the_user=(memo(DJANGO, ID, "request.session['cart']"), "request.session['cart']", IDENTITY),
        tenant=(memo(DJANGO, ID, "request.tenant"), "request.tenant", IDENTITY),
        set_by_middleware=(memo(DJANGO, "'all'", "request.organization"), "request.organization", IDENTITY),
        host=(memo(DJANGO, "'all'", "request.build_absolute_uri('/a')"), "request.build_absolute_uri()", UNSURE),
        language=(memo(DJANGO, "name", "name, get_language()", "name"), "get_language()", VARIES),
        translation=(memo(DJANGO, "name", "_(name)", "name"), "get_language()", VARIES),
        language_of_another_source=(memo(DJANGO, "lang", "_('Menu')", "lang"), "get_language()", UNSURE),
        time_zone=(ZONED + "def enter(zone):\n    timezone.activate(zone)", "get_current_timezone_name()", VARIES),
        only_time_zone=(ZONED, "get_current_timezone_name()", UNSURE),
        flask_user=(memo(FLASK, "'all'", "current_user.id", ""), "current_user", IDENTITY),
        flask_g=(memo(FLASK, "'all'", "g.tenant_id", ""), "g.tenant_id", IDENTITY),
        flask_query=(memo(FLASK, "request.path", "request.args.get('q')", ""), "request.args['q']", VARIES),
        flask_locale=(memo(FLASK, "'all'", "get_locale()", ""), "get_locale()", VARIES),
        dependency=(memo(FASTAPI, "page", "page, user.id", "page, user=Depends(signed_in)"), "user", IDENTITY),
        dependency_by_alias=(memo(FASTAPI, "page", "page, user.id", "page, user: CurrentUser"), "user", IDENTITY),
        state=(memo(FASTAPI, "call.url.path", "call.state.user", "call: Request"), "call.state.user", IDENTITY),
        locale=(
            memo(
                "import locale\ncache = {}\ndef use(name):\n    locale.setlocale(0, name)",
                "n",
                "locale.currency(n)",
                "n",
            ),
            "getlocale()",
            VARIES,
        ),
    ),
)
def test_a_part_of_the_request_that_the_key_lacks(tmp_path, text, name, facts):
    assert ambient_inputs(tmp_path, text) == {name: facts}


@pytest.mark.parametrize(
    "text",
    named(
        user_by_id=memo(DJANGO, ID, "request.user.profile.theme"),
        team_by_id=memo(DJANGO, "request.user.team_id", "request.user.team.name"),
        id_of_the_team=memo(DJANGO, "request.user.team.pk", "request.user.team_id"),
        same_field=memo(DJANGO, "request.user.is_staff", "request.user.is_staff"),
        user_by_session=memo(DJANGO, "request.session.session_key", "request.user, request.session['cart']"),
        user_by_token=memo(DJANGO, "request.META['HTTP_AUTHORIZATION']", USER),
        tenant_by_host=memo(DJANGO, "request.get_host()", "request.tenant"),
        query_by_url=memo(DJANGO, "request.get_full_path()", "request.GET['q']"),
        whole_request=memo(DJANGO, "make_key(request)", "request.user, get_language()"),
        key_of_a_base_class=memo(DJANGO, "self.cache_key()", "self.request.user", "self", in_class=True),
        language_of_the_request=memo(DJANGO, "request.LANGUAGE_CODE", "_('Menu')"),
        lazy_translation=memo(DJANGO, "name", "gettext_lazy(name)", "name"),
        language_set_here=memo(DJANGO, "code", "_('Menu')", "code", "translation.activate(code)"),
        anonymous_only=memo(DJANGO, "'all'", USER, before="if request.user.is_authenticated:\n        return 1"),
        empty_query_only=memo(DJANGO, "'all'", "request.GET", before="if request.GET:\n        return 1"),
        user_by_another_name=memo(FLASK, "session['user_id']", "current_user.name, g.user", ""),
        handle=memo(FLASK, "'all'", "g.db", ""),
        kept_on_g=FLASK + "def view():\n    if g.rows is None:\n        g.rows = load(current_user)\n    return g.rows",
        kept_on_the_view=DJANGO
        + "class Page:\n    @cached_property\n    def rows(self):\n        return load(self.request.user, _('Rows'))",
        request_of_another_kind=memo("cache = {}", "request.prompt", "request.prompt, request.user"),
    ),
)
def test_a_part_that_cannot_differ_under_one_key(tmp_path, text):
    assert ambient_inputs(tmp_path, text) == {}


LOCAL = """
import threading
state = threading.local()
def set_user(user):
    state.user = user
def current():
    return getattr(state, "user", None)
def connection():
    if not hasattr(state, "connection"):
        state.connection = connect()
    return state.connection
"""
CONF = """
from contextvars import ContextVar
LANGUAGE, OPTIONS, options = "en", {}, Options()
tenant = ContextVar("tenant")
def configure(language):
    global LANGUAGE
    if language != LANGUAGE:
        LANGUAGE = language
    OPTIONS["language"] = options.language = language
def language():
    return LANGUAGE
"""


@pytest.mark.parametrize(
    ("head", "key", "read", "expected"),
    named(
        thread_local=("from local import current", "name", "current().id", {"state.user": IDENTITY}),
        thread_local_in_the_key=("import local", "name, local.state.user.id", "local.current()", {}),
        thread_local_made_on_first_use=("from local import connection", "name", "connection()", {}),
        context_variable=("from conf import tenant", "name", "tenant.get(None)", {"tenant": IDENTITY}),
        field_of_a_context_variable=("import conf", "name", "conf.tenant.get().schema", {"conf.tenant": IDENTITY}),
        context_variable_in_the_key=("import conf", "name, conf.tenant.get().id", "conf.tenant.get().schema", {}),
        global_of_a_module=("import conf", "name", "conf.LANGUAGE", {"conf.LANGUAGE": VARIES}),
        global_by_another_name=("import conf", "name, conf.LANGUAGE", "conf.language()", {}),
        copy_of_a_global=("from conf import LANGUAGE", "name", "LANGUAGE", {}),
        item=("from conf import OPTIONS", "name", "OPTIONS['language']", {"OPTIONS['language']": VARIES}),
        attribute=("from conf import options", "name", "options.language", {"options.language": VARIES}),
        attribute_that_stays=("from conf import options", "name", "options.size", {}),
    ),
)
def test_state_of_another_module(tmp_path, head, key, read, expected):
    text = memo(f"{head}\ncache = {{}}", key, f"name, {read}", "name")
    assert ambient_inputs(tmp_path, text, local=LOCAL, conf=CONF) == expected


def test_a_projects_decorator_may_put_the_user_in_its_key(tmp_path):
    text = """
        from flask_login import current_user
        from caching import {0}
        @{0}
        def rows():
            return load(current_user.id)
    """
    caching = """
        from flask_login import current_user
        def cache_per_user(function):
            return lambda: remember((function, current_user.id), function)
        def cache_for_all(function):
            return lambda: remember(function, function)
    """
    assert ambient_inputs(tmp_path, text.format("cache_per_user"), caching=caching) == {}
    assert ambient_inputs(tmp_path, text.format("cache_for_all"), caching=caching) == {"current_user": IDENTITY}
