import fnmatch
import re

_MAX = 200
_compiled = {}


def matches(name, pattern, ignore_case=False):  # expect: KEY201 ignore_case
    rx = _compiled.get(pattern)
    if not rx:
        if len(_compiled) >= _MAX:
            _compiled.clear()
        flags = 0
        if ignore_case:
            flags |= re.I
        rx = _compiled[pattern] = re.compile(fnmatch.translate(pattern), flags)
    return rx.match(name) is not None
