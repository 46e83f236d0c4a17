"""Reads and validates the `[tool.keylint]` table of a `pyproject.toml`."""

import ast
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from keylint.config.conventions import CacheClass, CacheDecorator, CacheHelper, Conventions
from keylint.config.patterns import anchored
from keylint.config.settings import Settings, SettingsError, nearest, parse_codes
from keylint.source.text import SourceError, read_bytes


def read_settings(path: Path) -> Settings | None:
    """Nothing if the file has no such table."""
    try:
        table = _keylint_table(read_bytes(path).decode("utf-8-sig"))
        return None if table is None else _settings(table, path.parent)
    except UnicodeError:
        raise SettingsError(f"{path}: not UTF-8, which TOML requires") from None
    except (SettingsError, SourceError) as error:
        raise SettingsError(f"{path}: {error}") from None


def _keylint_table(text: str) -> object:
    # Other tools' files are not ours to judge, nor to spend time on.
    if "keylint" not in text.lower():
        return None
    import tomllib

    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"invalid TOML: {error}") from None
    for section, tools in document.items():
        names = [f"{section}.{name}" for name in tools] if isinstance(tools, dict) else []
        for name in (section, *names):
            if name != "tool.keylint" and name.lower() in ("keylint", "tool.keylint", "tools.keylint"):
                raise SettingsError(f"unknown table `[{name}]`; did you mean `[tool.keylint]`?")
    tools = document.get("tool")
    return tools.get("keylint") if isinstance(tools, dict) else None


def _settings(table: object, root: Path) -> Settings:
    readers: dict[str, Callable[[object], Any]] = {
        "select": _codes,
        "extend-select": _codes,
        "ignore": _codes,
        "strict": _boolean,
        "unsafe-fixes": _boolean,
        "exclude": lambda value: anchored(_strings(value), root),
        "extend-exclude": lambda value: anchored(_strings(value), root),
        "per-file-ignores": lambda value: _per_file_ignores(value, root),
        "baseline": lambda value: Path(os.path.normpath(root / _string(value))),
        "cache-classes": lambda value: tuple(map(_cache_class, _list(value))),
        "cache-decorators": lambda value: tuple(map(_cache_decorator, _list(value))),
        "cache-helpers": lambda value: tuple(map(_cache_helper, _list(value))),
        "never-in-key": lambda value: frozenset(map(_identifier, _list(value))),
    }
    values = {}
    for name, value in _table(table, readers).items():
        try:
            values[name.replace("-", "_")] = readers[name](value)
        except SettingsError as error:
            raise SettingsError(f"`{name}`: {error}") from None
    conventions = Conventions(**{name: values.pop(name) for name in Conventions._fields if name in values})
    return Settings(root, conventions=conventions, **values)


def _per_file_ignores(value: object, root: Path) -> tuple[tuple[str, tuple[str, ...]], ...]:
    table = _table(value)
    if negated := [pattern for pattern in table if pattern.startswith("!")]:
        raise SettingsError(f"`{negated[0]}`: patterns cannot be negated")
    return tuple(zip(anchored(table, root), map(_codes, table.values()), strict=True))


def _cache_class(value: object) -> CacheClass:
    table = _table(value, CacheClass._fields, required=CacheClass._fields)
    read = tuple(_signature(text, "key") for text in _strings(table["read"]))
    write = tuple(_signature(text, "key", "value") for text in _strings(table["write"]))
    return CacheClass(_dotted_name(table["name"]), read, write)


def _cache_decorator(value: object) -> CacheDecorator:
    table = _table({"name": value} if isinstance(value, str) else value, CacheDecorator._fields, required=["name"])
    keywords = {role: _identifier(keyword) for role, keyword in table.items() if role != "name"}
    return CacheDecorator(_dotted_name(table["name"]), **keywords)


def _cache_helper(value: object) -> CacheHelper:
    table = _table(value, CacheHelper._fields, required=CacheHelper._fields)
    return CacheHelper(_dotted_name(table["name"]), _signature(_string(table["call"]), "key", "value"))


def _signature(text: str, *roles: str) -> str:
    try:
        body = ast.parse(f"def {text.strip()}: pass").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        body = []
    match body:
        case [ast.FunctionDef(name=name, args=arguments)]:
            listed = (*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs)
            parameters = [each.arg for each in listed if each]
        case _:
            raise SettingsError(f"`{text}` is not a signature such as `method({', '.join(roles)})`")
    for role in roles:
        if role not in parameters:
            raise SettingsError(f"`{text}` needs a parameter called `{role}`")
    if parameters[0] == "self":
        raise SettingsError(f"`{text}`: leave out `self`")
    return f"{name}({ast.unparse(arguments)})"


def _table(value: object, known: Collection[str] = (), required: Collection[str] = ()) -> dict[str, object]:
    if not isinstance(value, dict):
        raise SettingsError(f"expected a table, found {value!r}")
    for name in value:
        if known and name not in known:
            raise SettingsError(f"unknown setting `{name}`; did you mean `{nearest(name, known)}`?")
    for name in required:
        if name not in value:
            raise SettingsError(f"an entry lacks `{name}`")
    return value


def _codes(value: object) -> tuple[str, ...]:
    return parse_codes(_strings(value))


def _dotted_name(value: object) -> str:
    name = _string(value)
    if not all(part.isidentifier() for part in name.split(".")):
        raise SettingsError(f"`{name}` is not a dotted import name such as `app.cache.Store`")
    return name


def _identifier(value: object) -> str:
    name = _string(value)
    if not name.isidentifier():
        raise SettingsError(f"`{name}` is not a parameter's name")
    return name


def _strings(value: object) -> list[str]:
    return [_string(item) for item in _list(value)]


def _list(value: object) -> list[object]:
    if not isinstance(value, list):
        raise SettingsError(f"expected a list in square brackets, found {value!r}")
    return value


def _string(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise SettingsError(f"expected some text in quotes, found {value!r}")
    return value.strip()


def _boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise SettingsError(f"expected true or false, found {value!r}")
    return value
