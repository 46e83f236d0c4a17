"""Words that Python programmers use alike, whatever the project."""

from functools import lru_cache

from keylint.analysis.semantic.syntax import words


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def says(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def ends_in(name: str, vocabulary: frozenset[str]) -> bool:
    """The last word of a name says what kind of thing it is."""
    return not vocabulary.isdisjoint(words(name)[-1:])


def starts_with(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words(name)[:1])


CACHE = _set("cache cached caches caching memo memos memoize memoized memoise memoised memoizer lru cacheit")


@lru_cache(4096)
def is_cache_name(name: str) -> bool:
    return "cache" in name.lower() or says(name, CACHE)


KEY = _set("key keys fingerprint digest hash signature sig checksum")
READING = _set(
    """get aget hget hgetall getex load read lookup fetch find has contains exists hexists retrieve check is cached
    already"""
)
WRITING = _set(
    """set aset hset setex psetex setnx put aput store save add write mark finish finalize remember record insert dump
    cache persist"""
)
CACHE_METHOD_FILLERS = _set("key value entry item async sync setdefault append many multi batch mget mset")
"""Words in a method's name that do not say which store it uses, as `user` does in `get_user`."""
BATCH_READS = _set("get_many aget_many get_multi mget amget get_batch")
BATCH_WRITES = _set("set_many aset_many set_multi mset amset set_batch")
LOADING = _set("load read")
DROPPING = _set("clear reset invalidate expire flush dirty stale changed")
REGISTERING = _set(
    """register add set setdefault put insert declare define append attach bind track record update note
    init initialize enable setup configure start ensure prepare create enqueue save submit"""
)
FOLDERS = _set("dir directory folder root path file filename location home")

HOW_NOT_WHAT = _set(
    """timeout timeouts ttl expire expires expiry expiration deadline retry retries attempts backoff poll verbose
    verbosity quiet debug logger logging progress pbar tqdm tracer telemetry otel lock workers concurrency
    stacklevel warn proxies chunksize"""
)
"""Settings that change how a result is got, but not the result."""
MOSTLY_HOW = _set(
    """log span trace metrics callback callbacks hooks jobs threads proc multiprocessing depth age now delay binary
    executable tmp seconds minutes duration parallelism batch chunk buffer"""
)
"""The same in most code, though in some fields each is part of the question."""
SWITCHES = _set("refresh force forced reload overwrite invalidate bypass recompute rebuild fresh reset cache cached")
LABELS = _set("desc description doc docs docstring help label labels reason comment hint")
"""Things that are kept with a result for people to read."""
PERMISSIONS = _set("allow trust check skip upsert create download offline validate verify fatal raise silent silently")
"""Switches that say what a call may do on its way to the result."""
STATEFUL = _set("lock rlock semaphore state queue counter limiter bucket gate tracker breaker")
"""Objects that are shared for the sake of what happens to them later."""
HANDLES = _set(
    """client session connection conn db database cursor engine pool loop executor http transport socket redis
    store storage backend manager registry service app api context ctx request compiler builder visitor parent
    transaction tx fs filesystem loader factory provider runtime stream auth"""
)
"""Things through which a result is got."""
ACCOUNTS = _set("credentials credential creds scope scopes tenant account region audience")
"""Things that say on whose behalf a result is got."""
SECRETS = _set("token secret password apikey")
"""Credentials."""
IDENTIFIERS = _set("id ids uid uuid pk slug alias uri url key hash fingerprint digest signature identifier code")
NAMES = _set("name path filename qualname")
"""These identify an object only among its neighbours."""
ONCE_PER_LIFE = _set(
    """closed close closing started start stopped stop finished finish settled running connected opened open
    active enabled disabled entered exited ended done complete completed cancelled canceled shutdown installed
    patched registered sent emitted frozen locked attached logged warned shown reported"""
)
"""Flags that say which phase of its life an object is in, rather than that a result is at hand."""


VARIANTS = _set(
    """dtype device model version revision language lang locale format mode encoding precision temperature seed scale
    style theme kind variant currency timezone tz unit units sort order limit page offset"""
)
"""Things that pick one of several results for the same subject."""
LOCATORS = _set("url uri key code host")
"""Identifiers that say where something is, and not which object asks for it."""
WORK_FOLDERS = _set("cache output out temp tmp work")
FINGERPRINTS = _set("digest hash checksum fingerprint mtime etag sha md revision cmp samefile")
CLOCKS = _set("time monotonic perf_counter now utcnow")
EXPIRY = _set("ttl time monotonic now expires expiry expired age")
STATE_IDENTIFIERS = _set("id uuid hash digest fingerprint sha key slug")
"""Fields of a graph's state that may stand for the others."""
RUN_SETTINGS = _set("trace timeout retries verbose debug callbacks logger client session connection db")
"""Parts of a graph's configuration that say how a node runs, and not what it gives."""
STALENESS = _set("stale dirty")
"""Marks that something has to be worked out again."""
ENDING = _set("close aclose del exit aexit shutdown stop dispose cleanup teardown")
"""Methods after which an object is not used."""
VAGUE = _set("file files path from to get data text json yaml cached and")
"""Words in a function's name that do not say which file it reads or writes."""
NOT_CACHING = _set("never no non control clear invalidate invalidates disable reset if")
"""Words by which a decorator with a cache in its name says that it keeps nothing."""
FALLBACKS = _set("default missing sentinel fallback")
CHANGING = _set("set switch update change rename reconfig reconfigure remove clear replace merge reset delete move")
"""Verbs of methods that change a finished object."""
DOWNLOADING = _set("download urlretrieve urlopen unpack unzip untar extractall")
CHECKING = _set("check validate verify assert")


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


def is_means(name: str) -> bool:
    """Whether a name says how a result is got, or through what, rather than what it is."""
    return says(name, HOW_NOT_WHAT) or ends_in(name, SWITCHES | CONNECTIONS)
