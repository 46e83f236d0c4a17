"""How much of their operand the standard library's functions and methods keep."""

from keylint.analysis.dataflow.access_paths import Projection

FUNCTIONS: dict[str, Projection] = {
    **dict.fromkeys(("sorted", "tuple", "list", "set", "frozenset", "reversed", "iter"), "iteration"),
    **dict.fromkeys(("str", "copy.copy", "copy.deepcopy", "pathlib.Path", "os.fspath"), ""),
    **dict.fromkeys(("round", "math.floor", "math.ceil", "math.trunc"), "rounded"),
    "dict": "items",
    "inspect.getsource": "source",
    "len": "len",
    "id": "id",
    "bool": "truth",
    "os.path.basename": "basename",
}
METHODS: dict[str, Projection] = {
    **dict.fromkeys(("copy", "strip", "lstrip", "rstrip", "encode", "decode", "resolve"), ""),
    **dict.fromkeys(("lower", "upper", "casefold"), "case"),
    "items": "items",
    "values": "items",
    "keys": "iteration",
}
SPLITTERS = frozenset({"split", "rsplit", "partition", "rpartition", "splitext", "urlparse", "urlsplit"})
"""One item or field of what these return is a piece of their operand."""
UNORDERING = frozenset({"sorted", "set", "frozenset"})
EXACT = frozenset(
    {
        *("repr", "hash", "format", "join", "dumps", "encode", "decode", "hex", "quote", "urlencode", "hashkey"),
        *("md5", "sha1", "sha256", "sha512", "blake2b", "hexdigest", "digest", "update", "append", "extend"),
        *("abspath", "realpath", "normpath", "Path", "asdict", "astuple", "model_dump", "model_dump_json", "get"),
    }
)
"""Other calls whose result determines their operands, or all but does, as a digest does."""
CALLS_AT_ONCE = frozenset({"sorted", "sort", "min", "max", "map", "filter", "reduce", "groupby", "sub", "apply"})
"""These are done with a function that they are given by the time their result is used."""
OPTION_PARSERS = frozenset({"parse_args", "parse_known_args"})
PROCESS_RUNNERS = frozenset(f"subprocess.{name}" for name in ("run", "call", "check_call", "check_output", "Popen"))
SEEDED = ("random.", "numpy.random.", "torch.rand", "torch.normal", "torch.multinomial")
"""How the names of the calls start that draw from a generator which the whole program shares."""
SEEDERS = frozenset({"seed", "manual_seed"})
DIGESTS = frozenset({"md5", "sha1", "sha256", "sha512", "blake2b", "hexdigest"})
RANDOM_SOURCES = ("secrets.", "uuid.uuid4", "os.urandom", "django.utils.crypto.get_random_string")
