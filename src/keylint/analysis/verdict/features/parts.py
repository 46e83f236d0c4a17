"""Features of an input of which the key holds a part: does that stand for the rest?"""

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import Role
from keylint.analysis.models.vocabulary import FOLDERS, LOCATORS, says
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.verdict.features.base import AGAINST, FOR, Features
from keylint.analysis.verdict.inputs import attribute_sources

feature = Features("input", "lossy")


@feature(FOR, "the key has only a stretch, the length, the keys or the presence of what the value uses whole")
def cut_short(omission: MissingInput) -> bool:
    sure = [read for read in omission.in_key if not read.conditional] or list(omission.in_key)
    cuts = ("slice", "len", "iteration", "truth", "none", "basename", "subset")
    is_cut = all(read.projection in cuts or read.input.path[-1:] == (ELEMENT,) for read in sure)
    return is_cut and min(omission.roles) < Role.TEST and omission.input not in omission.coverage.unordered


@feature(FOR, "whoever makes an instance chooses it", "instance")
def chosen_by_caller(omission: MissingInput) -> bool:
    sources = attribute_sources(omission, omission.attribute)
    changes = omission.coverage.state.later_changes(omission.attribute) if omission.coverage.state else []
    return not any(source.is_receiver for source in sources or ()) and not changes


@feature(AGAINST, "the instance is told where the store is, so each may have its own", "instance", nature="site")
def own_location(omission: MissingInput) -> bool:
    site = omission.site
    location = site.backing.location if site.backing else site.key if site.lifetime == "disk" else ()
    reads = omission.coverage.dependencies.of_all(location)
    return any(read.input.kind == "parameter" and says(read.input.last_name, FOLDERS | LOCATORS) for read in reads)
