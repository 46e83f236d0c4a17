"""Notebooks in the real server. These tests need only keylint and pytest, with any pygls."""

import json
import random
import subprocess
import sys
from itertools import count

import pytest
from lsp_client import Client, edited, marked
from samples import KEYS, KEYS_FIXED, REPORTS, SAFE, SAFE_FIXED, write

STORE, FUNCTION = SAFE.rstrip().split("\n\n\n")
FUNCTION_FIXED = SAFE_FIXED.rstrip().split("\n\n\n")[1]
MARKUP, CODE = 1, 2


class Notebook:
    """Sends what VS Code sends. `cells` has the URI of each cell, and a text that starts with `# ` is Markdown."""

    def __init__(self, client, path, *texts):
        self.client, self.path, self.version, self._handles = client, path, 1, count()
        self.texts, self.versions = {}, {}
        self.cells = [self._new(text) for text in texts]
        document = self._identifier() | {"notebookType": "jupyter-notebook", "cells": self._entries(self.cells)}
        client.notify("notebookDocument/didOpen", notebookDocument=document, cellTextDocuments=self._items(self.cells))

    def diagnostics(self):
        return {cell: self.client.diagnostics(cell) for cell in self.cells if self._is_code(cell)}

    def findings(self):
        """As (index of the cell, code, marked text)."""
        return [
            (self.cells.index(cell), each.get("code"), marked(self.texts[cell], each["range"]))
            for cell, shown in self.diagnostics().items()
            for each in shown
        ]

    def splice(self, start, deleted, *added):
        """Each added cell is a new text, or a cell that is moved."""
        old = self.cells[start : start + deleted]
        new = [each if each in old else self._new(each) for each in added]
        self.cells[start : start + deleted] = new
        self.change(
            structure={
                "array": {"start": start, "deleteCount": deleted, "cells": self._entries(new)},
                "didOpen": self._items([cell for cell in new if cell not in old]),
                "didClose": [{"uri": cell} for cell in old if cell not in new],
            }
        )

    def type(self, cell, *replacements):
        """Each is a start, an end and the new text, in the text that the one before leaves."""
        changes = []
        for start, end, new in replacements:
            text = self.texts[cell]
            changes.append({"range": {"start": position(text, start), "end": position(text, end)}, "text": new})
            self.texts[cell] = text[:start] + new + text[end:]
        self.versions[cell] += 1
        self.change(textContent=[{"document": {"uri": cell, "version": self.versions[cell]}, "changes": changes}])

    def change(self, **cells):
        self.version += 1
        self.client.notify("notebookDocument/didChange", notebookDocument=self._identifier(), change={"cells": cells})

    def after(self, edit):
        return [edited(cell, self.texts[cell], edit) for cell in self.cells]

    def _new(self, text):
        cell = f"vscode-notebook-cell:{self.path.as_uri().removeprefix('file://')}#W{next(self._handles)}sZmlsZQ%3D%3D"
        self.texts[cell], self.versions[cell] = text, 1
        return cell

    def _identifier(self):
        return {"uri": self.path.as_uri(), "version": self.version}

    def _is_code(self, cell):
        return not self.texts[cell].startswith("# ")

    def _entries(self, cells):
        return [
            {"kind": CODE if self._is_code(cell) else MARKUP, "document": cell, "metadata": {"id": "1", "metadata": {}}}
            for cell in cells
        ]

    def _items(self, cells):
        languages = {True: "python", False: "markdown"}
        return [
            {"uri": cell, "languageId": languages[self._is_code(cell)], "version": 1, "text": self.texts[cell]}
            for cell in cells
        ]


def position(text, offset):
    lines = text[:offset].split("\n")
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "log"
    options = {"settings": {"debounceMs": 0, "showSyntaxErrors": True}}
    with log.open("wb") as stream, Client(options=options, log=stream) as client:
        yield client
    assert log.read_text() == ""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "größe 1.ipynb"


def test_the_server_asks_for_all_cells_of_notebooks(client):
    sync = client.capabilities["notebookDocumentSync"]
    assert sync["notebookSelector"][0] == {"notebook": {"scheme": "file"}}
    assert sync["save"] is True


def test_findings_and_fixes_are_those_of_the_command_line(client, path):
    indented = "".join(f"  {line}" for line in FUNCTION.replace("kernel", "plan").splitlines(keepends=True))
    wide = FUNCTION.replace("    key =", "    _ = 'é'; key =")
    texts = [
        "# Notes",
        "%pip install x\n!ls",
        f"{STORE}\n_plans = {{}}",
        "%%bash\nls -l *",
        "",
        f"%%time\n{wide}\n%who",
    ]
    notebook = Notebook(client, path, *texts, indented)
    cells = [
        {"cell_type": "markdown" if text.startswith("# ") else "code", "metadata": {}, "source": text}
        for text in notebook.texts.values()
    ]
    write(path, json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}))
    command = [sys.executable, "-m", "keylint", "check", "--no-cache", path]
    printed = json.loads(subprocess.run([*command, "--output-format=json"], capture_output=True).stdout)
    subprocess.run([*command, "--fix"], capture_output=True, check=True)

    shown = [(cell, each) for cell, own in notebook.diagnostics().items() for each in own]
    assert len(shown) == 2
    assert [(notebook.cells.index(cell) + 1, each["code"], each["range"]["start"]) for cell, each in shown] == [
        (each["cell"], each["code"], {"line": each["location"]["row"] - 1, "character": each["location"]["column"] - 1})
        for each in printed
    ]
    for cell, each in shown:
        related = [note["location"] for note in each["relatedInformation"]]
        assert (cell, "dtype") in [(at["uri"], marked(notebook.texts[at["uri"]], at["range"])) for at in related]
    [fix_all] = client.actions(*shown[0], ["notebook.source.fixAll"])
    assert fix_all["kind"] == "notebook.source.fixAll.keylint"
    assert notebook.after(fix_all["edit"]) == [cell["source"] for cell in json.loads(path.read_bytes())["cells"]]


