"""The one table of what cache libraries do. A project's settings add rows to it."""

import ast
from functools import cache
from typing import Literal, NamedTuple

from keylint.analysis.semantic.resolver import Resolver, Variable
from keylint.analysis.semantic.scopes import Scope
from keylint.analysis.semantic.syntax import argument, dotted, last_name, unwrap
from keylint.config.conventions import Conventions


class Option(NamedTuple):
    """An argument of a decorator that bears on its key."""

    name: str
    position: int | None = None
    form: Literal["function", "constant", "template", "by name"] = "function"
    """A function `by name` gets the call's arguments as one dict: its parameter `kwargs`, or else its last one."""
    leading: int = 0
    """Parameters of the key function that come before the call's arguments; -1 if it does not get `self`."""


class Decorator(NamedTuple):
    names: tuple[str, ...]
    options: tuple[Option, ...] = ()
    """The arguments that replace the default key, in order of precedence."""
    ignore: str = ""
    """The keyword that lists parameters left out on purpose."""
    drops_receiver: bool = False
    """Whether the default key leaves out `self`."""
    skips_underscored: bool = False
    by_name: bool = False
    """Entries belong to the function's name, so the closures of one factory share them."""
    store: Option | None = None
    """The argument that is the store itself, where the key does not hold the function."""
    namespace: Option | None = None
    """The argument that goes into every key. One that is called `name` takes the place of the function's name."""
    backends: tuple[Option, ...] = ()
    """If there are any: without one of these arguments, each function gets a store of its own in memory."""
    needs_option: bool = False
    """Whether nothing is known of the key unless one of the `options` is given."""
    coroutines: bool | None = None
    """Whether the row holds only for coroutines, or only for other functions."""
    caches_responses: bool = False
    """Whether it is for web views, and builds its key from the request."""
    widened_by: tuple[str, ...] = ()
    """For a web view: the keywords, or the decorators further down, that put more of the request in the key."""


class Library(NamedTuple):
    """In a method's signature, `key` and `value` mark those roles, and so does `:key` after another name.

    In a batch method, `keys` marks a collection of keys, and `items` one of keys with their values.
    """

    package: str
    decorators: tuple[Decorator, ...] = ()
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    fills: tuple[str, ...] = ()
    """Methods that look up, compute and store in one call."""
    outside_process: bool = True
    invalidates: tuple[str, ...] = ()
    """Methods that drop entries: those of their keys, or any if they take none."""


def _with_async(*signatures: str) -> tuple[str, ...]:
    return *signatures, *(f"a{text}" for text in signatures)


def _by_keyword(row: Decorator, name: str) -> Decorator:
    """The same decorator under another name, for one that takes the same arguments as keywords only."""
    options, backends = (tuple(each._replace(position=None) for each in own) for own in (row.options, row.backends))
    namespace = row.namespace and row.namespace._replace(position=None)
    return row._replace(names=(name,), options=options, namespace=namespace, backends=backends)


def _cashews(names: str, key: int, prefix: int) -> Decorator:
    options = (Option("key", key, "template"),)
    return Decorator(tuple(names.split()), options, by_name=True, namespace=Option("prefix", prefix))


_KEY = Option("key", 1)
_STORE = Option("cache", 0)
_AIOCACHE = Decorator(
    ("cached",),
    (Option("key", 1, "constant"), Option("key_builder", 3, leading=1)),
    by_name=True,
    namespace=Option("namespace", 2),
    backends=(Option("cache", 5), Option("alias", 8)),
)

