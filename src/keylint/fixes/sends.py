"""Plans the edits to a fan-out's loops and payloads."""

import ast
import re
from collections.abc import Iterator, Mapping
from functools import partial

from keylint.analysis.langgraph.fan_outs import FanOut
from keylint.analysis.langgraph.faults import Repeat
from keylint.analysis.langgraph.items import LateBinding, LostItem
from keylint.analysis.langgraph.loops import Loop, names_in
from keylint.analysis.langgraph.node_inputs import node_inputs
from keylint.analysis.langgraph.payloads import entries, is_dict, rejects_new_fields, unused_fields
from keylint.analysis.langgraph.policies import fields_of
from keylint.analysis.langgraph.sharing import Sharing, copied
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.syntax import arguments, dotted, end, last_name, string, within
from keylint.fixes.plan import Plan, PlannedEdit
from keylint.source.positions import Position, Span
from keylint.source.text import Source


def remedy(repeat: Repeat) -> str:
    return _obstacle(repeat) or "Put each item's position in its payload. No schema needs to declare it."


def _obstacle(repeat: Repeat) -> str:
    """What to do where a position cannot simply be added to the payload, or nothing if it can."""
    if not all(key.sees_all for key in repeat.keys):
        return "Remove repeated items before sending, or put the item's position in the payload and in `key_func`."
    if not is_dict(repeat.fan_out):
        return "Remove repeated items before sending, or give the payload a field that holds the item's position."
    if any(worker.action and rejects_new_fields(worker.action) for worker in repeat.fan_out.workers):
        return "Put the item's position in the payload, and have the node drop it before unpacking the rest."
    return ""


def add_position(repeat: Repeat) -> Plan | None:
    fan_out = repeat.fan_out
    if _obstacle(repeat):
        return None
    source = fan_out.scope.module.source
    unused = unused_fields(fan_out)
    field = next(unused)
    changes: list[PlannedEdit] = []
    if all(map(_can_be_numbered, repeat.loops)):
        variables = [field, *(next(unused) for _ in repeat.loops[1:])]
        indexes = [_number(source, loop, name, changes) for loop, name in zip(repeat.loops, variables, strict=True)]
        position = indexes[0] if len(indexes) == 1 else f"({', '.join(indexes)})"
    elif collector := _collector(fan_out):
        position = f"len({collector})"
    else:
        return None
    if fan_out.payload.call_stack:
        handed = _hand_over(fan_out, fan_out.payload.call_stack[0], field, position)
        if not handed:
            return None
        changes, position = changes + handed, field
    changes.append(_add_fields(fan_out, {field: position}))
    return Plan(f"Add the item's position to the payload as `{field}`", "unsafe", changes)


def add_item(fan_out: FanOut, lost: LostItem) -> Plan | None:
    """Under the name that the node reads and the payload lacks, or else under the loop variable's own."""
    if fan_out.payload.call_stack or not is_dict(fan_out):
        return None
    source, given = fan_out.scope.module.source, entries(fan_out)
    fields = {name: name for name in lost.names}
    wanted = _fields_read(fan_out)
    if len(lost.names) == 1 and lost.names[0] not in wanted and len(lacking := wanted - given.keys()) == 1:
        fields = {lacking.pop(): lost.names[0]}
    wrong = {field: given[field] for field in fields if field in given}
    if any(expr.scope is not fan_out.scope or not within(expr.node, lost.loop.extent) for expr in wrong.values()):
        wrong = {}
    changes = [PlannedEdit(source, source.span(expr.node), fields[field]) for field, expr in wrong.items()]
    return Plan("Put the item in the payload", "unsafe", changes or [_add_fields(fan_out, fields)])


def copy_shared(fan_out: FanOut, sharings: list[Sharing]) -> Plan | None:
    module = fan_out.scope.module
    source = module.source
    changes: list[PlannedEdit] = []
    for exposure, mutation, is_deep in sharings:
        function: str = mutation.kind
        if is_deep or mutation.kind == "object":
            function = _copy_function(fan_out, "deepcopy" if is_deep else "copy", changes)
        text = source.text_at(source.span(exposure.node)).replace(source.newline, "\n")
        is_bare_copy = isinstance(exposure.copy, ast.Call) and copied(exposure.copy) == ([exposure.node], set())
        replaced = exposure.copy if exposure.copy and is_bare_copy else exposure.node
        changes.append(PlannedEdit(source, source.span(replaced), f"{function}({text})"))
        if not function:
            return None
    return Plan("Send a copy", "unsafe", changes)


def bind_now(fan_out: FanOut, late: list[LateBinding]) -> Plan | None:
    source = fan_out.scope.module.source
    changes = []
    for function, names in late:
        own, defaults = function.args, ", ".join(f"{name}={name}" for name in names)
        if own.vararg or own.kwarg or own.posonlyargs:
            return None
        spelled: list[ast.arg | ast.expr] = [*own.args, *own.defaults, *own.kwonlyargs, *filter(None, own.kw_defaults)]
        row, column = source.span(function).start
        place = source.span(max(spelled, key=end)).end if spelled else Position(row, column + len("lambda"))
        changes.append(_insert(source, place, f"{',' if spelled else ''} {defaults}"))
    return Plan("Bind the item when the lambda is made", "unsafe", changes)


