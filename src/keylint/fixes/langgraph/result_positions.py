"""Carries each item's position through its branch, so that results are paired with items by it.

The positions go into a list of their own beside the results, whose other readers so see no change.
"""

import ast
from collections import Counter
from functools import partial

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.branches import Ending, Relay
from keylint.analysis.langgraph.channels import channel, declared_fields, field_read, schemas, source_sequence
from keylint.analysis.langgraph.graphs import Graphs
from keylint.analysis.langgraph.misalignment import Misalignment
from keylint.analysis.langgraph.origins import Origins
from keylint.analysis.langgraph.pairings import Pairing
from keylint.analysis.langgraph.payloads import names_and_texts, unused_fields
from keylint.analysis.langgraph.updates import Updates
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.scopes import Function, Scope
from keylint.analysis.semantic.syntax import dotted, last_name, within
from keylint.analysis.semantic.values import alternatives
from keylint.fixes.editing.builder import FixBuilder, quoted, text_of
from keylint.fixes.editing.statements import line_after
from keylint.fixes.langgraph.declarations import declare_field
from keylint.fixes.langgraph.names import need_builtins
from keylint.fixes.langgraph.payload_fields import (
    add_field,
    check_takes_new_fields,
    field_in,
    payload_class,
    with_fields,
    with_keyword,
)
from keylint.fixes.langgraph.positions import can_be_numbered, index_of
from keylint.fixes.langgraph.senders import check_senders
from keylint.fixes.plan import NoFix, Plan

_INDEXED = frozenset({"list", "tuple", "sequence"})
_NOT_INDEXED = frozenset({"dict", "mapping", "set", "frozenset"})


def pair_by_position(facts: Facts, found: Misalignment) -> Plan:
    builder, first = FixBuilder(facts), found.fan_outs[0]
    _check(facts, found)
    scopes = [each.scope for each in found.pairings] + [end.update.function for end in found.endings]
    taken = [names_and_texts(each.node) if isinstance(each, Function) else each.bindings for each in scopes]
    field = next(name for name in unused_fields(first, "slot", "position") if not any(name in each for each in taken))
    positions = f"{found.results}_{field}s"
    _declare(builder, found, positions)
    index = index_of(builder, first.placed, first.loops[0], field)
    for fan_out in found.fan_outs:
        add_field(builder, fan_out, field, index)
    for relay in dict.fromkeys(relay for end in found.endings for relay in end.relays):
        _pass_on(builder, found, relay, field)
    writing = (end for end in found.endings if found.results in end.update.fields)
    for end in {end.update.fields[found.results].node: end for end in writing}.values():
        _return_with_results(builder, found, end, field, positions)
    is_unordered = any(cause.slip == "later" for cause in found.causes)
    for pairing in found.pairings:
        _pair(builder, found, _at_call(facts, pairing), field, positions, is_unordered=is_unordered)
    return builder.plan(f"Return each result's position in `{positions}`, and pair by it")


def _check(facts: Facts, found: Misalignment) -> None:
    loop, scope = found.fan_outs[0].loops[0], found.fan_outs[0].scope
    for worker in (worker for each in found.fan_outs for worker in each.named_workers if not worker.action):
        raise NoFix("the position would have to pass through this subgraph", worker.given.scope, worker.given.node)
    for cause in found.causes:
        if cause.slip == "reordered":
            raise NoFix("an item's position is lost here, before it is sent", cause.scope, cause.node)
    match loop.iterable:
        case ast.Call(func=ast.Name(id="enumerate"), args=args, keywords=keywords) if len(args) + len(keywords) > 1:
            raise NoFix("the loop does not count from zero", scope, loop.iterable)
    if not can_be_numbered(loop):
        raise NoFix("the loop has no position to count by", scope, loop.extent)
    workers = {end.node for end in found.endings} | {relay.sender for end in found.endings for relay in end.relays}
    payloads = {each.payload.node for each in found.fan_outs}
    payloads |= {relay.payload.node for end in found.endings for relay in end.relays}
    for node in found.graph.nodes:
        if node in workers:
            check_senders(facts, node, payloads)
            check_takes_new_fields(facts.resolver, node)
        elif node.action:
            for update in facts.once(Updates).of(node.action.function):
                written = update.fields.get(found.results)
                if written and not (isinstance(written.node, ast.List) and not written.node.elts):
                    raise NoFix(f"another node adds to `{found.results}` too", written.scope, written.node)


