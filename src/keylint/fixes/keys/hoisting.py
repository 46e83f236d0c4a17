"""Turns what a cached function reads besides its arguments into arguments, for a decorator that takes no key."""

import ast
import re
from collections.abc import Sequence

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.facts import Facts
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import arguments, dotted, last_name, within
from keylint.fixes.editing.builder import FixBuilder, text_of
from keylint.fixes.editing.helpers import is_annotated
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.hashability import described
from keylint.fixes.keys.input_types import refusal
from keylint.fixes.keys.missing import additions_for
from keylint.fixes.keys.rewrite_uses import is_always_reached
from keylint.fixes.plan import Plan
from keylint.fixes.stale.delegation import Argument, delegate
from keylint.source.positions import Position, Span

_LARGEST_GETTER = 3


def hoist(facts: Facts, omissions: Sequence[MissingInput]) -> Plan:
    """A plain function in front reads each input, and the cached one takes it as a parameter."""
    builder, site = FixBuilder(facts), omissions[0].site
    hoisted: dict[str, Argument] = {}
    for omission in omissions:
        component = additions_for([omission])[0]
        if component.is_secret and site.library and site.library.outside_process:
            raise refusal(omission, "is a secret, which the decorator would put in its key as it is")
        if omission.ambient and omission.ambient.getter and not _is_read_by_getter(omission):
            hoisted[omission.name] = _for_the_key_alone(builder, omission, component)
            continue
        for expr in omission.reads.values():
            node = _reading(omission, expr)
            if ast.dump(node) not in hoisted:
                hoisted[ast.dump(node)] = _argument(builder, omission, component, node)
    delegate(builder, site, list(hoisted.values()))
    names = " and ".join(f"`{omission.name}`" for omission in omissions)
    return builder.plan(f"Pass {names} to the cached function as {'arguments' if len(hoisted) > 1 else 'an argument'}")


def _is_read_by_getter(omission: MissingInput) -> bool:
    """As opposed to a function of the library that reads the state inside, as `gettext` reads the language."""
    reads = omission.reads.values()
    return all(not expr.call_stack and f"{last_name(expr.node)}()" == omission.name for expr in reads)


def _for_the_key_alone(builder: FixBuilder, omission: MissingInput, component: KeyComponent) -> Argument:
    function, name = omission.site.function, _label(omission.name)
    if name in function.parameters:
        raise refusal(omission, f"may be what the parameter `{name}` stands for")
    for full_name in component.imports:
        builder.need_import(function, full_name, is_member=True)
    return Argument(builder.fresh_name(function, name), "object" * is_annotated(function.module), component.text)


def _label(text: str) -> str:
    name: str = re.findall(r"[A-Za-z]\w*", text)[-1]
    return name.lower().removeprefix("get_").removeprefix("current_")


def _reading(omission: MissingInput, expr: ScopedExpr) -> ast.expr:
    """The expression by which the cached function itself gets the input."""
    function, node = omission.site.function, expr.outermost.node
    parents = parents_in(function)
    if node not in parents or not all(_is_getter(call.callee) for call in expr.call_stack):
        raise refusal(omission, "is read deep inside the work, so it would have to be handed down as an argument")
    holder = parents[node]
    if isinstance(holder, ast.Attribute) and holder.attr == "get" and isinstance(call := parents[holder], ast.Call):
        node = call
    names = [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]
    if any(name in function.bindings for name in names) or any(isinstance(each, ast.Await) for each in ast.walk(node)):
        raise refusal(omission, "is read through a local variable, which a caller does not have")
    return node


def _is_getter(function: Function) -> bool:
    """Whether it is cheap enough to run on every call."""
    calls = [node for statement in function.body for node in ast.walk(statement) if isinstance(node, ast.Call)]
    is_cheap = all(last_name(call.func) in ("get", "getenv", "getattr", "str", "int", "lower") for call in calls)
    return is_cheap and len(function.statements) <= _LARGEST_GETTER and isinstance(function.node, ast.FunctionDef)


