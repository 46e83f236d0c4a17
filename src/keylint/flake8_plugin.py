"""The flake8 plugin. flake8 imports this on every run, even for `--version`, so the analysis loads on first use."""

import ast
import os
from argparse import Namespace
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from keylint.config.catalog import RULES
from keylint.config.finder import SettingsFinder
from keylint.config.settings import Settings, SettingsError
from keylint.reporting.findings import Finding
from keylint.source.files import Files
from keylint.source.printable import printable
from keylint.source.text import Source, SourceError

if TYPE_CHECKING:
    from keylint.engine.analyzer import Analyzer
    from keylint.reporting.baseline import Baseline

NOT_CHECKED = "KEY000"
"""The code under which faulty settings, a file beyond the limits and a fault in keylint are reported."""


class _Flake8Run:
    """What the files of one flake8 run share within a process."""

    def __init__(self, options: Namespace) -> None:
        self._options = options
        self._full_codes = [code for code in (*(options.select or ()), *(options.extend_select or ())) if code in RULES]
        self._named = {os.path.abspath(name) for name in options.filenames or ["."]}
        self._finder = SettingsFinder()
        self._baselines: dict[Path, Baseline] = {}

    def check(self, source: Source, tree: ast.Module) -> tuple[list[Finding], list[str]]:
        """The findings to report, and what went wrong."""
        from keylint.reporting.selection import select

        settings = self._finder.for_file(source.path)._replace(ignore_noqa=self._options.disable_noqa)
        is_piped = "-" in self._options.filenames
        if not is_piped and self._is_excluded(source.path, settings):
            return [], []
        source.enforce_limits(tree)
        analyzer = self._analyzer.with_files(Files({source.path: source})) if is_piped else self._analyzer
        outcome = analyzer.check(source, settings.conventions, tree=tree, ignores_comments=settings.ignore_noqa)
        if not outcome.findings:
            return [], outcome.faults
        settings = settings.reselected(extend_select=self._full_codes)
        settings = settings._replace(strict=settings.strict or self._options.keylint_strict)
        baseline, faults = self._baseline(settings)
        return select(outcome.findings, source, settings, baseline).shown, outcome.faults + faults

    @cached_property
    def _analyzer(self) -> "Analyzer":
        from keylint.engine.analyzer import Analyzer
        from keylint.engine.collector import slow_collector

        slow_collector()
        return Analyzer()

    def _is_excluded(self, path: Path, settings: Settings) -> bool:
        """As on the command line, what is named is checked, and exclusion applies below it."""
        named = str(path)
        while named not in self._named and named != os.path.dirname(named):
            named = os.path.dirname(named)
        return settings.excludes(path, below=Path(named))

    def _baseline(self, settings: Settings) -> tuple["Baseline | None", list[str]]:
        if settings.baseline is None:
            return None, []
        from keylint.reporting.baseline import Baseline, BaselineError

        if settings.baseline not in self._baselines:
            try:
                self._baselines[settings.baseline] = Baseline.load(settings.baseline)
            except BaselineError as error:
                return None, [str(error)]
        return self._baselines[settings.baseline], []


class Plugin:
    _run: ClassVar[_Flake8Run]

    def __init__(self, tree: ast.Module, lines: list[str], filename: str) -> None:
        self._tree = tree
        self._lines = lines
        self._filename = filename

    @classmethod
    def add_options(cls, manager: Any) -> None:
        manager.add_option(
            "--keylint-strict",
            action="store_true",
            parse_from_config=True,
            help="also report keylint's findings of low confidence",
        )

    @classmethod
    def parse_options(cls, options: Namespace) -> None:
        cls._run = _Flake8Run(options)

    def run(self) -> Iterator[tuple[int, int, str, type["Plugin"]]]:
        findings: list[Finding] = []
        # An exception would end the whole flake8 run, and lose every other file's findings.
        try:
            source = Source(Path(os.path.abspath(self._filename)), "".join(self._lines))
            findings, faults = self._run.check(source, self._tree)
        except (SettingsError, SourceError) as error:
            faults = [f"keylint did not check this file: {error}"]
        except Exception as error:
            faults = [f"internal error, which is a bug in keylint: {error!r}"]
        for fault in faults:
            yield 1, 0, f"{NOT_CHECKED} {printable(fault)}", type(self)
        for finding in findings:
            row, column = finding.span.start
            yield row, column - 1, f"{finding.code} {printable(finding.message)}", type(self)
