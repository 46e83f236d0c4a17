"""The one table of what cache libraries do. A project's settings add rows to it."""

import ast
from functools import cache
from typing import Literal, NamedTuple

from keylint.analysis.semantic.resolver import Resolver, Variable
from keylint.analysis.semantic.scopes import Scope
from keylint.analysis.semantic.syntax import argument, dotted, last_name, unwrap
from keylint.config.conventions import Conventions


class Option(NamedTuple):
    """An argument of a decorator that replaces its default key."""

    name: str
    position: int | None = None
    form: Literal["function", "constant", "template", "by name"] = "function"
    """A function `by name` gets the call's arguments as one dict, its last parameter."""
    leading: int = 0
    """Parameters of the key function that come before the call's arguments."""


class Decorator(NamedTuple):
    names: tuple[str, ...]
    options: tuple[Option, ...] = ()
    """In order of precedence."""
    ignore: str = ""
    """The keyword that lists parameters left out on purpose."""
    drops_receiver: bool | str = False
    """Whether instances share entries, or the keyword that makes them."""
    skips_underscored: bool = False
    by_name: bool = False
    """Entries belong to the function's name, so the closures of one factory share them."""
    store: Option | None = None
    """The argument that is the store itself, where the key does not hold the function."""
    ignores_request: tuple[str, ...] = ()
    """For a web view: the parts of the request that the key leaves out."""
    widened_by: tuple[str, ...] = ()
    """Keywords, or decorators further down, that put those parts in."""


class Library(NamedTuple):
    """In a method's signature, `key` and `value` mark those roles, and so does `:key` after another name."""

    package: str
    decorators: tuple[Decorator, ...] = ()
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    fills: tuple[str, ...] = ()
    """Methods that look up, compute and store in one call."""
    outside_process: bool = True


_KEY = Option("key", 1)
_BUILDER = Option("key_builder", leading=1)

LIBRARIES = (
    Library("functools", (Decorator(("cache", "lru_cache", "cached_property")),), outside_process=False),
    Library(
        "cachetools",
        (
            Decorator(("cached",), (_KEY,), store=Option("cache", 0)),
            Decorator(("cachedmethod",), (_KEY,), drops_receiver=True, store=Option("cache", 0)),
            Decorator(("ttl_cache", "lru_cache", "lfu_cache", "fifo_cache", "rr_cache")),
        ),
        outside_process=False,
    ),
    Library("async_lru", (Decorator(("alru_cache",), (Option("key"),)),), outside_process=False),
    Library(
        "diskcache",
        (Decorator(("memoize", "memoize_stampede"), ignore="ignore", by_name=True),),
        ("get(key, default)",),
        ("set(key, value, expire)", "add(key, value, expire)"),
    ),
    Library("joblib", (Decorator(("cache",), ignore="ignore", by_name=True),)),
    Library(
        "django",
        (
            Decorator(
                ("cache_page",),
                ignores_request=("user", "session", "COOKIES"),
                widened_by=("vary_on_cookie", "vary_on_headers"),
            ),
        ),
        ("get(key, default, version:key)", "aget(key, default, version:key)", "has_key(key, version:key)"),
        tuple(f"{name}(key, value, timeout, version:key)" for name in ("set", "aset", "add", "aadd")),
        tuple(f"{name}(key, default:value, timeout, version:key)" for name in ("get_or_set", "aget_or_set")),
    ),
    Library(
        "redis",
        reads=("get(name:key)", "hget(name:key, key)", "exists(name:key)", "hexists(name:key, key)"),
        writes=(
            "set(name:key, value, ex)",
            "setnx(name:key, value)",
            "setex(name:key, time, value)",
            "psetex(name:key, time_ms, value)",
            "hset(name:key, key, value, mapping:value)",
        ),
    ),
    Library(
        "flask_caching",
        (
            Decorator(
                ("cached",),
                (Option("make_cache_key"), Option("key_prefix", 1, "constant")),
                ignores_request=("args", "values", "query_string"),
                widened_by=("query_string",),
            ),
            Decorator(("memoize",), ignore="args_to_ignore", by_name=True),
        ),
        ("get(key)",),
        ("set(key, value, timeout)",),
    ),
    Library(
        "aiocache",
        (Decorator(("cached", "cached_stampede"), (Option("key", 1, "constant"), _BUILDER), by_name=True),),
        ("get(key, default, namespace:key)",),
        ("set(key, value, ttl, namespace:key)",),
    ),
    Library(
        "cashews",
        (Decorator(("cache", "early", "soft", "hit", "failover"), (Option("key", 1, "template"),), by_name=True),),
        ("get(key, default)",),
        ("set(key, value, expire)",),
    ),
    Library(
        "dogpile",
        (Decorator(("cache_on_arguments",), ignore="function_key_generator", drops_receiver=True, by_name=True),),
        ("get(key)",),
        ("set(key, value)",),
        ("get_or_create(key, creator:value, expiration_time, should_cache_fn, creator_args:value)",),
    ),
    Library("streamlit", (Decorator(("cache_data", "cache_resource"), skips_underscored=True, by_name=True),)),
    Library("prefect", (Decorator(("task",), (Option("cache_key_fn", form="by name"),), ignore="cache_policy"),)),
    # What `autotune` stores is a launch configuration, and its `key` lists the few arguments that are meant to count.
    Library("triton", (Decorator(("autotune",), ignore="key"),), outside_process=False),
)

