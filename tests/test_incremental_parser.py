"""After any edits, the server's tree is the one that Python's parser makes of the whole text."""

import ast
import random
from pathlib import Path

import pytest

from keylint.server.incremental_parser import IncrementalParser
from keylint.source.limits import MAX_DEPTH
from keylint.source.text import Source, SourceError

PROGRAM = '''\
"""Notes."""
import os; import sys

@register(
    "größe")
class First(Base, option=1):
    """Text
    x = 1
    """
    size = 1; name = f"""{size}
    {size!r:>{size}}"""

    @(
    property)
    def one(self):
        if self:
            return 1
        # Or else
        return \\
            2

    @staticmethod
    @other
    async def two(a, *, b=lambda: 0):
        return [a for a in b]

    class Inner:
        def three(self): pass
    last = 0;
# After the class

class Second: x = 1
class Third: \\
    y = 2
class Fourth:
\tdef tabbed(self):
\t\tpass
\tz = 3
try:
    pass
except Error:
    pass
def final(a):
    match a:
        case [b]:
            return b
'''
LINES = ["", "#", "pass", "x = 1;", "x = 1 \\", "\\", "@d", "else: pass", "class C:", "def f():", '"""', "(", ")", "\f"]
INDENTS = ["", "    ", "        ", "  ", "\t"]


def outcome(parse, text: str) -> str:
    try:
        return ast.dump(parse(Source(Path("edited.py"), text)), include_attributes=True)
    except SourceError as error:
        return f"refused: {error}"


def edit(text: str, chance: random.Random, newline: str) -> str:
    if chance.random() < 0.3:
        at = chance.randrange(len(text) + 1)
        return text[:at] + chance.choice(["", "", *"x #;@\\é\0\n\r"]) + text[at + chance.randrange(2) :]
    lines = Source(Path(), text).lines
    at, other = (chance.randrange(len(lines) + 1) for _ in range(2))
    typed = [chance.choice(INDENTS) + chance.choice(LINES) + newline]
    lines[at : at + chance.choice([0, 0, 1, 3])] = chance.choice([[], typed, typed, lines[other : other + 3]])
    return "".join(lines)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_random_edits(newline):
    chance, parser, program = random.Random(newline), IncrementalParser(), PROGRAM.replace("\n", newline)
    for _ in range(20):
        text = program
        for _ in range(25):
            typed = edit(text, chance, newline)
            expected = outcome(Source.parse, typed)
            assert outcome(parser.parse, typed) == expected, (text, typed)
            text = text if expected.startswith("refused") else typed


def test_only_the_edited_method_is_parsed_again():
    parser = IncrementalParser()
    before = set(ast.walk(parser.parse(Source(Path(), PROGRAM))))
    with pytest.raises(SourceError):
        parser.parse(Source(Path(), PROGRAM.replace("return 1", "return (1")))
    tree = parser.parse(Source(Path(), PROGRAM.replace("return [a", "b += 1\n        return [a")))
    new = [node for node in ast.walk(tree) if node not in before]
    assert [node.name for node in new if hasattr(node, "name")] == ["two"]


def test_the_limit_on_depth_holds_for_an_edit():
    parser = IncrementalParser()
    for terms in (1, MAX_DEPTH + 100, MAX_DEPTH + 100, 1):
        text = PROGRAM.replace("return 1", "return 1" + " + 1" * terms)
        assert outcome(parser.parse, text) == outcome(Source.parse, text)
