"""The expression that digests the files which a value was made from, and the function that it calls."""

import ast
from collections.abc import Sequence
from fnmatch import fnmatch

from keylint.analysis.coverage.file_inputs import reader_of
from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.inliner import Inliner, NotInlinable, components
from keylint.analysis.models.vocabulary import CONNECTIONS, ends_in
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function, Scope
from keylint.analysis.semantic.syntax import dotted, last_name, string
from keylint.analysis.semantic.types import union_members
from keylint.analysis.semantic.unparsing import quote_of, spelled
from keylint.analysis.sites.site import FileSite
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.editing.helpers import define_helper, is_annotated
from keylint.fixes.plan import NoFix

_ONE_SHOT = ("Iterable", "Iterator", "Generator")
_SUMMARY = "Changes when the names or the bytes of these files, or of those in these folders, do."
_BODY = """\
    digest = {hashlib}.sha256()
    for root in map({Path}, filter(None, paths)):
        for file in sorted(root.rglob({q}*{q})) if root.is_dir() else [root]:
            if file.is_file():
                name = file.relative_to(root.parent).as_posix()
                content = {hashlib}.sha256(file.read_bytes()).hexdigest()
                digest.update(ascii((name, content)).encode())
    return digest.hexdigest()
"""


def path_class(builder: FixBuilder, scope: Scope) -> str:
    try:
        return builder.need_import(scope, "pathlib.Path", is_member=True)
    except NoFix:
        return f"{builder.need_import(scope, 'pathlib')}.Path"


def digest_call(builder: FixBuilder, omissions: Sequence[MissingInput], function: Function, at: ast.stmt) -> str:
    """For the site's own function only: a twin spells its paths in other names."""
    if function is not omissions[0].site.function:
        raise NoFix("another function fills the same slot, and spells the paths in other names", function, at)
    paths = dict.fromkeys(_argument(builder, omission, at) for omission in omissions)
    module = function.module

    def write() -> tuple[str, str]:
        if any(map(module.owner_of, ("map", "filter", "sorted", "ascii"))):
            raise NoFix("the module hides a builtin that the digest needs", function, at)
        hashlib, path, quote = (
            builder.need_import(module, "hashlib"),
            path_class(builder, module),
            quote_of(module.source),
        )
        signature = f"(*paths: {quote}str | {path} | None{quote}) -> str" if is_annotated(module) else "(*paths)"
        return signature, _BODY.format(hashlib=hashlib, Path=path, q=quote)

    return f"{define_helper(builder, function, '_content_digest', _SUMMARY, write)}({', '.join(paths)})"


def path_at(
    builder: FixBuilder, function: Function, path: ScopedExpr, at: ast.stmt
) -> tuple[ast.expr, dict[str, ast.expr]]:
    """The path in the names that are bound before a statement, and the loops that it then ranges over."""
    inliner = Inliner(builder.facts.resolver, function, at)
    try:
        node = inliner.spell(path)
    except NotInlinable:
        raise NoFix("the path cannot be worked out before the lookup", path.scope, path.node) from None
    for package in sorted(inliner.imports):
        builder.need_import(function, package)
    return node, inliner.loops


def _argument(builder: FixBuilder, omission: MissingInput, at: ast.stmt) -> str:
    function, reader = omission.site.function, _reader(omission.use)
    node, loops = path_at(builder, function, omission.use, at)
    text = spelled(function, node)
    if omission.use.scope.qualify(reader.func) in ("glob.glob", "glob.iglob"):
        glob = (
            "glob"
            if function.qualify(ast.Name("glob")) == "glob.glob"
            else f"{builder.need_import(function, 'glob')}.glob"
        )
        text = f"*sorted({glob}({text}, recursive=True))"
    elif marker := _marker_inside(omission):
        # The whole folder would take in the marker, and so change with every run.
        wanted = string(reader.args[0]) if last_name(reader) in ("glob", "rglob") and reader.args else "*"
        if not wanted or any(fnmatch(name, wanted.rpartition("/")[2]) for name in (marker, f"{marker}.digest")):
            raise NoFix("the marker is among the files that the work reads", omission.use.scope, omission.use.node)
        listing = ast.Call(ast.Attribute(node, last_name(reader)), [ast.Constant(wanted)], [])
        text = f"*sorted({spelled(function, listing)})"
    if not loops:
        return text
    if text.startswith("*") or any(_may_be_spent(function, source) for source in loops.values()):
        raise NoFix(
            "the paths come from an iterator or a pattern that cannot be walked twice",
            omission.use.scope,
            omission.use.node,
        )
    if list(loops) == [text]:
        return f"*{spelled(function, loops[text])}"
    return f"*({text} {' '.join(f'for {name} in {spelled(function, source)}' for name, source in loops.items())})"


def _reader(path: ScopedExpr) -> ast.Call:
    """The call that reads the path, which has to be one that reads the local disk."""
    reader = reader_of(path)
    is_client = ends_in(last_name(path.node), CONNECTIONS - {"db", "database"})
    if not reader or is_client or (path.node in reader.args and not path.scope.qualify(reader.func)):
        raise NoFix("the path may not be on the local disk", path.scope, path.node)
    return reader


def _marker_inside(omission: MissingInput) -> str:
    """The name of the site's own file, if that lies in the folder which the work reads."""
    site, resolver = omission.site, omission.coverage.facts.resolver
    if not isinstance(site, FileSite):
        return ""
    folder, marker = components(resolver, omission.use), components(resolver, site.lookup.store)
    return marker[-1] if folder and marker[: len(folder)] == folder else ""


def _may_be_spent(function: Function, source: ast.expr) -> bool:
    declared = function.parameters.get(dotted(source))
    options = union_members(declared.annotation) if declared and declared.annotation else []
    return any(last_name(option) in _ONE_SHOT for option in options)
