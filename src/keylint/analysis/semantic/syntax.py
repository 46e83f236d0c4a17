"""Small questions about syntax trees that need no context."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
Located = ast.expr | ast.stmt | ast.arg | ast.keyword | ast.ExceptHandler | ast.pattern

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_LOG_METHODS = frozenset({"debug", "info", "warning", "warn", "error", "exception", "critical", "log", "trace"})
_LOG_WORDS = frozenset({"log", "logger", "logging", "warn", "warning", "warnings", "print", "debug", "echo"})


def start(node: Located) -> int:
    """A number that orders places in one file."""
    return node.lineno << 32 | node.col_offset


def end(node: Located) -> int:
    return (node.end_lineno or 0) << 32 | (node.end_col_offset or 0)


def within(inner: Located, outer: Located) -> bool:
    return start(outer) <= start(inner) < end(outer)


def among(node: Located, statements: Iterable[Located]) -> bool:
    place = start(node)
    return any(start(statement) <= place < end(statement) for statement in statements)


def dotted(node: ast.AST) -> str:
    """`a.b.c` for such an expression, and nothing for any other."""
    suffix = ""
    while type(node) is ast.Attribute:
        suffix = f".{node.attr}{suffix}"
        node = node.value
    return node.id + suffix if type(node) is ast.Name else ""


def spelling(node: ast.AST) -> str:
    return dotted(node) or ast.unparse(node)


def last_name(node: ast.AST) -> str:
    """The name by which an expression goes: `c` for `a.b.c`, `a.c[0]` and `c()`."""
    while True:
        if type(node) is ast.Name:
            return node.id
        if type(node) is ast.Attribute:
            return node.attr
        if type(node) is ast.Subscript:
            node = node.value
        elif type(node) is ast.Call:
            node = node.func
        else:
            return ""


@lru_cache(8192)
def words(name: str) -> tuple[str, ...]:
    """`_maxRetry_count` has the words max, retry and count."""
    return tuple(word.lower() for word in _WORD.findall(name))


def string(node: ast.AST | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def is_none(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def is_empty(node: ast.AST | None) -> bool:
    """A constant, or a container with nothing in it."""
    match node:
        case ast.Constant() | ast.Dict(keys=[]) | ast.List(elts=[]) | ast.Tuple(elts=[]):
            return True
        case ast.UnaryOp(operand=ast.Constant()):
            return True
        case ast.Call(func=ast.Name(id="dict" | "list" | "set" | "OrderedDict"), args=[], keywords=[]):
            return True
    return False


def unwrap(node: ast.expr) -> ast.expr:
    """The expression without the `await`, walrus or `cast` around it."""
    while True:
        if type(node) is ast.Await or type(node) is ast.NamedExpr:
            node = node.value
        elif type(node) is ast.Call and len(node.args) == 2 and last_name(node.func) == "cast":
            node = node.args[1]
        else:
            return node


def arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def argument(call: ast.Call, position: int | None, name: str) -> ast.expr | None:
    """The argument given by that keyword, or else in that position."""
    for keyword in call.keywords:
        if keyword.arg == name:
            return keyword.value
    return call.args[position] if position is not None and position < len(call.args) else None


def blocks(statement: ast.stmt) -> Sequence[list[ast.stmt]]:
    """The statement lists inside a statement that run in the same scope."""
    if type(statement) is not ast.If and type(statement) not in _COMPOUND:
        return ()
    match statement:
        case ast.If() | ast.For() | ast.AsyncFor() | ast.While():
            return statement.body, statement.orelse
        case ast.With() | ast.AsyncWith():
            return (statement.body,)
        case ast.Try() | ast.TryStar():
            handlers = (handler.body for handler in statement.handlers)
            return statement.body, *handlers, statement.orelse, statement.finalbody
        case ast.Match():
            return [case.body for case in statement.cases]
    return ()


_EXITS = frozenset({ast.Return, ast.Raise, ast.Continue, ast.Break})
_COMPOUND = frozenset({ast.For, ast.AsyncFor, ast.While, ast.With, ast.AsyncWith, ast.Try, ast.TryStar, ast.Match})


def flatten(block: Iterable[ast.stmt], into: list[ast.stmt] | None = None) -> list[ast.stmt]:
    """Every statement of one scope, in source order."""
    into = [] if into is None else into
    for statement in block:
        into.append(statement)
        if type(statement) is ast.If:
            flatten(statement.body, into)
            if statement.orelse:
                flatten(statement.orelse, into)
        elif type(statement) in _COMPOUND:
            for inner in blocks(statement):
                flatten(inner, into)
    return into


def expressions(statement: ast.stmt) -> list[ast.expr]:
    """What a statement itself evaluates, without its blocks and its targets."""
    match statement:
        case ast.Assign() | ast.AugAssign() | ast.AnnAssign() | ast.Expr() | ast.Return():
            return [statement.value] if statement.value else []
        case ast.If() | ast.While() | ast.Assert():
            return [statement.test]
        case ast.For() | ast.AsyncFor():
            return [statement.iter]
        case ast.With() | ast.AsyncWith():
            return [item.context_expr for item in statement.items]
        case ast.Match():
            return [statement.subject]
    return []


def targets(statement: ast.stmt) -> Sequence[ast.expr]:
    """What an assignment or `del` writes to, with tuples taken apart."""
    if type(statement) is ast.Assign or type(statement) is ast.Delete:
        written = statement.targets
        is_plain = len(written) == 1 and type(written[0]) is not ast.Tuple and type(written[0]) is not ast.List
        return written if is_plain else [leaf for target in written for leaf in _leaves(target)]
    if (type(statement) is ast.AugAssign or type(statement) is ast.AnnAssign) and statement.value:
        return (statement.target,)
    return ()


def _leaves(target: ast.expr) -> Iterator[ast.expr]:
    if isinstance(target, ast.Tuple | ast.List):
        for element in target.elts:
            yield from _leaves(element)
    else:
        yield target


def terminates(block: Sequence[ast.stmt]) -> bool:
    """Whether control never reaches the block's end."""
    if not block or (type(block[-1]) is not ast.If and type(block[-1]) not in _COMPOUND):
        return bool(block) and type(block[-1]) in _EXITS
    match block[-1]:
        case ast.If(body=body, orelse=orelse):
            return terminates(body) and terminates(orelse)
        case ast.With(body=body) | ast.AsyncWith(body=body) as statement:
            return terminates(body) and last_name(statement.items[0].context_expr) != "suppress"
        case ast.Try(body=body, orelse=orelse, handlers=handlers):
            return terminates(body + orelse) and all(terminates(handler.body) for handler in handlers)
    return False


