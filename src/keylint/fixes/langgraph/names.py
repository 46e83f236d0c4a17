"""Checks that the names which new code calls mean what it expects."""

from collections.abc import Sequence

from keylint.analysis.langgraph.loops import Loop
from keylint.analysis.semantic.scopes import Function, Scope
from keylint.fixes.plan import NoFix


def need_builtins(scope: Scope, *names: str, loops: Sequence[Loop] = ()) -> None:
    """Also against the variables of the comprehensions around the new code."""
    for name in names:
        reason = f"the new code would call `{name}`, which means something else here"
        if owner := scope.owner_of(name):
            parameter = owner.parameters.get(name) if isinstance(owner, Function) else None
            raise NoFix(
                reason, owner, parameter or next((each.statement for each in owner.bindings.get(name, ())), None)
            )
        for loop in loops:
            if name in loop.names:
                raise NoFix(reason, scope, loop.target)
