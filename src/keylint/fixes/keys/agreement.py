"""Makes a lookup and a write that disagree use one key: the one that was looked up, or the fuller of the two."""

import ast
from collections.abc import Sequence
from contextlib import suppress

from keylint.analysis.coverage.mismatches import Mismatch
from keylint.analysis.coverage.takeovers import Takeover
from keylint.analysis.facts import Facts
from keylint.analysis.rebound.rebinding import Rebinding
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import among, is_logging, start
from keylint.analysis.sites.store_uses import StoreIndex
from keylint.fixes.editing.builder import FixBuilder, text_of
from keylint.fixes.editing.deletion import delete_bindings
from keylint.fixes.keys.extension import origin
from keylint.fixes.keys.key_forms import are_apart, pattern
from keylint.fixes.keys.key_walks import comes_from
from keylint.fixes.keys.rewrite_uses import common_start, name_once
from keylint.fixes.plan import NoFix, Plan
from keylint.fixes.renaming import fresh_name, rename_each


def use_one_key(facts: Facts, mismatch: Mismatch) -> Plan:
    """Never safe: the store starts to hit where it never did."""
    builder = FixBuilder(facts)
    if mismatch.takeover and not _widens(facts, mismatch, mismatch.takeover):
        return _restore_key(builder, mismatch, mismatch.takeover)
    if mismatch.takeover and mismatch.only_read:
        statement = mismatch.takeover.bindings[0].statement
        raise NoFix(
            "the new key holds more than the lookup's, and is built after it", mismatch.site.function, statement
        )
    _agree(builder, mismatch)
    return builder.plan("Use one key for the lookup and the write")


def _widens(facts: Facts, mismatch: Mismatch, takeover: Takeover) -> bool:
    """Whether an assignment puts arguments into the key that the lookup lacks, so that the write's is the fuller."""
    read, written = (
        {
            each.input.root
            for each in facts.dependencies.of_all(key)
            if each.input.kind == "parameter" and not each.input.is_receiver
        }
        for key in (mismatch.site.key, mismatch.write.key)
    )
    return not takeover.is_by_loop and takeover.is_whole_key and written > read


def _restore_key(builder: FixBuilder, mismatch: Mismatch, takeover: Takeover) -> Plan:
    """The uses of the store get the key that was looked up, and all other code keeps the value that it has now."""
    site, name = mismatch.site, takeover.name
    function, rebinding = site.function, Rebinding(site.function, name)
    taken = set(takeover.definitions)
    reached = [read for read in rebinding.reads if not taken.isdisjoint(rebinding.origins(read))]
    keys = [
        use.key.node
        for use in StoreIndex(builder.facts.resolver, site.lookup.store).uses
        if use.key and use.scope is function
    ]
    # Before the write, a use of the store under the new value is about another entry.
    keys = [takeover.written, *(node for node in keys if start(node) > start(takeover.written))]
    loops = [each.statement for each in takeover.bindings if isinstance(each.statement, ast.For | ast.AsyncFor)]
    of_store = [read for read in reached if among(read.anchor, keys) or read.node is takeover.written]
    # After a loop, a message that names the key means the one that was looked up.
    logged = [each for each in function.statements if isinstance(each, ast.Expr) and is_logging(each.value)] * bool(
        loops
    )
    others = [
        read
        for read in reached
        if read not in of_store and not (among(read.anchor, logged) and not among(read.anchor, loops))
    ]
    binds = [each for each in rebinding.bindings if any(each.node is binding.target for binding in takeover.bindings)]
    is_apart = (
        len(binds) == len(taken)
        and all(taken.issuperset(rebinding.origins(read)) for read in others)
        and not any(definition.previous for definition in taken)
        and _is_only_change(function, takeover)
        and not any(each.is_deferred or each.use == "delete" for each in rebinding.occurrences)
        and not rebinding.is_read_by_name
    )
    if is_apart and (others or loops):
        new = fresh_name(rebinding, "each" if loops else "new")
        rename_each(builder, rebinding, [*binds, *others], new)
        return builder.plan(f"Name the new value `{new}`, and store under the `{name}` that was looked up")
    nodes = (node for each in takeover.bindings for node in ast.walk(each.statement))
    if is_apart and takeover.is_whole_key and not any(isinstance(node, ast.Call) for node in nodes):
        with suppress(NoFix):
            delete_bindings(builder, function, takeover.bindings)
            return builder.plan(f"Store under the `{name}` that was looked up")
    anchor = common_start(function, [takeover.looked_up, takeover.written])
    if not anchor or not _holds_at(function, takeover.looked_up, [anchor]):
        raise NoFix("there is no place before the lookup at which the key could be saved", function, site.node)
    saved = builder.fresh_name(function, f"given_{name}")
    builder.insert_before(function, anchor, f"{saved} = {name}")
    rename_each(builder, rebinding, of_store, saved)
    return builder.plan(f"Save the `{name}` that was looked up, and store under that")


def _is_only_change(function: Function, takeover: Takeover) -> bool:
    """Whether the name would keep the value that was looked up, if it were not for these bindings."""
    known = {*function.reaching.at(takeover.name, takeover.looked_up).origins(), *takeover.definitions}
    before = (function.reaching.at(takeover.name, each.statement).origins() for each in takeover.bindings)
    return all(map(known.issuperset, before))


def _agree(builder: FixBuilder, mismatch: Mismatch) -> None:
    site, write, only_read, only_written, *_ = mismatch
    is_clobbered = [part.text for part in only_read] == [part.text for part in only_written]
    if len(site.key) != 1 or len(write.key) != 1 or site.key[0].resolved().call_stack:
        raise NoFix("the key goes to the store in parts, or is built in another function", site.function, write.node)
    looked_up, written = _spelled(site.key[0]), _spelled(write.key[0])
    if only_read and only_written and not is_clobbered:
        raise NoFix("each key has a part that the other lacks", site.function, write.node)
    fuller, poorer = (written, looked_up) if only_written and not only_read else (looked_up, written)
    same, function = builder.facts.effects.value_numbers.of, site.function
    store = StoreIndex(builder.facts.resolver, site.lookup.store)
    keys = [looked_up, written]
    helpers = {call.callee for key in (*site.key, *write.key) for call in key.call_stack}
    for use in store.uses:
        if use.key and use.scope is function and same(use.key) in (same(fuller), same(poorer)):
            keys.append(use.key)
        elif use.key and use.scope not in helpers and not _is_unaffected(builder.facts, use.key, fuller, poorer, store):
            raise NoFix("other code uses the store under the poorer key", use.scope, use.key.node)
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
        raise NoFix("the fuller key cannot be built before the lookup", function, model)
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


def _move_up(
    builder: FixBuilder, function: Function, key: ScopedExpr, anchor: ast.stmt, places: Sequence[ast.expr]
) -> None:
    """The fuller key has a name, but gets it only after the lookup."""
    bindings = function.bindings[key.text]
    if len(bindings) != 1 or key.text in function.parameters or not bindings[0].value:
        raise NoFix("the fuller key is assigned more than once", function, key.node)
    builder.insert_before(function, anchor, f"{key.text} = {text_of(function, bindings[0].value)}")
    delete_bindings(builder, function, bindings)
    for node in places:
        builder.replace(function, node, key.text)


def _spelled(key: ScopedExpr) -> ScopedExpr:
    found = next((expr for expr in key.definition_chain() if not expr.call_stack), None)
    if not found:
        raise NoFix("the key is built in another function", key.scope, key.node)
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
        with suppress(NoFix):
            delete_bindings(builder, function, function.bindings[key.text])
