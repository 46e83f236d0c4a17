"""Keeps Python's cycle collector out of the way: left alone, it walks each syntax tree many times over."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_BLOCKS_BETWEEN_COLLECTIONS = 750_000
"""About 60 MB."""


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


class Sweeper:
    """Collects by hand, and only once memory has really grown."""

    def __init__(self) -> None:
        self._blocks = sys.getallocatedblocks()

    def sweep_if_due(self) -> None:
        blocks = sys.getallocatedblocks()
        self._blocks = min(self._blocks, blocks)
        if blocks - self._blocks > _BLOCKS_BETWEEN_COLLECTIONS:
            gc.collect()
            self._blocks = sys.getallocatedblocks()