def _argument(builder: FixBuilder, omission: MissingInput, component: KeyComponent, node: ast.expr) -> Argument:
    function = omission.site.function
    places = [each for each in parents_in(function) if type(each) is type(node) and ast.dump(each) == ast.dump(node)]
    alike = [each for each in places if isinstance(each, ast.expr)]
    if _may_raise(node, omission) and not any(_runs_on_every_call(function, each) for each in alike):
        raise refusal(omission, "is read only on some paths, and reading it on every call could fail")
    kind = described(builder.facts.resolver, ScopedExpr(node, function))
    kind = component if kind.sort == "unknown" and dotted(node) == component.name else kind
    if (kind.freezer or kind.sort == "mapping" or kind.unfit) and kind.sort not in ("list", "set"):
        raise refusal(omission, "cannot be hashed, so the decorator cannot take it as an argument")
    value = kind._replace(text=text_of(function, node), freezer="").hashable
    builder.need_builtins(function, value)
    name = _take_variable(builder, function, alike)
    if not name:
        label = _label(omission.name if isinstance(node, ast.Call) else ast.unparse(node))
        name = builder.fresh_name(function, label, f"{label}_value")
        for place in alike:
            _substitute(builder, omission, place, name)
    declared = _annotation(builder.facts, omission, node, kind) if is_annotated(function.module) else ""
    return Argument(name, declared, value)


def _substitute(builder: FixBuilder, omission: MissingInput, node: ast.expr, name: str) -> None:
    function = omission.site.function
    strings = (each for each in parents_in(function) if isinstance(each, ast.JoinedStr) and within(node, each))
    whole, old = next(strings, None), ast.unparse(node)
    if not whole:
        builder.replace(function, node, name)
        return
    # Before Python 3.12, a node inside an f-string has no place of its own to edit.
    field = re.compile(r"(?<=\{)" + re.escape(old).replace("'", "['\"]") + r"(?=[}!:.\[])")
    if len(field.findall(text_of(function, whole))) != ast.dump(whole).count(ast.dump(node)) or builder.is_edited(
        function, whole
    ):
        raise refusal(omission, "is read inside an f-string, where it cannot be replaced")
    builder.replace(function, whole, lambda text: field.sub(name, text))


def _take_variable(builder: FixBuilder, function: Function, places: Sequence[ast.expr]) -> str:
    """A variable that only holds the input becomes the parameter, and its assignment goes."""
    statement, source = function.statement_tree.statement_of(places[0]), function.module.source
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)], value=value) if [value] == places and statement in function.body:
            first, last = statement.lineno, statement.end_lineno or 0
            is_alone = "".join(source.lines[first - 1 : last]).strip() == source.text_at(source.span(statement))
            if is_alone and len(function.bindings[name]) == 1 and name not in function.parameters:
                is_first = statement is function.body[bool(ast.get_docstring(function.node))]
                while is_first and last < len(source.lines) and not source.lines[last].strip():
                    last += 1
                builder.replace_span(source, Span(source.path, Position(first, 1), Position(last + 1, 1)), "")
                return name
    return ""


def _may_raise(node: ast.expr, omission: MissingInput) -> bool:
    if isinstance(node, ast.Call):
        is_lenient = last_name(node.func) in ("get", "getenv", "getattr") and bool(arguments(node))
        return not is_lenient and additions_for([omission])[0].text != ast.unparse(node)
    return isinstance(node, ast.Subscript) or (
        isinstance(node, ast.Attribute) and omission.kind == "ambient" and not node.attr.isupper()
    )


def _runs_on_every_call(function: Function, node: ast.expr) -> bool:
    statement = function.statement_tree.statement_of(node)
    if statement not in function.body or not is_always_reached(function, node, statement):
        return False
    return not any(
        isinstance(each, ast.Return | ast.Raise) for each in function.statements[: function.statements.index(statement)]
    )


def _annotation(facts: Facts, omission: MissingInput, node: ast.expr, kind: KeyComponent) -> str:
    """Nothing where the type is not known."""
    function = omission.site.function
    if omission.input.kind == "environment" and not omission.use.call_stack:
        return "str | None" if isinstance(node, ast.Call) and len(arguments(node)) == 1 else "str"
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and not node.args:
        declared = facts.resolver.annotation(function, node.func.value)
        if declared and isinstance(declared.node, ast.Subscript) and declared.scope.module is function.module:
            return text_of(declared.scope, declared.node.slice) if last_name(declared.node) == "ContextVar" else ""
    return "" if "object" in kind.annotation else kind.annotation
