"""Branches that look like "is it stored already?", found from syntax alone so that most functions cost little."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from keylint.analysis.models import sql
from keylint.analysis.models.vocabulary import CLOCKS, LOADING, is_cache_name, starts_with
from keylint.analysis.semantic.scopes import Function, Module
from keylint.analysis.semantic.statement_index import StatementIndex
from keylint.analysis.semantic.syntax import arguments, dotted, is_none, last_name, start, string, unwrap

LookupKind = Literal["table", "slot", "stamp", "bound", "file", "call"]
EXISTENCE_TESTS = frozenset({"exists", "is_file", "isfile", "is_dir", "isdir"})
FILE_ERRORS = frozenset({"FileNotFoundError", "OSError", "IOError"})
_MISSING_ITEM = frozenset({"KeyError", "LookupError"})
_ANY_ERROR = frozenset({"Exception"})
_ALIAS_HOPS = 2
_LONGEST_ATTEMPT = 6
"""Statements. The handler of a longer `try` is about more than a miss."""
LARGEST_HELPER = 40
"""Statements. A longer function is taken to do more than look up or store."""


class LookupPattern(NamedTuple):
    kind: LookupKind
    node: ast.expr
    store: ast.expr
    """The table, the slot, the path, or for a call its function."""
    key: tuple[ast.expr, ...]
    hit_when: bool
    """The outcome of the test on a hit. For a `try`, true stands for its body."""


def branch_lookups(function: Function) -> list[tuple[ast.stmt, LookupPattern]]:
    """Each with its branch. Guards, batches and ledgers all start from these: ask through `Function.once`."""
    index = function.statement_index
    return [(branch, pattern) for branch in index.branches for pattern in _of_branch(branch, index)]


def _of_branch(statement: ast.stmt, statement_index: StatementIndex) -> Iterator[LookupPattern]:
    if type(statement) is ast.If:
        yield from probes(statement.test, True, statement_index)
    elif type(statement) is ast.Try:
        yield from _attempted(
            statement.body, {name for handler in statement.handlers for name in _caught(handler.type)}
        )
    elif isinstance(statement, ast.With | ast.AsyncWith):
        suppress = statement.items[0].context_expr
        if isinstance(suppress, ast.Call):
            yield from _attempted(statement.body, set(map(last_name, suppress.args)))
    elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.Return):
        match statement.value:
            case ast.BoolOp(op=ast.Or(), values=[first, *_, ast.Call() | ast.Await()]):
                yield from _entries(first, True, statement_index, _ALIAS_HOPS)
            case ast.IfExp(test=test):
                yield from (pattern for pattern in probes(test, True, statement_index) if pattern.kind == "table")


def helper_lookups(helper: Function) -> Iterator[LookupPattern]:
    """Those of a function that may do a lookup for its caller. `hit_when` is the truth of its result on a hit."""
    statement_index = helper.statement_index
    for result in helper.results:
        if type(result) is ast.IfExp and is_none(result.body) != is_none(result.orelse):
            found = probes(result.test, True, statement_index)
            yield from (each._replace(hit_when=True) for each in found if each.hit_when == is_none(result.orelse))
        yield from probes(result, True, statement_index)
    for branch, pattern in helper.once(branch_lookups):
        yield pattern._replace(hit_when=not _is_true_on_a_miss(branch, pattern))


def _is_true_on_a_miss(branch: ast.stmt, pattern: LookupPattern) -> bool:
    """As `needs_update` is."""
    miss = (branch.orelse if pattern.hit_when else branch.body) if isinstance(branch, ast.If) else []
    return bool(miss) and isinstance(miss[-1], ast.Return) and getattr(miss[-1].value, "value", None) is True


def consulted_by(module: Module, name: str) -> set[str]:
    """The tables that the short functions of one name look into; an empty name stands for anything else."""
    known = module.once(_consulted_by_name)
    if name not in known:
        short = (each for each in module.functions_by_name.get(name, ()) if len(each.statements) <= LARGEST_HELPER)
        known[name] = {store for function in short for store in _consulted_stores(function)}
    return known[name]


def _consulted_by_name(_: Module) -> dict[str, set[str]]:
    return {}


def _consulted_stores(helper: Function) -> Iterator[str]:
    for pattern in helper_lookups(helper):
        if pattern.kind == "table":
            name = last_name(pattern.store)
            yield from (name, *map(last_name, helper.statement_index.assigned.get(name, ())))
        elif pattern.kind == "file":
            yield ""
        elif (
            pattern.kind == "call"
            and isinstance(pattern.store, ast.Attribute)
            and pattern.store.attr == "get"
            and pattern.key
        ):
            name = last_name(pattern.store.value)
            yield from (name, "") if "cache" in name.lower() else (name,)
        elif pattern.kind == "call" and last_name(pattern.store) in sql.FETCHING:
            yield ""


def probes(
    test: ast.expr, hit_when: bool, statement_index: StatementIndex, hops: int = _ALIAS_HOPS
) -> Iterator[LookupPattern]:
    if type(test) is ast.UnaryOp:
        yield from probes(test.operand, not hit_when, statement_index, hops)
    elif type(test) is ast.BoolOp:
        for value in test.values:
            yield from probes(value, hit_when, statement_index, hops)
    elif type(test) is ast.Compare:
        yield from _compared(test, hit_when, statement_index, hops)
    else:
        yield from _entries(test, hit_when, statement_index, hops)


def _compared(test: ast.Compare, hit_when: bool, statement_index: StatementIndex, hops: int) -> Iterator[LookupPattern]:
    operator, left, right = type(test.ops[0]), test.left, test.comparators[0]
    if operator is ast.In or operator is ast.NotIn:
        if type(right) is ast.Call and type(right.func) is ast.Attribute and right.func.attr == "keys":
            right = right.func.value
        yield LookupPattern("table", test, right, (left,), hit_when == (operator is ast.In))
    elif operator in (ast.Is, ast.Eq, ast.IsNot, ast.NotEq):
        equal_when = hit_when == (operator in (ast.Is, ast.Eq))
        if type(right) is ast.Constant:
            if right.value is None or type(right.value) is bool:
                yield from _entries(left, equal_when == bool(right.value), statement_index, hops)
            return
        if operator in (ast.Is, ast.IsNot) or last_name(right).isupper():
            yield from _entries(left, not equal_when, statement_index, hops)
        for saved, current in ((left, right), (right, left)):
            for pattern in _entries(saved, equal_when, statement_index, hops):
                if pattern.kind == "slot":
                    yield LookupPattern("stamp", test, pattern.store, (current,), equal_when)
    elif type(right) is not ast.Constant and type(left) is not ast.Constant:
        is_left_greater = operator is ast.Gt or operator is ast.GtE
        for saved, current, is_within in ((left, right, is_left_greater), (right, left, not is_left_greater)):
            if type(saved) is ast.Attribute or (type(saved) is ast.Name and saved.id in statement_index.declared):
                yield LookupPattern("bound", test, saved, (current,), hit_when == is_within)
        if type(left) is ast.BinOp or _is_clock(left) or _is_clock(right):
            yield from _unexpired(left, right, hit_when == is_left_greater, statement_index, hops)


def _unexpired(
    left: ast.expr, right: ast.expr, hit_when: bool, statement_index: StatementIndex, hops: int
) -> Iterator[LookupPattern]:
    """For `left > right` with the clock in it, the entry whose time it tests. A later time is nearer to a hit."""
    terms = [*_terms(left, True), *_terms(right, False)]
    for term, is_added in terms if any(_is_clock(term) for term, _ in terms) else ():
        if type(term) is ast.Name and not _is_clock(term):
            found = _entries(term, hit_when == is_added, statement_index, hops)
            yield from (each for each in found if each.kind == "table" or last_name(each.store) == "get")


def _terms(node: ast.expr, is_added: bool) -> list[tuple[ast.expr, bool]]:
    if type(node) is ast.BinOp and type(node.op) in (ast.Add, ast.Sub):
        return [*_terms(node.left, is_added), *_terms(node.right, is_added == (type(node.op) is ast.Add))]
    return [(node, is_added)]


def _is_clock(node: ast.expr) -> bool:
    return last_name(node) in CLOCKS


def _entries(node: ast.expr, hit_when: bool, statement_index: StatementIndex, hops: int) -> Iterator[LookupPattern]:
    """Where an expression's value may have been fetched from."""
    node = unwrap(node)
    if type(node) is ast.Name:
        if node.id in statement_index.declared:
            yield LookupPattern("slot", node, node, (), hit_when)
        elif hops:
            for value in statement_index.assigned.get(node.id, ()):
                if start(value) < start(node):
                    arms = (value.body, value.orelse) if type(value) is ast.IfExp else (value,)
                    for arm in arms:
                        yield from probes(arm, hit_when, statement_index, hops - 1)
    elif type(node) is ast.Attribute:
        yield LookupPattern("slot", node, node, (), hit_when)
        if type(node.value) is ast.Name and node.value.id in statement_index.assigned:
            # A lookup may give a record that says whether it found anything.
            found = _entries(node.value, hit_when, statement_index, hops)
            yield from (each for each in found if each.kind == "call" and is_cache_name(dotted(each.store)))
    elif type(node) is ast.Subscript:
        if type(node.slice) is ast.Constant and type(node.slice.value) is int:
            yield from _entries(node.value, hit_when, statement_index, hops)
        elif type(node.slice) is not ast.Slice:
            yield LookupPattern("table", node, node.value, (node.slice,), hit_when)
    elif type(node) is ast.Call:
        yield from _called(node, hit_when, statement_index, hops)


