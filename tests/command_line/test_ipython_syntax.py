"""Cells are read as the real IPython reads them."""

import ast
import random
from pathlib import Path

import pytest
from IPython.core.inputtransformer2 import TransformerManager
from samples import SAFE, SAFE_FIXED, findings_in

from keylint.documents.cells import Cells
from keylint.source.positions import Position

PATH = Path("/absent/n.ipynb")
PIECES = [
    *("%matplotlib inline", '!echo "it\'s" (', "!!ls", "!pip install a \\\n  b", "%env A=1 \\\n  'b", "?len", "len??"),
    *("%time?", "np.*load*?", "rows[0]?", "/print a b", ",print a b", ";print a b", "%%time?", "# it's a comment?", ""),
    *("files = !ls -l", 'd["a"] = !ls', "a, b = %time f(1)", "d[f(x=1)].y = %pwd", "n: int = !wc \\\n -l", "x=!ls '"),
    *("d[\n  1\n] = !ls", "rest = (7\n% 3)", "rest = 7 \\\n% 3", "text = '''\n%kept\n!kept?\n'''", "same = a != b"),
    *("x = f(a,\n  b\n  , c)", "x %= 2", "s = 'a = !b?'", "f(a=1)  # x = !y", "cat = 1", "time [0] = 2", "await f()"),
]
DRESSES = {
    "plain": lambda lines: lines,
    "blank lines first": lambda lines: ["", "  ", *lines],
    "indented": lambda lines: ["  " + line for line in lines],
    "tab": lambda lines: ["\t" + line for line in lines],
    "doctest": lambda lines: [("... " if row else ">>> ") + line for row, line in enumerate(lines)],
    "indented doctest": lambda lines: [("  ... " if row else "  >>> ") + line for row, line in enumerate(lines)],
    "ipython": lambda lines: [("   ...: " if row else "In [7]: ") + line for row, line in enumerate(lines)],
    "timed": lambda lines: ["%%time", *lines],
    "stacked": lambda lines: ["", " %%capture out", " %%time", *("   " + line for line in lines)],
    "foreign": lambda lines: ["%%time", "%%sql", *lines],
}


def as_ipython_runs(cell):
    tree = ast.parse(TransformerManager().transform_cell(cell))
    match tree.body:
        case [ast.Expr(ast.Call(ast.Attribute(attr="run_cell_magic"), [name, _, body]))]:
            return as_ipython_runs(body.value) if name.value in ("time", "capture") else ast.parse("")
    return tree


def assignments(tree):
    """What is assigned to, and how deeply nested."""
    return [
        (ast.unparse(node.target if isinstance(node, ast.AnnAssign) else node.targets[0]), node.col_offset)
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign | ast.AnnAssign)
    ]


@pytest.mark.parametrize("dress", DRESSES)
def test_generated_cells_hold_the_statements_that_ipython_runs(dress):
    choose, compared = random.Random(dress), 0
    for _ in range(60):
        parts = ["first = 0"] * choose.randrange(2)
        for number, piece in enumerate(choose.sample(PIECES, 4)):
            nested = f"if ready:\n    {piece}\n    inner{number} = 1"
            parts += [choose.choice([piece, nested]), f"after{number} = 1"]
        cell = "\n".join(DRESSES[dress]("\n".join(parts).split("\n")))
        try:
            expected = as_ipython_runs(cell)
        except SyntaxError:
            continue
        document = Cells(PATH, [cell])
        assert (document.problems, assignments(document.source.parse())) == ([], assignments(expected)), cell
        compared += 1
    assert compared > 40


@pytest.mark.parametrize(
    "cell", ["pip install a[b]>=1", "cd ..", "history -n 1-3", "autoreload 2", " !ls\nx = 1", "%%time"]
)
def test_automagics_and_what_older_ipythons_ran(cell):
    assert Cells(PATH, [cell]).problems == []


@pytest.mark.parametrize("dress", sorted(DRESSES.keys() - {"foreign"}))
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_places_and_edits_lead_back_to_the_cell(dress, line_end):
    def cell(text):
        return line_end.join(DRESSES[dress](["!ls", *text.splitlines(), "%who"]))

    document = Cells(PATH, ["", "def (", cell(SAFE)])
    assert list(document.refused) == [2]
    [finding] = findings_in(document.source, fixes=True)
    (_, start, end), number = document.place(finding.span)
    assert (number, cell(SAFE).splitlines()[start.row - 1][start.column - 1 : end.column - 1]) == (3, "(name, size)")
    assert document.position(3, start) == finding.span.start
    assert document.position(2, Position(1, 1)) is None
    assert document.texts_with(document.source.edited(finding.fix.edits)) == {3: cell(SAFE_FIXED)}


@pytest.mark.parametrize("dress", ["indented", "doctest", "ipython", "stacked"])
def test_a_line_that_a_fix_adds_runs_in_ipython(dress):
    text = SAFE.replace("    key = (name, size)  # one entry per kernel\n", "").replace("key", "name")
    document = Cells(PATH, ["\n".join(DRESSES[dress](text.splitlines()))])
    [finding] = findings_in(document.source, fixes=True)
    fixed = document.source.edited(finding.fix.edits)
    assert len(fixed.lines) > len(document.source.lines)
    assert ast.dump(as_ipython_runs(document.texts_with(fixed)[1])) == ast.dump(fixed.parse())
