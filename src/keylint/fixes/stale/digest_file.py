"""Keeps the digest of a saved result's inputs in a file beside it.

The marker keeps its name and its format, so other readers of it go on working. There is one digest for one set of
outputs, so inputs that return to an earlier state do not find a marker whose outputs were overwritten in between.
"""

import ast
from collections.abc import Sequence

from keylint.analysis.coverage.file_inputs import skipped_work
from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.models import file_io
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import argument, dotted, last_name, string, terminates
from keylint.analysis.semantic.unparsing import spelled
from keylint.analysis.sites.lookups import probes
from keylint.analysis.sites.site import Site
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.editing.statements import indent_step, line_after, lines_before, narrow_hit
from keylint.fixes.keys.passing import append_items
from keylint.fixes.plan import NoFix
from keylint.fixes.stale.digests import digest_call, path_at, path_class

_SUFFIX = ".digest"
_WISHES = (("digest", "inputs_digest"), ("digest_file", "inputs_digest_file"), ("is_current", "is_up_to_date"))
_TOLERANCES = {"mkdir": "exist_ok", "makedirs": "exist_ok", "copytree": "dirs_exist_ok"}


def add_digest_file(builder: FixBuilder, omissions: Sequence[MissingInput]) -> None:
    site = omissions[0].site
    function, guard = site.function, site.guard
    if not guard:
        raise NoFix("there is no test for a hit that a digest could join", function, site.node)
    marker, loops = path_at(builder, function, site.lookup.store, guard)
    if loops or isinstance(marker, ast.IfExp) or dotted(marker) in _maybe_none(site):
        raise NoFix("the marker's path is not one known path before the lookup", function, site.node)
    digest, record, is_current = (builder.fresh_name(function, *wishes) for wishes in _WISHES)
    opening = [
        f"{digest} = {digest_call(builder, omissions, function, guard)}",
        f"{record} = {_record_path(builder, function, marker)}",
        f"{is_current} = {record}.exists() and {record}.read_text() == {digest}",
    ]
    _allow_second_run(builder, site)
    saves = site.write_statements
    if isinstance(guard, ast.If) and not site.inner and not any(terminates([save]) for save in saves):
        lines_before(builder, function, guard, *opening)
        narrow_hit(builder, site, guard, lambda test: _looks_up(site, test), is_current, f"not {is_current}")
        # A run that fails half way must not leave the old digest beside new outputs.
        lines_before(builder, function, site.miss[0], f"{record}.unlink(missing_ok=True)")
        for save in saves:
            if not any(later in saves for later in function.statement_tree.following(save)):
                line_after(builder, function, save, f"{record}.write_text({digest})")
        return
    is_folder = any(write.store is site.lookup.store for write in site.writes)
    if is_folder or last_name(site.lookup.expr.node) in ("is_dir", "isdir"):
        raise NoFix("the marker is a folder, which cannot be removed like a file", function, site.node)
    renewal = (
        f"{path_class(builder, function)}({spelled(function, marker)}).unlink(missing_ok=True)",
        f"{record}.parent.mkdir(parents=True, exist_ok=True)",
        f"{record}.write_text({digest})",
    )
    step = indent_step(function)
    lines_before(builder, function, guard, *opening, f"if not {is_current}:", *(step + line for line in renewal))


def _maybe_none(site: Site) -> set[str]:
    """What the guard tests for itself before it looks at the disk, as in `if path and path.exists()`."""
    test = site.guard.test if isinstance(site.guard, ast.If) else None
    operands = test.values if isinstance(test, ast.BoolOp) else []
    return {dotted(getattr(each, "left", getattr(each, "operand", each))) for each in operands} - {""}


def _looks_up(site: Site, test: ast.expr) -> bool:
    return any(probe.node is site.node for probe in probes(test, True, site.function.statement_index))


def _record_path(builder: FixBuilder, function: Function, marker: ast.expr) -> str:
    if isinstance(marker, ast.BinOp) and isinstance(marker.op, ast.Div) and (name := string(marker.right)):
        return spelled(function, ast.BinOp(marker.left, marker.op, ast.Constant(name + _SUFFIX)))
    if string(marker):
        text: ast.expr = ast.Constant(string(marker) + _SUFFIX)
    elif dotted(marker):
        text = ast.JoinedStr([ast.FormattedValue(marker, -1, None), ast.Constant(_SUFFIX)])
    else:
        text = ast.BinOp(ast.Call(ast.Name("str"), [marker], []), ast.Add(), ast.Constant(_SUFFIX))
    return f"{path_class(builder, function)}({spelled(function, text)})"


def _allow_second_run(builder: FixBuilder, site: Site) -> None:
    """The work will now meet its own earlier outputs."""
    stretches = skipped_work(builder.facts.resolver, site)
    for function, call in ((stretch.function, call) for stretch in stretches for call in stretch.calls()):
        name, path = last_name(call.func), file_io.written_path(function, call)
        mode = file_io.mode_of(call, path) if path and name == "open" else ""
        is_marker = any(write.expr.node is call for write in site.writes)
        if mode.startswith("x") or ("a" in mode and is_marker) or name in ("symlink", "symlink_to"):
            raise NoFix("the work cannot run again over its own earlier output", function, call)
        tolerance = _TOLERANCES.get(name)
        if tolerance and not argument(call, None, tolerance) and not _is_under_a_test(function, call, site):
            if function.qualify(call.func) == "os.mkdir" or function.module is not site.function.module:
                raise NoFix("the work makes a folder that will be there on a second run", function, call)
            append_items(builder, function, call, [f"{tolerance}=True"])


def _is_under_a_test(function: Function, call: ast.Call, site: Site) -> bool:
    parent = function.statement_tree.positions[function.statement_tree.statement_of(call)].parent
    return isinstance(parent, ast.If | ast.Try) and parent is not site.guard