LIBRARIES = (
    Library("functools", (Decorator(("cache", "lru_cache", "cached_property")),), outside_process=False),
    Library(
        "cachetools",
        (
            Decorator(("cached",), (_KEY,), store=_STORE),
            Decorator(("cachedmethod",), (_KEY,), drops_receiver=True, store=_STORE),
            Decorator(("ttl_cache", "lru_cache", "lfu_cache", "fifo_cache", "rr_cache")),
        ),
        outside_process=False,
    ),
    Library(
        "asyncache",
        (
            Decorator(("cached",), (_KEY,), store=_STORE),
            Decorator(("cachedmethod",), (_KEY,), store=_STORE, coroutines=True),
            Decorator(("cachedmethod",), (_KEY._replace(leading=-1),), drops_receiver=True, store=_STORE),
        ),
        outside_process=False,
    ),
    Library("async_lru", (Decorator(("alru_cache",), (Option("key"),)),), outside_process=False),
    Library(
        "cachier",
        (
            Decorator(
                ("cachier",),
                (Option("hash_params", 1, "by name"), Option("hash_func", 0, "by name")),
                drops_receiver=True,
                by_name=True,
            ),
        ),
    ),
    Library(
        "diskcache",
        (
            Decorator(("memoize",), ignore="ignore", by_name=True, namespace=Option("name", 0)),
            Decorator(("memoize_stampede",), ignore="ignore", by_name=True, namespace=Option("name", 2)),
        ),
        ("get(key, default)",),
        ("set(key, value, expire)", "add(key, value, expire)"),
        invalidates=("delete(key)", "pop(key)", "clear()", "evict()"),
    ),
    Library("joblib", (Decorator(("cache",), ignore="ignore", by_name=True),), invalidates=("clear()",)),
    Library(
        "django",
        (
            Decorator(
                ("cache_page",),
                namespace=Option("key_prefix"),
                caches_responses=True,
                widened_by=("vary_on_cookie", "vary_on_headers"),
            ),
        ),
        _with_async("get(key, default, version:key)", "has_key(key, version:key)", "get_many(keys, version:key)"),
        _with_async(
            "set(key, value, timeout, version:key)",
            "add(key, value, timeout, version:key)",
            "set_many(data:items, timeout, version:key)",
        ),
        _with_async("get_or_set(key, default:value, timeout, version:key)"),
        invalidates=_with_async("delete(key, version:key)", "delete_many(keys, version:key)", "clear()"),
    ),
    Library(
        "redis",
        reads=(
            "get(name:key)",
            "getex(name:key)",
            "hget(name:key, key)",
            "hgetall(name:key)",
            "exists(*names:key)",
            "hexists(name:key, key)",
            "mget(keys, *args:keys)",
            "hmget(name:key, keys, *args:keys)",
        ),
        writes=(
            "set(name:key, value, ex)",
            "setnx(name:key, value)",
            "setex(name:key, time, value)",
            "psetex(name:key, time_ms, value)",
            "hset(name:key, key, value, mapping:value)",
            "hmset(name:key, mapping:value)",
            "mset(mapping:items)",
            "msetnx(mapping:items)",
        ),
        invalidates=("delete(*names:keys)", "unlink(*names:keys)", "hdel(name:key, *keys)", "flushdb()", "flushall()"),
    ),
    Library(
        "flask_caching",
        (
            Decorator(
                ("cached",),
                (Option("make_cache_key"), Option("key_prefix", 1, "constant")),
                caches_responses=True,
                widened_by=("query_string",),
            ),
            Decorator(("memoize",), ignore="args_to_ignore", by_name=True, namespace=Option("make_name", 1)),
        ),
        ("get(key)", "get_many(*keys)"),
        ("set(key, value, timeout)", "add(key, value, timeout)", "set_many(mapping:items, timeout)"),
        invalidates=("delete(key)", "delete_many(*keys)", "clear()", "delete_memoized()"),
    ),
    Library(
        "fastapi_cache",
        (
            Decorator(
                ("cache",),
                (Option("key_builder", 2, "by name"),),
                by_name=True,
                namespace=Option("namespace", 3),
                caches_responses=True,
            ),
        ),
    ),
    Library(
        "aiocache",
        (_AIOCACHE, _by_keyword(_AIOCACHE, "cached_stampede")),
        ("get(key, default, loads_fn, namespace:key)", "multi_get(keys, loads_fn, namespace:key)"),
        (
            "set(key, value, ttl, dumps_fn, namespace:key)",
            "add(key, value, ttl, dumps_fn, namespace:key)",
            "multi_set(pairs:items, ttl, dumps_fn, namespace:key)",
        ),
        invalidates=("delete(key, namespace:key)", "clear()"),
    ),
    Library(
        "cashews",
        (
            _cashews("cache dynamic", 1, 4),
            _cashews("early", 1, 5),
            _cashews("soft", 1, 6),
            _cashews("hit", 3, 6),
            _cashews("failover", 2, 5),
        ),
        ("get(key, default)", "get_many(*keys)"),
        ("set(key, value, expire)", "set_many(pairs:items, expire)"),
        invalidates=("delete(key)", "delete_many(*keys)", "delete_match()", "delete_tags()", "clear()"),
    ),
    Library(
        "dogpile",
        (
            Decorator(
                ("cache_on_arguments",),
                ignore="function_key_generator",
                drops_receiver=True,
                by_name=True,
                namespace=Option("namespace", 0),
            ),
        ),
        ("get(key)", "get_multi(keys)"),
        ("set(key, value)", "set_multi(mapping:items)"),
        ("get_or_create(key, creator:value, expiration_time, should_cache_fn, creator_args:value)",),
        invalidates=("delete(key)", "delete_multi(keys)", "invalidate()"),
    ),
    Library("streamlit", (Decorator(("cache_data", "cache_resource"), skips_underscored=True, by_name=True),)),
    Library("prefect", (Decorator(("task",), (Option("cache_key_fn", form="by name"),), needs_option=True),)),
    # What `autotune` stores is a launch configuration, and its `key` lists the few arguments that are meant to count.
    Library("triton", (Decorator(("autotune",), ignore="key"),), outside_process=False),
)

HOME_MADE = Decorator((), tuple(map(Option, ("key", "key_fn", "key_func", "cache_key", "make_key"))), ignore="ignore")
"""What is assumed of a decorator that only its name marks as a cache."""


_BATCH_ROLES = {"key": ("keys", "items"), "value": ("items",)}


class Signature(NamedTuple):
    name: str
    parameters: tuple[tuple[str, str], ...]
    """Each name with its role."""

    @property
    def is_batch(self) -> bool:
        return any(role in ("keys", "items") for _, role in self.parameters)

    def given(self, call: ast.Call, role: str) -> list[ast.expr]:
        """The arguments in a role. A batch's collection counts as a key, and as a value if it holds the values."""
        found: list[ast.expr | None] = []
        for index, (name, own) in enumerate(self.parameters):
            if own == role or own in _BATCH_ROLES.get(role, ()):
                found += call.args[index:] if name.startswith("*") else [argument(call, index, name)]
        return [node.value if isinstance(node, ast.Starred) else node for node in found if node]


@cache
def signature(text: str) -> Signature:
    name, _, rest = text.partition("(")
    parts = [part.strip().split(":") for part in rest.rstrip(") ").split(",") if part.strip()]
    return Signature(name.strip(), tuple((part[0], part[-1].lstrip("*")) for part in parts if part[0] != "self"))


@cache
def offering(conventions: Conventions, role: str, method: str) -> dict[str, Signature]:
    """Each library's signature for a method among its `reads`, `writes`, `fills` or `invalidates`, by package."""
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