HOME_MADE = Decorator((), tuple(map(Option, ("key", "key_fn", "key_func", "cache_key", "make_key"))), ignore="ignore")
"""What is assumed of a decorator that only its name marks as a cache."""


class Signature(NamedTuple):
    name: str
    parameters: tuple[tuple[str, str], ...]
    """Each name with its role."""

    def given(self, call: ast.Call, role: str) -> list[ast.expr]:
        found = (argument(call, index, name) for index, (name, own) in enumerate(self.parameters) if own == role)
        return [node for node in found if node]


@cache
def signature(text: str) -> Signature:
    name, _, rest = text.partition("(")
    parts = [part.strip().split(":") for part in rest.rstrip(") ").split(",")]
    return Signature(name.strip(), tuple((part[0], part[-1]) for part in parts if part[0] != "self"))


@cache
def offering(conventions: Conventions, role: str, method: str) -> dict[str, Signature]:
    """Each library's signature for a method among its `reads`, `writes` or `fills`, by package."""
    signatures = ((row, signature(text)) for row in table(conventions) for text in getattr(row, role))
    return {row.package: found for row, found in signatures if found.name == method}


@cache
def table(conventions: Conventions) -> tuple[Library, ...]:
    """The project's own rows, whose `package` is a full dotted name, and then the built-in ones."""
    own = [
        Library(row.name, reads=row.read, writes=row.write, outside_process=False) for row in conventions.cache_classes
    ]
    for row in conventions.cache_decorators:
        decorator = Decorator((row.name.rpartition(".")[2],), (Option(row.key),) if row.key else (), row.ignore)
        own.append(Library(row.name, (decorator,), outside_process=False))
    return *own, *LIBRARIES


def library_of(resolver: Resolver, scope: Scope, node: ast.expr, hops: int = 4) -> Library | None:
    """The library that an object or a function comes from, by its import, its constructor or its annotation."""
    node = unwrap(node)
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    rows = table(resolver.project.conventions)
    imported = scope.qualify(node)
    if found := next((row for row in rows if f"{imported}.".startswith(f"{row.package}.")), None):
        return found
    if not hops:
        return None
    meaning = resolver.resolve(scope, node)
    if isinstance(meaning, Scope):
        full_name = f".{'.'.join(meaning.module.source.path.with_suffix('').parts)}.{meaning.qualified_name}"
        own_rows = rows[: -len(LIBRARIES)]
        return next((row for row in own_rows if full_name.replace(".__init__", "").endswith(f".{row.package}")), None)
    origins = meaning.values if isinstance(meaning, Variable) else []
    origins = [*origins, *filter(None, [resolver.annotation(scope, node)])] or resolver.values(scope, node)
    for origin in origins:
        if (dotted(origin.node) or last_name(origin.node)) and (
            found := library_of(resolver, origin.scope, origin.node, hops - 1)
        ):
            return found
    return (
        library_of(resolver, scope, node.value, hops - 1) if isinstance(node, ast.Attribute) and not origins else None
    )
