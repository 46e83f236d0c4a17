"""How programs read and write an SQL table through the DB-API."""

import re
from typing import Literal, NamedTuple

EXECUTING = frozenset({"execute", "executemany", "fetchrow", "fetchval", "fetch_one"})
"""Methods that take a statement and then its parameters."""
FETCHING = frozenset({"fetchone", "fetchall", "first", "scalar", "scalar_one_or_none"})
"""Methods that give the rows of the last statement."""
IN_MEMORY = ":memory:"
"""The name under which SQLite opens a database for one connection alone."""

_TABLE = r"""[`"\[]?([\w.{}]+)"""
_STATEMENTS: dict[Literal["lookup", "write", "invalidate"], re.Pattern[str]] = {
    "lookup": re.compile(rf"\s*SELECT\s.*?\sFROM\s+{_TABLE}.*\sWHERE\s", re.I | re.S),
    "write": re.compile(rf"\s*(?:INSERT(?:\s+OR\s+\w+|\s+IGNORE)?|REPLACE)\s+INTO\s+{_TABLE}", re.I),
    "invalidate": re.compile(rf"\s*DELETE\s+FROM\s+{_TABLE}", re.I),
}


class Statement(NamedTuple):
    effect: Literal["lookup", "write", "invalidate"]
    table: str


def statement(text: str) -> Statement | None:
    """What a statement does to which table, if it selects, inserts or deletes rows."""
    for effect, pattern in _STATEMENTS.items():
        if match := pattern.match(text):
            return Statement(effect, match[1].lower())
    return None
