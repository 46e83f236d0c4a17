import inspect
from typing import Any, Callable

SCHEMAS: dict[str, dict[str, Any]] = {}


def schema_of(fn: Callable[..., Any]) -> dict[str, Any]:  # expect: KEY206 fn
    if (known := SCHEMAS.get(fn.__name__)) is not None:
        return known
    params = inspect.signature(fn).parameters
    schema = {
        "description": inspect.getdoc(fn),
        "required": [n for n, p in params.items() if p.default is p.empty],
    }
    SCHEMAS[fn.__name__] = schema
    return schema
