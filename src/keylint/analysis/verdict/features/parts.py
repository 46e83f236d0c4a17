"""Features of an input of which the key holds a part: does that stand for the rest?"""

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.models.vocabulary import FOLDERS, LOCATORS, says
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.verdict.features.base import AGAINST, FOR, Features
from keylint.analysis.verdict.inputs import attribute_sources, is_by_id, is_variadic

feature = Features("input", "lossy")


@feature(
    AGAINST, "the whole object goes to code out of sight, which may read only what the key holds", "field", "instance"
)
def passed_whole(omission: MissingInput) -> bool:
    is_spread = any(read.projection == "items" for read in omission.reads)
    return any(omission.input.holds(read.input) for read in omission.in_key) and not is_spread


@feature(FOR, "the key lists several of its neighbours, and more than it leaves out", "field", "instance")
def neighbours_listed(omission: MissingInput) -> bool:
    missing = omission.input
    parent = missing._replace(path=missing.path[:-1])
    listed = {read.input.path for read in omission.in_key if parent.holds(read.input) and read.input != parent}
    others = (other for other in omission.coverage.omissions if other.kind == omission.kind)
    return bool(missing.path) and len(listed) >= max(2, sum(parent.holds(other.input) for other in others))


@feature(FOR, "the key picks some items of a mapping, and the work gets all of them", "field", "lossy")
def mapping_picked_from(omission: MissingInput) -> bool:
    is_spread = any(read.projection == "items" for read in omission.reads) or is_variadic(omission)
    return is_spread and not omission.input.path


@feature(FOR, "an `id` goes to a new object once the old one is gone, and the store outlives both")
def identity_is_reused(omission: MissingInput) -> bool:
    return is_by_id(omission) and omission.site.lifetime in ("module", "class", "elsewhere", "disk")


@feature(FOR, "the key has only a stretch, the length, the keys or the presence of what the value uses whole")
def cut_short(omission: MissingInput) -> bool:
    sure = [read for read in omission.in_key if not read.conditional] or list(omission.in_key)
    cuts = ("slice", "len", "iteration", "truth", "none", "basename", "subset")
    is_cut = all(read.projection in cuts or read.input.path[-1:] == (ELEMENT,) for read in sure)
    return is_cut and omission.input not in omission.coverage.unordered


@feature(FOR, "different classes and functions can have one name, and the store is the whole program's")
def names_repeat(omission: MissingInput) -> bool:
    steps = {read.input.path[-1] for read in omission.in_key if read.input.path}
    is_wide = omission.site.lifetime in ("module", "class", "elsewhere", "disk")
    return is_wide and ".__name__" in steps and steps <= {".__name__", ".__class__"}


@feature(FOR, "whoever makes an instance chooses it", "instance")
def chosen_by_caller(omission: MissingInput) -> bool:
    sources = attribute_sources(omission, omission.attribute)
    changes = omission.coverage.state.later_changes(omission.attribute) if omission.coverage.state else []
    return not any(source.is_receiver for source in sources or ()) and not changes


@feature(AGAINST, "it is made from the same arguments as attributes that are in the key", "instance")
def follows_keyed_attributes(omission: MissingInput) -> bool:
    keyed = {read.input for read in omission.in_key}
    for attribute in {held.path[0][1:] for held in keyed if held.path}:
        keyed |= attribute_sources(omission, attribute) or set()
    sources = attribute_sources(omission, omission.attribute) or set()
    return bool(sources) and all(any(held.holds(source) for held in keyed) for source in sources)


@feature(AGAINST, "the instance is told where the store is, so each may have its own", "instance", nature="site")
def own_location(omission: MissingInput) -> bool:
    site = omission.site
    location = site.backing.location if site.backing else site.key if site.lifetime == "disk" else ()
    reads = omission.coverage.dependencies.of_all(location)
    return any(read.input.kind == "parameter" and says(read.input.last_name, FOLDERS | LOCATORS) for read in reads)
