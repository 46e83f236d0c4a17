"""Gives one function's uses of a key the wider key: where it is built, or under a name that it now gets."""

import ast
from collections.abc import Callable, Sequence

from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import above, is_in_local_scope, parents_in
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import start
from keylint.fixes.editing.builder import FixBuilder, Text
from keylint.fixes.editing.statements import insertion_point
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.extension import is_bound, is_locals, origin
from keylint.fixes.keys.views import is_view
from keylint.fixes.plan import NoFix


def respell(
    builder: FixBuilder,
    keys: Sequence[ScopedExpr],
    additions: Sequence[KeyComponent],
    extend: Callable[[ScopedExpr], None],
    *names: str,
    followers: Sequence[ast.expr] = (),
) -> None:
    """The keys are equal and in one function. A key that is spelled more than once gets one of those names.

    The followers are other reads of the key's variable, which may get the wider key too.
    """
    function = keys[0].scope
    if not isinstance(function, Function):
        raise NoFix("the key is used outside any function", function, keys[0].node)
    keys = sorted(set(keys), key=lambda key: start(key.node))
    readers = [key.node for key in keys]
    origins = list(dict.fromkeys(origin(key, additions, [*readers, *followers]) for key in keys))
    variables = [variable for addition in additions for variable in addition.variables]
    if any(isinstance(node, ast.NamedExpr) for node in readers) and len(origins) > 1:
        raise NoFix("the key is named by a walrus, and other code needs its old value", function, readers[0])
    becomes_name = len(additions) == 1 and additions[0].hashable.isidentifier() and is_view(readers[0], additions[0])
    anchor = common_start(function, readers, variables) if len(origins) > 1 and not becomes_name else None
    if anchor:
        spread = (node for node in parents_in(function) if isinstance(node, ast.keyword) and not node.arg)
        if passed := next((node for node in spread if is_locals(node.value)), None):
            raise NoFix("a new variable for the key would be passed on with the others", function, passed)
        extend(keys[0])
        name_once(builder, function, anchor, keys[0].node, readers, builder.fresh_name(function, *names))
        return
    for variable in variables:
        seen = {function.reaching.at(variable, each.node) for each in origins} if function.binds(variable) else set()
        if len(seen) > 1 or not all(is_bound(function, variable, each.node) for each in origins):
            reason = f"`{variable}` does not have one value at all the uses of the key"
            raise NoFix(reason, function, origins[-1].node)
    for each in origins:
        extend(each)


def name_once(
    builder: FixBuilder, function: Function, anchor: ast.stmt, model: ast.expr, places: Sequence[ast.expr], name: str
) -> None:
    builder.insert_before(function, anchor, _assignment(name, builder.take(function, model)))
    for node in places:
        builder.replace(function, node, name)
    builder.dropped += ((function, node) for node in places if node is not model)


def _assignment(name: str, value: Text) -> Text:
    def line() -> str:
        text = value()
        try:
            # A tuple without brackets takes those that are put around it for its own.
            is_tuple = isinstance(ast.parse(text, mode="eval").body, ast.Tuple)
            is_bare = is_tuple and ast.parse(f"({text})", mode="eval").body.col_offset == 0
        except SyntaxError:
            # It spanned lines by grace of the brackets around it.
            is_bare = True
        return f"{name} = ({text})" if is_bare else f"{name} = {text}"

    return line


def common_start(function: Function, nodes: Sequence[ast.expr], variables: Sequence[str] = ()) -> ast.stmt | None:
    """The statement before which the first of some equal expressions can be worked out for them all."""
    first, parents = nodes[0], parents_in(function)
    if any(node not in parents for node in nodes):
        return None
    anchor = insertion_point(function, *nodes)
    if isinstance(anchor, ast.While) or not all(is_bound(function, name, anchor) for name in variables):
        return None
    names = [node for node in ast.walk(first) if isinstance(node, ast.Name)]
    if is_in_local_scope(parents, first) and not all(function.owner_of(node.id) for node in names):
        return None
    for name in (*(node.id for node in names), *variables):
        if function.binds(name) and function.reaching.at(name, anchor) is not function.reaching.at(name, first):
            return None
    can_fail = any(isinstance(node, ast.Attribute | ast.Call | ast.Subscript | ast.BinOp) for node in ast.walk(first))
    return None if can_fail and not is_always_reached(function, first, anchor) else anchor


def is_always_reached(function: Function, node: ast.expr, anchor: ast.stmt) -> bool:
    inner: ast.AST = node
    for outer in above(parents_in(function), node):
        if isinstance(outer, ast.BoolOp) and outer.values[0] is not inner:
            return False
        if isinstance(outer, ast.IfExp) and outer.test is not inner:
            return False
        inner = outer
    for statement in function.statement_tree.outwards(function.statement_tree.statement_of(node)):
        if statement is anchor:
            break
        parent, block, _ = function.statement_tree.positions[statement]
        if not isinstance(parent, ast.With | ast.AsyncWith | ast.Try) or block is not parent.body:
            return False
    return True


def read_iterators_once(
    builder: FixBuilder, function: Function, additions: Sequence[KeyComponent]
) -> list[KeyComponent]:
    """An argument that may be an iterator becomes a tuple before anything reads it, so that key and work both can."""
    found = []
    for addition in additions:
        if addition.is_one_shot:
            name = addition.text
            value = f"None if {name} is None else tuple({name})" if addition.is_optional else f"tuple({name})"
            builder.need_builtins(function, value)
            builder.insert_before(function, _first_work(function), f"{name} = {value}")
            addition = addition._replace(is_one_shot=False, freezer=addition.freezer or "{}")
        found.append(addition)
    return found


def _first_work(function: Function) -> ast.stmt:
    def is_preamble(statement: ast.stmt) -> bool:
        is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        return is_docstring or isinstance(statement, ast.Global | ast.Nonlocal | ast.Import | ast.ImportFrom)

    return next(statement for statement in function.body if not is_preamble(statement))