def _declare(builder: FixBuilder, found: Misalignment, positions: str) -> None:
    """In each schema that declares the results, with their reducer and their default."""
    resolver, made = builder.facts.resolver, found.graph.origin
    classes = schemas(resolver, found.graph)
    if not found.declared or any(positions in declared_fields(resolver, cls) for cls in classes):
        raise NoFix(f"`{positions}` cannot be declared beside `{found.results}`", made.scope, made.node)
    has_own_output = isinstance(made.node, ast.Call) and any(
        "output" in (each.arg or "") for each in made.node.keywords
    )
    for pairing in found.pairings:
        if has_own_output and not builder.facts.once(Graphs).running(pairing.scope):
            raise NoFix("the graph's output would leave the positions out", made.scope, made.node)
    for cls in (cls for cls in classes if found.results in cls.annotations):
        statement = next(
            each for each in cls.statements if isinstance(each, ast.AnnAssign) and dotted(each.target) == found.results
        )
        if cls is not found.declared.owner and not _has_reducer(statement.annotation):
            annotation = "list[int]"
        else:
            annotated = (
                builder.need_import(cls, "typing.Annotated", is_member=True)
                if not cls.owner_of("Annotated")
                else "Annotated"
            )
            is_there = cls.qualify(ast.Name("add")) == "operator.add"
            annotation = (
                f"{annotated}[list[int], {'add' if is_there else builder.need_import(cls, 'operator') + '.add'}]"
            )
        declare_field(builder, cls, f"{positions}: {annotation}{_default(cls, statement.value)}")


def _has_reducer(annotation: ast.expr) -> bool:
    return any(last_name(node) == "Annotated" for node in ast.walk(annotation))


def _default(cls: Scope, value: ast.expr | None) -> str:
    if isinstance(value, ast.Call) and value.keywords:
        return f" = {text_of(cls, value.func)}(default_factory=list)"
    return " = []" if value else ""


def _pass_on(builder: FixBuilder, found: Misalignment, relay: Relay, field: str) -> None:
    payload, action = relay.payload, relay.sender.action
    if not action or payload.scope is not action.function:
        raise NoFix("this `Send` is made where the position is not at hand", payload.scope, payload.node)
    spread = (
        [v for k, v in zip(payload.node.keys, payload.node.values, strict=True) if not k]
        if isinstance(payload.node, ast.Dict)
        else []
    )
    if action.state in map(dotted, [payload.node, *spread]):
        return
    if not isinstance(payload.node, ast.Dict) or payload_class(found.fan_outs[0]):
        raise NoFix("this payload cannot take the position", payload.scope, payload.node)
    builder.replace(
        payload.scope, payload.node, partial(with_fields, fields={field: field_in(found.fan_outs[0], action, field)})
    )


def _return_with_results(builder: FixBuilder, found: Misalignment, end: Ending, field: str, positions: str) -> None:
    display, results, action = end.update.display, end.update.fields[found.results], end.node.action
    if isinstance(results.node, ast.List) and not results.node.elts:
        return
    if not action or not display or display.scope is not action.function:
        raise NoFix("the result is put together where the position is not at hand", results.scope, results.node)
    value, text = f"[{field_in(found.fan_outs[0], action, field)}]", None
    statement = display.scope.statement_tree.statement_of(results.node)
    is_assigned = not within(results.node, display.node)
    if (
        not isinstance(results.node, ast.List)
        or len(results.node.elts) > 1
        or isinstance(results.node.elts[0], ast.Starred)
    ):
        need_builtins(display.scope, "len")
        name = dotted(results.node)
        if is_assigned and isinstance(statement, ast.Assign):
            name = text_of(display.scope, statement.targets[0])
        if not name:
            name = next(unused_fields(found.fan_outs[0], "results", "found"))
            builder.replace(results.scope, results.node, f"({name} := {text_of(results.scope, results.node)})")
            text = builder.take(display.scope, display.node)
        value += f" * len({name})"
    match statement:
        case ast.Assign(targets=[ast.Subscript(value=update)]) if is_assigned:
            key = quoted(display.scope.module.source, positions)
            line_after(builder, display.scope, statement, f"{dotted(update)}[{key}] = {value}")
            return
    change = (
        partial(with_keyword, name=positions, value=value)
        if isinstance(display.node, ast.Call)
        else partial(with_fields, fields={positions: value})
    )
    builder.replace(display.scope, display.node, lambda old: change(text() if text else old))


