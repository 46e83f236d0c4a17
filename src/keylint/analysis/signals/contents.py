"""The value was made from a file. Can that file change while the entry lasts?"""

from keylint.analysis.confidence import Weight
from keylint.analysis.omissions import Omission
from keylint.analysis.signals.base import Signals
from keylint.analysis.staleness import file_writers

signal = Signals("content")


@signal(Weight.ACCEPTS, "the file's path is fixed, or lies in the package itself")
def fixed_path(omission: Omission) -> bool:
    reads = omission.balance.dependencies.of(omission.use)
    is_packaged = "__file__" in ".".join(term.text for term in omission.use.trail())
    return (is_packaged or not any(read.input.kind == "parameter" for read in reads)) and not file_writers(omission)


@signal(Weight.ACCEPTS, "the file is the store itself, or is made by the same work")
def own_output(omission: Omission) -> bool:
    site, accesses = omission.site, omission.balance.facts.accesses
    identity = str(accesses.identities.of(omission.use))
    written = (write.place.name for write in accesses.writes(site.function, site.miss))
    return identity == site.place.name or identity in written


@signal(Weight.ACCEPTS, "a hit is compared with the file's content or stamp before it counts")
def content_validated(omission: Omission) -> bool:
    identities, marker = omission.balance.facts.accesses.identities, omission.site.place.name
    validated = omission.balance.hit.validated
    return any(read.input.kind == "file" and str(identities.of(path)) != marker for read, path in validated.items())


@signal(Weight.SUPPORTS, "the stored result outlasts the program, and so any edit of the file")
def outlasts_the_run(omission: Omission) -> bool:
    site = omission.site
    return site.shape == "file" or bool(site.library and site.library.outside_process)


@signal(Weight.SUPPORTS, "the project writes that file and leaves the entry in place")
def written_here(omission: Omission) -> bool:
    return bool(file_writers(omission))
