"""Features of names. They are priors: beside a witness, those against a finding do not count."""

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import Role, type_of
from keylint.analysis.models.vocabulary import (
    ACCOUNTS,
    CONNECTIONS,
    FOLDERS,
    HANDLES,
    HOW_NOT_WHAT,
    IDENTIFIERS,
    LABELS,
    LOCATORS,
    MOSTLY_HOW,
    NAMES,
    PERMISSIONS,
    SWITCHES,
    VARIANTS,
    WORK_FOLDERS,
    ends_in,
    is_secret,
    says,
    starts_with,
)
from keylint.analysis.verdict.features.base import AGAINST, FOR, SUBTRACTIONS, Features
from keylint.analysis.verdict.inputs import is_plain

feature = Features("word", *SUBTRACTIONS)


@feature(AGAINST, "its name says how the result is got, not what it is", *SUBTRACTIONS, "state", "ambient")
def how_not_what(omission: MissingInput) -> bool:
    name = omission.input.last_name
    is_flag = type_of(omission.input) == "bool"
    return says(name, HOW_NOT_WHAT) or ends_in(name, SWITCHES) or (is_flag and says(name, SWITCHES))


@feature(AGAINST, "its name mostly stands for a step on the way, a label or a work folder", *SUBTRACTIONS, "state")
def mostly_how(omission: MissingInput) -> bool:
    name = omission.input.last_name
    is_folder = starts_with(name, WORK_FOLDERS) and ends_in(name, FOLDERS | NAMES)
    return says(name, MOSTLY_HOW) or ends_in(name, LABELS) or starts_with(name, PERMISSIONS) or is_folder


@feature(
    FOR, "its name says that it picks a variant of the result, or on whose behalf it is got", *SUBTRACTIONS, "ambient"
)
def variant(omission: MissingInput) -> bool:
    is_object = any(len(read.input.path) > len(omission.input.path) for read in omission.reads)
    is_object |= omission.kind == "field" and not omission.input.path
    name = omission.input.last_name
    return (ends_in(name, VARIANTS | ACCOUNTS) or is_secret(name)) and not is_object and not omission.input.path[1:]


@feature(AGAINST, "the key holds a field that identifies the object", "field", "instance")
def keyed_by_identifier(omission: MissingInput) -> bool:
    fields = (read.input.last_name for read in omission.in_key if read.input.path)
    vocabulary = IDENTIFIERS if omission.kind == "field" else IDENTIFIERS - LOCATORS
    return any(ends_in(name, vocabulary) for name in fields)


@feature(AGAINST, "its name says that it is a connection, or a service that is only asked", *SUBTRACTIONS, "state")
def connection(omission: MissingInput) -> bool:
    is_only_asked = omission.roles - {Role.NOT_IN_RESULT, Role.TEST} in ({Role.RECEIVER}, {Role.CALLED})
    vocabulary = CONNECTIONS | HANDLES if is_only_asked else CONNECTIONS
    return ends_in(omission.input.last_name, vocabulary) and not is_plain(omission)