def test_quick_fixes_edit_the_findings_own_cell(client, path):
    notebook = Notebook(client, path, STORE, f"%%time\n{FUNCTION}")
    store, function = notebook.cells
    [diagnostic] = notebook.diagnostics()[function]
    fix, acknowledge, disable, fix_all = client.actions(function, diagnostic)
    assert [each["textDocument"] for each in fix["edit"]["documentChanges"]] == [{"uri": function, "version": 1}]
    assert (
        notebook.after(fix["edit"]) == notebook.after(client.edit_of(fix_all)) == [STORE, f"%%time\n{FUNCTION_FIXED}"]
    )
    assert "per kernel  # noqa: KEY201\n" in notebook.after(disable["edit"])[1]
    assert client.actions(store, diagnostic, ["quickfix"]) == []

    notebook.type(function, (0, len(notebook.texts[function]), notebook.after(acknowledge["edit"])[1]))
    assert "\n    # keylint: ignore[dtype]\n" in notebook.texts[function]
    assert notebook.findings() == []
    assert "error" in client.response("codeAction/resolve", **fix_all)


def test_fix_all_is_asked_of_a_markdown_cell_of_each_cell_or_by_command(client, path):
    notebook = Notebook(client, path, "# Notes", STORE, FUNCTION)
    [diagnostic] = notebook.diagnostics()[notebook.cells[2]]
    [action] = client.actions(notebook.cells[0], diagnostic, ["notebook.source.fixAll.keylint"])
    assert notebook.after(action["edit"]) == ["# Notes", STORE, FUNCTION_FIXED]
    assert client.actions(notebook.cells[0], diagnostic) == []
    offers = [client.actions(cell, diagnostic, ["source.fixAll"]) for cell in notebook.cells]
    assert [[each["edit"] for each in own] for own in offers] == [[], [], [action["edit"]]]
    for uri in (path.as_uri(), notebook.cells[2]):
        client.request(
            "workspace/executeCommand", command="keylint.applyAutofix", arguments=[{"uri": uri, "version": 1}]
        )
        assert client.received("workspace/applyEdit")["edit"] == action["edit"]


def test_cells_are_added_moved_run_and_deleted(client, path):
    notebook = Notebook(client, path, STORE)
    assert notebook.findings() == []
    notebook.splice(1, 0, "# Notes", FUNCTION)
    assert notebook.findings() == [(2, "KEY201", "(name, size)")]
    store, notes, function = notebook.cells
    notebook.splice(0, 3, function, notes, store)
    assert notebook.findings() == [(0, "KEY201", "(name, size)")]
    notebook.change(data=[{"kind": CODE, "document": function, "executionSummary": {"executionOrder": 1}}])
    client.request("textDocument/hover", textDocument={"uri": function}, position={"line": 0, "character": 0})
    assert [message for message in client.unread if message["params"].get("uri") == function] == []
    notebook.splice(0, 1)
    assert client.diagnostics(function) == notebook.findings() == []


def test_a_half_typed_cell_leaves_the_others_checked_until_the_notebook_is_closed(client, path):
    notebook = Notebook(client, path, STORE, "x = 1\ndef f(:", FUNCTION)
    assert notebook.findings() == [(1, None, "def f(:"), (2, "KEY201", "(name, size)")]
    cells = [{"uri": cell} for cell in notebook.cells]
    client.notify("notebookDocument/didClose", notebookDocument={"uri": path.as_uri()}, cellTextDocuments=cells)
    assert notebook.findings() == []


def test_ranged_changes_keep_a_cell_in_step_with_the_editor(client, path):
    generator = random.Random(3)
    notebook = Notebook(client, path, STORE, f'"""x"""; {STORE}\n{FUNCTION}')
    cell = notebook.cells[1]
    notebook.findings()
    for _ in range(25):
        inside, replacements = notebook.texts[cell].rindex('"""') - 3, []
        for _ in range(generator.randint(1, 3)):
            start, end = sorted(generator.choices(range(inside + 1), k=2))
            new = "".join(generator.choices("a😀é\n\f\u2028", k=generator.randint(0, 6)))
            replacements.append((3 + start, 3 + end, new))
            inside += len(new) - (end - start)
        notebook.type(cell, *replacements)
        assert notebook.findings() == [(1, "KEY201", "(name, size)")]
    end = len(notebook.texts[cell])
    notebook.type(cell, (end, end, "\n"), (end + 1, end + 1, "def f(:"))
    assert notebook.findings() == [(1, None, "def f(:")]


def test_a_notebook_follows_and_fixes_the_modules_that_it_imports(client, path):
    keys = write(path.with_name("keys.py"), KEYS)
    notebook = Notebook(client, path, *REPORTS.split("\n\n\n"))
    [diagnostic] = notebook.diagnostics()[notebook.cells[1]]
    assert edited(keys, KEYS, client.actions(notebook.cells[1], diagnostic)[0]["edit"]) == KEYS_FIXED
    write(keys, KEYS_FIXED)
    client.notify("notebookDocument/didSave", notebookDocument={"uri": path.as_uri()})
    assert notebook.findings() == []
