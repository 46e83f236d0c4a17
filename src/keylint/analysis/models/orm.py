"""How Django, SQLAlchemy and their like declare a class whose instances are rows of a table."""

import ast
from collections.abc import Iterable

from keylint.analysis.semantic.scopes import Class
from keylint.analysis.semantic.syntax import last_name

_COLUMNS = (
    *("CharField", "TextField", "IntegerField", "BooleanField", "DateTimeField", "SlugField", "EmailField"),
    *("ForeignKey", "OneToOneField", "Column", "mapped_column"),
)


def is_row_class(mro: Iterable[Class]) -> bool:
    """Forms and serializers declare fields too, but their instances do not hold them as attributes."""
    for cls in mro:
        bases = [last_name(base) for base in cls.node.bases]
        if any(base.endswith(("Form", "Serializer", "FilterSet", "Table", "Schema")) for base in bases):
            return False
        if any(_declares_a_column(statement) for statement in cls.body):
            return True
    return False


def is_column(mro: Iterable[Class], attribute: str) -> bool:
    """For a row class: a declared field, or what the library adds, such as `pk`, `owner_id` and `letter_set`."""
    declared = [binding.value for cls in mro for binding in cls.bindings.get(attribute, ())]
    if not declared:
        return not attribute.startswith("_") and attribute not in ("objects", "query")
    return isinstance(declared[0], ast.Call) and last_name(declared[0]).endswith(("Field", *_COLUMNS, "relationship"))


def _declares_a_column(statement: ast.stmt) -> bool:
    value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
    return isinstance(value, ast.Call) and last_name(value) in _COLUMNS
