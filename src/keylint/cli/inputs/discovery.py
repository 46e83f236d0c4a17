"""From the paths on the command line to the files to check."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from keylint.cli import terminal
from keylint.cli.inputs.configuration import Configuration
from keylint.cli.inputs.gitignore import Ignores
from keylint.config import patterns
from keylint.config.settings import Settings
from keylint.source.limits import MAX_NOTEBOOK_BYTES

_SUFFIXES = (".py", ".ipynb")
_MARKS_OF_AN_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}


class Task(NamedTuple):
    path: Path
    settings: Settings
    piped: bytes | None = None
    """Standard input, which stands in for the file."""


def reads_stdin(options: Namespace) -> bool:
    return options.stdin_filename is not None or options.paths == ["-"]


def discover(options: Namespace, configuration: Configuration, problems: terminal.Problems) -> list[Task]:
    """Each file once, with a folder's files next to each other."""
    if reads_stdin(options):
        path = options.stdin_filename or Path.cwd() / "-"
        settings = configuration.for_file(path)
        if settings is None or (options.force_exclude and settings.excludes(path)):
            return []
        return [Task(path, settings, sys.stdin.buffer.read(MAX_NOTEBOOK_BYTES + 1))]
    found: dict[str, Settings] = {}
    links: list[str] = []
    for name in sorted(map(os.path.abspath, options.paths or ["."])):
        path = Path(name)
        settings = configuration.for_folder(name) if os.path.isdir(name) else configuration.for_file(path)
        if settings is None or (options.force_exclude and settings.excludes(path)):
            continue
        files = (
            _walk(path, configuration, problems) if os.path.isdir(name) else [(name, settings, os.path.islink(name))]
        )
        for file, its_settings, is_link in files:
            found[file] = its_settings
            if is_link:
                links.append(file)
    for link in _second_names(links, found):
        del found[link]
    if not found and not problems and not options.force_exclude:
        terminal.warning("no Python files found")
    return [Task(Path(name), settings) for name, settings in found.items()]


def _walk(top: Path, configuration: Configuration, problems: terminal.Problems) -> Iterator[tuple[str, Settings, bool]]:
    """Each file, its settings and whether it is a link. Links to folders are not followed, so there are no loops."""
    stack = [(str(top), Ignores.above(top))]
    while stack:
        folder, ignores = stack.pop()
        try:
            with os.scandir(folder) as scan:
                entries = {entry.name: entry for entry in scan}
        except OSError as error:
            problems.add(f"cannot read: {error.strerror}", Path(folder))
            continue
        names = set(entries)
        if names & _MARKS_OF_AN_ENVIRONMENT and folder != str(top):
            continue
        if (settings := configuration.for_folder(folder)) is None:
            continue
        ignores = ignores.entering(folder, names)
        is_excluded = patterns.matcher(settings.exclude + settings.extend_exclude)
        subfolders = []
        for name in sorted(names):
            entry = entries[name]
            is_folder = entry.is_dir(follow_symlinks=False)
            if not (is_folder or name.endswith(_SUFFIXES)):
                continue
            if is_excluded(name, entry.path) or ignores.ignore(entry.path, is_folder):
                continue
            if is_folder:
                subfolders.append((entry.path, ignores))
            # Emacs locks a file with a link to nowhere called `.#name.py`, and macOS leaves `._name.py` in archives.
            elif not name.startswith((".#", "._")):
                yield entry.path, settings, entry.is_symlink()
        stack += reversed(subfolders)


def _second_names(links: list[str], found: dict[str, Settings]) -> list[str]:
    """The links that lead to a file which is checked anyway."""
    if not links:
        return []
    seen = {os.path.realpath(name) for name in found.keys() - links}
    repeats = []
    for link in dict.fromkeys(links):
        target = os.path.realpath(link)
        if target in seen:
            repeats.append(link)
        seen.add(target)
    return repeats
