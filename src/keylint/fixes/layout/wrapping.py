"""Breaks one logical line into lines of a given width. This covers the common cases of ruff's style, not all."""

import keyword
from collections.abc import Sequence

from keylint.fixes.layout.tokens import Token, joined, tokens_of

Tokens = Sequence[Token]

_OPERATORS = ("if else", "or", "and", "< > == != <= >= in is not", "|", "^", "&", "<< >>", "+ -", "* / // % @", "**")
"""Those that bind least come first."""
_RANKS = {operator: rank for rank, operators in enumerate(_OPERATORS) for operator in operators.split()}
_ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "|=", "&="})
_COMMA = Token(",")


def wrapped(line: str, width: int) -> str | None:
    """The line has no line end. Nothing if it cannot be taken apart."""
    if not (tokens := tokens_of(line)):
        return None
    indent = line[: len(line) - len(line.lstrip())]
    return "\n".join(_Wrapper(width, "\t" if "\t" in indent else "    ").statement(tokens, indent))


class _Wrapper:
    def __init__(self, width: int, step: str) -> None:
        self._width, self._step = width, step

    def statement(self, tokens: Tokens, indent: str) -> list[str]:
        first, last = _value_in(tokens)
        head, value, tail = tokens[:first], tokens[first:last], tokens[last:]
        if not first or not value:
            return self._at_brackets(tokens, indent)
        if len(value) == 1 and value[0].text == "(" and _is_plain_grouping(value[0]):
            value = value[0].inside or ()
        bare = [*head, value[0]._replace(space=" "), *value[1:], *tail]
        if self._is_flat(bare, indent):
            return [indent + joined(bare)]
        inner = indent + self._step
        if _breaks_at_its_brackets(value):
            opening = next(index for index, each in enumerate(bare) if index >= first and each.inside)
            is_first_flat = len(value) == 1 or not _operators(value) or value[0].inside
            lead = bare[:opening] if is_first_flat else bare[: first + len(value) - 1]
            if self._fits(f"{indent}{joined(lead)} (" if bare[len(lead)].space else f"{indent}{joined(lead)}("):
                return self._at_brackets(bare, indent)
        is_target_broken = (len(value) == 1 and value[0].inside == []) or not self._fits(f"{indent}{joined(head)} (")
        if is_target_broken or not (_operators(value) or _items(value)[1:] or self._is_flat(value, inner)):
            return self._at_brackets(bare, indent)
        return [f"{indent}{joined(head)} (", *self._body(value, inner, is_display=True), f"{indent}){joined(tail)}"]

    def _fits(self, line: str) -> bool:
        return len(line.expandtabs(4)) <= self._width

    def _is_flat(self, tokens: Tokens, indent: str) -> bool:
        return self._fits(indent + joined(tokens)) and not _must_break(tokens)

    def _at_brackets(self, tokens: Tokens, indent: str) -> list[str]:
        """Each pair of brackets stays shut if the line can reach the next pair that way."""
        groups = [index for index, each in enumerate(tokens) if each.inside]
        is_definition = any(each.text == "def" for each in tokens[:2])
        lines, line, done = [], indent, 0
        for index, following in zip(groups, [*groups[1:], len(tokens)], strict=False):
            group = tokens[index]
            line += tokens[done].space * bool(done) + joined([*tokens[done:index], Token(group.text, group.space)])
            rest = [Token(group.closing), *tokens[index + 1 : following]]
            if following < len(tokens) and not is_definition:
                rest.append(tokens[following]._replace(inside=None))
            elif following < len(tokens):
                rest += tokens[following:]
            inside, done = group.inside or (), index + 1
            if self._fits(line + joined(inside) + joined(rest)) and not _must_break(tokens[: index + 1], index):
                line += joined(inside) + group.closing
                continue
            if is_definition and index == groups[0] and len(_items(inside)) == 1 and inside[-1].text != ",":
                inside = [*inside, _COMMA]
            is_display = not index or not _ends_operand(tokens[index - 1])
            lines += [line, *self._body(inside, indent + self._step, is_display=is_display)]
            line = indent + group.closing
        return [*lines, line + (tokens[done].space * bool(done) + joined(tokens[done:]) if tokens[done:] else "")]

    def _body(self, tokens: Tokens, indent: str, *, is_display: bool) -> list[str]:
        """What stands between two brackets that have lines of their own."""
        clauses, items = _clauses(tokens), _items(tokens)
        is_listed = not clauses[1:] and (len(items) > 1 or tokens[-1].text == ",")
        if self._is_flat(tokens, indent) and not (is_listed and (is_display or tokens[-1].text == ",")):
            return [indent + joined(tokens)]
        parts = [[*item, _COMMA] for item in items] if is_listed else clauses
        return [line for part in parts for line in self._expression(part, indent)]

    def _expression(self, tokens: Tokens, indent: str) -> list[str]:
        if self._is_flat(tokens, indent):
            return [indent + joined(tokens)]
        operators = _operators(tokens)
        if not operators:
            return self._at_brackets(tokens, indent)
        weakest = min(operators.values())
        parts = _cut(tokens, [index for index, rank in operators.items() if rank == weakest])
        return [line for part in parts for line in self._expression(part, indent)]


