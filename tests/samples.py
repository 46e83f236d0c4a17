"""Small faulty programs, for tests of what a front end makes of a finding."""

from collections.abc import Callable
from pathlib import Path

from keylint.config.conventions import Conventions
from keylint.engine.analyzer import Analyzer
from keylint.reporting.findings import Finding
from keylint.source.text import Source

SAFE = """\
_kernels = {}


def get_kernel(name: str, size: int, dtype: str):
    key = (name, size)  # one entry per kernel
    if key not in _kernels:
        _kernels[key] = [name, size, dtype]
    return _kernels[key]
"""
SAFE_FIXED = SAFE.replace("(name, size)", "(name, size, dtype)")

# Without its annotation, `dtype` may be unhashable.
UNSAFE = SAFE.replace("dtype: str", "dtype")
UNSAFE_FIXED = SAFE_FIXED.replace("dtype: str", "dtype")

DOUBTFUL = """\
def put(values, key, value):
    key = key.lower()
    values[key] = value
"""

KEYS = """\
def report_key(account, month, currency):
    return f"report:{account}:{month}"
"""
KEYS_FIXED = KEYS.replace("{month}", "{month}:{currency!r}")
REPORTS = """\
from keys import report_key

_reports = {}


def monthly_report(account: str, month: int, currency: str):
    key = report_key(account, month, currency)
    if key in _reports:
        return _reports[key]
    report = {"account": account, "month": month, "currency": currency}
    _reports[key] = report
    return report
"""

SAVED_AS: dict[str, Callable[[str], bytes]] = {
    "plain": str.encode,
    "bom-crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "tabs-no-last-newline": lambda text: text.replace("    ", "\t").rstrip().encode(),
    "latin-1": lambda text: ("# coding: latin-1\n" + text.replace("size", "größe")).encode("latin-1"),
    "form-feed": lambda text: text.replace("\ndef", "\n\fdef").encode(),
    "spaced-except": lambda text: (text + "try:\n    pass\nexcept OSError :\n    pass\n").encode(),
}


def findings_in(source: Source, *, fixes: bool = False) -> list[Finding]:
    outcome = Analyzer().check(source, Conventions(), wants_fix=lambda _: fixes)
    assert not outcome.faults, outcome.faults
    return outcome.findings


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path
