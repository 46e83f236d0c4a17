"""Numbers a fan-out's equal payloads, so that each task has a key of its own and the others keep theirs."""

import ast
from collections.abc import Iterator
from itertools import chain

from keylint.analysis.dataflow.access_paths import is_taint_source
from keylint.analysis.langgraph.fan_outs import FanOut
from keylint.analysis.langgraph.faults import Repeat
from keylint.analysis.langgraph.payloads import is_typed_dict, unused_fields
from keylint.analysis.langgraph.records import changed_copy, record_class
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.syntax import arguments, dotted, last_name
from keylint.fixes.editing.builder import FixBuilder, text_of
from keylint.fixes.editing.statements import is_elif, lines_before
from keylint.fixes.langgraph.names import need_builtins
from keylint.fixes.langgraph.payload_fields import add_field, own_payload
from keylint.fixes.langgraph.positions import can_be_numbered, position
from keylint.fixes.plan import NoFix, Plan

REMEDY = "Remove repeated items before sending, or number equal payloads in a field that the key holds."
FIELDS = ("repeat", "occurrence")

_PURE_CALLS = frozenset({"str", "len", "int", "get", "strip", "lower", "upper", "copy", "dict", "model_dump"})


def number_repeats(repeat: Repeat) -> Plan:
    fan_out = repeat.fan_out
    for key in repeat.keys:
        if key.expr and not key.sees_all:
            raise NoFix("`key_func` would skip a new field", key.expr.scope, key.expr.node)
    builder, unused = FixBuilder(fan_out.facts), unused_fields(fan_out, *FIELDS)
    field, parts = next(unused), list(_varying_parts(fan_out))
    is_unrolled = any(loop.makes_copies for loop in repeat.loops)
    only_counts = all(
        can_be_numbered(loop) and not fan_out.turns.reaches(loop, fan_out.carried) for loop in repeat.loops
    )
    if only_counts or is_unrolled:
        add_field(builder, fan_out, field, position(builder, fan_out.placed, repeat.loops, chain([field], unused)))
    else:
        value = _next_number(builder, fan_out, parts)
        add_field(builder, fan_out, field, value, is_edited=not all(_is_pure(part.node) for part in parts))
    return builder.plan(f"Number equal payloads in a field `{field}`")


def _next_number(builder: FixBuilder, fan_out: FanOut, parts: list[ScopedExpr]) -> str:
    """Counts by `repr`, which unhashable items have too."""
    scope = fan_out.scope
    need_builtins(scope, "next", "repr", loops=fan_out.loops)
    names = unused_fields(fan_out, "value")
    texts = [_evaluated_once(builder, part, names) for part in parts]
    counters = next(unused_fields(fan_out, "repeats", "counters"))
    table = _imported(builder, fan_out, "collections", "defaultdict")
    made = f"{table}({_imported(builder, fan_out, 'itertools', 'count')})"
    outermost = fan_out.loops[0].extent
    if scope.name != "<lambda>":
        tree = scope.statement_tree
        statement = outermost if isinstance(outermost, ast.stmt) else tree.statement_of(outermost)
        first = next(each for each in tree.outwards(statement) if not is_elif(scope, each))
        if scope.module.source.lines[first.lineno - 1][: first.col_offset].strip():
            builder.insert_before(scope, first, f"{counters} = {made}")
        else:
            lines_before(builder, scope, first, f"{counters} = {made}")
    elif isinstance(outermost, ast.ListComp) and outermost.elt is fan_out.call:
        builder.insert(scope.module.source, scope.module.source.span(fan_out.call).end, f" for {counters} in [{made}]")
    else:
        raise NoFix("a lambda has no place for a counter", scope, outermost)
    return f"next({counters}[repr({texts[0] if len(texts) == 1 else '(' + ', '.join(texts) + ')'})])"


def _imported(builder: FixBuilder, fan_out: FanOut, module: str, name: str) -> str:
    """`count` is a common variable, so a member goes by its module's name unless it is imported already."""
    scope = fan_out.scope
    is_there = scope.qualify(ast.Name(name)) == f"{module}.{name}"
    spelled = name if is_there else f"{builder.need_import(scope, module)}.{name}"
    for loop in fan_out.loops:
        if spelled.partition(".")[0] in loop.names:
            raise NoFix(f"the new code would call `{spelled}`, which means something else here", scope, loop.target)
    return spelled


def _evaluated_once(builder: FixBuilder, part: ScopedExpr, names: Iterator[str]) -> str:
    text = text_of(part.scope, part.node)
    if _is_pure(part.node):
        return ast.unparse(part.node) if "\n" in text else text
    name = next(names)
    builder.replace(part.scope, part.node, f"({name} := {text})")
    return name


def _is_pure(node: ast.expr) -> bool:
    """Whether it can be evaluated a second time at little cost, and to no effect."""
    parts = list(ast.walk(node))
    has_effects = any(isinstance(each, ast.Await | ast.NamedExpr | ast.Yield | ast.comprehension) for each in parts)
    return not has_effects and all(last_name(each) in _PURE_CALLS for each in parts if isinstance(each, ast.Call))


def _varying_parts(fan_out: FanOut) -> Iterator[ScopedExpr]:
    """The expressions at the loop that make one payload differ from another. Counting by fewer only costs hits."""
    whole = ScopedExpr(fan_out.call, fan_out.scope)
    given = (
        map(whole.to, arguments(fan_out.call)) if fan_out.payload.call_stack else _parts(fan_out, own_payload(fan_out))
    )
    for part in given:
        reads = [read for read in fan_out.turns.of(part) if is_taint_source(read.input)]
        if any(not read.conditional for read in reads):
            yield part.to(part.node.value) if isinstance(part.node, ast.Starred) else part


def _parts(fan_out: FanOut, payload: ScopedExpr) -> Iterator[ScopedExpr]:
    resolver, inner = fan_out.facts.resolver, list[ast.expr]()
    match payload.node:
        case ast.Call() as call if copy := changed_copy(payload):
            inner = arguments(call) if copy[1] is payload else [copy[0].node, copy[1].node]
        case ast.Dict(keys=keys, values=values):
            inner = [*filter(None, keys), *values]
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            inner = [left, right]
        case ast.Call(func=func) as call:
            if (
                dotted(func) == "dict"
                or is_typed_dict(resolver, payload.scope, func)
                or record_class(resolver, payload)
            ):
                inner = arguments(call)
    yield from (part for each in inner for part in _parts(fan_out, payload.to(each))) if inner else [payload]
