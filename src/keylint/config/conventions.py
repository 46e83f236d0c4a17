"""What a project's settings tell the analysis about its own code."""

from typing import NamedTuple


class CacheClass(NamedTuple):
    """A store with methods of its own. Each method is given as a signature, such as `put(key, ttl, value)`."""

    name: str
    read: tuple[str, ...]
    write: tuple[str, ...]


class CacheDecorator(NamedTuple):
    """A memoizing decorator, and the keywords, if any, that take a key function and names to leave out."""

    name: str
    key: str = ""
    ignore: str = ""


class CacheHelper(NamedTuple):
    """A function that looks up, computes and stores, with a signature such as `remember(key, value, ttl)`."""

    name: str
    call: str


class Conventions(NamedTuple):
    cache_classes: tuple[CacheClass, ...] = ()
    cache_decorators: tuple[CacheDecorator, ...] = ()
    never_in_key: frozenset[str] = frozenset()
    cache_helpers: tuple[CacheHelper, ...] = ()
