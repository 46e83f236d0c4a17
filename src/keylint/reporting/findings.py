"""What a check reports, as plain data. Front ends only translate it."""

from typing import Literal, NamedTuple

from keylint.source.positions import Edit, Span

Confidence = Literal["high", "low"]
Applicability = Literal["safe", "unsafe"]


class Related(NamedTuple):
    message: str
    span: Span


class Fix(NamedTuple):
    """Edits that do not overlap and may lie in several files. They are applied together or not at all."""

    message: str
    applicability: Applicability
    edits: tuple[Edit, ...]


class SiteId(NamedTuple):
    """Identifies a site within its file. It stays the same when the key is edited or lines move."""

    scope: str
    store: str
    ordinal: int
    """Among the sites of that scope and store, from 0."""


class InputId(NamedTuple):
    site: SiteId
    name: str


class Finding(NamedTuple):
    code: str
    message: str
    span: Span
    confidence: Confidence
    scope: str
    """The dotted name of the function around the finding, or nothing at module level."""
    missing: tuple[str, ...]
    related: tuple[Related, ...]
    collision: str
    """Which two calls collide, as a sentence."""
    remedy: str
    inputs: tuple[InputId, ...] = ()
    """The entries of the site records that this reports. Empty for a finding that is about no site."""
    fixable: Applicability | None = None
    """Known once the fix is planned, which takes no libcst."""
    fix: Fix | None = None
    """Built only on request."""
    declined: str = ""
    """Why there is no fix, once planning has refused. The code in the way is the last of `related`."""


class InputRecord(NamedTuple):
    """An input that a site's key leaves out, and the verdict on it."""

    name: str
    code: str
    verdict: Confidence | Literal["accepted"]
    reasons: tuple[str, ...]
    suppressed: str = ""
    """What hides its finding, if anything does: `noqa`, `baseline` or `settings`."""
    features: tuple[str, ...] = ()
    """The names of the features that the verdict was scored on."""
    acknowledgement: str | None = None
    """If a comment accepts the input, the reason that it gives, which may be empty."""


class SiteRecord(NamedTuple):
    """One reuse site. Each of its inputs that is not accepted is in a finding's `inputs`."""

    id: SiteId
    span: Span
    kind: str
    key: str
    covered: tuple[str, ...]
    omitted: tuple[InputRecord, ...]
    role: str = "cache"
    """`cache`, or what else the site is: `scratch`, `registry`, `builder`, `throttle` or `state`."""
    assumed: tuple[str, ...] = ()
    """Those of `covered` that reach the key through a call out of sight, which is trusted to lose nothing."""
