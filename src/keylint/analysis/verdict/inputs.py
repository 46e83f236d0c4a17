"""Plain questions about a missing input, which proofs and features share."""

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import AccessPath, is_enum, type_of
from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.types import PLAIN


def is_optional(omission: MissingInput) -> bool:
    owner, name = omission.input.owner, omission.input.name
    return omission.input.kind == "option" or (isinstance(owner, Function) and name in owner.defaults)


def is_variadic(omission: MissingInput) -> bool:
    owner = omission.input.owner
    return isinstance(owner, Function) and owner.is_variadic(omission.input.name)


def is_plain(omission: MissingInput) -> bool:
    """Whether it is declared as a flag, a number, a text or an enum's member."""
    kind = type_of(omission.input)
    return kind in PLAIN or (kind == "object" and is_enum(omission.coverage.facts.resolver, omission.input))


def is_by_id(omission: MissingInput) -> bool:
    return any(read.projection == "id" for read in omission.in_key)


def is_container_by_id(omission: MissingInput) -> bool:
    """Whether a dict or a list is keyed by its `id`, which stays the same when its items change."""
    is_container = type_of(omission.input) in ("mapping", "list") or any(
        r.projection in ("items", "subset") or ELEMENT in r.input.path for r in omission.reads
    )
    return omission.kind == "lossy" and is_by_id(omission) and is_container and omission.site.lifetime != "argument"


def attribute_sources(omission: MissingInput, attribute: str) -> set[AccessPath] | None:
    """The arguments that the attribute is made from; none if no assignment is in view, as for a dataclass's field."""
    coverage = omission.coverage
    changes = coverage.state.changes.get(attribute, []) if coverage.state else []
    values = [
        ScopedExpr(value, change.method) for change in changes if (value := getattr(change.statement, "value", None))
    ]
    reads = coverage.facts.dependencies.of_all(values)
    return {read.input for read in reads if read.input.kind == "parameter"} if changes else None
