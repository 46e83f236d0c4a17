"""Finds the settings that apply to a file."""

import os
from pathlib import Path

from keylint.config.pyproject import read_settings
from keylint.config.settings import Settings


class SettingsFinder:
    """Finds the nearest `[tool.keylint]` above a file. It remembers: make a new one when settings change."""

    def __init__(self, default_root: Path | None = None) -> None:
        self._default = Settings(default_root or Path.cwd())
        self._by_folder: dict[str, Settings] = {}

    def for_file(self, path: Path) -> Settings:
        """The path is absolute and need not exist. Raises `SettingsError`."""
        return self.for_folder(os.path.dirname(path))

    def for_folder(self, folder: str) -> Settings:
        unknown = []
        while (found := self._by_folder.get(folder) or _settings_in(folder)) is None:
            unknown.append(folder)
            if folder == (folder := os.path.dirname(folder)):
                found = self._default
                break
        self._by_folder.update(dict.fromkeys([*unknown, folder], found))
        return found


def load_settings(pyproject_path: Path) -> Settings:
    """The defaults if the file has no `[tool.keylint]`. Raises `SettingsError`."""
    path = Path(os.path.abspath(pyproject_path))
    return read_settings(path) or Settings(path.parent)


def _settings_in(folder: str) -> Settings | None:
    path = os.path.join(folder, "pyproject.toml")
    if not os.path.isfile(path):
        return None
    return read_settings(Path(path))