def is_logging(node: ast.AST) -> bool:
    """A call that only tells somebody something."""
    if not isinstance(node, ast.Call):
        return False
    name = last_name(node.func)
    return name in _LOG_METHODS or not _LOG_WORDS.isdisjoint(words(dotted(node.func) or name))


def work(block: Iterable[ast.stmt]) -> list[ast.expr]:
    """Every expression that a block evaluates, apart from log calls and error messages."""
    return [
        expression
        for statement in flatten(block)
        for expression in expressions(statement)
        if not (type(statement) is ast.Expr and is_logging(unwrap(expression)))
    ]


def calls_in(block: Iterable[ast.stmt]) -> Iterator[ast.Call]:
    """Every call in a block's `work`, however deep in its expression."""
    return (node for expression in work(block) for node in ast.walk(expression) if isinstance(node, ast.Call))


def conjuncts(test: ast.expr, truth: bool = True) -> Iterator[tuple[ast.expr, bool]]:
    """The simple conditions that are all known once the test has come out that way."""
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        yield from conjuncts(test.operand, not truth)
    elif isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) == truth:
        for value in test.values:
            yield from conjuncts(value, truth)
    else:
        yield test, truth


def atoms(test: ast.expr) -> Iterator[ast.expr]:
    """The operands of all the `and`, `or` and `not` in a test."""
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        yield from atoms(test.operand)
    elif isinstance(test, ast.BoolOp):
        for value in test.values:
            yield from atoms(value)
    else:
        yield test
