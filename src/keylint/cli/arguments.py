"""The commands and their flags."""

import argparse
import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from keylint import __version__
from keylint.config.settings import codes_argument

_STYLE: dict[str, Any] = {"allow_abbrev": False, "formatter_class": partial(argparse.HelpFormatter, width=100)}
_VERDICTS = ("high", "low", "accepted", "acknowledged", "suppressed", "complete")
_ROLES = ("cache", "scratch", "registry", "builder", "throttle", "state")


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    about = "Finds stored results that are reused under a key that leaves out something they depend on."
    parser = argparse.ArgumentParser("keylint", description=about, **_STYLE)
    parser.add_argument("-V", "--version", action="version", version=f"keylint {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND", prog="keylint")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.", **_STYLE)

    check = command("check", "find, and on request fix, keys that leave something out")
    _add_check_flags(check)
    _add_file_flags(check)
    sites = command("sites", "list every reuse site, what its key covers and what it does not")
    _add_sites_flags(sites)
    _add_file_flags(sites)
    command("rule", "explain a rule, or list them all").add_argument("code", nargs="?", metavar="CODE")
    server = command("server", "run the language server on standard input and output")
    # The Language Server Protocol recommends both, and clients pass them unasked.
    server.add_argument("--stdio", action="store_true", help="accepted for editors that pass it; there is no other way")
    server.add_argument("--clientProcessId", help=argparse.SUPPRESS)

    options, unknown = parser.parse_known_args(argv)
    chosen = commands.choices[options.command]
    if "paths" in options:
        # argparse takes only the first stretch of paths, and leaves those that follow a flag.
        options.paths += [word for word in unknown if not word.startswith("-")]
        unknown = [word for word in unknown if word.startswith("-") and word != "--"]
        if "-" in options.paths and len(options.paths) > 1:
            chosen.error("`-` cannot be combined with other paths")
        if options.stdin_filename and options.paths not in ([], ["-"]):
            chosen.error("--stdin-filename cannot be combined with paths")
        if sys.stdin is None and (options.stdin_filename or options.paths == ["-"]):
            chosen.error("standard input is closed")
    if unknown:
        chosen.error(f"unrecognized arguments: {' '.join(unknown)}")
    if chosen is check:
        writes_comments = options.acknowledge or options.add_noqa
        if (options.fix or options.diff) and (writes_comments or options.write_baseline):
            chosen.error("--fix and --diff cannot be combined with --acknowledge, --add-noqa or --write-baseline")
        if options.ignore_noqa and writes_comments:
            chosen.error("--ignore-noqa cannot be combined with --acknowledge or --add-noqa")
    return options


def _add_check_flags(parser: argparse.ArgumentParser) -> None:
    switch = argparse.BooleanOptionalAction
    codes: dict[str, Any] = {"type": codes_argument, "action": "extend", "metavar": "CODES"}

    add = parser.add_argument_group("rules").add_argument
    add("--strict", action=switch, help="also show findings of low confidence")
    add("--select", **codes, help="only these codes or prefixes; a full code also shows its low-confidence findings")
    add("--extend-select", **codes, default=[], help="these too")
    add("--ignore", **codes, default=[], help="not these")

    add = parser.add_argument_group("fixes").add_argument
    add("--fix", action="store_true", help="apply safe fixes")
    add("--unsafe-fixes", action=switch, help="let --fix and --diff include unsafe fixes")
    add("--diff", action="store_true", help="print the fixes as a patch, and change no file")

    group = parser.add_argument_group("existing findings")
    group.add_argument("--baseline", type=_absolute, metavar="FILE", help="hide the findings recorded in this file")
    group.add_argument("--ignore-noqa", action="store_true", help="disregard acknowledgements and noqa comments")
    add = group.add_mutually_exclusive_group().add_argument
    add("--write-baseline", type=_absolute, metavar="FILE", help="record the current findings in this file")
    add("--acknowledge", action="store_true", help="add a comment that accepts the inputs of each finding")
    add("--add-noqa", action="store_true", help="add a comment that hides each finding's rule on its line")

    add = parser.add_argument_group("output").add_argument
    add("--output-format", choices=["full", "concise", "json", "sarif", "github", "gitlab"], default="full")
    add("--statistics", action="store_true", help="count the findings of each rule instead of listing them")
    add("-e", "--exit-zero", action="store_true", help="exit with 0 even if findings remain")
    parser.add_argument("-n", "--no-cache", action="store_true", help="neither read nor save earlier results")


def _add_sites_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output-format", choices=["text", "json"], default="text")
    add = partial(parser.add_argument_group("filters").add_argument, action="extend", default=[], metavar="NAMES")
    add("--verdict", type=partial(_names, _VERDICTS), help=f"only sites with such an input: {', '.join(_VERDICTS)}")
    add("--kind", type=partial(_names, ()), help="only these kinds of store, such as table,file,decorator")
    add("--role", type=partial(_names, _ROLES), help=f"only sites that serve as: {', '.join(_ROLES)}")


def _add_file_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files or folders, or - for standard input (default: .)"
    )
    parser.add_argument("--isolated", action="store_true", help="ignore all [tool.keylint] settings")
    parser.add_argument("-j", "--jobs", type=_positive, metavar="N", help="number of processes (default: all cores)")
    patterns: dict[str, Any] = {"type": _comma_list, "action": "extend", "metavar": "PATTERNS"}
    add = parser.add_argument_group("files").add_argument
    add("--exclude", **patterns, help="skip these files and folders, in place of the `exclude` setting")
    add("--extend-exclude", **patterns, default=[], help="skip these too")
    add("--force-exclude", action="store_true", help="skip excluded files even if they are named")
    add("--stdin-filename", type=_absolute, metavar="NAME", help="check standard input as if it were this file")


def _comma_list(text: str) -> list[str]:
    return [part for part in text.split(",") if part.strip()]


def _names(valid: Sequence[str], text: str) -> list[str]:
    names = text.lower().replace(",", " ").split()
    if unknown := [name for name in names if valid and name not in valid]:
        raise argparse.ArgumentTypeError(f"unknown value `{unknown[0]}`; choose from {', '.join(valid)}")
    return names


def _absolute(text: str) -> Path:
    return Path(os.path.abspath(text))


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a number from 1 up, found `{text}`")
    return int(text)