def _at_call(facts: Facts, pairing: Pairing) -> Pairing:
    """Where a helper zips its parameters, its one call is given sequences that match."""
    sequences = [ScopedExpr(side.sequence, pairing.scope) for side in pairing.sides]
    given = [facts.once(Origins).given(each) for each in sequences]
    if not isinstance(pairing.node, ast.Call) or not all(len(each) == 1 for each in given):
        return pairing
    reads = Counter(dotted(node) for node in parents_in(pairing.scope) if isinstance(node, ast.Name))
    if any(reads[dotted(each.node)] != 1 for each in sequences):
        return pairing
    sides = [side._replace(sequence=each.node) for side, (each,) in zip(pairing.sides, given, strict=True)]
    return pairing._replace(scope=given[0][0].scope, sides=sides)


def _pair(
    builder: FixBuilder, found: Misalignment, pairing: Pairing, field: str, positions: str, *, is_unordered: bool
) -> None:
    scope, items, results = pairing.scope, pairing.side(found.items), pairing.side(found.results)
    assert items and results
    if any(side.field not in (found.items, found.results) for side in pairing.sides):
        raise NoFix("a third sequence is paired by the same position", scope, pairing.node)
    slots = _beside(builder, ScopedExpr(results.sequence, scope), positions)
    own = text_of(scope, items.sequence)
    if not items.position and not _has_positions(builder.facts, found, ScopedExpr(items.sequence, scope)):
        need_builtins(scope, "list")
        own = f"list({own})"
    elif not isinstance(items.sequence, ast.Name | ast.Attribute | ast.Subscript | ast.Call):
        own = f"({own})"
    if not items.position:
        builder.replace(
            scope,
            items.sequence,
            f"[{own}[{field}] for {field} in {f'sorted({slots})' if is_unordered and not results.position else slots}]",
        )
    if is_unordered and not items.position and not results.position:
        need_builtins(scope, "sorted", "zip")
        ordered = f"sorted(zip({slots}, {text_of(scope, results.sequence)}), key=lambda pair: pair[0])"
        builder.replace(scope, results.sequence, f"[result for _, result in {ordered}]")
    for side in pairing.sides:
        if side.position and side.field == found.items:
            builder.replace(scope, side.position, f"{slots}[{text_of(scope, side.position)}]")
    if pairing.limit:
        builder.replace(scope, pairing.limit, f"len({slots})")
    elif all(side.position for side in pairing.sides):
        raise NoFix("the loop's count does not come from the items or the results", scope, pairing.node)


def _has_positions(facts: Facts, found: Misalignment, items: ScopedExpr) -> bool:
    """Whether the items can be indexed, unlike a dict, a view of one or a set."""
    made = alternatives(facts.resolver, items)[0].node
    if isinstance(made, ast.GeneratorExp) or (isinstance(made, ast.Call) and last_name(made.func) == "map"):
        raise NoFix("the items can be gone through only once here", items.scope, items.node)
    if isinstance(made, ast.List | ast.ListComp | ast.Tuple) or last_name(made) in ("list", "tuple"):
        return True
    declared = channel(facts.resolver, found.graph, found.items)
    annotation = ast.walk(declared.owner.annotations[found.items]) if declared else ()
    kinds = (last_name(each).lower() for each in annotation if isinstance(each, ast.Name | ast.Attribute))
    kind = next((each for each in kinds if each in _INDEXED | _NOT_INDEXED), "")
    is_view = isinstance(made, ast.Call) and last_name(made.func) in ("keys", "values", "items")
    return not (kind in _NOT_INDEXED or is_view or isinstance(made, ast.Dict | ast.Set))


def _beside(builder: FixBuilder, results: ScopedExpr, positions: str) -> str:
    """The list of positions, read from the state that the results are read from."""
    read = field_read(builder.facts.resolver, source_sequence(results))
    match read and read[0].node:
        case ast.Attribute(value=state):
            return f"{dotted(state)}.{positions}"
        case ast.Subscript(value=state) | ast.Call(func=ast.Attribute(value=state)):
            return f"{dotted(state)}[{quoted(results.scope.module.source, positions)}]"
    raise NoFix("the state is not at hand where the results are paired", results.scope, results.node)
