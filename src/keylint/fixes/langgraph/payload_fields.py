"""Adds fields to the payload of a `Send`."""

import ast
from collections import Counter
from collections.abc import Callable, Mapping
from functools import lru_cache, partial

from keylint.analysis.langgraph.actions import Action
from keylint.analysis.langgraph.channels import schemas
from keylint.analysis.langgraph.fan_outs import FanOut
from keylint.analysis.langgraph.graphs import Graphs, Node
from keylint.analysis.langgraph.loops import names_in
from keylint.analysis.langgraph.payloads import is_dict, item_class
from keylint.analysis.langgraph.records import changed_copy, is_named_tuple, is_pydantic, is_record, record_class
from keylint.analysis.langgraph.validation import rejections
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.mentions import mentions, modules_saying, parents_in
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class
from keylint.analysis.semantic.syntax import arguments, dotted, last_name, within
from keylint.fixes.editing.builder import FixBuilder, quoted
from keylint.fixes.editing.parameters import add_parameters
from keylint.fixes.editing.statements import indent_of
from keylint.fixes.langgraph.declarations import declare_field
from keylint.fixes.plan import NoFix
from keylint.source.positions import Position, Span

_DUMPING = frozenset({"model_dump", "model_dump_json", "dict", "json", "__dict__"})


def add_field(builder: FixBuilder, fan_out: FanOut, field: str, value: str, *, is_edited: bool = False) -> None:
    """Adds a number, or a tuple of them. `value` is spelled for the place of the loop.

    `is_edited` says that the builder already holds changes inside the payload.
    """
    annotation = "tuple[int, ...]" if value[0] == "(" else "int"
    if fan_out.payload.call_stack:
        _hand_over(builder, fan_out.payload.call_stack[0], field, value, annotation)
        value = field
    if not (cls := payload_class(fan_out)):
        add_entries(builder, fan_out, {field: value}, is_edited=is_edited)
        return
    _check_class(fan_out, cls)
    declare_field(builder, cls, f"{field}: {annotation} = {'0' if annotation == 'int' else '()'}")
    _, fields = changed_copy(own_payload(fan_out)) or (None, own_payload(fan_out))
    if isinstance(fields.node, ast.Name):
        builder.replace(fields.scope, fields.node, _copy_with(builder, fields, cls, field, value))
    elif isinstance(fields.node, ast.Dict):
        _rewrite(builder, fields, partial(with_fields, fields={field: value}), is_edited)
    else:
        _rewrite(builder, fields, partial(with_keyword, name=field, value=value), is_edited)
    _move_into_loop(builder, fan_out)


def _copy_with(builder: FixBuilder, item: ScopedExpr, cls: Class, field: str, value: str) -> str:
    """The items themselves stay as they are: two of them may be one object."""
    if is_pydantic(builder.facts.resolver, cls):
        return f"{item.text}.model_copy(update={{{quoted(item.scope.module.source, field)}: {value}}})"
    if is_named_tuple(cls):
        return f"{item.text}._replace({field}={value})"
    if not any(last_name(node) == "dataclass" for node in cls.node.decorator_list):
        raise NoFix(f"no way to copy a `{cls.name}` is known", cls, cls.node)
    return f"{builder.need_import(item.scope, 'dataclasses')}.replace({item.text}, {field}={value})"


def add_entries(builder: FixBuilder, fan_out: FanOut, fields: Mapping[str, str], *, is_edited: bool = False) -> None:
    payload = own_payload(fan_out)
    if not is_dict(fan_out):
        reason = "the payload is neither a dict, nor a dataclass, named tuple or pydantic model in view"
        raise NoFix(reason, payload.scope, payload.node)
    for worker in fan_out.workers:
        check_takes_new_fields(fan_out.facts.resolver, worker)
    _rewrite(builder, payload, partial(with_fields, fields=fields), is_edited)
    _move_into_loop(builder, fan_out)


def _move_into_loop(builder: FixBuilder, fan_out: FanOut) -> None:
    """A `Send` that was made once and held in a variable is now made anew in each iteration."""
    holder, scope = fan_out.holder, fan_out.scope
    if not holder:
        return
    tree, source = scope.statement_tree, scope.module.source
    statement = tree.statement_of(fan_out.call)
    indent_of(scope, statement)
    following = next(iter(tree.following(statement)), None)
    is_next = following and within(holder.use, following) and following.lineno > (statement.end_lineno or 0)
    if not holder.is_only_use or not is_next:
        raise NoFix("the `Send` is made apart from the code that repeats it", scope, fan_out.call)
    text = builder.take(scope, fan_out.call)
    first, last = source.span(statement).start, source.span(statement).end
    builder.replace_span(source, Span(source.path, Position(first.row, 1), Position(last.row + 1, 1)), "")
    builder.replace(scope, holder.use, lambda _: text())


def check_takes_new_fields(resolver: Resolver, worker: Node) -> None:
    for call in rejections(resolver, *worker.action) if worker.action else ():
        raise NoFix("the node unpacks or validates its payload, and may raise on a new field", call.scope, call.node)


