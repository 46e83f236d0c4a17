"""Instances share the store. Can they differ in the attribute that the value reads?"""

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import AccessPath
from keylint.analysis.models.vocabulary import FOLDERS, HANDLES, IDENTIFIERS, ends_in, says
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.sites.site import FileSite
from keylint.analysis.verdict.base import Signals
from keylint.analysis.verdict.evidence import Weight

signal = Signals("instance")


def _sources(omission: MissingInput, attribute: str) -> set[AccessPath] | None:
    """The arguments that the attribute is made from; none if no assignment is in view, as for a dataclass's field."""
    coverage = omission.coverage
    changes = coverage.state.changes.get(attribute, []) if coverage.state else []
    values = [
        ScopedExpr(value, change.method) for change in changes if (value := getattr(change.statement, "value", None))
    ]
    reads = coverage.facts.dependencies.of_all(values)
    return {read.input for read in reads if read.input.kind == "parameter"} if changes else None


@signal(Weight.ACCEPTS, "every instance gives it the same value")
def same_in_every_instance(omission: MissingInput) -> bool:
    return omission.attribute.isupper() or _sources(omission, omission.attribute) == set()


@signal(Weight.ACCEPTS, "it is made from the same arguments as attributes that are in the key")
def follows_from_key(omission: MissingInput) -> bool:
    keyed = {read.input for read in omission.in_key}
    for attribute in {held.path[0][1:] for held in keyed if held.path}:
        keyed |= _sources(omission, attribute) or set()
    sources = _sources(omission, omission.attribute)
    return bool(sources) and all(any(held.holds(source) for held in keyed) for source in sources or ())


@signal(Weight.CAPS, "the instance works it out or gets it on the way, rather than being given it")
def working_state(omission: MissingInput) -> bool:
    sources = _sources(omission, omission.attribute)
    is_given = any(not source.is_receiver for source in sources or ())
    return bool(sources) and not is_given


@signal(Weight.HINTS, "whoever makes an instance chooses it")
def chosen_by_caller(omission: MissingInput) -> bool:
    sources = _sources(omission, omission.attribute)
    return omission.site.place.lifetime in ("module", "class") and not any(
        source.is_receiver for source in sources or ()
    )


@signal(Weight.CAPS, "its name says that it is a means of getting the result")
def attribute_is_a_handle(omission: MissingInput) -> bool:
    return ends_in(omission.attribute, HANDLES) or ends_in(omission.input.last_name, HANDLES)


@signal(Weight.CAPS, "the key holds an attribute that identifies the instance")
def instance_identified(omission: MissingInput) -> bool:
    return any(ends_in(read.input.last_name, IDENTIFIERS - {"key", "url", "uri", "code"}) for read in omission.in_key)


@signal(Weight.CAPS, "the decorator is told to leave the instance out")
def instance_left_out(omission: MissingInput) -> bool:
    decoration = omission.site.decoration
    return bool(decoration and omission.input.name in decoration.declared)


@signal(Weight.CAPS, "the path comes from the instance, so each may have its own")
def own_folder(omission: MissingInput) -> bool:
    held = {read.input.last_name for read in omission.in_key}
    return isinstance(omission.site, FileSite) and len(held) < 3 and any(says(name, FOLDERS) for name in held)
