"""By names and line numbers alone, which branches may guard a store. Most functions are dismissed here."""

import ast
import sys
from collections.abc import Iterator

from keylint.analysis.models import sql
from keylint.analysis.models.vocabulary import READING, WRITING, is_cache_name, says
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import (
    arguments,
    atoms,
    dotted,
    flatten,
    is_none,
    last_name,
    string,
    targets,
    terminates,
    words,
)
from keylint.analysis.sites.lookups import (
    EXISTENCE_TESTS,
    LookupPattern,
    branch_lookups,
    consulted_by,
)
from keylint.analysis.sites.store_locations import is_new_container

_VERBS = READING | WRITING
_FILE_VERBS = WRITING | {"open", "touch"}
_PAST_THE_END = 1 << 30


class Candidates:
    def __init__(self, own_methods: frozenset[str]) -> None:
        """`own_methods` are those of the project's cache classes."""
        self._own_methods = own_methods

    def of(self, function: Function) -> Iterator[tuple[ast.stmt, LookupPattern]]:
        for guard, pattern in function.once(branch_lookups):
            if self._is_promising(function, guard, pattern) and not _is_lookalike(function, pattern):
                yield guard, pattern

    def _is_promising(self, function: Function, guard: ast.stmt, pattern: LookupPattern) -> bool:
        if pattern.kind == "call":
            return self._call_may_look_up(function, guard, pattern)
        if pattern.kind == "file":
            return _passes_path_on(function, guard, pattern)
        if pattern.kind == "table":
            return self._table_is_filled(function, guard, pattern, pattern.store)
        name = last_name(pattern.store)
        return name in function.module.writers and _is_written(function, guard, pattern, name)

    def _call_may_look_up(self, function: Function, guard: ast.stmt, pattern: LookupPattern) -> bool:
        func, module = pattern.store, function.module
        name = last_name(func)
        if name in sql.FETCHING or name in sql.EXECUTING:
            lines = _miss_lines(guard, pattern)
            return any(s.lineno in lines and last_name(c) in sql.EXECUTING for s, c in function.statement_index.calls)
        if name in module.functions_by_name:
            for store in consulted_by(module, name):
                if store and _is_written(function, guard, pattern, store):
                    return True
        if not pattern.key:
            return False
        is_read = name == "get" or name in self._own_methods or says(name, READING)
        if is_read and type(func) is ast.Attribute and self._table_is_filled(function, guard, pattern, func.value):
            return True
        if name == "get":
            return False
        return _has_partner(function, guard, pattern) or (is_read and is_cache_name(name) and _leaves(guard, pattern))

    def _table_is_filled(self, function: Function, guard: ast.stmt, pattern: LookupPattern, store: ast.expr) -> bool:
        statement_index, name = function.statement_index, last_name(store)
        if not name:
            return False
        names = {name, *map(last_name, statement_index.assigned.get(name, ()))}
        for alias in statement_index.written:
            if alias in statement_index.assigned and name in map(last_name, statement_index.assigned[alias]):
                names.add(alias)
        if is_cache_name(name) or any(_is_written(function, guard, pattern, each) for each in names):
            return True
        for statement, call in statement_index.calls:
            func = call.func
            if statement.lineno < guard.lineno or call is pattern.node or not (call.args or call.keywords):
                continue
            if type(func) is ast.Attribute and last_name(func.value) in names:
                if func.attr in ("setdefault", "append") or func.attr in self._own_methods or says(func.attr, WRITING):
                    return True
                if pattern.kind == "call" and type(statement) is ast.Expr and len(call.args) > len(pattern.key):
                    return True
            elif (
                call.args and last_name(call.args[0]) in names and last_name(func) in function.module.functions_by_name
            ):
                return True
        return False


def _leaves(guard: ast.stmt, pattern: LookupPattern) -> bool:
    """Whether a hit may end the call, or the turn of a loop."""
    if type(guard) is not ast.If:
        return True
    hit = guard.body if pattern.hit_when else guard.orelse
    return any(type(statement) in (ast.Return, ast.Continue) for statement in flatten(hit))


def _miss_lines(guard: ast.stmt, pattern: LookupPattern) -> range:
    """Where the write can be. A table may also be filled after both ways have joined."""
    if type(guard) is not ast.If:
        return range(guard.lineno, _PAST_THE_END)
    miss = guard.orelse if pattern.hit_when else guard.body
    if (miss and pattern.kind in ("table", "call", "file")) or _leaves(guard, pattern):
        return range(miss[0].lineno if miss else guard.end_lineno or 0, _PAST_THE_END)
    return range(miss[0].lineno, (miss[-1].end_lineno or 0) + 1) if miss else range(0)


def second_test(function: Function, guard: ast.stmt, hit: list[ast.stmt]) -> ast.If | None:
    """After `if path.exists(): result = load(path)`, the `if result is None` that does the work."""
    if type(guard) is not ast.If or not any(last_name(atom) in EXISTENCE_TESTS for atom in atoms(guard.test)):
        return None
    loaded = {dotted(target) for statement in flatten(hit) for target in targets(statement)} - {""}
    for statement in function.statement_tree.following(guard) if loaded and not terminates(hit) else ():
        match statement:
            case ast.If(test=ast.Compare(left=result, ops=[ast.Is()]) | ast.UnaryOp(operand=result)):
                if dotted(result) in loaded:
                    return statement
    return None


