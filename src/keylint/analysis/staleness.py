"""The places that change what a stored value was made from, and whether they drop that value."""

import ast

from keylint.analysis import disk
from keylint.analysis.omissions import Omission
from keylint.analysis.scopes import Function
from keylint.analysis.site import Site
from keylint.analysis.state import Change
from keylint.analysis.syntax import arguments, last_name, targets
from keylint.analysis.terms import Term
from keylint.analysis.vocabulary import DROPPING, says

_CLEARING = frozenset({"clear", "cache_clear", "pop", "delete", "invalidate", "discard", "remove"})


def store_attribute(site: Site) -> str:
    return site.function.name if site.shape == "decorator" and not site.place.attribute else site.place.attribute


def _changes(omission: Omission) -> list[tuple[Change, bool]]:
    """Each later change of the attribute by other methods, with whether a reset goes with it."""
    state, site = omission.balance.state, omission.site
    if not state:
        return []
    own = {
        callee
        for alike in state.methods.get(site.function.name, ())
        if alike is site.function
        for callee in state.callees(alike)
    }
    stores = [store_attribute(site), *(read.input.path[0][1:] for read in omission.in_key if read.input.path)]

    def is_reset(method: Function) -> bool:
        return any(state.resets(method, store) for store in stores) or _drops_caches(method)

    found = []
    for change in state.later_changes(omission.attribute):
        if change.method not in own and change.method is not site.function:
            callers = state.callers(change.method) if change.method.is_private else []
            by_callers = bool(callers) and all(is_reset(caller) or caller.is_constructor for caller in callers)
            found.append((change, is_reset(change.method) or by_callers))
    return found


def _drops_caches(method: Function) -> bool:
    """A call out of sight whose name says so, such as a base class's `self._reset_cache()`."""
    state_methods = method.module.function_names
    names = (last_name(call.func) for _, call in method.outline.calls if isinstance(call.func, ast.Attribute))
    return any(name not in state_methods and name not in ("clear", "reset") and says(name, DROPPING) for name in names)


def unanswered_changes(omission: Omission) -> list[Change]:
    return [change for change, is_reset in _changes(omission) if not is_reset]


def resetting_changes(omission: Omission) -> list[Change]:
    return [change for change, is_reset in _changes(omission) if is_reset]


def clears_store(function: Function, site: Site, depth: int = 1) -> bool:
    """Whether a function, or one of its module's that it calls, writes to the site's store or empties it."""
    name = site.function.name if site.shape == "decorator" else last_name(site.lookup.store.node)
    if function is site.function or name in function.outline.written:
        return True
    if any(
        last_name(target) == name for s in function.statements if isinstance(s, ast.Delete) for target in targets(s)
    ):
        return True
    called = set()
    for _, call in function.outline.calls:
        called.add(last_name(call.func))
        if isinstance(call.func, ast.Attribute) and call.func.attr in _CLEARING and last_name(call.func.value) == name:
            return True
    helpers = (other for other in function.module.functions if other.name in called and other is not site.function)
    return depth > 0 and any(clears_store(helper, site, depth - 1) for helper in helpers)


def file_writers(omission: Omission) -> list[Term]:
    """Writes in the site's module of the very file that was read, which leave the entry alone."""
    site, path = omission.site, omission.use.resolved()
    found = []
    for method in ("write_text", "write_bytes", "open"):
        for function, call in site.function.module.calls.get(method, ()):
            written = disk.written_path(function, call)
            if written and not clears_store(function, site):
                target = Term(written, function).resolved()
                is_spelled_alike = target.text == path.text and not target.definition()
                if is_spelled_alike or _also_loads(function, target, site):
                    found.append(Term(call, function))
    return found


def _also_loads(function: Function, path: Term, site: Site) -> bool:
    """Whether the writer gives the same path to the site's function, or is its twin with a parameter alike."""
    parameter = site.function.parameters.get(path.text)
    if parameter and function.parent is site.function.parent and path.definition():
        return True
    calls = (node for node in ast.walk(function.node) if isinstance(node, ast.Call))
    given = (node for call in calls if last_name(call.func) == site.function.name for node in arguments(call))
    return any(Term(node, function).resolved().text == path.text for node in given)
