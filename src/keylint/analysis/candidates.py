"""By names alone, which branches may guard a store. Most functions are dismissed here, before any flow analysis."""

import ast
from collections.abc import Iterator

from keylint.analysis.probes import Probe, branch_probes
from keylint.analysis.scopes import Function
from keylint.analysis.syntax import last_name
from keylint.analysis.vocabulary import READING, WRITING, is_cache_name, says


def candidates(function: Function, own_methods: frozenset[str]) -> Iterator[tuple[ast.stmt, Probe]]:
    """`own_methods` are those of the cache classes in the project's settings."""
    outline = function.outline
    for guard in outline.branches:
        for probe in branch_probes(guard, outline):
            if probe.kind == "call":
                is_promising = _call_may_look_up(function, guard, probe, own_methods)
            else:
                is_promising = probe.kind == "file" or _is_written_later(
                    function, guard, probe, probe.store, own_methods
                )
            if is_promising:
                yield guard, probe


def _call_may_look_up(function: Function, guard: ast.stmt, probe: Probe, own_methods: frozenset[str]) -> bool:
    func, module = probe.store, function.module
    name = last_name(func)
    if name in module.function_names and _shares_a_store(function, guard, name):
        return True
    if not probe.key or not (name in own_methods or says(name, READING)):
        return False
    if type(func) is ast.Attribute and _is_written_later(function, guard, probe, func.value, own_methods):
        return True
    if name == "get":
        return False
    # A pair such as `is_done(path)` and `mark_done(path)`, which get the same thing.
    given = {last_name(node) for node in probe.key} - {""}
    for statement, call in function.outline.calls:
        is_later_write = statement.lineno > guard.lineno and says(last_name(call.func), WRITING)
        if is_later_write and any(last_name(node) in given for node in (*call.args, *(k.value for k in call.keywords))):
            return True
    return is_cache_name(name)


def _shares_a_store(function: Function, guard: ast.stmt, helper: str) -> bool:
    """Whether a function of that name consults a file, or a table that is written further down."""
    stores = function.module.consulted_by(helper)
    return bool(stores) and ("" in stores or _writes_later(function, guard, stores))


def _is_written_later(
    function: Function, guard: ast.stmt, probe: Probe, store: ast.expr, own_methods: frozenset[str]
) -> bool:
    outline, name = function.outline, last_name(store)
    names = {name}
    if type(store) is ast.Name:
        names.update(map(last_name, outline.assigned.get(name, ())))
    if not probe.key or probe.kind == "stamp":
        return _writes_later(function, guard, names)
    names.update(alias for alias in outline.written if name in map(last_name, outline.assigned.get(alias, ())))
    if is_cache_name(name) or _writes_later(function, guard, names):
        return True
    for statement, call in outline.calls:
        if statement.lineno >= guard.lineno and call is not probe.node:
            func = call.func
            if type(func) is ast.Attribute and last_name(func.value) in names:
                if func.attr in ("setdefault", "append") or func.attr in own_methods or says(func.attr, WRITING):
                    return True
            elif call.args and last_name(call.args[0]) in names and last_name(func) in function.module.function_names:
                return True
    return False


def _writes_later(function: Function, guard: ast.stmt, names: set[str]) -> bool:
    """Here, or in a function of the module that is called here."""
    outline, writers = function.outline, function.module.writers
    for name in names:
        if name in writers:
            if name in outline.written and outline.written[name][-1].lineno >= guard.lineno:
                return True
            called = {writer.name for writer in writers[name]}
            if any(last_name(call.func) in called and at.lineno >= guard.lineno for at, call in outline.calls):
                return True
    return False
