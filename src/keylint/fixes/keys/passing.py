"""Hands what a key lacks to the function that builds or uses the key."""

import ast
from collections.abc import Sequence
from functools import partial

from keylint.analysis.semantic.expressions import Call
from keylint.analysis.semantic.scopes import Function, Scope
from keylint.analysis.semantic.syntax import dotted, within
from keylint.fixes.editing.builder import FixBuilder, text_of
from keylint.fixes.editing.parameters import add_parameters
from keylint.fixes.keys.component import KeyComponent, variables_of
from keylint.fixes.plan import NoFix


def append_items(
    builder: FixBuilder, scope: Scope, node: ast.expr, items: Sequence[str], replaced: dict[int, str] | None = None
) -> None:
    builder.need_builtins(scope, " ".join([*items, *(replaced or {}).values()]))
    builder.replace(scope, node, partial(_with_items, items=items, replaced=replaced or {}))


def _with_items(text: str, items: Sequence[str], replaced: dict[int, str]) -> str:
    from keylint.fixes.editing.appending import with_items

    return with_items(text, items, replaced)


def parameter_for(call: Call, variable: str) -> str:
    """The callee's parameter that gets the caller's variable, and nothing else."""
    for name, given in call.arguments.items():
        if list(map(dotted, given)) == [variable] and not call.callee.is_variadic(name):
            return name
    starred = [*getattr(call.node, "args", ()), *getattr(call.node, "keywords", ())]
    for name, given in call.arguments.items():
        is_spread = any(getattr(each, "value", None) is given[0] and not getattr(each, "arg", None) for each in starred)
        if list(map(dotted, given)) == [variable] and is_spread:
            return name
    return ""


def is_local(scope: Scope, variable: str) -> bool:
    return isinstance(scope.owner_of(variable), Function)


def is_own(builder: FixBuilder, scope: Scope, variable: str) -> bool:
    """Whether it is a local variable, or a parameter that this fix adds."""
    return is_local(scope, variable) or (scope, variable) in builder.new_parameters


def default_of(builder: FixBuilder, scope: Scope, variable: str) -> str:
    """The text of a parameter's default, if that is a constant."""
    owner = scope.owner_of(variable)
    default = owner.defaults.get(variable) if isinstance(owner, Function) else None
    if owner and isinstance(default, ast.Constant):
        return text_of(owner, default)
    return builder.new_parameters.get((scope, variable), ("", ""))[1]


def pass_on(builder: FixBuilder, call: Call, additions: Sequence[KeyComponent]) -> list[KeyComponent]:
    """The additions as the callee spells them. It gains the parameters that it lacks."""
    callee, caller, node = call.callee, call.caller, call.node
    if not isinstance(node, ast.Call):
        raise NoFix(f"`{callee.name}` is not called in a way that can take an argument", caller, node)
    names: dict[str, str] = {}
    passed, gained = [], []
    for variable in variables_of(additions):
        if parameter := parameter_for(call, variable):
            if not parameter.strip("_"):
                raise NoFix(f"`{callee.name}` ignores `{variable}` on purpose", callee, callee.parameters[parameter])
            names[variable] = parameter
        elif (
            callee.owner_of(variable) is caller.owner_of(variable) and (caller, variable) not in builder.new_parameters
        ):
            continue
        elif (
            not is_own(builder, caller, variable)
            or variable == getattr(caller, "receiver", "")
            or variable in call.arguments
        ):
            raise NoFix(f"`{variable}` cannot be handed to `{callee.name}`, which makes the key", caller, node)
        elif variable in callee.parameters and not callee.is_variadic(variable):
            passed.append(variable)
        elif callee.owner_of(variable):
            raise NoFix(f"`{variable}` means something else in `{callee.name}`, which makes the key", caller, node)
        else:
            gained.append(variable)
    is_positional = bool(gained) and _gain(builder, call, node, gained) and not passed and not node.keywords
    if passed or gained:
        append_items(builder, caller, node, [name if is_positional else f"{name}={name}" for name in passed + gained])
    return [addition.renamed(names) for addition in additions]


def _gain(builder: FixBuilder, call: Call, node: ast.Call, names: list[str]) -> bool:
    """Returns whether the new parameters can be given by position."""
    callee, own = call.callee, call.callee.node.args
    is_plain = set(callee.decorators) <= {"staticmethod", "classmethod"} and callee.name != "<lambda>"
    if own.kwarg or not is_plain or any(isinstance(given, ast.Starred) for given in node.args):
        raise NoFix(f"`{callee.name}` makes the key, and cannot take one more argument", call.caller, node)
    is_positional = not (own.defaults or own.vararg or own.kwonlyargs)
    defaults = [default_of(builder, call.caller, name) for name in names]
    # Callers out of sight go on working if the new parameters have defaults.
    has_defaults = all(defaults) and not callee.is_private and not isinstance(callee.parent, Function)
    declarations = []
    for name, default in zip(names, defaults, strict=True):
        declared = builder.new_parameters.get((call.caller, name), ("", ""))[0] or _declaration(call, name)
        builder.new_parameters[callee, name] = declared, default
        declarations.append(f"{declared}{' = ' if ':' in declared else '='}{default}" if has_defaults else declared)
    add_parameters(builder, callee, declarations * is_positional, declarations * (not is_positional))
    builder.gained.setdefault(callee, set()).add(node)
    return is_positional


def _declaration(call: Call, name: str) -> str:
    """With the caller's annotation, where the callee has annotations and can see the same names."""
    owner = call.caller.owner_of(name)
    is_typed = any(parameter.annotation for parameter in call.callee.parameters.values())
    if isinstance(owner, Function) and name in owner.parameters and not owner.is_variadic(name):
        annotation = owner.parameters[name].annotation
        if annotation and is_typed and owner.module is call.callee.module and _is_known_at(call.callee, annotation):
            return f"{name}: {text_of(owner, annotation)}"
    return name


def _is_known_at(function: Function, node: ast.expr) -> bool:
    """Whether every name in an expression is bound by the time the function is defined."""
    scope = function.parent or function
    for name in (each.id for each in ast.walk(node) if isinstance(each, ast.Name)):
        owner = scope.owner_of(name)
        found = owner.bindings.get(name) if owner else None
        if found and (found[0].statement.end_lineno or 0) >= function.node.lineno:
            return False
    return True


def check_gains(builder: FixBuilder) -> None:
    """A function can take a new parameter only if every call of it now passes one."""
    for function, calls in builder.gained.items():
        if builder.facts.call_graph.is_overridden(function):
            reason = f"`{function.name}` would need a new parameter, and a base or a subclass defines it too"
            raise NoFix(reason, function, function.node)
        for scope, node, parent in builder.facts.call_graph.references(function):
            is_gone = any(scope is holder and within(node, repeat) for holder, repeat in builder.dropped)
            if not is_gone and not (isinstance(parent, ast.Call) and parent in calls and parent.func is node):
                raise NoFix(f"`{function.name}` would need a new argument, which other code does not pass", scope, node)
