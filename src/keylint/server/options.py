"""The editor's settings, under the names that ruff's server gives them."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from keylint.config.finder import SettingsFinder, load_settings
from keylint.config.patterns import anchored
from keylint.config.settings import Settings, SettingsError, nearest, parse_codes
from keylint.server.documents import path_of

_PREFERENCES = ("editorFirst", "filesystemFirst", "editorOnly")
_KINDS = {bool: "true or false", int: "a whole number", str: "a string", list: "a list of strings"}
_FIELDS: dict[str, tuple[str, type]] = {
    "configuration": ("configuration", str),
    "configurationPreference": ("preference", str),
    "exclude": ("exclude", list),
    "lint.enable": ("enabled", bool),
    "lint.select": ("select", list),
    "lint.extendSelect": ("extend_select", list),
    "lint.ignore": ("ignore", list),
    "strict": ("strict", bool),
    "unsafeFixes": ("unsafe_fixes", bool),
    "fixAll": ("offers_fix_all", bool),
    "codeAction.fixViolation.enable": ("offers_fix", bool),
    "codeAction.disableRuleComment.enable": ("offers_noqa", bool),
    "showSyntaxErrors": ("shows_syntax_errors", bool),
    "debounceMs": ("debounce_ms", int),
}


class Options(NamedTuple):
    """`None` leaves a choice to the project's settings."""

    configuration: str | None = None
    preference: str = "editorFirst"
    exclude: tuple[str, ...] = ()
    enabled: bool = True
    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    strict: bool | None = None
    unsafe_fixes: bool | None = None
    offers_fix_all: bool = True
    offers_fix: bool = True
    offers_noqa: bool = True
    shows_syntax_errors: bool = False
    debounce_ms: int = 100

    def configuration_file(self, folder: Path) -> Path | None:
        return folder / os.path.expanduser(os.path.expandvars(self.configuration)) if self.configuration else None

    def settings_for(self, path: Path, folder: Path) -> Settings:
        """Read afresh, since many editors do not report changed files. Raises `SettingsError`."""
        defaults = Settings(folder)
        settings = defaults if self.preference == "editorOnly" else SettingsFinder(folder).for_file(path)
        if self.preference == "filesystemFirst" and settings != defaults:
            return settings
        if file := self.configuration_file(folder):
            settings = load_settings(file)
        return settings.reselected(self.select, self.extend_select, self.ignore)._replace(
            extend_exclude=settings.extend_exclude + anchored(self.exclude, folder),
            strict=settings.strict if self.strict is None else self.strict,
            unsafe_fixes=settings.unsafe_fixes if self.unsafe_fixes is None else self.unsafe_fixes,
        )


class EditorOptions(NamedTuple):
    general: Options
    by_folder: dict[Path, Options]


def read_editor_options(sent: object) -> EditorOptions:
    """From `{"settings": {...}}`, or `globalSettings` and a list with one entry a folder. Raises `SettingsError`."""
    settings = _lookup(sent, "settings")
    general = _options(_lookup(sent, "globalSettings"), Options())
    if not isinstance(settings, list):
        return EditorOptions(_options(settings, general), {})
    by_folder = {}
    for entry in settings:
        uri = _lookup(entry, "workspace")
        if not isinstance(uri, str):
            raise SettingsError("each entry of `settings` needs its folder's URI as `workspace`")
        if folder := path_of(uri):
            by_folder[folder] = _options(entry, general)
    return EditorOptions(general, by_folder)


def _options(sent: object, inherited: Options) -> Options:
    """Other names are let through, so that settings copied from ruff do no harm."""
    values: dict[str, Any] = {}
    for name, (field, kind) in _FIELDS.items():
        if (value := _lookup(sent, name)) is None:
            continue
        # Lua has one empty value for lists and tables.
        value = [] if kind is list and value == {} else value
        if type(value) is not kind or (isinstance(value, list) and not all(isinstance(item, str) for item in value)):
            raise SettingsError(f"`{name}`: expected {_KINDS[kind]}, found {value!r}")
        if isinstance(value, list):
            value = tuple(value) if field == "exclude" else parse_codes(value)
        values[field] = value
    options = inherited._replace(**values)
    if options.preference not in _PREFERENCES:
        meant = nearest(options.preference, _PREFERENCES)
        raise SettingsError(f"unknown `configurationPreference` `{options.preference}`; did you mean `{meant}`?")
    return options


def _lookup(sent: object, dotted_name: str) -> object:
    for name in dotted_name.split("."):
        sent = sent.get(name) if isinstance(sent, dict) else None
    return sent
