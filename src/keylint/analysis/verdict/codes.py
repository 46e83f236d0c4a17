"""Which rule a missing input falls under."""

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import Role
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.sites.site import DecoratorSite, UnkeyedSite


def code_of(omission: MissingInput) -> str:
    site, kind = omission.site, omission.kind
    if kind == "content":
        return "KEY401" if site.lifetime == "disk" or (site.library and site.library.outside_process) else "KEY402"
    if kind == "state":
        return "KEY502"
    if kind == "ambient":
        return "KEY205" if _is_left_out_by_view_cache(omission) else "KEY207"
    if kind == "instance":
        return "KEY203"
    if kind == "lossy":
        return "KEY206"
    if isinstance(site, UnkeyedSite):
        return "KEY501"
    if isinstance(site, DecoratorSite) or _is_memoizer(omission):
        return "KEY205"
    return "KEY202" if kind == "field" else "KEY201"


def _is_memoizer(omission: MissingInput) -> bool:
    """A wrapper that calls a function which the function around it was given."""
    function = omission.site.function
    return isinstance(function.parent, Function) and any(
        read.role is Role.CALLED and read.input.kind == "parameter" and read.input.owner is not function
        for read in omission.coverage.value
    )


def _is_left_out_by_view_cache(omission: MissingInput) -> bool:
    decoration, found = omission.site.decoration, omission.ambient
    return bool(decoration and decoration.row.caches_responses and found and found.per_request and not found.setters)
