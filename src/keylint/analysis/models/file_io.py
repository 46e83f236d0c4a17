"""How the standard library and its usual companions test, read and write files."""

import ast

from keylint.analysis.semantic.scopes import Scope
from keylint.analysis.semantic.syntax import argument, last_name, string, words

LASTING_STORES = frozenset({"joblib", "diskcache"})
"""Libraries whose entries stay on disk until someone removes them."""

IN_MEMORY = frozenset({"BytesIO", "StringIO"})
IN_THE_PACKAGE = ("__file__", "importlib.resources", "resource_filename")
SHELVES = frozenset({"shelve.open", "dbm.open", "sqlitedict.SqliteDict"})
"""Calls that give a mapping whose entries are in a file."""
PATH_BUILDERS = frozenset({"join", "joinpath", "with_suffix", "with_name", "format", "Path"})

_COPIERS = frozenset({"shutil.copy", "shutil.copy2", "shutil.copyfile", "shutil.copytree"})
_SAVING_FUNCTIONS = {
    **dict.fromkeys((*_COPIERS, "shutil.move", "os.replace", "os.rename", "torch.save", "joblib.dump"), 1),
    **dict.fromkeys(("numpy.save", "numpy.savez", "numpy.savetxt"), 0),
}
"""With the position of the path that they write."""
_SAVING_METHODS = frozenset({"to_csv", "to_parquet", "to_pickle", "to_json", "to_feather", "to_excel"})
_SAVING_WORDS = frozenset({"save", "savez", "write", "dump", "store", "export", "replace", "rename", "mark", "append"})
WRITING_CALLS = sorted(
    {"write_text", "write_bytes", "open", *_SAVING_METHODS, *(name.rpartition(".")[2] for name in _SAVING_FUNCTIONS)}
)

_READING_METHODS = frozenset({"read_text", "read_bytes", "iterdir", "glob", "rglob"})
_READING_FUNCTIONS = frozenset(
    {
        *("os.listdir", "os.scandir", "os.walk", "glob.glob", "glob.iglob"),
        *("numpy.load", "numpy.loadtxt", "numpy.genfromtxt", "torch.load", "joblib.load", "PIL.Image.open"),
        *("zipfile.ZipFile", "tarfile.open", "cv2.imread", "shutil.unpack_archive", *_COPIERS),
    }
)
_READING_PREFIXES = ("pandas.read_", "polars.read_")
_STAMP_FUNCTIONS = frozenset({"os.stat", "os.path.getmtime", "os.path.getsize", "os.path.getctime"})
_OPENERS = frozenset({"open", "io.open", "gzip.open", "bz2.open", "lzma.open", "codecs.open", "aiofiles.open"})
_FILE_CALLS = (
    _READING_METHODS
    | {"stat", "lstat"}
    | {name.rpartition(".")[2] for name in _READING_FUNCTIONS | _STAMP_FUNCTIONS | _OPENERS}
)


def opened(scope: Scope, call: ast.Call) -> tuple[ast.expr, bool] | None:
    """The path that a call opens, and whether for writing."""
    if last_name(call.func) != "open":
        return None
    name = scope.qualify(call.func)
    if name in _OPENERS or (len(call.args) == 2 and string(call.args[1]) and not string(call.args[0])):
        path, mode = argument(call, 0, "file"), argument(call, 1, "mode")
    elif isinstance(call.func, ast.Attribute) and not name and all(0 < len(string(a)) < 4 for a in call.args[:1]):
        path, mode = call.func.value, argument(call, 0, "mode")
    else:
        return None
    return (path, not set("wax").isdisjoint(string(mode))) if path else None


def read_path(scope: Scope, call: ast.Call) -> ast.expr | None:
    """The file or folder whose content, or stamp of it, a call returns."""
    method = last_name(call.func)
    if method not in _FILE_CALLS and not method.startswith("read_"):
        return None
    name = scope.qualify(call.func)
    if name in ("zipfile.ZipFile", "tarfile.open") and string(argument(call, 1, "mode")).startswith(("w", "a", "x")):
        return None
    if name in _READING_FUNCTIONS or name in _STAMP_FUNCTIONS or name.startswith(_READING_PREFIXES):
        return call.args[0] if call.args and not name.startswith("pandas.read_sql") else None
    if found := opened(scope, call):
        return None if found[1] else found[0]
    is_path_method = method in _READING_METHODS or (method in ("stat", "lstat") and not call.args)
    return call.func.value if is_path_method and isinstance(call.func, ast.Attribute) and not name else None


def written_path(scope: Scope, call: ast.Call) -> ast.expr | None:
    if isinstance(call.func, ast.Attribute) and call.func.attr in ("write_text", "write_bytes", "touch"):
        return call.func.value
    found = opened(scope, call)
    return found[0] if found and found[1] else None


def saved_path(scope: Scope, call: ast.Call) -> ast.expr | None:
    """The file that a library's function makes in one call."""
    position = 0 if last_name(call.func) in _SAVING_METHODS else _SAVING_FUNCTIONS.get(scope.qualify(call.func))
    return call.args[position] if position is not None and position < len(call.args) else None


def is_saving(name: str) -> bool:
    """Whether a function's name says that it puts something in a file."""
    return not _SAVING_WORDS.isdisjoint(words(name))


def appended_path(scope: Scope, call: ast.Call) -> ast.expr | None:
    path = written_path(scope, call) if last_name(call.func) == "open" else None
    return path if path and "a" in mode_of(call, path) else None


def mode_of(call: ast.Call, path: ast.expr) -> str:
    """In `open(path, mode)` or `path.open(mode)`."""
    return string(argument(call, int(path in call.args), "mode"))


def is_stamp(call: ast.Call) -> bool:
    return last_name(call.func) in ("stat", "lstat", "getmtime", "getctime", "getsize")
