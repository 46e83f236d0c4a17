"""Widens a key that is a file's path, by adding to the file's name."""

import ast
import re
from collections.abc import Sequence
from functools import partial

from keylint.analysis.models.vocabulary import says
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.mentions import parents_in
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import dotted, last_name, string, within
from keylint.analysis.semantic.templates import template
from keylint.analysis.sites.site import Site
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.digesting import concealed
from keylint.fixes.keys.extension import EditDepth, Extension, origin
from keylint.fixes.keys.key_forms import built, separator
from keylint.fixes.keys.passing import check_gains, pass_on
from keylint.fixes.keys.rewrite_uses import read_iterators_once, respell
from keylint.fixes.keys.templates import check_spelled_nowhere_else
from keylint.fixes.keys.text_keys import add_text
from keylint.fixes.plan import NoFix

_ENDING = re.compile(r"(?:\.[A-Za-z]\w{0,8})+$")
_ENDINGS = frozenset({"suffix", "ext", "extension", "file", "filename"})
_NO_NAME = "the path has no file name that a part could be added to"
_PATH_MAKERS = ("join", "joinpath", "Path", "PurePath", "str", "with_name", "abspath", "expanduser")


def rename_file(builder: FixBuilder, site: Site, additions: Sequence[KeyComponent]) -> None:
    outer: Sequence[KeyComponent] = read_iterators_once(builder, site.function, additions)
    same = builder.facts.effects.value_numbers.of
    paths: dict[Function, tuple[ScopedExpr, Sequence[KeyComponent]]] = {}
    for access in (site.lookup, *site.writes):
        path, own = _as_made(access.key[0].resolved()), outer
        for call in reversed(path.call_stack):
            own = pass_on(builder, call, own)
        if not isinstance(path.scope, Function) or isinstance(path.node, ast.Name):
            raise NoFix("the file's path is made by code that is not in view", path.scope, path.node)
        paths.setdefault(path.scope, (path._replace(call_stack=()), own))
    for function, (path, own) in paths.items():
        alike = [node for node in parents_in(function) if type(node) is type(path.node) and isinstance(node, ast.expr)]
        alike = [node for node in alike if same(path.to(node)) == same(path)]
        outermost = [
            path.to(node) for node in alike if not any(within(node, other) for other in alike if other is not node)
        ]
        respell(builder, outermost or [path], own, partial(_rename, builder, list(paths), own), "path", "cache_path")
    check_gains(builder)


def _as_made(path: ScopedExpr) -> ScopedExpr:
    """A call such as `path.parent.mkdir()` counts as a change of the variable, but leaves the path as it is."""
    bound = path.scope.bindings.get(path.node.id, []) if isinstance(path.node, ast.Name) else []
    is_plain = len(bound) == 1 and isinstance(bound[0].statement, ast.Assign | ast.AnnAssign) and not bound[0].steps
    is_local = path.text not in getattr(path.scope, "parameters", ())
    return path.to(bound[0].value).resolved() if is_plain and is_local and bound[0].value else path


def _rename(
    builder: FixBuilder, spellers: Sequence[Function], additions: Sequence[KeyComponent], path: ScopedExpr
) -> None:
    def into(node: ast.expr) -> None:
        _rename(builder, spellers, additions, origin(path.to(node), additions, [node]))

    match path.node:
        case ast.BinOp(op=ast.Div(), right=last):
            _name(builder, spellers, additions, origin(path.to(last), additions, [last]))
        case ast.Call(
            func=ast.Attribute(value=whole, attr="with_suffix" | "resolve" | "expanduser"), args=[] | [ast.Constant()]
        ):
            into(whole)
        case ast.Call(func=func, args=[inner]) if last_name(func) in _PATH_MAKERS and last_name(func) not in (
            "joinpath",
            "with_name",
        ):
            into(inner)
        case ast.Call(func=func, args=[*_, last]) if last_name(func) in _PATH_MAKERS and not isinstance(
            last, ast.Starred
        ):
            _name(builder, spellers, additions, origin(path.to(last), additions, [last]))
        case ast.Call() as node if call := builder.facts.resolver.call(path.scope, node):
            inner_additions = pass_on(builder, call, additions)
            if len(call.callee.results) != 1:
                raise NoFix(f"`{call.callee.name}` makes the path in several ways", path.scope, node)
            # Every other caller must go on finding the same file.
            builder.gained.setdefault(call.callee, set()).add(node)
            result = call.callee.results[0]
            _rename(
                builder,
                [*spellers, call.callee],
                inner_additions,
                origin(ScopedExpr(result, call.callee), inner_additions, [result]),
            )
        case node if template(node) != "{}":
            _name(builder, spellers, additions, path)
        case _:
            raise NoFix(_NO_NAME, path.scope, path.node)


def _ending(name: ast.expr) -> str:
    """The extension, as the source spells it."""
    match name:
        case ast.JoinedStr(values=[*_, dot, ast.FormattedValue(value=last, conversion=-1, format_spec=None)]) if string(
            dot
        ).endswith(".") and dotted(last):
            return f".{{{dotted(last)}}}"
    found = _ENDING.search(template(name))
    return found[0] if found else ""


def _hides_ending(builder: FixBuilder, name: ScopedExpr) -> bool:
    """Whether the extension is in a variable, so that text after it would change the kind of file."""
    last = name.node
    if template(last).endswith(".{}"):
        return True
    if isinstance(last, ast.JoinedStr) and isinstance(last.values[-1], ast.FormattedValue):
        last = last.values[-1].value
    elif isinstance(last, ast.BinOp):
        last = last.right
    if not isinstance(last, ast.Name | ast.Attribute):
        return False
    return says(last_name(last), _ENDINGS) or bool(
        _ENDING.search(template(built(builder.facts.resolver, name.to(last)).node))
    )


def _name(
    builder: FixBuilder, spellers: Sequence[Function], additions: Sequence[KeyComponent], name: ScopedExpr
) -> None:
    function, extension = name.scope, Extension(builder, EditDepth.BUILDERS, place="restricted")
    maker = extension.builder_in(name, additions) if isinstance(name.node, ast.JoinedStr) else None
    users = {scope for scope, _, _ in builder.facts.call_graph.references(maker.callee)} if maker else None
    if (
        (users and users <= set(spellers))
        or (not maker and extension.digest_in(name))
        or last_name(name.node) == "hexdigest"
    ):
        extension.extend(name, additions, "text")
        return
    if isinstance(name.node, ast.BinOp | ast.Call | ast.Subscript) and template(name.node) == "{}":
        raise NoFix(_NO_NAME, function, name.node)
    ending = _ending(name.node)
    if not ending and _hides_ending(builder, name):
        raise NoFix("the file's extension is in a variable, so text after it would change it", function, name.node)
    check_spelled_nowhere_else(builder, name, [function])
    parts = concealed(builder, function, additions, "restricted")
    mark = separator(name.node, "-")
    suffix = extension.suffix_for(name, parts, (mark if mark in "-_" else "-", "_", "+"))
    add_text(builder, name, suffix, parts, ending)