def _is_written(function: Function, guard: ast.stmt, pattern: LookupPattern, name: str) -> bool:
    """On the way of a miss, here or in a function of the module that is called there."""
    statement_index, writers = function.statement_index, function.module.writers.get(name)
    if not writers:
        return False
    own, called = statement_index.written.get(name, ()), statement_index.called
    places = [*own, *(at for writer in writers if writer.name in called for at in called[writer.name])]
    if not places:
        return False
    # A flag such as `needs_setup` is true until the work is done.
    is_lowered = pattern.kind == "slot" and any(getattr(getattr(s, "value", None), "value", None) is False for s in own)
    lines = range(guard.lineno, _PAST_THE_END) if is_lowered else _miss_lines(guard, pattern)
    return any(statement.lineno in lines for statement in places)


def _has_partner(function: Function, guard: ast.stmt, pattern: LookupPattern) -> bool:
    """A later call that goes with the lookup, as `mark_done(path)` does with `is_done(path)`."""
    name, near = last_name(pattern.store), function.module.functions_by_name
    is_read, is_about_files = says(name, READING), name in near and "" in consulted_by(function.module, name)
    given = {last_name(node) for node in pattern.key} - {""}
    for statement, call in function.statement_index.calls:
        if statement.lineno <= guard.lineno or not (is_read or is_about_files or type(statement) is ast.Expr):
            continue
        passed = arguments(call)
        if (other := last_name(call.func)) == name or (given and given.isdisjoint(map(last_name, passed))):
            continue
        is_write = says(other, WRITING)
        is_namesake = is_cache_name(other) or (is_write and _nouns(name) == _nouns(other))
        if is_read and (is_write or other in near) and is_namesake:
            return True
        if is_about_files and (other in near or is_write):
            return True
        # Whatever their names: one object or module is asked about something, and later told more about it.
        is_told = type(statement) is ast.Expr and len(passed) > len(pattern.key)
        if (is_told or (is_write and is_read)) and _is_one_helper(function, call.func, pattern.store):
            return True
    return False


def _is_one_helper(function: Function, one: ast.expr, other: ast.expr) -> bool:
    """Whether two called functions belong to one object or module that may be the project's own."""
    own = origin(function, one)
    if own != origin(function, other) or own.partition(".")[0] in sys.stdlib_module_names:
        return False
    return bool(own) or last_name(other) in function.module.functions_by_name


def _nouns(name: str) -> set[str]:
    return set(words(name)) - _VERBS


def origin(function: Function, func: ast.expr) -> str:
    """The object or the module that a called function belongs to; nothing for the caller's own module."""
    if imported := function.qualify(func):
        return imported.rpartition(".")[0] or ("." if imported.startswith(".") else "")
    return last_name(func.value) if isinstance(func, ast.Attribute) else ""


def _passes_path_on(function: Function, guard: ast.stmt, pattern: LookupPattern) -> bool:
    """Whether a miss may write the file: by a call that names it, or a helper of the module."""
    lines, name = _miss_lines(guard, pattern), last_name(pattern.store)
    if not lines and pattern.hit_when and type(guard) is ast.If and second_test(function, guard, guard.body):
        lines = range(guard.end_lineno or 0, _PAST_THE_END)
    for statement, call in function.statement_index.calls:
        if statement.lineno in lines:
            func = call.func
            named = (last_name(node) for top in (func, *arguments(call)) for node in (top, *ast.iter_child_nodes(top)))
            is_writer = last_name(func) in function.module.functions_by_name or says(last_name(func), _FILE_VERBS)
            if is_writer or not {name, "open"}.isdisjoint(named):
                return True
    return False


def _is_lookalike(function: Function, pattern: LookupPattern) -> bool:
    """A local store, a slot of somebody else's object, a default under a fixed key, or a set of things seen."""
    store = pattern.store
    if pattern.kind == "call" and type(store) is ast.Attribute and store.attr == "get" and pattern.key:
        store = store.value
    elif pattern.kind in ("call", "file"):
        return False
    root, statement_index = store, function.statement_index
    while isinstance(root, ast.Attribute | ast.Subscript):
        root = root.value
    holder = root.id if type(root) is ast.Name and root.id != function.receiver else ""
    values = statement_index.assigned.get(holder, ())
    if pattern.kind in ("slot", "stamp", "bound"):
        is_made = bool(values) and all(type(value) is ast.Call and last_name(value) != "type" for value in values)
        return (is_made or holder in function.parameters) and not is_cache_name(last_name(store))
    name = last_name(store)
    if (
        type(pattern.key[0]) is ast.Constant
        and not is_cache_name(name)
        and "redis" not in name.lower()
        and name != "session"
    ):
        return not is_empty_cell(function, store, pattern.key[0])
    if values and holder not in function.parameters and not is_cache_name(name) and all(map(_is_scratch, values)):
        kept = (getattr(statement, "value", None) for found in statement_index.written.values() for statement in found)
        return not any(value in values for value in kept)
    if name in function.module.writers or is_cache_name(name) or values:
        return False
    adders = (
        call.func for _, call in statement_index.calls if len(call.args) == 1 and last_name(call) in ("add", "append")
    )
    return any(type(func) is ast.Attribute and last_name(func.value) == name for func in adders)


def _is_scratch(value: ast.expr) -> bool:
    """A new container, as opposed to a new client of a store, such as `Redis()` or `Cache(folder)`."""
    name = last_name(value) if isinstance(value, ast.Call) else ""
    return is_new_container(value) and not (is_cache_name(name) or name.endswith("Redis"))


def is_empty_cell(function: Function, store: ast.expr, key: ast.expr) -> bool:
    """Whether an item of a global dict starts as `None`, which makes it a slot that needs no `global` statement."""
    values = function.module.statement_index.assigned.get(store.id, ()) if type(store) is ast.Name else ()
    if len(values) != 1 or type(made := values[0]) is not ast.Dict or not string(key):
        return False
    return any(string(own) == string(key) and is_none(value) for own, value in zip(made.keys, made.values, strict=True))
