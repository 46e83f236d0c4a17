"""What web frameworks keep for each request: the parts of a request, and the proxies and functions that read them."""

import ast
from typing import NamedTuple

from keylint.analysis.semantic.syntax import last_name


class Reader(NamedTuple):
    """A function whose result depends on state that is no argument."""

    part: str
    getter: str
    """The full name of the function that returns that state itself."""


def _readers(part: str, getter: str, *others: str) -> dict[str, Reader]:
    return dict.fromkeys((getter, *others), Reader(part, getter))


def _in(module: str, names: str) -> list[str]:
    return [f"{module}.{name}" for name in names.split()]


READERS: dict[str, Reader] = {
    **_readers(
        "language",
        "django.utils.translation.get_language",
        *_in("django.utils.translation", "gettext ngettext pgettext npgettext get_language_bidi"),
    ),
}
"""By full name."""

_REQUEST_METHODS = frozenset({"get_full_path", "build_absolute_uri", "get_host"})


def is_request_method(func: ast.Attribute) -> bool:
    """Whether a call reads one part of a request, as an attribute does, rather than all of it."""
    return func.attr in _REQUEST_METHODS and last_name(func.value) == "request"
