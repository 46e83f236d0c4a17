"""Makes a lookup and a write that disagree use one key, the fuller of the two."""

import ast
from collections.abc import Sequence

from keylint.analysis.coverage.mismatches import Mismatch
from keylint.analysis.facts import Facts
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import start, within
from keylint.analysis.sites.store_uses import StoreIndex
from keylint.fixes.editing.builder import FixBuilder, text_of
from keylint.fixes.editing.deletion import delete_bindings
from keylint.fixes.keys.extension import origin
from keylint.fixes.keys.key_forms import are_apart, pattern
from keylint.fixes.keys.key_walks import comes_from
from keylint.fixes.keys.rewrite_uses import common_start, name_once
from keylint.fixes.plan import NoFix, Plan


def use_one_key(facts: Facts, mismatch: Mismatch) -> Plan | None:
    """Never safe: the store starts to hit where it never did."""
    builder = FixBuilder(facts)
    try:
        _agree(builder, mismatch)
        return builder.plan("Use one key for the lookup and the write")
    except NoFix:
        return None


def _agree(builder: FixBuilder, mismatch: Mismatch) -> None:
    site, write, only_read, only_written = mismatch
    is_clobbered = [part.text for part in only_read] == [part.text for part in only_written]
    if len(site.key) != 1 or len(write.key) != 1 or site.key[0].resolved().call_stack:
        _keep_first_values(builder, mismatch)
        return
    looked_up, written = _spelled(site.key[0]), _spelled(write.key[0])
    if only_read and only_written and not is_clobbered:
        raise NoFix
    fuller, poorer = (written, looked_up) if only_written and not only_read else (looked_up, written)
    same, function = builder.facts.accesses.value_numbers.of, site.function
    store = StoreIndex(builder.facts.resolver, site.lookup.store)
    keys = [looked_up, written]
    helpers = {call.callee for key in (*site.key, *write.key) for call in key.call_stack}
    for use in store.uses:
        if use.key and use.scope is function and same(use.key) in (same(fuller), same(poorer)):
            keys.append(use.key)
        elif use.key and use.scope not in helpers and not _is_unaffected(builder.facts, use.key, fuller, poorer, store):
            raise NoFix
    nodes = sorted({key.node for key in keys}, key=start)
    if isinstance(fuller.node, ast.Name) and _holds_at(function, fuller.node, nodes):
        for key in keys:
            if same(key) != same(fuller):
                builder.replace(function, key.node, fuller.node.id)
        _drop_unused(builder, function, poorer, nodes)
        return
    model = fuller.resolved().node if fuller is written else fuller.node
    anchor = common_start(function, nodes)
    if not anchor or not _holds_at(function, model, [anchor]) or any(isinstance(n, ast.NamedExpr) for n in nodes):
        raise NoFix
    value = _only_value(function, poorer, nodes) if poorer is looked_up else None
    if value and _holds_at(function, model, [value]):
        builder.replace(
            function, value, ast.unparse(model) if isinstance(model, ast.Tuple) else text_of(function, model)
        )
        for key in keys:
            builder.replace(function, key.node, poorer.text)
    elif model in nodes:
        name_once(builder, function, anchor, model, nodes, builder.fresh_name(function, "key", "cache_key", "full_key"))
    else:
        _move_up(builder, function, fuller, anchor, nodes)


def _keep_first_values(builder: FixBuilder, mismatch: Mismatch) -> None:
    """Where the key's parts go to the store one by one, a part that changes on the way is saved for the write."""
    site, write, only_read, only_written = mismatch
    function, call = site.function, write.node
    anchor = common_start(function, [site.node, call])
    if not anchor or not only_read or len(only_read) != len(only_written):
        raise NoFix
    for first, later in zip(map(_spelled, only_read), map(_spelled, only_written), strict=True):
        if not isinstance(later.node, ast.Name) or first.text != later.text or not within(later.node, call):
            raise NoFix
        name = builder.fresh_name(function, f"given_{later.text}")
        builder.insert_before(function, anchor, f"{name} = {first.text}")
        builder.replace(function, later.node, name)


def _move_up(
    builder: FixBuilder, function: Function, key: ScopedExpr, anchor: ast.stmt, places: Sequence[ast.expr]
) -> None:
    """The fuller key has a name, but gets it only after the lookup."""
    bindings = function.bindings[key.text]
    changes = delete_bindings(function, bindings) if len(bindings) == 1 else None
    if not changes or key.text in function.parameters or not bindings[0].value:
        raise NoFix
    builder.insert_before(function, anchor, f"{key.text} = {text_of(function, bindings[0].value)}")
    for change in changes:
        builder.replace_span(*change)
    for node in places:
        builder.replace(function, node, key.text)


def _spelled(key: ScopedExpr) -> ScopedExpr:
    found = next((expr for expr in key.definition_chain() if not expr.call_stack), None)
    if not found:
        raise NoFix
    return key if not key.call_stack else found


def _is_unaffected(facts: Facts, key: ScopedExpr, fuller: ScopedExpr, poorer: ScopedExpr, store: StoreIndex) -> bool:
    other, kept, dropped = (pattern(facts.resolver, each) for each in (key, fuller, poorer))
    return (other is not None and other == kept) or are_apart(dropped, other) or comes_from(key, {store.name})


def _holds_at(function: Function, expression: ast.expr, places: Sequence[ast.expr | ast.stmt]) -> bool:
    """Whether its variables have the same values in those places as where it stands."""
    names = [node for node in ast.walk(expression) if isinstance(node, ast.Name) and function.binds(node.id)]
    return all(
        function.reaching.at(name.id, name) is function.reaching.at(name.id, place)
        for name in names
        for place in places
    )


def _only_value(function: Function, key: ScopedExpr, readers: Sequence[ast.expr]) -> ast.expr | None:
    """What is assigned to a variable that serves as nothing but this key."""
    found = origin(key, (), readers)
    return found.node if found.node is not key.node and len(function.bindings.get(key.text, ())) == 1 else None


def _drop_unused(builder: FixBuilder, function: Function, key: ScopedExpr, readers: Sequence[ast.expr]) -> None:
    mentions = [node for node in ast.walk(function.node) if isinstance(node, ast.Name) and node.id == key.text]
    if _only_value(function, key, readers) and len(set(mentions) - set(readers)) == 1:
        for change in delete_bindings(function, function.bindings[key.text]) or ():
            builder.replace_span(*change)
