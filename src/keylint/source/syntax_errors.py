"""Words for a syntax error, which may only mean that the code is newer than the Python that keylint runs on."""

import re
import sys
from collections.abc import Sequence

# Searched in the parser's message and the faulty line, joined by a line feed. The newest comes first.
_NEWER_SYNTAX = (
    ((3, 15), r"\n\s*lazy\s+(import|from)\s|unpacking cannot be used in (dict )?comprehension"),
    ((3, 14), r"multiple exception types must be parenthesized|\n.*(?<![\w'\"\\%])([tT][rR]?|[rR][tT])['\"]"),
    ((3, 13), r"\n\s*(type|class|def|async\s+def)\s+\w+\s*\[[^]]*="),
    ((3, 12), r"\n\s*(type\s+\w+\s*[=[]|(class|def|async\s+def)\s+\w+\s*\[)"),
    ((3, 12), r"^f-string(: unmatched|: expecting '}'| expression part)|^unterminated string.*\n.*\bf['\"].*\{\s*$"),
)


def describe(error: SyntaxError, lines: Sequence[str]) -> str:
    row = error.lineno or 1
    evidence = f"{error.msg}\n{lines[row - 1][:1000] if row <= len(lines) else ''}"
    running = f"Python {sys.version_info.major}.{sys.version_info.minor}"
    note = f"read as {running}"
    for (major, minor), pattern in _NEWER_SYNTAX:
        if sys.version_info < (major, minor) and re.search(pattern, evidence):
            note = f"this looks like syntax of Python {major}.{minor}, newer than the {running} that runs keylint"
            break
    return f"syntax error on line {row}: {error.msg} ({note})"
