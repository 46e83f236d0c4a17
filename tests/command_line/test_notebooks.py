"""Jupyter notebooks."""

import json
from pathlib import Path
from typing import Any

import pytest
from runs import Keylint, put, run, text_of
from samples import SAFE, SAFE_FIXED

from keylint.documents.notebook import Notebook
from keylint.source.text import Source, SourceError

MAGICS = """\
%matplotlib inline
!pip install "it's" \\
    --quiet (
pip install langgraph
files = !ls -l
len?
if files:
    %time print(files)
rest = (7
% 3)
text = '''
%kept
'''"""


def code(text: str) -> dict[str, Any]:
    outputs = [{"output_type": "stream", "name": "stdout", "text": ['"source": é\n'], "seconds": 1.50}]
    return {"cell_type": "code", "metadata": {}, "outputs": outputs, "source": text.splitlines(keepends=True)}


def notebook(text: str, **style: Any) -> str:
    store, function = text.rstrip().split("\n\n\n")
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": ["# def (é"]},
        code(MAGICS),
        code("%%bash\nfor x in *; do echo $x; done"),
        code(store),
        code(""),
        code(f"%%time\n{function}  # é <\n%who"),
    ]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": "python"}}, "nbformat": 4}, **style)


def as_strings(text: str) -> str:
    document = json.loads(text)
    for cell in document["cells"]:
        cell["source"] = "".join(cell["source"])
    return json.dumps(document)


STYLES = {
    "jupyter": lambda text: notebook(text, indent=1, ensure_ascii=False) + "\n",
    "escaped": lambda text: notebook(text, indent=2).replace("<", "\\u003c"),
    "one line": lambda text: notebook(text, separators=(",", ":")),
    "windows": lambda text: "\ufeff" + notebook(text, indent="\t").replace("\n", "\r\n"),
    "strings": lambda text: as_strings(notebook(text)),
}


def test_findings_are_placed_by_cell(keylint: Keylint) -> None:
    put({"n.ipynb": notebook(SAFE)})
    ran = keylint("check")
    assert (ran.found, ran.err) == (["n.ipynb:cell 6:3:11 KEY201"], "")
    assert "3 |     key = (name, size)" in ran.out
    [finding] = keylint("check", "--output-format=json").json
    for place in (finding, *finding["fix"]["edits"]):
        assert (place["cell"], place["location"]["row"]) == (6, 3)
    assert all("cell" in place for place in finding["related"])
    assert "n.ipynb:cell 6:" in keylint("sites").out
    assert "cell 6" in keylint("check", "--output-format=github").out


@pytest.mark.parametrize("style", STYLES)
def test_a_fix_changes_only_the_cell_s_text(keylint: Keylint, style: str) -> None:
    put({"n.ipynb": STYLES[style](SAFE)})
    assert keylint("check", "--fix").status == 0
    assert text_of("n.ipynb") == STYLES[style](SAFE_FIXED)


def test_diff_noqa_and_baseline(keylint: Keylint) -> None:
    save = STYLES["jupyter"]
    put(dict.fromkeys(["a.ipynb", "b.ipynb", "c.ipynb"], save(SAFE)))
    assert run("git", "apply", stdin=keylint("check", "--diff", "a.ipynb").raw).status == 0
    keylint("check", "--add-noqa", "b.ipynb")
    keylint("check", "--write-baseline=known.json", "c.ipynb")
    assert text_of("a.ipynb") == save(SAFE_FIXED)
    assert text_of("b.ipynb") == save(SAFE.replace("per kernel", "per kernel  # noqa: KEY201"))
    assert keylint("check", "--baseline=known.json").status == 0


def test_other_languages_are_skipped(keylint: Keylint) -> None:
    put({"r.ipynb": json.dumps({"cells": [code("x <- c(1) %in% y")], "metadata": {"kernelspec": {"language": "R"}}})})
    assert keylint("check")[::2] == (0, "")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not a notebook: invalid JSON"),
        ("[" * 100_000, "not a notebook: invalid JSON"),
        (notebook(SAFE).encode("utf-16"), "not a notebook: it is not saved as UTF-8"),
        ('{"worksheets": []}', "not a notebook of format 4"),
        ('{"cells": [{"cell_type": "code", "source": [1]}]}', "cell 1: expected"),
        (json.dumps({"cells": [code("x = 1"), code("%ls\ndef (")]}), "cell 2: syntax error on line 2"),
        (json.dumps({"cells": [code("x = '\ud800'")]}), "cell 1: cannot parse"),
    ],
    ids=range(7),
)
def test_a_faulty_notebook_is_named(keylint: Keylint, content: str | bytes, cause: str) -> None:
    put({"n.ipynb": content})
    ran = keylint("check")
    assert ran.status == 2 and ran.err.startswith(f"error: n.ipynb: {cause}")


@pytest.mark.parametrize(("old", "new"), [("files = ", "names = "), ("# keylint cell boundary\n", "")])
def test_an_edit_to_a_magic_or_across_cells_is_refused(old: str, new: str) -> None:
    document = Notebook(Path("n.ipynb"), notebook(SAFE).encode())
    with pytest.raises(SourceError, match="the edit would"):
        document.data_with(Source(Path("n.ipynb"), document.source.text.replace(old, new)))


def test_a_cell_that_spells_our_own_boundary_is_checked_but_not_garbled(keylint: Keylint) -> None:
    text = notebook(SAFE.replace("{}", "{}\n# keylint cell boundary\nx = 1"))
    put({"n.ipynb": text})
    ran = keylint("check", "--fix")
    assert (ran.status, ran.found, text_of("n.ipynb")) == (2, ["n.ipynb:cell 6:3:11 KEY201"], text)


def test_a_bad_cell_is_named_on_every_run_and_the_others_are_checked_and_fixed(keylint: Keylint) -> None:
    def saved(text: str) -> str:
        return json.dumps({"cells": [code("def ("), code(text), code("'''")]})

    put({"n.ipynb": saved(SAFE)})
    for ran in (keylint("check"), keylint("check")):
        assert (ran.status, ran.found) == (2, ["n.ipynb:cell 2:5:11 KEY201"])
        assert [line.split(": ")[2] for line in ran.err.splitlines()] == ["cell 1", "cell 3"]
    assert keylint("sites").status == keylint("check", "--fix").status == 2
    assert text_of("n.ipynb") == saved(SAFE_FIXED)
