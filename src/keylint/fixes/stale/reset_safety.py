"""The one place that decides whether a new reset is safe. Whatever is not recognised here makes it unsafe."""

import ast

from keylint.analysis.coverage.invalidation import Invalidation, store_name
from keylint.analysis.facts import Facts
from keylint.analysis.models.vocabulary import RESOURCES, says
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import flatten, is_empty, is_none, last_name
from keylint.analysis.sites.site import Site
from keylint.analysis.sites.store_uses import StoreUse
from keylint.fixes.construction import runs_methods_before
from keylint.fixes.keys.key_holders import store_index
from keylint.fixes.plan import Safety


def statements_of_reset(method: Function, reset: ast.stmt, name: str) -> list[ast.stmt]:
    """The reset in the tests of the store around it, and the statements just before it that use the old value."""
    tree = method.statement_tree
    while isinstance(parent := tree.positions[reset].parent, ast.If) and _mentions(parent.test, name):
        reset = parent
    _, block, last = tree.positions[reset]
    first = last
    while first and _releases(block[first - 1], name):
        first -= 1
    return block[first : last + 1]


def _mentions(node: ast.AST, name: str) -> bool:
    return any(isinstance(each, ast.Name | ast.Attribute) and last_name(each) == name for each in ast.walk(node))


def _releases(statement: ast.stmt, name: str) -> bool:
    """A call on the old value, such as `close`, alone or under a test or a loop over the store."""
    if isinstance(statement, ast.If | ast.For):
        is_about = _mentions(statement.test if isinstance(statement, ast.If) else statement.iter, name)
        return is_about and all(isinstance(each, ast.Expr | ast.If) for each in flatten(statement.body))
    return (
        isinstance(statement, ast.Expr)
        and isinstance(statement.value, ast.Call)
        and _mentions(statement.value.func, name)
    )


def reset_safety(facts: Facts, site: Site, method: Function, example: Invalidation | None) -> Safety:
    """The example is the sibling whose one statement was copied into the method, if one was."""
    if not example or example.reset.method is not example.change.method:
        return Safety(False, False, False)
    reset, name = example.reset, store_name(site)
    uses = [] if site.decoration else store_index(facts, site.lookup.store).uses
    is_unconditional = reset.statement in reset.method.body and not any(
        reset.method.statement_tree.conditions(reset.statement)
    )
    is_beside = (
        reset.method.statement_tree.positions[reset.statement].block
        is (reset.method.statement_tree.positions.get(example.change.statement, (None, None))[1])
    )
    is_assignment = isinstance(reset.statement, ast.Assign) or "__dict__" in ast.unparse(reset.statement)
    cannot_raise = (is_unconditional or (is_beside and is_assignment)) and (
        is_assignment or _is_always_there(facts, site, reset.attribute, uses)
    )
    others = [use for use in uses if use.scope is not site.function and use.statement is not reset.statement]
    is_in_view = all(use.scope is not method and _is_harmless(use) for use in others)
    # What is dropped without being closed, or is made a second time, may hold a resource.
    return Safety(cannot_raise, is_in_view, not says(name, RESOURCES) and not says(site.function.name, RESOURCES))


def _is_always_there(facts: Facts, site: Site, name: str, uses: list[StoreUse]) -> bool:
    if any(use.is_assignment and is_none(use.value) for use in uses):
        return False
    cls = site.function.owner_class
    first = facts.state(cls).first_value(name) if cls else None
    if not first:
        return bool(site.decoration) or site.place.lifetime == "module"
    return first.statement in first.method.body and not runs_methods_before(first.method, first.statement)


def _is_harmless(use: StoreUse) -> bool:
    """Whether a use elsewhere copes with a store that is empty at any moment."""
    is_emptied = use.kind == "assign" and (use.value is None or is_empty(use.value) or isinstance(use.value, ast.Call))
    is_popped = use.kind in ("remove", "string") and isinstance(use.operation, ast.Call) and len(use.operation.args) > 1
    return is_emptied or is_popped or use.kind in ("clear", "size", "test")
