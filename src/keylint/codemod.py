"""keylint's fixes as a command for libcst's own runner."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import libcst
from libcst.codemod import CodemodCommand, CodemodContext, SkipFile

from keylint.config.finder import SettingsFinder
from keylint.config.settings import Settings, codes_argument, parse_codes
from keylint.engine.fixing import Target, fix_all
from keylint.reporting.baseline import Baseline
from keylint.source.text import Source, read_bytes


class FixCommand(CodemodCommand):
    DESCRIPTION = "Fixes keys that leave out something that a stored result depends on."

    @staticmethod
    def add_args(arg_parser: argparse.ArgumentParser) -> None:
        arg_parser.add_argument("--unsafe-fixes", action="store_true", help="Also apply fixes that need a review.")
        arg_parser.add_argument("--strict", action="store_true", help="Also fix findings of low confidence.")
        arg_parser.add_argument(
            "--select",
            action="extend",
            type=codes_argument,
            metavar="CODES",
            help="Fix only these rules, such as KEY1,KEY201.",
        )

    def __init__(
        self,
        context: CodemodContext,
        unsafe_fixes: bool = False,
        strict: bool = False,
        select: Sequence[str] | None = None,
    ) -> None:
        super().__init__(context)
        self._unsafe_fixes = unsafe_fixes
        self._strict = strict
        self._select = None if select is None else parse_codes(select)

    def transform_module(self, tree: libcst.Module) -> libcst.Module:
        # The inherited method first copies the tree, which is slow and overflows the stack on deep code.
        return self.transform_module_impl(tree)

    def transform_module_impl(self, tree: libcst.Module) -> libcst.Module:
        if self.context.filename is None:
            # On standard input the runner takes a skip for a failure, and prints no code.
            fixed = self._fixed(Source(Path.cwd() / "stdin.py", tree.code, tree.encoding))
            return _module(fixed) if fixed else tree
        # The tree has already lost some bytes, such as the space in `except OSError :`.
        source = Source.read(Path(os.path.abspath(self.context.filename)))
        if not (fixed := self._fixed(source)):
            raise SkipFile("nothing to fix")
        data = source.to_bytes()
        if read_bytes(source.path) != data or (tree.bytes != data and tree.bytes != libcst.parse_module(data).bytes):
            raise SkipFile("the file has changed since it was read")
        return _module(fixed)

    def _fixed(self, source: Source) -> Source | None:
        settings = self._settings(source.path)
        if settings.excludes(source.path):
            raise SkipFile("excluded by keylint's settings")
        baseline = Baseline.load(settings.baseline) if settings.baseline else None
        other_files = set()

        def may_edit(path: Path) -> bool:
            # The runner saves each file alone, and does not tell a command whether it is only showing a diff.
            if path != source.path:
                other_files.add(path)
            return path == source.path

        result = fix_all([Target(source, settings, baseline)], may_edit=may_edit)
        for _, fault in result.faults:
            self.warn(fault)
        for path in sorted(other_files):
            self.warn(f"a fix was left out because it edits {path}; `keylint check --fix` applies it")
        return result.changes[source.path].after if result.changes else None

    def _settings(self, path: Path) -> Settings:
        settings = SettingsFinder().for_file(path).reselected(self._select)
        return settings._replace(
            strict=settings.strict or self._strict, unsafe_fixes=settings.unsafe_fixes or self._unsafe_fixes
        )


@dataclass(frozen=True)
class _Verbatim(libcst.Module):
    """A module that prints as the given text."""

    text: str = ""

    @property
    def code(self) -> str:
        return self.text


def _module(source: Source) -> libcst.Module:
    tree = libcst.parse_module(data := source.to_bytes())
    return tree if tree.bytes == data else _Verbatim(body=(), encoding=source.encoding, text=source.text)
