"""When the server collects garbage: between edits, rather than in the middle of a check."""

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_YOUNG_COLLECTIONS_PER_FULL = 100


def postpone_collections() -> None:
    """Otherwise building one syntax tree sets off many walks over the protocol's types and the trees that are kept."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def collect_while_idle() -> None:
    """Frees what the last check left, and now and then looks at the older objects too."""
    gc.collect(2 if gc.get_count()[2] >= _YOUNG_COLLECTIONS_PER_FULL else 1)