def _called(call: ast.Call, hit_when: bool, statement_index: StatementIndex, hops: int) -> Iterator[LookupPattern]:
    name = last_name(call.func)
    if name in ("isinstance", "len", "bool", "loads") and call.args:
        yield from _entries(call.args[0], hit_when, statement_index, hops)
    elif name in ("getattr", "hasattr") and len(call.args) > 1:
        if attribute := string(call.args[1]):
            yield LookupPattern(
                "slot", call, ast.copy_location(ast.Attribute(call.args[0], attribute), call), (), hit_when
            )
        else:
            yield LookupPattern("table", call, call.args[0], (call.args[1],), hit_when)
    else:
        if name in EXISTENCE_TESTS and (path := tested_path(call)):
            yield LookupPattern("file", call, path, (path,), hit_when)
        yield LookupPattern("call", call, call.func, tuple(arguments(call)), hit_when)


def tested_path(call: ast.Call) -> ast.expr | None:
    """The path in `path.exists()` or `os.path.exists(path)`."""
    if last_name(call.func) not in EXISTENCE_TESTS or call.keywords or len(call.args) > 1:
        return None
    return call.args[0] if call.args else call.func.value if isinstance(call.func, ast.Attribute) else None


def _caught(node: ast.expr | None) -> list[str]:
    return [last_name(part) for part in (node.elts if isinstance(node, ast.Tuple) else [node]) if part]


