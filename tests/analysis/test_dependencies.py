"""What a function's result depends on."""

import textwrap

import pytest
from rule_support import Program

from keylint.analysis.dataflow.access_paths import Role
from keylint.analysis.facts import Facts
from keylint.analysis.semantic.modules import ParsedModules
from keylint.analysis.semantic.project import Project
from keylint.config.conventions import Conventions
from keylint.source.files import Files
from keylint.source.text import Source


def inputs(folder, main, **others):
    """Of the function `f`, each with its view."""
    source, parsed = Source.read(Program(folder, main, **others).paths[0]), ParsedModules()
    facts = Facts(Project(parsed.get(source), Files(), parsed, Conventions()))
    function = next(function for function in facts.module.functions if function.name == "f")
    reads = facts.dependencies.summary(function)
    return {
        f"{read.input.text}:{read.projection}".rstrip(":")
        for read in reads
        if read.role is not Role.NOT_IN_RESULT and read.input.kind != "global"
    }


BODIES = {
    "a local": ("x = a\nreturn x", "a"),
    "the last assignment wins": ("x = a\nx = b\nreturn x", "b"),
    "both arms and their test": ("if c:\n    x = a\nelse:\n    x = b\nreturn x", "a b c:truth"),
    "a test that changes nothing": ("x = a\nif c:\n    y = b\nreturn x", "a"),
    "an arm that leaves": ("x = a\nif c:\n    x = b\n    raise ValueError(x)\nreturn x", "a"),
    "a later turn of a loop": ("x = y = 0\nwhile c:\n    x = y\n    y = a\nreturn x", "a c:truth"),
    "the test of a break": ("x = 0\nfor n in a:\n    if n > b:\n        break\n    x = n\nreturn x", "a[*] a:truth b"),
    "a handler sees the body": ("x = a\ntry:\n    x = b\n    g()\nexcept OSError:\n    return x\nreturn 0", "a b"),
    "match": ("match c:\n    case 1:\n        x = a\n    case _:\n        x = 0\nreturn x", "a c:truth"),
    "append": ("x = []\nx.append(a)\nreturn x", "a"),
    "an item": ("x = {}\nx[a] = b\nreturn x", "a b"),
    "a new object that is handed on": ("x = Digest()\nfeed(x, a)\nreturn x", "a"),
    "a log call": ("x = Digest()\nlog.debug(x, a)\nreturn x", ""),
    "augmented": ("x = a\nx += b\nreturn x", "a b"),
    "a swap": ("a, b = b, a\nreturn a", "b"),
    "unpacking": ("x, y = a\nreturn y", "a[1]"),
    "walrus": ("if x := a.size:\n    pass\nreturn x", "a.size"),
    "with": ("with lock(a) as x:\n    return x", "a"),
    "a closure": ("def inner(z):\n    return z + b\nreturn inner", "b"),
    "a lambda's own names": ("return lambda a: a + b", "b"),
    "a comprehension's own names": ("return [a.name for a in b]", "b[*].name b:len"),
    "fields by every spelling": ("return a.x, b['y'], c.get('z'), getattr(a, 'w')", "a.x b['y'] c['z'] a.w"),
    "views": ("return len(a), id(b), c[:3]", "a:len b:id c:slice"),
    "a mapping's keys or items": ("return sorted(a), sorted(b.items())", "a:iteration b:items"),
    "stars": ("return g(*args, **kwargs)", "args:iteration kwargs:items"),
    "locals": ("return g(locals())", "a b c args kwargs"),
    "the environment": ("from os import environ as env\nimport os\nreturn os.getenv('A'), os.environ['B']", "A B"),
}


@pytest.mark.parametrize(("body", "expected"), BODIES.values(), ids=BODIES)
def test_within_a_function(body, expected, tmp_path):
    program = "def f(a, b, c, *args, **kwargs):\n" + textwrap.indent(body, "    ")
    assert inputs(tmp_path, program) == set(expected.split())


def test_a_call_passes_on_only_what_its_result_uses(tmp_path):
    program = """
        def pick(first, second, *rest, **named):
            return first.size, rest[1], named["kept"]

        def f(a, b, c, d, e, g):
            return pick(a, b, c, d, kept=e, lost=g)
    """
    assert inputs(tmp_path, program) == {"a.size", "d", "e"}


def test_methods_properties_and_bases(tmp_path):
    base = """
        class Base:
            def address(self, path):
                return self.host + path
    """
    program = """
        from base import Base

        class Client(Base):
            @property
            def token(self):
                return self._token

            def f(self, path, unused):
                return super().address(path), self.token
    """
    assert inputs(tmp_path, program, base=base) == {"self.host", "self._token", "path"}


@pytest.mark.parametrize(
    "spelling",
    ["from tools.keys import first", "from tools import head as first", "import tools.keys as k\nfirst = k.first"],
)
def test_imports_and_re_exports(spelling, tmp_path):
    modules = {"tools__keys": "def first(a, b):\n    return a", "tools____init__": "from .keys import first as head"}
    assert inputs(tmp_path, f"{spelling}\ndef f(a, b):\n    return first(a, b)", **modules) == {"a"}


def test_recursion_and_import_cycles_end(tmp_path):
    other = "from main import f, ghost\ndef g(x, y):\n    return f(x, y) + ghost(x)"
    program = "from other import g, ghost\ndef f(a, b):\n    return g(a, b) + f(b, a) + ghost(a)"
    assert inputs(tmp_path, program, other=other) == {"a", "b"}


def test_a_module_that_does_not_parse_is_out_of_sight(tmp_path):
    program = "from other import g\ndef f(a, b):\n    return g(a, b)"
    assert inputs(tmp_path, program, other="def g(a, b:") == {"a", "b"}


def test_a_placeholder_stands_for_its_overrides(tmp_path):
    program = """
        class Base:
            def load(self, a):
                raise NotImplementedError

            def f(self, a):
                return self.load(a)
    """
    assert "a" in inputs(tmp_path, program)