def field_in(fan_out: FanOut, action: Action, field: str) -> str:
    """How a worker reads a field of its payload."""
    function = action.function
    if not action.state or action.state in function.bindings:
        raise NoFix("the node does not keep its payload under one name", function, function.node)
    return (
        f"{action.state}.{field}"
        if payload_class(fan_out)
        else f"{action.state}[{quoted(function.module.source, field)}]"
    )


def payload_class(fan_out: FanOut) -> Class | None:
    resolver, payload = fan_out.facts.resolver, own_payload(fan_out)
    if not (copy := changed_copy(payload)):
        return record_class(resolver, payload) or item_class(fan_out)
    original = copy[0].resolved()
    cls = resolver.class_of(original.scope, original.node)
    if not cls and (definition := original.definition()) and definition.kind == "parameter":
        cls = fan_out.facts.once(Graphs).schema(original.scope)
    return cls if cls and is_record(resolver, cls) else None


def own_payload(fan_out: FanOut) -> ScopedExpr:
    """What a local stands for, if that is made in each iteration for this `Send` alone."""
    payload, innermost = fan_out.payload, fan_out.loops[-1].extent
    definition = payload.definition()
    value = definition.value if definition else None
    if not value or not within(value, innermost):
        return payload
    is_made = (
        isinstance(value, ast.Dict)
        or last_name(value) == "dict"
        or record_class(fan_out.facts.resolver, payload.to(value))
        or changed_copy(payload.to(value))
    )
    return payload.to(value) if is_made and _name_counts(innermost)[dotted(payload.node)] == 2 else payload


@lru_cache(maxsize=4)
def _name_counts(loop: ast.AST) -> Counter[str]:
    return Counter(names_in(loop))


def with_fields(text: str, fields: Mapping[str, str]) -> str:
    from keylint.fixes.langgraph import dict_fields

    return dict_fields.with_fields(text, fields)


def with_keyword(text: str, name: str, value: str) -> str:
    from keylint.fixes.editing.appending import with_items

    return with_items(text, [f"{name}={value}"], {})


def _rewrite(builder: FixBuilder, payload: ScopedExpr, change: Callable[[str], str], is_edited: bool) -> None:
    text = builder.take(payload.scope, payload.node) if is_edited else None
    builder.replace(payload.scope, payload.node, lambda old: change(text() if text else old))


def _check_class(fan_out: FanOut, cls: Class) -> None:
    """In a graph's schema the field becomes a channel, and parallel tasks that write it back would clash."""
    project, resolver = fan_out.facts.project, fan_out.facts.resolver
    own_schemas = [each for worker in fan_out.workers for each in schemas(resolver, worker.graph)]
    are_in_view = fan_out.named_workers and all(worker.action for worker in fan_out.named_workers)
    own_graphs = {worker.graph.origin.node for worker in fan_out.named_workers if are_in_view}
    for module in modules_saying(project, cls.module, cls.name):
        for scope, node, parent in mentions(module, cls.name):
            is_given = isinstance(parent, ast.Call) and parent.func is not node and last_name(parent) != "isinstance"
            is_nested = isinstance(scope, Class) and is_pydantic(resolver, scope) and scope not in own_schemas
            if is_nested or (is_given and parent not in own_graphs):
                raise NoFix(f"`{cls.name}` is a schema for other code too", scope, node)
        for other in module.classes:
            if other is not cls and cls in resolver.mro(other):
                raise NoFix(f"`{other.name}` would inherit the new field", other, other.node)
    for function, name in (worker.action for worker in fan_out.workers if worker.action):
        for use, parent in parents_in(function).items():
            is_dumped = last_name(parent) in (*_DUMPING, "asdict", "astuple", "vars", "model_copy", "replace")
            is_dumped |= is_named_tuple(cls) and (not isinstance(parent, ast.Attribute) or parent.attr == "_asdict")
            if isinstance(use, ast.Name) and use.id == name and (is_dumped or isinstance(parent, ast.Return)):
                raise NoFix("the node passes on every field of its payload", function, use)


def _hand_over(builder: FixBuilder, call: Call, name: str, value: str, annotation: str) -> None:
    """Gives a helper one more parameter, if this is the only place that uses it."""
    helper, node = call.callee, call.node
    if node not in parents_in(call.caller):
        raise NoFix("`map` cannot give the helper one more argument", call.caller, node)
    own, given = helper.node.args, arguments(node) if isinstance(node, ast.Call) else []
    if not given or not own.args or own.kwarg or any(isinstance(each, ast.GeneratorExp) for each in given):
        raise NoFix("the helper that makes the `Send` cannot take one more argument", helper, helper.node)
    for scope, reference, parent in builder.facts.call_graph.references(helper):
        if parent is not node:
            raise NoFix("other code uses the helper that makes the `Send`", scope, reference)
    declared = [f"{name}: {annotation}" if own.args[-1].annotation else name]
    is_positional = not (own.defaults or own.vararg or own.kwonlyargs)
    add_parameters(builder, helper, *((declared, []) if is_positional else ([], declared)))
    _rewrite(builder, ScopedExpr(node, call.caller), partial(with_keyword, name=name, value=value), True)