def _attempted(body: list[ast.stmt], caught: set[str]) -> Iterator[LookupPattern]:
    """The read whose failure a handler takes for a miss."""
    items, slots = caught & _MISSING_ITEM, "AttributeError" in caught
    files = caught & FILE_ERRORS or (caught & _ANY_ERROR and isinstance(body[0], ast.With))
    if len(body) > _LONGEST_ATTEMPT or not (items or slots or files):
        return
    first = body[0].body[0] if isinstance(body[0], ast.With) and not files else body[0]
    if isinstance(first, ast.With):
        value: ast.expr | None = first.items[0].context_expr
    else:
        value = first.value if isinstance(first, ast.Return | ast.Assign | ast.AnnAssign | ast.Expr) else None
    if value and slots and type(value) is ast.Attribute and dotted(value):
        yield LookupPattern("slot", value, value, (), True)
    for node in ast.walk(value) if value and (items or files) else ():
        if items and type(node) is ast.Subscript and not isinstance(node.slice, ast.Slice):
            yield LookupPattern("table", node, node.value, (node.slice,), True)
        elif files and type(node) is ast.Call and last_name(node.func) in ("open", "read_text", "read_bytes"):
            is_method = isinstance(node.func, ast.Attribute) and all(map(string, node.args))
            path = (
                node.func.value if isinstance(node.func, ast.Attribute) and is_method else next(iter(node.args), None)
            )
            if path:
                yield LookupPattern("file", node, path, (path,), True)
        elif files and type(node) is ast.Call and node.args and starts_with(last_name(node.func), LOADING):
            yield LookupPattern("file", node, node.args[0], (node.args[0],), True)
