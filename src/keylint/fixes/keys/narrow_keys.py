"""Stores whose keys are meant to leave something out: replay tables, registries, and memos that end a recursion."""

import ast
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from keylint.analysis.facts import Facts
from keylint.analysis.models.vocabulary import PLAIN_VALUES, RESOURCES, ends_in, is_cache_name, is_idempotency_key, says
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import (
    arguments,
    dotted,
    end,
    flatten,
    is_empty,
    is_logging,
    last_name,
    start,
    string,
    targets,
)
from keylint.analysis.sites.site import Site
from keylint.fixes.keys.component import KeyComponent, variables_of
from keylint.fixes.plan import NoFix

_DEEPEST_CALL = 3
_CONTAINER_METHODS = frozenset({*dir(dict), *dir(list), *dir(set), *dir(str), "move_to_end"})


def check_may_grow(facts: Facts, site: Site, additions: Sequence[KeyComponent]) -> None:
    """Raises where a wider key would defeat what the store is for."""
    function = site.function
    chains = (expr for key in site.key for expr in key.definition_chain())
    for expr in (*chains, *facts.dependencies.of_all(site.key).values()):
        if any(is_idempotency_key(string(node) or last_name(node)) for node in ast.walk(expr.node)):
            raise NoFix("with a wider idempotency key, a client's retry would do the work again", expr.scope, expr.node)
    for call in _calls_after_write(site):
        if _reaches(facts, function, call, function, _DEEPEST_CALL):
            raise NoFix("the entry ends a recursion, which a wider key might not", function, call)
    if update := _update_of_entry(site):
        raise NoFix("each call adds to the entry that is there, which a wider key would split up", function, update)
    vague = [each for each in additions if each.sort == "unknown" and not each.freezer]
    if any(not ends_in(each.name, PLAIN_VALUES) for each in vague) and (handler := _unhashable_handler(site)):
        raise NoFix("if the new part cannot be hashed, this would turn the cache off unnoticed", function, handler)
    optional = [name for name in variables_of(additions) if name in function.defaults]
    if failure := _raise_on(site, optional, is_absence=True):
        raise NoFix("callers that leave the argument out rely on the entry that is there", function, failure)


def _update_of_entry(site: Site) -> ast.stmt | None:
    """A write that a hit reaches too, of a value that is worked out from what the lookup gave."""
    if site.decoration or not site.writes:
        return None
    lookup, after_hit = site.function.statement_tree.statement_of(site.node), set(flatten(site.hit))
    found = {dotted(node) for target in targets(lookup) for node in ast.walk(target)} - {""}
    changed = {dotted(target) for each in after_hit if each is not lookup for target in targets(each)}
    writes = (each for each in site.write_statements if each in after_hit and isinstance(each, ast.Assign))
    return next((each for each in writes if found & changed & set(map(dotted, ast.walk(each.value)))), None)


def _unhashable_handler(site: Site) -> ast.expr | None:
    """The `TypeError` that is caught around the lookup, so that a call goes on without the cache."""
    handlers = site.guard.handlers if isinstance(site.guard, ast.Try) else []
    caught = (node for each in handlers if each.type for node in ast.walk(each.type))
    return next((node for node in caught if isinstance(node, ast.Name) and node.id == "TypeError"), None)


def is_plain_memo(site: Site, additions: Sequence[KeyComponent], store: str) -> bool:
    """Whether nothing suggests that callers count on getting an entry that was made with other arguments."""
    function, variables = site.function, variables_of(additions)
    if _raise_on(site, variables) or any(map(_may_call_back, _calls_after_write(site))):
        return False
    if _configures_entry(site, variables):
        return False
    recursive = (call for _, call in function.statement_index.calls if last_name(call.func) == function.name)
    if any(not set(variables) <= set(map(dotted, arguments(call))) for call in recursive):
        return False
    defaults = [function.defaults[name] for name in variables if name in function.defaults]
    if not defaults or is_cache_name(store):
        return True
    # A registry is filled by one call with all the details, and read by later ones that give only the name.
    is_by_name = len(site.key) == 1 and isinstance(site.key[0].resolved().node, ast.Name)
    return not (
        says(store, RESOURCES) or says(function.name, RESOURCES) or (is_by_name and any(map(_is_blank, defaults)))
    )


def _configures_entry(site: Site, variables: Sequence[str]) -> bool:
    """Whether a hit does something with the input too, so that all calls may be meant to share one object."""
    acts = (each.value for each in flatten(site.hit) if isinstance(each, ast.Expr) and not is_logging(each.value))
    assigned = (each for each in flatten(site.hit) if isinstance(each, ast.Assign))
    stored = (each.value for each in assigned if isinstance(each.targets[0], ast.Attribute))
    return any(dotted(node) in variables for value in (*acts, *stored) for node in ast.walk(value))


def _is_blank(default: ast.expr) -> bool:
    return (
        default.value in (None, "", b"")
        if isinstance(default, ast.Constant)
        else is_empty(default) or bool(dotted(default))
    )


def _raise_on(site: Site, variables: Sequence[str], *, is_absence: bool = False) -> ast.stmt | None:
    """A `raise` or an `assert` that only a miss reaches, under a test of one of the variables or of its presence."""
    shared = set(flatten(site.shared))
    statements = flatten(site.miss)
    raises = sorted(start(statement) for statement in statements if isinstance(statement, ast.Raise))
    for statement in statements:
        test = statement.test if isinstance(statement, ast.If | ast.Assert) and statement not in shared else None
        if test and (isinstance(statement, ast.Assert) or _holds_any(statement, raises)):
            match test:
                case ast.Compare(left=tested, ops=[ast.Is() | ast.IsNot()]) | ast.UnaryOp(operand=tested):
                    nodes: list[ast.AST] = [tested]
                case _:
                    nodes = [test]
            if any(dotted(node) in variables for node in (nodes if is_absence else ast.walk(test))):
                return statement
    return None


def _holds_any(statement: ast.stmt, places: Sequence[int]) -> bool:
    """The places are sorted."""
    return bisect_left(places, start(statement)) < bisect_left(places, end(statement))


def _calls_after_write(site: Site) -> Iterator[ast.Call]:
    """Those that a miss makes once its entry is in the store, and that a hit does not."""
    if site.decoration or not site.writes:
        return
    tree, shared = site.function.statement_tree, set(site.shared)
    for statement in tree.following(site.write_statements[0]):
        if statement not in shared:
            yield from (node for node in ast.walk(statement) if isinstance(node, ast.Call) and not is_logging(node))


def _may_call_back(call: ast.Call) -> bool:
    if isinstance(call.func, ast.Attribute):
        return call.func.attr not in _CONTAINER_METHODS and dotted(call.func.value) not in ("time", "copy")
    return dotted(call.func) not in ("len", "next", "iter", "list", "dict", "tuple", "min", "max", "deepcopy")


def _reaches(facts: Facts, scope: Function, node: ast.Call, target: Function, depth: int) -> bool:
    call = facts.local_resolver.call(scope, node)
    if not call or call.callee is target:
        return bool(call)
    inner = (each for statement in call.callee.body for each in ast.walk(statement) if isinstance(each, ast.Call))
    return depth > 1 and any(_reaches(facts, call.callee, each, target, depth - 1) for each in inner)
