"""What web frameworks keep for each request: the parts of a request, and the proxies and functions that read them."""

import ast
from typing import Literal, NamedTuple

from keylint.analysis.semantic.syntax import last_name, words

Part = Literal[
    "user", "session", "tenant", "language", "time zone", "locale", "query", "path", "host", "body", "cookies",
    "headers", "state",
]  # fmt: skip
"""`state` is what the application itself attaches to a request, as in Flask's `g` or Starlette's `request.state`."""

IDENTITIES: tuple[Part, ...] = ("user", "session", "tenant")
URL: tuple[Part, ...] = ("host", "path", "query")

PACKAGES = frozenset({"django", "rest_framework", "ninja", "flask", "quart", "werkzeug", "fastapi", "starlette"})
REQUEST_NAMES = frozenset({"request", "req"})
REQUEST_PROXIES = frozenset({"flask.request", "quart.request"})


def _each(names: str, *parts: Part) -> dict[str, tuple[Part, ...]]:
    return dict.fromkeys(names.split(), parts)


REQUEST_MEMBERS: dict[str, tuple[Part, ...]] = {
    **_each("user auth authorization auser()", "user"),
    **_each("session", "session"),
    **_each("tenant", "tenant"),
    **_each("LANGUAGE_CODE accept_languages", "language"),
    **_each("GET query_params args query_string", "query"),
    **_each("values", "query", "body"),
    **_each("POST FILES data form files json body get_json() get_data() json() body() form()", "body"),
    **_each("COOKIES cookies", "cookies"),
    **_each("headers META environ", "headers"),
    **_each("path path_info view_args path_params resolver_match", "path"),
    **_each("get_full_path() get_full_path_info() full_path", "path", "query"),
    **_each("get_host() host host_url url_root root_url site", "host"),
    **_each("base_url", "host", "path"),
    **_each("url build_absolute_uri()", *URL),
    **_each("state", "state"),
}
"""What each attribute and method holds, in Django, Django REST framework, Flask and Starlette."""

DJANGO_MEMBERS = frozenset({"GET", "POST", "FILES", "COOKIES", "META", "LANGUAGE_CODE", "get_full_path()"})
"""Members that mark a request as a web request even in a module that imports no framework."""

URL_MEMBERS: dict[str, Part] = {"path": "path", "query": "query", "hostname": "host", "netloc": "host"}
"""Of Starlette's `request.url`."""

HEADERS: dict[str, Part] = {
    "authorization": "user",
    "accept-language": "language",
    "cookie": "cookies",
    "host": "host",
    "query-string": "query",
    "path-info": "path",
}
"""Headers and WSGI variables, as `header_name` spells them, that carry another part."""

PROXIES: dict[str, Part] = {
    "flask.session": "session",
    "flask.g": "state",
    "quart.session": "session",
    "quart.g": "state",
    "flask_login.current_user": "user",
    "flask_security.current_user": "user",
    "flask_jwt_extended.current_user": "user",
    "streamlit.session_state": "session",
}
"""Globals that stand for a part of the current request."""


class Reader(NamedTuple):
    """A function whose result depends on state that is no argument."""

    part: Part
    getter: str
    """The full name of the function that returns that state itself."""


def _readers(part: Part, getter: str, **modules: str) -> dict[str, Reader]:
    others = (f"{module.replace('__', '.')}.{name}" for module, names in modules.items() for name in names.split())
    return dict.fromkeys((getter, *others), Reader(part, getter))


READERS: dict[str, Reader] = {
    **_readers(
        "language",
        "django.utils.translation.get_language",
        django__utils__translation="gettext ngettext pgettext npgettext get_language_bidi",
        django__utils__formats="date_format time_format number_format localize",
    ),
    **_readers(
        "time zone",
        "django.utils.timezone.get_current_timezone_name",
        django__utils__timezone="get_current_timezone",
    ),
    **_readers(
        "language",
        "flask_babel.get_locale",
        flask_babel="_ gettext ngettext pgettext npgettext format_date format_datetime format_decimal format_currency",
    ),
    **_readers("time zone", "flask_babel.get_timezone", flask_babel="to_user_timezone"),
    **_readers("user", "flask_jwt_extended.get_jwt_identity", flask_jwt_extended="get_jwt get_current_user"),
    **_readers("user", "crum.get_current_user"),
    **_readers("locale", "locale.getlocale", locale="localeconv format_string currency atof atoi strxfrm nl_langinfo"),
}
"""By full name. The lazy twins of `gettext` are not here: they read the language when their result is shown."""

OVERRIDES: dict[str, Part] = {
    "django.utils.translation.override": "language",
    "django.utils.translation.activate": "language",
    "django.utils.timezone.override": "time zone",
    "django.utils.timezone.activate": "time zone",
    "flask_babel.force_locale": "language",
    "locale.setlocale": "locale",
}
"""Functions that set what the readers return."""

THREAD_LOCALS = frozenset({"threading.local", "asgiref.local.Local", "werkzeug.local.Local", "gevent.local.local"})

IDENTIFYING_FIELDS = frozenset(
    {"id", "pk", "uuid", "uid", "username", "email", "sub", "session_key", "sid", "schema_name", "slug"}
)
"""Fields that determine the rest of a user, a session or a tenant."""

DEPENDENCY_MARKERS = frozenset({"Depends", "Security"})
"""A FastAPI parameter with one of these is worked out from the request."""
PARAMETER_SOURCES: dict[str, Part] = {"Header": "headers", "Cookie": "cookies", "Body": "body", "Form": "body"}

UNCACHEABLE = frozenset({"private", "no_cache", "no_store"})
"""Directives of `Cache-Control` under which Django stores no page."""

_NAMED: dict[str, Part] = {
    **dict.fromkeys(("user", "username", "identity", "principal"), "user"),
    **dict.fromkeys(("tenant", "org", "organization", "organisation"), "tenant"),
    **dict.fromkeys(("language", "lang", "locale"), "language"),
    **dict.fromkeys(("timezone", "tz", "tzinfo"), "time zone"),
}
_FILLERS = frozenset({"id", "pk", "code", "name", "slug", "var", "ctx", "context"})


def part_named(name: str) -> Part | None:
    """The part that a name of the application's own stands for, as `current_user` and `tenant_id` do."""
    return _NAMED.get(next((word for word in reversed(words(name)) if word not in _FILLERS), ""))


def header_name(spelled: str) -> str:
    """`HTTP_ACCEPT_LANGUAGE` and `Accept-Language` are both `accept-language`."""
    return spelled.removeprefix("HTTP_").lower().replace("_", "-")


def is_request_method(func: ast.Attribute) -> bool:
    """Whether a call reads one part of a request, as an attribute does, rather than all of it."""
    return f"{func.attr}()" in REQUEST_MEMBERS and last_name(func.value) in REQUEST_NAMES