def _insert(source: Source, place: Position, text: str) -> PlannedEdit:
    return PlannedEdit(source, Span(source.path, place, place), text)


def _can_be_numbered(loop: Loop) -> bool:
    return bool(loop.iterable) and not loop.is_async and not isinstance(loop.extent, ast.Call)


def _number(source: Source, loop: Loop, name: str, changes: list[PlannedEdit]) -> str:
    """The variable that holds a loop's position, after any changes that it takes to have one."""
    match loop.target, loop.iterable:
        case (ast.Tuple(elts=[ast.Name() as index, _]), ast.Call(func=ast.Name(id="enumerate"))) | (
            ast.Name() as index,
            ast.Call(func=ast.Name(id="range")),
        ):
            if index.id != "_":
                return index.id
            changes.append(PlannedEdit(source, source.span(index), name))
        case ast.expr() as target, ast.expr() as iterable:
            changes += _surround(source, target, f"{name}, ", "")
            changes += _surround(source, iterable, "enumerate(", ")")
    return name


def _surround(source: Source, node: ast.expr, before: str, after: str) -> Iterator[PlannedEdit]:
    span = source.span(node)
    if isinstance(node, ast.Tuple) and node.elts and span.start == source.span(node.elts[0]).start:
        before, after = f"{before}(", f"){after}"
    yield _insert(source, span.start, before)
    if after:
        yield _insert(source, span.end, after)


def _collector(fan_out: FanOut) -> str:
    """The list that the `Send` is appended to, whose length then counts the turns."""
    match fan_out.scope.statement_tree.statement_of(fan_out.call):
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=holder, attr="append"), args=[sent])):
            return dotted(holder) if sent is fan_out.call else ""
    return ""


def _hand_over(fan_out: FanOut, call: Call, name: str, value: str) -> list[PlannedEdit]:
    """Gives a helper one more parameter, if this is the only place that uses it."""
    helper, source = call.callee, fan_out.scope.module.source
    own, given = helper.node.args, arguments(fan_out.call)
    if not given or not own.args or own.defaults or own.vararg or own.kwonlyargs or own.kwarg:
        return []
    modules = fan_out.facts.project.mentioning(helper.name)
    mentions = (re.findall(rf"\b{helper.name}\b", module.source.text) for module in modules)
    if sum(map(len, mentions)) > 2 or any(isinstance(node, ast.GeneratorExp) for node in given):
        return []
    annotation = f": {'tuple[int, ...]' if value[0] == '(' else 'int'}" if own.args[-1].annotation else ""
    last = (fan_out.call.keywords or fan_out.call.args)[-1]
    return [
        _insert(source, source.span(own.args[-1]).end, f", {name}{annotation}"),
        _insert(source, source.span(last).end, f", {name}={value}" if fan_out.call.keywords else f", {value}"),
    ]


def _add_fields(fan_out: FanOut, fields: Mapping[str, str]) -> PlannedEdit:
    source = fan_out.payload.scope.module.source
    return PlannedEdit(source, source.span(_own_payload(fan_out).node), partial(_with_fields, fields=fields))


def _with_fields(text: str, fields: Mapping[str, str]) -> str:
    from keylint.fixes.editing.dict_fields import with_fields

    return with_fields(text, fields)


def _own_payload(fan_out: FanOut) -> ScopedExpr:
    """The display that a local stands for, if it is made on each turn for this `Send` alone."""
    payload, innermost = fan_out.payload, fan_out.loops[-1].extent
    definition = payload.definition()
    value = definition.value if definition else None
    if not value or not within(value, innermost) or not (isinstance(value, ast.Dict) or last_name(value) == "dict"):
        return payload
    return payload.to(value) if names_in(innermost).count(dotted(payload.node)) == 2 else payload


def _fields_read(fan_out: FanOut) -> set[str]:
    actions = [worker.action for worker in fan_out.workers if worker.action and fan_out.node_names]
    return {fields_of(read.input)[0] for each in actions for read in node_inputs(fan_out.facts.resolver, each).fields}


def _copy_function(fan_out: FanOut, name: str, changes: list[PlannedEdit]) -> str:
    """How the fan-out's code can spell `copy.copy` or `copy.deepcopy`, after any import that it takes."""
    scope, module = fan_out.scope, fan_out.scope.module
    for spelled in (ast.Name(name), ast.Attribute(ast.Name("copy"), name)):
        if scope.qualify(spelled) == f"copy.{name}" and scope.owner_of(dotted(spelled).partition(".")[0]):
            return dotted(spelled)
    if not scope.owner_of("copy"):
        line, spelling = "import copy\n", f"copy.{name}"
    elif not scope.owner_of("deepcopy"):
        line, spelling = "from copy import deepcopy\n", "deepcopy"
    else:
        return ""
    first = next(each for each in module.body if not _is_preamble(each))
    is_third_party = isinstance(first, ast.Import | ast.ImportFrom) and "lang" in ast.unparse(first)
    changes.append(_insert(module.source, Position(first.lineno, 1), line + "\n" * is_third_party))
    return spelling


def _is_preamble(statement: ast.stmt) -> bool:
    is_future = isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
    return is_future or (isinstance(statement, ast.Expr) and bool(string(statement.value)))
