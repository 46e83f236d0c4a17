"""Seeded property tests: how code is named, laid out, commented and saved changes neither findings nor fixes."""

import ast
import io
import random
import re
import shutil
import tokenize
from pathlib import Path

import pytest

from keylint.cli import main
from keylint.config.conventions import Conventions
from keylint.engine.analyzer import Analyzer
from keylint.source.text import Source

CASES = sorted(Path(__file__).with_name("cases").glob("*.py"))
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)


def text_of(case):
    return case.read_text(encoding="utf-8").partition("# --- check")[0].replace("# keylint:", "#")


def findings(folder, data):
    outcome = Analyzer().check(Source.from_bytes(folder / "main.py", data), Conventions())
    assert outcome.faults == []
    return [(finding.code, finding.confidence, len(finding.missing)) for finding in outcome.findings]


def in_style_of(name, word):
    return f"{word.upper()}_" if name.isupper() else word.title() if name.lstrip("_")[:1].isupper() else f"{word}_"


def renamed(text, chance):
    """Locals, functions and classes get a new first word; the words that say what they are stay."""
    tree = ast.parse(text)
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    names |= {node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    # Whatever is also reached by attribute, keyword or string is part of an interface.
    names -= {getattr(node, field, None) for node in ast.walk(tree) for field in ("attr", "arg")}
    names -= {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    names -= {name for node in ast.walk(tree) if isinstance(node, ast.Global | ast.Nonlocal) for name in node.names}
    word = chance.choice(["größe", "mine", "zz"])
    new = {name: re.sub(r"^_*", rf"\g<0>{in_style_of(name, word)}", name) for name in names}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = new.get(node.id, node.id)
        elif node in tree.body and isinstance(node, ast.FunctionDef | ast.ClassDef):
            node.name = new.get(node.name, node.name)
    return ast.unparse(tree) + "\n"


def commented(text, chance):
    """Comments and blank lines between statements, and line breaks inside brackets."""
    lines = text.splitlines(keepends=True)
    tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
    in_strings = {token.start[0] for token in tokens if token.string[:2] in ('f"', "f'")}
    for token in reversed(tokens):
        row, column = token.end if token.type == tokenize.OP else token.start
        if token.type == tokenize.NEWLINE and chance.random() < 0.4:
            lines[row - 1] = f"{lines[row - 1][:column]}  # é cache key := 1\n\n# more\n"
        elif token.string == "(" and row not in in_strings and chance.random() < 0.3:
            lines[row - 1] = f"{lines[row - 1][:column]}  # why\n  {lines[row - 1][column:]}"
    return "".join(lines)


def padded(text, chance):
    """Each function gets a docstring, log lines and idle statements."""
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            names = ", ".join(each.arg for each in node.args.args)
            lines = ['"""Cached on purpose: the first caller wins."""', f"logging.debug('called', {names})"]
            lines += [f"step_{number} = {number}" for number in range(chance.choice([0, 3, 12]))]
            node.body = [*ast.parse("\n".join(lines)).body, *node.body[bool(ast.get_docstring(node)) :]]
    return f"import logging\n{ast.unparse(tree)}\n"


def saved(text, chance):
    """As some editor would, with the bytes that must survive a fix."""
    text = re.sub(r"(?m)^(    )+", lambda indent: "\t" * (len(indent[0]) // 4), text) if chance.random() < 0.5 else text
    head, encoding = chance.choice([("\ufeff# café\n", "utf-8"), ("# coding: latin-1\n# café\n", "latin-1")])
    text = f"{head}{text.rstrip()}\n\x0c\nEND  =  'é' # kept".replace("\n", chance.choice(["\n", "\r\n"]))
    return text.encode(encoding)


@each_case
def test_findings_stay(case, tmp_path):
    text, chance = text_of(case), random.Random(case.name)
    (tmp_path / "pyproject.toml").touch()
    expected = findings(tmp_path, text.encode())
    assert expected or case.name.startswith("ok")
    for _ in range(3):
        assert findings(tmp_path, renamed(text, chance).encode()) == expected
        assert findings(tmp_path, padded(text, chance).encode()) == expected
        assert findings(tmp_path, saved(commented(text, chance), chance)) == expected


@pytest.mark.parametrize("name", ["get", "_get", "create_kernel", "register", "get_or_make", "run_once", "setup"])
@pytest.mark.parametrize("steps", [0, 60])
def test_a_functions_name_and_length_change_no_verdict(name, steps, tmp_path):
    body = "    check(size)\n" * steps + "    if (kind, size) not in KERNELS:\n"
    body += "        KERNELS[kind, size] = build(kind, size, width)\n    return KERNELS[kind, size]\n"
    text = f"KERNELS = {{}}\ndef {name}(kind, size, width):\n{body}"
    assert findings(tmp_path, text.encode()) == [("KEY201", "high", 1)]


@each_case
def test_fixes_parse_settle_and_leave_other_bytes_alone(case, tmp_path, capsys):
    text, chance = text_of(case), random.Random(case.name)
    command = ["check", "--isolated", "--no-cache", "--strict", "--fix", "--unsafe-fixes"]
    results = []
    for data in (text.encode(), *(saved(commented(text, chance), chance) for _ in range(2))):
        shutil.rmtree(tmp_path)
        tmp_path.mkdir()
        (tmp_path / "pyproject.toml").touch()
        (path := tmp_path / "main.py").write_bytes(data)
        status = main([*command, str(path)])
        fixed = path.read_bytes()
        assert main([*command, str(path)]) == status != 2, capsys.readouterr().err
        assert path.read_bytes() == fixed
        if results:
            assert (fixed[:12], fixed[-22:]) == (data[:12], data[-22:])
        assert (b"\r\n" not in data) == (b"\r" not in fixed) and fixed.count(b"\r\n") in (0, fixed.count(b"\n"))
        compile(fixed, str(path), "exec")
        results.append((status, fixed != data))
    assert len(set(results)) == 1
