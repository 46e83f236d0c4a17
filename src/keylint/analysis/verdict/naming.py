"""What a missing input's name says about it: a setting, a means, a secret or an account."""

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import is_enum, type_of
from keylint.analysis.models.vocabulary import (
    ACCESS,
    ACCOUNTS,
    CALLABLES,
    FOLDERS,
    HANDLES,
    HOW_NOT_WHAT,
    LABELS,
    MOSTLY_HOW,
    NAMES,
    PERMISSIONS,
    SECRETS,
    SWITCHES,
    ends_in,
    says,
    starts_with,
)
from keylint.analysis.semantic.syntax import last_name, words
from keylint.analysis.semantic.types import PLAIN
from keylint.analysis.verdict.base import Signals
from keylint.analysis.verdict.evidence import Weight

signal = Signals("parameter", "field", "lossy")


@signal(
    Weight.ACCEPTS, "it says how the result is got, not what it is", "parameter", "field", "lossy", "instance", "state"
)
def how_not_what(omission: MissingInput) -> bool:
    name = omission.input.last_name
    return (
        says(name, HOW_NOT_WHAT)
        or ends_in(name, SWITCHES)
        or (type_of(omission.input) == "bool" and says(name, SWITCHES))
    )


@signal(Weight.CAPS, "its name says that it is a means of getting the result", "parameter", "lossy")
def is_a_handle(omission: MissingInput) -> bool:
    return (
        ends_in(omission.input.last_name, HANDLES)
        and type_of(omission.input) not in PLAIN
        and not is_choice_of_enum(omission)
    )


@signal(
    Weight.CAPS, "its name mostly stands for how a result is got", "parameter", "field", "lossy", "instance", "state"
)
def mostly_how(omission: MissingInput) -> bool:
    return says(omission.input.last_name, MOSTLY_HOW)


@signal(
    Weight.CAPS,
    "it only lets the call in, and the result is not one that belongs to an account",
    "parameter",
    "field",
    "instance",
)
def only_authenticates(omission: MissingInput) -> bool:
    return _is_secret(omission) and not _makes_access(omission)


def _is_secret(omission: MissingInput) -> bool:
    name = omission.input.last_name
    return ends_in(name, SECRETS) or words(name)[-2:] == ("api", "key")


def _makes_access(omission: MissingInput) -> bool:
    site = omission.site
    names = (
        site.function.name,
        last_name(site.lookup.store.node),
        *(last_name(expr.resolved().node) for expr in site.value),
    )
    return any(says(name, ACCESS) for name in names)


@signal(Weight.CAPS, "it is the function that does the work, which the key mostly stands for", "parameter")
def is_a_callable(omission: MissingInput) -> bool:
    return ends_in(omission.input.name, CALLABLES) and omission.input.owner is omission.site.function


@signal(Weight.CAPS, "it says where by-products go", "parameter")
def is_a_work_folder(omission: MissingInput) -> bool:
    name = omission.input.name
    return (
        len(words(name)) > 1
        and words(name)[0] in ("cache", "output", "out", "temp", "work")
        and ends_in(name, FOLDERS | NAMES)
    )


@signal(Weight.CAPS, "it permits or forbids a step on the way to the result", "parameter", "instance")
def is_a_permission(omission: MissingInput) -> bool:
    if omission.kind == "instance":
        return starts_with(omission.input.last_name, PERMISSIONS | SWITCHES)
    return type_of(omission.input) == "bool" and says(omission.input.name, PERMISSIONS)


@signal(Weight.CAPS, "its name says that it describes the result, for people to read")
def is_a_label(omission: MissingInput) -> bool:
    return ends_in(omission.input.last_name, LABELS)


def is_choice_of_enum(omission: MissingInput) -> bool:
    return type_of(omission.input) == "object" and is_enum(omission.coverage.facts.resolver, omission.input)


@signal(Weight.HINTS, "it says on whose behalf the result is got", "parameter", "field", "instance")
def is_an_account(omission: MissingInput) -> bool:
    is_named = ends_in(omission.input.last_name, ACCOUNTS) and type_of(omission.input) != "object"
    return is_named or (_is_secret(omission) and _makes_access(omission))
