"""The settings and baselines of one run: each project's own, with the flags on top."""

import os
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from keylint.cli.terminal import Problems
from keylint.config.finder import SettingsFinder
from keylint.config.patterns import anchored
from keylint.config.settings import Settings, SettingsError

if TYPE_CHECKING:
    from keylint.reporting.baseline import Baseline


class Configuration:
    def __init__(self, options: Namespace, problems: Problems) -> None:
        self._options = options
        self._problems = problems
        self._defaults = Settings(Path.cwd())
        self._finder = SettingsFinder()
        self._with_flags: dict[Settings, Settings] = {}
        self._baselines: dict[Path, Baseline | None] = {}

    def for_folder(self, folder: str) -> Settings | None:
        """Nothing if the settings there are faulty, which is reported."""
        try:
            settings = self._defaults if self._options.isolated else self._finder.for_folder(folder)
        except SettingsError as error:
            self._problems.add(error)
            return None
        if settings not in self._with_flags:
            self._with_flags[settings] = self._apply_flags(settings)
        return self._with_flags[settings]

    def for_file(self, path: Path) -> Settings | None:
        return self.for_folder(os.path.dirname(path))

    def baseline(self, settings: Settings) -> "Baseline | None":
        """A faulty baseline is reported, and hides nothing."""
        if settings.baseline is None:
            return None
        if settings.baseline not in self._baselines:
            from keylint.reporting.baseline import Baseline, BaselineError

            try:
                self._baselines[settings.baseline] = Baseline.load(settings.baseline)
            except BaselineError as error:
                self._baselines[settings.baseline] = None
                self._problems.add(error)
        return self._baselines[settings.baseline]

    def _apply_flags(self, settings: Settings) -> Settings:
        options, here = self._options, self._defaults.root
        settings = settings._replace(
            exclude=settings.exclude if options.exclude is None else anchored(options.exclude, here),
            extend_exclude=settings.extend_exclude + anchored(options.extend_exclude, here),
        )
        if options.command != "check":
            return settings
        return settings.reselected(options.select, options.extend_select, options.ignore)._replace(
            strict=settings.strict if options.strict is None else options.strict,
            unsafe_fixes=settings.unsafe_fixes if options.unsafe_fixes is None else options.unsafe_fixes,
            baseline=None if options.write_baseline else options.baseline or settings.baseline,
            ignore_noqa=options.ignore_noqa,
        )
