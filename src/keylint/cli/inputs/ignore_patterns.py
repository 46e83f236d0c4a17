"""The patterns of one ignore file, matched as git matches them: by bytes, and against a path alone, not its folders.

pathspec lets a pattern for a folder decide about all below it, which git does only by not entering the folder.
"""

import codecs
import os
import re
import string
from collections.abc import Sequence

_LINE = re.compile(r"((?:\\.|[^\\])*?) *", re.DOTALL)
_MEMBER = r"\[:(?P<named>[^]]*):\]|(?P<first>\\.|.)(?:-(?P<last>\\.|[^]]))?"
_TOKEN = re.compile(r"\*+|\[[!^]?+(?>\[:[^]]*:\]|\\.|.)(?:\[:[^]]*:\]|\\.|[^]])*+\]|\\.|.", re.DOTALL)
_GRAPHIC = string.ascii_letters + string.digits + string.punctuation
_CLASSES = {
    "alnum": string.ascii_letters + string.digits,
    "alpha": string.ascii_letters,
    "blank": " \t",
    "cntrl": "".join(map(chr, [*range(32), 127])),
    "digit": string.digits,
    "graph": _GRAPHIC,
    "lower": string.ascii_lowercase,
    "print": _GRAPHIC + " ",
    "punct": string.punctuation,
    "space": " \t\n\r",
    "upper": string.ascii_uppercase,
    "xdigit": string.hexdigits,
}
_NOTHING = "(?!)"


class IgnorePatterns:
    def __init__(self, data: bytes) -> None:
        lines = data.removeprefix(codecs.BOM_UTF8).decode("latin-1").split("\n")
        trimmed = (_LINE.fullmatch(line.removesuffix("\r")) for line in lines if not line.startswith("#"))
        # The last line that matches decides, and it is the first alternative here.
        self._patterns = [line[1] for line in trimmed if line and line[1]][::-1]
        alternatives = (f"({_expression(pattern.removeprefix('!'))})" for pattern in self._patterns)
        self._expression = re.compile("|".join(alternatives) or _NOTHING)

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Whether a path from the file's folder is ignored. Nothing if no pattern matches it."""
        name = os.fsencode(path.replace(os.sep, "/")).decode("latin-1")
        match = self._expression.fullmatch(f"{name}/{'d' if is_folder else 'f'}")
        return not self._patterns[match.lastindex - 1].startswith("!") if match and match.lastindex else None


def _expression(pattern: str) -> str:
    """For a path with `/` after each name, and then `d` or `f`."""
    kind = "d" if pattern.endswith("/") else "[df]"
    pattern = pattern.removesuffix("/")
    names: list[list[str]] = [[]] if "/" in pattern else [["**"], []]
    for token in _TOKEN.findall(pattern.removeprefix("/")):
        if token in ("/", "\\/"):
            names.append([])
        else:
            names[-1].append(token)
    # At the end, `**` stands for at least one name.
    if _is_any_depth(names[-1]):
        names.append(["*"])
    return _with_gaps([None if _is_any_depth(name) else _name(name) for name in names], "(?:[^/]*/)*") + kind


def _is_any_depth(tokens: Sequence[str]) -> bool:
    return len(tokens) == 1 and tokens[0].startswith("**")


def _name(tokens: Sequence[str]) -> str:
    return _with_gaps([None if token[0] == "*" else _character(token) for token in tokens], "[^/]*") + "/"


def _with_gaps(pieces: Sequence[str | None], gap: str) -> str:
    """All gaps but the last take as little as they can, once and for all, so that matching never explodes."""
    stretches = [""]
    for piece in pieces:
        if piece is None:
            stretches.append("")
        else:
            stretches[-1] += piece
    first, *rest = stretches
    return first + "".join(f"(?>{gap}?{each})" for each in rest[:-1]) + "".join(gap + each for each in rest[-1:])


def _character(token: str) -> str:
    if token == "?":
        return "[^/]"
    if token[0] != "[":
        return re.escape(token[-1])
    if token == "[":
        return _NOTHING
    is_negated = token[1] in "!^"
    members = ""
    for member in re.finditer(_MEMBER, token[1 + is_negated : -1], re.DOTALL):
        if member["first"]:
            first, last = member["first"][-1], (member["last"] or member["first"])[-1]
            members += f"{re.escape(first)}-{re.escape(max(first, last))}"
        elif member["named"] in _CLASSES:
            members += re.escape(_CLASSES[member["named"]])
        else:
            return _NOTHING
    return f"(?!/)[{'^' * is_negated}{members}]"
