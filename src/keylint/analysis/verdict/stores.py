"""Is the site surely a memo, and did its author mean the key to be complete?"""

import ast

from keylint.analysis.coverage.key_coverage import MissingInput, MissingKind
from keylint.analysis.models.vocabulary import KEY, REGISTERING, STATEFUL, ends_in, is_cache_name, says, starts_with
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import is_none, last_name, string, words
from keylint.analysis.sites.key_components import is_composite_key
from keylint.analysis.sites.lifting import key_parameter
from keylint.analysis.sites.site import FileSite, FlagSite, TableSite
from keylint.analysis.verdict.base import Signals
from keylint.analysis.verdict.evidence import Weight
from keylint.analysis.verdict.lookalikes import is_named_cache
from keylint.analysis.verdict.naming import is_an_account

signal = Signals("parameter", "field", "lossy", "instance", "state", "ambient", "content")
_SECRETS = (("api",), ("secret",), ("access",), ("private",), ("public",))
_SUBTRACTIONS: tuple[MissingKind, ...] = ("parameter", "field", "instance")


@signal(Weight.ACCEPTS, "the project's settings say that it never belongs in a key")
def never_in_key(omission: MissingInput) -> bool:
    names = {omission.input.name, omission.input.last_name, omission.attribute, omission.name}
    return not names.isdisjoint(omission.coverage.facts.project.conventions.never_in_key)


@signal(Weight.ACCEPTS, "the decorator is told to leave it out")
def declared_ignore(omission: MissingInput) -> bool:
    decoration = omission.site.decoration
    return bool(decoration and omission.input.name in decoration.declared and omission.kind != "instance")


@signal(Weight.ACCEPTS, "a hit is compared with it before it counts", *_SUBTRACTIONS, "lossy", "state", "ambient")
def validated_on_hit(omission: MissingInput) -> bool:
    missing, coverage = omission.input, omission.coverage
    checked = (read.input for read in coverage.hit.validated if read not in coverage.key)
    return any(held.holds(missing) or missing.holds(held) for held in checked)


@signal(
    Weight.ACCEPTS,
    "the function is private and its callers build the key, so each call is judged instead",
    *_SUBTRACTIONS,
)
def judged_at_callers(omission: MissingInput) -> bool:
    site = omission.site
    if not site.function.is_private or not key_parameter(site):
        return False
    calls = omission.coverage.facts.call_graph.callers(site.function)
    return any(call.caller is not site.function and isinstance(call.caller, Function) for call in calls)


@signal(Weight.CAPS, "a hit is not seen to use the entry", *_SUBTRACTIONS)
def entry_not_seen_used(omission: MissingInput) -> bool:
    return isinstance(omission.site, TableSite) and not omission.coverage.hit.is_used


@signal(Weight.CAPS, "the whole key comes from the caller, who may have put it in")
def key_passed_in(omission: MissingInput) -> bool:
    keys = (read.input for read in omission.coverage.key if read.input.kind == "parameter" and not read.input.path)
    has_key = any(words(key.name)[-1:] == ("key",) and words(key.name)[-2:-1] not in _SECRETS for key in keys)
    is_sole = _parameters_in_key(omission) == 1
    return (bool(key_parameter(omission.site)) or (has_key and is_sole)) and omission.kind != "content"


@signal(Weight.CAPS, "the function's name says that it registers something, where the first one is meant to stay")
def registers(omission: MissingInput) -> bool:
    site = omission.site
    is_verb = starts_with(site.function.name, REGISTERING) and not site.function.is_constructor
    is_verb = is_verb and not isinstance(site, FlagSite) and not is_an_account(omission)
    return is_verb and not (is_named_cache(site) and omission.coverage.hit.is_returned)


@signal(Weight.CAPS, "the entry is shared state, such as a lock, which the first caller is meant to set up")
def shares_state(omission: MissingInput) -> bool:
    site = omission.site
    made = (expr.resolved().node for expr in site.value)
    return any(
        isinstance(node, ast.Call) and last_name(node).lstrip("_")[:1].isupper() and ends_in(last_name(node), STATEFUL)
        for node in made
    )


@signal(Weight.CAPS, "nothing in view stores the result")
def filled_out_of_sight(omission: MissingInput) -> bool:
    site = omission.site
    if site.writes or site.decoration:
        return False
    is_plain = not isinstance(site.node, ast.Call) or last_name(site.node) == "get"
    return not (is_plain and site.place.lifetime == "module" and omission.coverage.hit.is_returned)


