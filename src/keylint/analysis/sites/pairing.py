"""Finds the writes that fill what a lookup missed."""

import ast
from collections.abc import Iterator, Sequence
from functools import partial

from keylint.analysis.models import file_io
from keylint.analysis.models.vocabulary import READING, WRITING, is_cache_name, says
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import arguments, flatten, is_logging, last_name
from keylint.analysis.sites.candidates import origin
from keylint.analysis.sites.effects import StoreEffects, is_named_as_write
from keylint.analysis.sites.site import Access

_NOT_SAVING = frozenset({"mkdir", "makedirs", "remove", "unlink", "rmtree", "dirname", "basename", "join", "append"})
_SAVING = WRITING | {"to", "savez", "savefig", "replace", "rename", "copy", "copyfile", "move", "urlretrieve", "export"}
_KEYED = ("table", "file", "sql", "function")


def writes_to(effects: StoreEffects, function: Function, block: Sequence[ast.stmt], lookup: Access) -> list[Access]:
    writes = effects.writes(function, block, partial(_goes_with, lookup))
    alike = [write for write in writes if (write.medium in _KEYED) == (lookup.medium in _KEYED)]
    found = [write for write in alike if write.place.identity == lookup.place.identity]
    if not found and lookup.medium == "table" and is_cache_name(last_name(lookup.store.node)):
        # If the keys agree, neither the nouns in a cache's method names nor its tiers need to.
        same = effects.value_numbers.of
        caches = (write for write in alike if write.medium == "table" and is_cache_name(last_name(write.store.node)))
        caches = (write for write in caches if write.value or same(write.store) == same(lookup.store))
        found = [write for write in caches if same(write.key[0]) == same(lookup.key[0])]
    if lookup.medium == "file" and not lookup.expr.call_stack:
        return found or list(_handed_file(effects, function, block, lookup))
    if lookup.medium == "table" and isinstance(lookup.key[0].node, ast.Constant):
        same = effects.value_numbers.of
        return [write for write in found if same(write.key[0]) == same(lookup.key[0])]
    # A helper's write is seen both in its source and by its name.
    opened = {write.node for write in found if write.expr.call_stack}
    return [write for write in found if write.expr.call_stack or write.node not in opened]


def with_agreed_keys(effects: StoreEffects, lookup: Access, writes: Sequence[Access]) -> list[Access]:
    """Where a method's signature is unknown, the arguments that the read and the write share are the key."""
    same = effects.value_numbers.of
    looked_up = {same(expr) for expr in lookup.key} | {expr.text for expr in lookup.key}

    def is_looked_up(expr: ScopedExpr) -> bool:
        return same(expr) in looked_up or expr.text in looked_up

    agreed = []
    for write in writes:
        if isinstance(write.expr.node, ast.Call) and len(lookup.key) > len(write.key):
            more = list(filter(is_looked_up, write.value))
            write = write._replace(key=(*write.key, *more), value=tuple(e for e in write.value if e not in more))
        agreed += [write] if write.key or write.medium != "sql" else []
    return [write for write in agreed if all(map(is_looked_up, write.key))] or agreed


def _goes_with(lookup: Access, function: Function, call: ast.Call) -> bool:
    """Whether a call belongs to the object or the module that did the lookup, or says that it writes."""
    looked_up = lookup.node
    if not lookup.expr.call_stack or not isinstance(looked_up, ast.Call):
        return is_named_as_write(function, call) and bool(function.qualify(call.func))
    return origin(function, call.func) == origin(function, looked_up.func) or is_named_as_write(function, call)


def _handed_file(
    effects: StoreEffects, function: Function, block: Sequence[ast.stmt], lookup: Access
) -> Iterator[Access]:
    """Calls that get the path of a file that was just found missing, and so are taken to make it."""
    inside, built = set(flatten(block)), lookup.store.resolved().node
    is_built_here = isinstance(built, ast.BinOp | ast.JoinedStr) or last_name(built) in file_io.PATH_BUILDERS
    for statement, call in function.statement_index.calls:
        name, expr = last_name(call.func), ScopedExpr(call, function)
        if statement not in inside or name in _NOT_SAVING or is_logging(call):
            continue
        written = file_io.written_path(function, call) or file_io.saved_path(function, call)
        if written and _lies_in(effects, expr.to(written), lookup):
            yield lookup._replace(expr=expr)
        if file_io.read_path(function, call) and not written:
            continue
        given = arguments(call)
        paths = [node for node in given if effects.file(expr.to(node)) == lookup.place]
        is_maker = says(name, _SAVING) or (len(given) > 1 and is_built_here and not says(name, READING))
        if paths and is_maker:
            others = [node for node in given if node not in paths]
            others += [call.func.value] if isinstance(call.func, ast.Attribute) else []
            yield lookup._replace(expr=expr, store=expr.to(paths[0]), value=tuple(map(expr.to, others)))


def _lies_in(effects: StoreEffects, path: ScopedExpr, folder: Access) -> bool:
    match (whole := path.resolved()).node:
        case ast.BinOp(left=first, op=ast.Div()) | ast.Call(func=ast.Attribute(attr="join"), args=[first, _, *_]):
            return effects.file(whole.to(first)) == folder.place
    return False
