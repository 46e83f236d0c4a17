"""Splits text into logical lines, and one of those into tokens that are grouped by their brackets."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_STRING = "|".join(rf"{mark * 3}(?:\\.|[^\\])*?{mark * 3}|{mark}(?:\\.|[^\\\n{mark}])*{mark}" for mark in "\"'")
_STRUCTURE = re.compile(rf"{_STRING}|#[^\r\n]*|\\(?:\r\n|.)|[()\[\]{{}}]|\r\n?|\n", re.DOTALL)
_TOKEN = re.compile(
    rf"(\s*)([a-zA-Z]{{0,2}}(?:{_STRING})|\d[\d_.]*[eE][-+]\d+|\d[\w.]*|\w+|\.\.\.|->|(?:\*\*|//|<<|>>|[-+*/%@&|^<>=!:])=?|\S)",
    re.DOTALL,
)
_CLOSING = {"(": ")", "[": "]", "{": "}"}


class Token(NamedTuple):
    """A word, a string or an operator, or else an opening bracket with all that it holds."""

    text: str
    space: str = ""
    """What parts it from the token before it, on one line."""
    inside: "Sequence[Token] | None" = None

    @property
    def closing(self) -> str:
        return _CLOSING[self.text]

    @property
    def is_string(self) -> bool:
        return self.text[-1] in "'\""


def logical_line_ends(text: str) -> Iterator[int]:
    """The offset after each. A blank line or a comment counts as one."""
    depth = end = 0
    for match in _STRUCTURE.finditer(text):
        mark = match[0][0]
        depth += (mark in "([{") - (mark in ")]}")
        if mark in "\r\n" and depth <= 0:
            depth, end = 0, match.end()
            yield end
    if end < len(text):
        yield len(text)


def tokens_of(line: str) -> list[Token] | None:
    """Nothing for a logical line that cannot be joined: one with a comment, a backslash or a string over lines."""
    stack: list[list[Token]] = [[]]
    for space, text in _TOKEN.findall(line.strip()):
        if text in ("#", "\\", ";") or "\n" in text:
            return None
        if "\n" in space:
            space = " " * (bool(stack[-1]) and text != ".")
        if text in _CLOSING:
            inside: list[Token] = []
            stack[-1].append(Token(text, space, inside))
            stack.append(inside)
        elif text in _CLOSING.values():
            stack.pop()
            if not stack:
                return None
        else:
            stack[-1].append(Token(text, space))
    return stack[0] if len(stack) == 1 else None


def joined(tokens: Sequence[Token]) -> str:
    """On one line."""
    parts = (
        each.space * bool(index) + each.text + ("" if each.inside is None else joined(each.inside) + each.closing)
        for index, each in enumerate(tokens)
    )
    return "".join(parts)
