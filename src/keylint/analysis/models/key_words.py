"""Words that decide in which form a value may enter a key, or that a key must stay as it is."""

from keylint.analysis.models.vocabulary import SECRETS, ends_in, says
from keylint.analysis.semantic.syntax import words


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SECRETS = SECRETS | _set(
    "secrets passwd pwd passphrase credential credentials creds authorization auth bearer jwt cookie cookies otp dsn "
    "headers pw passcode"
)
_SECRET_KEYS = _set("api private secret access signing encryption auth license master session subscription")
_ABOUT_A_SECRET = _set("name type kind url endpoint count length limit mode method scheme file path")

CONNECTIONS = _set(
    "session connection conn db database cursor engine pool socket redis transaction tx client http transport"
)
"""Objects through which a result is got. They have no value that a key could hold."""
RESOURCES = CONNECTIONS | _set("sessions connections conns engines pools clients logger loggers instance instances")
"""What a program makes once and then finds by name."""
ENTITIES = _set("user owner author member customer tenant account organization organisation org team group site")
"""Rows of a database, in a web application."""
PLAIN_VALUES = _set(
    """name id size width height length len count dim dtype device path file filename dir folder url lang language
    locale mode encoding version level rate format"""
)
"""Nearly always a number, a string or something else that compares as one and does not change."""
IDENTIFYING_FIELDS = ("pk", "id", "uuid", "uid")
"""The best first."""
_REPLAY = _set("idempotency idempotent idempotence idem nonce dedup dedupe deduplication")


def is_secret(name: str) -> bool:
    is_key = words(name)[-1:] == ("key",) and says(name, _SECRET_KEYS)
    return is_key or ends_in(name, _SECRETS) or (says(name, SECRETS - {"token"}) and not ends_in(name, _ABOUT_A_SECRET))


def is_idempotency_key(name: str) -> bool:
    """Whether it names the token by which a client marks a repeated request."""
    return says(name, _REPLAY) or words(name)[-2:] in (("retry", "key"), ("client", "token"), ("request", "token"))
