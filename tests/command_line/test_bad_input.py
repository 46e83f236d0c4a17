"""Files that cannot be checked, and files that only just can."""

import resource
import sys

import pytest
from runs import COMMAND, Keylint, put, run
from samples import SAFE

from keylint.source.limits import MAX_BYTES, MAX_DEPTH


def with_value(expression: str) -> str:
    return SAFE.replace("[name, size, dtype]", expression)


def elifs(count: int) -> str:
    branches = "".join(f"        elif size == {number}:\n            value = {number}\n" for number in range(count))
    chain = f"        if name:\n            value = dtype\n{branches}        else:\n            value = 0\n"
    return with_value("[name, value]").replace("        _kernels[key] =", f"{chain}        _kernels[key] =")


REFUSED: dict[str, tuple[str | bytes, str]] = {
    "syntax": ("x = 1\ndef (:\n", "syntax error on line 2"),
    "indentation": ("if x:\n\ty\n        z\n", "syntax error on line 3"),
    "nul": (b"x = 1\r\n\0", "NUL byte on line 2"),
    "undecodable": (b"x = 1\r\n\r\n# caf\xe9\n", "byte 0xe9 on line 3 is not valid utf-8"),
    "undecodable after a bom": (b"\xef\xbb\xbf\n\xe9", "byte 0xe9 on line 2 is not valid utf-8"),
    "utf-16": (SAFE.encode("utf-16"), "UTF-16"),
    "unknown coding": ("# coding: klingon\n", "unknown encoding: klingon"),
    "coding not for text": ("# coding: hex\n", "a codec that is not for text"),
    "bom against coding": ("\ufeff# coding: latin-1\n", "the byte order mark says UTF-8"),
    "large": ("#" * (MAX_BYTES + 1), "too large: the limit is 5 MB"),
    "long sum": (with_value("+".join(["dtype"] * (MAX_DEPTH + 1))), "nested too deeply"),
    "sum over many rows": ("(" + "+\n".join("x" * (MAX_DEPTH + 1)) + ")", "nested too deeply"),
    "decorator": ("@" + "-" * MAX_DEPTH + "x\ndef f(): pass\n", "nested too deeply"),
    "elifs": (elifs(MAX_DEPTH), "nested too deeply"),
    "parser's stack": ("not " * 10_000 + "x", "nested too deeply"),
    "brackets": ("[" * 300 + "]" * 300, "too many nested parentheses"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_file_is_refused_by_name_and_the_rest_are_checked(keylint: Keylint, case: str) -> None:
    content, cause = REFUSED[case]
    put({"a.py": SAFE, "bad.py": content, "c.py": SAFE})
    ran = keylint("check")
    assert (ran.status, ran.files) == (2, ["a.py", "c.py"])
    assert ran.err.startswith("error: bad.py: ") and cause in ran.err and ran.err.count("\n") == 1


ACCEPTED: dict[str, str | bytes] = {
    "900 terms": with_value(" + ".join(["dtype"] * 900)),
    "terms up to the limit": with_value(" + ".join(["dtype"] * (MAX_DEPTH - 10))),
    "1000 elifs": elifs(1000),
    "chained calls": with_value("[name, dtype" + ".strip()" * 900 + "]"),
    "wide": SAFE + f"TABLE = [{'1, ' * 10_000}]\n",
    "latin-1 beside its coding line": b"# Andr\xe9\n# -*- Coding: x; coding: Latin-1 -*-\n" + SAFE.encode(),
    "shift-jis beside its coding line": ("# coding: shift_jis 日本\n" + SAFE).encode("shift_jis"),
    "warnings": SAFE + "pattern = '\\d'\n",
}


@pytest.mark.parametrize("case", ACCEPTED)
def test_a_file_within_the_limits_is_checked(keylint: Keylint, case: str) -> None:
    put({"a.py": ACCEPTED[case]})
    ran = keylint("check", "--strict")
    assert (ran.status, ran.files, ran.err) == (1, ["a.py"], "")


@pytest.mark.parametrize(
    ("version", "text"),
    [
        ((3, 12), "type Pair = tuple[int, int]"),
        ((3, 12), "def first[T](items: list[T]) -> T: ..."),
        ((3, 12), 'f"{names["a"]}"'),
        ((3, 14), "t'{name}'"),
        ((3, 14), "try: pass\nexcept KeyError, OSError: pass"),
        ((3, 15), "lazy import json"),
    ],
)
def test_newer_syntax_is_called_that(keylint: Keylint, version: tuple[int, int], text: str) -> None:
    put({"a.py": f"{SAFE}{text}\n"})
    ran = keylint("check")
    if sys.version_info >= version:
        assert (ran.status, ran.err) == (1, "")
    else:
        assert ran.status == 2 and f"syntax of Python 3.{version[1]}, newer than" in ran.err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce a cap on memory")
def test_huge_files_are_refused_under_a_cap_on_memory_and_time() -> None:
    put({"a.py": SAFE, "deep.py": "x" + "+x" * 300_000, "dense.py": "x," * (MAX_BYTES // 2), "z.py": SAFE})
    for name in ("huge.py", "huge.ipynb"):
        with open(name, "wb") as file:
            file.truncate(4_000_000_000)

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (400_000_000, 400_000_000))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    ran = run(*COMMAND, "check", preexec_fn=cap)
    assert (ran.status, ran.files) == (2, ["a.py", "z.py"])
    assert [line.split(": ")[1] for line in ran.err.splitlines()] == ["deep.py", "dense.py", "huge.ipynb", "huge.py"]


def test_a_path_that_is_not_unicode(keylint: Keylint) -> None:
    put({"caf\udce9/a.py": SAFE})
    assert keylint("check").files == keylint("check").files == ["caf\\udce9/a.py"]
    assert keylint("check", "--fix").status == 0
