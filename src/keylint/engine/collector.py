"""Keeps Python's cycle collector out of the way: left alone, it walks each syntax tree many times over."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 300_000
"""About 60 MB."""
_YOUNG_OBJECTS_IN_A_HOST = 20_000
_OBJECTS_IN_KEPT_TREES = 1_000_000
"""About what `ParsedModules` holds when it is full. That growth is no garbage."""


@contextmanager
def paused_collector() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    # On its way out Python would collect once more, and free every kept tree node by node.
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        if was_enabled:
            # Otherwise the next allocation sets off a walk over all that the run made.
            gc.freeze()
            gc.enable()
            gc.unfreeze()


def slow_collector() -> None:
    """For a host program's process. At Python's default pace, the trees that are kept are walked every few files."""
    youngest, *older = gc.get_threshold()
    if 0 < youngest < _YOUNG_OBJECTS_IN_A_HOST:
        gc.set_threshold(_YOUNG_OBJECTS_IN_A_HOST, *older)


class Sweeper:
    """Collects by hand, and only once memory has really grown."""

    def __init__(self) -> None:
        self._limit = _OBJECTS_IN_KEPT_TREES + _OBJECTS_BETWEEN_COLLECTIONS

    def sweep_if_due(self) -> None:
        # This count is of the objects made since the last collection, less those freed.
        if gc.get_count()[0] > self._limit:
            gc.collect()
            self._limit = _OBJECTS_BETWEEN_COLLECTIONS
