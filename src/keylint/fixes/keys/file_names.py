"""Widens a key that is a file's path, by adding to the file's name."""

import ast
import re
from collections.abc import Sequence
from functools import partial

from keylint.analysis.models.vocabulary import says
from keylint.analysis.semantic.expressions import Term
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import last_name, within
from keylint.analysis.sites.site import Site
from keylint.fixes.editing.builder import Draft
from keylint.fixes.editing.mentions import parents_in
from keylint.fixes.keys.component import Addition
from keylint.fixes.keys.extension import Extension, Reach, as_bytes, is_bound, origin
from keylint.fixes.keys.key_forms import built, separator, template
from keylint.fixes.keys.passing import check_gains, pass_on
from keylint.fixes.keys.rewrite_uses import read_iterators_once, respell
from keylint.fixes.keys.templates import check_spelled_nowhere_else
from keylint.fixes.plan import NoFix

_ENDING = re.compile(r"(?:\.[A-Za-z]\w{0,8})+$")
_ENDINGS = frozenset({"suffix", "ext", "extension", "file", "filename"})
_PATH_MAKERS = ("join", "joinpath", "Path", "PurePath", "str", "with_name", "abspath", "expanduser")


def rename_file(draft: Draft, site: Site, additions: Sequence[Addition]) -> None:
    draft.is_safe = False
    outer: Sequence[Addition] = read_iterators_once(draft, site.function, additions)
    same = draft.facts.accesses.identities.of
    paths: dict[Function, tuple[Term, Sequence[Addition]]] = {}
    for access in (site.lookup, *site.writes):
        path, own = access.key[0].resolved(), outer
        for call in reversed(path.via):
            own = pass_on(draft, call, own)
        if not isinstance(path.scope, Function) or isinstance(path.node, ast.Name):
            raise NoFix
        paths.setdefault(path.scope, (path._replace(via=()), own))
    for function, (path, own) in paths.items():
        alike = [node for node in parents_in(function) if type(node) is type(path.node) and isinstance(node, ast.expr)]
        alike = [node for node in alike if same(path.to(node)) == same(path)]
        outermost = [
            path.to(node) for node in alike if not any(within(node, other) for other in alike if other is not node)
        ]
        respell(draft, outermost or [path], own, partial(_rename, draft, own), "path", "cache_path")
    check_gains(draft)


def _rename(draft: Draft, additions: Sequence[Addition], path: Term) -> None:
    def into(node: ast.expr) -> None:
        _rename(draft, additions, origin(path.to(node), additions, [node]))

    match path.node:
        case ast.BinOp(op=ast.Div(), right=last):
            _name(draft, additions, origin(path.to(last), additions, [last]))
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
            _name(draft, additions, origin(path.to(last), additions, [last]))
        case ast.Call() as node if call := draft.facts.names.call(path.scope, node):
            inner_additions = pass_on(draft, call, additions)
            if len(call.callee.results) != 1:
                raise NoFix
            # Every other caller must go on finding the same file.
            draft.gained.setdefault(call.callee, set()).add(node)
            result = call.callee.results[0]
            _rename(draft, inner_additions, origin(Term(result, call.callee), inner_additions, [result]))
        case node if template(node) != "{}":
            _name(draft, additions, path)
        case _:
            raise NoFix


def _hides_ending(draft: Draft, name: Term) -> bool:
    """Whether the extension is in a variable, so that text after it would change the kind of file."""
    last = name.node
    if isinstance(last, ast.JoinedStr) and isinstance(last.values[-1], ast.FormattedValue):
        last = last.values[-1].value
    elif isinstance(last, ast.BinOp):
        last = last.right
    if not isinstance(last, ast.Name | ast.Attribute):
        return False
    return says(last_name(last), _ENDINGS) or bool(
        _ENDING.search(template(built(draft.facts.names, name.to(last)).node))
    )


def _name(draft: Draft, additions: Sequence[Addition], name: Term) -> None:
    function, extension = name.scope, Extension(draft, Reach.BUILDERS)
    if extension.digest_in(name) or last_name(name.node) == "hexdigest":
        extension.extend(name, additions, "text")
        return
    if not isinstance(function, Function) or (
        isinstance(name.node, ast.BinOp | ast.Call) and template(name.node) == "{}"
    ):
        raise NoFix
    for module in (module for addition in additions for module in addition.imports):
        draft.need_import(function, module)
    statement = function.layout.statement_of(name.node)
    if not all(each.fits_a_file_name for each in additions):
        # The value might hold a slash, or be too long for a name.
        is_elif = function.module.source.lines[statement.lineno - 1].lstrip().startswith("elif")
        if is_elif or not all(is_bound(function, v, statement) for each in additions for v in each.variables):
            raise NoFix
        digest = f"{draft.need_import(function, 'hashlib')}.sha256({as_bytes(additions)}).hexdigest()[:16]"
        variant = draft.fresh_name(function, "variant")
        draft.insert_before(function, statement, f"{variant} = {digest}")
        additions = [Addition(variant, "text")]
    if _hides_ending(draft, name):
        raise NoFix
    check_spelled_nowhere_else(draft, name, [function])
    ending = _ENDING.search(template(name.node))
    mark = separator(name.node, "-")
    extension.add_text(name, mark if mark in "-_" else "-", additions, ending[0] if ending else "")
