"""Finds where values lie in valid JSON text, so that one can be replaced and every other byte kept."""

import json
import re
from collections.abc import Iterator

_GAP = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


def items(text: str, start: int) -> Iterator[slice]:
    """Of the array that opens at `start`. For an object, its names and values in turn."""
    position = _skip_gap(text, start + 1)
    while text[position] not in "]}":
        end = _decode(text, position)[1]
        yield slice(position, end)
        position = _skip_gap(text, end)


def member(text: str, start: int, name: str) -> slice:
    """Of the object that opens at `start`. The last of a repeated name counts, as in `json.loads`."""
    spans = list(items(text, start))
    return {json.loads(text[key]): value for key, value in zip(spans[::2], spans[1::2], strict=True)}[name]


def _skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position