@signal(
    Weight.CAPS,
    "nothing shows that the file is a cache, rather than an output or an input",
    *_SUBTRACTIONS,
    "lossy",
    "ambient",
)
def file_may_be_no_cache(omission: MissingInput) -> bool:
    site = omission.site
    if not isinstance(site, FileSite):
        return False
    is_loaded = _loads(omission) or bool(site.lookup.expr.call_stack)
    return not (is_loaded and (omission.coverage.hit.is_returned or _has_built_name(omission)))


def _loads(omission: MissingInput) -> bool:
    calls = (node for statement in omission.site.hit[:8] for node in ast.walk(statement) if isinstance(node, ast.Call))
    return any(last_name(call).startswith(("load", "read")) for call in calls)


def _has_built_name(omission: MissingInput) -> bool:
    """A path with a hash or a key in it, or one that is called a cache."""
    path = omission.site.lookup.store
    names = [
        last_name(node)
        for step in path.definition_chain()
        for node in ast.walk(step.node)
        if isinstance(node, ast.Name | ast.Attribute)
    ]
    return any(says(name, KEY) or is_cache_name(name) for name in names)


@signal(Weight.DOUBTS, "the caller owns the store, and may keep one for each value")
def store_passed_in(omission: MissingInput) -> bool:
    site = omission.site
    is_service = any(isinstance(write.expr.node, ast.Call) and not write.expr.call_stack for write in site.writes)
    is_in_doubt = omission.kind == "instance" or not (is_service or store_of_an_argument(omission))
    return site.place.lifetime == "argument" and is_in_doubt


@signal(Weight.CAPS, "the store is a plain dict for one recursion or one batch, whose calls go together")
def store_of_a_batch(omission: MissingInput) -> bool:
    site = omission.site
    if site.place.lifetime != "argument" or site.place.path:
        return False
    if store_passed_in(omission) and not is_composite_key(site.key):
        return True
    calls = (node for node in ast.walk(site.function.node) if isinstance(node, ast.Call))
    return is_none(site.function.defaults.get(site.place.name)) and any(
        last_name(c) == site.function.name for c in calls
    )


@signal(Weight.WEAKENS, "the cache belongs to an argument, which may only ever meet one value", "parameter", "field")
def store_of_an_argument(omission: MissingInput) -> bool:
    site = omission.site
    is_own_cache = bool(site.place.path) and is_named_cache(site) and is_composite_key(site.key)
    return site.place.lifetime == "argument" and is_own_cache


@signal(Weight.DOUBTS, "the store comes from a call out of sight, which may give each caller its own")
def store_out_of_sight(omission: MissingInput) -> bool:
    site = omission.site
    return site.place.lifetime == "elsewhere" and not site.library and not site.decoration


@signal(Weight.DOUBTS, "the store lasts for one call of the enclosing function")
def store_is_scoped(omission: MissingInput) -> bool:
    site = omission.site
    owner = site.place.owner
    if site.place.lifetime != "closure" or not isinstance(owner, Function):
        return False
    nested = site.function.qualified_name.split(".")
    called = {node.func for result in owner.results for node in ast.walk(result) if isinstance(node, ast.Call)}
    named = (node for result in owner.results for node in ast.walk(result) if node not in called)
    return not any(isinstance(node, ast.Name) and node.id in nested for node in named)


@signal(Weight.SUPPORTS, "a hit is the function's result", *_SUBTRACTIONS)
def returns_entry(omission: MissingInput) -> bool:
    return omission.coverage.hit.is_returned


@signal(Weight.HINTS, "a hit stands in for a part of the function's work", *_SUBTRACTIONS)
def uses_entry(omission: MissingInput) -> bool:
    hit = omission.coverage.hit
    return (
        isinstance(omission.site, TableSite | FileSite)
        and bool(omission.site.writes)
        and hit.is_used
        and not hit.is_returned
    )


@signal(Weight.HINTS, "the key is put together from parts, so it is meant to list all that counts", *_SUBTRACTIONS)
def key_lists_parts(omission: MissingInput) -> bool:
    site = omission.site
    spelled = [expr.resolved().node for expr in site.key]
    if not isinstance(site, FileSite) and any(isinstance(node, ast.Tuple | ast.JoinedStr) for node in spelled):
        return True
    is_built = len(spelled) > 1 or any(isinstance(node, ast.Call) or _has_text(node) for node in spelled)
    return is_built and not site.decoration and _parameters_in_key(omission) > 1


def _parameters_in_key(omission: MissingInput) -> int:
    return len({read.input for read in omission.coverage.key if read.input.kind == "parameter"})


def _has_text(node: ast.expr) -> bool:
    return any(map(string, ast.walk(node)))


@signal(Weight.HINTS, "the store is called a cache, so a hit is meant to equal a fresh result", *_SUBTRACTIONS)
def named_cache(omission: MissingInput) -> bool:
    return is_named_cache(omission.site)
