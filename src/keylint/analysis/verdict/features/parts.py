"""Features of an input of which the key holds a part: does that stand for the rest?"""

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import Role
from keylint.analysis.models.vocabulary import FOLDERS, LOCATORS, says
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.verdict.features.base import AGAINST, FOR, Features

feature = Features("input", "lossy")


@feature(FOR, "the key has only a stretch, the length, the keys or the presence of what the value uses whole")
def cut_short(omission: MissingInput) -> bool:
    held = [read for read in omission.in_key if read.role < Role.TEST] or list(omission.in_key)
    sure = [read for read in held if not read.conditional] or held
    cuts = ("slice", "len", "iteration", "truth", "none", "basename", "subset")
    is_cut = all(
        read.projection in cuts or (read.input.path[-1:] == (ELEMENT,) and read.role < Role.OPERAND) for read in sure
    )
    return is_cut and min(omission.roles) < Role.TEST and omission.input not in omission.coverage.unordered


@feature(AGAINST, "the instance is told where the store is, so each may have its own", "instance", nature="site")
def own_location(omission: MissingInput) -> bool:
    site = omission.site
    location = site.backing.location if site.backing else site.key if site.lifetime == "disk" else ()
    reads = omission.coverage.dependencies.of_all(location)
    return any(read.input.kind == "parameter" and says(read.input.last_name, FOLDERS | LOCATORS) for read in reads)