def _value_in(tokens: Tokens) -> tuple[int, int]:
    """Where the expression lies that may be put in brackets of its own."""
    if tokens[0].text in ("if", "elif", "while") and tokens[-1].text == ":":
        return 1, len(tokens) - 1
    texts = [each.text for each in tokens]
    if texts[0] == "for" and texts[-1] == ":" and "in" in texts:
        return texts.index("in") + 1, len(tokens) - 1
    if tokens[0].text == "return":
        return 1, len(tokens)
    before = texts.index("lambda") if "lambda" in texts else len(tokens)
    signs = [index for index, each in enumerate(tokens[:before]) if each.text in _ASSIGNMENTS]
    return signs[-1] + 1 if signs else 0, len(tokens)


def _is_plain_grouping(group: Token) -> bool:
    """Whether the brackets are only there to let the value span lines."""
    inside = group.inside or ()
    is_single = bool(inside) and len(_items(inside)) == 1 and inside[-1].text != ","
    return is_single and not any(each.text in ("for", ":=", "yield") for each in inside)


def _breaks_at_its_brackets(value: Tokens) -> bool:
    operators = _operators(value)
    if _items(value)[1:] or not any(each.inside for each in value):
        return False
    if not operators:
        return True
    is_one = list(operators.values()).count(min(operators.values())) == 1
    is_subscript = value[-1].text == "[" and _ends_operand(value[-2])
    return is_one and ((bool(value[-1].inside) and not is_subscript) or bool(value[0].inside))


def _ends_operand(token: Token) -> bool:
    is_word = token.text[-1].isalnum() or token.text[-1] == "_"
    is_value = is_word and (not keyword.iskeyword(token.text) or token.text in ("None", "True", "False"))
    return is_value or token.is_string or token.inside is not None or token.text == "..."


def _operators(tokens: Tokens) -> dict[int, int]:
    """The places before which an expression can be broken, each with its rank."""
    found = {}
    for index, token in enumerate(tokens):
        if token.text == "lambda":
            break
        if index and token.is_string and tokens[index - 1].is_string:
            found[index] = _RANKS["+"]
        elif index and token.text in _RANKS and _ends_operand(tokens[index - 1]) and token.space:
            is_of_loop = token.text == "in" and any(each.text == "for" for each in tokens[:2])
            found |= {} if is_of_loop else {index: _RANKS[token.text]}
    return found


def _items(tokens: Tokens) -> list[Tokens]:
    """Without their commas. Those among the parameters of a lambda part no items."""
    found: list[list[Token]] = [[]]
    is_in_lambda = False
    for token in tokens:
        is_in_lambda = token.text == "lambda" or (is_in_lambda and token.text != ":")
        if token.text == "," and not is_in_lambda:
            found.append([])
        else:
            found[-1].append(token)
    return [item for item in found if item]


def _clauses(tokens: Tokens) -> list[Tokens]:
    """The parts of a comprehension; anything else is one part."""
    texts = [each.text for each in tokens]
    first = texts.index("for") if "for" in texts else len(texts)
    places = (index for index in range(first, len(texts)) if texts[index] in ("for", "if"))
    return _cut(tokens, [index - (texts[index - 1] == "async") for index in places])


def _cut(tokens: Tokens, places: Sequence[int]) -> list[Tokens]:
    return [tokens[first:last] for first, last in zip([0, *places], [*places, len(tokens)], strict=True)]


def _must_break(tokens: Tokens, first: int = 0) -> bool:
    """Whether a trailing comma asks for one item on each line. That of a tuple of one does not."""
    for index, token in enumerate(tokens):
        if index >= first and token.inside:
            is_trailer = bool(index) and _ends_operand(tokens[index - 1])
            is_single = len(_items(token.inside)) == 1 and token.text == ("[" if is_trailer else "(")
            if (token.inside[-1].text == "," and not is_single) or _must_break(token.inside):
                return True
    return False
